"""What a graph's data holds, apart from any catalog in it. Every query here is bounded in rows and in time."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from itertools import product
from typing import Any, Protocol

from ontology_tools.backends.protocol import Backend, Bounds
from ontology_tools.backends.values import EMBEDDING_LENGTH
from ontology_tools.errors import QueryError
from ontology_tools.language.english import words
from ontology_tools.syntax.patterns import Patterns
from ontology_tools.syntax.tokens import quote_name
from ontology_tools.syntax.tree import Variable

SAMPLE_SIZE = 200
_EDGES_READ = 100_000
_LABELS_AT_ONCE = 25
_VECTOR = re.compile(r"embedding|\b(vectors?|vec|emb)\b")
_BOUNDS = Bounds(timeout=30)

Properties = dict[str, Any]


class Excluded(Protocol):
    """The nodes and edges in the graph that are no data."""

    def node_ids(self, label: str) -> set[str] | None:
        """None for a label that only data has."""

    def edge_count(self, type: str) -> int | None:
        """None for a type that only data has."""


class Survey:
    def __init__(self, graph: Backend, excluded: Excluded) -> None:
        self._graph, self._excluded = graph, excluded
        self._names = graph.names()
        self._nodes: dict[str, list[Properties]] = {}
        self._ends: dict[str, list[tuple[str, str]]] = {}

    @cached_property
    def labels(self) -> list[str]:
        def holds_data(label: str) -> bool:
            ours = self._excluded.node_ids(label)
            return ours is None or self._exceeds(f"(:{quote_name(label)})", len(ours))

        return sorted(filter(holds_data, self._names[0]))

    @cached_property
    def types(self) -> list[str]:
        def holds_data(name: str) -> bool:
            count = self._excluded.edge_count(name)
            return count is None or self._exceeds(f"()-[:{quote_name(name)}]->()", count)

        return sorted(filter(holds_data, self._names[1]))

    def nodes(self, label: str) -> list[Properties]:
        """A sample of the data nodes with this label."""
        if label not in self._nodes and label in self.labels:
            ours = self._excluded.node_ids(label) or set()
            rows = self.rows(f"MATCH (n:{quote_name(label)}) RETURN n LIMIT {SAMPLE_SIZE + len(ours)}")
            self._nodes[label] = [without_vectors(row["n"].properties) for row in rows if row["n"].id not in ours]
        return self._nodes.get(label, [])

    def read_ahead(self, labels: Iterable[str]) -> None:
        """Read small labels many at a time: on a wide schema, a query costs far more than its rows."""
        unread = set(labels).intersection(self.labels) - self._nodes.keys()
        wanted = sorted(label for label in unread if self._excluded.node_ids(label) is None)
        for start in range(0, len(wanted), _LABELS_AT_ONCE):
            batch, most = wanted[start : start + _LABELS_AT_ONCE], SAMPLE_SIZE * _LABELS_AT_ONCE
            with suppress(QueryError):  # `nodes` will say which label is at fault
                pattern = f"(n:{'|'.join(map(quote_name, batch))})"
                if len(batch) > 1 and not self._exceeds(pattern, most):
                    found = [row["n"] for row in self.rows(f"MATCH {pattern} RETURN n LIMIT {most}")]
                    for label in batch:
                        sample = [node.properties for node in found if label in node.labels][:SAMPLE_SIZE]
                        self._nodes[label] = list(map(without_vectors, sample))

    def ends(self, type: str) -> list[tuple[str, str]]:
        """The data labels that relationships of this type go from and to."""
        if type not in self._ends and type in self.types:
            is_small = self._is_small
            self._ends |= self._read_ends(
                "r" if is_small else f"r:{quote_name(type)}", self.types if is_small else [type]
            )
        return self._ends.get(type, [])

    @cached_property
    def _is_small(self) -> bool:
        return not self._exceeds("()-[]->()", _EDGES_READ)

    def _read_ends(self, edge: str, types: list[str]) -> dict[str, list[tuple[str, str]]]:
        found: dict[str, set[tuple[str, str]]] = defaultdict(set)
        for row in self.rows(
            f"MATCH (a)-[{edge}]->(b) WITH labels(a) AS starts, type(r) AS name, labels(b) AS ends "
            f"LIMIT {_EDGES_READ} RETURN DISTINCT starts, name, ends"
        ):
            found[row["name"]].update(product(row["starts"], row["ends"]))
        are_data = set(self.labels).issuperset
        return {name: sorted(filter(are_data, found[name])) for name in types}

    def labels_of(self, patterns: Patterns, variable: Variable) -> list[str]:
        """As the query gives them, or else as the data has them at that end of its relationships."""
        if written := patterns.labels[variable]:
            return list(written)
        options = []
        for hop in patterns.hops:
            for side, node in enumerate((hop.start, hop.end)):
                if node.variable is variable and hop.edge.names and not hop.edge.labels.open_ended:
                    pairs = [pair for name in hop.edge.names for pair in self.ends(name)]
                    options.append({pair[side] for pair in pairs} if hop.edge.arrow else set().union(*pairs))
        return sorted(set.intersection(*options)) if options else []

    def rows(self, query: str) -> list[dict[str, Any]]:
        return self._graph.run(query, bounds=_BOUNDS).rows

    def _exceeds(self, pattern: str, count: int) -> bool:
        return bool(self.rows(f"MATCH {pattern} RETURN 1 AS one SKIP {count} LIMIT 1"))


def without_vectors(properties: Properties) -> Properties:
    """Each embedding becomes `...`, which has no type that a tool could show."""

    def is_vector(name: str, value: object) -> bool:
        if not isinstance(value, list) or not all(type(item) in (int, float) for item in value):
            return False
        return len(value) >= EMBEDDING_LENGTH or bool(_VECTOR.search(words(name)))

    return {name: ... if is_vector(name, value) else value for name, value in properties.items()}
