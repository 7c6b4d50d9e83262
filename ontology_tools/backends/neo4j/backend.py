"""The backend for a Neo4j URL or driver."""

import threading
from collections.abc import AsyncIterator, Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

import neo4j

from ontology_tools.backends.neo4j import batches, statements, wire
from ontology_tools.backends.neo4j.connecting import Address
from ontology_tools.backends.neo4j.contact import Contact
from ontology_tools.backends.neo4j.failures import DRIVER_FAILURES, resolving, translated
from ontology_tools.backends.neo4j.statements import CutShort, Sessions
from ontology_tools.backends.protocol import (
    UNBOUNDED,
    AsyncRead,
    Bounds,
    Cancellation,
    Changes,
    Rows,
    Selection,
    Subgraph,
    Transaction,
)
from ontology_tools.backends.retrying import retrying
from ontology_tools.coroutines import finish
from ontology_tools.errors import (
    OntologyToolsError,
    QueryError,
    QueryTimeoutError,
    UnconfirmedWriteError,
    UnreachableError,
)
from ontology_tools.syntax.effects import effects_of

T = TypeVar("T")
_MOST_BYTES_ON_LOOP = 256 * 1024
"""Decoding much more would keep the loop from its other callers."""
_LONGEST_SILENCE = 10
"""Seconds that the server gets to say its version. A refresh must not wait for good on a dead connection."""
_HANG_UP_DELAYS = (0, 0.02, 0.1, 0.5, 2)


class Neo4jBackend:
    engine = "neo4j"

    def __init__(
        self, graph: Any, *, auth: Any = None, database: str | None = None, location: str | None = None
    ) -> None:
        self._address = Address.of(graph, auth) if isinstance(graph, str) else None
        self._driver: neo4j.Driver = self._address.driver() if self._address else graph
        place = location or (self._address.url if self._address else "the caller's Neo4j driver")
        self.location = f"{place} (database {database})" if database else place
        self._database: dict[str, Any] = {"database": database} if database else {}
        # Shared bookmarks let a read on any member of a cluster see our own writes.
        self._bookmarks = self._driver.execute_query_bookmark_manager
        self._options = {**self._database, "bookmark_manager": self._bookmarks}
        # An idle session would outlive a caller's driver, and reopen it.
        self._sessions = Sessions(self._driver, self._options, reuse=self._address is not None)
        self._contact = Contact(self._driver)

    def run(self, query: str, parameters: Mapping[str, Any] | None = None, bounds: Bounds = UNBOUNDED) -> Rows:
        def read() -> Rows:
            session = self._sessions.for_reading(bounds.max_rows)
            with _stoppable(session, bounds):
                rows = finish(statements.read(session, query, parameters or {}, bounds))
            self._sessions.give_back(session, bounds.max_rows)
            return rows

        try:
            return self._patiently(read, bounds)
        except CutShort as cut:
            return Rows(cut.rows, truncated=True)

    @asynccontextmanager
    async def reading_on_loop(self) -> AsyncIterator[AsyncRead | None]:
        """Threads that share the interpreter hand it over at every socket call, which trebles a read's CPU time."""
        if self._address is None:
            yield None
            return
        async with self._address.async_driver() as driver:
            sessions = Sessions(driver, self._options, reuse=True)
            try:
                yield partial(self._read_on_loop, sessions)
            finally:
                await sessions.close()

    async def _read_on_loop(
        self, sessions: Sessions, query: str, parameters: Mapping[str, Any], bounds: Bounds
    ) -> Rows | None:
        """Whatever is out of the ordinary is left to `run`."""
        if self._contact.may_have_been_restored:
            return None
        small = bounds.with_max_bytes(_MOST_BYTES_ON_LOOP)
        session = sessions.for_reading(bounds.max_rows)
        try:
            with self._translating(bounds):
                rows = await statements.read(session, query, parameters, small)
        except CutShort:
            return None
        except OntologyToolsError as error:
            if error.may_retry or isinstance(error, UnreachableError):
                return None
            raise
        sessions.give_back(session, bounds.max_rows)
        return rows

    def write(self, query: str, parameters: Mapping[str, Any] | None = None, bounds: Bounds = UNBOUNDED) -> Rows:
        def write_once() -> Rows:
            self._check_bookmarks(bounds)
            with self._translating(bounds, committing=True), self._session(neo4j.WRITE_ACCESS, bounds) as session:
                statement = neo4j.Query(query, timeout=bounds.timeout)
                return finish(statements.write(session.run, statement, parameters or {}, bounds))

        if not effects_of(query).commits_in_parts:
            return retrying(write_once, bounds)
        try:
            return write_once()
        except QueryTimeoutError as error:
            raise QueryTimeoutError(
                "The query was stopped at its time limit. It commits in parts, and those that had finished stay "
                "written. Look at the graph before you run it again."
            ) from error

    @contextmanager
    def transaction(self, bounds: Bounds = UNBOUNDED) -> Iterator[Transaction]:
        with self._translating(bounds), self._session(neo4j.WRITE_ACCESS, bounds) as session:
            begun = self._patiently(lambda: session.begin_transaction(timeout=bounds.timeout), bounds)
            transaction = _Transaction(begun)
            try:
                yield transaction
                if bounds.cancellation:
                    bounds.cancellation.check()
                if transaction.keep:
                    with self._translating(bounds, committing=True):
                        begun.commit()
            finally:
                # Not `begun.close()`: after a failure, that reads from a connection which another call may have by now.
                with suppress(*DRIVER_FAILURES):
                    session.close()

    def scan(self, selection: Selection) -> Subgraph:
        def fetch(query: str, parameters: dict[str, Any]) -> list[Any]:
            with self._session(neo4j.READ_ACCESS) as session:
                return session.run(query, parameters).values()

        return self._patiently(lambda: batches.scan(fetch, selection))

    def check(self, query: str, parameters: Mapping[str, Any]) -> None:
        self.run(f"EXPLAIN {query}", parameters)

    def stream(self, query: str) -> Iterator[dict[str, Any]]:
        self._check_bookmarks(UNBOUNDED)
        with self._translating(), self._session(neo4j.READ_ACCESS) as session:
            result = session.run(query)
            yield from map(partial(statements.decoded, result.keys()), result)

    def names(self) -> tuple[Sequence[str], Sequence[str]]:
        (row,) = self.run(
            "CALL db.labels() YIELD label WITH collect(label) AS labels"
            " CALL { CALL db.relationshipTypes() YIELD relationshipType RETURN collect(relationshipType) AS types }"
            " RETURN labels, types"
        ).rows
        return sorted(row["labels"]), sorted(row["types"])

    def version(self) -> Hashable:
        """A read's bookmark names the last committed transaction, and asking for it needs no privilege."""
        silence = Cancellation()
        bounds = Bounds(_LONGEST_SILENCE, cancellation=silence)
        try:
            with _cancelled_after(_LONGEST_SILENCE, silence):
                bookmarks = self._patiently(lambda: _latest(self._sessions.new(neo4j.READ_ACCESS), bounds), bounds)
        except QueryError as error:
            if silence.requested:
                raise UnreachableError(
                    f"Neo4j at {self.location} has not answered for {_LONGEST_SILENCE} s."
                ) from error
            raise
        # A restored database counts again from an earlier transaction, and may come to the same number.
        return self._contact.outages, bookmarks or object()

    def close(self) -> None:
        if self._address:
            finish(self._sessions.close())
            self._driver.close()

    @contextmanager
    def _session(self, mode: str, bounds: Bounds = UNBOUNDED) -> Iterator[neo4j.Session]:
        session = self._sessions.new(mode, bounds.max_rows)
        with _stoppable(session, bounds), session:
            yield session

    def _patiently(self, work: Callable[[], T], bounds: Bounds = UNBOUNDED) -> T:
        """Only for work that cannot have written anything."""

        def attempt() -> T:
            self._check_bookmarks(bounds)
            with self._translating(bounds):
                return work()

        return retrying(attempt, bounds)

    def _check_bookmarks(self, bounds: Bounds) -> None:
        """After a silence, swap ours for the leader's latest, which covers all our writes that it still has."""
        if not self._contact.may_have_been_restored:
            return
        doubted = self._bookmarks.get_bookmarks()
        if not doubted:
            return
        with self._translating(bounds):
            try:
                latest = _latest(self._driver.session(default_access_mode=neo4j.WRITE_ACCESS, **self._database), bounds)
            except DRIVER_FAILURES:  # a cluster without a leader can still be read
                latest = _latest(self._driver.session(default_access_mode=neo4j.READ_ACCESS, **self._database), bounds)
        self._bookmarks.update_bookmarks(doubted, latest)

    @contextmanager
    def _translating(self, bounds: Bounds = UNBOUNDED, *, committing: bool = False) -> Iterator[None]:
        """Also keeps `_contact` up to date."""
        try:
            with resolving():
                yield
        except DRIVER_FAILURES as failure:
            error = translated(failure, self.location, bounds, committing=committing)
            if bounds.cancellation and bounds.cancellation.requested:
                self._contact.went_unanswered()
            elif isinstance(error, UnreachableError | UnconfirmedWriteError):
                self._contact.lost()
                error.may_retry &= self._contact.is_worth_waiting_for
            raise error from failure
        self._contact.answered()


