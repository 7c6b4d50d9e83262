"""A statement as its clauses, and the values that they assign."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ontology_tools.syntax.patterns import Patterns
from ontology_tools.syntax.tokens import Token, matching_brackets, tokenize

WRITING = frozenset({"CREATE", "MERGE", "ON", "SET", "REMOVE", "DELETE", "DETACH"})
_OPENING = WRITING | {"MATCH", "OPTIONAL", "UNWIND", "WITH", "RETURN", "CALL", "UNION"}


class Clause(NamedTuple):
    keyword: str
    """Its first: `ON CREATE SET ...` is one clause, and so are `OPTIONAL MATCH ...` and `DETACH DELETE ...`."""
    text: str


class Assignment(NamedTuple):
    variable: str
    key: str | None
    """None if the expression is a map of properties."""
    expression: list[Token]


def clauses_of(query: str) -> list[Clause]:
    tokens = tokenize(query)
    starts = [index for index in outermost(tokens) if not index or _opens_clause(tokens, index)]
    return [
        Clause(tokens[first].tag, query[tokens[first].start : tokens[end - 1].end])
        for first, end in pairwise([*starts, len(tokens)])
    ]


def joined(clauses: list[Clause]) -> str:
    return " ".join(clause.text for clause in clauses)


def outermost(tokens: list[Token]) -> Iterator[int]:
    """The index of each token outside all brackets, and of each outermost opening bracket."""
    partner, index = matching_brackets(tokens), 0
    while index < len(tokens):
        yield index
        index = partner.get(index, index) + 1


def spelt(expression: list[Token]) -> str:
    return " ".join(token.text for token in expression)


def in_patterns(clause: Patterns) -> Iterator[Assignment]:
    """The entries of the maps in a CREATE or MERGE."""
    partner = matching_brackets(clause.tokens)
    for use in clause.properties:
        if use.inline:
            end = use.last + 1
            while clause.at(end).tag not in (",", "}") and end < len(clause.tokens):
                end = partner.get(end, end) + 1
            yield Assignment(use.variable, use.key, clause.tokens[use.last + 1 : end])


def in_set(tokens: list[Token]) -> Iterator[Assignment]:
    breaks = [index for index in outermost(tokens) if tokens[index].tag in ("SET", ",")]
    for first, end in pairwise([*breaks, len(tokens)]):
        item = tokens[first + 1 : end]
        sign = next((index for index in outermost(item) if item[index].tag in ("=", "+=")), None)
        if sign:
            yield Assignment(item[0].name, item[sign - 1].name if sign > 1 else None, item[sign + 1 :])


def _opens_clause(tokens: list[Token], index: int) -> bool:
    if tokens[index - 1].tag in ("ON", "OPTIONAL", "DETACH", "STARTS", "ENDS"):
        return False
    return tokens[index].tag in _OPENING and (tokens[index].tag, tokens[index - 2].tag) != ("SET", "ON")
