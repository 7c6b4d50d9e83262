"""What the data looks like: the record from which undeclared parameters are typed."""

from collections.abc import Mapping
from dataclasses import dataclass, field

PropertyTypes = Mapping[str, frozenset[str]]


@dataclass(frozen=True)
class Schema:
    """The types seen under each property name, by label and by relationship type."""

    labels: Mapping[str, PropertyTypes] = field(default_factory=dict)
    types: Mapping[str, PropertyTypes] = field(default_factory=dict)


NO_DATA = Schema()
