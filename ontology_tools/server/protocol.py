"""The MCP server that both transports run, on the official SDK."""

import asyncio
from importlib.metadata import version
from typing import Any

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.server.models import InitializationOptions
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged
from mcp.shared.exceptions import MCPError

from ontology_tools.errors import BackendError, BusyError
from ontology_tools.execution.replies import for_model
from ontology_tools.server.announcing import Announcer
from ontology_tools.server.gate import Gate, Identity
from ontology_tools.server.toolsets import AllTools, Json, SearchTools

IDENTITY = "ontology_tools.identity"
"""The key under which the HTTP endpoint leaves the caller in the ASGI scope."""
REFRESH_INTERVAL = 1.0
MAX_LISTS = 64
_CURSOR = "after:"
"""A cursor holds the last name of its page, so it works on any replica and across changes."""
Context = ServerRequestContext[Any, Any]


class ToolServer(Server[Any]):
    def __init__(self, gate: Gate, *, search: bool) -> None:
        self.gate = gate
        self.toolset = SearchTools() if search else AllTools()
        self.announcer = Announcer(self.toolset)
        self._listing = asyncio.Semaphore(MAX_LISTS)
        super().__init__(
            "ontology-tools",
            version=version("ontology-tools"),
            instructions=self.toolset.instructions,
            # No parameter of ours travels in a header. Left unsaid, every call would list all tools to find out.
            get_tool_input_schema=lambda name: None,
            on_subscriptions_listen=self._listen,
        )
        self.add_request_handler("tools/list", types.PaginatedRequestParams, self._list)
        self.add_request_handler("tools/call", types.CallToolRequestParams, self._call)
        self.add_notification_handler("notifications/initialized", types.NotificationParams, self._initialized)
        gate.base.host.watch(REFRESH_INTERVAL)

    def create_initialization_options(self, *_: Any, **__: Any) -> InitializationOptions:
        return super().create_initialization_options(NotificationOptions(tools_changed=True))

    async def _identity(self, context: Context) -> Identity:
        identity: Identity = context.request.scope[IDENTITY] if context.request else await self.gate.identify(None)
        return identity

    async def _list(self, context: Context, params: types.PaginatedRequestParams) -> Json:
        if params.cursor and not params.cursor.startswith(_CURSOR):
            raise MCPError(types.INVALID_PARAMS, "This server gave out no such cursor. List again without one.")
        view, after = (await self._identity(context)).view, (params.cursor or "").removeprefix(_CURSOR)
        if self._listing.locked():
            raise MCPError(types.INTERNAL_ERROR, "The server is busy with other lists. Retry shortly.")
        async with self._listing:
            try:
                tools, more = await asyncio.to_thread(self.toolset.page, view, after)
            except BackendError as error:
                raise MCPError(types.INTERNAL_ERROR, for_model("tools/list", error)) from None
        page = {"tools": tools, "resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
        return page | {"nextCursor": _CURSOR + tools[-1]["name"]} if more else page

    async def _call(self, context: Context, params: types.CallToolRequestParams) -> Json:
        identity = await self._identity(context)
        result = await self.toolset.call(identity.view, params.name, params.arguments)
        return result | {"resultType": "complete"}

    async def _listen(
        self, context: Context, params: types.SubscriptionsListenRequestParams
    ) -> types.SubscriptionsListenResult:
        bus = InMemorySubscriptionBus()  # one for each stream, as callers' lists change apart
        handler = ListenHandler(bus)
        identity = await self._identity(context)
        try:
            async with self.announcer.following(identity, lambda: bus.publish(ToolsListChanged())) as following:
                following.add_done_callback(lambda _: handler.close())
                return await handler(context, params)
        except BusyError as error:
            raise MCPError(types.INTERNAL_ERROR, str(error)) from None

    async def _initialized(self, context: Context, params: types.NotificationParams) -> None:
        """An older client on stdio listens for as long as it is connected. On HTTP it opens a stream of its own."""
        if context.request is None:
            identity = await self._identity(context)
            async with self.announcer.following(identity, context.session.send_tool_list_changed) as following:
                await following
