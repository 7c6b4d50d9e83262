"""`serve`."""

from contextlib import ExitStack
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ontology_tools.cli.app import CALLING, RECORDING, USE, command
from ontology_tools.cli.invocation import Invocation, pairs, say_loaded
from ontology_tools.cli.output import print_json, say

if TYPE_CHECKING:
    from ontology_tools import ToolRegistry, ToolView

_HTTP, _TOKENS = "HTTP", "Tokens (HTTP)"
_HOST, _PORT = "127.0.0.1", 8000
_FLAGS = {"allow_hosts": "--allow-host", "allow_origins": "--allow-origin", "oauth_scopes": "--oauth-scope"}


class Client(StrEnum):
    claude = "claude"
    cursor = "cursor"
    vscode = "vscode"


class Level(StrEnum):
    debug = "debug"
    info = "info"
    warning = "warning"


def _option(text: str, panel: str | None = None, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=panel, show_default=False, **more)


@command("serve", USE, "load", "domain", *CALLING, *RECORDING)
def serve(
    invocation: Invocation,
    search: Annotated[bool, _option("Offer only search_tools, plan_tools and call_tool.", None, "--search")] = False,
    watch: Annotated[bool, _option("Reload the --load files when they are saved.", None, "--watch")] = False,
    print_config: Annotated[Client | None, _option("Print this client's entry instead of serving.")] = None,
    max_calls: Annotated[int | None, _option("Calls under way at once (64). More are refused.", min=1)] = None,
    log_level: Annotated[Level | None, _option("What to log (info, which has a line a call).")] = None,
    http: Annotated[bool, _option("Serve MCP at /mcp and the console at /, not stdio.", _HTTP, "--http")] = False,
    host: Annotated[str | None, _option(f"The address to listen on ({_HOST}).", _HTTP)] = None,
    port: Annotated[int | None, _option(f"The port ({_PORT}). 0 picks a free one.", _HTTP, min=0, max=65535)] = None,
    allow_host: Annotated[list[str] | None, _option("A name that clients reach us by. Repeatable.", _HTTP)] = None,
    allow_origin: Annotated[list[str] | None, _option("A site whose pages may call us. Repeatable.", _HTTP)] = None,
    max_body_bytes: Annotated[int | None, _option("Bytes a request may have (4194304).", _HTTP, min=1)] = None,
    author: Annotated[bool, _option("Let the console add and change tools.", _HTTP, "--author")] = False,
    author_role: Annotated[str | None, _option("The role that --author asks of a token.", _HTTP)] = None,
    tokens: Annotated[Path | None, _option("A file of static bearer tokens.", _TOKENS)] = None,
    issuer: Annotated[str | None, _option("Accept this issuer's JWTs.", _TOKENS, metavar="URL")] = None,
    audience: Annotated[str | None, _option("What a JWT's `aud` must hold.", _TOKENS)] = None,
    jwks_url: Annotated[str | None, _option("The issuer's keys. Else discovered.", _TOKENS, metavar="URL")] = None,
    roles_claim: Annotated[str | None, _option("The claim, or dotted path, with the roles (roles).", _TOKENS)] = None,
    oauth_scope: Annotated[list[str] | None, _option("A scope that clients ask for. Repeatable.", _TOKENS)] = None,
    no_auth: Annotated[
        bool, _option("Serve the open tools beyond loopback, without tokens.", _TOKENS, "--no-auth")
    ] = False,
) -> None:
    """Serve the tools over MCP."""
    from ontology_tools.server import client_config, reloading, startup

    auth = _given(tokens=tokens, issuer=issuer, audience=audience, jwks_url=jwks_url, roles_claim=roles_claim)
    site = _given(allow_hosts=allow_host, allow_origins=allow_origin, max_body_bytes=max_body_bytes)
    site |= _given(author=author, author_role=author_role, oauth_scopes=oauth_scope)
    calls = _given(max_calls=max_calls)
    if not http and (stray := [*auth, *site, *_given(host=host, port=port, no_auth=no_auth)]):
        raise typer.BadParameter("it needs --http.", param_hint=_FLAGS.get(stray[0], f"--{stray[0].replace('_', '-')}"))
    files = [path for path in invocation.load or () if watch and path.suffix.lower() != ".jsonl"]  # that is data
    if watch and not files:
        raise typer.BadParameter("name the tool files to watch with --load.", param_hint="--watch")
    host, port = host or _HOST, _PORT if port is None else port
    is_public = _check_access(invocation, [host, *(allow_host or ())], authenticates=bool(auth), no_auth=no_auth)

    if print_config and http:
        return print_json(client_config.http_entry(print_config, _url(host, port), needs_token=bool(tokens)))
    if print_config:
        options = asdict(invocation) | calls | {"search": search, "watch": watch, "log_level": log_level}
        return print_json(client_config.stdio_entry(print_config, options))

    startup.log_to_stderr(log_level or Level.info)
    stamps = reloading.stamps(files)
    with startup.starting():
        registry = invocation.registry(writes="catalog" if author else None, allow_offline=True, loads=False)
        is_up = registry.host.freshness.was_ever_read
        if is_up and invocation.load:
            say_loaded(registry.load(*invocation.load))
        view = _strangers_view(invocation, registry) if is_public and not auth else invocation.view(registry)
        state = _state(registry, view)
    from ontology_tools.server import create_app, running

    with ExitStack() as background:
        if not is_up:
            background.enter_context(reloading.opening_when_up(registry, invocation.load or []))
        if watch:
            background.enter_context(reloading.reloading(registry, files, stamps))
        if not http:
            say(f"Serving MCP on stdio ({state}).")
            return running.serve_stdio(view, search=search, **calls)
        app = create_app(view, search=search, **auth, **site, **calls)
        listener = running.listen(host, port)
        say(f"Serving MCP at {_url(host, listener.getsockname()[1])} ({state}).")
        return running.serve_http(view, app, listener)