class _Transaction:
    def __init__(self, begun: neo4j.Transaction) -> None:
        self._begun = begun
        self.keep = True

    def run(self, query: str, parameters: Mapping[str, Any] | None = None, bounds: Bounds = UNBOUNDED) -> Rows:
        return finish(statements.write(self._begun.run, query, parameters or {}, bounds))

    def scan(self, selection: Selection) -> Subgraph:
        return batches.scan(lambda query, parameters: self._begun.run(query, parameters).values(), selection)

    def apply(self, changes: Changes) -> dict[str, str]:
        return batches.apply(self, changes)

    def rollback(self) -> None:
        self.keep = False


def _latest(session: neo4j.Session, bounds: Bounds) -> frozenset[str]:
    """The bookmark of the last transaction that the server has committed. Closes the session."""
    with _stoppable(session, bounds), session:
        session.run("RETURN 1").consume()
        return session.last_bookmarks().raw_values


@contextmanager
def _stoppable(session: neo4j.Session, bounds: Bounds) -> Iterator[None]:
    if bounds.cancellation is None:
        yield
        return
    ended = threading.Event()

    def stop() -> None:
        for delay in _HANG_UP_DELAYS:  # the session may still be connecting
            if ended.wait(delay) or wire.hang_up(session):
                return

    with bounds.cancellation.stopping_with(stop):
        try:
            yield
        finally:
            ended.set()


@contextmanager
def _cancelled_after(seconds: float, cancellation: Cancellation) -> Iterator[None]:
    timer = threading.Timer(seconds, cancellation.request)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
