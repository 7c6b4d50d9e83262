"""Handing a folder from one engine to the other. Until `CURRENT` is replaced, the old engine's graph is the graph."""

import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ontology_tools.backends.embedded.backend import EmbeddedBackend
from ontology_tools.backends.embedded.countdown import Countdown
from ontology_tools.backends.embedded.folder import EMPTY, Folder
from ontology_tools.backends.embedded.locks import Scratch, writing_to
from ontology_tools.backends.local import jars, layout, server, sharing
from ontology_tools.backends.local.connection import Connection
from ontology_tools.backends.protocol import UNBOUNDED, Backend
from ontology_tools.errors import BackendError
from ontology_tools.progress import Progress

_GRAPHFORGE_FILES = ("generations", "transactions", "checkpoints")


class Status(NamedTuple):
    engine: str
    version: str
    running: bool
    """For GraphForge, which has no server, never."""
    url: str | None = None
    password_file: Path | None = None
    memory: int | None = None


@dataclass
class Handover:
    source: Backend | None
    """None if the folder is new."""
    target: Backend
    old_copy: Path | None = None
    """Once the move is over: the folder that holds the graph as it was."""


class Engines:
    """Of one folder."""

    def __init__(self, graph: str, memory_limit: int | None = None) -> None:
        self._graph, self._memory = graph, memory_limit
        self._folder = EmbeddedBackend(graph, memory_limit).folder

    def status(self) -> Status:
        home = layout.neo4j_home(self._folder)
        if home is None:
            return Status("graphforge", "0.5.2", running=False)
        url = sharing.running_url(home)
        return Status("neo4j", layout.SERVER_VERSION, bool(url), url, home / "password", sharing.memory_of(home))

    def stop(self) -> bool:
        """Whether a server was running."""
        if not layout.all_homes(self._folder):
            return False
        with self._locked():
            return any([sharing.stop(home) for home in layout.all_homes(self._folder)])  # noqa: C419 (stops them all)

    def start(self) -> None:
        """With the memory that was given, from now on."""
        with self._locked():
            home = layout.neo4j_home(self._folder)
            if home and self._memory and self._memory != sharing.memory_of(home):
                sharing.set_memory(home, self._memory)
                sharing.stop(home)
            if home:
                sharing.ensure_running(home)

    @contextmanager
    def moving_to(self, engine: str, *, mirror: str | None, progress: Progress) -> Iterator[Handover | None]:
        """The block fills the move's empty target. If it ends without an error, that becomes the folder's graph.

        Nobody else can write meanwhile. None means that this engine keeps the folder already.
        """
        if layout.neo4j_home(self._folder) or engine == "neo4j":
            jars.fetch(mirror=mirror, progress=progress)
        with self._locked():
            home = layout.neo4j_home(self._folder)
            self._remove_homes_but(home)
            if bool(home) == (engine == "neo4j"):
                yield None
                return
            progress("Starting Neo4j", 0, None)
            with self._to_graphforge(home) if home else self._to_neo4j() as move:
                yield move

    @contextmanager
    def _to_neo4j(self) -> Iterator[Handover]:
        folder, head, home = self._folder, self._folder.head(), layout.new_home(self._folder)
        if head != EMPTY:
            folder.packed_tables()  # a store that we cannot read is refused before anything is added to it
        try:
            server.create_home(home)
            if self._memory:
                sharing.set_memory(home, self._memory)
            with closing(Connection(home, self._graph)) as target, closing(self._embedded(self._graph)) as source:
                move = Handover(None if head == EMPTY else source, target.backend)
                yield move
            if folder.head() != head:
                raise BackendError(f"{folder.path} changed while we held its lock. Nothing was switched.")
            if head != EMPTY:
                move.old_copy = self._keep_graphforge_copy()
            folder.commit(layout.head_naming(home))
        finally:
            self._remove_homes_but(layout.neo4j_home(folder))
        for old in (folder.path / "generations").iterdir():
            if old.name != home.name:
                shutil.rmtree(old, ignore_errors=True)
        for name in ("transactions", "checkpoints"):
            shutil.rmtree(folder.path / name, ignore_errors=True)

    @contextmanager
    def _to_graphforge(self, home: Path) -> Iterator[Handover]:
        # Other processes lose their connections here, and need our lock to learn the new address.
        sharing.stop(home)
        with ExitStack() as opened:
            scratch = Scratch()
            opened.callback(scratch.remove)
            source = opened.enter_context(closing(Connection(home, self._graph, self._memory))).backend
            target = opened.enter_context(closing(self._embedded(str(scratch.path / "graph"))))
            version = source.version()
            move = Handover(source, target)
            yield move
            if source.version() != version:
                raise BackendError("Someone wrote to Neo4j itself meanwhile. Nothing was switched; try again.")
            if target.version() == EMPTY:  # only a write makes a generation to publish
                target.write("CREATE ()")
                target.write("MATCH (n) DELETE n")
            sharing.stop(home)
            self._folder.publish(target.folder, prune=False)
        move.old_copy = self._place_for_old("neo4j")
        (move.old_copy / "generations").mkdir(parents=True)
        home.rename(move.old_copy / "generations" / home.name)
        Folder(move.old_copy).commit(layout.head_naming(home))

    def _keep_graphforge_copy(self) -> Path:
        copy = self._place_for_old("graphforge")
        for name in _GRAPHFORGE_FILES:
            with suppress(FileNotFoundError):
                shutil.copytree(self._folder.path / name, copy / name, ignore=shutil.ignore_patterns("neo4j-*"))
        Folder(copy).publish(self._folder)  # the live generation once more, and flushed to disk
        return copy

    def _place_for_old(self, engine: str) -> Path:
        stem = self._folder.path / "previous" / f"{engine}-{time.strftime('%Y-%m-%d')}"
        places = (stem if number == 1 else stem.with_name(f"{stem.name}-{number}") for number in count(1))
        return next(place for place in places if not place.exists())

    def _remove_homes_but(self, live: Path | None) -> None:
        for home in layout.all_homes(self._folder):
            if home != live:
                sharing.stop(home)
                shutil.rmtree(home, ignore_errors=True)

    def _embedded(self, graph: str) -> EmbeddedBackend:
        return EmbeddedBackend(graph, self._memory)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        layout.neo4j_home(self._folder)  # leave no lock in a folder that we cannot read
        with writing_to(self._folder, Countdown(UNBOUNDED)), self._folder.explaining("write to"):
            yield
