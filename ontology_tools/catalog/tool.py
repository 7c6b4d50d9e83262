"""The Tool record. It knows no framework, file format or engine."""

import hashlib
import json
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Literal, NamedTuple

from ontology_tools.catalog.builtins import request_parameters
from ontology_tools.catalog.parameter import Parameter
from ontology_tools.catalog.parameter_types import complete_parameters
from ontology_tools.catalog.schema import Schema
from ontology_tools.syntax.effects import Effects, effects_of

Confidence = Literal["EXTRACTED", "INFERRED", "AMBIGUOUS"]
DEFAULT_TIMEOUT, DEFAULT_MAX_ROWS = 30.0, 200
ACTION_KEYS = ("cypher_query", "endpoint", "builtin")
"""A tool has exactly one of these."""
_KEYS_THAT_HOLD_ONE_NAME = ("returns", "domain", "for_class")


class Action(NamedTuple):
    """What a tool does when it is called. Each kind has a runner, in `execution/runners`."""

    kind: str
    """`cypher_query`, `endpoint`, or `builtin` and its name, as in `builtin find`."""
    target: str
    """The value of that key: the query, or the name of the handler or the built-in."""


class Derived(NamedTuple):
    """An edge that was worked out from the query, not declared."""

    key: str
    """The Tool field that it adds to, such as `requires`."""
    target: str
    confidence: Confidence
    reason: str


@dataclass(frozen=True)
class Tool:
    """Fields are named after the keys of a tool file. An edge is held as the name of its far end."""

    name: str
    description: str = ""
    cypher_query: str | None = None
    endpoint: str | None = None
    declared: tuple[Parameter, ...] = ()
    """The parameters that the author wrote down. `parameters` adds the inferred ones."""
    writes: bool | None = None
    restricted: bool = False
    deprecated: bool = False
    version: str | None = None
    cost_per_call: float | None = None
    latency_ms: float | None = None
    timeout: float | None = None
    max_rows: int | None = None
    cache_ttl: float | None = None
    aliases: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    returns: tuple[str, ...] = ()
    capabilities: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()
    produces: tuple[str, ...] = ()
    depends_on: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()
    domain: tuple[str, ...] = ()
    for_class: tuple[str, ...] = ()
    supersedes: tuple[str, ...] = ()
    similar_to: tuple[str, ...] = ()
    tests: tuple[dict[str, Any], ...] = field(default=(), hash=False)

    # The graph adds these. They are no part of what the tool is.
    origin: str | None = field(default=None, compare=False, repr=False)
    """`library/path` of the file that it was loaded from. None if a person wrote it into the graph."""
    derived: tuple[Derived, ...] = field(default=(), compare=False, repr=False)
    """Which of the edges above were derived."""
    sample: Schema = field(default_factory=Schema, compare=False, repr=False)

    builtin: str | None = field(default=None, kw_only=True)
    request: dict[str, Any] | None = field(default=None, kw_only=True, hash=False)
    """For the builtin `ask`: what it always asks."""

    @cached_property
    def action(self) -> Action:
        if self.builtin is not None:
            return Action(f"builtin {self.builtin}", self.builtin)
        if self.endpoint is not None:
            return Action("endpoint", self.endpoint)
        return Action("cypher_query", self.cypher_query or "")

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        if self.request:
            return request_parameters(self.request, self.declared)
        return complete_parameters(self.cypher_query or "", self.declared, self.sample)

    @cached_property
    def effects(self) -> Effects:
        return effects_of(self.cypher_query or "")

    @property
    def read_only(self) -> bool:
        """We cannot see into a handler, so it counts as read-only only if its tool says `writes: false`."""
        return not self.writes if self.endpoint is None else self.writes is False

    @cached_property
    def digest(self) -> str:
        """Changes when the definition does."""
        return digest_of(self.as_config())

    def as_config(self) -> dict[str, Any]:
        """The tool under the keys of a tool file, without those that say nothing."""
        config: dict[str, Any] = {}
        for key in _DEFINING_FIELDS:
            value = getattr(self, key)
            if value is None or value in ((), "") or (value is False and key != "writes"):
                continue
            if key == "declared":
                config["parameters"] = {parameter.name: parameter.as_config() for parameter in value}
            elif isinstance(value, tuple):
                config[key] = value[0] if len(value) == 1 and key in _KEYS_THAT_HOLD_ONE_NAME else list(value)
            else:
                config[key] = value
        return config


_DEFINING_FIELDS = [each.name for each in fields(Tool) if each.compare]


def digest_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]
