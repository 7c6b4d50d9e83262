"""Finding nodes by the value of a key, and writing many changes a batch at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

from ontology_tools.backends.protocol import Changes, Transaction
from ontology_tools.backends.values import Edge, Node, type_name

T = TypeVar("T")
_BATCH = 10_000


def identity(value: Any) -> tuple[str, Any]:
    """Python takes 1, 1.0 and True for equal."""
    return type_name(value), value


def by_value(nodes: Iterable[Node], key: str) -> dict[Any, list[Node]]:
    """By the `identity` of their key."""
    found = defaultdict(list)
    for node in nodes:
        value = node.properties[key]
        if not isinstance(value, list):
            found[identity(value)].append(node)
    return found


def types_of(nodes: Iterable[Node], name: str) -> set[str]:
    return {type_name(node.properties[name]) for node in nodes if name in node.properties}


class BulkWriter:
    """Edges may name nodes of any earlier batch by the ids that the caller made up for them."""

    def __init__(
        self,
        transaction: Transaction,
        report: Callable[[int], None] = lambda _: None,
        real_ids: dict[str, str] | None = None,
    ) -> None:
        """`report` is told before each batch how much has been written. `real_ids` gains those of the new nodes."""
        self._transaction, self._report = transaction, report
        self._real_ids = {} if real_ids is None else real_ids
        self._done = 0

    def update(self, updates: dict[str, dict[str, Any]]) -> None:
        for batch in self._batches(updates.items()):
            self._transaction.apply(Changes(update_nodes=dict(batch)))

    def create(self, elements: Iterable[Node | Edge]) -> None:
        """A node must come before its edges."""
        for batch in self._batches(elements):
            nodes = [each for each in batch if isinstance(each, Node)]
            if nodes:
                self._real_ids |= self._transaction.apply(Changes(create_nodes=nodes))
            edges = [self._between_real_nodes(each) for each in batch if isinstance(each, Edge)]
            if edges:
                self._transaction.apply(Changes(create_edges=edges))

    def _between_real_nodes(self, edge: Edge) -> Edge:
        start, end = (self._real_ids.get(key, key) for key in (edge.start, edge.end))
        return Edge(edge.id, edge.type, start, end, edge.properties)

    def _batches(self, items: Iterable[T]) -> Iterator[list[T]]:
        items = iter(items)
        while batch := list(islice(items, _BATCH)):
            self._report(self._done)
            yield batch
            self._done += len(batch)
