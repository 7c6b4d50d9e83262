"""Trying again what certainly had no effect, such as a write that lost a deadlock."""

import random
import time
from collections.abc import Callable
from typing import TypeVar

from ontology_tools.backends.protocol import UNBOUNDED, Bounds
from ontology_tools.errors import OntologyToolsError

T = TypeVar("T")
_FIRST_PAUSE, _LONGEST_PAUSE = 0.01, 0.5
_LONGEST_WITHOUT_LIMIT = 30


def retrying(attempt: Callable[[], T], bounds: Bounds = UNBOUNDED) -> T:
    """For as long as its error says `may_retry`, and the time limit allows."""
    give_up_at = time.monotonic() + (bounds.timeout or _LONGEST_WITHOUT_LIMIT)
    pause = _FIRST_PAUSE
    while True:
        try:
            return attempt()
        except OntologyToolsError as error:
            if not error.may_retry or time.monotonic() + pause > give_up_at:
                raise
        time.sleep(random.uniform(pause / 2, pause))  # at random, or rivals would meet again
        pause = min(pause * 2, _LONGEST_PAUSE)
        if bounds.cancellation:
            bounds.cancellation.check()
