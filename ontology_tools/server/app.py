"""The ASGI application: MCP, health and the console."""

import os
from collections.abc import Iterable
from functools import partial

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from ontology_tools.errors import BackendError, BusyError
from ontology_tools.server import console
from ontology_tools.server.auth import SCOPE_CLAIMS, Unauthenticated, verifier
from ontology_tools.server.endpoint import Endpoint
from ontology_tools.server.gate import MAX_CALLS, Gate
from ontology_tools.server.oauth import ProtectedResource
from ontology_tools.server.protocol import ToolServer
from ontology_tools.server.screening import Screening, host_name, origin_name, refusal
from ontology_tools.view import ToolView, as_names

MAX_BODY_BYTES = 4 * 1024 * 1024


def create_app(
    registry: ToolView,
    *,
    search: bool = False,
    author: bool = False,
    author_role: str | None = None,
    tokens: str | os.PathLike[str] | None = None,
    issuer: str | None = None,
    audience: str | None = None,
    jwks_url: str | None = None,
    roles_claim: str | None = None,
    oauth_scopes: Iterable[str] = (),
    allow_hosts: Iterable[str] = (),
    allow_origins: Iterable[str] = (),
    max_calls: int = MAX_CALLS,
    max_body_bytes: int = MAX_BODY_BYTES,
    log_arguments: bool = False,
) -> Starlette:
    """Serve a registry, or a view of one. The options are those of `serve`, which docs/mcp.md describes.

    Without `tokens` or `issuer`, every caller has all the rights of what is passed. The registry stays yours to close.
    """
    verify = verifier(tokens, issuer, audience, jwks_url, roles_claim)
    allow_hosts, scopes = as_names(allow_hosts), as_names(oauth_scopes)
    if scopes and not issuer:
        raise BackendError("--oauth-scope tells clients what to ask an issuer for. Add --issuer, or drop it.")
    roles_of = registry if roles_claim in SCOPE_CLAIMS else None
    resource = ProtectedResource(issuer, allow_hosts, scopes, roles_of) if issuer else None
    gate = Gate(registry, verify, resource, max_calls=max_calls, log_arguments=log_arguments, curator_role=author_role)
    pages = console.routes(gate, registry, author=author, author_role=author_role)
    hosts, origins = list(map(host_name, allow_hosts)), list(map(origin_name, as_names(allow_origins)))
    server = ToolServer(gate, search=search)

    routes = [Route("/mcp", Endpoint(server)), Route("/healthz", partial(_health, registry))]
    if resource:
        routes += resource.routes()
    middleware = [Middleware(Screening, hosts, origins, max_body_bytes)]
    if origins:
        exposed = ["Mcp-Session-Id", "WWW-Authenticate"]
        middleware.append(Middleware(CORSMiddleware, origins, ["GET", "POST", "DELETE"], ["*"], expose_headers=exposed))
    app = Starlette(routes=[*routes, *pages], middleware=middleware)
    app.add_exception_handler(Unauthenticated, partial(_challenge, resource))
    app.add_exception_handler(BusyError, _unavailable)
    app.add_exception_handler(BackendError, _unavailable)
    app.state.end_streams = server.announcer.close
    return app


async def _health(view: ToolView, request: Request) -> Response:
    """Open to anyone, so it names no tool, address or cause. The log has those."""
    freshness = view.host.freshness
    if freshness.was_ever_read and not freshness.stale_for:
        return JSONResponse({"status": "ok"})
    if not freshness.was_ever_read:
        status, detail = "starting", "The catalog has not been read yet."
    elif freshness.roles_are_trusted:
        status, detail = "stale", "The catalog cannot be read, so the last one is served."
    else:
        status, detail = (
            "failing",
            "The catalog cannot be read, so the last one is served and restricted tools are refused.",
        )
    report = {"status": status, "stale_seconds": round(freshness.stale_for), "detail": detail}
    return JSONResponse(report, 200 if freshness.roles_are_trusted else 503)


async def _challenge(resource: ProtectedResource | None, request: Request, error: Exception) -> Response:
    parts = ['realm="ontology-tools"']
    if "authorization" in request.headers:
        parts.append('error="invalid_token"')
    if resource:
        parts += resource.challenge(request)
    return refusal(401, str(error), {"WWW-Authenticate": f"Bearer {', '.join(parts)}"})


async def _unavailable(request: Request, error: Exception) -> Response:
    return refusal(503, str(error), {"Retry-After": "5"})
