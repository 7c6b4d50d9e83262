"""The types of a call's values, and of a value that can have any of several."""

from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Any

from ontology_tools.backends.embedded.advice import SWITCH
from ontology_tools.backends.values import Temporal
from ontology_tools.errors import QueryError
from ontology_tools.syntax.types import ENTITIES, NULL_TYPE, NUMBERS, Type, scalar_type

_NO_ITEM = Type("null", nullable=False)


def type_of(value: Any) -> Type:
    if value is None or type(value) in (str, float, bool):
        return scalar_type(value)
    if isinstance(value, int):
        if not -(2**63) <= value < 2**63:
            raise QueryError("An integer does not fit in Cypher's 64 bits. Give it as a float or as text.")
        return scalar_type(int(value))
    if isinstance(value, list | tuple):
        return list_of(map(type_of, value))
    if isinstance(value, Mapping):
        return map_of({key: type_of(item) for key, item in value.items()})
    if isinstance(value, Temporal):
        return Type(value.kind, nullable=False)
    raise QueryError(f"The embedded engine has no {type(value).__name__} values. This needs Neo4j. {SWITCH}")


def list_of(items: Iterable[Type]) -> Type:
    return Type("list", nullable=False, item=either(items))


def map_of(fields: Mapping[str, Type]) -> Type:
    return Type("map", nullable=False, fields=tuple(sorted(fields.items())))


def either(types: Iterable[Type]) -> Type:
    """The type of a value that has one of these."""
    distinct = dict.fromkeys(types)
    return reduce(_either, distinct) if distinct else _NO_ITEM


def _either(one: Type, other: Type) -> Type:
    common = _common(one, other)
    return common._replace(widened=True) if one.widened or other.widened else common


def _common(one: Type, other: Type) -> Type:
    nullable = one.nullable or other.nullable
    if "null" in (one.kind, other.kind):
        return (other if one.kind == "null" else one)._replace(nullable=nullable)
    if one.kind != other.kind:
        kinds = {one.kind, other.kind}
        if kinds <= NUMBERS:
            return Type("number" if "number" in kinds and "blend" not in kinds else "blend", nullable)
        if "any" in kinds and not (one.holds(*ENTITIES, "map", "mixed") or other.holds(*ENTITIES, "map", "mixed")):
            return Type("any", nullable)
        return Type("mixed", nullable)
    if one.fields is not None and other.fields is not None:
        first, second = dict(one.fields), dict(other.fields)
        keys = sorted(first | second)
        fields = tuple((key, _either(first.get(key, NULL_TYPE), second.get(key, NULL_TYPE))) for key in keys)
        return Type("map", nullable, fields=fields, ragged=one.ragged or other.ragged or first.keys() != second.keys())
    item = _either(one.item, other.item) if one.item and other.item else None
    properties_of = one.properties_of if one.properties_of == other.properties_of else ""
    return Type(one.kind, nullable, item, small=one.small and other.small, properties_of=properties_of)
