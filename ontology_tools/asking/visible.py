"""The data as one caller may see it. Whatever we learn here, we learn through their guards.

So a type, a name or the fact that a link leads to one node tells them nothing of what is hidden.
"""

import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

from ontology_tools.asking.access import Access
from ontology_tools.asking.joins import Joins
from ontology_tools.asking.memory import Row
from ontology_tools.asking.statement import Symbols, has_any
from ontology_tools.asking.terms import (
    NULL,
    NUMBERS,
    SORTABLE,
    Computed,
    NodeAt,
    Read,
    Term,
    as_text,
    is_present,
)
from ontology_tools.backends.values import type_name
from ontology_tools.catalog.ontology import ALL_OTHERS, LinkStep
from ontology_tools.errors import QueryError
from ontology_tools.store.footprint import is_reserved_property
from ontology_tools.syntax.tokens import quote_name

T = TypeVar("T")
_SAMPLED = 200
_ISO_DAY = re.compile(r"\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])([T ]\d.*)?")


class Sampled(NamedTuple):
    kind: str
    is_dates_as_text: bool = False


class Fanout(NamedTuple):
    """The most that one node has."""

    edges: int
    nodes: int


class VisibleData:
    """For one call."""

    def __init__(self, access: Access) -> None:
        self.access, self.reading = access, access.reading
        self.sight, self.ontology = access.sight, access.ontology
        self._properties: dict[str, list[str]] = {}
        self._samples: dict[str, dict[str, Sampled]] = {}

    def properties(self, name: str) -> list[str]:
        """The key and the title first."""
        if name not in self._properties:
            listed = self.sight.listed(name)
            named = [each for each in listed if each != ALL_OTHERS]
            others = self._others(name, named) if ALL_OTHERS in listed else []
            self._properties[name] = [each for each in (*named, *others) if self.access.is_open(name, each)]
        return self._properties[name]

    def read(self, node: NodeAt, property: str) -> Read:
        return Read(node, property, self.sampled(node.of_class, property).kind)

    def sampled(self, name: str, property: str) -> Sampled:
        if name not in self._samples:
            self._samples[name] = self._sample(name, self.properties(name))
        if property not in self._samples[name]:
            self._samples[name] |= self._sample(name, [property], only_with_a_value=True)
        return self._samples[name][property]

    def key(self, node: NodeAt) -> list[Read]:
        return [self.read(node, property) for property in self.ontology.definition(node.of_class).key]

    def title(self, node: NodeAt) -> Term:
        """What a node shows as: its title, else its key. A relationship with neither shows its ends."""
        title, key = [self.read(node, each) for each in self.ontology.title(node.of_class)], self.key(node)
        if not (title or key):
            ends = (NodeAt((*node.path, step), step.target) for step in self.ontology.ends_of(node.of_class))
            return Computed("({0} + ' -> ' + {1})", tuple(as_text(self.title(end)) for end in ends), "string")
        if not title and len(key) == 1:
            return key[0]
        texts = [_spaced(parts) for parts in (title, key) if parts]
        return Computed("coalesce({0}, {1})", tuple(texts), "string", is_strict=False) if texts[1:] else texts[0]

    def fanout(self, name: str, step: LinkStep) -> Fanout:
        """Of this step, from the nodes of this class."""
        if step.move == "off the edge":
            return Fanout(1, 1)
        joins, path = self.joins(name), (step,)
        lines = [*joins.start(), *joins.join([path], required=[path])]
        lines.append(f"WITH {joins[()]}, count(*) AS edges, count(DISTINCT {joins[path]}) AS nodes")
        lines.append("RETURN max(edges) AS edges, max(nodes) AS nodes")
        return self.reading.fact(
            joins.symbols.statement(lines), lambda rows: Fanout(*(n or 0 for n in rows[0].values()))
        )

    def scopes_applied(self, classes: Iterable[str]) -> list[str]:
        """Those of these classes of which the caller sees only a part, for a scope."""
        return [name for name in dict.fromkeys(classes) if self.sight.scopes(name) or self._is_partly_scoped(name)]

    def fact(
        self, name: str, conditions: list[Term], ending: Callable[[Joins], str], digest: Callable[[list[Row]], T]
    ) -> T:
        """From the visible nodes of a class that meet the conditions. `ending` writes the rest of the statement."""
        joins = self.joins(name)
        lines = joins.start(list(map(joins.cypher, conditions)))
        return self.reading.fact(joins.symbols.statement([*lines, ending(joins)]), digest)

    def joins(self, name: str) -> Joins:
        return Joins(self.access, name, Symbols())

    def _others(self, name: str, named: list[str]) -> list[str]:
        found = self.fact(
            name,
            [],
            lambda joins: f"UNWIND keys({joins[()]}) AS name RETURN DISTINCT name",
            lambda rows: sorted(row["name"] for row in rows),
        )
        taken = {*named, *self.ontology.routes(name), *self.ontology.measures(name)}
        others = [each for each in found if each not in taken and _can_be_spelt(each)]
        others = [each for each in others if not is_reserved_property(name, each) and self.access.is_open(name, each)]
        # One that only the nodes of another class have, which closes it, must not show even by its name.
        return [each for each in others if not self.access.closers(each) or self._has_values(name, each)]

    def _has_values(self, name: str, property: str) -> bool:
        return self._sample(name, [property], only_with_a_value=True)[property].kind != "null"

    def _sample(self, name: str, properties: list[str], *, only_with_a_value: bool = False) -> dict[str, Sampled]:
        """Leaves out a property that the first nodes lack, unless there are no more."""
        reads = [Read(NodeAt((), name), property, "other") for property in properties]

        def ending(joins: Joins) -> str:
            columns = (
                f"{joins.cypher(read)} AS {quote_name(f'{place} {read.property}')}" for place, read in enumerate(reads)
            )
            return f"RETURN {', '.join(columns)} LIMIT {_SAMPLED}"

        def digest(rows: list[Row]) -> dict[str, Sampled]:
            columns = list(zip(*(row.values() for row in rows), strict=True)) or [()] * len(properties)
            kinds = dict(zip(properties, map(_sampled, columns), strict=True))
            return {each: kind for each, kind in kinds.items() if kind.kind != "null" or len(rows) < _SAMPLED}

        return dict(self.fact(name, [is_present(reads[0])] * only_with_a_value, ending, digest)) if reads else {}

    def _is_partly_scoped(self, name: str) -> bool:
        others = [each.name for each in self.access.scopes_of_some(name)]
        labels = [label for other in others for label in self.ontology.labels(other)]
        if not others or set(others).intersection(self.ontology.descendants(name)):
            return bool(others)
        joins = self.joins(name)
        lines = [*joins.start([has_any(joins[()], tuple(labels))]), "RETURN 1 AS one LIMIT 1"]
        return self.reading.fact(joins.symbols.statement(lines), bool)


def _sampled(column: Iterable[Any]) -> Sampled:
    values = [value for value in column if value is not None]
    kinds = set(map(type_name, values))
    if kinds == set(NUMBERS):
        return Sampled("float")
    if len(kinds) > 1 or not kinds <= {*SORTABLE, "list"}:
        return Sampled("other")
    return Sampled(min(kinds, default="null"), kinds == {"string"} and all(map(_ISO_DAY.fullmatch, values)))


def _spaced(parts: list[Read]) -> Term:
    """Those that have a value, with spaces between them."""
    texts = [as_text(part) for part in parts if part.kind not in ("null", "list")]
    if len(texts) < 2:
        return texts[0] if texts else NULL
    all_missing = " AND ".join(f"{{{place}}} IS NULL" for place in range(len(texts)))
    together = " + ".join(f"coalesce(' ' + {{{place}}}, '')" for place in range(len(texts)))
    template = f"CASE WHEN {all_missing} THEN null ELSE substring({together}, 1) END"
    return Computed(template, tuple(texts), "string", is_strict=False)


def _can_be_spelt(name: str) -> bool:
    try:
        quote_name(name)
    except QueryError:
        return False
    return "`" not in name
