"""Asking an engine whether it can run a query, without running it."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property
from itertools import compress
from typing import Any

from ontology_tools.backends.values import Temporal
from ontology_tools.catalog.coercion import NUMBER_OR_STRING, TEMPORAL_TYPES
from ontology_tools.catalog.parameter import Parameter
from ontology_tools.catalog.tool import Tool
from ontology_tools.errors import QueryError
from ontology_tools.syntax.effects import effects_of
from ontology_tools.syntax.literals import literals_that_may_matter, split_literals

_EXAMPLES: dict[str, Any] = {
    "string": "a",
    "integer": 1,
    "float": 1.5,
    "boolean": True,
    "date": "2000-01-01",
    "datetime": "2000-01-01T00:00:00+00:00",
    "localdatetime": "2000-01-01T00:00:00",
    "list": [],
    "map": {},
    NUMBER_OR_STRING: 1,
}


class EngineCheck:
    """Queries that differ only in literals which are mere data are planned once: generated catalogs hold thousands."""

    def __init__(self, check: Callable[[str, Mapping[str, Any]], object]) -> None:
        self._check = check
        self._passed: dict[Hashable, _Family] = {}

    def of_tool(self, tool: Tool) -> str | None:
        """What the engine objects to, if anything."""
        if tool.cypher_query is None:
            return None
        return self.of_statement(tool.cypher_query, {each.name: _example(each) for each in tool.parameters})

    def of_statement(self, query: str, values: Mapping[str, Any]) -> str | None:
        shape, literals = split_literals(query)
        key = shape, repr(values)
        family = self._passed.get(key)
        if family and family.has(literals):
            return None
        try:
            effects_of(query)  # refuses what is nested so deeply that an engine would not answer
            self._check(query, values)
        except QueryError as error:
            return str(error)
        if family:
            family.add(literals)
        else:
            self._passed[key] = _Family(query, literals)
        return None


class _Family:
    """Queries of one shape that the engine has passed. The first is looked into only once a second turns up."""

    def __init__(self, query: str, literals: Sequence[str]) -> None:
        self._first_query, self._first_literals = query, literals

    def has(self, literals: Sequence[str]) -> bool:
        return self._telling(literals) in self._members

    def add(self, literals: Sequence[str]) -> None:
        self._members.add(self._telling(literals))

    def _telling(self, literals: Sequence[str]) -> tuple[str, ...]:
        return tuple(compress(literals, self._may_matter))

    @cached_property
    def _members(self) -> set[tuple[str, ...]]:
        return {self._telling(self._first_literals)}

    @cached_property
    def _may_matter(self) -> list[bool]:
        return literals_that_may_matter(self._first_query)


def _example(parameter: Parameter) -> Any:
    def typed(kind: Any, value: Any) -> Any:
        return Temporal(kind, value) if kind in TEMPORAL_TYPES else value

    if parameter.embed:
        return [0.5, 0.5]
    if parameter.type == "list":
        items = parameter.items
        return [typed(items, _EXAMPLES[items])] if items and items != "map" else []
    given = parameter.enum[0] if parameter.enum else parameter.default
    return typed(parameter.type, _EXAMPLES[parameter.type] if given is None else given)
