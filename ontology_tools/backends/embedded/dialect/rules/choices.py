"""CASE and coalesce(). The engine casts all their branches to one type: 30 beside 'x' becomes '30'."""

from ontology_tools.backends.embedded.dialect.rules.kit import as_value, constant, on
from ontology_tools.backends.embedded.dialect.tree import NULL, Expr, literal, text, within_limit
from ontology_tools.backends.embedded.dialect.types import NUMBERS, Type

EXACT = "exact"
"""The value of a choice whose result is only returned, so that nothing will calculate with it."""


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
    if len(slots) == 1 or is_numeric or choice.value == "unchanged":
        return _case(tests, values, choice.type) if is_case else choice.over(values)
    by_slot = [
        _case(
            tests, [value if shape == slot else NULL for value, shape in zip(values, shapes, strict=True)], Type("any")
        )
        for slot in slots
    ]
    index = _case(tests, [NULL if shape is None else literal(slots.index(shape)) for shape in shapes], Type("integer"))
    picked = text("{0}[{1}]", Expr("list", tuple(by_slot)), index, type=choice.type)
    picked.copies = within_limit(picked.copies * (len(slots) + 2))
    return picked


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
