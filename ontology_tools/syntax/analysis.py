"""The one way from a statement's text to what it says."""

from ontology_tools.errors import QueryError
from ontology_tools.syntax.nesting import NestingError
from ontology_tools.syntax.parser import parse
from ontology_tools.syntax.scopes import bind
from ontology_tools.syntax.tree import Query


def understand(text: str) -> Query | None:
    """Its tree, with every name bound. None if any of it is not understood, though an engine may still take it.

    Raises a QueryError if it is nested beyond the limit.
    """
    try:
        return bind(parse(text))
    except NestingError:
        raise
    except QueryError:
        return None


def is_ordered(text: str) -> bool:
    """Whether the statement ends with an ORDER BY, as far as it is understood."""
    query = understand(text)
    return query is not None and _ends_ordered(query)


def _ends_ordered(query: Query) -> bool:
    endings = [branch[-1] for branch in (query.branches if query.joiner == "WHEN" else query.branches[-1:])]
    return all(_ends_ordered(last.parts[0].value) if last.kind == "{ }" else last.order for last in endings)
