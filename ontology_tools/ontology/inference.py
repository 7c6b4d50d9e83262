"""Keeping the derived edges of a catalog true to its queries. No other edge is ever touched."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ontology_tools.backends.protocol import Backend, Changes, Reader
from ontology_tools.backends.values import Edge
from ontology_tools.catalog import vocabulary as v
from ontology_tools.catalog.live import LiveCatalog
from ontology_tools.catalog.stored import StoredCatalog, name_of, value_of
from ontology_tools.catalog.tool import Derived
from ontology_tools.catalog.writing import Draft, class_nodes, editing
from ontology_tools.ontology.derivation import derive
from ontology_tools.ontology.survey import Survey
from ontology_tools.progress import Progress, silent


class DerivedEdge(NamedTuple):
    tool: str
    type: str
    target: str
    confidence: str
    reason: str


@dataclass(frozen=True)
class Inference:
    added: list[DerivedEdge]
    removed: list[DerivedEdge]
    unchanged: list[DerivedEdge]

    def as_dict(self) -> dict[str, list[dict[str, Any]]]:
        return {outcome: [edge._asdict() for edge in edges] for outcome, edges in vars(self).items()}


def infer(live: LiveCatalog, *, dry_run: bool = False, clear: bool = False, progress: Progress = silent) -> Inference:
    """Derive edges from the queries or, with `clear`, remove them all. Writes only what differs."""
    live.refresh()
    catalog = live.current
    wanted = {} if clear else derive(catalog, Survey(live.data), progress)
    difference = _Difference(StoredCatalog.read(live.store), wanted)
    if dry_run or not (difference.missing or difference.outdated):
        return difference.report()
    progress("Writing edges", 0, None)
    try:
        with editing(live.store) as (transaction, stored):
            difference = _Difference(stored, wanted)
            transaction.apply(difference.changes(transaction, live.store))
    finally:
        live.wrote()
    progress("Writing edges", 1, 1)
    return difference.report()


class _Difference:
    def __init__(self, stored: StoredCatalog, wanted: Mapping[str, list[Derived]]) -> None:
        self._stored = stored
        self.missing = {
            _described(name, edge): edge
            for name, edges in wanted.items()
            for edge in edges
            if name in stored.tools and (edge.key != "similar_to" or edge.target in stored.tools)
        }
        self.kept: list[DerivedEdge] = []
        self.outdated: list[tuple[DerivedEdge, Edge]] = []
        for described, edge in _derived_edges(stored):
            if self.missing.pop(described, None):
                self.kept.append(described)
            else:
                self.outdated.append((described, edge))

    def report(self) -> Inference:
        return Inference(sorted(self.missing), sorted(each for each, _ in self.outdated), sorted(self.kept))

    def changes(self, graph: Reader, store: Backend) -> Changes:
        classes = {edge.target for edge in self.missing.values() if edge.key == "for_class"}
        draft = Draft(self._stored, class_nodes(graph, classes) if store.engine != "memory" else ())
        confidence, reason = (_free_name(graph, store, name) for name in ("confidence", "reason"))
        for _, outdated in self.outdated:
            draft.unlink(outdated)
        for described, edge in self.missing.items():
            properties = {v.DERIVED: True, confidence: edge.confidence, reason: edge.reason}
            draft.link(self._stored.tools[described.tool][0].id, edge.key, edge.target, properties)
        return draft.finish()


def _described(tool: str, edge: Derived) -> DerivedEdge:
    return DerivedEdge(tool, v.LINKS[edge.key].type, edge.target, edge.confidence, edge.reason)


def _derived_edges(stored: StoredCatalog) -> Iterator[tuple[DerivedEdge, Edge]]:
    for near, attached in stored.attachments.items():
        for _, edge, far in attached:
            if v.DERIVED in edge.properties:
                notes = (str(value_of(edge, key)) for key in ("confidence", "reason"))
                yield DerivedEdge(name_of(stored.scanned.nodes[near]), edge.type, name_of(far), *notes), edge


def _free_name(graph: Reader, store: Backend, name: str) -> str:
    """The embedded engine keeps one type under a property name, and the data's relationships may have claimed it."""
    if store.engine != "graphforge":
        return name
    held = graph.run(f"MATCH ()-[r]->() WHERE r.{name} IS NOT NULL RETURN r.{name} AS value LIMIT 1").rows
    return v.PREFIX + name if held and not isinstance(held[0]["value"], str) else name
