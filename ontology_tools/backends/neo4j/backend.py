"""The backend for a Neo4j URL or driver."""

import itertools
import os
import re
import time
import uuid
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, contextmanager, suppress
from functools import partial
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit

import neo4j
from neo4j import exceptions

from ontology_tools.backends.neo4j import batches
from ontology_tools.backends.neo4j.values import from_driver, to_driver
from ontology_tools.backends.protocol import (
    UNBOUNDED,
    AsyncRead,
    Bounds,
    Changes,
    Rows,
    Selection,
    Subgraph,
    Transaction,
)
from ontology_tools.errors import BackendError, ForbiddenError, OntologyToolsError, QueryError, QueryTimeoutError

T = TypeVar("T")
_RETRY_DELAYS = (0.05, 0.3)
_TERMINATE_DELAYS = (0, 0.02, 0.1, 0.5, 2)
_FETCH_SIZE = 1000
_IN_PARTS = re.compile(r"\bTRANSACTIONS\b|\bperiodic\.", re.IGNORECASE)
_DRIVER_OPTIONS: dict[str, Any] = {
    "connection_timeout": 10,
    "notifications_min_severity": "OFF",
    "telemetry_disabled": True,
}
_DRIVER_ERRORS = (exceptions.Neo4jError, exceptions.DriverError)


