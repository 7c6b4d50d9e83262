"""The record's file. docs/usage.md describes its format."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ontology_tools.errors import BackendError

_APPLICATION = 0x4F6E546F
_FORMAT = 1
_PATIENCE = 1
"""Seconds to wait for another process's lock."""
_TABLES = (
    "calls (time REAL, caller TEXT, tool TEXT, outcome TEXT, reason TEXT, rows INTEGER, ms REAL, question TEXT, "
    "arguments TEXT)",
    "questions (id TEXT PRIMARY KEY, tool TEXT, config TEXT)",
    "searches (time REAL, caller TEXT, request TEXT, found TEXT, led_to TEXT, is_reviewed INTEGER DEFAULT 0)",
    "dropped (why TEXT PRIMARY KEY, calls INTEGER)",
)


def open_for_writing(path: Path) -> sqlite3.Connection:
    """Makes the file if there is none. Only its owner can read it, as it tells who did what."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
    connection = sqlite3.connect(path, timeout=_PATIENCE, isolation_level=None, check_same_thread=False)
    try:
        with writing(connection):
            if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
                _create(connection)
            _refuse_other_files(connection, path)
        connection.execute("PRAGMA journal_mode = WAL")  # so that a reader holds up no writer
        connection.execute("PRAGMA synchronous = NORMAL")
    except BaseException:
        connection.close()
        raise
    return connection


@contextmanager
def opened(path: Path) -> Iterator[sqlite3.Connection]:
    """One that is there already."""
    if not path.is_file():
        raise BackendError(f"There is no record at {path}. To keep one, serve with --record {path}.")
    try:
        with closing(sqlite3.connect(path, timeout=5 * _PATIENCE, isolation_level=None)) as connection:
            _refuse_other_files(connection, path)
            yield connection
    except sqlite3.Error as error:
        raise BackendError(f"Cannot use the record {path}: {error}.") from None


@contextmanager
def writing(connection: sqlite3.Connection) -> Iterator[None]:
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield


def storable(value: object) -> str | None:
    """SQLite takes no half of a surrogate pair."""
    return None if value is None else str(value).encode(errors="replace").decode()


def _create(connection: sqlite3.Connection) -> None:
    for table in _TABLES:
        connection.execute(f"CREATE TABLE {table}")
    connection.execute("CREATE INDEX searches_by_time ON searches (time)")
    connection.execute(f"PRAGMA application_id = {_APPLICATION}")
    connection.execute(f"PRAGMA user_version = {_FORMAT}")


def _refuse_other_files(connection: sqlite3.Connection, path: Path) -> None:
    application, found = connection.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
    if application != _APPLICATION:
        raise BackendError(f"{path} is not a record of calls. Name another file.")
    if found > _FORMAT:
        raise BackendError(f"{path} has format {found}, and this release knows {_FORMAT}. Upgrade ontology-tools.")
