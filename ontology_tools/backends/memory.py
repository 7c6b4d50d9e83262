"""A graph in two dicts, for `--catalog :memory:`. It holds tools and runs no Cypher, so it needs no engine."""

import itertools
import threading
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NoReturn

from ontology_tools.backends.protocol import UNBOUNDED, Bounds, Changes, Selection, Subgraph, Transaction
from ontology_tools.errors import BackendError

_ids = map("memory {}".format, itertools.count())


def applied(content: Subgraph, changes: Changes) -> tuple[Subgraph, dict[str, str]]:
    """And the id of each created node, by the id that the caller gave it."""
    gone_nodes, gone_edges = set(changes.delete_nodes), set(changes.delete_edges)
    nodes = {key: node for key, node in content.nodes.items() if key not in gone_nodes}
    edges = {
        key: edge
        for key, edge in content.edges.items()
        if key not in gone_edges and edge.start in nodes and edge.end in nodes
    }
    for key in changes.update_nodes.keys() & nodes.keys():
        merged = nodes[key].properties | changes.update_nodes[key]
        nodes[key] = replace(nodes[key], properties={name: v for name, v in merged.items() if v is not None})
    real = {node.id: next(_ids) for node in changes.create_nodes}
    nodes |= {real[node.id]: replace(node, id=real[node.id]) for node in changes.create_nodes}
    for edge, key in zip(changes.create_edges, _ids, strict=False):
        start, end = real.get(edge.start, edge.start), real.get(edge.end, edge.end)
        if start in nodes and end in nodes:
            edges[key] = replace(edge, id=key, start=start, end=end)
    linked = {end for edge in edges.values() for end in (edge.start, edge.end)}
    for key in set(changes.delete_if_unlinked) - linked:
        nodes.pop(key, None)
    return Subgraph(nodes, edges), real


class _Graph:
    def __init__(self, content: Subgraph) -> None:
        self.content = content

    def scan(self, selection: Selection) -> Subgraph:
        """Everything: it only ever holds a catalog."""
        return self.content

    def run(self, query: str, parameters: Mapping[str, Any] | None = None, bounds: Bounds = UNBOUNDED) -> NoReturn:
        raise BackendError("A catalog in memory runs no Cypher. Give --catalog a folder or a URL.")


class _Transaction(_Graph):
    keep = True

    def apply(self, changes: Changes) -> dict[str, str]:
        self.content, real = applied(self.content, changes)
        return real

    def rollback(self) -> None:
        self.keep = False


class MemoryBackend(_Graph):
    engine = "memory"
    location = ":memory:"
    write = _Graph.run

    def __init__(self) -> None:
        super().__init__(Subgraph({}, {}))
        self._writer = threading.Lock()
        self._commits = 0

    @contextmanager
    def transaction(self, bounds: Bounds = UNBOUNDED) -> Iterator[Transaction]:
        with self._writer:
            transaction = _Transaction(self.content)
            yield transaction
            if transaction.keep:
                self.content = transaction.content
                self._commits += 1

    def check(self, query: str, parameters: Mapping[str, Any]) -> None:
        self.run(query)

    def stream(self, query: str) -> NoReturn:
        self.run(query)

    def names(self) -> tuple[Sequence[str], Sequence[str]]:
        nodes, edges = self.content
        labels = {label for node in nodes.values() for label in node.labels}
        return sorted(labels), sorted({edge.type for edge in edges.values()})

    def version(self) -> Hashable:
        return self._commits

    def close(self) -> None:
        """There is nothing to release."""
