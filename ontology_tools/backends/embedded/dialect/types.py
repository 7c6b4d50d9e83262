"""What can be known of a value before the query runs."""

from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Any, NamedTuple

from ontology_tools.backends.values import Temporal
from ontology_tools.errors import QueryError

NUMBERS = frozenset({"integer", "float", "number", "blend"})
TEMPORALS = frozenset({"date", "time", "localtime", "datetime", "localdatetime", "duration"})
ENTITIES = frozenset({"node", "edge"})


class Type(NamedTuple):
    kind: str
    """A Cypher type, or `any` (some property's value), `number` (an integer or a float, we know not which),
    `blend` (integers beside floats) or `mixed` (other different types side by side)."""
    nullable: bool = True
    item: "Type | None" = None
    fields: "tuple[tuple[str, Type], ...] | None" = None
    ragged: bool = False
    """Maps that differ in their keys."""
    small: bool = False
    """An integer too small for one sum or product to overflow."""
    widened: bool = False
    """The engine may have made a float of what is an integer on Neo4j."""

    @property
    def element(self) -> "Type":
        return self.item or (NULL if self.kind == "null" else ANY)

    def field(self, key: str) -> "Type":
        found = ANY if self.fields is None else dict(self.fields).get(key, NULL)
        return found.or_null() if self.nullable else found

    def or_null(self) -> "Type":
        return self if self.nullable else self._replace(nullable=True)

    def holds(self, *kinds: str) -> bool:
        """Whether it is of one of these kinds, or has such a value inside it."""
        return any(part.kind in kinds for part in self.parts())

    def parts(self) -> list["Type"]:
        inner = [self.item] if self.item else [field for _, field in self.fields or ()]
        return [self, *(part for each in inner for part in each.parts())]


ANY, NULL, NUMBER = Type("any"), Type("null"), Type("number")
BOOLEAN, INTEGER, FLOAT, STRING = Type("boolean"), Type("integer"), Type("float"), Type("string")
COUNT = Type("integer", nullable=False, small=True)
_LARGE = Type("integer", nullable=False)
_NO_ITEM = Type("null", nullable=False)
_SCALARS = {
    type(None): NULL,
    bool: Type("boolean", nullable=False),
    float: Type("float", nullable=False),
    str: Type("string", nullable=False),
}


def type_of(value: Any) -> Type:
    if scalar := _SCALARS.get(type(value)):
        return scalar
    if isinstance(value, int):
        if not -(2**63) <= value < 2**63:
            raise QueryError("An integer does not fit in Cypher's 64 bits. Give it as a float or as text.")
        return COUNT if abs(value) < 2**31 else _LARGE
    if isinstance(value, list | tuple):
        return list_of(map(type_of, value))
    if isinstance(value, Mapping):
        return map_of({key: type_of(item) for key, item in value.items()})
    if isinstance(value, Temporal):
        return Type(value.kind, nullable=False)
    raise QueryError(f"The embedded engine has no {type(value).__name__} values. This needs Neo4j.")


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
        fields = tuple((key, _either(first.get(key, NULL), second.get(key, NULL))) for key in sorted(first | second))
        return Type("map", nullable, fields=fields, ragged=one.ragged or other.ragged or first.keys() != second.keys())
    item = _either(one.item, other.item) if one.item and other.item else None
    return Type(one.kind, nullable, item, small=one.small and other.small)
