"""Random values. The engine has only rand()."""

import uuid
from itertools import takewhile

from ontology_tools.backends.embedded.dialect.building import Doubt, guard, refusal, text
from ontology_tools.backends.embedded.dialect.rules.kit import on, per_branch, per_clause
from ontology_tools.syntax.tree import LOOPS, Clause, Expr, literal
from ontology_tools.syntax.types import FLOAT

_LAYOUT = "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx"
_DIGITS = {"x": "0123456789abcdef", "y": "89ab"}
_KEEPING_ONE_ROW = ("CREATE", "SET", "WITH", "RETURN")


@per_branch
def uuids_of_one_row(branch: list[Clause]) -> None:
    """We make these ourselves for each call. The engine would take minutes to plan a script's thousand."""

    def made_here(expr: Expr) -> Expr | None:
        if expr.op == "randomuuid()":
            return Expr("argument", (), lambda _: str(uuid.uuid4()), expr.type)
        return expr if expr.op in LOOPS or expr.op == "matches" else None

    for clause in takewhile(lambda clause: clause.kind in _KEEPING_ONE_ROW, branch):
        clause.replace(made_here)


@on("randomuuid()")
def uuids_from_rand(call: Expr) -> Expr:
    pieces = [_one_of(_DIGITS[mark]) if mark in _DIGITS else literal(mark) for mark in _LAYOUT]
    return text("(" + " + ".join(f"{{{number}}}" for number in range(len(pieces))) + ")", *pieces, type=call.type)


def _one_of(digits: str) -> Expr:
    return text(f"substring('{digits}', toInteger(floor({{0}} * {len(digits)}.0)), 1)", Expr("rand()", type=FLOAT))


@per_clause("CREATE", "MERGE")
def one_rand_for_all_rows(clause: Clause) -> list[Clause] | None:
    """That is what a pattern gets, where its values could not be worked out before it."""
    if not any(part.has(["rand()"]) for part in clause.parts):
        return None
    problem = refusal(
        f"rand() or randomUUID() in this {clause.kind} of several rows", "Put every MATCH before the first write."
    )
    return [guard(Doubt(problem), "WITH count(*) AS n WHERE n > 1"), clause]
