"""Neo4j's Cypher as GraphForge must be given it to answer the same, or a refusal that says why not."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ontology_tools.errors import QueryError
from ontology_tools.syntax.effects import effects_of
from ontology_tools.syntax.tokens import Kind, tokenize

Row = dict[str, Any]


class Translated(NamedTuple):
    query: str
    parameters: dict[str, Any]
    notes: tuple[str, ...] = ()
    skip: bool = False
    """There is nothing to run."""
    returns: bool = True

    def finish(self, rows: list[Row]) -> list[Row]:
        """The decoded rows as Neo4j gives them. A statement without RETURN has none."""
        return rows if self.returns else []


def translate(query: str, parameters: Mapping[str, Any] | None = None) -> Translated:
    if schema := effects_of(query).schema:
        note = f"{schema} was skipped: the embedded engine has no indexes, and uniqueness is not enforced here."
        return Translated("", {}, (note,), skip=True)
    tokens = tokenize(query)
    given = dict(parameters or {})
    for token in tokens:
        if token.kind is Kind.PARAMETER and token.name not in given:
            raise QueryError(f"The query needs a value for {token.text}.")
    return Translated(query, given, returns=any(token.tag == "RETURN" for token in tokens))


def explain_failure(message: str, query: str) -> str:
    """What to tell the user when the engine fails or panics on the translation of `query`."""
    return message
