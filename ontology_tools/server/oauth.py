"""This server as an OAuth resource: what it tells a client that has no token yet, and which address is its own."""

import asyncio
import re
from collections.abc import Iterable, Sequence

from starlette.requests import HTTPConnection, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from ontology_tools.catalog.access import roles_named
from ontology_tools.errors import BackendError
from ontology_tools.server.screening import is_loopback
from ontology_tools.view import ToolView

_METADATA = "/.well-known/oauth-protected-resource"
_SCOPE = re.compile(r"[!#-\[\]-~]+")
"""As RFC 6749 has it: no space, quote or backslash, so one cannot break out of a header."""


class ProtectedResource:
    def __init__(self, issuer: str, hosts: Iterable[str], scopes: Sequence[str], roles_of: ToolView | None) -> None:
        """`hosts` are as the operator wrote them. `roles_of` is given where a token's scopes are its roles."""
        for scope in scopes:
            if not _SCOPE.fullmatch(scope):
                raise BackendError(
                    f"{scope!r} is not an OAuth scope. Give --oauth-scope once for each, without spaces."
                )
        self._issuer, self._hosts = issuer, {host.lower() for host in hosts}
        self._scopes, self._roles_of = list(scopes), roles_of

    def routes(self) -> list[Route]:
        return [Route(path, self._metadata) for path in (_METADATA, f"{_METADATA}/mcp")]

    def challenge(self, request: Request) -> list[str]:
        """Its part of a `WWW-Authenticate` header."""
        scope = [f'scope="{" ".join(self._scopes)}"'] if self._scopes else []
        return [f'resource_metadata="{_root(request)}{_METADATA}/mcp"', *scope]

    def own_address(self, request: HTTPConnection) -> str | None:
        """The advertised resource, which RFC 8707 makes a token's audience. None if we cannot tell that it is ours.

        A caller writes the Host header. Believing any would let in the tokens of every server that shares our issuer.
        """
        url = request.url
        address, port = request.scope.get("server") or ("", None)
        name = url.hostname or ""
        if self._hosts:
            is_ours = url.netloc.lower() in self._hosts or (name in self._hosts and url.port in (port, 443))
        else:
            is_our_socket = name == address or (name == "localhost" and is_loopback(address))
            is_ours = is_our_socket and (url.port or (443 if url.is_secure else 80)) == port
        return _resource(request) if is_ours else None

    async def _metadata(self, request: Request) -> Response:
        """RFC 9728: tells a client where to get a token."""
        return JSONResponse(
            {
                "resource": _resource(request),
                "authorization_servers": [self._issuer],
                "bearer_methods_supported": ["header"],
                # Also when empty. Without the key, clients ask for every scope that the issuer has.
                "scopes_supported": self._scopes or await asyncio.to_thread(self._roles),
            }
        )

    def _roles(self) -> list[str]:
        if self._roles_of is None or not self._roles_of.host.freshness.was_ever_read:
            return []
        catalog = self._roles_of.catalog
        return sorted(filter(_SCOPE.fullmatch, roles_named(catalog).union(catalog.role_parents)))


def _resource(request: HTTPConnection) -> str:
    return f"{_root(request)}/mcp"


def _root(request: HTTPConnection) -> str:
    return str(request.url.replace(path=request.scope.get("root_path", ""), query=""))
