"""What the rest of the package asks of a graph engine.

Rows and parameters hold the values of `values.py`. A statement that fails raises `QueryError`;
a graph that cannot be reached or used raises `BackendError`. No engine's own exception escapes.
"""

import threading
from collections.abc import Awaitable, Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, runtime_checkable

from ontology_tools.backends.values import Edge, Node
from ontology_tools.errors import QueryError


class Cancellation:
    """Lets one thread stop the statement that another is running."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._stop: Callable[[], None] | None = None
        self.requested = False

    def request(self) -> None:
        with self._lock:
            self.requested = True
            if self._stop:
                self._stop()

    def check(self) -> None:
        if self.requested:
            raise QueryError("The call was cancelled.")

    @contextmanager
    def stopping_with(self, stop: Callable[[], None]) -> Iterator[None]:
        """A request calls `stop` while the block runs, and never after it has ended."""
        with self._lock:
            self.check()
            outer, self._stop = self._stop, stop
        try:
            yield
        finally:
            with self._lock:
                self._stop = outer


class _Bounds(NamedTuple):
    timeout: float | None = None
    max_rows: int | None = None
    """Cuts what is returned. A write still runs to its end."""
    cancellation: Cancellation | None = None


class Bounds(_Bounds):
    """What may end a statement early. None means no limit."""

    # Beside the tuple and not in it, so that a backend which unpacks or compares one keeps working.
    max_bytes: int | None = None
    """Rows may also be cut where they come to more than this, in the form in which the engine sends them."""

    def with_max_bytes(self, max_bytes: int) -> "Bounds":
        bounds = Bounds(*self)
        bounds.max_bytes = max_bytes
        return bounds


UNBOUNDED = Bounds()


class WriteCounts(NamedTuple):
    """What a statement did, counted as Neo4j counts it."""

    nodes_created: int = 0
    relationships_created: int = 0
    properties_set: int = 0
    """Also those that were removed, or given the value that they had."""
    labels_added: int = 0
    labels_removed: int = 0
    nodes_deleted: int = 0
    relationships_deleted: int = 0


class _Rows(NamedTuple):
    rows: list[dict[str, Any]]
    """Columns come in the order of the RETURN clause. A statement without one gives no rows."""
    truncated: bool = False
    notes: tuple[str, ...] = ()
    """What the author should be told, such as that a constraint was skipped."""


class Rows(_Rows):
    """The answer to a statement."""

    counts: WriteCounts | None = None  # beside the tuple, as in `Bounds`
    """None for a read, and from a backend that does not count."""

    def with_counts(self, counts: WriteCounts | None) -> "Rows":
        rows = Rows(*self)
        rows.counts = counts
        return rows


class _Selection(NamedTuple):
    marked: Mapping[str, tuple[str, ...]]
    """By label: the nodes that hold at least one of these properties."""
    links: tuple[tuple[str | None, str, str | None], ...]
    """Start label, type, end label (None for any): such edges, with the nodes at both ends."""


class Selection(_Selection):
    """A part of the graph to read whole."""

    ids: tuple[str, ...] = ()  # beside the tuple, as in `Bounds`
    """The nodes with these ids too, as far as they exist."""

    def with_ids(self, ids: Iterable[str]) -> "Selection":
        selection = Selection(*self)
        selection.ids = tuple(ids)
        return selection


class Subgraph(NamedTuple):
    """Nodes and edges by id. Two reads of an unchanged part are equal."""

    nodes: dict[str, Node]
    edges: dict[str, Edge]


@dataclass
class Changes:
    """A batch of writes by id, which each engine applies in its fastest way, in the order of these fields."""

    delete_edges: list[str] = field(default_factory=list)
    delete_nodes: list[str] = field(default_factory=list)
    """With all their edges."""
    update_nodes: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Properties to set. None removes one."""
    create_nodes: list[Node] = field(default_factory=list)
    """Their ids are the caller's own inventions, by which `create_edges` can refer to them."""
    create_edges: list[Edge] = field(default_factory=list)
    """Their own ids are ignored."""
    delete_if_unlinked: list[str] = field(default_factory=list)
    """Nodes to delete only if no edge of any type is left on them."""

    def __bool__(self) -> bool:
        return any(vars(self).values())


class Reader(Protocol):
    """What a backend and its transactions both do."""

    def run(self, query: str, parameters: Mapping[str, Any] | None = None, bounds: Bounds = UNBOUNDED) -> Rows:
        """Run one statement, given without a closing `;`. On a backend, the engine itself refuses a write."""

    def scan(self, selection: Selection) -> Subgraph: ...


class Transaction(Reader, Protocol):
    """Reads and writes that take effect together or not at all. It sees its own writes."""

    def apply(self, changes: Changes) -> dict[str, str]:
        """Returns the real id of each created node, by the id that the caller gave it."""

    def rollback(self) -> None:
        """Discard everything when the block ends, instead of committing it."""


AsyncRead = Callable[[str, Mapping[str, Any], Bounds], Awaitable[Rows | None]]
"""As `Backend.run`, and stopped by cancelling its task. None means that this read is one for `run` to make."""


@runtime_checkable
class ReadsOnLoop(Protocol):
    """A backend that can also read without a thread."""

    def reading_on_loop(self) -> AbstractAsyncContextManager[AsyncRead | None]:
        """For the running event loop alone. Gives None if this graph cannot be read so."""


@runtime_checkable
class Backend(Reader, Protocol):
    """A graph. Safe to use from many threads. Making one connects to nothing and starts nothing."""

    location: str
    """Names the graph to a person. Never holds a password."""

    @property
    def engine(self) -> str:
        """Such as `neo4j` or `graphforge`. What it can do is a matter of its traits: see `traits.py`."""

    def write(self, query: str, parameters: Mapping[str, Any] | None = None, bounds: Bounds = UNBOUNDED) -> Rows:
        """Run and commit one statement of any kind, schema commands included."""

    def transaction(self, bounds: Bounds = UNBOUNDED) -> AbstractContextManager[Transaction]:
        """Commits when the block ends without an exception. The time limit and cancellation cover all of it."""

    def check(self, query: str, parameters: Mapping[str, Any]) -> None:
        """Raise `QueryError` if the statement cannot run here with parameters like these. Runs nothing."""

    def stream(self, query: str) -> Iterator[dict[str, Any]]:
        """The rows of a read, a few at a time, for results too large to hold."""

    def names(self) -> tuple[Sequence[str], Sequence[str]]:
        """The labels and the relationship types in use."""

    def version(self) -> Hashable:
        """Cheap. Differs from its last value if anyone may have written since."""

    def close(self) -> None: ...
