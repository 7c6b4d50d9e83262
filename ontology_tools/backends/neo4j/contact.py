"""What we know of the server's recent past: whether to wait for it, and whether our bookmarks still hold."""

import math
import time

import neo4j

_PATIENCE_WITH_A_SERVER = 5
_PATIENCE_WITH_A_CLUSTER = 30
"""Seconds. By default a cluster takes some 25 to notice that its leader is gone and to elect another."""
_QUICKEST_RESTORE = 5


class Contact:
    def __init__(self, driver: neo4j.Driver) -> None:
        is_routed = isinstance(driver, neo4j.Neo4jDriver)
        self._patience = _PATIENCE_WITH_A_CLUSTER if is_routed else _PATIENCE_WITH_A_SERVER
        self._answered_at = -math.inf
        self._lost_at: float | None = -math.inf  # a server that we have never reached is not waited for
        self.outages = 0

    def answered(self) -> None:
        self._answered_at, self._lost_at = time.monotonic(), None

    def went_unanswered(self) -> None:
        self._answered_at = -math.inf

    def lost(self) -> None:
        self.went_unanswered()
        if self._lost_at is None:
            self._lost_at = time.monotonic()
            self.outages += 1

    @property
    def is_worth_waiting_for(self) -> bool:
        """Calls outlast a short outage. In a long one they fail at once."""
        lost_at = self._lost_at
        return lost_at is None or time.monotonic() - lost_at < self._patience

    @property
    def may_have_been_restored(self) -> bool:
        """If so, it would wait in vain for the transactions that our bookmarks name."""
        return time.monotonic() - self._answered_at > _QUICKEST_RESTORE
