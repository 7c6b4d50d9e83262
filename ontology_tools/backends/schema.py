"""What the data looks like, judged from a bounded sample."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ontology_tools.backends.protocol import Backend
from ontology_tools.backends.values import Point, Temporal
from ontology_tools.syntax.tokens import quote_name

SAMPLE_SIZE = 100
_TYPE_NAMES = {bool: "boolean", int: "integer", float: "float", str: "string", list: "list", Point: "point"}

PropertyTypes = Mapping[str, frozenset[str]]


@dataclass(frozen=True)
class Schema:
    """The types seen under each property name, by label and by relationship type."""

    labels: Mapping[str, PropertyTypes] = field(default_factory=dict)
    types: Mapping[str, PropertyTypes] = field(default_factory=dict)


def sample_schema(backend: Backend, wanted: Callable[[str], bool]) -> Schema:
    """Sample each label and relationship type whose name is `wanted`."""

    def sample(pattern: str, name: str) -> PropertyTypes:
        rows = backend.run(f"MATCH {pattern.format(quote_name(name))} RETURN x LIMIT {SAMPLE_SIZE}").rows
        return property_types(row["x"].properties for row in rows)

    labels, types = backend.names()
    return Schema(
        {label: sample("(x:{})", label) for label in labels if wanted(label)},
        {name: sample("()-[x:{}]->()", name) for name in types if wanted(name)},
    )


def property_types(samples: Iterable[Mapping[str, Any]]) -> PropertyTypes:
    seen: dict[str, set[str]] = {}
    for properties in samples:
        for name, value in properties.items():
            seen.setdefault(name, set()).add(type_name(value))
    return {name: frozenset(types) for name, types in seen.items()}


def type_name(value: object) -> str:
    return value.kind if isinstance(value, Temporal) else _TYPE_NAMES.get(type(value), "other")
