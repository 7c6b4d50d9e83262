"""Writing a job once, as a coroutine, for callers with an event loop and without one."""

from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


def finish(job: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine that blocks wherever it waits, and so needs no loop."""
    try:
        job.send(None)
    except StopIteration as end:
        result: T = end.value
        return result
    job.close()
    raise RuntimeError("The coroutine waited for an event loop, and there is none.")


async def settled(outcome: Any) -> Any:
    """The result of a call to a function that may be async."""
    return await outcome if isinstance(outcome, Coroutine) else outcome
