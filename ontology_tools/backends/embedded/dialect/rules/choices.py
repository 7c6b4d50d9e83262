"""CASE and coalesce(). The engine casts all their branches to one type: 30 beside 'x' becomes '30'."""

from ontology_tools.backends.embedded.dialect.building import check_repeatable, joined, text
from ontology_tools.backends.embedded.dialect.failures import unless
from ontology_tools.backends.embedded.dialect.rules.kit import (
    as_value,
    constant,
    is_integer,
    is_string,
    on,
    per_branch,
    per_clause,
)
from ontology_tools.backends.embedded.dialect.value_types import list_of
from ontology_tools.syntax.tree import NULL, WRITES, Clause, Expr, literal
from ontology_tools.syntax.types import BOOLEAN, ENTITIES, NUMBERS, STRING, TEMPORALS, Type

EXACT = "exact"
"""The value of a choice whose result is only returned, so that nothing will calculate with it."""
STRICT = "strict"
"""The value of a choice that must not turn an integer into a float."""
ALIKE = "alike"
"""The value of a choice that a rule made, between a stored property and what is to be stored under its name."""


@per_branch
def widened_integers(branch: list[Clause]) -> None:
    """In `coalesce(n.price, 0)` the 0 becomes 0.0. That keeps its value, unless it is divided, spelt or stored."""

    def strict(expr: Expr) -> Expr | None:
        if expr.op not in ("case", "coalesce()") or not expr.type.widened:
            return None
        return Expr(expr.op, tuple(arg.replace(strict) for arg in expr.args), STRICT, expr.type)

    if any(_shows_type(expr, clause) for clause in branch for expr in clause.walk() if expr.args):
        for clause in branch:
            clause.replace(strict)


def _shows_type(expr: Expr, clause: Clause) -> bool:
    if not any(arg.type.widened for arg in expr.args):
        return False
    kinds = [arg.type.kind for arg in expr.args]
    if expr.op == "/":
        return "float" not in kinds
    return expr.op == "tostring()" or "string" in kinds or clause.kind in WRITES


@per_clause()
def empty_list_before_plus(clause: Clause) -> None:
    """In `coalesce(n.tags, []) + $tag`, only `$tag` shows the list's type while no node has any tags."""

    def change(expr: Expr) -> Expr | None:
        if expr.op != "+" or expr.args[0].op != "coalesce()" or not _is_empty_list(expr.args[0].args[-1]):
            return None
        choice, added = (arg.replace(change) for arg in expr.args)
        if added.type.kind == "any":
            return expr.over((choice, added))
        sample = added if added.type.kind == "list" else Expr("list", (added,), None, list_of([added.type]))
        empty = text("{0}[0..0]", sample, type=sample.type)
        kind = sample.type.or_null()
        return Expr("+", (Expr(choice.op, (*choice.args[:-1], empty), ALIKE, kind), added), None, kind)

    clause.replace(change)


