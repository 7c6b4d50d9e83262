"""Telling the catalog from the data, where both lie in one graph and may use the same labels."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from ontology_tools.backends.protocol import Reader
from ontology_tools.errors import QueryError
from ontology_tools.store import vocabulary as v
from ontology_tools.store.stored import StoredCatalog, is_tool


def is_catalog_label(label: str) -> bool:
    """Data may have it too."""
    return label in v.LABELS


def is_catalog_type(name: str) -> bool:
    """Data may have it too."""
    return name in v.TYPES


def is_reserved_label(label: str) -> bool:
    """No data may have it."""
    return label in (v.MIGRATION, v.SCRIPT)


def is_reserved_property(label: str, name: str) -> bool:
    """On a node with this label, it would be taken for the catalog's."""
    return name.startswith(v.PREFIX) or (label == "Tool" and name in v.MAKES_A_TOOL)


class Footprint:
    """What a catalog takes up in this graph. It is read only if a question needs it."""

    def __init__(self, graph: Reader) -> None:
        self._graph = graph

    @cached_property
    def stored(self) -> StoredCatalog:
        return StoredCatalog.read(self._graph)

    def read_now(self) -> None:
        """Before a write, for `has_changed` to compare with."""
        self.stored = StoredCatalog.read(self._graph)

    def node_ids(self, label: str) -> set[str] | None:
        return {node.id for node in self.stored.labelled(label)} if is_catalog_label(label) else None

    def edge_count(self, type: str) -> int | None:
        return self._edge_counts[type] if is_catalog_type(type) else None

    def holds(self, node_id: str) -> bool:
        return node_id in self.stored.members

    def touches(self, node_id: str) -> bool:
        """Whether deleting this node would take an edge of the catalog with it."""
        return node_id in self._ends

    def has_changed(self, labels_written: Iterable[str]) -> bool:
        """Whether writes to data nodes have changed it since it was read, as when a `Tool` gains a query."""
        if not any(map(is_catalog_label, labels_written)):
            return False
        return StoredCatalog.read(self._graph).content() != self.stored.content()

    def marks(self, labels: Iterable[str], *, is_home: bool) -> tuple[str, ...]:
        """The properties by which a query can tell our nodes from data with these labels.

        `is_home` says that tools will be written to this graph, even if it has none yet.
        """
        shared = v.LABELS.intersection(labels)
        ours = [node for label in shared for node in self.stored.labelled(label)]
        if not all(v.OWNED in node.properties or is_tool(node) for node in ours):
            raise QueryError("Hand-written catalog nodes have that label too. Keep the tools apart with --catalog.")
        if not (ours or (shared and is_home)):
            return ()
        return (v.OWNED, *v.MAKES_A_TOOL) if "Tool" in shared else (v.OWNED,)

    @cached_property
    def _edge_counts(self) -> Counter[str]:
        return Counter(edge.type for edge in self.stored.content().edges.values())

    @cached_property
    def _ends(self) -> set[str]:
        return {end for edge in self.stored.content().edges.values() for end in (edge.start, edge.end)}
