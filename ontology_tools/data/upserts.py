"""Finding nodes and edges by their keys, and writing many changes a batch at a time.

MERGE would do both, but takes quadratic time without an index.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

from ontology_tools.backends.protocol import Changes, Transaction
from ontology_tools.backends.values import Edge, Node, type_name

T = TypeVar("T")
Element = TypeVar("Element", Node, Edge)
_BATCH = 10_000


Properties = dict[str, Any]
Identity = tuple[Any, ...]
"""What a node or an edge is known by: its key's values, after its ends if it is an edge."""


def identity_of(element: Node | Edge, key: Sequence[str]) -> Identity | None:
    """None if it lacks a part of the key."""
    values = [element.properties.get(name) for name in key]
    if any(value is None or isinstance(value, list) for value in values):
        return None
    return (element.start, element.end, *values) if isinstance(element, Edge) else tuple(values)


def by_identity(elements: Iterable[Element], key: Sequence[str]) -> dict[Identity, list[Element]]:
    found: dict[Identity, list[Element]] = {}
    for element in elements:
        identity = identity_of(element, key)
        if identity is not None:
            found.setdefault(identity, []).append(element)
    return found


def types_of(elements: Iterable[Node | Edge], name: str) -> set[str]:
    return {type_name(each.properties[name]) for each in elements if name in each.properties}


def changed_properties(held: Properties, wanted: Properties) -> Properties:
    """Those of `wanted` that differ. None stands for an absent one."""
    # By repr, because Python takes 1, 1.0 and True for equal.
    return {name: value for name, value in wanted.items() if repr(held.get(name)) != repr(value)}


def present(properties: Properties) -> Properties:
    return {name: value for name, value in properties.items() if value is not None}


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
