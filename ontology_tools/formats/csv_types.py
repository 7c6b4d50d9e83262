"""From a column's text to values of one type. What could mean two things is refused, never guessed."""

import math
import re
import shlex
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from functools import cached_property
from itertools import chain, islice
from typing import Any, NamedTuple

from ontology_tools.catalog.coercion import TEMPORAL_TYPES, shown
from ontology_tools.formats import csv_dates, csv_values
from ontology_tools.formats.csv_file import Table
from ontology_tools.formats.document import FileFault
from ontology_tools.language.english import words

TYPES = ("string", "integer", "float", "boolean", *TEMPORAL_TYPES)
"""Those that cells can be recognised as."""
ALL_TYPES = (*TYPES, *csv_values.READERS)
_NO_VALUE = {"n/a", "#n/a", "na", "null", "none", "nan", "\\n", "-", "\u2013", "\u2014"}
_FLAGS = {"true": True, "false": False}
_LOOSE_FLAGS = _FLAGS | {"yes": True, "no": False, "y": True, "n": False, "t": True, "f": False, "1": True, "0": False}
_SPACES = " \xa0\u202f'\u2019"
"""Between thousands, whatever the decimal mark."""
_LONGEST_NUMBER = 400
_DRESSED_NUMBER = re.compile(r"[^\w.,]{0,4}+\d[\d.,\s]*+[^\w.,]{0,4}+")
_WHOLE = re.compile(r"-?\d++(\.0)?")
_YEAR_1950, _YEAR_2070 = 18264, 62094
_SAMPLE = 200
_ODD_CELLS_SHOWN = 3
_FEW = 20
"""One cell in so many, or fewer."""
_FLOAT_DIGITS = 19
"""As many as any program prints of a float."""


def _number_shape(mark: str, thousands: str, *, loose: bool) -> re.Pattern[str]:
    """Unless asked for a number, we take `007`, `+4930123` and `12E3` for the codes that they mostly are."""
    sign, whole = ("[-+\u2212]?", r"\d+") if loose else ("[-\u2212]?", r"0|[1-9]\d*")
    grouped = rf"[1-9]\d{{0,2}}(?P<gap>[{thousands}{_SPACES}])\d{{3}}(?:(?P=gap)\d{{3}})*"
    exponent = r"[eE][+-]?\d{1,3}" if loose else r"[eE][+-]\d{1,3}"
    fraction = rf"[{mark}]\d+(?:[eE][+-]?\d{{1,3}})?"
    return re.compile(rf"{sign}(?=[{mark}]?\d)(?:{whole}|{grouped})?(?P<part>{fraction}|{exponent})?", re.ASCII)


_SHAPES = {
    (mark, loose): _number_shape(mark, thousands, loose=loose)
    for mark, thousands in (".,", ",.")
    for loose in (False, True)
}
_PLAIN = {mark: str.maketrans(f"{mark}\u2212", ".-", thousands + _SPACES) for mark, thousands in (".,", ",.")}


class Spelling(NamedTuple):
    """How a file writes things: what the user has said, and what the whole file shows."""

    decimal: str | None = None
    date_format: str | None = None
    marks_shown: frozenset[str] = frozenset()
    """The decimal marks that the file's own columns show."""
    is_all_text: bool = False
    """A column is text unless its header says otherwise."""


class Typed(NamedTuple):
    type: str
    values: list[Any]
    """One for each row. None where it is absent."""
    note: str | None = None


class Misfit(FileFault):
    """A cell is not of the type that was asked for."""


