"""Properties whose names the engine keeps for itself, and which `escaping.py` therefore stores under others."""

import re

from ontology_tools.backends.embedded.dialect.building import refusal, text
from ontology_tools.backends.embedded.dialect.rules.kit import on
from ontology_tools.backends.embedded.escaping import ESCAPED, PREFIX, TO_ESCAPE, escaped
from ontology_tools.syntax.tree import TRUE, Expr, Variable, literal
from ontology_tools.syntax.types import ENTITIES, STRING, Type


def _holders(owner: Type) -> list[str]:
    """The kinds of thing whose stored names a value of this type may bear. A map that the query made has none."""
    if owner.kind in ENTITIES:
        return [owner.kind]
    if owner.properties_of:
        return [owner.properties_of]
    return sorted(ENTITIES) if owner.kind == "mixed" or (owner.kind == "map" and owner.fields is None) else []


def _stored(key: str, owner: Type) -> str:
    names = {escaped(kind, key) for kind in _holders(owner)} or {key}
    if names != {key} and not (owner.kind in ENTITIES or owner.properties_of):
        raise refusal(
            f"`.{key}` of a value that may be a node's, a relationship's or a map", "Read it from each apart."
        )
    return names.pop()


def _matches(name: Expr, pattern: re.Pattern[str]) -> Expr:
    return text("({0} =~ {1})", name, literal(f"^({pattern.pattern})$"))


@on(".")
def named_keys_escaped(expr: Expr) -> Expr | None:
    key = _stored(expr.value, expr.args[0].type)
    return None if key == expr.value else Expr(".", expr.args, key, expr.type)


@on(*ENTITIES)
def pattern_keys_escaped(element: Expr) -> Expr | None:
    properties = _for_storing(element.args[0], element.op)
    return properties and element.over((properties, *element.args[1:]))


@on("update", "overwrite")
def set_keys_escaped(action: Expr) -> Expr | None:
    target, given = action.args
    properties = _for_storing(given, target.type.kind) if target.type.kind in ENTITIES else None
    return properties and action.over((target, properties))


def _for_storing(given: Expr, kind: str) -> Expr | None:
    """A map with its keys escaped. None if that changes nothing."""
    keys = given.value if given.op == "map" else tuple(key for key, _ in given.type.fields or ())
    stored = tuple(escaped(kind, key) for key in keys)
    if stored == keys:
        return None
    if given.op == "map":
        return Expr("map", given.args, stored, given.type)
    values = (Expr(".", (given,), key, given.type.field(key)) for key in keys)
    return Expr("map", tuple(values), stored, given.type)


@on("[]")
def computed_keys_escaped(expr: Expr) -> Expr | None:
    owner, key = expr.args
    holders = _holders(owner.type)
    if not holders or key.type.kind not in ("string", "any"):
        return None
    if len(holders) > 1:
        raise refusal("[key] of a value that may be a node's, a relationship's or a map", "Read it from each apart.")
    form = "(CASE WHEN {0} THEN {1} + {2} ELSE {2} END)"
    return expr.over((owner, text(form, _matches(key, TO_ESCAPE[holders[0]]), literal(PREFIX), key, type=key.type)))


@on("keys()")
def keys_unescaped(call: Expr) -> Expr | None:
    if not _holders(call.args[0].type):
        return None
    key = Variable("key", STRING).use
    form = f"(CASE WHEN {{0}} THEN substring({{1}}, {len(PREFIX)}) ELSE {{1}} END)"
    return Expr("each", (call, key, TRUE, text(form, _matches(key, ESCAPED), key, type=STRING)), None, call.type)
