"""What a header cell says. `neo4j-admin import` and Neptune put a type or a role in it, as in `born:date` or `:ID`."""

import re
from collections.abc import Mapping
from typing import Literal, NamedTuple

Role = Literal["property", "id", "labels", "start", "end", "type", "ignored"]

_ROLES: dict[str, Role] = {"id": "id", "label": "labels", "start_id": "start", "end_id": "end", "type": "type"}
_ROLES["ignore"] = "ignored"
_NEPTUNE_ROLES: dict[str, Role] = {"~id": "id", "~label": "labels", "~from": "start", "~to": "end"}
_TYPES = {
    **dict.fromkeys(("int", "long", "short", "byte"), "integer"),
    **dict.fromkeys(("float", "double"), "float"),
    **dict.fromkeys(("bool", "boolean"), "boolean"),
    **dict.fromkeys(("char", "string"), "string"),
    **{name: name for name in ("date", "datetime", "localdatetime", "time", "localtime", "duration", "point")},
}
_TYPED = re.compile(
    r"(?P<name>.*):(?P<word>\w+)(?:\((?P<group>[^()]*)\))?(?P<list>\[\])?(?:\{(?P<options>[^{}]*)\})?", re.DOTALL
)
_LINE_BREAK = re.compile(r"\s*\n\s*")


class HeaderCell(NamedTuple):
    name: str
    """Of the property."""
    type: str | None = None
    """With `[]` after it for a list."""
    role: Role = "property"
    id_space: str = ""
    options: Mapping[str, str] = {}


def header_of(cell: str) -> HeaderCell:
    if cell in _NEPTUNE_ROLES:
        return HeaderCell(cell, "string", _NEPTUNE_ROLES[cell])
    plain = HeaderCell(_LINE_BREAK.sub(" ", cell))  # a spreadsheet wraps a long header
    # The options may hold colons of their own.
    body, brace, _ = cell.partition("{")
    parts = _TYPED.fullmatch(cell) if ":" in body and (not brace or cell.endswith("}")) else None
    if parts is None:
        return plain
    name, word, options = parts["name"].replace("\\:", ":"), parts["word"].lower(), options_in(parts["options"] or "")
    if word in _TYPES and name:
        return HeaderCell(name, _TYPES[word] + (parts["list"] or ""), options=options)
    # `Customer:Type` is somebody's own name for a column, and `customer:TYPE` is not.
    if word in _ROLES and (parts["word"].isupper() or not name):
        kind = _TYPES.get(options.get("id-type", "").lower(), "string")
        return HeaderCell(name or "id", kind, _ROLES[word], parts["group"] or "", options)
    return plain


def options_in(text: str) -> dict[str, str]:
    """From `crs:WGS-84, x: 1.5`."""
    entries = (entry.partition(":") for entry in text.split(",") if entry.strip())
    return {key.strip(" '\"").lower(): value.strip(" '\"") for key, _, value in entries}
