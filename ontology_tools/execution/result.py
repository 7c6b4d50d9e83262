"""What a call returns: plain JSON rows, and text for a model."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ontology_tools.backends.protocol import Rows
from ontology_tools.catalog.json_values import json_value
from ontology_tools.catalog.tool import Confidence
from ontology_tools.execution import rendering
from ontology_tools.language.english import listed

_DEEDS = {
    "nodes_created": ("created", "node", "nodes"),
    "relationships_created": ("created", "relationship", "relationships"),
    "properties_set": ("set", "property", "properties"),
    "labels_added": ("added", "label", "labels"),
    "labels_removed": ("removed", "label", "labels"),
    "nodes_deleted": ("deleted", "node", "nodes"),
    "relationships_deleted": ("deleted", "relationship", "relationships"),
}
_LARGEST_EXACT = 2**53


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
    compact: bool = field(default=False, repr=False)
    """Its text is a table."""

    @cached_property
    def text(self) -> str:
        """The rows, and then the remarks."""
        render = rendering.table if self.compact else rendering.lines
        lines = [self.prose] if self.prose and self.rows else render(self.rows)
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
        if self.compact:
            shown["rows"] = _exact_in_any_client(self.rows)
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


def _size(value: object) -> int:
    return len(rendering.to_json(value).encode(errors="replace"))


def _exact_in_any_client(value: Any) -> Any:
    """JavaScript reads every number as a double, and so would change a long id."""
    if isinstance(value, dict):
        return {key: _exact_in_any_client(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_exact_in_any_client, value))
    return str(value) if isinstance(value, int) and abs(value) > _LARGEST_EXACT else value
