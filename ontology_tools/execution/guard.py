"""Keeps write tools away from the catalog. Otherwise one argument could grant a role or plant a tool."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from ontology_tools.backends.protocol import Backend, Bounds, Rows
from ontology_tools.catalog import vocabulary as v
from ontology_tools.catalog.stored import StoredCatalog
from ontology_tools.errors import ToolCallError
from ontology_tools.syntax.effects import effects_of
from ontology_tools.syntax.patterns import patterns_of
from ontology_tools.syntax.tokens import Kind

_ATTEMPTS = 3
_OPAQUE = {"CALL", "$"}
_NEW_SCOPE = {"WITH", "UNION", "NEXT", "EXISTS", "COUNT", "COLLECT", "|"}


def guarded_write(
    graph: Backend, query: str, values: Mapping[str, Any], bounds: Bounds, labels: frozenset[str], *, keep: bool
) -> Rows:
    """Run a write, and commit it if `keep`, unless it changed the catalog, whose nodes carry `labels`."""
    needs_watching = may_reach_catalog(query, labels)
    for _ in range(_ATTEMPTS):
        version = graph.version() if needs_watching else None
        with graph.transaction(bounds) as transaction:
            before = StoredCatalog.read(transaction).content() if needs_watching else None
            rows = transaction.run(query, values, bounds)
            is_clean = before is None or StoredCatalog.read(transaction).content() == before
            if not (is_clean and keep):
                transaction.rollback()
        if is_clean:
            return rows
        if graph.version() == version:  # else the change we saw may have been someone else's
            break
    raise ToolCallError("This write would change the tool catalog, which no tool may do. Nothing was changed.")


@lru_cache(maxsize=1024)
def may_reach_catalog(query: str, labels: frozenset[str]) -> bool:
    """False only when the text proves it: every node is held to a data label. That saves two reads of the catalog."""
    patterns = patterns_of(query)
    tags = {token.tag for token in patterns.tokens}
    names = {token.name for token in patterns.tokens if token.kind is Kind.NAME}
    if tags & _OPAQUE or names & (labels | v.TYPES) or "apoc" in map(str.lower, names) or effects_of(query).external:
        return True
    if any(hop.edge.variable_length or hop.edge.open_ended for hop in patterns.hops):
        return True
    labelled = set()
    for node in patterns.nodes:
        if node.names and not node.open_ended:
            labelled.add(node.variable)
        elif node.variable not in labelled or tags & _NEW_SCOPE:
            return True
    return False
