"""The entry that makes an MCP client start, or reach, this server."""

import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from ontology_tools.backends import MEMORY, is_url
from ontology_tools.environment import options_from_environment

_NAME = "ontology-tools"
_CATALOG = "ONTOLOGY_TOOLS_CATALOG"


def stdio_entry(client: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """Clients start us in a folder and an environment of their own, so the entry leaves nothing to either."""
    found = options_from_environment({key: options[key] for key in ("graph", "catalog", "database")})
    options = {**options, "database": found.get("database"), "load": list(map(_absolute, options["load"] or ()))}
    options["record"] = options["record"] and _absolute(options["record"])
    environment, secrets = {}, []
    for key, prefix in (("graph", "NEO4J"), ("catalog", _CATALOG)):
        place = found[key]
        if not is_url(place):
            options[key] = place if place in (None, MEMORY) else _absolute(place)
            continue
        parts = urlsplit(place)
        options[key] = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
        users = [unquote(parts.username or ""), *map(os.environ.get, (f"{prefix}_USERNAME", "NEO4J_USERNAME"))]
        environment[f"{prefix}_USERNAME"] = next(filter(None, users), os.environ.get("NEO4J_USER") or "neo4j")
        secrets.append(f"{prefix}_PASSWORD")
    if found["catalog_database"]:
        environment[f"{_CATALOG}_DATABASE"] = found["catalog_database"]
    environment |= {name: _placeholder(client, name) for name in secrets}
    # -P keeps the client's folder, which may be anyone's project, off the import path.
    entry = {"command": sys.executable, "args": ["-P", "-m", "ontology_tools", "serve", *_flags(options)]}
    return _wrapped(client, "stdio", entry | {"env": environment} if environment else entry, secrets)


def http_entry(client: str, url: str, *, needs_token: bool) -> dict[str, Any]:
    secrets = ["ONTOLOGY_TOOLS_TOKEN"] if needs_token else []
    headers = {"headers": {"Authorization": f"Bearer {_placeholder(client, secrets[0])}"}} if secrets else {}
    return _wrapped(client, "http", {"type": "http", "url": url} | headers, secrets)


def _flags(options: Mapping[str, Any]) -> Iterator[str]:
    for name, given in options.items():
        flag = f"--{name.replace('_', '-')}"
        for value in given if isinstance(given, list) else [given]:
            if value is not None and value is not False:
                yield from [flag] if value is True else [flag, str(value)]


def _absolute(path: str | Path) -> str:
    return os.path.abspath(Path(path).expanduser())  # noqa: PTH100 (a link keeps its name, which names a library)


def _placeholder(client: str, secret: str) -> str:
    return {"claude": f"<{secret}>", "cursor": f"${{env:{secret}}}", "vscode": f"${{input:{secret}}}"}[client]


def _wrapped(client: str, transport: str, entry: Mapping[str, Any], secrets: list[str]) -> dict[str, Any]:
    if client != "vscode":
        return {"mcpServers": {_NAME: entry}}
    inputs = [{"type": "promptString", "id": name, "description": name, "password": True} for name in secrets]
    return {"servers": {_NAME: {"type": transport, **entry}}} | ({"inputs": inputs} if inputs else {})