class Column:
    def __init__(self, table: Table, name: str, spelling: Spelling, options: Mapping[str, str] = {}) -> None:
        """`options` are those of a typed header."""
        self.name, self.cells = name, table.columns[name]
        self._table, self._spelling, self._options = table, spelling, options

    def inferred(self, *, is_key: bool = False) -> Typed:
        """The narrowest type that all cells fit. A key is never a float, or `1.1` and `1.10` would be one node."""
        if self._spelling.is_all_text:
            return self.read_as("string")
        if self._filled and not (is_key and self._markers):
            if all(cell.lower() in _FLAGS for cell in self._filled):
                return self.read_as("boolean")
            may_be_numbers = not is_key or all(map(_WHOLE.fullmatch, self._filled))
            if may_be_numbers and (numbers := self._numbers(loose=False)):
                if typed := self._as_numbers(numbers, is_key):
                    return typed
            elif days := self._days():
                typed = self._temporals(self._kind_of_time(), days)
                has_time = self._why_wider(typed.type, lambda cell: self._stamps[cell].nanoseconds is not None)
                return typed._replace(note=_notes(typed.note, has_time))
        return Typed("string", [cell or None for cell in self.cells], _notes(self._why_text(), self._kept_markers()))

    def _as_numbers(self, numbers: Mapping[str, tuple[Decimal, bool]], is_key: bool) -> Typed | None:
        """None if some cell would be rounded."""
        kind = "float" if not is_key and any(is_float for _, is_float in numbers.values()) else "integer"
        values = {cell: _exact(number, is_float, kind) for cell, (number, is_float) in numbers.items()}
        if None in values.values():
            return None
        typed = self._typed(kind, values)
        has_fraction = self._why_wider(kind, lambda cell: numbers[cell][1]) if kind == "float" else None
        return typed._replace(
            note=_notes(typed.note, self._merged_spellings(values), has_fraction, self._serials(values))
        )

    def _serials(self, values: Mapping[str, Any]) -> str | None:
        """A note on dates that a spreadsheet has saved as its count of days."""
        if {"date", "day"}.isdisjoint(words(self.name).split()):
            return None
        if not all(_YEAR_1950 <= value <= _YEAR_2070 for value in values.values()):
            return None
        return f"Column '{self.name}' may hold a spreadsheet's serial numbers. If so, format it as dates first."

    def clear_mark(self) -> str | None:
        """The decimal mark, if the column is numbers that have a point or a comma and that only one mark can read."""
        marks = [mark for mark in ".," if all(_shape(cell, mark, loose=False) for cell in self._filled)]
        is_telling = len(marks) == 1 and any("." in cell or "," in cell for cell in self._filled)
        return marks[0] if is_telling else None

    def _merged_spellings(self, values: Mapping[str, Any]) -> str | None:
        """A note on `3.1` beside `3.10`, which are mostly one price, but may be two versions."""
        for cell in values:
            if "." in cell and cell.endswith("0") and (short := cell.rstrip("0")) in values:
                remedy = f"If they differ, as versions do, pass --type {self.name}=string."
                return f"In column '{self.name}', {short} and {cell} were taken for one number. {remedy}"
        return None

    def read_as(self, kind: str, *, loose: bool = True) -> Typed:
        """Raises a Misfit that names the first cell of another type. `007` is a number only if `loose`."""
        if kind == "string":
            return Typed(kind, [cell or None for cell in self.cells])
        if kind.endswith("[]"):
            return self._lists(kind)
        if kind in csv_values.READERS:
            return self._typed(kind, {cell: csv_values.READERS[kind](cell, self._options) for cell in self._filled})
        if kind == "datetime" and ("timezone" in self._options or any("[" in cell for cell in self._filled)):
            return self._typed(kind, {cell: csv_values.zoned_datetime(cell, self._options) for cell in self._filled})
        if kind == "boolean":
            return self._typed(kind, {cell: _LOOSE_FLAGS.get(cell.lower()) for cell in self._filled})
        if kind in TEMPORAL_TYPES:
            return self._temporals(kind, self._days() or self._some_days())
        numbers = self._numbers(loose=loose, whole=kind == "integer") or self._some_numbers(loose)
        return self._typed(kind, {cell: _exact(*number, kind) for cell, number in numbers.items()})

    def _lists(self, kind: str) -> Typed:
        """The items of all cells are read as one column."""
        lists = list(map(csv_values.items_in, self.cells))
        lines = [line for line, items in zip(self._table.lines, lists, strict=True) for _ in items]
        flat = self._table._replace(columns={self.name: list(chain.from_iterable(lists))}, lines=lines)
        values = Column(flat, self.name, self._spelling, self._options).read_as(kind.removesuffix("[]")).values
        if None in values:
            raise Misfit(lines[values.index(None)], f"A list in column '{self.name}' has an item without a value.")
        read = iter(values)
        return Typed(kind, [list(islice(read, len(items))) or None for items in lists])

    @cached_property
    def _markers(self) -> set[str]:
        return set(filter(looks_missing, set(self.cells)))

    @cached_property
    def _filled(self) -> list[str]:
        """Each different cell that has a value, in the file's order."""
        return [cell for cell in dict.fromkeys(self.cells) if cell and cell not in self._markers]

    def _typed(self, kind: str, values: Mapping[str, Any]) -> Typed:
        for cell in self._filled:
            if values.get(cell) is None:
                raise self._fault(cell, f"is not {'an' if kind == 'integer' else 'a'} {kind}.", Misfit)
        markers = ", ".join(map(shown, sorted(self._markers)))
        note = f"In column '{self.name}', {markers} was taken for an empty cell." if markers else None
        return Typed(kind, list(map(values.get, self.cells)), note)

    def _fault(self, cell: str, problem: str, kind: type[FileFault] = FileFault) -> FileFault:
        return kind(self._table.lines[self.cells.index(cell)], f"{shown(cell)} in column '{self.name}' {problem}")

    def _ambiguous(self, cell: str, problem: str) -> FileFault:
        return self._fault(cell, f"{problem}, or keep it as text with --type {self.name}=string.")

    def _numbers(self, *, loose: bool, whole: bool = False) -> dict[str, tuple[Decimal, bool]] | None:
        """Each cell's number and whether it is written as a float, if the column is numbers."""
        given, delimiter = self._spelling.decimal, self._table.delimiter
        marks = [mark for mark in given or ".," if all(_shape(cell, mark, loose) for cell in self._filled)]
        if not marks:
            return None
        shown_elsewhere = self._spelling.marks_shown
        if len(marks) == 2 and len(shown_elsewhere) == 1:  # a file has one decimal mark
            (given,) = marks = list(shown_elsewhere)
        numbers = {cell: _number(cell, marks[0], loose) for cell in self._filled}
        odd = None if given else next((cell for cell in self._filled if not cell.lstrip("-+").isdigit()), None)
        if odd is None:
            return numbers
        with_comma = next((cell for cell in self._filled if "," in cell), None)
        has_floats = any(is_float for _, is_float in numbers.values())
        may_be_european = delimiter == ";" or "," in shown_elsewhere
        if len(marks) == 2 and (with_comma or (may_be_european and any("." in cell for cell in self._filled))):
            if not whole or has_floats or may_be_european:
                cell = with_comma or next(cell for cell in self._filled if "." in cell)
                problem = (
                    "may have a decimal mark or a thousands separator. Give the mark, as --decimal . or --decimal ,"
                )
                raise self._ambiguous(cell, problem)
        elif not loose and marks == [","] and with_comma and delimiter == ",":
            raise self._ambiguous(with_comma, "may be a number with a decimal comma. If so pass --decimal ,")
        elif not loose and not has_floats and marks != ["."] and any(set(cell) & set(". ") for cell in self._filled):
            raise self._ambiguous(odd, f"may be a number in groups of three. If so pass --type {self.name}=integer")
        return numbers

    def _some_numbers(self, loose: bool) -> dict[str, tuple[Decimal, bool]]:
        """Those cells that are numbers, so that the first of the others can be named."""
        fitting = {
            mark: [cell for cell in self._filled if _shape(cell, mark, loose)]
            for mark in self._spelling.decimal or ".,"
        }
        mark = max(fitting, key=lambda each: len(fitting[each]))
        return {cell: _number(cell, mark, loose) for cell in fitting[mark]}

    @cached_property
    def _stamps(self) -> dict[str, csv_dates.Stamp]:
        return {cell: csv_dates.stamp_of(cell) for cell in self._filled}

    def _is_date(self, cell: str) -> bool:
        return csv_dates.is_day(csv_dates.stamp_of(cell).day, self._date_formats)

    @property
    def _date_formats(self) -> tuple[str, ...]:
        return (self._spelling.date_format,) if self._spelling.date_format else ()

    def _days(self) -> dict[str, Any] | None:
        """The date of each day that the cells spell, if the column is dates."""
        if not self._filled or not self._is_date(self._filled[0]):
            return None
        days = [stamp.day for stamp in self._stamps.values()]
        found = csv_dates.readings(days, self._date_formats) or csv_dates.readings(days, csv_dates.FORMATS)
        if len(found) == 1:
            return next(iter(found.values()))
        if found:
            one, other, *_ = found.values()
            cell = next(cell for cell, stamp in self._stamps.items() if one[stamp.day] != other[stamp.day])
            problem = "may have the day or the month first"
        elif found := csv_dates.readings(days, csv_dates.SHORT_YEAR_FORMATS):
            cell, problem = self._filled[0], "may be a date without its century"
        else:
            return None
        options = " or ".join(f"'{form}'" for form in found)
        raise self._ambiguous(cell, f"{problem}. Pass --date-format {options}")

    def _some_days(self) -> dict[str, Any]:
        """The days up to the first that does not follow the column's spelling, so that it can be named."""
        best: dict[str, Any] = {}
        for form in self._date_formats or csv_dates.FORMATS:
            days = {}
            for stamp in self._stamps.values():
                if not (day := csv_dates.day_of(stamp.day, form)):
                    break
                days[stamp.day] = day
            best = max(best, days, key=len)
        return best

    def _kind_of_time(self) -> str:
        local = [cell for cell, stamp in self._stamps.items() if stamp.offset is None]
        if not local:
            return "datetime"
        if len(local) < len(self._stamps):
            problem = f"has no UTC offset, though others do. Take it for UTC with --type {self.name}=datetime"
            raise self._ambiguous(local[0], problem)
        return "date" if all(stamp.nanoseconds is None for stamp in self._stamps.values()) else "localdatetime"

    def _temporals(self, kind: str, days: Mapping[str, Any]) -> Typed:
        stamps = ((cell, stamp) for cell, stamp in self._stamps.items() if stamp.day in days)
        return self._typed(kind, {cell: csv_dates.temporal(stamp, days[stamp.day], kind) for cell, stamp in stamps})

    def _why_text(self) -> str | None:
        """A note, if most cells are numbers, dates or booleans and a few make the column text."""
        step = max(1, len(self.cells) // _SAMPLE)
        sample = [cell for cell in self.cells[::step] if cell and cell not in self._markers]
        tests: dict[str, Callable[[str], object]] = {
            "a date like the others": self._is_date,
            "true or false": lambda cell: cell.lower() in _FLAGS,
            "a plain number": lambda cell: any(_shape(cell, mark, loose=False) for mark in ".,"),
        }
        for what, fits in tests.items():
            if sample and 2 * sum(map(bool, map(fits, sample))) >= len(sample):
                misfits = (cell for cell in dict.fromkeys(self.cells) if cell and not fits(cell))
                return (
                    self._because_of(list(islice(misfits, _ODD_CELLS_SHOWN)), f"not {what}", "text")
                    or self._why_mixed()
                )
        if sample and 2 * sum(bool(_DRESSED_NUMBER.fullmatch(cell)) for cell in sample) > len(sample):
            dressed = (cell for cell in self._filled if not any(_shape(cell, mark, loose=True) for mark in ".,"))
            return self._because_of(list(islice(dressed, 1)), "not a plain number", "text")
        return None

    def _why_mixed(self) -> str | None:
        """For cells that are each a number or a date, though no one spelling reads them all."""
        try:
            self.read_as("date" if self._is_date(self._filled[0]) else "float")
        except FileFault as fault:
            return f"Line {fault.line}: {fault.problem.rstrip('.')} like the others. So the column is text."
        return None

    def _why_wider(self, kind: str, is_wide: Callable[[str], object]) -> str | None:
        """A note, if a handful of cells give the column a wider type than all the others need."""
        wide = set(filter(is_wide, self._filled))
        count = sum(cell in wide for cell in self.cells)
        if count * _FEW > sum(map(bool, self.cells)):
            return None
        return self._because_of([cell for cell in self._filled if cell in wide][:1], "unlike the others", kind)

    def _because_of(self, cells: list[str], problem: str, kind: str) -> str | None:
        if not cells:
            return None
        first, *others = (self._fault(cell, f"is {problem}") for cell in cells)
        more = "".join(
            f", nor is {shown(cell)} on line {fault.line}" for cell, fault in zip(cells[1:], others, strict=True)
        )
        return f"Line {first.line}: {first.problem}{more}. So the column is {kind}."

    def _kept_markers(self) -> str | None:
        if not self._markers:
            return None
        remedy = f"If it means no value, pass --missing {shlex.quote(min(self._markers))}."
        texts = ", ".join(map(shown, sorted(self._markers)))
        return f"In column '{self.name}', {texts} was kept as text. {remedy}"


def decimal_marks(columns: Iterable[Column]) -> frozenset[str]:
    """Those that these columns, which are all of one file, show beyond doubt."""
    return frozenset(mark for column in columns if (mark := column.clear_mark()))


def _notes(*notes: str | None) -> str | None:
    return " ".join(filter(None, notes)) or None


def looks_missing(cell: str) -> bool:
    return cell.lower() in _NO_VALUE


def _shape(cell: str, mark: str, loose: bool) -> re.Match[str] | None:
    return _SHAPES[mark, loose].fullmatch(cell) if len(cell) <= _LONGEST_NUMBER else None


def _number(cell: str, mark: str, loose: bool) -> tuple[Decimal, bool]:
    shape = _shape(cell, mark, loose)
    return Decimal(cell.translate(_PLAIN[mark])), bool(shape and shape["part"])


def _exact(number: Decimal, is_float: bool, kind: str) -> float | None:
    """None where the type cannot hold it: an identifier of 20 digits must not be rounded."""
    if kind == "integer":
        return int(number) if -(2**63) <= number < 2**63 and number == number.to_integral_value() else None
    value = float(number)
    is_rounded = len(number.normalize().as_tuple().digits) > _FLOAT_DIGITS if is_float else value != number
    return value if math.isfinite(value) and not is_rounded else None