class Neo4jBackend:
    engine = "neo4j"

    def __init__(self, graph: Any, *, auth: Any = None, database: str | None = None) -> None:
        self._owns_driver = isinstance(graph, str)
        if self._owns_driver:
            self._driver, address, self._async_driver = _connect(graph, auth)
        else:
            self._driver, address = graph, "the caller's Neo4j driver"
        self.location = f"{address} (database {database})" if database else address
        # Shared bookmarks let a read on any member of a cluster see our own writes.
        self._session_options: dict[str, Any] = {"bookmark_manager": self._driver.execute_query_bookmark_manager}
        if database:
            self._session_options["database"] = database
        self._idle_sessions: dict[tuple[str, int], list[neo4j.Session]] = defaultdict(list)
        self._name, self._calls = uuid.uuid4().hex, itertools.count()

    def run(self, query: str, parameters: Mapping[str, Any] | None = None, bounds: Bounds = UNBOUNDED) -> Rows:
        return self._retrying(lambda: self._auto_commit(neo4j.READ_ACCESS, query, parameters, bounds), bounds)

    @asynccontextmanager
    async def reading_on_loop(self) -> AsyncIterator[AsyncRead | None]:
        """Threads that share the interpreter hand it over at every socket call, which trebles a read's CPU time."""
        if not self._owns_driver:
            yield None
            return
        driver = self._async_driver()
        session_for = partial(driver.session, default_access_mode=neo4j.READ_ACCESS, **self._session_options)
        idle: dict[int, list[neo4j.AsyncSession]] = defaultdict(list)

        async def attempt(query: neo4j.Query, parameters: Mapping[str, Any], most: int | None) -> Rows:
            size = _fetch_size(most)
            async with AsyncExitStack() as closing:
                session = await closing.enter_async_context(
                    idle[size].pop() if idle[size] else session_for(fetch_size=size)
                )
                with _sending():
                    result = await session.run(query, to_driver(parameters))
                records = await result.fetch(size) if most else [record async for record in result]
                await result.consume()
                closing.pop_all()
            idle[size].append(session)
            return _cut(list(_decoded(result.keys(), records)), most)

        async def read(query: str, parameters: Mapping[str, Any], bounds: Bounds) -> Rows | None:
            with self._translating(bounds):
                try:
                    return await attempt(neo4j.Query(query, None, bounds.timeout), parameters, bounds.max_rows)
                except _DRIVER_ERRORS as error:
                    if _is_transient(error):
                        return None
                    raise

        async with driver:
            try:
                yield read
            finally:
                for session in itertools.chain(*idle.values()):
                    await session.close()

    def write(self, query: str, parameters: Mapping[str, Any] | None = None, bounds: Bounds = UNBOUNDED) -> Rows:
        # Never retried: it commits by itself, perhaps in parts, so a lost answer may hide a commit.
        try:
            with self._translating(bounds, committing=True):
                return self._auto_commit(neo4j.WRITE_ACCESS, query, parameters, bounds)
        except QueryTimeoutError as error:
            if not _IN_PARTS.search(query):
                raise
            raise QueryTimeoutError(
                "The query was stopped at its time limit. It commits in parts, and those that had finished stay "
                "written. Look at the graph before you run it again."
            ) from error

    @contextmanager
    def transaction(self, bounds: Bounds = UNBOUNDED) -> Iterator[Transaction]:
        with self._stoppable(bounds) as metadata, self._session(neo4j.WRITE_ACCESS) as session:
            begun = self._retrying(lambda: session.begin_transaction(metadata, bounds.timeout), bounds)
            transaction = _Transaction(begun)
            try:
                with self._translating(bounds):
                    yield transaction
                if bounds.cancellation:
                    bounds.cancellation.check()
                if transaction.keep:
                    with self._translating(bounds, committing=True):
                        begun.commit()
            finally:
                with suppress(*_DRIVER_ERRORS):
                    begun.close()

    def scan(self, selection: Selection) -> Subgraph:
        def fetch(query: str) -> list[Any]:
            with self._session(neo4j.READ_ACCESS) as session:
                return session.run(query).values()

        return self._retrying(lambda: batches.scan(fetch, selection))

    def check(self, query: str, parameters: Mapping[str, Any]) -> None:
        self.run(f"EXPLAIN {query}", parameters)

    def stream(self, query: str) -> Iterator[dict[str, Any]]:
        with self._translating(), self._session(neo4j.READ_ACCESS) as session:
            result = session.run(query)
            yield from _decoded(result.keys(), result)

    def names(self) -> tuple[Sequence[str], Sequence[str]]:
        (row,) = self.run(
            "CALL db.labels() YIELD label WITH collect(label) AS labels"
            " CALL { CALL db.relationshipTypes() YIELD relationshipType RETURN collect(relationshipType) AS types }"
            " RETURN labels, types"
        ).rows
        return sorted(row["labels"]), sorted(row["types"])

    def version(self) -> Hashable:
        """A read's bookmark names the last committed transaction, and asking for it needs no privilege."""

        def bookmark() -> Hashable:
            with self._session(neo4j.READ_ACCESS) as session:
                session.run("RETURN 1").consume()
                return session.last_bookmarks().raw_values or object()

        return self._retrying(bookmark)

    def close(self) -> None:
        if self._owns_driver:
            idle, self._idle_sessions = self._idle_sessions, defaultdict(list)
            for session in itertools.chain(*idle.values()):
                session.close()
            self._driver.close()

    def _session(self, mode: str, fetch_size: int = _FETCH_SIZE) -> neo4j.Session:
        return self._driver.session(default_access_mode=mode, fetch_size=fetch_size, **self._session_options)

    @contextmanager
    def _reused_session(self, mode: str, fetch_size: int) -> Iterator[neo4j.Session]:
        """Making a session is a tenth of the driver's work on a small query. An idle one holds no connection."""
        idle = self._idle_sessions[mode, fetch_size]
        try:
            session = idle.pop()
        except IndexError:
            session = self._session(mode, fetch_size)
        with ExitStack() as closing:
            yield closing.enter_context(session)
            if self._owns_driver:  # a session would outlive a caller's driver, and reopen it
                closing.pop_all()
                idle.append(session)

    def _auto_commit(self, mode: str, query: str, parameters: Mapping[str, Any] | None, bounds: Bounds) -> Rows:
        """One round trip, where a managed transaction takes three."""
        with self._stoppable(bounds) as metadata, self._reused_session(mode, _fetch_size(bounds.max_rows)) as session:
            statement = neo4j.Query(query, metadata, bounds.timeout)
            return _rows(lambda: session.run(statement, to_driver(parameters or {})), bounds.max_rows)

    @contextmanager
    def _stoppable(self, bounds: Bounds) -> Iterator[dict[str, str] | None]:
        """Gives the metadata by which a cancellation finds the transaction."""
        if bounds.cancellation is None:
            yield None
            return
        call, has_ended = f"{self._name}-{os.getpid()}-{next(self._calls)}", False
        with bounds.cancellation.stopping_with(lambda: self._terminate(call, lambda: has_ended)):
            try:
                yield {"ontology_tools_call": call}
            finally:
                has_ended = True

    def _terminate(self, call: str, has_ended: Callable[[], bool]) -> None:
        """Looks again if need be, as the statement may still be on its way to the server."""
        find = "SHOW TRANSACTIONS YIELD transactionId AS id, metaData WHERE metaData.ontology_tools_call = $call"
        # If this fails or misses, the statement still ends at its time limit.
        with suppress(*_DRIVER_ERRORS), self._session(neo4j.READ_ACCESS) as session:
            for delay in _TERMINATE_DELAYS:
                time.sleep(delay)
                if has_ended():
                    return
                if ids := session.run(f"{find} RETURN id", call=call).value():
                    session.run("TERMINATE TRANSACTIONS $ids", ids=ids).consume()
                    return

    def _retrying(self, attempt: Callable[[], T], bounds: Bounds = UNBOUNDED) -> T:
        """Only for work that cannot have written anything."""
        with self._translating(bounds):
            for delay in _RETRY_DELAYS:
                try:
                    return attempt()
                except _DRIVER_ERRORS as error:
                    if not _is_transient(error):
                        raise
                    time.sleep(delay)
            return attempt()

    @contextmanager
    def _translating(self, bounds: Bounds = UNBOUNDED, *, committing: bool = False) -> Iterator[None]:
        try:
            yield
        except exceptions.Neo4jError as error:
            raise self._refusal(error, bounds) from error
        except exceptions.BrokenRecordError as error:
            raise QueryError(f"The driver cannot read a returned value ({error.__cause__}). Use toString().") from error
        except exceptions.DriverError as error:
            doubt = " If the connection broke during the write, it may have been applied." if committing else ""
            reason = str(error).partition("\n")[0].rstrip(":. ")
            raise BackendError(
                f"Cannot reach Neo4j at {self.location}: {reason}. Check the address and that it is running.{doubt}"
            ) from error

    def _refusal(self, error: exceptions.Neo4jError, bounds: Bounds) -> OntologyToolsError:
        code, message = error.code or "", (error.message or str(error)).strip()
        if isinstance(error, exceptions.AuthError):
            return BackendError(
                f"Neo4j at {self.location} refused the user name or password. Check NEO4J_USERNAME and NEO4J_PASSWORD."
            )
        if "TransactionTimedOut" in code or ("LockClientStopped" in code and bounds.timeout):
            limit = f"its time limit of {bounds.timeout:g} s" if bounds.timeout else "the server's time limit"
            return QueryTimeoutError(f"The query was stopped at {limit} and rolled back. Ask for less.")
        if code.endswith("Statement.AccessMode"):
            return QueryError("The query tried to write, but may only read. Nothing was changed.")
        if code.endswith("Security.Forbidden"):
            return ForbiddenError(f"Neo4j at {self.location} refused: {message.splitlines()[0]}")
        if ".Security." in code or ".Database." in code or code.endswith("DatabaseUnavailable"):
            return BackendError(f"Neo4j at {self.location} refused: {message.splitlines()[0]}")
        return QueryError(message)


