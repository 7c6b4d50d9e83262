"""The time limit and cancellation of one call or transaction, as it goes on."""

import math
import time

from ontology_tools.backends.protocol import Bounds
from ontology_tools.errors import QueryTimeoutError


class Countdown:
    def __init__(self, bounds: Bounds, *, writing: bool = False) -> None:
        self.timeout, self.cancellation = bounds.timeout, bounds.cancellation
        self.deadline = math.inf if bounds.timeout is None else time.monotonic() + bounds.timeout
        # Certain, because a write is published by us and never by the worker that may be stopped.
        self.outcome = " Nothing was written." if writing else ""

    def check(self) -> None:
        if self.cancellation:
            self.cancellation.check()
        if time.monotonic() > self.deadline:
            raise self.timed_out()

    def check_wait(self, awaited: str) -> None:
        if self.cancellation:
            self.cancellation.check()
        if time.monotonic() > self.deadline:
            raise QueryTimeoutError(
                f"The query reached its time limit of {self.timeout:g} s while it waited for {awaited}."
                f"{self.outcome} Try again."
            )

    def timed_out(self) -> QueryTimeoutError:
        return QueryTimeoutError(
            f"The query was stopped at its time limit of {self.timeout:g} s.{self.outcome} Ask for less."
        )
