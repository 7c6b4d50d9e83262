"""What a call returns: plain JSON rows, and text for a model."""

import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ontology_tools.backends.protocol import Rows
from ontology_tools.catalog.json_values import json_value
from ontology_tools.catalog.tool import Confidence
from ontology_tools.language.english import listed

_AMBIGUOUS = re.compile(r"""^$|^[\s"\[{]|\s$|,|: |:$|^(null|true|false|-?\d+(\.\d+)?([eE][+-]?\d+)?)$""")
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
_DEEDS = {
    "nodes_created": ("created", "node", "nodes"),
    "relationships_created": ("created", "relationship", "relationships"),
    "properties_set": ("set", "property", "properties"),
    "labels_added": ("added", "label", "labels"),
    "labels_removed": ("removed", "label", "labels"),
    "nodes_deleted": ("deleted", "node", "nodes"),
    "relationships_deleted": ("deleted", "relationship", "relationships"),
}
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
    changes: dict[str, int] | None = None
    """For a write to the graph: how much it created, set and deleted."""

    @cached_property
    def text(self) -> str:
        """One `column: value, column: value` line a row, and then the remarks."""
        lines = [self.prose] if self.prose and self.rows else list(map(_line, self.rows))
        return "\n".join([*lines, *self.remarks])

    @cached_property
    def remarks(self) -> list[str]:
        """In words, all that the rows do not say: the notes, what a write did, and that rows are missing or cut."""
        remarks = []
        if self.changes is not None:
            remarks.append(_in_words(self.changes))
        elif not self.rows and (self.prose or not self.truncated):
            remarks.append(self.prose or "No results found.")
        remarks += self.notes
        if self.truncated:
            remarks.append(self._why_cut())
        return remarks

    def as_dict(self) -> dict[str, Any]:
        shown = {key: getattr(self, key) for key in ("tool", "rows", "truncated", "confidence", "provenance")}
        if self.notes:
            shown["notes"] = list(self.notes)
        if self.changes is not None:
            shown["changes"] = self.changes
        return shown

    def _why_cut(self) -> str:
        if self.wrote:
            return "Truncated: not all rows are shown. The whole write was applied, so do not repeat it."
        count = len(self.rows)
        if not count:
            return "Truncated: the first row alone is over the size limit, so none is shown. Ask for less."
        kept = "the start is" if self.prose else f"the first {count} rows are" if count > 1 else "the first row is"
        return f"Truncated: only {kept} shown. Narrow the request to see the rest."


def changes_of(answer: Rows) -> dict[str, int] | None:
    return None if answer.counts is None else answer.counts._asdict()


def _in_words(changes: dict[str, int]) -> str:
    done = [
        f"{verb} {changes[key]:,} {one if changes[key] == 1 else many}"
        for key, (verb, one, many) in _DEEDS.items()
        if changes.get(key)
    ]
    return f"The write ran, and {listed(done) or 'changed nothing'}."


def plain_rows(rows: list[dict[str, Any]], max_bytes: int | None = None) -> tuple[list[dict[str, Any]], bool]:
    """The rows as JSON values, as many whole ones as fit, and whether any were cut."""
    plain: list[dict[str, Any]] = []
    used = 0
    for row in rows:
        shown = {key: json_value(value) for key, value in row.items()}
        if max_bytes is not None:
            used += _size(shown) + len(", ")
            if used > max_bytes:
                return plain, True
        plain.append(shown)
    return plain, False


def _line(row: dict[str, Any]) -> str:
    return ", ".join(f"{_cell(key)}: {_cell(value)}" for key, value in row.items())


def _size(value: object) -> int:
    return len(_to_json(value).encode(errors="replace"))


def _cell(value: object) -> str:
    if isinstance(value, str) and value.isprintable() and not _AMBIGUOUS.search(value):
        return value
    return _to_json(value).translate(_LINE_BREAKS)
