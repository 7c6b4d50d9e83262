"""The current snapshot, and keeping it current."""

import itertools
import logging
import threading
import time
from collections.abc import Callable, Hashable
from contextlib import nullcontext, suppress

from ontology_tools.backends.protocol import Backend, Subgraph
from ontology_tools.backends.schema import NO_DATA, Schema
from ontology_tools.catalog import vocabulary as v
from ontology_tools.catalog.edition import Edition, untyped_queries
from ontology_tools.catalog.inference import sample_for
from ontology_tools.catalog.migrations import refuse_newer_format
from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.stored import StoredCatalog, value_of
from ontology_tools.collector import collector_paused
from ontology_tools.errors import BackendError, OntologyToolsError

log = logging.getLogger("ontology_tools")
_REREADS = 3
_OVERDUE = 20
"""Seconds after which a refresh that is still waiting for the graph counts as failing."""
_WATCH_SHARE, _CHANGE_SHARE = 0.08, 0.5
"""Of one core: the most that finding nothing new may cost on average, and the most that a stream of changes may."""


class LiveCatalog:
    """`store` holds the catalog and `data` is what tools run on. They may be one backend."""

    def __init__(self, store: Backend, data: Backend) -> None:
        self.store, self.data = store, data
        self.generation = 0
        """Grows with every write that we learn of."""
        self.failing_since: float | None = None
        """The `time.monotonic()` since which every refresh has failed."""
        self.failure: str | None = None
        self.labels: frozenset[str] = v.LABELS
        """Every label that a catalog node may carry."""
        self._reading_since: float | None = None
        self._generations = itertools.count(1)
        self._lock = threading.RLock()
        self._listeners: list[Callable[[], None]] = []
        self._stop = threading.Event()
        self._watcher: threading.Thread | None = None
        self._edition = Edition(StoredCatalog(Subgraph({}, {})), NO_DATA)
        self._scanned: Subgraph | None = None
        self._versions: tuple[Hashable, Hashable] | None = None
        self._untyped_queries = ""
        self._sample = NO_DATA
        self._follows_data = self._outdated = self._data_written = False
        self.refresh()

    @property
    def edition(self) -> Edition:
        if self._outdated:
            self.refresh()
        return self._edition

    @property
    def current(self) -> Catalog:
        return self.edition.whole()

    @property
    def stale_for(self) -> float:
        """Seconds for which the graph has failed, or not answered. 0 while all is well."""
        now, failing, reading = time.monotonic(), self.failing_since, self._reading_since
        if failing is not None:
            return now - failing
        return now - reading if reading is not None and now - reading > _OVERDUE else 0

    def wrote(self, *, catalog: bool = True) -> None:
        """Note a write of our own, so that it shows at once."""
        self.generation, self._data_written = next(self._generations), True
        if catalog:
            with self._lock:  # or a refresh under way, which began before the write, would clear the flag
                self._outdated = True

    def learn_from_writes(self) -> bool:
        """Refresh if our own writes have changed what the data says of types. Sampling costs less than a refresh."""
        if not self._data_written:
            return False
        self._data_written = False
        if self._resample() == self._sample:
            return False
        with suppress(BackendError):  # the last catalog stays, as it does for the watcher
            self.refresh()
        return True

    def refresh(self) -> bool:
        """Whether there is a new snapshot. If the graph cannot be read, raises and keeps the last one."""
        with self._lock:
            self._reading_since = time.monotonic()
            try:
                changed = self._read()
            except OntologyToolsError as error:
                self.failure, self.failing_since = str(error), self.failing_since or self._reading_since
                raise
            finally:
                self._outdated, self._reading_since = False, None
            self.failure = self.failing_since = None
        if changed:
            for listener in list(self._listeners):
                listener()
        return changed

    def subscribe(self, listener: Callable[[], None]) -> Callable[[], None]:
        """Call `listener` after each new snapshot, on the thread that made it. Returns how to stop."""
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    def watch(self, interval: float) -> None:
        """Refresh in the background from now on. Does nothing if that is happening already."""
        with self._lock:
            if self._watcher is None:
                self._watcher = threading.Thread(target=self._poll, args=[interval], name="catalog", daemon=True)
                self._watcher.start()

    def close(self) -> None:
        self._stop.set()
        if self._watcher and self._watcher is not threading.current_thread():
            self._watcher.join(timeout=2)

    def _poll(self, interval: float) -> None:
        pause = interval
        while not self._stop.wait(pause):
            was_failing, start, cpu, pause = self.failure, time.monotonic(), time.thread_time(), interval
            try:
                share = _CHANGE_SHARE if self.refresh() else _WATCH_SHARE
                # Counted from the start, so that a refresh that calls have slowed does not also put off the next.
                pause = max(interval, (time.thread_time() - cpu) / share) - (time.monotonic() - start)
                pause = max(pause, interval / 4)
                if was_failing:
                    log.info("The catalog can be read again.")
            except OntologyToolsError as error:
                if not was_failing and not self._stop.is_set():
                    log.warning("The catalog cannot be read, so the last one stays. %s", error)
            except Exception:  # a watcher that died would leave revoked roles working
                self.failure, self.failing_since = "an internal error", self.failing_since or time.monotonic()
                log.exception("Refreshing the catalog failed.")

    def _read(self) -> bool:
        versions = (self.store.version(), self._data_version())
        if versions == self._versions:
            return False
        self.generation = next(self._generations)
        with collector_paused() if self._scanned is None else nullcontext():  # later, calls run meanwhile
            return self._rebuild(versions)

    def _rebuild(self, versions: tuple[Hashable, Hashable]) -> bool:
        scanned = self._scanned
        if scanned is None or self._versions is None or versions[0] != self._versions[0]:
            scanned = self._settled_scan(versions[0])
        if scanned == self._scanned and self._resample() == self._sample:
            self._versions = versions
            return False
        stored = StoredCatalog(scanned)
        refuse_newer_format(stored)
        self._untyped_queries = untyped_queries(stored)
        self._sample = self._resample()
        edition = Edition(stored, self._sample)
        if self._watcher:
            edition.whole()  # now, so that no call has to wait for it
        caches = any(value_of(node, "cache_ttl") for nodes in stored.tools.values() for node in nodes)
        self._follows_data = bool(self._untyped_queries) or caches
        self.labels = v.LABELS.union(*{node.labels for node in stored.members.values()})
        self._edition, self._scanned, self._versions = edition, scanned, versions
        return True

    def _settled_scan(self, version: Hashable) -> Subgraph:
        """On Neo4j a read can see part of another's commit, such as a tool but not its role. So read until sure."""
        scanned = self.store.scan(v.SELECTION)
        for _ in range(_REREADS):
            if scanned == self._scanned or version == (version := self.store.version()):
                break
            if scanned == (scanned := self.store.scan(v.SELECTION)):
                break
        return scanned

    def _data_version(self) -> Hashable:
        if self.data is not self.store and self._follows_data:
            with suppress(BackendError):
                return self.data.version()
        return None

    def _resample(self) -> Schema:
        try:
            return sample_for(self.data, self._untyped_queries)
        except BackendError:
            if self._scanned is None:
                raise
            return self._sample  # the data being out of reach must not hold up a change of roles
