"""Turning a value into a parameter's type, only where nothing is lost.

Every function returns a JSON value, or raises a ValueError whose text follows the value's name.
"""

import datetime as dt
import json
import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from decimal import Decimal
from typing import Any

from ontology_tools.backends.values import Temporal, moment

NUMBER_OR_STRING = "number or string"
TEMPORAL_TYPES = ("date", "datetime", "localdatetime")
_NUMBER = re.compile(r"[+-]?(\d{1,400}(\.\d{0,400})?|\.\d{1,400})([eE][+-]?\d{1,3})?", re.ASCII)
_JSON_NUMBER = re.compile(r"-?(0|[1-9]\d{0,400})(\.\d+)?([eE][+-]?\d+)?", re.ASCII)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_FRACTION = re.compile(r"[.,](\d+)")
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}


class Unquoted(str):
    """Text typed without quotes, in YAML or on a command line. What it means depends on the type wanted."""

    __slots__ = ()

    @property
    def meaning(self) -> Any:
        """With no type to go by. `yes`, `007` and `2020-01-01` stay text."""
        return json.loads(self) if _JSON_NUMBER.fullmatch(self) else _WORDS.get(self.lower(), str(self))


def coerce(type_name: str, value: object) -> Any:
    """An empty `type_name` takes any JSON value."""
    return TYPES[type_name](value) if type_name else untyped(value)


def shown(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= 60 else text[:57] + "..."


def untyped(value: object) -> Any:
    match value:
        case Unquoted():
            meaning = value.meaning
            return meaning if isinstance(meaning, str) else untyped(meaning)
        case None | bool() | str():
            return value
        case int():
            return _integer(value)
        case float():
            return _float(value)
        case list() | tuple():
            return [untyped(item) for item in value]
        case Mapping() if all(isinstance(key, str) for key in value):
            return {str(key): untyped(item) for key, item in value.items()}
    raise _wanted("a JSON value (give a date its own parameter, of type date)", value)


def _wanted(what: str, value: object) -> ValueError:
    return ValueError(f"must be {what}, not {shown(value)}.")


def _exact(value: object) -> Decimal | None:
    if isinstance(value, str):
        return Decimal(value.strip()) if _NUMBER.fullmatch(value.strip()) else None
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal):
        return None
    number = Decimal(value)
    return number if number.is_finite() else None


def _string(value: object) -> str:
    if isinstance(value, str):
        return str.__str__(value)  # a plain copy of a subclass, such as an enum member
    if type(value) is int:
        return str(value)
    raise _wanted("a string", value)


def _integer(value: object) -> int:
    number = _exact(value)
    if number is None or number != number.to_integral_value():
        raise _wanted("an integer", value)
    if not -(2**63) <= number < 2**63:
        raise _wanted("an integer that fits in 64 bits", value)
    return int(number)


def _float(value: object) -> float:
    number = _exact(value)
    if number is None or not math.isfinite(number):
        raise _wanted("a finite number", value)
    if isinstance(value, int) and float(value) != value:
        raise _wanted("a number that a float holds exactly", value)
    return float(number)


def _boolean(value: object) -> bool:
    if isinstance(value, bool):
        return value
    if isinstance(value, str) and value.strip().lower() in ("true", "false"):
        return value.strip().lower() == "true"
    raise _wanted("true or false", value)


def _number_or_string(value: object) -> Any:
    meant = value.meaning if isinstance(value, Unquoted) else value
    if type(meant) in (int, float):
        return untyped(meant)
    if isinstance(value, str):
        return _string(value)
    raise _wanted("a number or a string", value)


def _iso_text(value: object) -> str:
    if isinstance(value, Temporal):
        return value.iso
    return value.isoformat() if isinstance(value, dt.date) else value.strip() if isinstance(value, str) else ""


def _date(value: object) -> str:
    text = _iso_text(value)
    if _DATE.fullmatch(text):
        with suppress(ValueError):
            return dt.date.fromisoformat(text).isoformat()
    raise _wanted("a date, written like 2025-09-04", value)


def _moment(value: object, *, local: bool) -> str:
    text = _iso_text(value)
    with suppress(ValueError):
        parsed = dt.datetime.fromisoformat(text)
        fraction = _FRACTION.search(text)
        digits = fraction[1].rstrip("0") if fraction else ""
        if _DATE.match(text) and len(digits) <= 9 and not (local and parsed.tzinfo):
            nanoseconds = (parsed.hour * 3600 + parsed.minute * 60 + parsed.second) * 10**9 + int(digits.ljust(9, "0"))
            # No offset means UTC, as it does to Cypher's datetime().
            offset = None if local else int((parsed.utcoffset() or dt.timedelta()).total_seconds())
            return moment(parsed.date(), nanoseconds, offset).iso
    raise _wanted(f"a date and time, written like 2025-09-04T14:30:00{'' if local else 'Z'}", value)


def from_json_text(value: object) -> object:
    """A list or map that was given as JSON text; anything else as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _list(value: object) -> list[Any]:
    """The items are left to the parameter, which knows their type."""
    items = from_json_text(value)
    if isinstance(items, list | tuple):
        return list(items)
    raise _wanted('a list, written like ["a", "b"]', value)


def _map(value: object) -> Any:
    entries = from_json_text(value)
    if isinstance(entries, Mapping):
        return untyped(entries)
    raise _wanted('a map, written like {"a": 1}', value)


TYPES: dict[str, Callable[[object], Any]] = {
    "string": _string,
    "integer": _integer,
    "float": _float,
    "boolean": _boolean,
    "date": _date,
    "datetime": lambda value: _moment(value, local=False),
    "localdatetime": lambda value: _moment(value, local=True),
    "list": _list,
    "map": _map,
    NUMBER_OR_STRING: _number_or_string,
}
