"""How long jobs report on themselves. The library is silent; the command line draws bars."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Called with what is being done, the steps finished, and the total if it is known."""


def silent(task: str, done: int, total: int | None) -> None:
    """The `Progress` that reports nothing."""
