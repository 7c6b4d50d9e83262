"""Asking an engine whether it can run a query, without running it."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from ontology_tools.backends.values import Temporal
from ontology_tools.catalog.coercion import NUMBER_OR_STRING, TEMPORAL_TYPES
from ontology_tools.catalog.parameter import Parameter
from ontology_tools.catalog.tool import Tool
from ontology_tools.errors import QueryError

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
_PLAIN_LITERAL = re.compile(r"(?<![\w$.*`])\d{1,9}(?![\w.`])|(?<=[\s(\[,:=])'[\w ]{1,80}'")


class EngineCheck:
    """Queries that differ only in plain literals are planned once, as generated catalogs hold thousands."""

    def __init__(self, check: Callable[[str, Mapping[str, Any]], object]) -> None:
        self._check = check
        self._passed: set[tuple[str, str]] = set()

    def of_tool(self, tool: Tool) -> str | None:
        """What the engine objects to, if anything."""
        if tool.cypher_query is None:
            return None
        return self.of_statement(tool.cypher_query, {each.name: _example(each) for each in tool.parameters})

    def of_statement(self, query: str, values: Mapping[str, Any]) -> str | None:
        shape = _PLAIN_LITERAL.sub(lambda literal: "''" if literal[0][0] == "'" else "0", query), repr(values)
        if shape not in self._passed:
            try:
                self._check(query, values)
            except QueryError as error:
                return str(error)
            self._passed.add(shape)
        return None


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
