"""The edges that `infer` has written. No other edge is ever touched."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ontology_tools.backends.values import Edge
from ontology_tools.catalog.tool import Derived
from ontology_tools.store import vocabulary as v
from ontology_tools.store.editing import Edit
from ontology_tools.store.stored import StoredCatalog, name_of, value_of


class DerivedEdge(NamedTuple):
    tool: str
    type: str
    target: str
    confidence: str
    reason: str


def edge_type(key: str) -> str:
    """What people see in the graph for this link of a tool."""
    return v.TYPE_OF_KEY[key]


def as_stored(tool: str, edge: Derived) -> DerivedEdge:
    return DerivedEdge(tool, edge_type(edge.key), edge.target, edge.confidence, edge.reason)


def derived_edges(stored: StoredCatalog) -> Iterator[tuple[DerivedEdge, Edge]]:
    for near, attached in stored.attachments.items():
        tool = name_of(stored.scanned.nodes[near])
        for _, edge, far in (each for each in attached if each.is_derived):
            confidence, reason = str(value_of(edge, "confidence")), str(value_of(edge, "reason"))
            yield DerivedEdge(tool, edge.type, name_of(far), confidence, reason), edge


def replace_derived(edit: Edit, outdated: Iterable[Edge], missing: list[tuple[str, Derived]]) -> None:
    """`missing` has each edge after the name of its tool."""
    draft = edit.draft({edge.target for _, edge in missing if edge.key == "for_class"})
    confidence, reason = _free_name(edit, "confidence"), _free_name(edit, "reason")
    for stored_edge in outdated:
        draft.unlink(stored_edge)
    for tool, edge in missing:
        properties = {v.DERIVED: True, confidence: edge.confidence, reason: edge.reason}
        draft.link(edit.stored.tools[tool][0].id, edge.key, edge.target, properties)
    edit.apply(draft.finish())


def _free_name(edit: Edit, name: str) -> str:
    """Where a property name holds one type, the data's relationships may have claimed it."""
    if edit.traits.mixes_types:
        return name
    held = edit.transaction.run(f"MATCH ()-[r]->() WHERE r.{name} IS NOT NULL RETURN r.{name} AS value LIMIT 1").rows
    return v.PREFIX + name if held and not isinstance(held[0]["value"], str) else name
