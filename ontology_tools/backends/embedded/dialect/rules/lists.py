"""Lists, and loops over them."""

from ontology_tools.backends.embedded.dialect.building import text
from ontology_tools.backends.embedded.dialect.rules.kit import constant, on
from ontology_tools.syntax.tree import LOOPS, NULL, TRUE, Expr, literal

# From the number of items that decide the answer, and of those for which the condition is null.
_QUANTIFIERS = {
    "any": "WHEN {0} > 0 THEN true WHEN {1} = 0 THEN false",
    "all": "WHEN {0} > 0 THEN false WHEN {1} = 0 THEN true",
    "none": "WHEN {0} > 0 THEN false WHEN {1} = 0 THEN true",
    "single": "WHEN {0} > 1 THEN false WHEN {1} = 0 THEN {0} = 1",
}


@on(*LOOPS)
def loop_over_nothing(loop: Expr) -> Expr | None:
    source = loop.args[0]
    if source.type.kind == "null":
        return NULL
    if constant(source) and source.type.element.kind == "null" and not source.type.element.nullable:
        return Expr("list", type=source.type) if loop.op == "each" else literal(loop.op in ("all", "none"))
    return None


@on(*LOOPS)
def loops_fail_aloud(loop: Expr) -> Expr:
    """In any() and its kin, a failure counts as null; in a list it ends the query. Neither knows coalesce()."""
    source, variable, condition, *value = (loop.args[0], *(arg.replace(_without_coalesce) for arg in loop.args[1:]))
    if loop.op == "each":
        result = loop.over((source, variable, condition, *value))
    else:
        tests = Expr("NOT", (condition,)) if loop.op == "all" else condition, Expr("IS NULL", (condition,))
        counts = (text("size({0})", Expr("each", (source, variable, test, TRUE))) for test in tests)
        result = text(f"(CASE {_QUANTIFIERS[loop.op]} END)", *counts)
    if source.type.kind == "list":
        return result
    # A property that no node has is not a list to the engine.
    return text("(CASE WHEN {0} IS NOT NULL THEN {1} END)", source, result, type=loop.type)


def _without_coalesce(expr: Expr) -> Expr | None:
    if expr.op != "coalesce()":
        return None
    *firsts, last = (arg.replace(_without_coalesce) for arg in expr.args)
    pairs = (part for arg in firsts for part in (Expr("IS NOT NULL", (arg,)), arg))
    return Expr("case", (*pairs, last), None, expr.type) if firsts else last


@on("[]")
def null_index(expr: Expr) -> Expr | None:
    """The engine may read a null index as 0."""
    index = expr.args[1]
    return (
        text("(CASE WHEN {0} IS NOT NULL THEN {1} END)", index, expr, type=expr.type) if index.type.nullable else None
    )
