"""The dates, times and durations that both engines read alike."""

import datetime as dt
import re
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from ontology_tools.backends.embedded.advice import SWITCH
from ontology_tools.backends.embedded.dialect.building import UnfitValueError
from ontology_tools.backends.values import Temporal, TemporalKind

_DAY, _CLOCK = "[0-9]{4}-[0-9]{2}-[0-9]{2}", r"[0-9]{2}:[0-9]{2}(:[0-9]{2}(\.[0-9]{1,9})?)?"
_OFFSET = "(Z|[+-][0-9]{2}(:?[0-9]{2})?)"
SPELLINGS = {
    "date": _DAY,
    "localtime": _CLOCK,
    "time": f"{_CLOCK}{_OFFSET}?",
    "localdatetime": f"{_DAY}T{_CLOCK}",
    "datetime": rf"{_DAY}T{_CLOCK}{_OFFSET}?(\[[A-Za-z0-9_/+-]+\])?",
    "duration": r"P(-?[0-9.]+[YMWD])*(T(-?[0-9.]+[HMS])+)?",
}
ZONE_WITHOUT_OFFSET = r"T[0-9:.]+\["
"""The engine reads that in a literal. In a value from a row, it takes the time for UTC."""
_EXAMPLES = {
    "date": "2024-05-17",
    "localtime": "09:30:00",
    "time": "09:30:00Z",
    "localdatetime": "2024-05-17T09:30:00",
    "datetime": "2024-05-17T09:30:00Z",
    "duration": "P1DT2H",
}
# The engine adds up the hours, minutes and seconds of a duration as a float.
_LONG_AND_FINE = re.compile(r"T.*([0-9]{4}H|[0-9]{5}M|[0-9]{7}\.).*[0-9]S")


def read_temporal(kind: TemporalKind, written: str) -> Temporal:
    """What `date(written)` and its kin mean, spelt in full."""
    iso = written + "T00:00" * (kind.endswith("datetime") and len(written) == len(_EXAMPLES["date"]))
    iso += "Z" * (kind in ("time", "datetime") and bool(re.search(f"(^|T){_CLOCK}$", iso)))
    stand_in = Temporal(kind, _EXAMPLES[kind])
    try:
        if not re.fullmatch(SPELLINGS[kind], iso):
            raise ValueError
        is_exact = _is_read_exactly(kind, iso)
    except (ValueError, ZoneInfoNotFoundError):
        problem = f"The embedded engine cannot read {written!r:.60} as a {kind}. Write it like {stand_in.iso}."
        raise UnfitValueError(problem, stand_in) from None
    if not is_exact:
        remedy = "Leave out the fraction of a second." if kind == "duration" else "Leave out the name of the zone."
        problem = f"The embedded engine would change the {kind} {written!r:.60}."
        raise UnfitValueError(f"{problem} {remedy} {SWITCH}", stand_in)
    return Temporal(kind, iso)


def in_full(value: Temporal) -> str:
    """The text from which the engine makes this value."""
    return read_temporal(value.kind, value.iso + (f"[{value.zone}]" if value.zone else "")).iso


def _is_read_exactly(kind: str, iso: str) -> bool:
    if kind == "duration":
        return "." not in iso or not _LONG_AND_FINE.search(iso[:200])
    clock, _, zone = iso.removesuffix("]").partition("[")
    if "date" not in kind:
        return dt.time.fromisoformat(clock) is not None
    moment = dt.datetime.fromisoformat(clock)
    # In an hour that a zone goes through twice, the engine takes the first whatever the offset says.
    return not zone or moment.utcoffset() in (None, moment.replace(tzinfo=ZoneInfo(zone)).utcoffset())
