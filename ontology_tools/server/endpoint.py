"""MCP over streamable HTTP, with no state that another replica would need.

Each request goes to the SDK in its stateless mode, with two exceptions. That mode leaves clients older than 2026-07-28
no way to hear of changes or to cancel, so their GET stream, session id and cancellations are handled here. And a
well-formed `tools/call` is answered here, as the SDK's dispatch costs about as much as a small query does.
"""

import asyncio
import secrets
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple

import mcp_types as types
from mcp.server.streamable_http import REQUEST_CANCELLED
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.shared.inbound import InboundModernRoute, classify_inbound_request
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from opentelemetry import context, propagate
from pydantic_core import from_json, to_json
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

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


class _Incoming(NamedTuple):
    identity: Identity
    http_method: str
    headers: dict[str, str]
    repeats_a_header: bool
    body: bytes
    message: Json
    is_older: bool
    """From a client of a revision that has sessions."""
    session: SessionKey

    @property
    def has_session(self) -> bool:
        return bool(self.session[1])


class Endpoint:
    def __init__(self, server: ToolServer) -> None:
        self._server = server
        self._cancellable: dict[tuple[SessionKey, str | int], asyncio.Task[Json]] = {}
        self._ended: OrderedDict[int, None] = OrderedDict()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        incoming = await self._read(scope, receive)
        answer = self._route(incoming)
        await answer(scope, receive, send)

    async def _read(self, scope: Scope, receive: Receive) -> _Incoming:
        identity = scope[IDENTITY] = await self._server.gate.identify(Request(scope))
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        body = (await receive())["body"]
        is_older = _VERSION not in headers or headers[_VERSION] in HANDSHAKE_PROTOCOL_VERSIONS
        return _Incoming(
            identity,
            scope["method"],
            headers,
            repeats_a_header=len(headers) < len(scope["headers"]),
            body=body,
            message=_decoded(body) if scope["method"] == "POST" else {},
            is_older=is_older,
            session=(identity.subject, headers.get(_SESSION) if is_older else None),
        )

    def _route(self, incoming: _Incoming) -> ASGIApp:
        method = incoming.message.get("method")
        if method == "initialize":
            return partial(self._initialize, incoming)
        if incoming.has_session and hash(incoming.session) in self._ended:
            return refusal(404, "This session has ended. Initialize again.")
        if method == "tools/call" and _is_plain(incoming):
            return partial(self._answer_call, incoming)
        if incoming.is_older and _asks_for_stream(incoming):
            return partial(self._stream, incoming)
        if incoming.has_session and incoming.http_method == "DELETE":
            self._end(incoming.session)
            return Response()
        if incoming.has_session and method == "notifications/cancelled":
            with suppress(KeyError, TypeError):
                self._cancellable[incoming.session, incoming.message["params"]["requestId"]].cancel()
        return partial(self._leave_to_sdk, incoming)

    async def _leave_to_sdk(self, incoming: _Incoming, scope: Scope, receive: Receive, send: Send) -> None:
        # A manager for each request, so that the app needs no lifespan and can be mounted in any other.
        manager = StreamableHTTPSessionManager(
            self._server,
            json_response=True,
            json_cancel_on_disconnect=True,
            stateless=True,
            max_request_body_size=len(incoming.body) + 1,
        )
        async with manager.run():
            await manager.handle_request(scope, replaying(incoming.body, receive), send)

    async def _answer_call(self, incoming: _Incoming, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            result = await self._call(incoming, receive)
            outcome = {"result": result if incoming.is_older else self._in_envelope(result)}
        except asyncio.CancelledError:  # by the client, or by a server that has waited long enough to stop
            outcome = {"error": {"code": REQUEST_CANCELLED, "message": "Request cancelled"}}
        reply = {"jsonrpc": "2.0", "id": incoming.message["id"], **outcome}
        await Response(to_json(reply), media_type="application/json")(scope, receive, send)

    def _in_envelope(self, result: Json) -> Json:
        stamp = {types.SERVER_INFO_META_KEY: self._server.server_info_stamp}
        return result | {"resultType": "complete", "_meta": result.get("_meta", {}) | stamp}

    async def _call(self, incoming: _Incoming, receive: Receive) -> Json:
        """A client that hangs up cancels its call, in any revision: we keep no answer for it to come back to."""
        params, key = incoming.message["params"], (incoming.session, incoming.message["id"])
        with _joining_trace(incoming.headers | params.get("_meta", {})):
            answering = self._server.toolset.call(incoming.identity.view, params["name"], params.get("arguments"))
            call = asyncio.create_task(answering)
        hung_up = asyncio.ensure_future(receive())
        hung_up.add_done_callback(lambda _: call.cancel())
        if incoming.has_session:
            self._cancellable[key] = call
        try:
            return await call
        finally:
            hung_up.cancel()
            self._cancellable.pop(key, None)

    async def _initialize(self, incoming: _Incoming, scope: Scope, receive: Receive, send: Send) -> None:
        """The id carries the state of the caller's tools, so that a stream opened later knows what it has missed."""
        session = f"{secrets.token_hex(16)}.{await self._server.announcer.fingerprint(incoming.identity)}"

        async def send_with_session(message: Message) -> None:
            if message["type"] == "http.response.start" and message["status"] == 200:
                message["headers"] = [*message["headers"], (_SESSION.encode(), session.encode())]
            await send(message)

        await self._leave_to_sdk(incoming, scope, receive, send_with_session)

    def _end(self, session: SessionKey) -> None:
        self._ended[hash(session)] = None
        if len(self._ended) > _ENDED_SESSIONS_KEPT:
            self._ended.popitem(last=False)

    async def _stream(self, incoming: _Incoming, scope: Scope, receive: Receive, send: Send) -> None:
        identity, seen = incoming.identity, incoming.headers.get(_SESSION, "").partition(".")[2]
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


def _asks_for_stream(incoming: _Incoming) -> bool:
    return incoming.http_method == "GET" and "text/event-stream" in incoming.headers.get("accept", "")


@contextmanager
def _joining_trace(fields: Json) -> Iterator[None]:
    """A task that is made within the block belongs to the client's trace, if it has one."""
    if "traceparent" not in fields:
        yield
        return
    carrier = {key: value for key, value in fields.items() if isinstance(value, str)}
    token = context.attach(propagate.extract(carrier))
    try:
        yield
    finally:
        context.detach(token)


def _is_plain(incoming: _Incoming) -> bool:
    """Whether the SDK would accept the call as it is. If in doubt, it decides."""
    call, headers = incoming.message, incoming.headers
    params = call.get("params")
    return (
        not incoming.repeats_a_header
        and call.get("jsonrpc") == "2.0"
        and type(call.get("id")) in (int, str)
        and isinstance(params, dict)
        and params.keys() <= {"name", "arguments", "_meta"}
        and isinstance(params.get("name"), str)
        and isinstance(params.get("arguments"), dict | None)
        and isinstance(params.get("_meta", {}), dict)
        and headers.get("content-type", "").partition(";")[0] == "application/json"
        and "application/json" in headers.get("accept", "")
        and (incoming.is_older or _has_valid_envelope(call, headers))
    )


def _has_valid_envelope(call: Json, headers: dict[str, str]) -> bool:
    route = classify_inbound_request(call, headers=headers)
    return isinstance(route, InboundModernRoute) and isinstance(route.client_capabilities, dict)
