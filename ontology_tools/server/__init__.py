"""The tools over MCP, and the console. Needs the `server` extra."""

from importlib.util import find_spec

from ontology_tools.errors import missing_extra

if not all(map(find_spec, ("mcp", "mcp_types", "jwt"))):  # only mcp 2 brings mcp_types
    raise missing_extra("server", "Serving")

from ontology_tools.server.app import create_app

__all__ = ["create_app"]