class _Transaction:
    def __init__(self, begun: neo4j.Transaction) -> None:
        self._begun = begun
        self.keep = True

    def run(self, query: str, parameters: Mapping[str, Any] | None = None, bounds: Bounds = UNBOUNDED) -> Rows:
        return _rows(lambda: self._begun.run(query, to_driver(parameters or {})), bounds.max_rows)

    def scan(self, selection: Selection) -> Subgraph:
        return batches.scan(lambda query: self._begun.run(query).values(), selection)

    def apply(self, changes: Changes) -> dict[str, str]:
        return batches.apply(self, changes)

    def rollback(self) -> None:
        self.keep = False


def _is_transient(error: exceptions.Neo4jError | exceptions.DriverError) -> bool:
    return error.is_retryable() and "Memory" not in (getattr(error, "code", None) or "")


def _fetch_size(max_rows: int | None) -> int:
    return _FETCH_SIZE if max_rows is None else max_rows + 1


@contextmanager
def _sending() -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError, OverflowError) as error:
        raise QueryError(f"A parameter cannot be sent to Neo4j: {error}") from error


def _rows(start: Callable[[], neo4j.Result], max_rows: int | None) -> Rows:
    with _sending():
        result = start()
    rows = list(itertools.islice(_decoded(result.keys(), result), None if max_rows is None else max_rows + 1))
    result.consume()
    return _cut(rows, max_rows)


def _cut(rows: list[dict[str, Any]], max_rows: int | None) -> Rows:
    return Rows(rows[:max_rows], truncated=max_rows is not None and len(rows) > max_rows)


def _decoded(columns: Sequence[str], records: Iterable[neo4j.Record]) -> Iterator[dict[str, Any]]:
    return (dict(zip(columns, map(from_driver, record), strict=True)) for record in records)


def _connect(url: str, auth: Any) -> tuple[neo4j.Driver, str, Callable[[], neo4j.AsyncDriver]]:
    """A driver, its address without any credentials that the URL held, and a maker of async ones like it."""
    try:
        parts = urlsplit(url)
        _ = parts.port, (parts.hostname or "").encode("idna")  # the driver would find these faults only on first use
        address = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
        if auth is None and parts.username:
            auth = unquote(parts.username), unquote(parts.password or "")
        elif auth is None and "NEO4J_PASSWORD" in os.environ:
            user = os.environ.get("NEO4J_USERNAME") or os.environ.get("NEO4J_USER") or "neo4j"
            auth = user, os.environ["NEO4J_PASSWORD"]
        driver = neo4j.GraphDatabase.driver(address, auth=auth, **_DRIVER_OPTIONS)
    except (ValueError, exceptions.ConfigurationError):
        # The cause may quote the URL, password and all.
        raise BackendError("The Neo4j URL is not valid. Write it like bolt://localhost:7687.") from None
    return driver, address, partial(neo4j.AsyncGraphDatabase.driver, address, auth=auth, **_DRIVER_OPTIONS)
