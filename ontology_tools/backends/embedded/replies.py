"""What a worker sends besides rows. It lives here so that the parent need import neither the engine nor Arrow."""

import os
import pickle
from collections import Counter
from typing import Any, NamedTuple

from ontology_tools.backends.protocol import Subgraph, WriteCounts
from ontology_tools.backends.values import Edge, Node
from ontology_tools.errors import BackendError, QueryError

ONE_CPU = hasattr(os, "sched_setaffinity")
"""Whether the engine in a worker runs each query on one thread."""


class EngineError(QueryError):
    """The engine's own words, which the dialect may be able to improve."""


def unusable_files(cause: str) -> BackendError:
    return BackendError(
        f"The embedded engine cannot use its copy of the graph in the temp folder: {cause}. Nothing was written. "
        "Free some space there, or name another folder in TMPDIR."
    )


class NetChange(NamedTuple):
    """Between the graph before a write and after it."""

    counts: WriteCounts
    created: Counter[tuple[str, tuple[str, ...]]]
    """By `node` and its labels, or `edge` and its type."""
    removed: Counter[str]
    """By the property's stored name, from what is still there."""


class Answer(list[dict[str, Any]]):
    """The rows of a statement, with what else the worker knows of it."""

    is_cut = False
    """Rows were left out because of their size."""
    difference: NetChange | None = None

    @classmethod
    def within(cls, rows: list[dict[str, Any]], max_bytes: int | None) -> "Answer":
        """As many whole rows as fit. The parent would have to hold whatever it is sent."""
        if max_bytes is None:
            return cls(rows)
        answer = cls()
        for row in rows:
            max_bytes -= len(pickle.dumps(row, pickle.HIGHEST_PROTOCOL))
            if max_bytes < 0:
                answer.is_cut = True
                break
            answer.append(row)
        return answer


class Columns(NamedTuple):
    """A list for each field of `Node` and of `Edge`, which pickles many times faster than the objects do."""

    nodes: tuple[list[Any], ...]
    edges: tuple[list[Any], ...]

    def subgraph(self) -> Subgraph:
        return Subgraph(
            dict(zip(self.nodes[0], map(Node, *self.nodes), strict=True)),
            dict(zip(self.edges[0], map(Edge, *self.edges), strict=True)),
        )
