"""The current snapshot, and keeping it current."""

import itertools
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import NamedTuple

from ontology_tools.backends.protocol import Backend, Subgraph
from ontology_tools.catalog.schema import NO_DATA
from ontology_tools.collector import collector_paused
from ontology_tools.errors import BackendError, OntologyToolsError, UnreachableError
from ontology_tools.store import vocabulary as v
from ontology_tools.store.data_types import DataTypes, Needs
from ontology_tools.store.lazy_catalog import LazyCatalog
from ontology_tools.store.migrations import refuse_newer_format
from ontology_tools.store.stored import StoredCatalog
from ontology_tools.store.watcher import Watcher

TRUST_STALE_ROLES_FOR = 300
"""Seconds for which a catalog that cannot be read again still decides who may call a restricted tool."""
_OVERDUE = 20
"""Seconds after which a refresh that is still waiting for the graph counts as failing."""
_PATIENCE_WITH_DATA = 1
"""Seconds for which a watched catalog waits to learn the data's types, before it goes on with those that it has."""
_REREADS = 3
Errors = tuple[type[Exception], ...]


class Freshness(NamedTuple):
    stale_for: float = 0
    """Seconds for which the graph has failed, or not answered. 0 while all is well."""
    failure: str | None = None
    """Why the last refresh failed, if it did. For the operator."""
    was_ever_read: bool = True

    @property
    def roles_are_trusted(self) -> bool:
        return self.was_ever_read and self.stale_for <= TRUST_STALE_ROLES_FOR


class _Scan(NamedTuple):
    version: Hashable
    stored: StoredCatalog
    needs: Needs


