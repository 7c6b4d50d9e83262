"""The LangChain selector. Apart from the tools, because it needs the `langchain` package and they do not."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import HumanMessage, MessageLikeRepresentation, convert_to_messages
from langchain_core.tools import BaseTool, StructuredTool
from langgraph.prebuilt import ToolNode
from langgraph.prebuilt.tool_node import ToolCallRequest

from ontology_tools.adapters._choosing import choose, start
from ontology_tools.adapters._langchain_tool import ViewOfContext, comes_from, structured_tool, view_of_run
from ontology_tools.catalog.tool import Tool
from ontology_tools.view import ToolView

Request = ModelRequest[Any]
Response = ModelResponse[Any]


class ToolSelector(AgentMiddleware[Any, Any, Any]):
    """Middleware for `create_agent`. In a graph of your own, use `select` or `aselect`, and `tool_node`."""

    def __init__(self, view: ToolView, k: int, caller: ViewOfContext | None = None) -> None:
        start(view, k)
        self._view, self._k, self._caller = view, k, caller

    def select(self, messages: Sequence[MessageLikeRepresentation]) -> list[StructuredTool]:
        """The tools to bind to the model for its next step."""
        view = view_of_run(self._view, self._caller)
        requests = [str(each.text) for each in convert_to_messages(messages) if isinstance(each, HumanMessage)]
        return [structured_tool(view, tool) for tool in self._choose(view, requests)]

    async def aselect(self, messages: Sequence[MessageLikeRepresentation]) -> list[StructuredTool]:
        return await asyncio.to_thread(self.select, messages)

    def tool_node(self, tools: Sequence[BaseTool | Callable[..., Any]] = (), **options: Any) -> ToolNode:
        """A node that runs the model's calls, to the graph's tools and to these of your own."""
        return ToolNode(tools, wrap_tool_call=self.wrap_tool_call, awrap_tool_call=self.awrap_tool_call, **options)

    def wrap_model_call(self, request: Request, handler: Callable[[Request], Response]) -> Response:
        return handler(self._offering(request, self.select(request.messages)))

    async def awrap_model_call(self, request: Request, handler: Callable[[Request], Awaitable[Response]]) -> Response:
        return await handler(self._offering(request, await self.aselect(request.messages)))

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        return handler(self._routed(request))

    async def awrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        return await handler(await asyncio.to_thread(self._routed, request))  # it may have to read the catalog

    def _choose(self, view: ToolView, requests: list[str]) -> list[Tool]:
        return choose(view, requests, self._k)

    def _offering(self, request: Request, chosen: list[StructuredTool]) -> Request:
        """The agent's own tools stay, and win a clash of names."""
        own = [tool for tool in request.tools if not comes_from(self._view, tool)]
        taken = {tool.name for tool in own if isinstance(tool, BaseTool)}
        return request.override(tools=[*own, *(tool for tool in chosen if tool.name not in taken)])

    def _routed(self, request: ToolCallRequest) -> ToolCallRequest:
        """Any name but those of the agent's own tools goes to this run's view, which refuses what it does not have."""
        if request.tool is not None and not comes_from(self._view, request.tool):
            return request
        view, name = view_of_run(self._view, self._caller), request.tool_call["name"]
        return request.override(tool=structured_tool(view, view.catalog.tools.get(name) or Tool(name)))
