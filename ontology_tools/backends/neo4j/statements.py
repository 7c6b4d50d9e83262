"""Sending one statement and taking in its rows. The same code drives the blocking driver and the async one."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import neo4j

from ontology_tools.backends.neo4j import wire
from ontology_tools.backends.neo4j.failures import DRIVER_FAILURES, resolving
from ontology_tools.backends.neo4j.values import from_driver, to_driver
from ontology_tools.backends.protocol import Bounds, Rows, WriteCounts
from ontology_tools.coroutines import settled
from ontology_tools.errors import QueryError

Row = dict[str, Any]
_FETCH_SIZE = 1000


class Sessions:
    """Making a session is a tenth of the driver's work on a small query. An idle one holds no connection."""

    def __init__(self, driver: neo4j.Driver | neo4j.AsyncDriver, options: Mapping[str, Any], *, reuse: bool) -> None:
        """An async driver's sessions are always for `reuse`."""
        self._driver, self._options, self._reuse = driver, options, reuse
        self._idle: dict[int | None, list[Any]] = defaultdict(list)

    def new(self, mode: str, max_rows: int | None = None) -> Any:
        fetch_size = _FETCH_SIZE if max_rows is None else max_rows + 1
        return self._driver.session(default_access_mode=mode, fetch_size=fetch_size, **self._options)

    def for_reading(self, max_rows: int | None) -> Any:
        try:
            return self._idle[max_rows].pop()
        except IndexError:
            return self.new(neo4j.READ_ACCESS, max_rows)

    def give_back(self, session: Any, max_rows: int | None) -> None:
        if self._reuse:
            self._idle[max_rows].append(session)
        else:
            session.close()

    async def close(self) -> None:
        idle, self._idle = self._idle, defaultdict(list)
        for sessions in list(idle.values()):
            for session in sessions:
                await settled(session.close())


async def read(session: Any, query: str, parameters: Mapping[str, Any], bounds: Bounds) -> Rows:
    """Raises `CutShort` at `bounds.max_bytes`. If it raises anything, the session is closed."""
    rows: list[Row] = []
    try:
        result = await _start(session.run, neo4j.Query(query, timeout=bounds.timeout), parameters)
        if isinstance(session, neo4j.AsyncSession):
            wire.drop_own_timer(session)
        with wire.receiving_at_most(session, bounds.max_bytes):
            has_more = await _collect(result, rows, bounds.max_rows)
            if has_more:
                await settled(result.consume())
    except BaseException as error:
        wire.discard(session)
        with suppress(*DRIVER_FAILURES):
            await settled(session.close())
        if isinstance(error, wire.TooLarge):
            raise CutShort(rows) from None
        raise
    return Rows(rows, truncated=has_more)


class CutShort(Exception):
    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        """Those that came before the one that was too much."""


async def write(
    run: Callable[..., Any], query: str | neo4j.Query, parameters: Mapping[str, Any], bounds: Bounds
) -> Rows:
    """Any statement, run to its end. `run` is that of a session or a transaction."""
    rows: list[Row] = []
    result = await _start(run, query, parameters)
    has_more = await _collect(result, rows, bounds.max_rows)
    counters = (await settled(result.consume())).counters
    return Rows(rows, has_more).with_counts(WriteCounts(*(getattr(counters, name) for name in WriteCounts._fields)))


def decoded(columns: Sequence[str], record: neo4j.Record) -> Row:
    return dict(zip(columns, map(from_driver, record), strict=True))


async def _start(run: Callable[..., Any], query: str | neo4j.Query, parameters: Mapping[str, Any]) -> Any:
    try:
        with resolving():
            return await settled(run(query, to_driver(parameters)))
    except (TypeError, ValueError, OverflowError) as error:
        raise QueryError(f"A parameter cannot be sent to Neo4j: {error}") from error


async def _collect(result: neo4j.Result | neo4j.AsyncResult, rows: list[Row], most: int | None) -> bool:
    """Add at most so many rows, and say whether there are more."""
    columns = result.keys()

    def take(record: neo4j.Record) -> bool:
        if len(rows) == most:
            return False
        rows.append(decoded(columns, record))
        return True

    if isinstance(result, neo4j.AsyncResult):
        async for record in result:
            if not take(record):
                return True
        return False
    return not all(map(take, result))
