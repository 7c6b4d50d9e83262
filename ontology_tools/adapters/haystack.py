"""Haystack."""

import asyncio
from collections.abc import Iterator
from typing import Any

from ontology_tools.adapters._calls import Reply, acall, call
from ontology_tools.adapters._choosing import best, refresh, start
from ontology_tools.adapters._extras import needs
from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import Tool
from ontology_tools.view import ToolView

with needs("haystack", "The Haystack adapter"):
    from haystack import component
    from haystack.dataclasses import ChatMessage, ChatRole
    from haystack.tools import Toolset
    from haystack.tools.errors import ToolInvocationError
    from haystack.tools.tool import Tool as HaystackTool

__all__ = ["selector", "tools"]


def tools(registry: ToolView) -> list[HaystackTool]:
    """Every tool that this registry or view offers."""
    return [_tool(registry, tool) for tool in registry.offered()]


def selector(registry: ToolView, k: int = 5) -> "ToolSelector":
    """A component from `messages` to `tools`: a toolset that holds the best `k` tools at each step of an agent."""
    start(registry, k)
    return ToolSelector(registry, k)


@component
class ToolSelector:
    def __init__(self, view: ToolView, k: int) -> None:
        self._view, self._k = view, k

    @component.output_types(tools=Toolset)
    def run(self, messages: list[ChatMessage]) -> dict[str, Any]:
        return {"tools": _Chosen(self._view, messages, self._k)}

    @component.output_types(tools=Toolset)
    async def run_async(self, messages: list[ChatMessage]) -> dict[str, Any]:
        return {"tools": await asyncio.to_thread(_Chosen, self._view, messages, self._k)}


class _Chosen(Toolset):
    """An agent iterates over its toolset at each step."""

    def __init__(self, view: ToolView, messages: list[ChatMessage], k: int) -> None:
        super().__init__()
        self._view, self._k = view, k
        self._requests = ["\n".join(message.texts) for message in messages if message.is_from(ChatRole.USER)]
        self._chosen_from: Catalog | None = None
        self._update()

    def __iter__(self) -> Iterator[HaystackTool]:
        self._update()
        return iter(self.tools)

    def __deepcopy__(self, memo: object) -> "_Chosen":
        """A pipeline copies what passes between components, and a connection to a graph cannot be copied."""
        return self

    def _update(self) -> None:
        if not _on_event_loop():  # there it would block, so the refresh in the background has to do
            refresh(self._view)
        catalog = self._view.catalog
        if catalog is not self._chosen_from:
            self.tools = [_tool(self._view, tool) for tool in best(self._view, self._requests, self._k)]
            self._chosen_from = catalog


def _on_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


class _GraphTool(HaystackTool):
    """Haystack's own `invoke` cannot pass on an argument named `self`."""

    def __post_init__(self) -> None:
        """Skips the check of the schema, which takes milliseconds a tool and refuses patterns that `re` cannot read."""

    def invoke(self, /, **arguments: Any) -> Any:
        assert self.function
        return self.function(**arguments)

    async def invoke_async(self, /, **arguments: Any) -> Any:
        assert self.async_function
        return await self.async_function(**arguments)


def _tool(view: ToolView, tool: Tool) -> HaystackTool:
    name = tool.name

    def text(reply: Reply) -> str:
        if reply.result is None:
            raise ToolInvocationError(reply.text, tool_name=name)
        return reply.text

    def run(**arguments: Any) -> str:
        return text(call(view, name, arguments))

    async def arun(**arguments: Any) -> str:
        return text(await acall(view, name, arguments))

    return _GraphTool(name, tool.description, view.input_schema(tool), function=run, async_function=arun)
