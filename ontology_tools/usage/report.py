"""Reading the record."""

import datetime as dt
import json
import re
import sqlite3
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import digest_of
from ontology_tools.errors import DefinitionError
from ontology_tools.usage.database import opened

Json = dict[str, Any]
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}
_LISTED = 200
_EXAMPLES_A_TOOL = 5
_STEPS = (60, 300, 900, 3600, 6 * 3600, 86_400, 7 * 86_400)
_MOST_STEPS = 60


@dataclass(frozen=True)
class UsageReport:
    """Each list has the most frequent first."""

    tools: list[Json]
    unused: list[str]
    failures: list[Json]
    unanswered: list[Json]
    """Searches that led to no call."""
    questions: list[Json]
    suggestions: list[Json]
    """Searches that led to a call, as examples for its tool."""
    dropped: dict[str, int]
    """Calls that the record lacks, by the reason."""

    def as_dict(self) -> Json:
        return dict(vars(self))


def read_usage(path: Path, catalog: Catalog, since: str | None = None) -> UsageReport:
    start = _start(since)
    with opened(path) as connection:
        connection.execute("BEGIN")  # so that the parts agree
        tools = _tools(connection, start)
        called = {each["name"] for each in tools}
        return UsageReport(
            tools,
            [name for name in catalog.live if name not in called],
            _failures(connection, start),
            _unanswered(connection, start),
            _questions(connection, start),
            _few_for_each_tool(suggestions(connection, catalog, start)),
            dict(connection.execute("SELECT why, calls FROM dropped")),
        )


def read_timeline(path: Path, since: str | None = None, tool: str | None = None) -> list[Json]:
    """The calls in even steps of time, the empty steps included."""
    start, now = _start(since), time.time()
    with opened(path) as connection:
        (first,) = connection.execute("SELECT time FROM calls ORDER BY rowid LIMIT 1").fetchone() or [now]
        step = next((each for each in _STEPS if (now - max(start, first)) / each <= _MOST_STEPS), _STEPS[-1])
        query = (
            f"SELECT CAST(time / ? AS INTEGER) AS step, {_COUNTS} FROM calls "
            "WHERE time >= ? AND tool = coalesce(?, tool) GROUP BY step"
        )
        found = {number: _counted(*counts) for number, *counts in connection.execute(query, [step, start, tool])}
    numbers = range(min(found), int(now // step) + 1) if found else ()
    return [{"time": _iso(number * step)} | found.get(number, _counted(0, 0, 0, "")) for number in numbers]


def suggestions(connection: sqlite3.Connection, catalog: Catalog, start: float = 0) -> Iterator[Json]:
    query = (
        "SELECT led_to, request, count(*) AS times FROM searches WHERE time >= ? AND led_to NOT NULL AND request <> '' "
        "GROUP BY led_to, request HAVING NOT max(is_reviewed) ORDER BY times DESC, max(time) DESC"
    )
    for name, request, times in connection.execute(query, [start]):
        tool = catalog.live.get(catalog.aliases.get(name, name))
        if tool and request.strip() not in tool.examples:
            yield {"id": digest_of([name, request])[:8], "tool": tool.name, "request": request, "searches": times}


def _few_for_each_tool(suggested: Iterable[Json]) -> list[Json]:
    kept, counts = [], Counter[str]()
    for each in suggested:
        counts[each["tool"]] += 1
        if counts[each["tool"]] <= _EXAMPLES_A_TOOL:
            kept.append(each)
    return kept[:_LISTED]


_COUNTS = "count(*), sum(rows IS 0), sum(outcome <> 'ok'), group_concat(CAST(ms * 100 AS INTEGER))"


def _counted(calls: int, empty: int, failed: int, hundredths: str) -> Json:
    times = sorted(json.loads(f"[{hundredths}]"))
    p50, p95 = (times[(len(times) * share - 1) // 100] / 100 if times else None for share in (50, 95))
    return {"calls": calls, "empty": empty, "failed": failed, "p50_ms": p50, "p95_ms": p95}


def _tools(connection: sqlite3.Connection, start: float) -> list[Json]:
    query = f"SELECT tool, {_COUNTS} FROM calls WHERE time >= ? AND outcome <> 'unknown_tool' GROUP BY tool"
    tools = [{"name": name} | _counted(*counts) for name, *counts in connection.execute(query, [start])]
    return sorted(tools, key=lambda each: -each["calls"])


def _failures(connection: sqlite3.Connection, start: float) -> list[Json]:
    query = (
        "SELECT tool, outcome, reason, count(*) AS calls, max(time) FROM calls WHERE outcome <> 'ok' AND time >= ? "
        f"GROUP BY tool, outcome, reason ORDER BY calls DESC, tool LIMIT {_LISTED}"
    )
    return [
        {
            "tool": tool,
            "outcome": outcome,
            "reason": reason or outcome.replace("_", " "),
            "calls": calls,
            "last": _iso(last),
        }
        for tool, outcome, reason, calls, last in connection.execute(query, [start])
    ]


def _unanswered(connection: sqlite3.Connection, start: float) -> list[Json]:
    query = (
        "SELECT request, count(*) AS times, max(time), found FROM searches WHERE time >= ? AND led_to IS NULL "
        f"GROUP BY coalesce(request, found) ORDER BY times DESC, max(time) DESC LIMIT {_LISTED}"
    )
    return [
        {"request": request, "searches": times, "last": _iso(last), "found": json.loads(found)}
        for request, times, last, found in connection.execute(query, [start])
    ]


def _questions(connection: sqlite3.Connection, start: float) -> list[Json]:
    query = (
        "SELECT id, questions.tool, config, calls, callers, last FROM questions JOIN ("
        "SELECT question, count(*) AS calls, count(DISTINCT caller) AS callers, max(time) AS last FROM calls "
        f"WHERE question NOT NULL AND time >= ? GROUP BY question ORDER BY calls DESC, last DESC LIMIT {_LISTED}"
        ") ON question = id ORDER BY calls DESC, last DESC"
    )
    questions = []
    for key, tool, config, calls, callers, last in connection.execute(query, [start]):
        shape = {name: value for name, value in json.loads(config).items() if name in ("request", "cypher_query")}
        questions.append({"id": key, "tool": tool, "calls": calls, "callers": callers, "last": _iso(last)} | shape)
    return questions


def _start(since: str | None) -> float:
    if not since:
        return 0
    span = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([smhdw])", since.strip())
    if span:
        return time.time() - float(span[1]) * _SECONDS[span[2]]
    try:
        return dt.datetime.fromisoformat(since).timestamp()
    except ValueError:
        raise DefinitionError(
            f"--since takes a span like 7d, 12h or 30m, or a date like 2025-09-04, not '{since}'."
        ) from None


def _iso(seconds: float) -> str:
    return dt.datetime.fromtimestamp(seconds, dt.UTC).isoformat(timespec="seconds")
