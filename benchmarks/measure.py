"""Timing and reporting that every benchmark shares."""

import statistics
import time


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def side_by_side(*actions, rounds):
    """The median time of each action. They take turns, so that a busy moment falls on all alike."""
    times = [[seconds(action) for action in actions] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def report(what, value, *, at_most=None, at_least=None, detail=""):
    """Print one figure, beside its target if it has one."""
    verdict = ""
    if at_most is not None:
        verdict = f"{'met' if value <= at_most else 'MISSED'}: at most {at_most:g}"
    if at_least is not None:
        verdict = f"{'met' if value >= at_least else 'MISSED'}: at least {at_least:g}"
    print(f"{what:<72} {value:>9.4g}  {verdict:<22} {detail}".rstrip(), flush=True)
