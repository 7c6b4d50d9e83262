"""Text as a tree, by the query language of Cypher 5 and Cypher 25 together. Names are left unbound.

The grammar is in layers, each of which builds on the one before: `cursor`, `patterns`, `expressions`, `clauses`
and `queries`. None of them ever goes back, so the time is linear in the length of the text.
"""

from collections.abc import Callable
from typing import TypeVar

from ontology_tools.syntax.nesting import NestingError, is_surely_shallow, refuse_deep_brackets, refuse_deep_tree
from ontology_tools.syntax.parser.cursor import GrammarError
from ontology_tools.syntax.parser.queries import QueryParser
from ontology_tools.syntax.tokens import scan
from ontology_tools.syntax.tree import Item, Query

__all__ = ["GrammarError", "parse", "parse_item"]

T = TypeVar("T")


def parse(text: str, *, limited: bool = True) -> Query:
    """One statement. Without `limited` it may nest beyond the limit, as text that we wrote ourselves can."""
    may_be_deep = limited and not is_surely_shallow(text.upper())
    query = _parsed(text, QueryParser.statement, may_be_deep)
    if may_be_deep:
        refuse_deep_tree(query.clauses)
    return query


def parse_item(text: str) -> Item:
    """One expression, perhaps with `AS name`. Without that, it is named as RETURN would name it."""
    item = _parsed(text, QueryParser.lone_item, may_be_deep=True)
    refuse_deep_tree([item.expr])
    return item


def _parsed(text: str, rule: Callable[[QueryParser], T], may_be_deep: bool) -> T:
    tokens = scan(text)
    if may_be_deep:
        refuse_deep_brackets(tokens)
    try:
        return rule(QueryParser(text, tokens))
    except RecursionError:  # NOT and CASE nest without brackets
        raise NestingError from None
