"""What a call returns: plain JSON rows, and text for a model."""

import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ontology_tools.catalog.json_values import json_value
from ontology_tools.catalog.tool import Confidence

_AS_THEY_ARE = frozenset({type(None), bool, int, str})
_AMBIGUOUS = re.compile(r"""^$|^[\s"\[{]|\s$|,|: |:$|^(null|true|false|-?\d+(\.\d+)?([eE][+-]?\d+)?)$""")
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
_to_json = json.JSONEncoder(ensure_ascii=False).encode


@dataclass(frozen=True)
class Result:
    rows: list[dict[str, Any]]
    truncated: bool = False
    confidence: Confidence = "EXTRACTED"
    provenance: dict[str, Any] = field(default_factory=dict)
    tool: str | None = None
    """None for the owner's own query."""
    notes: tuple[str, ...] = ()
    """Such as that the tool is deprecated."""
    prose: str | None = field(default=None, repr=False)
    """Stands for the rows in `text`: a handler's own text, or word of a write that returned nothing."""

    wrote: bool = field(default=False, repr=False)
    """It comes from a write, which must not be repeated to see more of its rows."""

    @cached_property
    def text(self) -> str:
        """One `column: value, column: value` line a row."""
        lines = [", ".join(f"{_cell(key)}: {_cell(value)}" for key, value in row.items()) for row in self.rows]
        if self.prose:
            lines = [self.prose]
        elif not lines and not self.truncated:
            lines = ["No results found."]
        lines += self.notes
        if self.truncated and self.wrote:
            lines.append("Truncated: not all rows are shown. The whole write was applied, so do not repeat it.")
        elif self.truncated:
            count = len(self.rows)
            kept = "the start is" if self.prose else f"the first {count} rows are" if count > 1 else "the first row is"
            lines.append(
                f"Truncated: only {kept} shown. Narrow the request to see the rest."
                if count
                else "Truncated: the first row alone is over the size limit, so none is shown. Ask for less."
            )
        return "\n".join(lines)

    def as_dict(self) -> dict[str, Any]:
        keys = ("tool", "rows", "truncated", "confidence", "provenance")
        return {key: getattr(self, key) for key in keys} | ({"notes": list(self.notes)} if self.notes else {})


def plain_rows(rows: list[dict[str, Any]], max_bytes: int | None = None) -> tuple[list[dict[str, Any]], bool]:
    """The rows as JSON values, as many whole ones as fit, and whether any were cut."""
    plain = [{key: v if type(v) in _AS_THEY_ARE else json_value(v) for key, v in row.items()} for row in rows]
    if max_bytes is None or _size(plain) <= max_bytes:
        return plain, False
    used = 0
    for count, row in enumerate(plain):
        if (used := used + _size(row) + len(", ")) > max_bytes:
            return plain[:count], True
    return plain, False


def _size(value: object) -> int:
    return len(_to_json(value).encode(errors="replace"))


def _cell(value: object) -> str:
    if isinstance(value, str) and value.isprintable() and not _AMBIGUOUS.search(value):
        return value
    return _to_json(value).translate(_LINE_BREAKS)
