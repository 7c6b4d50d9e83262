"""Queries that are alike but for their literals, and which of those are mere data.

Whether a query can be planned may depend on a literal, as in `duration('1 day')` or `1 / 0`. It does not depend on one
that is only stored, looked for, counted to or returned.
"""

import re
from collections.abc import Iterator

from ontology_tools.syntax.analysis import understand
from ontology_tools.syntax.tree import COMPARISONS, MATCHES, Clause, Expr, Query

# Not 0, with which a planner can drop a part of the query unseen, nor 007, which is no number.
_PLAIN_LITERAL = re.compile(r"((?<![\w$.*`])[1-9][0-9]{0,8}(?![\w.`])|(?<=[\s(\[,:=])'[\w ]{1,80}')")
_SEARCHING = COMPARISONS | {"IN", "CONTAINS", "STARTS WITH", "ENDS WITH"}


def split_literals(text: str) -> tuple[tuple[str, ...], list[str]]:
    """Its shape, and what looks like a small integer or a simple string in it. This needs no tokens."""
    pieces = _PLAIN_LITERAL.split(text)
    literals = pieces[1::2]
    pieces[1::2] = ["''" if literal[0] == "'" else "1" for literal in literals]
    return tuple(pieces), literals


def literals_that_may_matter(text: str) -> list[bool]:
    """For each of those that `split_literals` gives."""
    query = understand(text)
    data = {expr.span for expr in _mere_data(query) if expr.op == "literal"} if query else set()
    return [found.span() not in data for found in _PLAIN_LITERAL.finditer(text)]


def _mere_data(query: Query) -> Iterator[Expr]:
    for clause in query.clauses:
        yield from filter(None, (clause.skip, clause.limit))
        for element in clause.elements:
            yield from _with_entries(element.args[0])
        for action in clause.actions:
            if action.op in ("assign", "update", "overwrite"):
                yield from _with_entries(action.args[1])
        # After a projection, an expression may have to be the same as one of its columns.
        if clause.kind in MATCHES:
            yield from _looked_for(clause.where)
    if query.joiner != "NEXT":
        for branch in query.branches:
            yield from _only_returned(branch[-1])


def _with_entries(expr: Expr) -> Iterator[Expr]:
    yield expr
    if expr.op in ("map", "list"):
        for entry in expr.args:
            yield from _with_entries(entry)


def _looked_for(condition: Expr) -> Iterator[Expr]:
    """What it compares with a property."""
    if condition.op in ("AND", "OR", "XOR", "NOT"):
        for part in condition.args:
            yield from _looked_for(part)
    elif condition.op in _SEARCHING and any(operand.has({"."}) for operand in condition.args):
        for operand in condition.args:
            yield from _with_entries(operand)


def _only_returned(clause: Clause) -> Iterator[Expr]:
    """A column without a name of its own is named by its text, which another column may have too."""
    if clause.kind != "RETURN" or any(column[:1] == "'" or column[:1].isdigit() for column in clause.columns):
        return
    sorted_by = {expr.value for sort in clause.order for expr in sort.expr.walk() if expr.op == "variable"}
    for expr, variable in clause.items:
        if variable not in sorted_by:
            yield expr
