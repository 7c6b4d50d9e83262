"""The rows of one label or relationship type, beside the nodes or edges that the graph has for them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import repeat
from typing import Any, Generic, NamedTuple

from ontology_tools.backends.values import Temporal
from ontology_tools.data.upserts import Element, Identity, Properties, by_identity, changed_properties, types_of
from ontology_tools.formats.csv_sheet import Sheet
from ontology_tools.formats.csv_types import Typed
from ontology_tools.formats.document import FileFault
from ontology_tools.operations.importing.report import Faults, ImportReport
from ontology_tools.operations.importing.typing import has_values, in_one_type, typed_key, typed_property


class Part(NamedTuple):
    sheet: Sheet
    ends: Sequence[tuple[str, ...] | None]
    """For each row: the ids of an edge's ends, or nothing for a node. None for a row that gives no edge."""


class Matching(Generic[Element]):
    """All parts have one name and one key. A fault is added to `faults`, and the rest is left undone."""

    def __init__(
        self, parts: list[Part], held: list[Element], report: ImportReport, faults: Faults, *, afresh: bool
    ) -> None:
        """With `afresh`, types come from the files alone, as they would in an empty graph."""
        self._parts, self._report, self._faults = parts, report, faults
        self._held: list[Element] = held
        self._afresh, self._key = afresh, parts[0].sheet.key
        self.types: dict[str, str] = {}
        self.wanted: dict[Identity, Properties] = {}
        self.identities: list[list[Identity | None]] = []
        """For each part, of each row."""
        self.found: dict[Identity, list[Element]] = {}
        """What the graph has, under the identity that a row would give it."""
        self.is_sound = True
        self._match()

    def _match(self) -> None:
        columns = {name: self._typed(name, partial(self._typed_key, name)) for name in self._key}
        if not self.is_sound:
            return
        for index, part in enumerate(self._parts):
            values = [columns[name][index].values for name in self._key]
            self.identities.append(_identities(part, values))
        self.found = self._held_by_identity(columns)
        named = {identity for identities in self.identities for identity in identities}
        named_ids = {each.id for identity, twins in self.found.items() if identity in named for each in twins}
        others = [each for each in self._held if each.id not in named_ids]

        names = dict.fromkeys(name for part in self._parts for name in part.sheet.properties)
        for name in names:
            if name not in columns:
                columns[name] = self._typed(name, partial(self._typed_property, name, others))
        self.types = {name: self.types[name] for name in names if name in self.types}
        for index, part in enumerate(self._parts if self.is_sound else ()):
            with self._faults.of(part.sheet.entry):
                self._gather(index, {name: columns[name][index].values for name in part.sheet.properties})

    def _typed(self, name: str, read: Callable[[Sheet], Typed]) -> dict[int, Typed]:
        """By part, for those that have the property."""
        sheets = {index: part.sheet for index, part in enumerate(self._parts) if name in part.sheet.properties}
        typed: dict[int, Typed] = {}
        for index, sheet in sheets.items():
            with self._faults.of(sheet.entry):
                typed[index] = read(sheet)
        agreed: dict[int, Typed] = {}
        if len(typed) == len(sheets):
            with self._faults.of(sheet.entry):
                agreed = dict(zip(sheets, in_one_type(list(sheets.values()), name, list(typed.values())), strict=True))
        self.is_sound &= bool(agreed)
        for index, each in agreed.items():
            self._report.note(sheets[index].entry, each.note)
            if has_values(each) or name in self._key:
                self.types[name] = each.type
                self._note_change(sheets[index], name, each.type)
        return agreed

    def _typed_key(self, name: str, sheet: Sheet) -> Typed:
        typed = typed_key(sheet, name, () if self._afresh else types_of(self._held, name))
        if None in typed.values:
            problem = f"This row has no '{sheet.properties[name]}', which is the key. Fill it in, or delete the row."
            raise FileFault(sheet.lines[typed.values.index(None)], problem)
        return typed

    def _typed_property(self, name: str, others: list[Element], sheet: Sheet) -> Typed:
        held = () if self._afresh else types_of(self._held, name)
        return typed_property(sheet, name, held, is_held_by_others=bool(types_of(others, name)))

    def _note_change(self, sheet: Sheet, name: str, kind: str) -> None:
        former = types_of(self._held, name) - {"list" if kind.endswith("[]") else kind}
        if former and sheet.properties[name] not in sheet.types:
            remedy = f"To keep it as it was, pass --type {sheet.properties[name]}={min(former)}."
            self._report.note(sheet.entry, f"'{name}' of :{sheet.name} was {min(former)}, and is now {kind}. {remedy}")

    def _held_by_identity(self, keys: dict[str, dict[int, Typed]]) -> dict[Identity, list[Element]]:
        """A key that changes its type is still the same key, if it is spelt the same."""
        retyped = [name for name in self._key if types_of(self._held, name) - {self.types[name]}]
        if not retyped:
            return by_identity(self._held, self._key)
        spelt = {
            name: {_text(value): value for typed in keys[name].values() for value in typed.values} for name in retyped
        }
        originals = {each.id: each for each in self._held}
        converted = [
            replace(
                each,
                properties=each.properties
                | {name: spelt[name].get(_text(each.properties.get(name))) for name in retyped},
            )
            for each in self._held
        ]
        found = by_identity(converted, self._key)
        return {identity: [originals[each.id] for each in twins] for identity, twins in found.items()}

    def _gather(self, index: int, values: dict[str, list[Any]]) -> None:
        """Rows with one identity are one node or edge, if they agree."""
        sheet, repeats = self._parts[index].sheet, []
        for row, (identity, cells) in enumerate(
            zip(self.identities[index], _rows(list(values.values())), strict=False)
        ):
            if identity is None:
                continue
            properties = dict(zip(values, cells, strict=True))
            earlier = self.wanted.setdefault(identity, properties)
            if earlier is properties:
                continue
            both = {name: value for name, value in properties.items() if name in earlier}
            if differing := changed_properties(earlier, both):
                raise FileFault(sheet.lines[row], self._clash(index, identity, sheet.properties[next(iter(differing))]))
            earlier.update(properties)
            repeats.append(row)
        if repeats and sheet.ends:
            self._report.note(
                sheet.entry,
                f"Rows that repeat an earlier one were taken for the same relationship: {len(repeats):,}, the first on "
                f"line {sheet.lines[repeats[0]]}. If each counts, give a --key that tells them apart.",
            )

    def _clash(self, index: int, identity: Identity, column: str) -> str:
        first = next(number for number, identities in enumerate(self.identities) if identity in identities)
        sheet = self._parts[first].sheet
        place = f"Line {sheet.lines[self.identities[first].index(identity)]}" + (
            f" of {sheet.file}" if first != index else ""
        )
        if sheet.ends:
            same = "ends and key" if self._key else "ends"
            remedy = "Keep one row, or give a --key that tells them apart."
            return f"{place} has the same {same}, but differs in '{column}'. {remedy}"
        return f"{place} has the same key, but differs in '{column}'. Keep one row, or choose a --key that is unique."


def _identities(part: Part, keys: list[list[Any]]) -> list[Identity | None]:
    return [None if ends is None else (*ends, *key) for ends, key in zip(part.ends, _rows(keys), strict=False)]


def _rows(columns: list[list[Any]]) -> Iterator[tuple[Any, ...]]:
    """Without columns, as many empty rows as anyone asks for."""
    return zip(*columns, strict=True) if columns else repeat(())


def _text(value: object) -> str:
    return value.iso if isinstance(value, Temporal) else str(value)
