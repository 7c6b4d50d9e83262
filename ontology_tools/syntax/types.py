"""What can be known of a value before the query runs."""

from typing import NamedTuple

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
    """It may come from a CASE or coalesce() that has integers beside floats."""
    properties_of: str = ""
    """`node` or `edge`, for a map of all the properties of one."""

    @property
    def element(self) -> "Type":
        return self.item or (NULL_TYPE if self.kind == "null" else ANY)

    def field(self, key: str) -> "Type":
        found = ANY if self.fields is None else dict(self.fields).get(key, NULL_TYPE)
        return found.or_null() if self.nullable else found

    def or_null(self) -> "Type":
        return self if self.nullable else self._replace(nullable=True)

    def holds(self, *kinds: str) -> bool:
        """Whether it is of one of these kinds, or has such a value inside it."""
        return any(part.kind in kinds for part in self.parts())

    def parts(self) -> list["Type"]:
        inner = [self.item] if self.item else [field for _, field in self.fields or ()]
        return [self, *(part for each in inner for part in each.parts())]


Scalar = None | bool | int | float | str
ANY, NULL_TYPE, NUMBER = Type("any"), Type("null"), Type("number")
BOOLEAN, INTEGER, FLOAT, STRING = Type("boolean"), Type("integer"), Type("float"), Type("string")
COUNT = Type("integer", nullable=False, small=True)
_SCALARS = {
    type(None): NULL_TYPE,
    bool: Type("boolean", nullable=False),
    int: Type("integer", nullable=False),
    float: Type("float", nullable=False),
    str: Type("string", nullable=False),
}


def scalar_type(value: Scalar) -> Type:
    return COUNT if type(value) is int and abs(value) < 2**31 else _SCALARS[type(value)]
