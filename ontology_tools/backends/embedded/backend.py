"""The backend for a folder or `:memory:`."""

import os
import threading
import weakref
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ontology_tools.backends import MEMORY
from ontology_tools.backends.embedded.countdown import Countdown
from ontology_tools.backends.embedded.folder import EMPTY, Folder
from ontology_tools.backends.embedded.pool import Pool, engine_is_installed, require_engine
from ontology_tools.backends.embedded.replies import ONE_CPU, Columns
from ontology_tools.backends.embedded.statements import Execute, Row, StagedTransaction, Statements
from ontology_tools.backends.protocol import UNBOUNDED, Bounds, Selection, Subgraph, Transaction
from ontology_tools.collector import collector_paused
from ontology_tools.errors import BackendError

if TYPE_CHECKING:
    from ontology_tools.backends.embedded.locks import Scratch

_MEMORY_LIMIT = 2 * 2**30
_PLANNING = Bounds(timeout=30)


class EmbeddedBackend(Statements):
    _one_cpu = ONE_CPU

    def __init__(self, graph: str, memory_limit: int | None) -> None:
        if not graph.strip():
            raise BackendError("The name of the graph is empty. Give a folder, ':memory:' or a Neo4j URL.")
        self.location = graph
        self._memory_limit = memory_limit or _MEMORY_LIMIT
        # `:memory:` gets a folder among the scratch files, where it outlives any worker.
        self._folder = None if graph == MEMORY else Folder(Path(graph).expanduser().absolute())
        self._scratch: Scratch | None = None
        self._pool: Pool | None = None
        self._starting = threading.Lock()

    @property
    def folder(self) -> Folder:
        """`:memory:` has one only once it has been used."""
        assert self._folder
        return self._folder

    def scan(self, selection: Selection) -> Subgraph:
        if self.version() == EMPTY:
            return Subgraph({}, {})
        with collector_paused():
            found: Columns = self._call(Countdown(UNBOUNDED), "scan", selection)
            return found.subgraph()

    def names(self) -> tuple[Sequence[str], Sequence[str]]:
        return ([], []) if self.version() == EMPTY else self._call(Countdown(UNBOUNDED), "names")

    def version(self) -> Hashable:
        return self._folder.head() if self._folder else EMPTY

    def close(self) -> None:
        with self._starting:
            if self._pool and self._scratch:
                self._pool.close()
                self._scratch.remove()
            self._pool = self._scratch = None
            if self.location == MEMORY:
                self._folder = None

    @contextmanager
    def _transaction(self, bounds: Bounds) -> Iterator[Transaction]:
        from ontology_tools.backends.embedded.locks import writing_to

        pool, countdown, published = self._started(), Countdown(bounds, writing=True), None
        folder = pool.graph
        with writing_to(folder, countdown):
            worker, head = pool.take(countdown), folder.head()
            try:
                worker.call(countdown, "begin")
                transaction = StagedTransaction(partial(worker.call, countdown), one_cpu=ONE_CPU)
                yield transaction
                if outcome := transaction.outcome():
                    if folder.head() != head:
                        raise BackendError(f"{folder.path} changed while we held its lock. Nothing was written.")
                    published = folder.publish(outcome)
            finally:
                pool.give_back(worker, "end", published)

    def _reader(self, bounds: Bounds) -> Execute:
        return partial(self._call, Countdown(bounds), "read")

    def _pages(self, query: str, parameters: Row) -> Iterator[list[Row]]:
        pool, countdown = self._started(), Countdown(UNBOUNDED)
        worker = pool.take(countdown)
        try:
            worker.call(countdown, "open_stream", query, parameters)
            while rows := worker.call(countdown, "next_page"):
                yield rows
        finally:
            pool.give_back(worker, "close_stream")

    def _plan(self, query: str, parameters: Row) -> None:
        if self._pool or engine_is_installed():
            self._call(Countdown(_PLANNING), "plan", query, parameters)

    def _call(self, countdown: Countdown, method: str, *arguments: Any) -> Any:
        pool = self._started()
        worker = pool.take(countdown)
        try:
            return worker.call(countdown, method, *arguments)
        finally:
            pool.give_back(worker)

    def _started(self) -> Pool:
        pool = self._pool
        if pool and pool.owner == os.getpid():
            return pool
        require_engine()
        from ontology_tools.backends.embedded.locks import Scratch

        with self._starting:
            if not self._pool or self._pool.owner != os.getpid():
                self._scratch = Scratch()
                self._folder = self._folder or Folder(self._scratch.path / "graph", durable=False)
                self._pool = Pool(self._folder, self._scratch.path, self._memory_limit)
                weakref.finalize(self, self._pool.close)
            return self._pool
