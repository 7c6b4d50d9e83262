"""What the data looks like, judged from a bounded sample."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ontology_tools.backends.protocol import Backend, Bounds
from ontology_tools.backends.values import type_name
from ontology_tools.catalog.schema import PropertyTypes, Schema
from ontology_tools.errors import QueryError
from ontology_tools.syntax.tokens import quote_name

SAMPLE_SIZE = 100
_BOUNDS = Bounds(timeout=10)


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
