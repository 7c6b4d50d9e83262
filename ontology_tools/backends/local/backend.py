"""The backend for a folder. Each statement goes to whichever engine keeps the folder at that moment."""

import threading
from collections.abc import AsyncIterator, Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from ontology_tools.backends.embedded.backend import EmbeddedBackend
from ontology_tools.backends.embedded.countdown import Countdown
from ontology_tools.backends.local.layout import neo4j_home
from ontology_tools.backends.protocol import (
    UNBOUNDED,
    AsyncRead,
    Backend,
    Bounds,
    Rows,
    Selection,
    Subgraph,
    Transaction,
)
from ontology_tools.errors import BackendError, UnconfirmedWriteError

if TYPE_CHECKING:  # imported when needed, as the Neo4j driver is slow to import
    from ontology_tools.backends.local.connection import Connection

T = TypeVar("T")


class FolderBackend:
    def __init__(self, graph: str, memory_limit: int | None) -> None:
        self.location = graph
        self._embedded = EmbeddedBackend(graph, memory_limit)
        self._folder, self._memory_limit = self._embedded.folder, memory_limit
        self._connection: Connection | None = None
        self._connecting = threading.RLock()
        self._is_closed = False

    @property
    def engine(self) -> str:
        return "neo4j" if neo4j_home(self._folder) else self._embedded.engine

    @property
    def is_asleep(self) -> bool:
        """Its next use must first start a server, which takes seconds."""
        home = neo4j_home(self._folder)
        if home is None:
            return False
        from ontology_tools.backends.local import jars, sharing

        jars.require_extra()
        return sharing.running_url(home) is None

    def run(self, query: str, parameters: Mapping[str, Any] | None = None, bounds: Bounds = UNBOUNDED) -> Rows:
        return self._following(lambda engine: engine.run(query, parameters, bounds))

    def write(self, query: str, parameters: Mapping[str, Any] | None = None, bounds: Bounds = UNBOUNDED) -> Rows:
        return self._following(lambda engine: engine.write(query, parameters, bounds))

    @contextmanager
    def transaction(self, bounds: Bounds = UNBOUNDED) -> Iterator[Transaction]:
        with ExitStack() as begun:
            yield self._following(lambda engine: begun.enter_context(engine.transaction(bounds)))

    def scan(self, selection: Selection) -> Subgraph:
        return self._following(lambda engine: engine.scan(selection))

    def check(self, query: str, parameters: Mapping[str, Any]) -> None:
        self._following(lambda engine: engine.check(query, parameters))

    def stream(self, query: str) -> Iterator[dict[str, Any]]:
        return self._current().stream(query)

    def names(self) -> tuple[Sequence[str], Sequence[str]]:
        return self._following(lambda engine: engine.names())

    def version(self) -> Hashable:
        return self._following(lambda engine: engine.version())

    @asynccontextmanager
    async def reading_on_loop(self) -> AsyncIterator[AsyncRead | None]:
        readers: dict[Connection, AsyncRead | None] = {}

        async def read(query: str, parameters: Mapping[str, Any], bounds: Bounds) -> Rows | None:
            connection = self._connection
            if not (connection and connection.seems_current):
                return None
            if connection not in readers:
                readers[connection] = await opened.enter_async_context(connection.backend.reading_on_loop())
            reader = readers[connection]
            return await reader(query, parameters, bounds) if reader else None

        async with AsyncExitStack() as opened:
            yield read

    def close(self) -> None:
        self._is_closed = True
        self._embedded.close()
        self._drop(self._connection)

    def _following(self, work: Callable[[Backend], T]) -> T:
        """If the engine was switched or restarted under the work, which then did nothing, it is done again."""
        engine = self._current()
        try:
            return work(engine)
        except BackendError as error:
            connection = self._connection
            if connection and not connection.is_current():
                self._drop(connection)
            if isinstance(error, UnconfirmedWriteError) or self._current() is engine:
                raise
        return work(self._current())

    def _current(self) -> Backend:
        home, connection = neo4j_home(self._folder), self._connection
        if connection and connection.home == home and connection.seems_current:
            return connection.backend
        self._drop(connection)
        return self._connect() if home else self._embedded

    def _connect(self) -> Backend:
        from ontology_tools.backends.embedded.locks import writing_to
        from ontology_tools.backends.local.connection import Connection

        with self._connecting:
            if self._connection is None and not self._is_closed:
                with writing_to(self._folder, Countdown(UNBOUNDED)):  # which a switch holds until it is over
                    home = neo4j_home(self._folder)
                    if home is None:
                        return self._embedded
                    with self._folder.explaining("run Neo4j on"):
                        self._connection = Connection(home, self.location, self._memory_limit)
            connection = self._connection
            if connection is None or self._is_closed:
                self._drop(connection)
                raise BackendError(f"The graph in {self.location} has been closed.")
            return connection.backend

    def _drop(self, connection: "Connection | None") -> None:
        if connection:
            if self._connection is connection:
                self._connection = None
            connection.close()
