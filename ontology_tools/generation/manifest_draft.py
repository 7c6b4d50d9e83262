"""A folder of CSV files to a manifest, for a person to review. What is in doubt stands in a comment."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ontology_tools.data import keys
from ontology_tools.errors import DefinitionError
from ontology_tools.formats.csv_file import Table, read_table
from ontology_tools.formats.csv_headers import header_of
from ontology_tools.formats.csv_types import Column, Spelling, decimal_marks, looks_missing
from ontology_tools.formats.document import FileFault
from ontology_tools.formats.yaml_text import as_comment, in_one_line
from ontology_tools.generation.foreign_keys import Export, Pointer, named_key, other_key, pointers_of
from ontology_tools.language.english import folded, singular, words

_SUFFIXES = (".csv", ".tsv")
_SURELY_MISSING = {"NULL", "null", "\\N", "#N/A"}
_PREPOSITIONS = {"to", "by", "via", "of", "from", "at", "in", "on"}
_INTRODUCTION = """\
# A draft, for you to review. Paths are relative to this file.
# A comment that starts with ? is a doubt. To take up what it suggests, remove the # from the line under it.
"""


class Drafted(NamedTuple):
    labels: int
    links: int
    relationships: int
    doubts: int
    unread: dict[Path, str]
    """The files that are left out, each with its fault."""


def write_draft(folder: Path, out: Path, settings: Mapping[str, Any], *, force: bool, max_bytes: int) -> Drafted:
    """`settings` are those that the user has given for all files."""
    if out.exists() and not force:
        raise DefinitionError(f"{out} exists, and may hold your edits. Choose another name, or pass --force.")
    draft = _Draft(_files_in(folder), out.parent, settings, max_bytes)
    text = draft.text()
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_text(text, encoding="utf-8")
    except OSError as error:
        raise DefinitionError(f"Cannot write {out}: {error.strerror}.") from None
    links = sum(len(each.sure) for each in draft.nodes)
    return Drafted(len(draft.nodes), links, len(draft.relationships), text.count("# ? "), draft.unread)


def _files_in(folder: Path) -> list[Path]:
    if folder.is_file():
        return [folder]
    files = sorted(path for path in folder.glob("*") if path.suffix.lower() in _SUFFIXES and path.name[0] not in ".~")
    if not files:
        raise DefinitionError(f"There is no .csv or .tsv file in {folder}. Name the folder that holds the exports.")
    return files


class _Draft:
    def __init__(self, files: list[Path], home: Path, settings: Mapping[str, Any], max_bytes: int) -> None:
        self._home, self._settings = home, dict(settings)
        self.unread: dict[Path, str] = {}
        tables = {}
        for file in files:
            try:
                tables[file] = read_table(file, (), max_bytes, settings.get("encoding"))
            except DefinitionError as fault:
                self.unread[file] = str(fault)
        if not tables:
            raise DefinitionError("\n".join(f"{file}: {problem}" for file, problem in self.unread.items()))
        self._doubtful_markers = self._find_markers(tables)
        exports = [
            Export(file, _label(file), table.without(self._settings.get("missing", ())))
            for file, table in tables.items()
        ]
        _tell_labels_apart(exports)
        self._self_describing = [each for each in exports if _roles(each.table) & {"id", "start"}]
        plain = [each for each in exports if each not in self._self_describing]
        _find_keys_and_pointers(plain)
        pointed_at = {pointer.target for each in plain for pointer in each.sure}
        self.relationships = [
            each for each in exports if "start" in _roles(each.table) or (each not in pointed_at and _joins_two(each))
        ]
        self.nodes = [each for each in exports if each not in self.relationships]
        self._types = {each: self._column_types(each) for each in plain}

    def text(self) -> str:
        lines = [f"{name}: {in_one_line(value)}" for name, value in self._settings.items()]
        for marker, place in self._doubtful_markers.items():
            doubt = as_comment(f"{in_one_line(marker)} stands in {place}.")
            lines.append(f"# ? {doubt} If it means no value, list it under `missing`.")
        for file, problem in self.unread.items():
            lines.append(f"# ? {as_comment(file.name)} is left out: {as_comment(problem)}")
        for section, exports in (("nodes", self.nodes), ("relationships", self.relationships)):
            lines += ["", f"{section}:"] if exports else []
            for export in exports:
                lines += (f"  {line}" for line in self._entry(export))
        return _INTRODUCTION + "\n".join(lines) + "\n"

    def _find_markers(self, tables: Mapping[Path, Table]) -> dict[str, str]:
        """Adds the sure ones to the settings, and gives a place where each of the others stands."""
        places: dict[str, str] = {}
        for file, table in tables.items():
            for name, cells in table.columns.items():
                for marker in sorted(filter(looks_missing, set(cells))):
                    places.setdefault(marker, f"'{name}' of {file.name}")
        missing = list(dict.fromkeys([*self._settings.get("missing", ()), *sorted(places.keys() & _SURELY_MISSING)]))
        if missing:
            self._settings["missing"] = missing
        return {marker: place for marker, place in places.items() if marker not in missing}

    def _entry(self, export: Export) -> list[str]:
        path = Path(os.path.relpath(export.file, self._home)).as_posix()
        is_edges = export in self.relationships
        if export in self._self_describing:
            names_rows = _roles(export.table) & {"labels", "type"}
            naming = f"type: {in_one_line(_type(export.label))}" if is_edges else f"label: {in_one_line(export.label)}"
            return [f"- file: {in_one_line(path)}", *([] if names_rows else [f"  {naming}"])]
        body = [*(_edges(export) if is_edges else _nodes(export)), *self._conversions(export)]
        lines = [f"- file: {in_one_line(path)}", *(f"  {line}" for line in body)]
        if export.key or (
            is_edges and export.tells_rows_apart(*(each.column for each in export.sure), unless_equal=True)
        ):
            return lines
        return [
            "# ? No few columns tell these rows apart. Add a column that does, and name it under `key`.",
            *(f"# {line}" for line in lines),
        ]

    def _column_types(self, export: Export) -> dict[str, str | FileFault]:
        """Of the columns that become properties. A fault for one that could mean two things."""
        references = {pointer.column for pointer in export.sure}
        spelling = Spelling(self._settings.get("decimal"), self._settings.get("date_format"))
        measures = [
            Column(export.table, name, spelling)
            for name in export.table.columns
            if name not in {*references, *export.key}
        ]
        spelling = spelling._replace(marks_shown=decimal_marks(measures))
        types: dict[str, str | FileFault] = {}
        for name, values in export.values.items():
            if values and (name not in references or name in export.key) and not header_of(name).type:
                try:
                    types[name] = Column(export.table, name, spelling).inferred(is_key=name in export.key).type
                except FileFault as fault:
                    types[name] = fault
        return types

    def _conversions(self, export: Export) -> Iterator[str]:
        """What it takes for the draft to import as it stands, on either engine."""
        types = self._types[export]
        ambiguous = {name: fault for name, fault in types.items() if isinstance(fault, FileFault)}
        if ambiguous:
            yield "types:"
        for name, fault in ambiguous.items():
            yield f"  # ? Kept as text, as {as_comment(fault.problem.partition('. ')[0])}."
            option = "date_format" if "date-format" in fault.problem else "decimal"
            yield f"  # Else remove the next line, and give `{option}`."
            yield f"  {in_one_line(name)}: string"
        if export in self.relationships:
            return
        clashing = [
            name
            for name, kind in types.items()
            if "date" in str(kind) and name not in ambiguous and self._differs_elsewhere(name, kind)
        ]
        if clashing:
            yield "# GraphForge cannot keep dates under a name that holds another type on another label."
            yield f"rename: {in_one_line({name: f'{_type(export.label).lower()}_{name}' for name in clashing})}"

    def _differs_elsewhere(self, name: str, kind: object) -> bool:
        return any(self._types.get(other, {}).get(name, kind) != kind for other in self.nodes)


def _find_keys_and_pointers(exports: list[Export]) -> None:
    for export in exports:
        export.key = named_key(export)
    for export in exports:
        export.pointers = list(pointers_of(export, exports))
    unnamed = [export for export in exports if not export.key]
    for export in unnamed:
        export.key = other_key(export)
    if any(len(export.key) == 1 for export in unnamed):  # there is more to point at now
        for export in exports:
            export.pointers = list(pointers_of(export, exports))


def _joins_two(export: Export) -> bool:
    """Its rows only tell of a pair: they have no key of their own, or it is named after an end, like InvoiceLine."""
    ends = export.sure
    if len(ends) != 2 or any(pointer.target is export or export.key == (pointer.column,) for pointer in ends):
        return False
    if len(export.key) != 1:
        return True
    has_name = any(map(keys.is_name, export.table.columns))
    is_bare = len(export.table.columns) == 3
    return is_bare or (not has_name and any(folded(each.target.label) in folded(export.label) for each in ends))


def _nodes(export: Export) -> Iterator[str]:
    yield f"label: {in_one_line(export.label)}"
    yield f"key: {in_one_line(export.key[0] if len(export.key) == 1 else list(export.key))}"
    if export.pointers:
        yield "links:"
    doubted = set()
    for pointer in sorted(export.pointers, key=lambda pointer: pointer.doubt is not None):
        link = (
            f"- {in_one_line(f'{pointer.column}:{_link_type(pointer)}:{pointer.target.label}.{pointer.target.key[0]}')}"
        )
        if pointer.doubt and pointer.column not in doubted:
            doubted.add(pointer.column)
            yield f"  # ? Is '{as_comment(pointer.column)}' a link? {as_comment(pointer.doubt)}."
        yield f"  # {link}" if pointer.doubt else f"  {link}"


def _edges(export: Export) -> Iterator[str]:
    yield f"type: {in_one_line(_type(export.label))}"
    name = folded(export.label)
    ends = sorted(export.sure, key=lambda pointer: not name.startswith(folded(pointer.target.label)))
    for option, pointer in zip(("from", "to"), ends, strict=True):
        yield f"{option}: {in_one_line(f'{pointer.column}:{pointer.target.label}.{pointer.target.key[0]}')}"
    key = [name for name in export.key if name not in {pointer.column for pointer in ends}]
    if key:
        yield f"key: {in_one_line(key[0] if len(key) == 1 else key)}"


def _roles(table: Table) -> set[str]:
    return {header_of(cell).role for cell in table.columns}


def _label(file: Path) -> str:
    """`order_details.csv` gives `OrderDetail`."""
    return "".join(word[0].upper() + word[1:] for word in singular(words(file.stem)).split()) or "Row"


def _tell_labels_apart(exports: list[Export]) -> None:
    taken: dict[str, int] = defaultdict(int)
    for export in exports:
        taken[export.label] += 1
        export.label += str(taken[export.label]) if taken[export.label] > 1 else ""


def _type(name: str) -> str:
    return "_".join(words(name).upper().split())


def _link_type(pointer: Pointer) -> str:
    """`ArtistId` gives `HAS_ARTIST`, and `ReportsTo` gives `REPORTS_TO`."""
    parts = words(pointer.column).split()
    if keys.is_code(pointer.column):
        parts = parts[:-1] or words(pointer.target.label).split()
    return _type(" ".join(parts if parts[-1] in _PREPOSITIONS else ["has", *parts]))
