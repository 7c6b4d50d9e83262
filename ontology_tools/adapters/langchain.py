"""LangChain and LangGraph."""

import copy
import weakref
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from langchain_core.tools import StructuredTool

from ontology_tools.adapters._calls import log
from ontology_tools.adapters._extras import needs
from ontology_tools.adapters._langchain_tool import ViewOfContext, structured_tool
from ontology_tools.backends import MEMORY
from ontology_tools.catalog.definition import tool_from_config
from ontology_tools.errors import DefinitionError, UnknownToolError
from ontology_tools.registry import ToolRegistry
from ontology_tools.view import ToolView

if TYPE_CHECKING:
    from ontology_tools.adapters._langchain_selector import ToolSelector

__all__ = ["create_tool_from_config", "load_tools_from_ontology", "selector", "tools"]


def tools(registry: ToolView, *, caller: ViewOfContext | None = None) -> list[StructuredTool]:
    """Every tool that this registry or view offers. With `caller`, each call runs as `caller(the run's context)`."""
    return [structured_tool(registry, tool, caller) for tool in registry.offered()]


def selector(registry: ToolView, k: int = 5, *, caller: ViewOfContext | None = None) -> "ToolSelector":
    """Middleware that offers the best `k` tools at each step. With `caller`, those of `caller(the run's context)`."""
    with needs("langchain", "Choosing tools for a LangChain agent"):
        from ontology_tools.adapters._langchain_selector import ToolSelector

    return ToolSelector(registry, k, caller)


def load_tools_from_ontology(driver: Any, **options: Any) -> list[StructuredTool]:
    """The tools in a graph. `driver` and `options` are what `ToolRegistry` takes."""
    registry = _closed_when_dropped(ToolRegistry(driver, **options))
    for finding in registry.catalog.findings:
        if finding.severity == "error":
            log.warning("The tool '%s' is faulty and is left out. %s", finding.tool, finding.message)
    if not registry.catalog.tools:
        log.warning("There are no tools in %s.", registry.host.catalog_location)
    return tools(registry)


def create_tool_from_config(tool_config: Mapping[str, Any], driver: Any, **options: Any) -> StructuredTool:
    """One tool, from a mapping with the keys of a tool file. Nothing is written to the graph."""
    defined = tool_from_config(tool_config)
    options["catalog"] = MEMORY
    registry = _closed_when_dropped(ToolRegistry(driver, **options))
    registry.authoring.add(defined)
    try:
        return structured_tool(registry, registry.tool(defined.name))
    except UnknownToolError as error:
        raise DefinitionError(str(error)) from None


def _closed_when_dropped(registry: ToolRegistry) -> ToolRegistry:
    handle = copy.copy(registry)  # a finalizer must not refer to the object that it watches
    weakref.finalize(handle, registry.close)
    return handle
