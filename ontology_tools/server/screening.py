"""What every HTTP request must pass, whatever its route: its Host, its Origin and its size."""

import ipaddress
import re
from collections.abc import Iterable
from functools import lru_cache

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ontology_tools.errors import BackendError

_HOST = re.compile(r"(?:\[(?P<v6>[0-9a-f:.]+)\]|(?P<name>[a-z0-9._-]+))(?::(?P<port>\d+))?")
_ORIGIN = re.compile(rf"[a-z][a-z0-9+.-]*://{_HOST.pattern}")


class Screening:
    """Hands the application the whole body in one message."""

    def __init__(self, app: ASGIApp, hosts: Iterable[str], origins: Iterable[str], max_body_bytes: int) -> None:
        self._app, self._max_body_bytes = app, max_body_bytes
        self._hosts = {"localhost", *map(host_name, hosts)}
        self._origins = set(origins)
        self._objection = lru_cache(maxsize=64)(self._object_to)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = dict(scope["headers"])
        if objection := self._objection(headers.get(b"host", b""), headers.get(b"origin")):
            return await refusal(*objection)(scope, receive, send)
        size, parts, more = int(headers.get(b"content-length", 0)), bytearray(), True
        while more and max(size, len(parts)) <= self._max_body_bytes:
            message = await receive()
            if message["type"] != "http.request":
                return None
            parts += message.get("body", b"")
            more = message.get("more_body", False)
        if max(size, len(parts)) > self._max_body_bytes:
            problem = f"The request is over the limit of {self._max_body_bytes:,} bytes. Send less."
            return await refusal(413, problem)(scope, receive, send)
        return await self._app(scope, replaying(bytes(parts), receive), send)

    def _object_to(self, host_header: bytes, origin_header: bytes | None) -> tuple[int, str] | None:
        # DNS rebinding needs a name, so a bare address, as a load balancer's probe sends, is safe.
        host = _HOST.fullmatch(host_header.decode("latin-1").lower())
        if host is None or not (_name(host) in self._hosts or _address(_name(host))):
            return 421, "This server does not answer to that Host. The operator can add it with --allow-host."
        if origin_header is None or (written := origin_header.decode("latin-1").lower()) in self._origins:
            return None
        origin = _ORIGIN.fullmatch(written)
        if origin and written.startswith(("http://", "https://")) and _site(origin) == _site(host):
            return None
        return 403, "Pages from that Origin may not call this server. The operator can add it with --allow-origin."


def refusal(status: int, problem: str, headers: dict[str, str] | None = None) -> JSONResponse:
    """Shaped as a JSON-RPC error, which MCP clients show to their user."""
    return JSONResponse({"jsonrpc": "2.0", "id": None, "error": {"code": -32600, "message": problem}}, status, headers)


def replaying(body: bytes, receive: Receive) -> Receive:
    """A `receive` for a request whose body has been read already."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


def host_name(written: str) -> str:
    if host := _HOST.fullmatch(written.lower()):
        return _name(host)
    raise BackendError(f"'{written}' is not a host name. Write it like tools.example.com, with no scheme or wildcard.")


def origin_name(written: str) -> str:
    origin = written.lower().removesuffix("/")
    if _ORIGIN.fullmatch(origin):
        return origin
    raise BackendError(f"'{written}' is not an origin. Write it like https://app.example.com, with no wildcard.")


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host.lower() == "localhost"


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _name(host: re.Match[str]) -> str:
    return host["v6"] or host["name"]


def _site(host: re.Match[str]) -> tuple[str, str | None]:
    return "localhost" if is_loopback(_name(host)) else _name(host), host["port"]
