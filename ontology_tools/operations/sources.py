"""The files that a load was given, each with its origin: a library's name and the path inside it."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ontology_tools.errors import DefinitionError, MissingExtraError, did_you_mean
from ontology_tools.formats import FORMATS, read_file
from ontology_tools.formats.document import Document, FileFault
from ontology_tools.progress import Progress

SETUP = "setup"
_FAULTS_SHOWN = 25
_FILES_SOUGHT = 50


class Source(NamedTuple):
    path: Path
    origin: str
    document: Document
    named: bool
    """It was given itself, not found in a folder."""
    location: str
    """Its real path."""

    def fault(self, line: int, problem: str) -> str:
        return f"{self.path}:{line}: {problem}"

    def has_lost(self, origin: str) -> bool:
        """Whether another file of this library is gone from the disk."""
        root = self.path.absolute().parents[self.origin.count("/") - 1]
        return not (root / origin.partition("/")[2]).exists()

    def is_heir_of(self, origin: str) -> bool:
        """Whether it may take over what that file defined: it is the same one, or one of its library that is gone."""
        is_of_this_library = origin.partition("/")[0] == self.origin.partition("/")[0]
        return origin in self.names_when_loaded_alone() or (is_of_this_library and self.has_lost(origin))

    def names_when_loaded_alone(self) -> list[str]:
        """The origins that it would have had, had it or a folder below this one been loaded first."""
        parts = PurePosixPath(self.origin).parts
        return ["/".join(parts[start:]) for start in range(1, len(parts) - 1)]


class Sources(NamedTuple):
    files: list[Source]
    folders: tuple[str, ...]
    """What the origins of all the files in each given folder start with."""
    skipped: dict[str, str]
    """By origin: why a file in a folder was not read. What it once wrote is left as it is."""
    library: str | None
    """If the user has named one."""


def gather(
    paths: Iterable[Path], known: set[str], library: str | None, *, prune: bool, max_bytes: int, progress: Progress
) -> Sources:
    """Read and check every file. `known` holds the origins that the graph has recorded."""
    if library is not None and (not library.strip() or "/" in library):
        raise DefinitionError(f"'{library}' cannot name a library. Use a plain word, without a /.")
    found: dict[Path, tuple[Path, str, bool]] = {}
    folders = []
    for path in paths:
        if not path.exists():
            siblings = (each.name for each in path.parent.glob("*"))
            raise DefinitionError(f"There is no file or folder {path}.{did_you_mean(path.name, siblings)}")
        origin = _origin(Path(os.path.abspath(path)), known, library)  # noqa: PTH100 (a link keeps its own name)
        if not path.is_dir():
            if prune:
                raise DefinitionError(f"--prune needs a whole folder, to see which files are gone. {path} is a file.")
            found[path.resolve()] = path, origin, True
            continue
        folders.append(f"{origin}/")
        inside = sorted(files_in(path))
        if not inside:
            remedy = "To delete its tools, use `remove`." if prune else f"Tool files end in {', '.join(FORMATS)}."
            raise DefinitionError(f"The folder {path} holds no tool files. {remedy}")
        for file in inside:
            found.setdefault(file.resolve(), (file, f"{origin}/{file.relative_to(path).as_posix()}", False))
    files, skipped = [], {}
    for done, (real, (path, origin, named)) in enumerate(found.items(), 1):
        location = os.fsencode(real).decode(errors="replace")
        try:
            files.append(Source(path, origin, read_file(path, max_bytes), named, location))
        except MissingExtraError as error:
            if named:
                raise
            skipped[origin] = f"{path} was skipped. {error}"
        progress("Reading files", done, len(found))
    refuse(list(_faults(files)))
    return Sources(files, tuple(folders), skipped, library)


def refuse(faults: list[str]) -> None:
    if faults:
        more = [f"... and {len(faults) - _FAULTS_SHOWN} more."] if len(faults) > _FAULTS_SHOWN else []
        raise DefinitionError("\n".join([*faults[:_FAULTS_SHOWN], *more, "No tool was written."]))


def files_in(folder: Path) -> Iterator[Path]:
    def unreadable(error: OSError) -> None:  # passing over it would let --prune delete its tools
        raise DefinitionError(f"Cannot read {error.filename}: {error.strerror}.")

    for parent, subfolders, names in os.walk(folder, onerror=unreadable, followlinks=True):
        here = Path(parent).resolve()
        subfolders[:] = [
            name for name in subfolders if not name.startswith(".") and not here.is_relative_to((here / name).resolve())
        ]
        visible = (Path(parent, name) for name in names if not name.startswith("."))
        yield from (path for path in visible if path.suffix.lower() in FORMATS)


def _origin(path: Path, known: set[str], library: str | None) -> str:
    """A file or subfolder of a library that was loaded before keeps its place in that library."""
    is_folder = path.is_dir()
    roots = [path, *path.parents] if is_folder else list(path.parents)
    origins = {root: PurePosixPath(library or root.name or "root", *path.relative_to(root).parts) for root in roots}
    if library:  # its root is the folder that holds most of its files
        files = sorted(origin.partition("/")[2] for origin in known if origin.startswith(f"{library}/"))[:_FILES_SOUGHT]
        held = {root: sum((root / file).exists() for file in files) for root in reversed(roots)}
        best = max(held, key=held.__getitem__)
        if held[best]:
            return str(origins[best])
    else:
        for origin in map(str, reversed(origins.values())):
            if origin in known or (is_folder and any(each.startswith(f"{origin}/") for each in known)):
                return origin
        libraries = {origin.partition("/")[0] for origin in known}
        if not is_folder and (root := next((root for root in roots[:3] if root.name in libraries), None)):
            return str(origins[root])
    return str(origins[roots[1 if not is_folder and path.parent.name == SETUP else 0]])


def _faults(files: list[Source]) -> Iterator[str]:
    tools: dict[str, str] = {}
    origins: dict[str, Path] = {}
    for source in files:
        faults = list(source.document.faults)
        if source.document.script and not source.named and source.origin.split("/")[1] != SETUP:
            problem = f"This file has no `// tool:` line. Add one or, if it is a script, move it to {SETUP}/."
            faults.append(FileFault(source.document.script[0].line, problem))
        twin = origins.setdefault(source.origin, source.path)
        if twin != source.path:
            faults.append(FileFault(1, f"It has the same origin as {twin}. Load it apart, with a --library."))
        for line, tool in source.document.tools:
            if tool.name in tools:
                faults.append(FileFault(line, f"Tool '{tool.name}' is defined at {tools[tool.name]} too. Rename one."))
            tools.setdefault(tool.name, f"{source.path}:{line}")
        yield from (source.fault(fault.line, fault.problem) for fault in sorted(faults, key=lambda each: each.line))
