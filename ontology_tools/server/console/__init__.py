"""The console: a page at `/` to see, try and write tools, and the JSON routes under `/console/api` that it calls."""

from typing import Any

from starlette.routing import BaseRoute


def routes(gate: Any, *, author: bool, author_role: str | None) -> list[BaseRoute]:
    return []
