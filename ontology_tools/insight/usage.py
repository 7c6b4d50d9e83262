"""Which nodes a query finds by its parameters, and which it returns."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ontology_tools.syntax.analysis import understand
from ontology_tools.syntax.flow import SAME_VALUE, Flow, Origin, returned_by
from ontology_tools.syntax.patterns import Patterns, inline_properties, patterns_in
from ontology_tools.syntax.tree import MATCHES, NULL, Clause, Expr, Part, Query, Variable, children

_EXACT = {"=", "IN"}
_TEXT_SEARCHES = {"CONTAINS", "STARTS WITH", "ENDS WITH", "=~"}


class Value(NamedTuple):
    """A property of a node variable, or the `WHOLE` node."""

    variable: Variable
    key: str


class Lookup(NamedTuple):
    node: Value
    parameter: str
    exact: bool
    """False for a text search, such as CONTAINS."""


class Usage(NamedTuple):
    patterns: Patterns
    lookups: list[Lookup]
    returned: list[Value]


def usages_of(text: str) -> list[Usage]:
    """One for each branch of a UNION or WHEN, as each has a subject of its own. Empty if it is not understood."""
    query = understand(text)
    if query is None:
        return []
    flow = Flow(query)
    alternatives = [query] if query.joiner == "NEXT" else [Query([branch]) for branch in query.branches]
    return [_usage(each, flow) for each in alternatives]


def _usage(query: Query, flow: Flow) -> Usage:
    patterns = patterns_in(query.clauses)

    def nodes(origins: Iterable[Origin]) -> list[Value]:
        return [Value(owner, key) for owner, key in origins if isinstance(owner, Variable) and owner in patterns.labels]

    lookups = []
    for stored, given, op in _comparisons(query):
        parameters = [owner for owner, _ in flow.origins(given) if isinstance(owner, str)]
        lookups += [Lookup(node, name, op in _EXACT) for node in nodes(flow.origins(stored)) for name in parameters]
    returned = dict.fromkeys(origin for column in returned_by(query) for origin in flow.origins(column))
    return Usage(patterns, lookups, nodes(returned))


def _comparisons(query: Query) -> Iterator[tuple[Expr, Expr, str]]:
    """What it compares to find its rows: what may be stored, what may be given, and the operator."""
    for clause in _searching_clauses(query):
        patterns = clause.parts if clause.kind in MATCHES else []
        for expr in _not_negated([*patterns, clause.where]):
            if expr.op == "node":
                for key, value in inline_properties(expr):
                    yield Expr(".", (expr.value.variable.use,), key), _operand(value), "="
            elif expr.op in _EXACT or expr.op in _TEXT_SEARCHES:
                left, right = map(_operand, expr.args)
                yield left, right, expr.op
                if expr.op == "=":
                    yield right, left, expr.op


def _searching_clauses(query: Query) -> Iterator[Clause]:
    """Its own, and those of the subqueries that give it rows or values."""
    for clause in query.clauses:
        yield clause
        subqueries = [expr.args[0] for item in clause.items for expr in item.expr.walk() if expr.op == "COLLECT"]
        for subquery in (*clause.parts, *subqueries):
            if subquery.op == "subquery":
                yield from _searching_clauses(subquery.value)


def _not_negated(exprs: list[Expr]) -> Iterator[Expr]:
    """These and all within them, but for what stands under a NOT: what a query excludes, it does not look up."""
    waiting: list[Part] = [*reversed(exprs)]
    while waiting:
        part = waiting.pop()
        if isinstance(part, Expr):
            if part.op == "NOT":
                continue
            yield part
        waiting += reversed(children(part))


def _operand(expr: Expr) -> Expr:
    """One value, however it is spelt or extended. A choice of values, such as `coalesce($x, n.x)`, is none."""
    while expr.args and (expr.op in SAME_VALUE or expr.op == "+"):
        expr = expr.args[0]
    return expr if expr.op in ("variable", "parameter", ".", "[]", "list") else NULL
