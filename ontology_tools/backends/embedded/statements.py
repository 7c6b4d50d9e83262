"""A user's statements on their way through the dialect to the engine, wherever that runs."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any

from ontology_tools.backends.embedded.dialect import Translated, explain_failure, translate
from ontology_tools.backends.embedded.dialect.assignment_counts import Reached
from ontology_tools.backends.embedded.folder import Folder
from ontology_tools.backends.embedded.replies import Answer, Columns, EngineError, NetChange
from ontology_tools.backends.protocol import (
    UNBOUNDED,
    Bounds,
    Changes,
    Rows,
    Selection,
    Subgraph,
    Transaction,
    WriteCounts,
)
from ontology_tools.collector import collector_paused
from ontology_tools.errors import BackendError, QueryError
from ontology_tools.syntax.effects import effects_of

Row = dict[str, Any]
Execute = Callable[..., Answer]
"""Takes a query as the engine is to have it, its parameters and, optionally, the most rows and bytes to give."""


class Statements(ABC):
    """The part of a backend that is the same for a folder and for a caller's own engine."""

    engine = "graphforge"
    _one_cpu = False
    _writer: int | None = None

    def run(self, query: str, parameters: Mapping[str, Any] | None = None, bounds: Bounds = UNBOUNDED) -> Rows:
        read = self._reader(bounds)
        with _explaining():
            return _run(translate(query, parameters), read, read, bounds, one_cpu=self._one_cpu)

    def write(self, query: str, parameters: Mapping[str, Any] | None = None, bounds: Bounds = UNBOUNDED) -> Rows:
        effects = effects_of(query)
        if effects.schema or not effects.writes:
            return self.run(query, parameters, bounds)
        with self.transaction(bounds) as transaction:
            return transaction.run(query, parameters, bounds)

    @contextmanager
    def transaction(self, bounds: Bounds = UNBOUNDED) -> Iterator[Transaction]:
        if self._writer == threading.get_ident():
            raise BackendError("This thread is in a transaction, which the write would wait for. Write through it.")
        with self._transaction(bounds) as transaction:
            self._writer = threading.get_ident()
            try:
                yield transaction
            finally:
                self._writer = None

    def check(self, query: str, parameters: Mapping[str, Any]) -> None:
        translated = translate(query, parameters)
        if translated.skip:
            return
        with _explaining():
            try:
                self._plan(translated.query, translated.parameters)
            except EngineError as error:
                if not translated.may_run_despite(str(error)):
                    raise

    def stream(self, query: str) -> Iterator[Row]:
        translated, read = translate(query, {}), self._reader(UNBOUNDED)
        with _explaining():
            translated.check(read, one_cpu=self._one_cpu)
            for rows in self._pages(translated.query, translated.parameters):
                yield from translated.finish(rows, read)

    @abstractmethod
    def _reader(self, bounds: Bounds) -> Execute: ...

    @abstractmethod
    def _pages(self, query: str, parameters: Row) -> Iterator[list[Row]]: ...

    @abstractmethod
    def _plan(self, query: str, parameters: Row) -> None: ...

    @abstractmethod
    def _transaction(self, bounds: Bounds) -> AbstractContextManager[Transaction]: ...


class StagedTransaction:
    """As on Neo4j, it is of no more use once the engine has failed in it."""

    def __init__(self, session: Callable[..., Any], *, one_cpu: bool) -> None:
        """`session` takes the name of a method of a `Session` that has begun, and its arguments."""
        self._session, self._one_cpu = session, one_cpu
        self._failed = False
        self._keep = True

    def run(self, query: str, parameters: Mapping[str, Any] | None = None, bounds: Bounds = UNBOUNDED) -> Rows:
        translated, read = translate(query, parameters), partial(self._session, "read")
        execute = partial(self._session, "write") if effects_of(query).writes else read
        with self._step(), _explaining():
            return _run(translated, execute, read, bounds, one_cpu=self._one_cpu)

    def scan(self, selection: Selection) -> Subgraph:
        with collector_paused():
            found: Columns = self._call("scan", selection)
            return found.subgraph()

    def apply(self, changes: Changes) -> dict[str, str]:
        real: dict[str, str] = self._call("apply", changes)
        return real

    def rollback(self) -> None:
        self._keep = False

    def outcome(self) -> Folder | None:
        """What is to be published, if anything."""
        if self._failed and not self._keep:
            return None
        staged: Folder | None = self._call("staged")  # also when rolling back, so that a trial meets every refusal
        return staged if self._keep else None

    def _call(self, method: str, *arguments: Any) -> Any:
        with self._step():
            return self._session(method, *arguments)

    @contextmanager
    def _step(self) -> Iterator[None]:
        if self._failed:
            raise QueryError("An earlier statement of this transaction failed. Nothing was written.")
        self._failed = True
        yield
        self._failed = False


def _run(translated: Translated, execute: Execute, read: Execute, bounds: Bounds, *, one_cpu: bool) -> Rows:
    if translated.skip:
        return Rows([], notes=translated.notes)
    limit = None if bounds.max_rows is None else bounds.max_rows + 1

    def attempt(form: Translated) -> tuple[Answer, WriteCounts | None]:
        form.check(read, one_cpu=one_cpu)
        reached = _rows_reaching_writes(form, read)
        answer = execute(form.query, form.parameters, limit, bounds.max_bytes)
        return answer, answer.difference and _counts(form, reached, answer.difference)

    try:
        answer, counts = attempt(translated)
    except EngineError as error:
        mended = translated.mended_after(str(error), read)
        if mended is None:
            raise
        answer, counts = attempt(mended)
    rows = translated.finish(answer, read)
    return Rows(rows[: bounds.max_rows], answer.is_cut or len(rows) == limit, translated.notes).with_counts(counts)


def _rows_reaching_writes(translated: Translated, read: Execute) -> list[Reached]:
    try:
        return translated.plan.counter.ask(read, translated.given)
    except EngineError:  # no write must fail for the sake of its counts
        return []


def _counts(translated: Translated, reached: list[Reached], difference: NetChange) -> WriteCounts:
    """Never fewer properties than differ, which is all that we know of a write whose rows we could not count."""
    assigned = translated.plan.counter.total(reached, difference) if reached else 0
    return difference.counts._replace(properties_set=max(assigned, difference.counts.properties_set))


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except EngineError as error:
        raise QueryError(explain_failure(str(error))) from None
