"""The backend for a caller's own GraphForge object. It runs in the caller's process, so nothing can stop a query.

The object can neither undo a write nor show its tables. So a transaction runs on a mirror of it, as
it would on a folder, and what it changed is then written to the object.
"""

import threading
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import graphforge

from ontology_tools.backends.embedded import engine
from ontology_tools.backends.embedded.batches import Batch, commits
from ontology_tools.backends.embedded.folder import Folder
from ontology_tools.backends.embedded.locks import Scratch
from ontology_tools.backends.embedded.replies import Answer
from ontology_tools.backends.embedded.session import Session
from ontology_tools.backends.embedded.snapshot import Snapshot
from ontology_tools.backends.embedded.statements import Execute, StagedTransaction, Statements
from ontology_tools.backends.protocol import UNBOUNDED, Bounds, Selection, Subgraph, Transaction
from ontology_tools.backends.values import Edge
from ontology_tools.errors import QueryError
from ontology_tools.syntax.tokens import quote_name


class BorrowedBackend(Statements):
    def __init__(self, graph: graphforge.GraphForge) -> None:
        self.location = "the caller's GraphForge"
        self._graph = graph
        self._lock = threading.RLock()
        self._scratch: Scratch | None = None
        self._mirrored: Hashable = None
        """The version of the object that the mirror holds."""

    def scan(self, selection: Selection) -> Subgraph:
        with self._lock:
            return Snapshot(self._mirror().packed_tables()).scan(selection).subgraph()

    def names(self) -> tuple[Sequence[str], Sequence[str]]:
        with engine.engine_errors():
            return sorted(self._graph.labels()), sorted(self._graph.relationship_types())

    def version(self) -> Hashable:
        with engine.engine_errors():
            return bytes(self._graph.project_capabilities()["generation_uuid"][0].as_py())

    def close(self) -> None:
        with self._lock:
            if self._scratch:
                self._scratch.remove()
            self._scratch = self._mirrored = None

    @contextmanager
    def _transaction(self, bounds: Bounds = UNBOUNDED) -> Iterator[Transaction]:
        with self._lock:
            mirror = self._mirror()
            session = Session(mirror, mirror.path.parent / "stage")
            session.begin()
            transaction = StagedTransaction(lambda method, *given: getattr(session, method)(*given), one_cpu=False)
            yield transaction
            if bounds.cancellation:
                bounds.cancellation.check()
            if outcome := transaction.outcome():
                if self.version() != self._mirrored:
                    raise QueryError("The GraphForge object was written to meanwhile. Nothing was written; try again.")
                before, after = (Snapshot(folder.packed_tables()).whole().subgraph() for folder in (mirror, outcome))
                list(commits(self._graph, _difference(before, after)))
                mirror.publish(outcome)
                self._mirrored = self.version()

    def _reader(self, bounds: Bounds) -> Execute:
        if bounds.cancellation:
            bounds.cancellation.check()
        return self._read

    def _read(self, query: str, parameters: engine.Row, limit: int | None = None, _: int | None = None) -> Answer:
        """The rows are in the caller's process already, so cutting them by size would save nothing."""
        return Answer(engine.read(self._graph, query, parameters, limit))

    def _pages(self, query: str, parameters: engine.Row) -> Iterator[list[engine.Row]]:
        return engine.pages(self._graph, query, parameters)

    def _plan(self, query: str, parameters: engine.Row) -> None:
        engine.plan(query, parameters, self._blank)

    @cached_property
    def _blank(self) -> graphforge.GraphForge:
        return graphforge.GraphForge()

    def _mirror(self) -> Folder:
        self._scratch = self._scratch or Scratch()
        mirror = Folder(self._scratch.path / "mirror", durable=False)
        while (version := self.version()) != self._mirrored:
            self._mirrored = None
            whole = self._whole()
            mirror.clear()
            with engine.engine_errors():
                copy = graphforge.GraphForge(str(mirror.path))
            for _ in commits(copy, _difference(Subgraph({}, {}), whole)):
                mirror.prune()
            self._mirrored = version
        return mirror

    def _whole(self) -> Subgraph:
        def each(pattern: str) -> dict[str, Any]:
            return {row["x"].id: row["x"] for row in engine.read(self._graph, f"MATCH {pattern} RETURN x", {}, None)}

        edges: dict[str, Edge] = {}
        for name in self.names()[1]:
            edges |= each(f"()-[x:{quote_name(name)}]->()")
        return Subgraph(each("(x)"), edges)


def _difference(before: Subgraph, after: Subgraph) -> Batch:
    batch = Batch(list(before.edges.keys() - after.edges.keys()), list(before.nodes.keys() - after.nodes.keys()))
    for key, node in after.nodes.items():
        old = before.nodes.get(key)
        if old is None:
            batch.create_nodes[key] = node
            continue
        if values := _changed(old.properties, node.properties):
            batch.update_nodes[key] = values
        if old.labels != node.labels:
            batch.relabel[key] = tuple({*node.labels} - {*old.labels}), tuple({*old.labels} - {*node.labels})
    for key, edge in after.edges.items():
        if key not in before.edges:
            batch.create_edges.append(edge)
        elif _changed(before.edges[key].properties, edge.properties):
            # The engine accepts `set_edge_property`, but queries never see its effect.
            batch.delete_edges.append(key)
            batch.create_edges.append(edge)
    return batch


def _changed(before: Mapping[str, Any], after: Mapping[str, Any]) -> dict[str, Any]:
    # By repr, because Python takes 1, 1.0 and True for equal, and NaN for unequal to itself.
    return {key: after.get(key) for key in {*before, *after} if repr(before.get(key)) != repr(after.get(key))}