class LiveCatalog:
    """`graph` holds the catalog, and `data` is what tools run on. They may be one backend.

    Each refresh scans the graph if its version has moved, looks at the data's types, and swaps in a new
    snapshot if either differs. One that fails changes nothing, so the next has the same work to do.
    """

    def __init__(self, graph: Backend, data: Backend) -> None:
        self._graph, self._shares_graph = graph, graph is data
        self._data, self._types = data, DataTypes(data)
        self._scan: _Scan | None = None
        self._sample = NO_DATA
        self._snapshot = LazyCatalog(StoredCatalog(Subgraph({}, {})), NO_DATA, data)
        self._refreshing = threading.RLock()
        self._listeners: list[Callable[[], None]] = []
        self._watcher = Watcher(self.refresh)

        self._ticks = itertools.count(1)
        self.generation = 0
        """Grows with every write that we learn of."""
        # Ticks: of our own last writes, and of the start of the last refreshes that have seen such writes.
        self._catalog_written = self._catalog_read = 0
        self._data_written = self._data_read = 0

        self._failure: str | None = None
        self._failing_since: float | None = None
        self._reading_since: float | None = None

    def snapshot(self, *, retyped: bool = False) -> LazyCatalog:
        """With all our own writes in it, which may take a refresh. `retyped` also follows those of write tools."""
        is_unread = self._scan is None and self._failure is None
        if is_unread or self._catalog_read < self._catalog_written:
            self.refresh()
        elif retyped and self._data_read < self._data_written:
            self._update(rescan=False)
        return self._snapshot

    def stored(self) -> StoredCatalog:
        """The nodes and edges that the current snapshot was made from."""
        self.snapshot()
        return self._scan.stored if self._scan else StoredCatalog(Subgraph({}, {}))

    def is_current(self, snapshot: LazyCatalog, *, retyped: bool = False) -> bool:
        """Whether `snapshot()` would give this one, and at once."""
        is_behind = self._catalog_read < self._catalog_written or (retyped and self._data_read < self._data_written)
        return snapshot is self._snapshot and not is_behind

    def refresh(self) -> bool:
        """Whether there is a new snapshot. If the graph cannot be read, raises and keeps the last one."""
        return self._update(rescan=True)

    @property
    def freshness(self) -> Freshness:
        now, failing, reading = time.monotonic(), self._failing_since, self._reading_since
        if failing is not None:
            return Freshness(now - failing, self._failure, was_ever_read=self._scan is not None)
        if self._scan is None:
            return Freshness(was_ever_read=False)
        if reading is not None and now - reading > _OVERDUE:
            return Freshness(now - reading)
        return Freshness()

    def note_write(self, *, to_catalog: bool) -> None:
        """For `Noticing` alone to call."""
        self.generation = self._data_written = next(self._ticks)
        if to_catalog:
            self._catalog_written = next(self._ticks)

    def subscribe(self, listener: Callable[[], None]) -> Callable[[], None]:
        """Call `listener` after each new snapshot, on the thread that made it. Returns how to stop."""
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    def watch(self, interval: float) -> None:
        """Refresh in the background from now on. Does nothing if that is happening already."""
        self._watcher.start(interval)

    def close(self) -> None:
        self._watcher.stop()

    def holding_back(self) -> AbstractContextManager[object]:
        """Meanwhile no other thread refreshes, so whoever needs the very first snapshot waits."""
        return self._refreshing

    def read_first(self, *, allow_offline: bool) -> None:
        """Unlike a later refresh, this also fails if the data cannot be used."""
        tolerated = (UnreachableError,) if allow_offline else ()
        with collector_paused(), suppress(*tolerated):
            self._update(rescan=True, tolerated=tolerated)

    def _update(self, *, rescan: bool, tolerated: Errors = (BackendError,)) -> bool:
        """`tolerated` are the failures of the data that leave its types as they were."""
        with self._refreshing:
            began = next(self._ticks)
            with self._tracking_failure() if rescan else nullcontext():
                scan = self._scan_if_moved() if rescan else self._scan
                is_new = scan is not None and self._swap_in(scan, is_fresh=rescan, tolerated=tolerated)
            self._data_read = began
            if rescan:
                self._catalog_read = began
        if is_new:
            for listener in list(self._listeners):
                listener()
        return is_new

    def _scan_if_moved(self) -> _Scan:
        last, version = self._scan, self._graph.version()
        if last and version == last.version:
            return last
        self.generation = next(self._ticks)
        content = self._settled_content(version, last.stored.scanned if last else None)
        if last and content == last.stored.scanned:
            return last._replace(version=version)
        stored = StoredCatalog(content)
        refuse_newer_format(stored)
        return _Scan(version, stored, Needs.of(stored))

    def _settled_content(self, version: Hashable, known: Subgraph | None) -> Subgraph:
        """On Neo4j a read can see part of another's commit, such as a tool but not its role. So read until sure."""
        content = self._graph.scan(v.SELECTION)
        for _ in range(_REREADS):
            if content == known:
                break
            version_before, version = version, self._graph.version()
            if version == version_before:
                break
            known, content = content, self._graph.scan(v.SELECTION)
        return content

    def _swap_in(self, scan: _Scan, *, is_fresh: bool, tolerated: Errors) -> bool:
        """Make a new snapshot, unless it would be the same as the last."""
        data_version = scan.version if self._shares_graph and is_fresh else None
        patience = _PATIENCE_WITH_DATA if self._watcher.is_running else None
        version_before = self._types.last.version
        with suppress(*tolerated):
            self._types.look(scan.needs, data_version, patience)
        _, version, sample = self._types.last
        if version != version_before:
            self.generation = next(self._ticks)

        is_new = self._scan is None or scan.stored is not self._scan.stored or sample != self._sample
        if is_new:
            snapshot = LazyCatalog(scan.stored, sample, self._data)
            if self._watcher.is_running:
                snapshot.whole()  # now, so that no call has to wait for it
            self._snapshot = snapshot
        self._scan, self._sample = scan, sample
        return is_new

    @contextmanager
    def _tracking_failure(self) -> Iterator[None]:
        self._reading_since = time.monotonic()
        try:
            yield
        except Exception as error:
            self._failure = str(error) if isinstance(error, OntologyToolsError) else "an internal error"
            self._failing_since = self._failing_since or self._reading_since
            raise
        else:
            self._failure = self._failing_since = None
        finally:
            self._reading_since = None
