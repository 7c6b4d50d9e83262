"""Cypher text as statements."""

from itertools import groupby
from typing import NamedTuple

from ontology_tools.errors import QueryError
from ontology_tools.syntax.tokens import scan


class Statement(NamedTuple):
    text: str
    """From its first token to its last, so without the `;`."""
    line: int


def split_statements(text: str) -> list[Statement]:
    statements = []
    line, counted_to = 1, 0
    for is_separator, group in groupby(scan(text), key=lambda token: token.tag == ";"):
        if not is_separator:
            tokens = list(group)
            line += text.count("\n", counted_to, tokens[0].start)
            counted_to = tokens[0].start
            statements.append(Statement(text[tokens[0].start : tokens[-1].end], line))
    return statements


def single_statement(text: str) -> str:
    """The one statement in `text`, without a closing `;`."""
    statements = split_statements(text)
    if not statements:
        raise QueryError("The query is empty. Write one Cypher statement.")
    if len(statements) > 1:
        raise QueryError(
            f"A second statement starts on line {statements[1].line} of the query, which must be one statement. "
            "Join them, or put them in a script and load it."
        )
    return statements[0].text
