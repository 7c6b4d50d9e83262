"""One call, as a runner gets it, and the `Result` that it makes of an answer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ontology_tools.backends.protocol import Bounds, Cancellation, Rows
from ontology_tools.catalog.coercion import NUMBER_OR_STRING, TEMPORAL_TYPES
from ontology_tools.catalog.hierarchy import lineage
from ontology_tools.catalog.parameter import Parameter
from ontology_tools.catalog.sight import Sight
from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import Confidence, Tool
from ontology_tools.execution.caller import Caller
from ontology_tools.execution.policy import Limits, Policy
from ontology_tools.execution.result import Result, changes_of, plain_rows
from ontology_tools.execution.waiting import Waiter

_SENT_FOR_EACH_BYTE_SHOWN = 128
"""An engine may send far more than the limit lets us show, since an embedding is shown as a few words."""


@dataclass(slots=True)
class Call:
    """Authorised and validated. It holds all that it needs, so a new snapshot does not disturb it."""

    caller: Caller
    tool: Tool
    parameters: tuple[Parameter, ...]
    values: dict[str, Any]
    """As JSON values, by parameter."""
    limits: Limits
    wait: Waiter
    """Holds the deadline."""
    graph: str
    catalog: Catalog
    """As the caller may know it. It may lack the other tools."""
    notes: tuple[str, ...] = ()
    compact: bool = False
    is_rehearsal: bool = False
    """What it writes must be rolled back."""
    vectors: dict[str, list[float]] = field(default_factory=dict)
    """For each `embed` parameter that has a text."""

    @property
    def sight(self) -> Sight:
        return self.catalog.sight

    @property
    def sees_statements(self) -> bool:
        """Those that `ask` writes name what is hidden, so they are for the owner and curators."""
        roles, front_end = self.caller.roles, self.caller.front_end
        curator = front_end.curator_role if front_end else None
        return roles is None or curator in lineage(roles, self.catalog.role_parents)

    @property
    def most_bytes_sent(self) -> int:
        return max(self.limits.max_bytes, Policy.max_bytes) * _SENT_FOR_EACH_BYTE_SHOWN

    def bounds(self, cancellation: Cancellation | None = None) -> Bounds:
        """For a call that is one statement."""
        return Bounds(self.limits.timeout, self.limits.max_rows, cancellation).with_max_bytes(self.most_bytes_sent)

    def typed_values(self, temporal: Callable[[Any, str], object]) -> dict[str, Any]:
        """The values, with vectors for their texts and each date or time made by `temporal(its type, its ISO text)`."""
        values: dict[str, Any] = self.values | self.vectors
        for parameter in self.parameters:
            value = values[parameter.name]
            if value is None:
                continue
            if parameter.type in TEMPORAL_TYPES:
                values[parameter.name] = temporal(parameter.type, value)
            elif parameter.items in TEMPORAL_TYPES:
                values[parameter.name] = [temporal(parameter.items, item) for item in value]
        return values

    def result(self, answer: Rows | str) -> Result:
        """Cut to the limit in bytes, and labelled with where it comes from."""
        tool, prose, changes = self.tool, None, None
        if isinstance(answer, str):
            prose = answer.encode(errors="replace")[: self.limits.max_bytes].decode(errors="ignore")
            rows, truncated = [{"text": prose}], len(prose) < len(answer)
        else:
            rows, truncated = plain_rows(answer.rows, self.limits.max_bytes)
            truncated |= answer.truncated
            changes = changes_of(answer) if tool.writes else None
            if tool.writes and not (answer.rows or changes):
                prose = "No results found. The write ran without error, and changed only what it matched."
        provenance = {
            "tool": tool.name,
            "version": tool.version or tool.digest,
            "hash": tool.digest,
            "origin": tool.origin,
            "graph": self.graph,
        }
        confidence = self._confidence(is_empty=not (rows or truncated or any((changes or {}).values())))
        wrote = bool(tool.writes)
        return Result(
            rows, truncated, confidence, provenance, tool.name, self.notes, prose, wrote, changes, self.compact
        )

    def _confidence(self, *, is_empty: bool) -> Confidence:
        """A value of the wrong type matches nothing, so an empty answer may be down to any guess."""
        guesses = [parameter for parameter in self.parameters if parameter.guessed]
        if any(guess.type == NUMBER_OR_STRING or (is_empty and not guess.bind) for guess in guesses):
            return "AMBIGUOUS"
        is_ranked = self.tool.effects.ranked or any(parameter.embed for parameter in self.parameters)
        return "INFERRED" if is_ranked else "EXTRACTED"
