"""Writing the record. A call only joins a queue, so nothing that happens to the file can slow it or fail it."""

import atexit
import json
import logging
import sqlite3
import threading
import time
import uuid
from collections import deque
from pathlib import Path
from typing import Any

from ontology_tools.errors import BackendError
from ontology_tools.execution.record import CallRecord
from ontology_tools.usage.database import open_for_writing, storable, writing
from ontology_tools.usage.questions import keep_question
from ontology_tools.usage.searches import follow_searches

log = logging.getLogger("ontology_tools")
_MOST_WAITING = 50_000
_INTERVAL = 0.25
_LONGEST_ARGUMENTS, _LONGEST_REASON = 4000, 300
_BYTES_USED = (
    "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
)


class Recorder:
    """Several processes on one machine may share a file."""

    def __init__(self, path: Path, max_bytes: int, days_kept: float) -> None:
        if max_bytes <= 0 or days_kept <= 0:
            raise BackendError("The record's size limit and its retention must be above 0.")
        self.path, self._max_bytes, self._days_kept = path.expanduser().absolute(), max_bytes, days_kept
        self._waiting: deque[CallRecord] = deque()
        self._dropped, self._counting = 0, threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._is_failing, self._flushing = False, threading.Lock()
        self._anonymous = f"(process {uuid.uuid4().hex[:8]})"
        self._is_closed = threading.Event()
        threading.Thread(target=self._keep_flushing, name="record", daemon=True).start()
        atexit.register(self.close)

    def __call__(self, record: CallRecord) -> None:
        if len(self._waiting) < _MOST_WAITING:
            self._waiting.append(record)
        else:
            with self._counting:
                self._dropped += 1

    def flush(self) -> None:
        """What cannot be written stays in the queue."""
        with self._flushing:
            batch, dropped = [self._waiting.popleft() for _ in range(len(self._waiting))], self._dropped
            try:
                self._connection = self._connection or open_for_writing(self.path)
                if batch or dropped:
                    self._write(self._connection, batch, dropped)
            except (OSError, sqlite3.Error, BackendError) as error:
                self._waiting.extendleft(reversed(batch))
                if not self._is_failing:
                    log.warning("Calls go on, but cannot be recorded in %s for now: %s", self.path, error)
                self._is_failing = True
                return
            except Exception:  # the same calls would fail again, and hold up all after them
                log.exception("%d calls could not be recorded.", len(batch))
                dropped = -len(batch)
            self._is_failing = False
            with self._counting:
                self._dropped -= dropped

    def close(self) -> None:
        atexit.unregister(self.close)
        if self._is_closed.is_set():
            return
        self._is_closed.set()
        self.flush()
        if self._waiting or self._dropped:
            log.warning("%d calls were not recorded in %s.", len(self._waiting) + self._dropped, self.path)
        with self._flushing:
            if self._connection:
                self._connection.close()
            self._connection = None

    def _keep_flushing(self) -> None:
        while not self._is_closed.wait(_INTERVAL):
            self.flush()

    def _write(self, connection: sqlite3.Connection, batch: list[CallRecord], dropped: int) -> None:
        with writing(connection):
            rows = [_row(record, keep_question(connection, record)) for record in batch]
            connection.executemany("INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
            follow_searches(connection, batch, self._anonymous)
            _count(connection, "the file could not be written", dropped)
            self._trim(connection)

    def _trim(self, connection: sqlite3.Connection) -> None:
        """The oldest calls go, for their age or for the size limit. The file's free pages are used again."""
        oldest_kept = time.time() - self._days_kept * 86_400
        first = connection.execute("SELECT time FROM calls ORDER BY rowid LIMIT 1").fetchone()
        if first and first[0] < oldest_kept - min(3600, self._days_kept * 8640):  # in steps, as each reads all calls
            _forget(connection, "time < ?", oldest_kept)
        while connection.execute(_BYTES_USED).fetchone()[0] > self._max_bytes:
            (tenth,) = connection.execute("SELECT min(rowid) + (max(rowid) - min(rowid)) / 10 FROM calls").fetchone()
            if tenth is None:
                break
            _count(connection, "the size limit was reached", _forget(connection, "rowid <= ?", tenth))


def _forget(connection: sqlite3.Connection, which: str, limit: float) -> int:
    calls = connection.execute(f"DELETE FROM calls WHERE {which}", [limit]).rowcount
    connection.execute("DELETE FROM searches WHERE time < coalesce((SELECT min(time) FROM calls), 1e18)")
    connection.execute("DELETE FROM questions WHERE id NOT IN (SELECT question FROM calls WHERE question NOT NULL)")
    return calls


def _count(connection: sqlite3.Connection, why: str, calls: int) -> None:
    if calls:
        connection.execute(
            "INSERT INTO dropped VALUES (?, ?) ON CONFLICT DO UPDATE SET calls = calls + ?", [why, calls, calls]
        )


def _row(record: CallRecord, question: str | None) -> tuple[Any, ...]:
    arguments = None if record.arguments is None else json.dumps(record.arguments, default=str, skipkeys=True)
    texts = map(
        storable, (record.caller, record.tool, record.outcome, record.reason and record.reason[:_LONGEST_REASON])
    )
    kept = arguments and arguments[:_LONGEST_ARGUMENTS]
    return record.time.timestamp(), *texts, record.rows, round(record.ms, 2), question, kept
