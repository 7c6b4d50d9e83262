"""A parameter that takes a list of Cypher expressions, as those of `ask` do."""

from ontology_tools.catalog.coercion import from_json_text
from ontology_tools.catalog.parameter import Parameter
from ontology_tools.errors import QueryError
from ontology_tools.syntax.tokens import scan

_DEPTH = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


class ExpressionList(Parameter):
    def as_list(self, given: object) -> object:
        """Here a comma is no riddle: outside brackets and quotes, it can only part two expressions."""
        items = from_json_text(given)
        if isinstance(items, str) and not items.lstrip().startswith("["):
            items = _split(items)
        if not isinstance(items, list):
            return items
        return [item for item in items if not isinstance(item, str) or item.strip()]


def _split(text: str) -> list[str]:
    try:
        tokens = scan(text)
    except QueryError:  # the parser says what is wrong with it
        return [text]
    items, start, depth = [], 0, 0
    for token in tokens:
        depth += _DEPTH.get(token.text, 0)
        if token.text == "," and not depth:
            items.append(text[start : token.start])
            start = token.end
    return [*items, text[start:]]
