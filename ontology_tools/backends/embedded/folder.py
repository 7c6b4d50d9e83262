"""A store on disk, in the engine's own layout, though no engine ever opens it there.

`CURRENT` names the live folder under `generations/`, which never changes once it is named.
So readers need no lock, and replacing `CURRENT` is the one step that commits a write.

Format 1 is the engine's own. Format 2 differs only in that some property names are escaped (see `escaping.py`), which
a reader of format 1 would show as they are stored. So `CURRENT` says which it is, and such a reader refuses format 2.
"""

import json
import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn, TypeVar

from ontology_tools.errors import BackendError

T = TypeVar("T")
EMPTY = b""
"""The head of a graph that nobody has written to."""
_FORMAT = b"graphforge-project/v1\n"
_FORMAT_1 = b'"format":"graphforge-project","format_version":1,'
_FORMAT_2 = b'"format":"ontology-tools-graphforge","format_version":2,'
_KNOWN = (("graphforge-project", 1), ("ontology-tools-graphforge", 2))
_BEFORE_FIRST_COMMIT = {"generations", "locks", "import", "Thumbs.db", "desktop.ini", "lost+found"}
_MOVE = "Export it with the release that made it (`export --data graph.jsonl`) and load that file into a new folder."


class Folder:
    def __init__(self, path: Path, *, durable: bool = True) -> None:
        self.path = path
        self._current = path / "CURRENT"
        self._durable = durable

    def head(self) -> bytes:
        """Names the graph's present state."""
        with self.explaining("read"):
            with suppress(FileNotFoundError):
                return self._current.read_bytes() or self._damaged("CURRENT is empty")
            try:
                entries = {entry.name for entry in self.path.iterdir() if not entry.name.startswith(".")}
            except FileNotFoundError:
                return EMPTY
            if self._current.exists():  # the first write has just landed
                return self.head()
        if "FORMAT" in entries:
            self._damaged("CURRENT is missing")
        if foreign := sorted(entries - _BEFORE_FIRST_COMMIT):
            raise BackendError(
                f"{self.path} is not a graph: it holds other files, such as '{foreign[0]}'. "
                "Name a new or empty folder, or one that holds a graph."
            )
        return EMPTY

    def packed_tables(self) -> bytes:
        """The graph's tables, as `Snapshot` takes them."""

        def read(head: bytes) -> bytes:
            if head == EMPTY:
                return b""
            generation = self._generation(head)
            if b"snapshot.arrow" not in (generation / "manifest.json").read_bytes():
                return b""
            return (generation / "participants" / "graph" / "snapshot.arrow").read_bytes()

        return self._consistently(read)

    def copy_to(self, target: Path) -> bytes:
        """Make `target` a store that the engine can open. Returns the head that it holds."""

        def copy(head: bytes) -> bytes:
            Folder(target).clear()
            if head != EMPTY:
                generation = self._generation(head)
                _copy_tree(generation, target / "generations" / generation.name, durable=False)
                (target / "CURRENT").write_bytes(head.replace(_FORMAT_2, _FORMAT_1))
                (target / "FORMAT").write_bytes(_FORMAT)
            return head

        return self._consistently(copy)

    def publish(self, stage: "Folder", *, prune: bool = True) -> bytes:
        """Take over the state of `stage`, all at once. The caller holds the writers' lock."""
        head = stage.head()
        with self.explaining("write to"):
            source, target = stage._generation(head), self._generation(head)
            shutil.rmtree(target, ignore_errors=True)
            _copy_tree(source, target, durable=self._durable)
        self.commit(head)
        if prune:
            self.prune()
        return head

    def commit(self, head: bytes) -> None:
        """Name another generation as the live one. It must be whole on disk."""
        with self.explaining("write to"):
            if self._durable:
                _sync_folder(self.path / "generations")
            self._replace("CURRENT", head)
            # Last, so that FORMAT without CURRENT always means damage, and never an unfinished first write.
            if not (self.path / "FORMAT").exists():
                self._replace("FORMAT", _FORMAT)

    def clear(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        self.path.mkdir(parents=True)

    def prune(self) -> None:
        """The engine keeps a full copy of the graph for every write. Only a user's own checkpoints need them."""
        if (self.path / "checkpoints").exists():
            return
        live = self._generation(self.head())
        for folder in (*live.parent.iterdir(), self.path / "transactions"):
            if folder != live:
                shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def explaining(self, action: str) -> Iterator[None]:
        try:
            yield
        except NotADirectoryError:
            raise BackendError(f"{self.path} cannot hold a graph: a graph is a folder, and a file is there.") from None
        except OSError as error:
            raise BackendError(
                f"Cannot {action} the graph in {self.path}: {error.strerror or error}. "
                "Check the folder's permissions and the free space on its disk and in the temp folder."
            ) from error

    def _consistently(self, read: Callable[[bytes], T]) -> T:
        """A writer may delete a generation while we read it, but only after it has named another."""
        while True:
            head = self.head()
            with self.explaining("read"):
                try:
                    result = read(head)
                    if self.head() == head:
                        return result
                except FileNotFoundError as error:
                    if self.head() == head:
                        self._damaged(f"{error.filename} is missing")

    def _generation(self, head: bytes) -> Path:
        try:
            fields = json.loads(head)
            known = (fields["format"], fields["format_version"]) in _KNOWN
            name = Path(fields["generation_uuid"]).name if known else ""
        except (ValueError, KeyError, TypeError):
            self._damaged("CURRENT is not what GraphForge writes")
        with suppress(FileNotFoundError):
            known = known and (self.path / "FORMAT").read_bytes().split() == _FORMAT.split()
        if fields.get("engine") == "neo4j":
            raise BackendError(f"The graph in {self.path} has just moved to Neo4j. Nothing was written; try again.")
        if not known and fields["format"] == "ontology-tools-graphforge":
            raise BackendError(f"The graph in {self.path} was made by a later release. Upgrade ontology-tools.")
        if not known:
            raise BackendError(f"The graph in {self.path} was made by another version of GraphForge than 0.5. {_MOVE}")
        return self.path / "generations" / name

    def _replace(self, name: str, content: bytes) -> None:
        draft = self.path / f".{name}.new"
        _write(draft, content, durable=self._durable)
        for _ in range(200):
            # Windows cannot replace a file while a reader has it open.
            with suppress(PermissionError):
                draft.replace(self.path / name)
                break
            time.sleep(0.005)
        else:
            draft.replace(self.path / name)
        if self._durable:
            _sync_folder(self.path)

    def _damaged(self, problem: str) -> NoReturn:
        raise BackendError(f"The graph in {self.path} is damaged: {problem}. Restore it from a backup.")


class EscapedFolder(Folder):
    """An engine's own store that holds escaped names. It is published as format 2."""

    def head(self) -> bytes:
        return super().head().replace(_FORMAT_1, _FORMAT_2)


def _copy_tree(source: Path, target: Path, *, durable: bool) -> None:
    """Unlike `copytree`, this leaves a read-only store's permissions behind."""
    target.mkdir(parents=True)
    for entry in source.iterdir():
        if entry.is_dir():
            _copy_tree(entry, target / entry.name, durable=durable)
        elif not entry.name.startswith("."):
            _write(target / entry.name, entry.read_bytes(), durable=durable)
    if durable:
        _sync_folder(target)


def _write(path: Path, content: bytes, *, durable: bool) -> None:
    with path.open("wb") as file:
        file.write(content)
        if durable:
            file.flush()
            os.fsync(file.fileno())


def _sync_folder(path: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