@on("case", "coalesce()")
def branches_keep_their_types(choice: Expr) -> Expr | None:
    """A list does keep the type of each item, so the branches go into one and the choice picks an index."""
    is_case = choice.op == "case"
    values = [*choice.args[1::2], choice.args[-1]] if is_case else list(choice.args)
    model = next((value for value in values if value.type.kind != "null" and not _is_empty_list(value)), None)
    if model is None:
        return None if is_case else next((value for value in values if value.type.kind != "null"), NULL)
    tests = list(choice.args[:-1:2]) if is_case else [Expr("IS NOT NULL", (value,)) for value in values[:-1]]
    may_be_list = model.type.kind in ("any", "list")
    shapes = [_shape(model if may_be_list and _is_empty_list(value) else value) for value in values]
    # To the engine, [] is a list of integers.
    empty = text("[{0}[0]][0..0]", model, type=model.type)
    values = [empty if may_be_list and _is_empty_list(value) else as_value(value) for value in values]
    slots = [shape for shape in dict.fromkeys(shapes) if shape is not None]
    kinds = {value.type.kind for value in values} - {"null"}
    # A list of mixed numbers cannot be calculated with, and widening an integer keeps its value.
    is_numeric = kinds & NUMBERS and kinds <= {*NUMBERS, "any"} and choice.value != EXACT
    plain = _case(tests, values, choice.type) if is_case else choice.over(values)
    if is_numeric and choice.value == STRICT:
        chosen_is_integer = _case(tests, [is_integer(value) for value in values], BOOLEAN)
        return unless(text("({0} AND NOT {1})", chosen_is_integer, is_integer(plain)), "widened", plain)
    if choice.value == ALIKE:
        return Expr(plain.op, plain.args, ALIKE, plain.type)
    if len(slots) == 1 or is_numeric:
        return plain
    # Stored values may be dates or lists, which no longer sort or unwind once they have been in a mixed list.
    if choice.value != EXACT and "any" in kinds and len(kinds) <= 2 and kinds <= {"any", "boolean", "list", *TEMPORALS}:
        chosen = _case(tests, [_fingerprint(value) for value in values], STRING)
        return unless(text("({0} <> {1})", chosen, _fingerprint(plain)), "types", plain)
    check_repeatable(choice.size * len(slots))
    by_slot = [
        _slot(tests, [value if shape == slot else NULL for value, shape in zip(values, shapes, strict=True)])
        for slot in slots
    ]
    numbers = [NULL if shape is None else literal(slots.index(shape)) for shape in shapes]
    # A null that is taken from a mixed list is not always seen as one.
    numbers = [
        text("(CASE WHEN {0} IS NOT NULL THEN {1} END)", value, number) if value.type.nullable else number
        for value, number in zip(values, numbers, strict=True)
    ]
    index = _case(tests, numbers, Type("integer"))
    form = "(CASE WHEN {1} IS NOT NULL THEN {0}[{1}] END)" if choice.type.nullable else "{0}[{1}]"
    picked = text(form, Expr("list", tuple(by_slot)), index, type=choice.type)
    if choice.value == EXACT or kinds <= {"string", "boolean", *NUMBERS} or choice.type.holds("map", *ENTITIES):
        return picked
    form = "({0} = {1} AND ({2} STARTS WITH '' OR {2} >= 0 OR {2} < 0 OR {2} >= false) IS NULL)"
    unsortable = [text(form, index, literal(number), slot) for number, slot in enumerate(by_slot)]
    return unless(joined("OR", unsortable), "types", picked)


def _fingerprint(value: Expr) -> Expr:
    """Changes if the value is cast."""
    return text("(CASE WHEN {0} THEN '+' ELSE '-' END + toString({1}))", is_string(value), value, type=STRING)


def _slot(tests: list[Expr], values: list[Expr]) -> Expr:
    """The branches of one type. Those that could fail are worked out only where they are chosen."""
    own = [value for value in values if value is not NULL]
    is_harmless = len(own) == 1 and all(part.op in ("literal", "argument", "variable", ".") for part in own[0].walk())
    return own[0] if is_harmless else _case(tests, values, Type("any"))


def _case(tests: list[Expr], values: list[Expr], kind: Type) -> Expr:
    pairs = (part for pair in zip(tests, values, strict=False) for part in pair)
    return Expr("case", (*pairs, values[-1]), None, kind) if tests else values[0]


def _shape(value: Expr) -> object:
    """Equal for two values only if they surely have one type."""
    if value.type.kind == "null":
        return None
    if value.type.holds("any", "number", "blend", "mixed"):
        return value.value if value.op == "." else value  # the engine keeps one type for each property name
    return tuple(part.kind for part in value.type.parts())


def _is_empty_list(value: Expr) -> bool:
    item = value.type.item
    return bool(item and item.kind == "null" and not item.nullable and constant(value))
