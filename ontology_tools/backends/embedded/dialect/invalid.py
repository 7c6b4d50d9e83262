"""What Neo4j refuses and the engine would answer. A tool that relied on it would break when its graph moved."""

from ontology_tools.backends.embedded.dialect.building import free_in
from ontology_tools.errors import QueryError
from ontology_tools.syntax.tree import AGGREGATES, LOOPS, TRUE, Clause, Expr, Part, Query, children, everything_in

_OF_CONDITIONS = ("AND", "OR", "XOR", "NOT", "exists()")
_COUNTED = ("size()", "isempty()")
"""Their refusal of a pattern has a better remedy."""


def refuse_what_is_invalid(query: Query) -> None:
    """Its names must be bound."""
    for part in everything_in(query.clauses):
        if isinstance(part, Clause) and part.aggregates:
            _check_grouping(part)
        for child in children(part):
            if isinstance(child, Expr) and child.op == "pattern" and not _may_stand(child, part):
                raise QueryError("A pattern can only be a condition. For a value, put it in EXISTS { } or COUNT { }.")


def _check_grouping(clause: Clause) -> None:
    """Beside an aggregate, Neo4j recognises a grouping key only if it is a variable or a property of one."""
    keys = [expr for expr, _ in clause.items if (expr.args[0] if expr.op == "." else expr).op == "variable"]
    for expr in (expr for expr, _ in clause.items if expr.has(AGGREGATES)):
        rest = expr.replace(lambda part: TRUE if part.op in AGGREGATES or part in keys else None)
        for variable in free_in(rest):
            if variable.use not in keys:
                raise QueryError(
                    f"`{variable.name}` stands beside an aggregate but is not a grouping key. "
                    "Make it a column, or work out the key in an earlier WITH."
                )


def _may_stand(pattern: Expr, parent: Part) -> bool:
    if isinstance(parent, Clause):
        return pattern is parent.where
    if parent.op == "case":
        return any(pattern is test for test in parent.args[:-1:2])
    if parent.op in LOOPS:
        return pattern is parent.args[2]
    if parent.op in ("matches", "node", "edge"):
        return pattern is parent.args[1]
    return parent.op in (*_OF_CONDITIONS, *_COUNTED)
