"""Proving from its text that a write cannot touch the catalog, or any edge of it."""

from functools import lru_cache

from ontology_tools.store import vocabulary as v
from ontology_tools.syntax.effects import effects_of
from ontology_tools.syntax.patterns import patterns_of
from ontology_tools.syntax.tokens import Kind

_OPAQUE = {"CALL", "$", "DETACH", "WHEN"}
_NEW_SCOPE = {"WITH", "UNION", "NEXT", "EXISTS", "COUNT", "COLLECT", "|"}


@lru_cache(maxsize=1024)
def labels_reached(query: str) -> frozenset[str] | None:
    """Labels such that the write is harmless unless a catalog node has one of them. None if there is no proof."""
    patterns = patterns_of(query)
    tags = {token.tag for token in patterns.tokens}
    names = {token.name for token in patterns.tokens if token.kind is Kind.NAME}
    if tags & _OPAQUE or names & (v.LABELS | v.TYPES) or "apoc" in map(str.lower, names) or effects_of(query).external:
        return None
    if any(hop.edge.variable_length or hop.edge.open_ended for hop in patterns.hops):
        return None
    labelled = set()
    for node in patterns.nodes:
        if node.names and not node.open_ended:
            labelled.add(node.variable)
        elif node.variable not in labelled or tags & _NEW_SCOPE:
            return None
    return frozenset(name for node in patterns.nodes for name in node.names)
