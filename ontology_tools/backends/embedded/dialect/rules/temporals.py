"""Dates, times and durations."""

import datetime as dt
import re
from functools import partial

from ontology_tools.backends.embedded.dialect.failures import unless
from ontology_tools.backends.embedded.dialect.rules.kit import derived, is_string, on
from ontology_tools.backends.embedded.dialect.tree import NULL, Expr, UnfitValueError, literal, refusal, text
from ontology_tools.backends.embedded.dialect.types import ENTITIES, INTEGER, TEMPORALS
from ontology_tools.backends.values import Temporal, TemporalKind

_DAY, _CLOCK = "[0-9]{4}-[0-9]{2}-[0-9]{2}", r"[0-9]{2}:[0-9]{2}(:[0-9]{2}(\.[0-9]{1,9})?)?"
_OFFSET = "(Z|[+-][0-9]{2}(:?[0-9]{2})?)"
# The spellings that both engines read alike.
_SPELLINGS = {
    "date": _DAY,
    "localtime": _CLOCK,
    "time": f"{_CLOCK}{_OFFSET}?",
    "localdatetime": f"{_DAY}T{_CLOCK}",
    "datetime": rf"{_DAY}T{_CLOCK}{_OFFSET}?(\[[A-Za-z0-9_/+-]+\])?",
    "duration": r"P(-?[0-9.]+[YMWD])*(T(-?[0-9.]+[HMS])+)?",
}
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
    kind, (source,) = call.op[:-2], call.args
    if source.type.kind in ("null", kind):
        return source
    if source.type.kind == "string" and (value := derived(source, partial(_read, kind), call.type)):
        return value
    if source.type.kind == "map":
        return _from_parts(call, source)
    value = text(f"(CASE WHEN {{0}} IS NOT NULL THEN {kind}({{0}}) END)", source, type=call.type)
    if source.type.kind in TEMPORALS:
        return value
    spelling = literal(f"^{_SPELLINGS[kind]}$")
    form = "({0} IS NOT NULL AND ({1} IS NULL OR ({2} AND NOT toString({0}) =~ {3})))"
    return unless(text(form, source, value, is_string(source), spelling), "temporal", value)


def _read(kind: TemporalKind, written: str) -> Temporal:
    iso = written + "T00:00" * (kind.endswith("datetime") and len(written) == len("2024-05-17"))
    iso += "Z" * (kind in ("time", "datetime") and bool(re.search(f"(^|T){_CLOCK}$", iso)))
    try:
        if not re.fullmatch(_SPELLINGS[kind], iso):
            raise ValueError
        if kind != "duration":
            (dt.datetime if "date" in kind else dt.time).fromisoformat(iso.partition("[")[0])
    except ValueError:
        example = {"duration": "P1DT2H", "date": "2024-05-17"}.get(kind, "2024-05-17T" * ("date" in kind) + "09:30:00")
        problem = f"The embedded engine cannot read {written!r:.60} as a {kind}. Write it like {example}."
        raise UnfitValueError(problem, Temporal(kind, example + "Z" * (kind in ("time", "datetime")))) from None
    return Temporal(kind, iso)


def _from_parts(call: Expr, parts: Expr) -> Expr | None:
    keys = [key for key, _ in parts.type.fields or ()]
    if call.op == "datetime()" and parts.op == "map" and keys in (["epochMillis"], ["epochSeconds"]):
        amount = "{0}" if keys == ["epochMillis"] else "{0} * 1000"
        form = f"(CASE WHEN {{0}} IS NOT NULL THEN datetime(datetime.fromepochmillis({amount})) END)"
        return text(form, *parts.args, type=call.type)
    if not keys or (call.op != "duration()" and not _PARTS.issuperset(keys)):
        raise refusal(f"{call.op} of a map with these keys", "Give year, month, day and so on, or ISO 8601 text.")
    if any(kind.kind == "null" for _, kind in parts.type.fields or ()):
        raise refusal(f"{call.op} with a part that is null", "Give every part a value.")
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
    return call.over([unless(zoned, "zones", value)])
