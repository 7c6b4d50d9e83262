"""Dates and times in the spellings that spreadsheets use. A column has one spelling, beside ISO 8601."""

import datetime as dt
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from ontology_tools.backends.values import Temporal, moment

_TIME = re.compile(
    r"[T ](?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,9}))?)?"
    r"(?:\s?(?P<half>[ap])m)?(?: ?(?P<offset>Z|UTC|GMT|[+-]\d\d(?::?\d\d)?))?$",
    re.IGNORECASE,
)
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_ORDINAL = re.compile(r"(?<=\d)(st|nd|rd|th)\b")
_TWO_NUMBERS = re.compile(r"\d\D+\d+$")
_WORD = re.compile(r"([A-Za-z]{3,})\.?")
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_LONGEST = 80
_NUMERIC = [mark.join(order) for mark in "/-." for order in (("%Y", "%m", "%d"), ("%d", "%m", "%Y"))]
_WORDED = ["%d %b %Y", "%d-%b-%Y", "%d. %b %Y", "%b %d, %Y", "%b %d %Y", "%A, %b %d, %Y", "%A, %d %b %Y"]
FORMATS = (*_NUMERIC, "%m/%d/%Y", "%m-%d-%Y", *_WORDED)
SHORT_YEAR_FORMATS = ("%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%d-%m-%y", "%m-%d-%y", "%d-%b-%y", "%d %b %y")
"""These leave the century to a guess, so they are used only when asked for."""


class Stamp(NamedTuple):
    """A cell taken apart. The day is still text, as only the whole column can show how to read it."""

    day: str
    nanoseconds: int | None = None
    offset: int | None = None


def stamp_of(cell: str) -> Stamp:
    time = _TIME.search(cell) if len(cell) <= _LONGEST else None
    if not time:
        return Stamp(cell)
    hour, minute, second = (int(time[part] or 0) for part in ("hour", "minute", "second"))
    zone = (time["offset"] or "").replace(":", "")
    east = 0 if zone.isalpha() or not zone else int(f"{zone[0]}1") * (int(zone[1:3]) * 3600 + int(zone[3:] or 0) * 60)
    if hour > (12 if time["half"] else 23) or minute > 59 or second > 59 or abs(east) > 18 * 3600:
        return Stamp(cell)
    if time["half"]:
        hour = hour % 12 + (12 if time["half"].lower() == "p" else 0)
    nanoseconds = (hour * 3600 + minute * 60 + second) * 10**9 + int((time["fraction"] or "").ljust(9, "0"))
    return Stamp(cell[: time.start()].rstrip(", "), nanoseconds, east if zone else None)


def day_of(text: str, form: str) -> dt.date | None:
    with suppress(ValueError):
        if _ISO_DAY.fullmatch(text):
            return dt.date.fromisoformat(text)
        if len(text) <= _LONGEST:
            return dt.datetime.strptime(_WORD.sub(lambda word: _month(word, form), _ORDINAL.sub("", text)), form).date()
    return None


def _month(word: re.Match[str], form: str) -> str:
    """People cut a month's name anywhere, as in `Sept.`, and `strptime` takes only three letters or all."""
    for month in _MONTHS:
        if month.startswith(word[1].lower()):
            return (month if "%B" in form else month[:3]) + "." * ("%b." in form)
    return word[0]


def is_day(text: str, also: tuple[str, ...]) -> bool:
    """In one of our formats or of `also`. Trying a format is slow, so ours wait for text with two numbers."""
    ours = (*FORMATS, *SHORT_YEAR_FORMATS) if len(text) <= _LONGEST and _TWO_NUMBERS.search(text) else ()
    return any(day_of(text, form) for form in (*also, *ours))


def readings(days: Iterable[str], forms: Iterable[str]) -> dict[str, dict[str, dt.date]]:
    """By format: each way to read all these days. Formats that agree on every day count as one."""
    days, found = list(dict.fromkeys(days)), dict[str, dict[str, dt.date]]()
    for form in forms:
        dates = {}
        for text in days:
            day = day_of(text, form)
            if day is None:
                break
            dates[text] = day
        else:
            if dates not in found.values():
                found[form] = dates
            if all(map(_ISO_DAY.fullmatch, days)):
                break
    return found


def temporal(stamp: Stamp, day: dt.date, kind: str) -> Temporal | None:
    """None where that kind would drop a part of the stamp. As in Cypher, a datetime without an offset is in UTC."""
    if kind == "datetime":
        return moment(day, stamp.nanoseconds or 0, stamp.offset or 0)
    if stamp.offset is not None:
        return None
    if kind == "localdatetime":
        return moment(day, stamp.nanoseconds or 0)
    return None if stamp.nanoseconds else moment(day)
