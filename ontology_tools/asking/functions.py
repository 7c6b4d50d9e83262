"""The functions and operators that a request may use. Each checks its arguments' types, and none can fail on a value.

That matters beyond good errors: an engine may try a condition on a row before the guard that hides it, and a failure
would tell of that row.
"""

import datetime as dt
from collections.abc import Callable
from typing import NamedTuple

from ontology_tools.asking.comparing import FORMS, in_words
from ontology_tools.asking.request import NO_WINDOWS, AskError
from ontology_tools.asking.terms import (
    MOMENTS,
    NULL,
    NUMBERS,
    SORTABLE,
    Aggregate,
    Computed,
    Constant,
    Term,
    as_text,
    constant,
    has_aggregate,
)
from ontology_tools.backends.values import moment
from ontology_tools.errors import did_you_mean

_TEXT, _COUNT, _DATE = ("string",), ("count",), ("date",)
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_WINDOWS = (
    "rank",
    "dense_rank",
    "row_number",
    "ntile",
    "lag",
    "lead",
    "top",
    "share",
    "percent",
    "percentage",
    "total",
)
_LARGEST_COUNT = 10_000


class Signature(NamedTuple):
    template: str
    takes: tuple[tuple[str, ...], ...]
    """For each argument, its kinds. A `count` is a small whole number that is written out."""
    gives: str | None = None
    """None for the kind of its first argument."""


TO_LOWER = "toLower({0})"
_QUARTER = "(toString({0}.year) + '-Q' + toString({0}.quarter))"
_MONTH = "left(toString({0}), 7)"
_WEEKDAY = f"CASE {{0}}.dayOfWeek {' '.join(f'WHEN {n} THEN {day!r}' for n, day in enumerate(_WEEKDAYS, 1))} END"
FORMS |= {_QUARTER: (r"\d{4}-Q[1-4]", "2025-Q1"), _MONTH: (r"\d{4}-\d\d", "2025-03")}
FORMS |= {_WEEKDAY: ("|".join(_WEEKDAYS), "Monday")}

FUNCTIONS: dict[str, list[Signature]] = {
    "year": [Signature("{0}.year", (MOMENTS,), "integer")],
    "quarter": [Signature(_QUARTER, (MOMENTS,), "string")],
    "month": [Signature(_MONTH, (_DATE,), "string")],
    "day": [Signature("{0}", (_DATE,))],
    "date": [Signature("{0}", (_DATE,))],
    "weekday": [Signature(_WEEKDAY, (MOMENTS,), "string")],
    "days_between": [Signature("duration.inDays({0}, {1}).days", (_DATE, _DATE), "integer")],
    "round": [Signature("round({0})", (NUMBERS,), "float"), Signature("round({0}, {1})", (NUMBERS, _COUNT), "float")],
    "abs": [Signature("abs({0})", (NUMBERS,))],
    "floor": [Signature("floor({0})", (NUMBERS,), "float")],
    "ceil": [Signature("ceil({0})", (NUMBERS,), "float")],
    "toLower": [Signature(TO_LOWER, (_TEXT,))],
    "toUpper": [Signature("toUpper({0})", (_TEXT,))],
    "trim": [Signature("trim({0})", (_TEXT,))],
    "size": [Signature("size({0})", (("string", "list"),), "integer")],
    "left": [Signature("left({0}, {1})", (_TEXT, _COUNT))],
    "right": [Signature("right({0}, {1})", (_TEXT, _COUNT))],
    "substring": [
        Signature("substring({0}, {1})", (_TEXT, _COUNT)),
        Signature("substring({0}, {1}, {2})", (_TEXT, _COUNT, _COUNT)),
    ],
    "toString": [Signature("toString({0})", ((*SORTABLE, "other"),), "string")],
    "toFloat": [Signature("toFloat({0})", ((*NUMBERS, "string", "other"),), "float")],
    "toInteger": [
        Signature("{0}", (("integer",),)),
        Signature(
            "toInteger(CASE WHEN abs(toFloat({0})) < 9e18 THEN toFloat({0}) END)",
            (("float", "string", "other"),),
            "integer",
        ),
    ],
}
AGGREGATES: dict[str, tuple[str, ...] | None] = {
    "count": None,
    "sum": NUMBERS,
    "avg": NUMBERS,
    "median": NUMBERS,
    "min": SORTABLE,
    "max": SORTABLE,
    "collect": SORTABLE,
}
"""The kinds that each takes. None for any."""
_BY_LOWER_CASE = {name.lower(): name for name in FUNCTIONS} | {"lower": "toLower", "upper": "toUpper", "length": "size"}
_ALL_NAMES = (*AGGREGATES, *FUNCTIONS, "coalesce", "today")


