"""The graph engines, behind one protocol. Nothing outside this package imports `neo4j` or `graphforge`."""

import atexit
import os
import re
import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from ontology_tools.backends.protocol import Backend
from ontology_tools.errors import BackendError

MEMORY = ":memory:"
_SCHEME = re.compile(r"([A-Za-z][\w+.-]+)://")
_NEO4J_SCHEME = re.compile(r"(bolt|neo4j)(\+s|\+ssc)?", re.IGNORECASE)


def open_backend(
    graph: object, *, auth: Any = None, database: str | None = None, memory_limit: int | None = None
) -> Backend:
    """The backend for a folder, `:memory:`, a Neo4j URL, a `neo4j.Driver`, a `GraphForge` or a `Backend`."""
    if isinstance(graph, Backend):
        return graph
    if is_url(graph) or _is_instance(graph, "neo4j", "Driver"):
        from ontology_tools.backends.neo4j.backend import Neo4jBackend

        return Neo4jBackend(graph, auth=auth, database=database)
    if _is_instance(graph, "graphforge", "GraphForge"):
        from ontology_tools.backends.embedded.borrowed import BorrowedBackend

        return BorrowedBackend(graph)  # type: ignore[arg-type]
    if isinstance(graph, str | os.PathLike):
        from ontology_tools.backends.embedded.backend import EmbeddedBackend
        from ontology_tools.backends.local.backend import FolderBackend

        place = os.fspath(graph)
        return EmbeddedBackend(place, memory_limit) if place == MEMORY else FolderBackend(place, memory_limit)
    raise BackendError(
        f"A {type(graph).__name__} is not a graph. Pass a folder, ':memory:', a bolt:// or neo4j:// URL, "
        "a neo4j.Driver (not an async one), a GraphForge or a Backend."
    )


def is_asleep(backend: Backend) -> bool:
    """Whether its next use must first start a server."""
    return bool(getattr(backend, "is_asleep", False))


def check_portable(query: str, parameters: Mapping[str, Any]) -> None:
    """Raise `QueryError` if the embedded engine would not run the statement."""
    _scratch_graph().check(query, parameters)


@cache
def _scratch_graph() -> Backend:
    graph = open_backend(MEMORY)
    atexit.register(graph.close)
    return graph


def is_graph_folder(place: str) -> bool:
    return Path(place).expanduser().joinpath("CURRENT").is_file()


def is_url(graph: object) -> bool:
    """Whether `graph` is a Neo4j URL. Any other URL is refused, lest it become the name of a folder."""
    scheme = _SCHEME.match(graph) if isinstance(graph, str) else None
    if scheme and not _NEO4J_SCHEME.fullmatch(scheme[1]):
        raise BackendError(f"A graph cannot be reached over {scheme[0]}. Use Neo4j's bolt:// or neo4j:// address.")
    return bool(scheme)


def _is_instance(value: object, module: str, name: str) -> bool:
    # Whoever holds such an object has imported its module, so we need not pay for the import.
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))
