"""Which call each search led to: its caller's next one that succeeded."""

import json
import sqlite3
from collections import defaultdict
from typing import Any

from ontology_tools.execution.record import CallRecord
from ontology_tools.usage.database import storable

_SECONDS_TO_FOLLOW = 300
_LONGEST_REQUEST = 300


def follow_searches(connection: sqlite3.Connection, batch: list[CallRecord], anonymous: str) -> None:
    """`anonymous` stands for every caller of this process who has no name."""
    for record in (record for record in batch if record.outcome == "ok" and record.found is not None):
        request = storable(record.arguments.get("request")) if isinstance(record.arguments, dict) else None
        kept = request if request and len(request) <= _LONGEST_REQUEST else None
        values = [record.time.timestamp(), storable(record.caller) or anonymous, kept, json.dumps(record.found)]
        connection.execute("INSERT INTO searches (time, caller, request, found) VALUES (?, ?, ?, ?)", values)

    calls = [record for record in batch if record.outcome == "ok" and not record.is_own]
    recent = _recent(connection, calls[0].time.timestamp() - _SECONDS_TO_FOLLOW) if calls else {}
    for record in calls if recent else ():
        searches = recent.get(storable(record.caller) or anonymous, [])
        earlier = [each for each in searches if each["time"] <= record.time.timestamp()]
        # An agent may search for several things at once, and then call a tool from each search.
        finding = [each for each in earlier if record.tool in each["found"] and not each["led_to"]]
        for search in (finding or earlier)[-1:]:
            if not search["led_to"]:
                search["led_to"] = record.tool
                connection.execute("UPDATE searches SET led_to = :led_to WHERE rowid = :row", search)


def _recent(connection: sqlite3.Connection, since: float) -> dict[str, list[dict[str, Any]]]:
    """By caller, the latest last."""
    recent = defaultdict(list)
    query = "SELECT rowid, time, caller, found, led_to FROM searches WHERE time > ? ORDER BY time"
    for row, time, caller, found, led_to in connection.execute(query, [since]):
        recent[caller].append({"row": row, "time": time, "found": json.loads(found), "led_to": led_to})
    return recent
