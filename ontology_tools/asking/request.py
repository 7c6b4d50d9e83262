"""Parsing: the texts of a request as syntax trees. No name means anything yet.

>>> parse_request({"from": "Track", "order_by": ["Milliseconds DESC"]}).order_by[0].descending
True
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from ontology_tools.catalog.builtins import REQUEST_LISTS
from ontology_tools.errors import QueryError, ToolCallError
from ontology_tools.syntax.parser import parse_item
from ontology_tools.syntax.tree import Expr

MOST_ITEMS, LONGEST_ITEM = 40, 4000
_DIRECTION = re.compile(r"(?<=[\s)`])(ASC|DESC)(?:ENDING)?$", re.IGNORECASE)
NO_WINDOWS = (
    "`ask` has no shares of a total, and no top few of each group. Ask for the groups, and for the total or for each "
    "group's rows, in separate calls."
)
_HABITS = {
    r"\b(OVER|PARTITION)\b": NO_WINDOWS,
    r"\bI?LIKE\b": "There is no LIKE. Write toLower(Name) CONTAINS 'text', or STARTS WITH.",
    r"\bBETWEEN\b": "There is no BETWEEN. Write x >= a AND x <= b.",
    r"\bNOT\s+IN\b": "Write NOT x IN [...].",
    r"\bIN\s*\(": "Write a list in square brackets: x IN ['a', 'b'].",
    r"==": "Write = for equality.",
    r"^\s*DISTINCT\b": "For the different values of x, select x and count(*).",
    r"\b(SELECT|MATCH|RETURN)\b": "There are no subqueries. `with` and `without` test for related nodes.",
    r"^\s*\*\s*$": "For every property, leave `select` out.",
    r"\w'\w": "Put a text that holds an apostrophe in double quotes.",
}
"""What models write out of habit, and what to write here."""


class AskError(ToolCallError):
    """The request cannot be answered as it stands."""

    def __init__(self, problem: str, reason: str = "a faulty request") -> None:
        super().__init__(problem, reason=reason)


class RequestItem(NamedTuple):
    place: str
    """As an error names it."""
    expr: Expr
    name: str
    """Its alias, or else its text."""
    descending: bool = False


class Request(NamedTuple):
    root: str
    select: list[RequestItem]
    where: list[RequestItem]
    having_some: list[RequestItem]
    """`with`."""
    having_none: list[RequestItem]
    """`without`."""
    order_by: list[RequestItem]
    limit: int | None
    offset: int


def parse_request(given: Mapping[str, Any]) -> Request:
    lists = []
    for key in REQUEST_LISTS:
        texts = given.get(key) or ()
        if len(texts) > MOST_ITEMS:
            raise AskError(f"`{key}` has {len(texts)} items, over the limit of {MOST_ITEMS}. Ask for less at once.")
        lists.append([_entry(key, text.strip()) for text in texts])
    select, where, having_some, having_none, order_by = lists
    limit, offset = given.get("limit"), given.get("offset") or 0
    if min(limit or 0, offset) < 0:
        raise AskError("`limit` and `offset` cannot be negative.")
    return Request(given["from"].strip(), select, where, having_some, having_none, order_by, limit, offset)


@contextmanager
def within(place: str) -> Iterator[None]:
    """Says where an error of the block arose."""
    try:
        yield
    except AskError as error:
        raise type(error)(f"In {place}: {error}", error.reason or "") from None


def _entry(key: str, text: str) -> RequestItem:
    place = f'`{key}`, "{text if len(text) <= 80 else text[:77] + "..."}"'
    text, descending = split_direction(text) if key == "order_by" else (text, False)
    with within(place):
        return RequestItem(place, *parsed(text), descending)


def split_direction(text: str) -> tuple[str, bool]:
    """An item of `order_by` as its expression, and whether it descends."""
    direction = _DIRECTION.search(text.rstrip())
    return (text[: direction.start()], direction[1].upper() == "DESC") if direction else (text, False)


def parsed(text: str) -> tuple[Expr, str]:
    """And its name."""
    if len(text) > LONGEST_ITEM:
        raise AskError(f"It has {len(text):,} characters, over the limit of {LONGEST_ITEM:,}. Shorten it.")
    try:
        return parse_item(text)
    except QueryError as error:
        habits = (advice for habit, advice in _HABITS.items() if re.search(habit, text, re.IGNORECASE))
        usual = f"{error} Give each expression its own item, and put a name with spaces in `backticks`."
        raise AskError(next(habits, usual), "a syntax error") from None
