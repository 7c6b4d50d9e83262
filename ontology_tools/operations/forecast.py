"""What the catalog would be after a load, worked out before anything is written."""

from collections.abc import Iterator
from functools import cached_property

from ontology_tools.backends.protocol import Changes
from ontology_tools.catalog.schema import NO_DATA, Schema
from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.widening import widenings
from ontology_tools.execution.pipeline import Pipeline
from ontology_tools.operations.diff import CatalogDiff, difference
from ontology_tools.operations.ontology_check import closings_in_vain
from ontology_tools.operations.reconcile import Reconciliation
from ontology_tools.store.assembly import assemble
from ontology_tools.store.stored import StoredCatalog, name_of
from ontology_tools.syntax.tokens import quote_name


class Forecast:
    def __init__(self, pipeline: Pipeline, stored: StoredCatalog, plan: Reconciliation, changes: Changes) -> None:
        self._store, self._plan = pipeline.store, plan
        self._require_roles = pipeline.policy.require_roles
        self._stored = (stored, stored.after(changes))
        self._rules = tuple(assemble(each, NO_DATA, only=set()) for each in self._stored)
        """Before and after, without any tools."""

    def catalog(self, sample: Schema) -> Catalog:
        return assemble(self._stored[1], sample)

    def faults(self) -> Iterator[str]:
        """Those of the ontology that the load would bring."""
        before, after = (each.sight.ontology for each in self._rules)
        places = {definition.name: (source, line) for source, line, definition in self._plan.ontology.to_write}
        problems = [(name, problem) for name, problem in after.faults.items() if before.faults.get(name) != problem]
        if places and not problems:
            problems += closings_in_vain(self._store, self._rules[1].sight, places)
        for name, problem in problems:
            fault = f"Class '{name}': {problem}"
            yield places[name][0].fault(places[name][1], fault) if name in places else fault

    @cached_property
    def difference(self) -> CatalogDiff:
        old, new = (assemble(each, NO_DATA, only=self._tools_concerned) for each in self._stored)
        widened = widenings(old, new, require_roles=self._require_roles, shares_nodes=self._shares_nodes)
        return difference(old, new, widened)

    @cached_property
    def _tools_concerned(self) -> set[str] | None:
        """None for all. Building thousands that have not changed would take seconds."""
        (before, after), stored = self._rules, self._stored[0]
        if not stored.tools:
            return set()
        if (before.role_parents, before.sight.ontology.digest) != (after.role_parents, after.sight.ontology.digest):
            return None
        written = [wanted.tool for wanted, _ in self._plan.to_write]
        deeds = {tool.action.target for tool in written}
        names = {name for tool in written for name in (tool.name, *tool.aliases, *tool.supersedes)}
        names |= {name_of(node) for _, node in self._plan.to_write if node}
        twins = (
            name for name, nodes in stored.tools.items() if deeds.intersection(map(str, nodes[0].properties.values()))
        )
        return {*names, *twins, *self._plan.report.removed}

    def _shares_nodes(self, label: str) -> bool:
        query = f"MATCH (n:{quote_name(label)}) WHERE size(labels(n)) > 1 RETURN 1 AS one LIMIT 1"
        return bool(self._store.data.run(query).rows)
