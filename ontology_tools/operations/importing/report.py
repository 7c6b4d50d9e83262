"""What an import has to say: its counts, its notes and its faults."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any

from ontology_tools.errors import DefinitionError
from ontology_tools.formats.document import FileFault
from ontology_tools.formats.manifest import Entry

_FAULTS_SHOWN = 20


@dataclass
class ImportReport:
    """How many nodes an import wrote, and how many edges, which it calls links."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    links_added: int = 0
    links_removed: int = 0
    types: dict[str, str] = field(default_factory=dict)
    """Of each property that has a value. For several labels or types, each name follows its own: `Artist.Name`."""
    notes: list[str] = field(default_factory=list)
    removed: int = 0
    links_updated: int = 0
    types_by_owner: dict[str, dict[str, str]] = field(default_factory=dict, repr=False)
    """The same as `types`, by label or relationship type."""

    def as_dict(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if key not in ("notes", "types_by_owner")}

    def note(self, entry: Entry, text: str | None) -> None:
        """A manifest has many files, so each note names its own."""
        note = f"{entry.file.name}: {text}" if entry.place else text
        if text and note and note not in self.notes:
            self.notes.append(note)


class Faults:
    """Gathers them, so that one run names the faults of all files."""

    def __init__(self) -> None:
        self._found: dict[str, None] = {}

    def add(self, entry: Entry, fault: DefinitionError) -> None:
        if isinstance(fault, FileFault):
            self._found[f"{entry.file}:{fault.line}: {fault.problem}"] = None
        else:
            self._found[f"{entry.place}: {entry.file.name}: {fault}" if entry.place else str(fault)] = None

    @contextmanager
    def of(self, entry: Entry) -> Iterator[None]:
        try:
            yield
        except DefinitionError as fault:
            self.add(entry, fault)

    def refuse(self) -> None:
        if not self._found:
            return
        lines = list(self._found)[:_FAULTS_SHOWN]
        if len(self._found) > len(lines):
            lines.append(f"There are {len(self._found) - len(lines):,} more faults.")
        raise DefinitionError(("\n" if lines[1:] else " ").join([*lines, "Nothing was written."]))
