"""The limit on how deeply a statement may nest.

Neo4j's time limit does not cover reading a query. From about 150 levels its stack overflows and it never answers, and
each further subquery, or CASE in the subject of a CASE, doubles its time. So each form counts for what it costs.
"""

from collections.abc import Sequence

from ontology_tools.errors import QueryError
from ontology_tools.syntax.tokens import Token
from ontology_tools.syntax.tree import Expr, Part, children

MOST_LEVELS = 120
_OPERATOR, _BRACKET, _SUBQUERY, _CASE_SUBJECT = 1, 2, 12, 30

_LEVELS = {
    **dict.fromkeys(("list", "map", "[]", "slice", "template", "case", "node", "edge", "group"), _BRACKET),
    **dict.fromkeys(("each", "any", "all", "none", "single", "reduce"), _BRACKET),
    **dict.fromkeys(("subquery", "matches"), _SUBQUERY),
    # These have no sign of their own, or are counted with what they hold.
    **dict.fromkeys(("chain", "pattern", "selection", "projection", "case of", "EXISTS", "COUNT", "COLLECT"), 0),
    **dict.fromkeys(("procedure", "command", "option"), 0),
}
# The most that each piece of text can add. A word may as well be a part of another.
_MARKS = (
    *((mark, _OPERATOR) for mark in (*".:+-*/%^<>=!", "AND", "OR", "NOT", "IN", "IS", "WITH")),
    *((mark, _BRACKET) for mark in "(["),
    *((mark, _SUBQUERY) for mark in ("{", "|", "NEXT")),
    ("CASE", _CASE_SUBJECT),
)


class NestingError(QueryError):
    def __str__(self) -> str:
        return (
            f"A query cannot be nested this deeply. The limit is {MOST_LEVELS} operators in a row, "
            f"{MOST_LEVELS // _BRACKET} brackets or {MOST_LEVELS // _SUBQUERY} subqueries inside one another, "
            "or fewer of each together. Work out its parts in a WITH."
        )


def is_surely_shallow(upper_case_text: str) -> bool:
    """Whether it would keep to the limit even if every part of it stood inside the last. This needs no tokens."""
    return sum([upper_case_text.count(mark) * levels for mark, levels in _MARKS]) <= MOST_LEVELS


def refuse_deep_brackets(tokens: list[Token]) -> None:
    """Round brackets leave no trace in the tree, and a statement that we cannot parse has no tree."""
    depth = 0
    for tag in [token.tag for token in tokens if token.tag]:
        if tag in "([{":
            depth += _BRACKET
            if depth > MOST_LEVELS:
                raise NestingError
        elif tag in ")]}" and depth:
            depth -= _BRACKET


def refuse_deep_tree(parts: Sequence[Part]) -> None:
    waiting = [(part, 0) for part in parts]
    while waiting:
        part, depth = waiting.pop()
        if depth > MOST_LEVELS:
            raise NestingError
        if isinstance(part, Expr):
            depth += _BRACKET if part.op.endswith("()") else _LEVELS.get(part.op, _OPERATOR)
            if part.op == "case of":
                subject, choices = part.args
                waiting += (subject, depth + _CASE_SUBJECT), (choices, depth)
                continue
        waiting += [(child, depth) for child in children(part)]
