"""Dates, times and durations."""

import datetime as dt
from functools import partial
from typing import cast

from ontology_tools.backends.embedded.dialect.building import joined, refusal, text
from ontology_tools.backends.embedded.dialect.failures import unless
from ontology_tools.backends.embedded.dialect.moments import SPELLINGS, ZONE_WITHOUT_OFFSET, read_temporal
from ontology_tools.backends.embedded.dialect.rules.kit import derived, is_string, on
from ontology_tools.backends.values import TemporalKind, temporal_of
from ontology_tools.errors import QueryError
from ontology_tools.syntax.tree import NULL, Expr, literal
from ontology_tools.syntax.types import ENTITIES, INTEGER, TEMPORALS

_EPOCH = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)
_PARTS = {"year", "month", "day", "hour", "minute", "second", "millisecond", "microsecond", "nanosecond", "timezone"}
# By field: the function that narrows a value to the part that has it.
_FIELDS = {
    **dict.fromkeys(("year", "quarter", "month", "week", "weekYear", "day", "ordinalDay", "weekDay"), "date"),
    **dict.fromkeys(("hour", "minute", "second", "millisecond", "microsecond", "nanosecond"), "localtime"),
    **dict.fromkeys(("epochMillis", "epochSeconds"), "datetime"),
}
_AMOUNTS = ("years", "months", "weeks", "days", "hours", "minutes", "seconds", "milliseconds")


@on(*(f"{kind}()" for kind in TEMPORALS))
def temporal_constructors(call: Expr) -> Expr | None:
    """The engine makes null or 1970 of what it cannot read, and reads no parameter in some places."""
    if not call.args:
        return None
    kind, (source,) = cast("TemporalKind", call.op[:-2]), call.args
    if source.type.kind in ("null", kind):
        return source
    known = derived(source, partial(read_temporal, kind), call.type) if source.type.kind == "string" else None
    if known:
        return known
    if source.type.kind == "map":
        return _from_parts(call, source)
    value = text(f"(CASE WHEN {{0}} IS NOT NULL THEN {kind}({{0}}) END)", source, type=call.type)
    if source.type.kind in TEMPORALS:
        return value
    spelling, bare_zone = literal(f"^{SPELLINGS[kind]}$"), literal(ZONE_WITHOUT_OFFSET)
    form = "({0} IS NOT NULL AND ({1} IS NULL OR ({2} AND (NOT toString({0}) =~ {3} OR toString({0}) =~ {4}))))"
    return unless(text(form, source, value, is_string(source), spelling, bare_zone), "temporal", value)


def _from_parts(call: Expr, parts: Expr) -> Expr | None:
    keys = [key for key, _ in parts.type.fields or ()]
    if call.op == "datetime()" and parts.op == "map" and keys in (["epochMillis"], ["epochSeconds"]):
        unit = dt.timedelta(milliseconds=1 if keys == ["epochMillis"] else 1000)
        value = derived(parts.args[0], lambda amount: temporal_of(_EPOCH + amount * unit), call.type)
        if not value or parts.args[0].type.kind != "integer":
            raise refusal(f"datetime({{{keys[0]}: ...}}) of a value from the graph", "Return the number itself.")
        return value
    if not keys or (call.op != "duration()" and not _PARTS.issuperset(keys)):
        raise refusal(f"{call.op} of a map with these keys", "Give year, month, day and so on, or ISO 8601 text.")
    if any(kind.kind == "null" for _, kind in parts.type.fields or ()):
        raise refusal(f"{call.op} with a part that is null", "Give every part a value.")
    if texts := [key for key, kind in parts.type.fields or () if kind.kind == "string" and key != "timezone"]:
        raise QueryError(f"{call.op} takes a number for `{texts[0]}`, not a string. Declare it as an integer.")
    return None


@on(".")
def temporal_fields(expr: Expr) -> Expr | None:
    """The engine knows `.year` only on a variable whose type it has seen. A loop's variable is one."""
    (owner,), key = expr.args, "weekDay" if expr.value == "dayOfWeek" else expr.value
    if owner.type.kind in (*ENTITIES, "map", "mixed"):
        return None
    if owner.type.kind == "null":
        return NULL
    if key in _FIELDS and owner.type.kind != "duration":
        narrowed = text(_FIELDS[key] + "({0})", owner)
    elif key in _AMOUNTS and owner.type.kind in ("duration", "any"):
        narrowed = owner
    else:
        raise refusal(f".{expr.value} of a value that is not a node, a relationship or a map")
    value = text(f"(CASE WHEN {{0}} IS NOT NULL THEN [x IN [{{1}}] | x.{key}][0] END)", owner, narrowed, type=INTEGER)
    return unless(is_string(owner), "temporal", value) if owner.type.kind in ("any", "string") else value


@on("timestamp()")
def timestamp(_: Expr) -> Expr:
    return text("[x IN [datetime()] | x.epochMillis][0]", type=INTEGER)


@on("min()", "max()")
def extremes(call: Expr) -> Expr | None:
    """The engine compares datetimes by their local clocks, and other things by how it stores them."""
    (value,) = call.args
    if value.type.holds(*ENTITIES, "map", "path", "duration", "time"):
        raise refusal(f"{call.op} over values of type {value.type.kind}", "Use it on a number or a property of them.")
    if value.type.kind not in ("any", "datetime"):
        return None
    zoned = text("({0} >= datetime('0001-01-01T00:00Z') AND NOT toString({0}) ENDS WITH 'Z')", value)
    lasting = text("({1} IS NULL AND toString({0}) STARTS WITH 'P')", value, is_string(value))
    return call.over([unless(joined("OR", [zoned, lasting]), "zones", value)])
