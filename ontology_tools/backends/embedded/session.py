"""An engine on a private copy of the graph. Nothing that it does is seen by others until the copy is published."""

import time
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import graphforge

from ontology_tools.backends.embedded import engine
from ontology_tools.backends.embedded.decode import decode_table
from ontology_tools.backends.embedded.engine import Row
from ontology_tools.backends.embedded.folder import EscapedFolder, Folder
from ontology_tools.backends.embedded.replies import Answer, Columns
from ontology_tools.backends.protocol import Changes, Selection
from ontology_tools.errors import BackendError

if TYPE_CHECKING:  # imported when needed: a worker that only runs queries starts faster without them
    from ontology_tools.backends.embedded.snapshot import Snapshot
    from ontology_tools.backends.embedded.stage import Stage

_COPY_LIFETIME = 3600
"""Seconds. Systems clear old files out of the temp folder, and the engine would take that for an empty graph."""


class Session:
    def __init__(self, graph: Folder, home: Path) -> None:
        self._graph = graph
        self._copy = Folder(home / "graph", durable=False)
        self._engine: graphforge.GraphForge | None = None
        self._head: bytes | None = None
        """The state of the graph that the engine holds, or None if it holds something else."""
        self._expiry = 0.0
        self._has_read = False
        self._stage: Stage | None = None
        self._pages: Iterator[list[Row]] = iter(())

    def read(self, query: str, parameters: Row, limit: int | None = None, max_bytes: int | None = None) -> Answer:
        if self._stage:
            self._stage.flush()
        opened = self._stage.engine if self._stage else self._for_reading()
        return Answer.within(engine.read(opened, query, parameters, limit), max_bytes)

    def scan(self, selection: Selection) -> Columns:
        return self._snapshot().scan(selection)

    def names(self) -> tuple[list[str], list[str]]:
        return self._snapshot().names()

    def open_stream(self, query: str, parameters: Row) -> None:
        self._pages = engine.pages(self._for_reading(), query, parameters)

    def next_page(self) -> list[Row]:
        return next(self._pages, [])

    def close_stream(self) -> None:
        self._pages = iter(())

    def plan(self, query: str, parameters: Row) -> None:
        engine.plan(query, parameters, self._blank)

    def begin(self) -> None:
        """The caller holds the writers' lock."""
        from ontology_tools.backends.embedded.stage import Stage

        # An engine notes every name that a read mentions, and its next write would store them.
        opened = self._up_to_date(reuse=not self._has_read)
        self._stage = Stage(opened, self._copy)

    def write(self, query: str, parameters: Row, limit: int | None, max_bytes: int | None) -> Answer:
        from ontology_tools.backends.embedded.counting import net_change

        assert self._stage
        before = self._stage.snapshot()
        table = self._stage.write(query, parameters)
        answer = Answer.within(decode_table(table.slice(0, limit)), max_bytes)
        answer.difference = net_change(before, self._stage.snapshot())
        return answer

    def apply(self, changes: Changes) -> dict[str, str]:
        assert self._stage
        return self._stage.apply(changes)

    def staged(self) -> Folder | None:
        """The folder that holds the transaction's work so far, or None if it has changed nothing."""
        assert self._stage
        self._stage.flush()
        if not self._stage.changed():
            return None
        return EscapedFolder(self._copy.path) if self._stage.snapshot().holds_escaped_names() else self._copy

    def end(self, published: bytes | None) -> None:
        if published or (self._stage and self._stage.touched):
            self._head = published
        self._stage = None

    @cached_property
    def _blank(self) -> graphforge.GraphForge:
        return graphforge.GraphForge()

    def _snapshot(self) -> "Snapshot":
        from ontology_tools.backends.embedded.snapshot import Snapshot

        return self._stage.snapshot() if self._stage else Snapshot(self._graph.packed_tables())

    def _for_reading(self) -> graphforge.GraphForge:
        opened = self._up_to_date(reuse=True)
        self._has_read = True
        return opened

    def _up_to_date(self, *, reuse: bool) -> graphforge.GraphForge:
        if self._engine and reuse and self._graph.head() == self._head and time.monotonic() < self._expiry:
            return self._engine
        self._engine = self._head = None  # dropping an engine is what frees its files
        head = self._graph.copy_to(self._copy.path)
        try:
            self._engine = graphforge.GraphForge(str(self._copy.path))
        except graphforge.GraphForgeError as error:
            raise BackendError(
                f"GraphForge {graphforge.__version__} cannot open the graph in {self._graph.path}: {error}. "
                "It is damaged, or was made by another version. Restore it from a backup or an export."
            ) from None
        self._head, self._has_read, self._expiry = head, False, time.monotonic() + _COPY_LIFETIME
        return self._engine
