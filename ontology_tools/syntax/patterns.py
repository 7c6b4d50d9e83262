"""The graph patterns in a bound tree, and the properties that it names."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ontology_tools.syntax.tree import Element, Expr, Part, Variable, everything_in


class Hop(NamedTuple):
    """A relationship between its nodes. If it has a direction, it goes from `start` to `end`."""

    start: Element
    edge: Element
    end: Element


class PropertyUse(NamedTuple):
    """`variable.key`, or a key in the map of a pattern."""

    variable: Variable
    key: str


@dataclass
class Patterns:
    nodes: list[Element] = field(default_factory=list)
    hops: list[Hop] = field(default_factory=list)
    properties: list[PropertyUse] = field(default_factory=list)

    @cached_property
    def labels(self) -> dict[Variable, tuple[str, ...]]:
        """By node variable: every label that any of its patterns names, be it one of a choice."""
        return _names_by_variable(self.nodes)

    @cached_property
    def types(self) -> dict[Variable, tuple[str, ...]]:
        """By relationship variable."""
        return _names_by_variable(hop.edge for hop in self.hops)


def patterns_in(parts: Iterable[Part]) -> Patterns:
    found = Patterns()
    for part in everything_in(parts):
        if isinstance(part, Expr):
            if part.op == "chain":
                found.hops += hops_of(part)
            elif part.op in ("node", "edge"):
                found.properties += (PropertyUse(part.value.variable, key) for key, _ in inline_properties(part))
                if part.op == "node":
                    found.nodes.append(part.value)
            elif part.op == "." and part.args[0].op == "variable":
                found.properties.append(PropertyUse(part.args[0].value, part.value))
    return found


def hops_of(chain: Expr) -> Iterator[Hop]:
    for before, edge, after in zip(chain.args, chain.args[1:], chain.args[2:], strict=False):
        if edge.op == "edge":
            start, end = (after, before) if edge.value.arrow == "<" else (before, after)
            yield Hop(start.value, edge.value, end.value)


def inline_properties(element: Expr) -> list[tuple[str, Expr]]:
    """The keys and values in the braces of a node or an edge."""
    properties = element.args[0]
    return list(zip(properties.value, properties.args, strict=True)) if properties.op == "map" else []


def _names_by_variable(elements: Iterable[Element]) -> dict[Variable, tuple[str, ...]]:
    names: dict[Variable, dict[str, None]] = {}
    for element in elements:
        certain = () if element.labels.open_ended else element.names
        names.setdefault(element.variable, {}).update(dict.fromkeys(certain))
    return {variable: tuple(each) for variable, each in names.items()}
