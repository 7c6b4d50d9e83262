"""Keeping the derived edges of a catalog true to its queries."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ontology_tools.backends.values import Edge
from ontology_tools.catalog.tool import Derived
from ontology_tools.insight.derivation import derive
from ontology_tools.progress import Progress, silent
from ontology_tools.store import CatalogStore
from ontology_tools.store.derived import DerivedEdge, as_stored, derived_edges, replace_derived
from ontology_tools.store.stored import StoredCatalog


@dataclass(frozen=True)
class Inference:
    added: list[DerivedEdge]
    removed: list[DerivedEdge]
    unchanged: list[DerivedEdge]

    def as_dict(self) -> dict[str, list[dict[str, Any]]]:
        return {outcome: [edge._asdict() for edge in edges] for outcome, edges in vars(self).items()}


def infer(store: CatalogStore, *, dry_run: bool = False, clear: bool = False, progress: Progress = silent) -> Inference:
    """Derive edges from the queries or, with `clear`, remove them all. Writes only what differs."""
    store.live.refresh()
    wanted = {} if clear else derive(store.catalog, store.survey(), progress)
    difference = _Difference(store.stored(), wanted)
    if dry_run or not (difference.missing or difference.outdated):
        return difference.report()
    progress("Writing edges", 0, None)
    with store.editing() as edit:
        difference = _Difference(edit.stored, wanted)
        missing = [(described.tool, edge) for described, edge in difference.missing.items()]
        replace_derived(edit, [edge for _, edge in difference.outdated], missing)
    progress("Writing edges", 1, 1)
    return difference.report()


class _Difference:
    def __init__(self, stored: StoredCatalog, wanted: Mapping[str, list[Derived]]) -> None:
        self.missing = {
            as_stored(name, edge): edge
            for name, edges in wanted.items()
            for edge in edges
            if name in stored.tools and (edge.key != "similar_to" or edge.target in stored.tools)
        }
        self.kept: list[DerivedEdge] = []
        self.outdated: list[tuple[DerivedEdge, Edge]] = []
        for described, edge in derived_edges(stored):
            if self.missing.pop(described, None):
                self.kept.append(described)
            else:
                self.outdated.append((described, edge))

    def report(self) -> Inference:
        return Inference(sorted(self.missing), sorted(each for each, _ in self.outdated), sorted(self.kept))
