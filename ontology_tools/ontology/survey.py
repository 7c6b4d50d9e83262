"""What a graph's data holds, apart from any catalog in it. Every query here is bounded in rows and in time."""

from collections import Counter
from functools import cached_property
from typing import Any

from ontology_tools.backends.protocol import Backend, Bounds
from ontology_tools.catalog import vocabulary as v
from ontology_tools.catalog.stored import StoredCatalog
from ontology_tools.syntax.patterns import Patterns
from ontology_tools.syntax.tokens import quote_name

SAMPLE_SIZE = 200
_EDGES_READ = 100_000
_BOUNDS = Bounds(timeout=30)

Properties = dict[str, Any]


class Survey:
    def __init__(self, graph: Backend) -> None:
        self._graph = graph
        self._names = graph.names()
        self._ends: dict[str, list[tuple[str, str]]] = {}

    @cached_property
    def catalog(self) -> StoredCatalog:
        """The catalog nodes that lie among the data."""
        return StoredCatalog.read(self._graph)

    @cached_property
    def labels(self) -> list[str]:
        def holds_data(label: str) -> bool:
            return label not in v.LABELS or self._exceeds(f"(:{label})", len(self.catalog.labelled(label)))

        return sorted(filter(holds_data, self._names[0]))

    @cached_property
    def types(self) -> list[str]:
        shared = v.TYPES.intersection(self._names[1])
        ours = Counter(edge.type for edge in self.catalog.content().edges.values()) if shared else Counter()
        return sorted(t for t in self._names[1] if t not in shared or self._exceeds(f"()-[:{t}]->()", ours[t]))

    def nodes(self, label: str) -> list[Properties]:
        """A sample of the data nodes with this label."""
        if label not in self.labels:
            return []
        ours = {node.id for node in self.catalog.labelled(label)} if label in v.LABELS else set()
        rows = self.rows(f"MATCH (n:{quote_name(label)}) RETURN n LIMIT {SAMPLE_SIZE + len(ours)}")
        return [row["n"].properties for row in rows if row["n"].id not in ours]

    def ends(self, type: str) -> list[tuple[str, str]]:
        """The data labels that relationships of this type go from and to."""
        if type not in self._ends:
            query = (
                f"MATCH (a)-[:{quote_name(type)}]->(b) WITH labels(a) AS starts, labels(b) AS ends "
                f"LIMIT {_EDGES_READ} RETURN DISTINCT starts, ends"
            )
            rows = self.rows(query) if type in self.types else []
            pairs = {(start, end) for row in rows for start in row["starts"] for end in row["ends"]}
            self._ends[type] = sorted(filter(set(self.labels).issuperset, pairs))
        return self._ends[type]

    def labels_of(self, patterns: Patterns, variable: str) -> list[str]:
        """As the query gives them, or else as the data has them at that end of its relationships."""
        if written := patterns.labels[variable]:
            return list(written)
        options = []
        for hop in patterns.hops:
            for side, node in enumerate((hop.start, hop.end)):
                if node.variable == variable and hop.edge.names and not hop.edge.open_ended:
                    pairs = [pair for name in hop.edge.names for pair in self.ends(name)]
                    options.append({pair[side] for pair in pairs} if hop.directed else set().union(*pairs))
        return sorted(set.intersection(*options)) if options else []

    def rows(self, query: str) -> list[dict[str, Any]]:
        return self._graph.run(query, bounds=_BOUNDS).rows

    def _exceeds(self, pattern: str, count: int) -> bool:
        return bool(self.rows(f"MATCH {pattern} RETURN 1 AS one SKIP {count} LIMIT 1"))
