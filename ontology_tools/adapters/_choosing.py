"""The few tools to offer at one step of a conversation. Every selector comes down to this."""

import asyncio
from collections.abc import Sequence

from ontology_tools.adapters._calls import log
from ontology_tools.catalog.tool import Tool
from ontology_tools.discovery.links import check_count
from ontology_tools.errors import OntologyToolsError
from ontology_tools.view import ToolView

_REFRESH_INTERVAL = 1
_REQUESTS_READ = 4
_EARLIER_SHARE = 0.7
"""What a match keeps of its score for each later request, so that "and in 1890?" still has the last turn's tool."""


def start(view: ToolView, k: int) -> None:
    """Called once for each selector."""
    check_count("k", k)
    view.host.watch(_REFRESH_INTERVAL)


def choose(view: ToolView, requests: Sequence[str], k: int) -> list[Tool]:
    """At most `k` tools for the user's messages, which come oldest first, from the graph as it is now."""
    refresh(view)
    return best(view, requests, k)


async def achoose(view: ToolView, requests: Sequence[str], k: int) -> list[Tool]:
    return await asyncio.to_thread(choose, view, requests, k)


def refresh(view: ToolView) -> None:
    was_failing = view.host.freshness.failure
    try:
        view.refresh()
    except OntologyToolsError as error:
        if not was_failing:
            log.warning("The catalog cannot be read, so the last one stays. %s", error)


def best(view: ToolView, requests: Sequence[str], k: int) -> list[Tool]:
    scores: dict[str, float] = {}
    for age, request in enumerate(reversed(requests[-_REQUESTS_READ:])):
        for match in view.search(request, k, runnable=True):
            scores[match.name] = max(scores.get(match.name, 0), match.score * _EARLIER_SHARE**age)
    live = view.catalog.live  # it may be newer than the snapshot that was searched
    return [live[name] for name in sorted(scores, key=lambda name: -scores[name]) if name in live][:k]
