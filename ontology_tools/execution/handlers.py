"""Calling the host's own function for an `endpoint` tool."""

import asyncio
import contextvars
import inspect
import threading
from collections.abc import Awaitable, Iterable, Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import contextmanager
from itertools import islice
from typing import Any

from ontology_tools.backends.protocol import Rows
from ontology_tools.catalog.json_values import json_value
from ontology_tools.errors import OntologyToolsError, QueryTimeoutError, ToolCallError
from ontology_tools.execution.policy import Handler, Limits

Answer = Rows | str


def call_handler(handler: Handler, values: dict[str, Any], limits: Limits) -> Answer:
    def whole_call() -> Answer:
        returned = handler(values)
        if inspect.isawaitable(returned):
            returned = asyncio.run(_within(limits, returned))
        return _answer(returned, limits)

    running = _on_own_thread(whole_call)
    if not wait([running], limits.timeout).done:
        raise _too_slow(limits)
    with _reported():
        answer: Answer = running.result()
    return answer


async def acall_handler(handler: Handler, values: dict[str, Any], limits: Limits) -> Answer:
    """An async handler runs on the caller's own event loop, where its clients and locks live."""

    async def whole_call() -> Answer:
        returned = await asyncio.wrap_future(_on_own_thread(lambda: handler(values)))
        if inspect.isawaitable(returned):
            returned = await returned
        answer: Answer = await asyncio.wrap_future(_on_own_thread(lambda: _answer(returned, limits)))
        return answer

    with _reported():
        answer: Answer = await _within(limits, whole_call())
    return answer


def _on_own_thread(function: Any) -> Future[Any]:
    """Python cannot stop a function, so one that overruns is left behind. In a pool it would hold a place for good."""
    future: Future[Any] = Future()

    def work() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(function())
            except Exception as error:
                future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=[work], name="handler", daemon=True).start()
    return future


async def _within(limits: Limits, work: Awaitable[Any]) -> Any:
    try:
        async with asyncio.timeout(limits.timeout) as deadline:
            return await work
    except TimeoutError:
        if deadline.expired():
            raise _too_slow(limits) from None
        raise


def _too_slow(limits: Limits) -> QueryTimeoutError:
    return QueryTimeoutError(f"The tool did not answer within {limits.timeout:g} s. It may still take effect.")


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except OntologyToolsError:
        raise
    except Exception as error:
        raise ToolCallError(f"The tool failed with {type(error).__name__}: {error}") from error


def _answer(returned: Any, limits: Limits) -> Answer:
    if isinstance(returned, str):
        return returned
    if returned is None:
        return Rows([])
    is_one_row = isinstance(returned, Mapping | bytes) or hasattr(returned, "model_dump")
    items = returned if isinstance(returned, Iterable) and not is_one_row else [returned]
    rows = [_row(item) for item in islice(items, limits.max_rows + 1)]
    return Rows(rows[: limits.max_rows], truncated=len(rows) > limits.max_rows)


def _row(item: object) -> dict[str, Any]:
    row = item if isinstance(item, Mapping) else json_value(item)
    return {str(key): value for key, value in row.items()} if isinstance(row, Mapping) else {"value": row}
