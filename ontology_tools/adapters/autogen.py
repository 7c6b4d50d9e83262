"""AutoGen."""

import asyncio
from collections.abc import Mapping
from typing import Any, cast

from pydantic import RootModel

from ontology_tools.adapters._calls import acall, log
from ontology_tools.adapters._choosing import achoose, start
from ontology_tools.adapters._extras import needs
from ontology_tools.catalog.tool import Tool
from ontology_tools.errors import ToolCallError
from ontology_tools.view import ToolView

with needs("autogen", "The AutoGen adapter"):
    from autogen_core import CancellationToken
    from autogen_core.model_context import ChatCompletionContext, UnboundedChatCompletionContext
    from autogen_core.models import UserMessage
    from autogen_core.tools import BaseTool, StaticWorkbench, ToolResult, ToolSchema, Workbench

__all__ = ["selector", "tools"]
_Unchecked = RootModel[Any]


def tools(registry: ToolView) -> list[BaseTool[Any, Any]]:
    """Every tool that this registry or view offers."""
    return [_GraphTool(registry, tool) for tool in registry.offered()]


def selector(registry: ToolView, k: int = 5, *, model_context: ChatCompletionContext | None = None) -> "ToolSelector":
    """A workbench that lists the best `k` tools at each step. Give the agent its `model_context` too."""
    start(registry, k)
    return ToolSelector(registry, k, model_context or UnboundedChatCompletionContext())


class _GraphTool(BaseTool[Any, Any]):
    def __init__(self, view: ToolView, tool: Tool) -> None:
        super().__init__(_Unchecked, str, tool.name, tool.description)
        self._view, self._parameters = view, view.input_schema(tool)

    @property
    def schema(self) -> ToolSchema:
        return ToolSchema(name=self.name, description=self.description, parameters=cast(Any, self._parameters))

    async def run(self, args: _Unchecked, cancellation_token: CancellationToken) -> str:
        running = asyncio.ensure_future(acall(self._view, self.name, args.root))
        cancellation_token.link_future(running)
        reply = await running
        if reply.result is None:
            raise ToolCallError(reply.text)  # a workbench hands the text to the model
        return reply.text


class ToolSelector(Workbench):
    """A workbench is not shown the conversation, so this one shares the agent's `model_context`."""

    def __init__(self, view: ToolView, k: int, model_context: ChatCompletionContext) -> None:
        self._view, self._k, self.model_context = view, k, model_context

    async def list_tools(self) -> list[ToolSchema]:
        messages = await self.model_context.get_messages()
        if not messages:
            log.warning("No tools are offered, as there is no conversation. Pass the selector's model_context.")
        requests = [_text(message.content) for message in messages if isinstance(message, UserMessage)]
        return [_GraphTool(self._view, tool).schema for tool in await achoose(self._view, requests, self._k)]

    async def call_tool(
        self,
        name: str,
        arguments: Mapping[str, Any] | None = None,
        cancellation_token: CancellationToken | None = None,
        call_id: str | None = None,
    ) -> ToolResult:
        by_name = StaticWorkbench([_GraphTool(self._view, Tool(name))])
        return await by_name.call_tool(name, arguments, cancellation_token, call_id)

    # The registry owns the connection and the agent owns the conversation, so there is no state here.
    async def start(self) -> None: ...
    async def stop(self) -> None: ...
    async def reset(self) -> None: ...
    async def load_state(self, state: Mapping[str, Any]) -> None: ...
    async def save_state(self) -> Mapping[str, Any]:
        return {}


def _text(content: str | list[Any]) -> str:
    return content if isinstance(content, str) else "\n".join(part for part in content if isinstance(part, str))
