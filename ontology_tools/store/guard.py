"""Keeps write tools away from the catalog. Otherwise one argument could grant a role or plant a tool."""

from collections.abc import Mapping
from typing import Any

from ontology_tools.backends.protocol import Backend, Bounds, Reader, Rows
from ontology_tools.backends.retrying import retrying
from ontology_tools.errors import ToolCallError
from ontology_tools.store import vocabulary as v
from ontology_tools.store.reach import labels_reached
from ontology_tools.store.stored import StoredCatalog
from ontology_tools.syntax.tokens import quote_name

_ATTEMPTS = 3


def guarded_write(graph: Backend, query: str, values: Mapping[str, Any], bounds: Bounds, *, keep: bool) -> Rows:
    """Run a write, and commit it if `keep`, unless it changed the catalog."""
    version = None
    for _ in range(_ATTEMPTS):
        rows = retrying(lambda: _attempt(graph, query, values, bounds, keep=keep), bounds)
        if rows is not None:
            return rows
        version_before, version = version, graph.version()
        if version == version_before:  # so the change that we saw was nobody else's
            break
    raise ToolCallError(
        "This write would change the tool catalog, which no tool may do. Nothing was changed.",
        reason="would change the catalog",
    )


def _attempt(graph: Backend, query: str, values: Mapping[str, Any], bounds: Bounds, *, keep: bool) -> Rows | None:
    """None if the catalog was not the same afterwards."""
    with graph.transaction(bounds) as transaction:
        before = None if is_harmless(query, transaction) else StoredCatalog.read(transaction).guarded()
        rows = transaction.run(query, values, bounds)
        is_clean = before is None or StoredCatalog.read(transaction).guarded() == before
        if not (is_clean and keep):
            transaction.rollback()
    return rows if is_clean else None


def is_harmless(query: str, graph: Reader) -> bool:
    """True only with proof. That saves two reads of the whole catalog."""
    labels = labels_reached(query)
    if not labels:
        return labels is not None
    ours = "|".join(sorted(v.LABELS))
    theirs = " OR ".join(f"n:{quote_name(label)}" for label in sorted(labels))
    return not graph.run(f"MATCH (n:{ours}) WHERE {theirs} RETURN 1 AS one LIMIT 1").rows
