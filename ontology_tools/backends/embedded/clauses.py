"""A statement as its clauses."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ontology_tools.syntax.patterns import matching_brackets
from ontology_tools.syntax.tokens import Token, tokenize

WRITING = frozenset({"CREATE", "MERGE", "ON", "SET", "REMOVE", "DELETE", "DETACH"})
_OPENING = WRITING | {"MATCH", "OPTIONAL", "UNWIND", "WITH", "RETURN", "CALL", "UNION"}


class Clause(NamedTuple):
    keyword: str
    """Its first: `ON CREATE SET ...` is one clause, and so are `OPTIONAL MATCH ...` and `DETACH DELETE ...`."""
    text: str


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


def _opens_clause(tokens: list[Token], index: int) -> bool:
    if tokens[index - 1].tag in ("ON", "OPTIONAL", "DETACH", "STARTS", "ENDS"):
        return False
    return tokens[index].tag in _OPENING and (tokens[index].tag, tokens[index - 2].tag) != ("SET", "ON")
