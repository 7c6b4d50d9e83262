"""The values that cross a backend, in rows and as parameters: the same whichever the engine.

Beside these there are only None, bool, int, float, str, bytes, list and dict.
"""

import datetime as dt
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

TemporalKind = Literal["date", "time", "localtime", "datetime", "localdatetime", "duration"]
EMBEDDING_LENGTH = 128
"""A list of at least this many floats is taken for an embedding."""
_SECOND = 10**9
_DURATION = re.compile(
    r"P(?:{0}Y)?(?:{0}M)?(?:{0}W)?(?:{0}D)?(?:T(?:{0}H)?(?:{0}M)?(?:{1}S)?)?".format(
        r"(-?\d{1,9})", r"(-?\d{1,12}(?:\.\d{1,9})?)"
    )
)


@dataclass(slots=True)
class Node:
    id: str
    """Opaque, and good only on the graph that gave it."""
    labels: tuple[str, ...]
    properties: dict[str, Any]


@dataclass(slots=True)
class Edge:
    id: str
    type: str
    start: str
    end: str
    properties: dict[str, Any]


@dataclass(slots=True)
class Path:
    nodes: list[Node]
    edges: list[Edge]


@dataclass(frozen=True, slots=True)
class Point:
    srid: int
    coordinates: tuple[float, ...]


@dataclass(frozen=True, slots=True)
class Temporal:
    """A date, time or duration. Text, because Python's own types stop at microseconds and have no months."""

    kind: TemporalKind
    """Also the name of the Cypher function that reads `iso`."""
    iso: str
    zone: str | None = None
    """The named time zone of a datetime, for which ISO 8601 has no place."""


_TYPE_NAMES = {bool: "boolean", int: "integer", float: "float", str: "string", list: "list", Point: "point"}


def moment(
    day: dt.date | None, nanoseconds: int | None = None, offset: int | None = None, zone: str | None = None
) -> Temporal:
    """A date, a time or both, from nanoseconds since local midnight and seconds east of UTC."""
    if nanoseconds is None:
        return Temporal("date", str(day))
    seconds, fraction = divmod(nanoseconds, _SECOND)
    clock = _clock(seconds) + _fraction(fraction)
    if offset is not None:
        clock += ("-" if offset < 0 else "+") + _clock(abs(offset)).removesuffix(":00")
    if day is None:
        return Temporal("localtime" if offset is None else "time", clock)
    return Temporal("localdatetime" if offset is None else "datetime", f"{day}T{clock}", zone)


def duration(months: int, days: int, seconds: int, nanoseconds: int) -> Temporal:
    """Spelt as Neo4j's `toString` spells it: each part carries its own sign."""
    total = seconds * _SECOND + nanoseconds
    sign, month_sign = ("-" if total < 0 else ""), ("-" if months < 0 else "")
    whole, fraction = divmod(abs(total), _SECOND)
    calendar = _parts(month_sign, Y=abs(months) // 12, M=abs(months) % 12) + _parts("", D=days)
    clock = _parts(sign, H=whole // 3600, M=whole // 60 % 60)
    if whole % 60 or fraction or not (calendar or clock):
        clock += f"{sign}{whole % 60}{_fraction(fraction)}S"
    return Temporal("duration", f"P{calendar}T{clock}".removesuffix("T"))


def duration_of(iso: str) -> Temporal | None:
    """From text like `P1Y2M3W4DT5H6M7.8S`, in the one spelling that engines give back. None for other text."""
    parts = _DURATION.fullmatch(iso)
    if parts is None or not any(parts.groups()):
        return None
    years, months, weeks, days, hours, minutes = (int(part or 0) for part in parts.groups()[:6])
    nanoseconds = int(Decimal(parts[7] or 0).scaleb(9))
    return duration(years * 12 + months, weeks * 7 + days, hours * 3600 + minutes * 60, nanoseconds)


def temporal_of(value: dt.date | dt.time | dt.timedelta) -> Temporal:
    """A Python date, datetime, time or timedelta as the Cypher value that it stands for."""
    if isinstance(value, dt.timedelta):
        return duration(0, value.days, value.seconds, value.microseconds * 1000)
    if not isinstance(value, dt.datetime | dt.time):
        return moment(value)
    nanoseconds = (value.hour * 3600 + value.minute * 60 + value.second) * _SECOND + value.microsecond * 1000
    offset = value.utcoffset()
    day = value.date() if isinstance(value, dt.datetime) else None
    zone = getattr(value.tzinfo, "key", None)
    return moment(day, nanoseconds, None if offset is None else int(offset.total_seconds()), zone)


def _clock(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def _fraction(nanoseconds: int) -> str:
    return f".{nanoseconds:09}".rstrip("0") if nanoseconds else ""


def _parts(sign: str, **amounts: int) -> str:
    return "".join(f"{sign}{amount}{unit}" for unit, amount in amounts.items() if amount)


def from_python(value: Any) -> Any:
    """A caller's value, with its tuples, dates and times (at any depth) made into ours."""
    match value:
        case list() | tuple():
            return [from_python(item) for item in value]
        case dict():
            return {key: from_python(item) for key, item in value.items()}
        case dt.date() | dt.time() | dt.timedelta():
            return temporal_of(value)
    return value


def type_name(value: object) -> str:
    return value.kind if isinstance(value, Temporal) else _TYPE_NAMES.get(type(value), "other")
