"""Our values to and from the Neo4j driver's."""

import datetime as dt
import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

import pytz
from neo4j import graph, spatial, time

from ontology_tools.backends.values import Edge, Node, Path, Point, Temporal, duration, moment
from ontology_tools.errors import QueryError

_PLAIN = frozenset({type(None), bool, int, float, str, bytes})
_DURATION = re.compile(
    r"P(?:(-?\d+)Y)?(?:(-?\d+)M)?(?:(-?\d+)D)?(?:T(?:(-?\d+)H)?(?:(-?\d+)M)?(?:(-?\d+(?:\.\d+)?)S)?)?"
)
_FRACTION = re.compile(r"\.(\d+)")
_WGS84 = (4326, 4979)


def from_driver(value: Any) -> Any:
    if type(value) in _PLAIN:
        return value
    match value:
        case list():
            return [from_driver(item) for item in value]
        case dict():
            return plain_map(value)
        case graph.Node():
            return Node(value.element_id, tuple(sorted(value.labels)), plain_map(value))
        case graph.Relationship():
            start, end = (node.element_id for node in value.nodes if node is not None)
            return Edge(value.element_id, value.type, start, end, plain_map(value))
        case graph.Path():
            return Path(from_driver(list(value.nodes)), from_driver(list(value.relationships)))
        case spatial.Point():
            return Point(value.srid or 0, tuple(value))
        case time.Duration():
            return duration(value.months, value.days, value.seconds, value.nanoseconds)
        case time.Date():
            return moment(value.to_native())
        case time.Time():
            return moment(None, value.ticks, _seconds(value.utcoffset()))
        case time.DateTime():
            return _datetime(value)
        case UUID():
            return str(value)
    if hasattr(value, "to_native"):  # a VECTOR
        return value.to_native()
    raise QueryError(f"The query returned a {type(value).__name__}, which has no JSON form. Use toString() on it.")


def _datetime(value: time.DateTime) -> Temporal:
    zone = getattr(value.tzinfo, "zone", None)
    if zone in (None, "UTC"):  # the driver gives a zero offset and the zone named UTC as one and the same object
        return moment(value.date().to_native(), value.time().ticks, _seconds(value.utcoffset()))
    # The driver's pytz knows no summer time after 2037, and rounds old offsets. The instant is right.
    local = value.to_native().astimezone(ZoneInfo(zone))
    nanoseconds = (local.hour * 3600 + local.minute * 60 + local.second) * 10**9 + value.nanosecond
    return moment(local.date(), nanoseconds, _seconds(local.utcoffset()), zone)


def plain_map(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value if type(value) in _PLAIN else from_driver(value) for key, value in values.items()}


def to_driver(value: Any) -> Any:
    if type(value) in _PLAIN:
        return value
    match value:
        case list() | tuple():
            return [to_driver(item) for item in value]
        case Mapping():
            return {key: to_driver(item) for key, item in value.items()}
        case Point():
            return (spatial.WGS84Point if value.srid in _WGS84 else spatial.CartesianPoint)(value.coordinates)
        case Temporal():
            try:
                return _temporal(value)
            except (ValueError, KeyError) as error:
                raise QueryError(f"{value.iso!r} is not a valid {value.kind}: {error}") from None
    return value


def _temporal(value: Temporal) -> Any:
    if value.kind == "date":
        return dt.date.fromisoformat(value.iso)
    if value.kind == "duration":
        parts = _DURATION.fullmatch(value.iso)
        if not parts:
            raise ValueError("write it like P1Y2M3DT4H5M6.7S")
        years, months, days, hours, minutes = (int(part or 0) for part in parts.groups()[:5])
        nanoseconds = (hours * 3600 + minutes * 60) * 10**9 + int(Decimal(parts[6] or 0).scaleb(9))
        return time.Duration(months=years * 12 + months, days=days, nanoseconds=nanoseconds)
    fraction = _FRACTION.search(value.iso)
    nanosecond = int(fraction[1].ljust(9, "0")[:9]) if fraction else 0
    if value.kind in ("time", "localtime"):
        clock = dt.time.fromisoformat(value.iso)
        offset = _seconds(clock.utcoffset())
        if offset and offset % 60:
            raise ValueError("the driver sends offsets in whole minutes only")
        zone = None if offset is None else pytz.FixedOffset(offset // 60)
        return time.Time(clock.hour, clock.minute, clock.second, nanosecond, zone)
    native = dt.datetime.fromisoformat(value.iso)
    if value.zone:
        native = native.astimezone(pytz.timezone(value.zone))
    return time.DateTime(*native.timetuple()[:6], nanosecond, native.tzinfo)


def _seconds(offset: dt.timedelta | None) -> int | None:
    return None if offset is None else int(offset.total_seconds())
