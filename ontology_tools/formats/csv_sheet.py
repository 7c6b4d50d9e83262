"""A CSV file's columns, and what each is to become."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ontology_tools.errors import DefinitionError
from ontology_tools.formats.csv_file import Table, no_column, read_table
from ontology_tools.formats.csv_headers import HeaderCell, Role, header_of
from ontology_tools.formats.csv_types import Column, Spelling, decimal_marks
from ontology_tools.formats.csv_values import items_in
from ontology_tools.formats.document import FileFault
from ontology_tools.formats.manifest import End, Entry

HeldNames = Callable[[str, Collection[str]], Collection[str]]
"""Which of these property names the graph has already, under this label or relationship type."""


class Reference(NamedTuple):
    """Columns that name a node."""

    columns: tuple[str, ...]
    label: str | None
    """None if it is any node of the `id_space`."""
    key: tuple[str, ...] = ()
    id_space: str = ""


@dataclass
class Sheet:
    """The rows of one file that have one label, or one relationship type."""

    entry: Entry
    name: str
    lines: list[int]
    columns: dict[str, Column]
    """By header cell."""
    types: dict[str, str]
    """By column, those that the user or the header gave."""
    properties: dict[str, str]
    """The column of each."""
    key: tuple[str, ...]
    """Properties."""
    links: list[tuple[str, Reference]] = field(default_factory=list)
    """Each after its relationship type."""
    ends: tuple[Reference, ...] = ()
    """For relationships: the start and the end."""
    labels: list[list[str]] | None = None
    """Those of each row, if a column gives them."""
    id_space: str | None = None
    """Where its key is an `:ID`."""
    notes: list[str] = field(default_factory=list)

    @property
    def file(self) -> Path:
        return self.entry.file


def read_sheets(entry: Entry, max_bytes: int, held_names: HeldNames) -> list[Sheet]:
    """One, unless a `:LABEL` or `:TYPE` column divides the rows. Raises a FileFault or a DefinitionError."""
    sought = [
        *entry.key[:1],
        *([entry.start.column, entry.start.column.partition("+")[0]] if entry.start and entry.start.column else []),
    ]
    sought += [old for old, new in entry.rename.items() if new in sought]
    table = read_table(entry.file, sought, max_bytes, entry.encoding).without(entry.missing)
    return [_Layout(entry, name, part, held_names).sheet() for name, part in _by_name(entry, table).items()]


def _by_name(entry: Entry, table: Table) -> dict[str, Table]:
    naming = _column_with(table, "type" if entry.is_relationships else "labels") or _column_with(table, "labels")
    what, key = ("--relationship", "type") if entry.is_relationships else ("--label", "label")
    if naming is None or (entry.name is not None and not entry.is_relationships):
        if entry.name is None:
            raise DefinitionError(f"Nothing says what its rows are. Give {what}, or `{key}` in a manifest.")
        return {entry.name: table}
    rows: dict[str, list[int]] = defaultdict(list)
    for row, cell in enumerate(table.columns[naming]):
        name = next(iter(items_in(cell)), "") or entry.name
        if not name:
            raise FileFault(table.lines[row], f"This row has no '{naming}'. Fill it in, or give {what}.")
        rows[name].append(row)
    return {name: table.only(each) for name, each in rows.items()} or ({entry.name: table} if entry.name else {})


def _column_with(table: Table, role: Role) -> str | None:
    return next((cell for cell in table.columns if header_of(cell).role == role), None)


class _Layout:
    def __init__(self, entry: Entry, name: str, table: Table, held_names: HeldNames) -> None:
        self._entry, self._name, self._table = entry, name, table
        self._headers = {cell: header_of(cell) for cell in table.columns}
        interpreted = [cell for cell, header in self._headers.items() if header.name != cell or header.role == "labels"]
        for cell in held_names(name, interpreted) if interpreted else ():
            self._headers[cell] = HeaderCell(cell)  # queries know the property by that name
        for cell, header in self._headers.items():
            if header.role == "id" and cell.startswith(":") and self._is_taken(header.name, cell):
                self._headers[cell] = header._replace(name=cell)
        self._names = {cell: header.name for cell, header in self._headers.items()}
        self._names |= {self._column(old): new for old, new in entry.rename.items()}

    def sheet(self) -> Sheet:
        entry, ids = self._entry, self._with_role("id")
        key = [self._column(name) for name in entry.key] or ids
        if not (key or entry.is_relationships):
            raise DefinitionError("Nothing says which column tells its rows apart. Give --key, or `key` in a manifest.")
        links = [(link.type, self._reference(link.to)) for link in entry.links]
        ends = (self._end(entry.start, "start"), self._end(entry.end, "end")) if entry.is_relationships else ()
        referring = {column for reference in (*ends, *(to for _, to in links)) for column in reference.columns}
        types = self._types()
        labels = self._with_role("labels")
        return Sheet(
            entry,
            self._name,
            self._table.lines,
            self._columns(types, unmeasured={*key, *referring}),
            types,
            self._properties(referring.difference(key)),
            tuple(self._names[column] for column in key),
            links,
            ends,
            labels=list(map(items_in, self._table.columns[labels[0]])) if labels and not ends else None,
            id_space=self._headers[ids[0]].id_space if ids and key == ids else None,
            notes=self._table.notes,
        )

    def _column(self, name: str) -> str:
        """Options may call a column by its header cell, by the name in that, or by its new name."""
        renamed = {new: old for old, new in self._entry.rename.items()}
        by_name = {header.name: cell for cell, header in self._headers.items() if header.role in ("property", "id")}
        for spelling in (name, renamed.get(name, name)):
            if spelling in self._headers:
                return spelling
            if spelling in by_name:
                return by_name[spelling]
        raise DefinitionError(no_column(renamed.get(name, name), self._headers))

    def _is_taken(self, name: str, by_other_than: str) -> bool:
        stored = (header for cell, header in self._headers.items() if cell != by_other_than)
        return any(header.name == name and header.role in ("property", "id") for header in stored)

    def _with_role(self, role: Role) -> list[str]:
        return [cell for cell, header in self._headers.items() if header.role == role]

    def _reference(self, end: End) -> Reference:
        is_composite = "+" in end.column and end.column not in self._headers
        columns, key = (end.column.split("+"), end.key.split("+")) if is_composite else ([end.column], [end.key])
        if len(columns) != len(key):
            raise DefinitionError(f"'{end.column}' is {len(columns)} columns, and the key '{end.key}' is not.")
        return Reference(tuple(self._column(name.strip()) for name in columns), end.label, tuple(map(str.strip, key)))

    def _end(self, end: End | None, role: Role) -> Reference:
        marked = self._with_role(role)
        if end and end.column:
            return self._reference(end)
        if not marked:
            option = "from" if role == "start" else "to"
            raise DefinitionError(
                f"Nothing says where its relationships {role}. "
                f"Give --{option} COLUMN:Label.key, or `{option}` in a manifest."
            )
        if end:
            return self._reference(end._replace(column=marked[0]))
        return Reference((marked[0],), None, id_space=self._headers[marked[0]].id_space)

    def _properties(self, referring: Collection[str]) -> dict[str, str]:
        properties: dict[str, str] = {}
        for cell, header in self._headers.items():
            if header.role in ("property", "id") and cell not in referring:
                other = properties.setdefault(self._names[cell], cell)
                if other != cell:
                    raise DefinitionError(f"The columns '{other}' and '{cell}' would be one property. --rename one.")
        return properties

    def _types(self) -> dict[str, str]:
        # An id is text only for want of a type, so the nodes that are there already decide.
        declared = {
            cell: header.type
            for cell, header in self._headers.items()
            if header.type and (header.role == "property" or header.type != "string")
        }
        for cell, kind in declared.items():
            is_neptunes = "~id" in self._headers or "~from" in self._headers
            if kind == "date" and is_neptunes and any("T" in each for each in self._table.columns[cell]):
                declared[cell] = "datetime"  # Neptune has one type for both
        return declared | {self._column(name): kind for name, kind in self._entry.types.items()}

    def _columns(self, types: dict[str, str], unmeasured: Collection[str]) -> dict[str, Column]:
        is_for_a_loader = any(header.role in ("id", "start") for header in self._headers.values())
        decimal = self._entry.decimal or ("." if is_for_a_loader else None)
        spelling = Spelling(decimal, self._entry.date_format, is_all_text=is_for_a_loader)
        measures = (cell for cell in self._headers if cell not in unmeasured and types.get(cell) != "string")
        spelling = spelling._replace(
            marks_shown=decimal_marks(Column(self._table, cell, spelling) for cell in measures)
        )
        return {cell: Column(self._table, cell, spelling, header.options) for cell, header in self._headers.items()}
