"""The writes of one transaction, on a copy of the graph, each checked against the state before it."""

import graphforge
import pyarrow as pa

from ontology_tools.backends.embedded import fidelity, merges, storable
from ontology_tools.backends.embedded.assignments import assigned_by
from ontology_tools.backends.embedded.batches import Batch, commits
from ontology_tools.backends.embedded.clauses import clauses_of, copies_properties, joined
from ontology_tools.backends.embedded.engine import Row, execute
from ontology_tools.backends.embedded.folder import Folder
from ontology_tools.backends.embedded.snapshot import NODES, Snapshot, ids_of
from ontology_tools.backends.protocol import Changes
from ontology_tools.errors import QueryError
from ontology_tools.syntax.patterns import patterns_in

_MOST_WAITING = 300_000


class Stage:
    def __init__(self, engine: graphforge.GraphForge, copy: Folder) -> None:
        self.engine = engine
        self.touched = False
        """The engine may hold something else than the graph does."""
        self._copy = copy
        self._first = self._now = Snapshot(copy.packed_tables())
        self._batch = Batch()

    def snapshot(self) -> Snapshot:
        self.flush()
        return self._now

    def changed(self) -> bool:
        return self.touched and not self._now.holds_the_same_as(self._first)

    def write(self, query: str, parameters: Row) -> pa.Table:
        self.flush()
        written = clauses_of(query)
        if "[" in query:
            hops = patterns_in(passage.clause for passage in written).hops
            self._check_types({name for hop in hops for name in hop.edge.names})
        fidelity.check_deletion(written)
        clauses = merges.affordable(self.engine, written, parameters, self._now)
        if clauses is not written and clauses[-1].keyword == "MATCH":
            return pa.table({})  # a MERGE that finds its node has nothing left to do
        assigned = assigned_by(self.engine, clauses, parameters, self._now)
        self.touched = True
        head = self._copy.head()
        result = execute(self.engine, query if clauses is written else joined(clauses), parameters)
        if self._copy.head() == head and any(map(copies_properties, clauses)):
            # The engine makes the change, but commits it only along with one that it notices.
            execute(self.engine, "CREATE (n) DELETE n")
        fidelity.check_outcome(assigned, self._advance(), self._now)
        return result

    def apply(self, changes: Changes) -> dict[str, str]:
        if changes.delete_edges or changes.delete_nodes:
            self.flush()
        real = self._batch.add(changes)
        if changes.delete_if_unlinked or len(self._batch) >= _MOST_WAITING:
            self.flush()
        if changes.delete_if_unlinked:
            linked = {*ids_of(self._now.edges["src_uuid"]), *ids_of(self._now.edges["dst_uuid"])}
            self._batch.delete_nodes = [key for key in changes.delete_if_unlinked if key not in linked]
        return real

    def flush(self) -> None:
        """Every commit rewrites the whole graph, so changes wait until something needs to see them."""
        if not self._batch:
            return
        batch, self._batch = self._batch, Batch()
        self._check_types({edge.type for edge in batch.create_edges})
        self._resolve(batch)
        self.touched = True
        for _ in commits(self.engine, batch):
            self._copy.prune()
        fidelity.check_outcome(batch.assigned(), self._advance(), self._now)

    def _check_types(self, named: set[str]) -> None:
        storable.check_types([*(self._now.owners.keys() - {NODES}), *named])

    def _resolve(self, batch: Batch) -> None:
        """Deleting what is gone is no fault, but changing or linking it is."""
        if batch.delete_edges or batch.delete_nodes:
            # The engine would leave the edges of a deleted node dangling.
            doomed = {*batch.delete_edges, *batch.delete_nodes}
            edges = zip(*(ids_of(self._now.edges[name]) for name in ("edge_uuid", "src_uuid", "dst_uuid")), strict=True)
            batch.delete_edges = [edge[0] for edge in edges if not doomed.isdisjoint(edge)]
        needed = {*batch.update_nodes, *(end for edge in batch.create_edges for end in (edge.start, edge.end))}
        needed -= batch.create_nodes.keys()
        if needed or batch.delete_nodes:
            present = set(ids_of(self._now.nodes["node_uuid"]))
            batch.delete_nodes = list(present.intersection(batch.delete_nodes))
            if not needed <= present.difference(batch.delete_nodes):
                raise QueryError("A node that this write needs has just been deleted. Nothing was written; try again.")

    def _advance(self) -> Snapshot:
        """Take in what the engine has committed. Returns the state before."""
        self._copy.prune()
        before, self._now = self._now, Snapshot(self._copy.packed_tables())
        return before
