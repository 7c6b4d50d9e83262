"""Arguments that a query hands to a full-text index, which reads them as Lucene syntax unless they are escaped."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from ontology_tools.catalog.parameter_types import is_full_text_search
from ontology_tools.syntax.analysis import understand
from ontology_tools.syntax.tokens import Kind, Token, quote_name, scan
from ontology_tools.syntax.tree import Expr, everything_in

_SYNTAX = re.compile(r"""[-+&|!(){}\[\]^"~*?:\\/]|(?<!\S)(?=(?:AND|OR|NOT)(?!\S))""")
_NO_WORDS = '""'
"""Lucene refuses an empty query, but finds nothing for an empty phrase."""


class FilledQuery(NamedTuple):
    query: str
    values: dict[str, Any]


def searched_parameters(query: str, *, through_variables: bool) -> set[str]:
    """Those that go into the text of a search."""
    return {use.name for use in _searched_uses(query, through_variables)}


def with_plain_text(statement: FilledQuery, names: Collection[str]) -> FilledQuery:
    """The statement with these parameters escaped for its searches. Their other uses keep the text as it was given."""
    query, values = statement.query, dict(statement.values)
    uses = [use for use in _searched_uses(query, True) if use.name in names] if names else []
    for use in reversed(uses):
        twin = f"{use.name}__as_plain_text"
        values[twin] = _escaped(values[use.name])
        query = f"{query[: use.start]}${quote_name(twin)}{query[use.end :]}"
    for name in set(names).difference(use.name for use in uses):  # its search is of a form that we cannot see
        values[name] = _escaped(values[name])
    return FilledQuery(query, values)


def _escaped(value: Any) -> Any:
    match value:
        case str():
            return _SYNTAX.sub(r"\\\g<0>", value.strip()) or _NO_WORDS
        case list():
            return list(map(_escaped, value))
        case dict():
            return {key: _escaped(item) for key, item in value.items()}
    return value


@lru_cache(maxsize=1024)
def _searched_uses(query: str, through_variables: bool) -> list[Token]:
    """Each `$name` in the text that leads to the second argument of a full-text procedure, in order."""
    uses = [token for token in scan(query) if token.kind is Kind.PARAMETER]
    numbered = query  # the tree keeps no places, so each use is first named by its number
    for number, use in reversed(list(enumerate(uses))):
        numbered = f"{numbered[: use.start]}$p{number}{numbered[use.end :]}"
    tree = understand(numbered)
    calls = [part for part in everything_in(tree.clauses if tree else []) if isinstance(part, Expr)]
    texts = [text for call in calls if is_full_text_search(call) for text in call.args[1:2]]
    found = set(_parameters_behind(texts, through_variables))
    return [use for number, use in enumerate(uses) if f"p{number}" in found]


def _parameters_behind(waiting: list[Expr], through_variables: bool) -> Iterator[str]:
    seen = set()
    while waiting:
        for expr in waiting.pop().walk():
            if expr.op == "parameter":
                yield expr.value
            elif expr.op == "variable" and through_variables and expr.value not in seen:
                seen.add(expr.value)
                waiting += expr.value.sources
