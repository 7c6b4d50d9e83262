"""Which column of a table is its key, and which point to the key of another."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from ontology_tools.data import keys
from ontology_tools.formats.csv_file import Table
from ontology_tools.formats.csv_types import looks_missing
from ontology_tools.language.english import folded, singular, words

_CANDIDATES_SHOWN = 3
_COLUMNS_PAIRED = 6
_OF_ONES_OWN_KIND = {"parent", "manager", "boss", "supervisor", "reports"}
_POINTING = {"to", "by", "via", "of", "from"}


class Pointer(NamedTuple):
    column: str
    target: "Export"
    doubt: str | None = None
    """Why it is only a suggestion."""


@dataclass(eq=False)
class Export:
    """One file."""

    file: Path
    label: str
    table: Table
    key: tuple[str, ...] = ()
    pointers: list[Pointer] = field(default_factory=list)

    @cached_property
    def values(self) -> dict[str, set[str]]:
        """By column. A spreadsheet writes the ids of a column with gaps as `3.0`."""
        columns = self.table.columns.items()
        return {name: {cell.removesuffix(".0") for cell in set(cells) if cell} for name, cells in columns}

    @property
    def sure(self) -> list[Pointer]:
        return [pointer for pointer in self.pointers if pointer.doubt is None]

    def tells_rows_apart(self, *columns: str, unless_equal: bool = False) -> bool:
        cells = [self.table.columns[name] for name in columns]
        rows = set(zip(*self.table.columns.values(), strict=True)) if unless_equal else self.table.lines
        return all(map(all, cells)) and len(set(zip(*cells, strict=True))) == len(rows)


def named_key(export: Export) -> tuple[str, ...]:
    """A column that sounds like this table's key, and is one."""
    ranked = sorted(export.table.columns, key=lambda name: keys.rank(export.label, name))
    telling = [name for name in ranked if keys.sounds_like_key(export.label, name)]
    return next(((name,) for name in telling if export.tells_rows_apart(name, unless_equal=True)), ())


def other_key(export: Export) -> tuple[str, ...]:
    """The fewest columns that tell its rows apart. A measure that happens to is no key."""
    pointing = [pointer.column for pointer in export.sure]
    names = [name for name in export.table.columns if name in pointing or not _has_fractions(export.values[name])]
    coded = [name for name in names if name not in pointing and (keys.is_code(name) or name == names[0])]
    likely = list(dict.fromkeys([*pointing, *coded, *names]))[:_COLUMNS_PAIRED]
    options = [*((name,) for name in coded), tuple(pointing), *combinations(likely, 2), *combinations(likely, 3)]
    return next((key for key in options if key and export.tells_rows_apart(*key)), ())


def pointers_of(export: Export, exports: list[Export]) -> Iterator[Pointer]:
    """Small integers match any table, so a column's name must agree with its values."""
    for column, all_values in export.values.items():
        values = {value for value in all_values if not looks_missing(value)}
        targets = [each for each in exports if len(each.key) == 1 and (each, column) != (export, each.key[0])]
        shares = {each: len(values & each.values[each.key[0]]) / len(values) for each in targets} if values else {}
        holding = sorted((each for each in shares if shares[each] == 1), key=lambda each: len(each.table.lines))
        named = [each for each in shares if _names(column, export, each)]
        named = [each for each in named if len(each.label) == max(len(other.label) for other in named)]
        is_own_key = (column,) == export.key
        if len(named) == 1 and named[0] in holding:
            yield Pointer(column, named[0])
        elif len(named) == 1 and shares[named[0]] and not is_own_key:
            (target,) = named
            example = min(values - target.values[target.key[0]])
            yield Pointer(column, target, f"{target.file.name} lacks some of its values, such as {example[:40]}")
        elif is_own_key:
            continue
        elif len(holding) == 1 and _are_distinctive(values) and keys.is_code(holding[0].key[0]):
            yield Pointer(column, holding[0])
        elif keys.is_code(column) or words(column).split()[-1] in _POINTING or _are_distinctive(values):
            likely = [each for each in holding if each in named] or holding
            yield from (Pointer(column, each, "Only its values fit") for each in likely[:_CANDIDATES_SHOWN])


def _names(column: str, export: Export, target: Export) -> bool:
    """`ArtistId`, `artist` and `main_artist_code` all name an Artist."""
    parts, label, key = words(column).split(), folded(target.label), target.key[0]
    if target is export and _OF_ONES_OWN_KIND.intersection(parts):
        return "" in export.table.columns[column]  # a hierarchy has a top, and a department's manager is no department
    if parts[1:] and (keys.is_code(column) or parts[-1] == words(key).split()[-1]):
        parts.pop()
    elif folded(column) not in (label, label + "id") and not _is_text(export.values[column]):
        return False  # as `units_on_order` or `total_orders`, which are counts
    endings = {folded(singular(" ".join(parts[start:]))) for start in range(len(parts))}
    is_particular = len(words(key).split()) > 1 or not (keys.is_code(key) or keys.is_name(key))
    return bool(endings & {label, label + "id"}) or (
        is_particular and folded(column) == folded(key) and (column,) != export.key
    )


def _is_text(values: set[str]) -> bool:
    return not all(value.lstrip("-").replace(".", "", 1).isdigit() for value in values)


def _are_distinctive(values: set[str]) -> bool:
    return len(values) >= 3 and _is_text(values) and min(map(len, values)) >= 3


def _has_fractions(values: set[str]) -> bool:
    return not _is_text(values) and any("." in value for value in values)
