"""Vectors on disk, by model and text. SQLite keeps them safe across processes."""

import hashlib
import logging
import os
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import platformdirs
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
_SCHEMA = """
CREATE TABLE IF NOT EXISTS models (id INTEGER PRIMARY KEY, name TEXT, probe BLOB);
CREATE TABLE IF NOT EXISTS vectors (model INTEGER, text BLOB, vector BLOB, PRIMARY KEY (model, text));
"""
_SAME_MODEL_DISTANCE = 0.005
"""Hosted models answer a little differently each time."""
_log = logging.getLogger(__name__)


class VectorCache:
    """One model's vectors. Names can mislead, so a model is also known by its vector for a fixed text, the probe."""

    def __init__(self, name: str, probe: Vectors) -> None:
        folder = os.environ.get("ONTOLOGY_TOOLS_CACHE") or platformdirs.user_cache_dir("ontology-tools")
        self._path = Path(folder).expanduser() / "vectors.sqlite"
        self._name, self._probe = name, probe
        self._usable = True

    def read(self, texts: Sequence[str]) -> dict[str, Vectors]:
        """The vectors that are here."""
        found = {}

        def select(database: sqlite3.Connection, model: int | None) -> None:
            query = "SELECT vector FROM vectors WHERE model = ? AND text = ?"
            for text in texts:
                if row := database.execute(query, (model, _digest(text))).fetchone():
                    found[text] = np.frombuffer(row[0], np.float32)

        self._transact(select)
        return found

    def write(self, vectors: Mapping[str, Vectors]) -> None:
        def insert(database: sqlite3.Connection, model: int | None) -> None:
            rows = [(model, _digest(text), vector.tobytes()) for text, vector in vectors.items()]
            database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)

        self._transact(insert)

    def _transact(self, work: Callable[[sqlite3.Connection, int | None], None]) -> None:
        """A read-only home folder or a damaged file makes the next start slower, and nothing worse."""
        if not self._usable:
            return
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=30)) as database, database:
                database.executescript(_SCHEMA + "BEGIN IMMEDIATE;")
                work(database, self._model_id(database))
        except (OSError, sqlite3.Error) as error:
            self._usable = False
            _log.warning(
                "Vectors cannot be kept in %s (%s). Delete it, or set ONTOLOGY_TOOLS_CACHE to a writable folder.",
                self._path,
                error,
            )

    def _model_id(self, database: sqlite3.Connection) -> int | None:
        """Never kept, since the file may be deleted between uses."""
        for model, stored in database.execute("SELECT id, probe FROM models WHERE name = ?", [self._name]).fetchall():
            probe = np.frombuffer(stored, np.float32)
            if probe.shape == self._probe.shape and np.linalg.norm(probe - self._probe) < _SAME_MODEL_DISTANCE:
                return int(model)
        return database.execute("INSERT INTO models VALUES (NULL, ?, ?)", (self._name, self._probe.tobytes())).lastrowid


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()
