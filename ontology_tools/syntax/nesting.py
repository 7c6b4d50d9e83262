"""The limit on how deeply a statement may nest.

Neo4j's time limit does not stop it while it reads and plans a query. From about 150 levels its stack overflows and it
never answers, and some forms double its time with each level. So each form counts for what it costs.
"""

import re
from collections.abc import Sequence

from ontology_tools.errors import QueryError
from ontology_tools.syntax.tokens import Token
from ontology_tools.syntax.tree import LOOPS, Expr, Part, children

MOST_LEVELS = 120
_OPERATOR, _BRACKET, _CONDITION, _SUBQUERY, _CASE_SUBJECT = 1, 2, 9, 12, 30

_LEVELS = {
    **dict.fromkeys(("list", "map", "[]", "slice", "template", "case", "reduce", *LOOPS), _BRACKET),
    **dict.fromkeys(("node", "edge", "group"), _BRACKET),
    **dict.fromkeys(("subquery", "matches"), _SUBQUERY),
    # These have no sign of their own, or are counted with what they hold.
    **dict.fromkeys(("chain", "pattern", "selection", "projection", "case of", "EXISTS", "COUNT", "COLLECT"), 0),
    **dict.fromkeys(("procedure", "command", "option"), 0),
}
# The most that each piece of text can add. A word may as well be a part of another.
_MARKS = (
    *((mark, _OPERATOR) for mark in (*".:+-*/%^<>=!", "NOT", "IN", "IS", "WITH")),
    ("(", _BRACKET),
    ("[", _BRACKET + _CONDITION),
    *((mark, _SUBQUERY + _CONDITION) for mark in ("{", "|", "NEXT")),
    ("XOR", 2 * _CONDITION),
    ("CASE", _CASE_SUBJECT + _CONDITION),
)
_MAY_HOLD_BRACKETS = re.compile(r"""\((?![^()'"`/]*+\))""")


class NestingError(QueryError):
    def __str__(self) -> str:
        return (
            f"A query cannot be nested this deeply. The limit is {MOST_LEVELS} operators in a row, "
            f"{MOST_LEVELS // _BRACKET} brackets, {MOST_LEVELS // _CONDITION} conditions or "
            f"{MOST_LEVELS // _SUBQUERY} subqueries inside one another, and fewer of each together. "
            "Work out its parts in a WITH."
        )


def is_surely_shallow(upper_case_text: str) -> bool:
    """Whether it would keep to the limit even if every part of it stood inside the last. This needs no tokens."""
    conditions = 2 + len(_MAY_HOLD_BRACKETS.findall(upper_case_text))  # one outside all brackets, one in the innermost
    others = sum([upper_case_text.count(mark) * levels for mark, levels in _MARKS])
    return conditions * _CONDITION + others <= MOST_LEVELS


def refuse_deep_brackets(tokens: list[Token]) -> None:
    """Round brackets leave no trace in the tree, and a statement that we cannot parse has no tree."""
    depth = 0
    for token in tokens:
        if token.tag in ("(", "[", "{"):
            depth += _BRACKET
            if depth > MOST_LEVELS:
                raise NestingError
        elif token.tag in (")", "]", "}") and depth:
            depth -= _BRACKET


def refuse_deep_tree(parts: Sequence[Part]) -> None:
    waiting = [(part, _levels(part, None)) for part in parts]
    while waiting:
        part, depth = waiting.pop()
        for child in children(part):
            if depth > MOST_LEVELS:
                raise NestingError
            waiting.append((child, depth + _levels(child, part)))


def _levels(part: Part, parent: Part | None) -> int:
    """How much deeper than `part` its children lie."""
    if not isinstance(part, Expr):
        return 0
    match parent:
        case Expr("case of", (subject, _)) if subject is part:
            return _CASE_SUBJECT + _levels(part, None)
        case Expr("OR") if part.op in ("AND", "OR"):  # together they are one condition
            return 0
        case Expr("AND") if part.op == "AND":
            return 0
    if part.op in ("AND", "OR"):
        return _CONDITION
    if part.op == "XOR":  # Neo4j spells each out with AND and OR
        return _CONDITION * (len(part.args) - 1)
    return _BRACKET if part.op.endswith("()") else _LEVELS.get(part.op, _OPERATOR)
