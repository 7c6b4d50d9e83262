"""What rules are made with."""

import math
import operator
import re
from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple, cast

from ontology_tools.backends.embedded.dialect.building import Getter, Program, UnfitValueError, free_in, passed, text
from ontology_tools.backends.embedded.dialect.moments import ZONE_WITHOUT_OFFSET, read_temporal
from ontology_tools.backends.embedded.dialect.value_types import type_of
from ontology_tools.backends.values import TemporalKind
from ontology_tools.syntax.tree import Clause, Expr, Variable, literal
from ontology_tools.syntax.types import ANY, ENTITIES, TEMPORALS, Type

ProgramRule = Callable[[Program], None]


def _whole(number: str | float) -> int:
    if isinstance(number, str) and re.fullmatch("-?[0-9]{1,18}", number):
        return int(number)
    if isinstance(number, float) and math.isfinite(number):
        return int(number)
    raise UnfitValueError(f"A whole number is needed where toInteger() was given {number!r:.40}.", 0)


_OPERATIONS: dict[tuple[str, str], Callable[..., Any]] = {
    ("+", "string"): operator.add,
    ("tolower()", "string"): str.lower,
    ("toupper()", "string"): str.upper,
    ("tostring()", "string"): str,
    ("tointeger()", "integer"): int,
    ("tointeger()", "float"): _whole,
    ("tointeger()", "string"): _whole,
    ("+", "integer"): operator.add,
    ("-", "integer"): operator.sub,
    ("*", "integer"): operator.mul,
    ("negative", "integer"): operator.neg,
}


class ExpressionRule(NamedTuple):
    ops: tuple[str, ...]
    rewrite: Callable[[Expr], Expr | None]
    """Meets an expression after its arguments were rewritten. None leaves it to the next rule."""


def on(*ops: str) -> Callable[[Callable[[Expr], Expr | None]], ExpressionRule]:
    return lambda rewrite: ExpressionRule(ops, rewrite)


def per_branch(rewrite: Callable[[list[Clause]], None]) -> ProgramRule:
    @wraps(rewrite)
    def rule(program: Program) -> None:
        for branch in program.branches:
            rewrite(branch)

    return rule


def per_clause(*kinds: str) -> Callable[[Callable[[Clause], list[Clause] | None]], ProgramRule]:
    """The rewrite may change the clause, and may give the clauses that are to stand in its place."""

    def decorate(rewrite: Callable[[Clause], list[Clause] | None]) -> ProgramRule:
        @per_branch
        @wraps(rewrite)
        def rule(branch: list[Clause]) -> None:
            rewritten = []
            for clause in branch:
                applies = not kinds or clause.kind in kinds
                rewritten += (rewrite(clause) if applies else None) or [clause]
            branch[:] = rewritten

        return rule

    return decorate


def constant(expr: Expr) -> Getter | None:
    """How to work out an expression from the parameters alone, if that is simple."""
    if expr.op == "argument":
        getter: Getter = expr.value
        return getter
    if expr.op == "literal":
        return lambda _: expr.value
    if is_temporal_literal(expr):
        return lambda _: read_temporal(cast("TemporalKind", expr.type.kind), expr.args[0].value)
    kinds = {arg.type.kind for arg in expr.args}
    operation = _OPERATIONS.get((expr.op, kinds.pop())) if len(kinds) == 1 else None
    if not operation and expr.op not in ("list", "map"):
        return None
    parts = list(filter(None, map(constant, expr.args)))
    if len(parts) < len(expr.args):
        return None
    if operation:
        return lambda given: _within_64_bits(operation(*(part(given) for part in parts)))
    if expr.op == "list":
        return lambda given: [part(given) for part in parts]
    return lambda given: {key: part(given) for key, part in zip(expr.value, parts, strict=True)}


def is_temporal_literal(expr: Expr) -> bool:
    """Such as `date('2024-05-17')`."""
    if expr.op.removesuffix("()") not in TEMPORALS or [arg.op for arg in expr.args] != ["literal"]:
        return False
    written = expr.args[0].value
    return isinstance(written, str) and not re.search(ZONE_WITHOUT_OFFSET, written)


def _within_64_bits(value: Any) -> Any:
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        raise UnfitValueError("An integer in a calculation is too large for 64 bits. Use toFloat() on it.", 0)
    return value


def derived(source: Expr, convert: Callable[[Any], Any], kind: Type) -> Expr | None:
    """A constant, converted in Python: at once if it needs no parameter, else for each call."""
    get = constant(source)
    if not get:
        return None
    if source.has(["argument"]):
        return Expr("argument", (), lambda given: convert(get(given)), kind._replace(nullable=False))
    value = convert(get({}))
    return Expr("literal", (), value, type_of(value))


def is_string(value: Expr) -> Expr:
    """True or null, whatever the value's type."""
    return text("({0} STARTS WITH '')", value)


def is_integer(number: Expr) -> Expr:
    return text("(toString({0}) =~ '^-?[0-9]+$')", number)


def is_matched(expr: Expr) -> bool:
    """A node or edge that a pattern bound. The engine holds those in another form than the ones in lists and maps."""
    return expr.op == "variable" and expr.type.kind in ENTITIES and bool(expr.value.origin)


def as_value(expr: Expr) -> Expr:
    return text("[{0}][0]", expr, type=expr.type) if is_matched(expr) else expr


def identity(entity: Expr) -> Expr:
    # Written as `.node_uuid`, the name would enter the engine's list of properties and break later queries.
    return text(f"{{0}}['{entity.type.kind}_uuid']", as_value(entity), type=ANY)


def substitute(clauses: list[Clause], old: Variable, new: Expr) -> None:
    """Put an expression wherever a variable stands. A WITH that passed the one on passes the other's variables."""

    def change(expr: Expr) -> Expr | None:
        if expr.op in ENTITIES and expr.value.variable is old and new.op == "variable":
            return Expr(expr.op, expr.args, expr.value._replace(variable=new.value)).replace(change)
        if expr.op == ".":
            owner = expr.args[0].replace(change)
            if owner.op in ("map", "row"):
                return dict(zip(owner.value, owner.args, strict=False)).get(expr.value, literal(None))
            return expr.over([owner])
        return new if expr.op == "variable" and expr.value is old else None

    for clause in clauses:
        if clause.kind == "WITH" and any(item.variable is old for item in clause.items):
            clause.items = [item for item in clause.items if item.variable is not old] + passed(free_in(new))
        if clause.kind == "RETURN" and any(item.variable is old for item in clause.items):
            column = Variable(old.name, old.type)
            clause.items = [item._replace(variable=column) if item.variable is old else item for item in clause.items]
        clause.replace(change)