def call(name: str, args: list[Term], as_date: Callable[[Term], Term]) -> Term:
    """`name` is in lower case."""
    if name == "coalesce" and args:
        template = ", ".join(f"{{{place}}}" for place in range(len(args)))
        kind, args = in_one_kind(args)
        return Computed(f"coalesce({template})", tuple(args), kind, is_strict=False)
    if name in ("today", "date") and not args:
        return constant(moment(dt.datetime.now(dt.UTC).date()))
    name = _BY_LOWER_CASE[name] if name in _BY_LOWER_CASE else refuse_function(name)
    fitting = [each for each in FUNCTIONS[name] if len(each.takes) == len(args)]
    if not fitting:
        counts = sorted({str(len(each.takes)) for each in FUNCTIONS[name]})
        raise AskError(f"{name} takes {' or '.join(counts)} argument(s), not {len(args)}.")
    signature = next((each for each in fitting if args[0].kind in each.takes[0]), fitting[-1])
    args = [_argument(name, arg, kinds, as_date) for arg, kinds in zip(args, signature.takes, strict=True)]
    if signature.template == "{0}":
        return args[0]
    return computed(signature.template, args, signature.gives or args[0].kind)


def refuse_function(name: str) -> str:
    if name in _WINDOWS:
        raise AskError(NO_WINDOWS, "what the language lacks")
    raise AskError(
        f"There is no function '{name}'.{did_you_mean(name, _ALL_NAMES)} There are: {', '.join(_ALL_NAMES)}.",
        "an unknown function",
    )


def aggregate(name: str, argument: Term, distinct: bool) -> Aggregate:
    if has_aggregate(argument):
        raise AskError(
            "`ask` has no aggregates of aggregates, and a measure is an aggregate already: select it by itself. For an "
            "average for each node, divide, as in sum(invoices.Total) / count(*).",
            "what the language lacks",
        )
    takes = AGGREGATES[name]
    if takes and argument.kind not in (*takes, "null"):
        raise AskError(f"{name} cannot take what is {in_words(argument)}. Convert it, as with toFloat or toString.")
    kinds = {"count": "integer", "avg": "float", "median": "float", "collect": "list"}
    kind = "integer" if (name, argument.kind) == ("sum", "null") else kinds.get(name, argument.kind)
    return Aggregate(name, argument, kind, distinct)


def arithmetic(operator: str, left: Term, right: Term, *, in_floats: bool) -> Term:
    """`in_floats` keeps integers from overflowing."""
    kinds = {left.kind, right.kind} - {"null"}
    if operator == "+" and kinds == {"string"}:
        return computed("({0} + {1})", [as_text(left), as_text(right)], "string")
    if not kinds <= set(NUMBERS):
        advice = "Use days_between(a, b)." if kinds & set(MOMENTS) else "Convert it, as with toFloat or toString."
        raise AskError(f"{operator} cannot take what is {in_words(left)} and {in_words(right)}. {advice}")
    if operator == "/" and has_aggregate(left) and left == right:
        raise AskError(NO_WINDOWS, "what the language lacks")
    is_float = "float" in kinds or operator == "/" or (in_floats and operator != "%")
    first = "toFloat({0})" if is_float and "float" not in kinds else "{0}"
    template = f"({first} {operator} {{1}})"
    if operator in "/%" and not (isinstance(right, Constant) and right.value):
        template = f"({first} {operator} CASE WHEN {{1}} <> 0 THEN {{1}} END)"
    return computed(template, [left, right], "float" if is_float else "integer")


def computed(template: str, args: list[Term], kind: str) -> Term:
    """Of a function that gives null for null. The embedded engine cannot type a bare null, so we work that out."""
    if any(arg.kind == "null" for arg in args):
        return Computed("null", tuple(args), "null")
    return Computed(template, tuple(args), kind)


def in_one_kind(choices: list[Term]) -> tuple[str, list[Term]]:
    """For the values that `coalesce` or CASE may give."""
    kinds = {each.kind for each in choices} - {"null"}
    if kinds == set(NUMBERS):
        return "float", [
            Computed("toFloat({0})", (each,), "float") if each.kind == "integer" else each for each in choices
        ]
    if len(kinds) > 1:
        one, other, *_ = sorted({in_words(each) for each in choices if each.kind != "null"})
        raise AskError(f"Its values must be of one type, but one is {one} and one is {other}. Use toString on them.")
    return min(kinds, default=NULL.kind), list(map(as_text, choices)) if kinds == {"string"} else choices


def _argument(name: str, arg: Term, kinds: tuple[str, ...], as_date: Callable[[Term], Term]) -> Term:
    if kinds == _COUNT:
        if not (isinstance(arg, Constant) and arg.kind == "integer" and 0 <= arg.value <= _LARGEST_COUNT):
            raise AskError(f"After its first argument, {name} takes a whole number from 0 up, written out.")
    elif kinds in (_DATE, MOMENTS):
        return arg if arg.kind in kinds and not isinstance(arg, Constant) else as_date(arg)
    elif arg.kind not in (*kinds, "null"):
        raise AskError(f"{name} cannot take what is {in_words(arg)}.")
    return arg
