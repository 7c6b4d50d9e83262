"""Whether a result is grouped numbers, and which chart suits it. The page draws it from the rows."""

import datetime as dt
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from ontology_tools.language.english import words

Rows = list[dict[str, Any]]
_MOST_GROUPINGS = 2
_MOST_SERIES = 8
"""More could not be told apart by colour."""
_IDENTIFYING = {"id", "key", "code", "zip"}
_CALENDAR = {"year", "quarter", "month", "week", "day", "hour"}
_YEARS = range(1000, 3000)


def chart_of(rows: Rows, columns: list[str]) -> dict[str, Any] | None:
    """`groups` and `measures` are columns, and `series` is the group that gives the colours.

    A line also has the group that it runs `along`, and each row's place on it, from 0 to 1.
    """
    values = {column: [row.get(column) for row in rows] for column in columns}
    measures = [column for column in columns if _is_measure(column, values[column])]
    if measures == columns:  # such as a rating, and how often it was given
        measures = measures[1:] if measures and _are_whole(values[columns[0]]) else []
    groups = [column for column in columns if column not in measures]
    if not measures or not _are_groups([values[column] for column in groups]):
        return None
    chart = {"groups": groups, "measures": measures}
    for along in groups:
        others = [column for column in groups if column != along]
        places = _places(along, values[along])
        has_few_lines = all(_is_series(values[column]) for column in others)
        if places and has_few_lines and not _is_ranking(places, [values[column] for column in measures]):
            return chart | {"kind": "line", "series": next(iter(others), None), "along": along, "places": places}
    series = groups[1] if groups[1:] and _is_series(values[groups[1]]) else None
    return chart | {"kind": "bars", "series": series}


def _is_measure(column: str, values: list[Any]) -> bool:
    held = [value for value in values if value is not None]
    are_numbers = bool(held) and all(type(value) in (int, float) for value in held)
    name = words(column).split()
    is_identifying = bool(name) and name[-1] in _IDENTIFYING and "(" not in column
    return are_numbers and not is_identifying and not _is_calendar_number(column, held)


def _is_calendar_number(column: str, values: list[Any]) -> bool:
    """Such as `year(placed)`, `month` or `birth_year`, but not `orders_this_year`."""
    if not _are_whole(values):
        return False
    is_year = "year" in column.lower() and all(value in _YEARS for value in values if value is not None)
    return is_year or column.lower() in _CALENDAR


def _are_whole(values: list[Any]) -> bool:
    return all(type(value) is int for value in values if value is not None)


def _are_groups(columns: list[list[Any]]) -> bool:
    """One or two columns of plain values, which tell each of several rows from the others."""
    keys = list(zip(*columns, strict=True))
    if len(columns) > _MOST_GROUPINGS or any(isinstance(value, list | dict) for key in keys for value in key):
        return False
    return len(set(keys)) == len(keys) > 1


def _is_series(values: list[Any]) -> bool:
    return len(set(values)) <= min(_MOST_SERIES, len(values) - 1)


def _places(column: str, values: list[Any]) -> list[float | None] | None:
    """None unless the values are times. A row without one has no place."""
    held = {value for value in values if value is not None}
    try:
        times = {value: value if _is_calendar_number(column, [value]) else _seconds(value) for value in held}
    except (TypeError, ValueError):
        return None
    if len(set(times.values())) < 2:
        return None
    first, last = min(times.values()), max(times.values())
    return [None if value is None else (times[value] - first) / (last - first) for value in values]


def _seconds(text: str) -> float:
    """Of a quarter, a month, a day or a moment."""
    quarter = re.fullmatch(r"(\d{4})-Q([1-4])", text)
    if quarter:
        text = f"{quarter[1]}-{int(quarter[2]) * 3 - 2:02}"
    if not re.match(r"\d{4}-\d\d", text):
        raise ValueError(text)
    moment = dt.datetime.fromisoformat(f"{text}-01" if len(text) == len("2025-03") else text.partition("[")[0])
    return moment.replace(tzinfo=moment.tzinfo or dt.UTC).timestamp()


def _is_ranking(places: list[float | None], measures: list[list[Any]]) -> bool:
    """The best five months are no trend: a line through them would hide the others."""
    return not _is_sorted(places) and any(_is_sorted(values) and len(set(values)) > 1 for values in measures)


def _is_sorted(values: Sequence[float | None]) -> bool:
    steps = list(pairwise(value for value in values if value is not None))
    return all(a <= b for a, b in steps) or all(a >= b for a, b in steps)
