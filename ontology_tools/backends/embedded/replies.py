"""What a worker sends besides rows. It lives here so that the parent need import neither the engine nor Arrow."""

import os
from typing import Any, NamedTuple

from ontology_tools.backends.protocol import Subgraph
from ontology_tools.backends.values import Edge, Node
from ontology_tools.errors import QueryError

ONE_CPU = hasattr(os, "sched_setaffinity")
"""Whether the engine in a worker runs each query on one thread."""


class EngineError(QueryError):
    """The engine's own words, which the dialect may be able to improve."""


class Columns(NamedTuple):
    """A list for each field of `Node` and of `Edge`, which pickles many times faster than the objects do."""

    nodes: tuple[list[Any], ...]
    edges: tuple[list[Any], ...]

    def subgraph(self) -> Subgraph:
        return Subgraph(
            dict(zip(self.nodes[0], map(Node, *self.nodes), strict=True)),
            dict(zip(self.edges[0], map(Edge, *self.edges), strict=True)),
        )
