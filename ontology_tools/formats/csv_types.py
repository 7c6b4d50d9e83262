"""From a column's text to values of one type. What could mean two things is refused, never guessed."""

import math
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from ontology_tools.catalog.coercion import TEMPORAL_TYPES, shown
from ontology_tools.formats import csv_dates
from ontology_tools.formats.csv_file import Table
from ontology_tools.formats.document import FileFault

TYPES = ("string", "integer", "float", "boolean", *TEMPORAL_TYPES)
_NO_VALUE = {"n/a", "#n/a", "na", "null", "none", "nan", "\\n", "-", "\u2013", "\u2014"}
_FLAGS = {"true": True, "false": False}
_LOOSE_FLAGS = _FLAGS | {"yes": True, "no": False, "y": True, "n": False, "t": True, "f": False, "1": True, "0": False}
_SPACES = " \xa0\u202f'\u2019"
"""Between thousands, whatever the decimal mark."""
_LONGEST_NUMBER = 400
_DRESSED_NUMBER = re.compile(r"[^\w.,]{0,4}+\d[\d.,\s]*+[^\w.,]{0,4}+")
_WHOLE = re.compile(r"-?\d++(\.0)?")
_SAMPLE = 50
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
    """What the user has said about how the file writes things."""

    decimal: str | None = None
    date_format: str | None = None


class Typed(NamedTuple):
    type: str
    values: list[Any]
    """One for each row. None where it is absent."""
    note: str | None = None


class Misfit(FileFault):
    """A cell is not of the type that was asked for."""


class Column:
    def __init__(self, table: Table, name: str, spelling: Spelling) -> None:
        self.name, self.cells, self._table, self._spelling = name, table.columns[name], table, spelling

    def inferred(self, *, is_key: bool = False) -> Typed:
        """The narrowest type that all cells fit. A key is never a float, or `1.1` and `1.10` would be one node."""
        if self._filled and not (is_key and self._markers):
            if all(cell.lower() in _FLAGS for cell in self._filled):
                return self.read_as("boolean")
            may_be_numbers = not is_key or all(map(_WHOLE.fullmatch, self._filled))
            numbers = self._numbers(loose=False) if may_be_numbers else None
            if numbers:
                kind = "float" if not is_key and any(is_float for _, is_float in numbers.values()) else "integer"
                values = {cell: _exact(number, is_float, kind) for cell, (number, is_float) in numbers.items()}
                if None not in values.values():
                    typed = self._typed(kind, values)
                    notes = filter(None, (typed.note, self._merged_spellings(values)))
                    return typed._replace(note=" ".join(notes) or None)
            elif days := self._days():
                return self._temporals(self._kind_of_time(), days)
        return Typed("string", [cell or None for cell in self.cells], self._why_text())

    def _merged_spellings(self, values: Mapping[str, Any]) -> str | None:
        """A note on `3.1` beside `3.10`, which are mostly one price, but may be two versions."""
        for cell in values:
            short = cell.rstrip("0")
            if "." in cell and short != cell and short in values:
                remedy = f"If they differ, as versions do, pass --type {self.name}=string."
                return f"In column '{self.name}', {short} and {cell} were taken for one number. {remedy}"
        return None

    def read_as(self, kind: str, *, loose: bool = True) -> Typed:
        """Raises a Misfit that names the first cell of another type. `007` is a number only if `loose`."""
        if kind == "string":
            return Typed(kind, [cell or None for cell in self.cells])
        if kind == "boolean":
            return self._typed(kind, {cell: _LOOSE_FLAGS.get(cell.lower()) for cell in self._filled})
        if kind in TEMPORAL_TYPES:
            return self._temporals(kind, self._days() or self._some_days())
        numbers = self._numbers(loose=loose, whole=kind == "integer") or self._some_numbers(loose)
        return self._typed(kind, {cell: _exact(*number, kind) for cell, number in numbers.items()})

    @cached_property
    def _markers(self) -> set[str]:
        return {cell for cell in set(self.cells) if cell.lower() in _NO_VALUE}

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
        numbers = {cell: _number(cell, marks[0], loose) for cell in self._filled}
        odd = None if given else next((cell for cell in self._filled if not cell.lstrip("-+").isdigit()), None)
        if odd is None:
            return numbers
        with_comma = next((cell for cell in self._filled if "," in cell), None)
        has_floats = any(is_float for _, is_float in numbers.values())
        if len(marks) == 2 and (with_comma or (delimiter == ";" and any("." in cell for cell in self._filled))):
            if not whole or has_floats or delimiter == ";":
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
                day = csv_dates.day_of(stamp.day, form)
                if not day:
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
        """A note, if a reader would have taken the column for numbers or dates."""
        sample = self._filled[:_SAMPLE]

        def mostly(test: Callable[[str], object]) -> bool:
            return 2 * sum(bool(test(cell)) for cell in sample) > len(sample)

        kind = "date" if mostly(self._is_date) else "float" if mostly(_DRESSED_NUMBER.fullmatch) else None
        try:
            if kind:
                self.read_as(kind)
        except FileFault as fault:
            reason = fault.problem.replace("a float.", "a plain number.").replace("a date.", "a date like the others.")
            return f"Line {fault.line}: {reason} So the column is text."
        return None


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
