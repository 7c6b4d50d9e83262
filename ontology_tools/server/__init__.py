"""The tools over MCP, and the console. Needs the `server` extra."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from ontology_tools.errors import missing_extra

if not all(map(find_spec, ("mcp", "mcp_types", "jwt"))):  # only mcp 2 brings mcp_types
    raise missing_extra("server", "Serving")

if TYPE_CHECKING:
    from ontology_tools.server.app import create_app

__all__ = ["create_app"]


def __getattr__(name: str) -> Any:
    """The SDK takes a second to import, which `serve` spends reading the graph."""
    if name != "create_app":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from ontology_tools.server.app import create_app

    return create_app
