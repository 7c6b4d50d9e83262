"""Printing. Data goes to stdout and everything else to stderr. Text from the graph is never markup."""

import errno
import json
import re
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from io import TextIOWrapper
from typing import TYPE_CHECKING, Any, Self

from ontology_tools.execution.rendering import inline
from ontology_tools.streams import discard

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress, TaskID

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_BAR_DELAY = 0.3
_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@cache
def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def use_utf8() -> None:
    """Windows gives a pipe or a file its old code page, which lacks most letters."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)


@contextmanager
def delivering() -> Iterator[None]:
    """Output that has nowhere to go ends the command in one line, or in none if its reader has left."""
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except OSError as error:
        if error.errno not in (errno.EPIPE, *_FULL):
            raise
        discard(sys.stdout)
        if error.errno in _FULL:
            say(f"Error: Cannot write the output: {error.strerror}. Make room, or send it elsewhere.", style="red")
        sys.exit(1)


def harmless(text: str) -> str:
    """With control characters spelt out, so that stored text cannot drive the terminal."""
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def say(message: str, style: str | None = None) -> None:
    console(stderr=True).print(harmless(message), style=style, soft_wrap=True)


def print_text(text: str) -> None:
    print(harmless(text))


def print_json(data: object) -> None:
    print_text(json.dumps(data, indent=2, ensure_ascii=False))


def print_table(rows: Sequence[Mapping[str, Any]]) -> None:
    """A table on a terminal. In a pipe, a header and then one line a row, with tabs between the cells."""
    columns = list(dict.fromkeys(column for row in rows for column in row))
    cells = [[_cell(row.get(column, "")) for column in columns] for row in rows]
    if not sys.stdout.isatty():
        for line in [columns, *cells] if rows else ():
            print_text("\t".join(cell.replace("\t", "\\t").replace("\n", "\\n") for cell in line))
        return
    from rich import box
    from rich.table import Table

    # Text wraps between words only. If that does not fit, each row becomes a block of its own.
    least = [
        max(len(word) for cell in column for word in cell.split() or [""])
        for column in zip(columns, *cells, strict=True)
    ]
    if sum(least) + 3 * len(columns) > console().width:
        width = max(map(len, columns))
        print_text(
            "\n\n".join("\n".join(f"{k:<{width}}  {v}" for k, v in zip(columns, line, strict=True)) for line in cells)
        )
        return
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column, width in zip(columns, least, strict=True):
        numeric = all(type(row.get(column)) in (int, float, type(None)) for row in rows)
        table.add_column(harmless(column), overflow="fold", min_width=width, justify="right" if numeric else "left")
    for line in cells:
        table.add_row(*map(harmless, line))
    console().print(table)


def _cell(value: object) -> str:
    return value if isinstance(value, str) else inline(value)


class ProgressBars:
    """A `Progress` that draws a bar on a terminal, once a job has gone on for a moment."""

    def __init__(self) -> None:
        self._bars: Progress | None = None
        self._bar: TaskID | None = None
        self._task = ""
        self._began = time.monotonic()

    def __call__(self, task: str, done: int, total: int | None) -> None:
        if done == total:
            self.__exit__()
        elif sys.stderr.isatty() and (total is None or time.monotonic() - self._began > _BAR_DELAY):
            if self._bars is None or self._bar is None or task != self._task:
                self.__exit__()
                self._bars = self._start()
                self._bar, self._task = self._bars.add_task(harmless(task), total=total), task
            self._bars.update(self._bar, completed=done, total=total)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bars:
            self._bars.stop()
            self._bars = None

    @staticmethod
    def _start() -> "Progress":
        from rich import progress

        columns = progress.TextColumn("{task.description}", markup=False), progress.BarColumn()
        bars = progress.Progress(
            *columns, progress.MofNCompleteColumn(), console=console(stderr=True), transient=True, redirect_stdout=False
        )
        bars.start()
        return bars
