"""Recent results of the tools that ask for it with `cache_ttl`."""

import pickle
import threading
import time
from collections import OrderedDict
from dataclasses import replace
from typing import NamedTuple

from ontology_tools.execution.result import Result

_ENTRY_OVERHEAD = 300


class _Entry(NamedTuple):
    stored_at: float
    pickled: bytes
    """Bytes have a true size, and give every reader a copy of its own."""


class ResultCache:
    """Bounded in bytes, least recently used first. A new `generation` means a write, and empties it."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._entries: OrderedDict[bytes, _Entry] = OrderedDict()
        self._lock = threading.Lock()
        self._bytes = self._generation = 0

    def get(self, key: bytes, generation: int, ttl: float) -> Result | None:
        with self._lock:
            entry = self._entries.get(key) if self._is_current(generation) else None
            if entry is None:
                return None
            age = time.monotonic() - entry.stored_at
            if age >= ttl:
                return None
            self._entries.move_to_end(key)
        result: Result = pickle.loads(entry.pickled)
        return replace(result, provenance=result.provenance | {"cached": True, "age": round(age, 3)})

    def put(self, key: bytes, generation: int, result: Result) -> None:
        """`generation` is the one from before the query ran, so that an answer overtaken by a write is dropped."""
        entry = _Entry(time.monotonic(), pickle.dumps(result))
        with self._lock:
            if not self._is_current(generation) or _weight(entry) > self._max_bytes:
                return
            self._bytes += _weight(entry) - _weight(self._entries.pop(key, None))
            self._entries[key] = entry
            while self._bytes > self._max_bytes:
                self._bytes -= _weight(self._entries.popitem(last=False)[1])

    def _is_current(self, generation: int) -> bool:
        if generation > self._generation:
            self._entries.clear()
            self._bytes, self._generation = 0, generation
        return generation == self._generation


def _weight(entry: _Entry | None) -> int:
    return len(entry.pickled) + _ENTRY_OVERHEAD if entry else 0
