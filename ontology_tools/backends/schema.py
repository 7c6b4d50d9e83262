"""What the data looks like, judged from a bounded sample."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ontology_tools.backends.protocol import Backend, Bounds
from ontology_tools.backends.values import Point, Temporal
from ontology_tools.errors import QueryError
from ontology_tools.syntax.tokens import quote_name

SAMPLE_SIZE = 100
_BOUNDS = Bounds(timeout=10)
_TYPE_NAMES = {bool: "boolean", int: "integer", float: "float", str: "string", list: "list", Point: "point"}

PropertyTypes = Mapping[str, frozenset[str]]


@dataclass(frozen=True)
class Schema:
    """The types seen under each property name, by label and by relationship type."""

    labels: Mapping[str, PropertyTypes] = field(default_factory=dict)
    types: Mapping[str, PropertyTypes] = field(default_factory=dict)


NO_DATA = Schema()


def sample_schema(backend: Backend, wanted: Callable[[str], bool]) -> Schema:
    """Sample each label and relationship type whose name is `wanted`."""

    def sample(pattern: str, names: Sequence[str]) -> dict[str, PropertyTypes]:
        found = {}
        for name in filter(wanted, names):
            with suppress(QueryError):  # one unreadable label must not hide every tool
                query = f"MATCH {pattern.format(quote_name(name))} RETURN x LIMIT {SAMPLE_SIZE}"
                found[name] = property_types(row["x"].properties for row in backend.run(query, bounds=_BOUNDS).rows)
        return found

    labels, types = backend.names()
    return Schema(sample("(x:{})", labels), sample("()-[x:{}]->()", types))


def property_types(samples: Iterable[Mapping[str, Any]]) -> PropertyTypes:
    seen: dict[str, set[str]] = {}
    for properties in samples:
        for name, value in properties.items():
            seen.setdefault(name, set()).add(type_name(value))
    return {name: frozenset(types) for name, types in seen.items()}


def type_name(value: object) -> str:
    return value.kind if isinstance(value, Temporal) else _TYPE_NAMES.get(type(value), "other")
