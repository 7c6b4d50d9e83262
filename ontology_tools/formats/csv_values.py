"""Cells of the types that only a header or the user can ask for. A cell that is no such thing gives None."""

import datetime as dt
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from zoneinfo import ZoneInfo

from ontology_tools.backends.values import Point, Temporal, duration_of, moment
from ontology_tools.formats.csv_dates import stamp_of
from ontology_tools.formats.csv_headers import options_in

Options = Mapping[str, str]
_SRIDS = {("cartesian", 2): 7203, ("cartesian", 3): 9157, ("wgs-84", 2): 4326, ("wgs-84", 3): 4979}
_ZONED = re.compile(r"(?P<local>[^\[]+)(?:\[(?P<zone>[^\]]+)\])?")
_ITEM_BREAK = re.compile(r"(?<!\\);")


def items_in(cell: str) -> list[str]:
    return [item.replace("\\;", ";").strip() for item in _ITEM_BREAK.split(cell)] if cell else []


def _clock(cell: str, options: Options, *, is_local: bool) -> Temporal | None:
    stamp = stamp_of(f"T{cell}")
    if stamp.day or stamp.nanoseconds is None or (is_local and stamp.offset is not None):
        return None
    if is_local:
        return moment(None, stamp.nanoseconds)
    offset = stamp_of(f"T00:00{options.get('timezone', 'Z')}").offset if stamp.offset is None else stamp.offset
    return None if offset is None else moment(None, stamp.nanoseconds, offset)


def zoned_datetime(cell: str, options: Options) -> Temporal | None:
    """In ISO 8601, with a zone of its own in square brackets, or else that of the header."""
    parts = _ZONED.fullmatch(cell)
    if parts is None:
        return None
    stamp, default = stamp_of(parts["local"]), options.get("timezone", "Z")
    nanoseconds, offset, zone = stamp.nanoseconds or 0, stamp.offset, parts["zone"]
    if offset is None and zone is None:
        offset = stamp_of(f"T00:00{default}").offset
        zone = default if offset is None else None
    with suppress(ValueError, KeyError, OSError):
        day = dt.date.fromisoformat(stamp.day)
        if zone is None:
            return moment(day, nanoseconds, offset)
        local = dt.datetime.combine(day, dt.time(), ZoneInfo(zone)) + dt.timedelta(seconds=nanoseconds // 10**9)
        # An hour that the clocks repeat has two offsets.
        offsets = [int((local.replace(fold=fold).utcoffset() or dt.timedelta()).total_seconds()) for fold in (0, 1)]
        if offset is None or offset in offsets:
            return moment(day, nanoseconds, offsets[0] if offset is None else offset, None if zone == "UTC" else zone)
    return None


def _point(cell: str, options: Options) -> Point | None:
    fields = {**options, **options_in(cell.strip("{}"))}
    is_geographic = "latitude" in fields
    axes = ("longitude", "latitude", "height") if is_geographic else ("x", "y", "z")
    system = fields.get("crs", "wgs-84" if is_geographic else "cartesian").lower().removesuffix("-3d")
    with suppress(ValueError, KeyError):
        coordinates = tuple(float(fields[axis]) for axis in axes[: 3 if axes[2] in fields else 2])
        srid = int(fields["srid"]) if "srid" in fields else _SRIDS[system, len(coordinates)]
        return Point(srid, coordinates) if srid in _SRIDS.values() else None
    return None


READERS: dict[str, Callable[[str, Options], object]] = {
    "time": lambda cell, options: _clock(cell, options, is_local=False),
    "localtime": lambda cell, options: _clock(cell, options, is_local=True),
    "duration": lambda cell, _: duration_of(cell),
    "point": _point,
}
