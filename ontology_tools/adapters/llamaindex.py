"""LlamaIndex."""

from functools import cached_property
from typing import Any

from pydantic import BaseModel

from ontology_tools.adapters._calls import Reply, acall, call
from ontology_tools.adapters._choosing import achoose, choose, start
from ontology_tools.adapters._extras import needs
from ontology_tools.catalog.tool import Tool
from ontology_tools.execution.inputs import input_model
from ontology_tools.view import ToolView

with needs("llamaindex", "The LlamaIndex adapter"):
    from llama_index.core.objects import ObjectRetriever
    from llama_index.core.tools import AsyncBaseTool, ToolMetadata, ToolOutput

__all__ = ["selector", "tools"]


def tools(registry: ToolView) -> list[AsyncBaseTool]:
    """Every tool that this registry or view offers."""
    return [_GraphTool(registry, tool) for tool in registry.offered()]


def selector(registry: ToolView, k: int = 5) -> ObjectRetriever[AsyncBaseTool]:
    """An agent's `tool_retriever`, which offers the best `k` tools at each step."""
    start(registry, k)
    return _Retriever(registry, k)


class _Retriever(ObjectRetriever[AsyncBaseTool]):
    """It is asked with the user's text and then, for a call, with the tool's name. Search puts that tool first."""

    def __init__(self, view: ToolView, k: int) -> None:
        self._view, self._k = view, k

    def retrieve(self, str_or_query_bundle: object) -> list[AsyncBaseTool]:
        return [_GraphTool(self._view, tool) for tool in choose(self._view, [str(str_or_query_bundle)], self._k)]

    async def aretrieve(self, str_or_query_bundle: object) -> list[AsyncBaseTool]:
        return [_GraphTool(self._view, tool) for tool in await achoose(self._view, [str(str_or_query_bundle)], self._k)]


class _Metadata(ToolMetadata):
    def __init__(self, view: ToolView, tool: Tool) -> None:
        self.name, self.description = tool.name, tool.description
        self._schema, self._parameters = view.input_schema(tool), view.host.parameters(tool)

    def get_parameters_dict(self) -> dict[str, Any]:
        return dict(self._schema)

    @cached_property
    def fn_schema(self) -> type[BaseModel]:  # type: ignore[override]
        """Slow to build, and only some model integrations read it."""
        return input_model(self._parameters)


class _GraphTool(AsyncBaseTool):
    def __init__(self, view: ToolView, tool: Tool) -> None:
        self._view, self._name, self._metadata = view, tool.name, _Metadata(view, tool)

    @property
    def metadata(self) -> ToolMetadata:
        return self._metadata

    def __call__(self, /, *values: Any, **named: Any) -> ToolOutput:
        return self.call(*values, **named)

    def call(self, /, *values: Any, **named: Any) -> ToolOutput:
        arguments = self._named(values) | named
        return self._output(arguments, call(self._view, self._name, arguments))

    async def acall(self, /, *values: Any, **named: Any) -> ToolOutput:
        arguments = self._named(values) | named
        return self._output(arguments, await acall(self._view, self._name, arguments))

    def _named(self, values: tuple[Any, ...]) -> dict[str, Any]:
        """LlamaIndex passes a lone argument by position."""
        names = list(self._metadata.get_parameters_dict()["properties"])
        return dict(zip(names[: len(values)], values, strict=True))

    def _output(self, arguments: dict[str, Any], reply: Reply) -> ToolOutput:
        return ToolOutput(
            self._name, reply.text, raw_input=arguments, raw_output=reply.result, is_error=not reply.result
        )
