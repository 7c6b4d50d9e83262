"""MCP over streamable HTTP, with no state that another replica would need.

Each request goes to the SDK in its stateless mode, with two exceptions. That mode leaves clients older than 2026-07-28
no way to hear of changes or to cancel, so their GET stream, session id and cancellations are handled here. And a
well-formed `tools/call` is answered here, as the SDK's dispatch costs about as much as a small query does.
"""

import asyncio
import secrets
from collections import OrderedDict
from contextlib import suppress
from typing import Any

import mcp_types as types
from mcp.server.streamable_http import REQUEST_CANCELLED
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.shared.inbound import InboundModernRoute, classify_inbound_request
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from pydantic_core import from_json, to_json
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from ontology_tools.server.gate import Identity
from ontology_tools.server.protocol import IDENTITY, ToolServer
from ontology_tools.server.screening import refusal, replaying
from ontology_tools.server.toolsets import Json

_SESSION, _VERSION = "mcp-session-id", "mcp-protocol-version"
_ENDED_SESSIONS_KEPT = 1024
_KEEP_ALIVE = 15
_LIST_CHANGED = b'event: message\r\ndata: {"jsonrpc":"2.0","method":"notifications/tools/list_changed"}\r\n\r\n'
_STREAM = [(b"content-type", b"text/event-stream"), (b"cache-control", b"no-cache"), (b"x-accel-buffering", b"no")]
SessionKey = tuple[str | None, str | None]
"""A caller's subject and session id. One caller cannot act on another's session."""


class Endpoint:
    def __init__(self, server: ToolServer) -> None:
        self._server = server
        self._envelope = {"resultType": "complete", "_meta": {types.SERVER_INFO_META_KEY: server.server_info_stamp}}
        self._cancellable: dict[tuple[SessionKey, str | int], asyncio.Task[Json]] = {}
        self._ended: OrderedDict[int, None] = OrderedDict()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        identity = scope[IDENTITY] = await self._server.gate.identify(request)
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        body = (await receive())["body"]
        message = _decoded(body) if scope["method"] == "POST" else {}
        is_older = _VERSION not in headers or headers[_VERSION] in HANDSHAKE_PROTOCOL_VERSIONS
        session = (identity.subject, headers.get(_SESSION) if is_older else None)
        method = message.get("method")

        if method == "initialize":
            send = await self._opening_session(identity, send)
        elif session[1] and hash(session) in self._ended:
            return await refusal(404, "This session has ended. Initialize again.")(scope, receive, send)
        elif method == "tools/call" and len(headers) == len(scope["headers"]) and _is_plain(message, headers, is_older):
            reply = await self._call(identity, session, message, headers, receive)
            if "result" in reply and not is_older:
                reply["result"] |= self._envelope
            return await Response(to_json(reply), media_type="application/json")(scope, receive, send)
        elif is_older and scope["method"] == "GET" and "text/event-stream" in headers.get("accept", ""):
            return await self._stream(identity, headers.get(_SESSION, "").partition(".")[2], receive, send)
        elif session[1] and scope["method"] == "DELETE":
            self._end(session)
            return await Response()(scope, receive, send)
        elif session[1] and method == "notifications/cancelled":
            with suppress(KeyError, TypeError):
                self._cancellable[session, message["params"]["requestId"]].cancel()

        # A manager for each request, so that the app needs no lifespan and can be mounted in any other.
        manager = StreamableHTTPSessionManager(
            self._server,
            json_response=True,
            json_cancel_on_disconnect=True,
            stateless=True,
            max_request_body_size=len(body) + 1,
        )
        async with manager.run():
            return await manager.handle_request(scope, replaying(body, receive), send)

    async def _call(
        self, identity: Identity, session: SessionKey, message: Json, headers: dict[str, str], receive: Receive
    ) -> Json:
        """A client that hangs up cancels its call, in any revision: we keep no answer for it to come back to."""
        params, key = message["params"], (session, message["id"])
        trace_context = headers | params.get("_meta", {})
        call = asyncio.create_task(
            self._server.toolset.call(identity, params["name"], params.get("arguments"), trace_context)
        )
        hung_up = asyncio.ensure_future(receive())
        hung_up.add_done_callback(lambda _: call.cancel())
        if session[1]:
            self._cancellable[key] = call
        try:
            outcome = {"result": await call}
        except asyncio.CancelledError:  # by the client, or by a server that has waited long enough to stop
            outcome = {"error": {"code": REQUEST_CANCELLED, "message": "Request cancelled"}}
        finally:
            hung_up.cancel()
            self._cancellable.pop(key, None)
        return {"jsonrpc": "2.0", "id": message["id"], **outcome}

    async def _opening_session(self, identity: Identity, send: Send) -> Send:
        """The id carries the state of the caller's tools, so that a stream opened later knows what it has missed."""
        session = f"{secrets.token_hex(16)}.{await self._server.announcer.fingerprint(identity)}"

        async def send_with_session(message: Message) -> None:
            if message["type"] == "http.response.start" and message["status"] == 200:
                message["headers"] = [*message["headers"], (_SESSION.encode(), session.encode())]
            await send(message)

        return send_with_session

    def _end(self, session: SessionKey) -> None:
        self._ended[hash(session)] = None
        if len(self._ended) > _ENDED_SESSIONS_KEPT:
            self._ended.popitem(last=False)

    async def _stream(self, identity: Identity, seen: str, receive: Receive, send: Send) -> None:
        changed = asyncio.Queue[bytes]()
        async with self._server.announcer.following(identity, lambda: changed.put(_LIST_CHANGED), seen) as following:
            hung_up = asyncio.ensure_future(receive())
            for ending in (following, hung_up):
                ending.add_done_callback(lambda _: changed.put_nowait(b""))
            try:
                await send({"type": "http.response.start", "status": 200, "headers": _STREAM})
                event = b": listening\r\n\r\n"
                while event:
                    await send({"type": "http.response.body", "body": event, "more_body": True})
                    event = b": ping\r\n\r\n"
                    with suppress(TimeoutError):
                        async with asyncio.timeout(_KEEP_ALIVE):
                            event = await changed.get()
                await send({"type": "http.response.body"})
            finally:
                hung_up.cancel()


def _decoded(body: bytes) -> Json:
    """Empty for a body that is no message. The SDK then says what is wrong with it."""
    try:
        message: Any = from_json(body)
    except ValueError:
        return {}
    return message if isinstance(message, dict) else {}


def _is_plain(call: Json, headers: dict[str, str], is_older: bool) -> bool:
    """Whether the SDK would accept the call as it is. If in doubt, it decides."""
    params = call.get("params")
    return (
        call.get("jsonrpc") == "2.0"
        and type(call.get("id")) in (int, str)
        and isinstance(params, dict)
        and params.keys() <= {"name", "arguments", "_meta"}
        and isinstance(params.get("name"), str)
        and isinstance(params.get("arguments"), dict | None)
        and isinstance(params.get("_meta", {}), dict)
        and headers.get("content-type", "").partition(";")[0] == "application/json"
        and "application/json" in headers.get("accept", "")
        and (is_older or _has_valid_envelope(call, headers))
    )


def _has_valid_envelope(call: Json, headers: dict[str, str]) -> bool:
    route = classify_inbound_request(call, headers=headers)
    return isinstance(route, InboundModernRoute) and isinstance(route.client_capabilities, dict)
