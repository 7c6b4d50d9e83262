"""Rows as the text that a model reads. A value is quoted wherever it could be taken for another."""

import json
import re
from typing import Any

from ontology_tools.catalog.json_values import Drawn

Row = dict[str, Any]
_LIKE_JSON = r"""^$|^[\s"\[{]|\s$|^(null|true|false|-?\d+(\.\d+)?([eE][+-]?\d+)?)$"""
_AMBIGUOUS_IN_A_LINE = re.compile(rf"{_LIKE_JSON}|,|: |:$")
_AMBIGUOUS_IN_A_TABLE = re.compile(rf"{_LIKE_JSON}|\||^\([:{{)]")
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
to_json = json.JSONEncoder(ensure_ascii=False).encode


def lines(rows: list[Row]) -> list[str]:
    """One `column: value, column: value` line a row."""

    def cell(value: object) -> str:
        return _cell(value, _AMBIGUOUS_IN_A_LINE)

    return [", ".join(f"{cell(key)}: {cell(value)}" for key, value in row.items()) for row in rows]


def table(rows: list[Row]) -> list[str]:
    """The names of the columns, and then the values of each row."""
    columns = list(dict.fromkeys(key for row in rows for key in row))
    cells: list[list[Any]] = [columns, *([row.get(column) for column in columns] for row in rows)] if rows else []
    return ["|".join(_cell(value, _AMBIGUOUS_IN_A_TABLE) for value in row) for row in cells]


def _cell(value: object, ambiguous: re.Pattern[str]) -> str:
    if isinstance(value, str) and value.isprintable() and not ambiguous.search(value):
        return value
    return inline(value)


def inline(value: object) -> str:
    """JSON on one line, but for the nodes, relationships and paths of a compact result."""
    match value:
        case Drawn():
            return value.pattern
        case list():
            return f"[{', '.join(map(inline, value))}]"
        case dict():
            return "{" + ", ".join(f"{inline(str(key))}: {inline(item)}" for key, item in value.items()) + "}"
    return to_json(value).translate(_LINE_BREAKS)
