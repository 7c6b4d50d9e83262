"""What we have learnt of the data, for as long as nobody writes to it.

A fact is known by the statement that found it. That holds the caller's guards and bound values, so callers share a
fact only if they may see the same nodes.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from ontology_tools.asking.statement import CypherText
from ontology_tools.backends.protocol import Backend, Bounds, Rows

T = TypeVar("T")
Row = dict[str, Any]
_MOST_ROWS_KEPT = 2_000_000
_WEIGHT_OF_A_FACT = 50


class Memory:
    """One for each graph. It drops what was least recently used."""

    def __init__(self) -> None:
        self._facts: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._weight = 0
        self._version: Hashable = None
        self._lock = threading.Lock()

    def follow(self, version: Hashable) -> bool:
        """Forgets all if the graph has changed, and says whether it had."""
        with self._lock:
            had_changed = self._version not in (None, version)
            if had_changed:
                self._facts.clear()
                self._weight = 0
            self._version = version
            return had_changed

    def recall(self, version: Hashable, key: Hashable, learn: Callable[[], tuple[T, int]]) -> T:
        """`learn` gives the fact, and the rows that it holds."""
        with self._lock:
            if version == self._version and key in self._facts:
                self._facts.move_to_end(key)
                known: T = self._facts[key][0]
                return known
        fact, rows = learn()
        with self._lock:
            if version == self._version and key not in self._facts:
                self._facts[key] = fact, rows + _WEIGHT_OF_A_FACT
                self._weight += rows + _WEIGHT_OF_A_FACT
            while self._weight > _MOST_ROWS_KEPT:
                self._weight -= self._facts.popitem(last=False)[1][1]
        return fact


class Reading:
    """One call's reads of the graph."""

    def __init__(self, graph: Backend, memory: Memory, bounds: Callable[[], Bounds]) -> None:
        """`bounds` gives what is left of the call's limits."""
        self.graph, self._memory, self._bounds = graph, memory, bounds
        self.version = graph.version()
        self.is_busy = memory.follow(self.version)
        """It was written to since the last call, so a fact that is costly to learn may not last."""

    def run(self, statement: CypherText, max_bytes: int | None = None) -> Rows:
        bounds = self._bounds()
        return self.graph.run(*statement, bounds.with_max_bytes(max_bytes) if max_bytes else bounds)

    def fact(self, statement: CypherText, digest: Callable[[list[Row]], T]) -> T:
        """A statement must always come with the same `digest`."""

        def learn() -> tuple[T, int]:
            rows = self.run(statement).rows
            return digest(rows), len(rows)

        return self._memory.recall(self.version, (statement.text, repr(statement.parameters)), learn)

    def remember(self, key: Hashable, learn: Callable[[], T]) -> T:
        """For what is the same for every caller."""
        return self._memory.recall(self.version, key, lambda: (learn(), 0))
