"""A tool server for LLM agents in which tools are nodes in a graph."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ontology_tools.errors import BackendError, DefinitionError, OntologyToolsError, ToolCallError

if TYPE_CHECKING:
    from ontology_tools.adapters.langchain import create_tool_from_config, load_tools_from_ontology
    from ontology_tools.catalog.tool import Tool
    from ontology_tools.execution.result import Result
    from ontology_tools.registry import ToolRegistry, diff
    from ontology_tools.view import ToolView

__all__ = [
    "BackendError",
    "DefinitionError",
    "OntologyToolsError",
    "Result",
    "Tool",
    "ToolCallError",
    "ToolRegistry",
    "ToolView",
    "create_tool_from_config",
    "diff",
    "load_tools_from_ontology",
]
# Imported on first use, so that `--help` and the embedded worker start quickly.
_HOMES = {
    "Result": "execution.result",
    "Tool": "catalog.tool",
    "ToolRegistry": "registry",
    "ToolView": "view",
    "create_tool_from_config": "adapters.langchain",
    "diff": "registry",
    "load_tools_from_ontology": "adapters.langchain",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