def _state(registry: "ToolRegistry", view: "ToolView") -> str:
    """What there is to serve, in a few words. Whatever is wrong is said at length."""
    freshness = registry.host.freshness
    if freshness.failure:
        say(freshness.failure, style="yellow")
    if not freshness.was_ever_read:
        return "the tools follow when Neo4j is up"
    if faulty := registry.catalog.faulty:
        say(f"Left out as faulty: {', '.join(faulty)}. `check` says why.", style="yellow")
    return f"tools: {len(view.offered())}"


def _check_access(invocation: Invocation, hosts: list[str], *, authenticates: bool, no_auth: bool) -> bool:
    """Whether the server can be reached from beyond this machine."""
    from ontology_tools.server.screening import host_name, is_loopback

    for flag, given in (("--role", invocation.role), ("--context", invocation.context), ("--no-auth", no_auth)):
        if authenticates and given:
            raise typer.BadParameter("with --tokens or --issuer, the token says who is calling.", param_hint=flag)
    is_public = not all(map(is_loopback, [hosts[0], *map(host_name, hosts[1:])]))
    if is_public and not (authenticates or no_auth):
        raise typer.BadParameter(
            "anyone who can reach this address could call the tools. Add --tokens or --issuer, or else --no-auth.",
            param_hint="--allow-host" if is_loopback(hosts[0]) else "--host",
        )
    return is_public


def _strangers_view(invocation: Invocation, registry: "ToolRegistry") -> "ToolView":
    """Whoever reaches a public address without a token is not the owner, even if no --role is given."""
    view = registry.for_caller(invocation.role, pairs(invocation.context, "--context"))
    return view if invocation.domain is None else view.in_domain(invocation.domain)


def _url(host: str, port: int) -> str:
    host = {"0.0.0.0": _HOST, "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}/mcp" if ":" in host else f"http://{host}:{port}/mcp"


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None and value is not False}
