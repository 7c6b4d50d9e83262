"""A user's statements on their way through the dialect to the engine, wherever that runs."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any

from ontology_tools.backends.embedded.dialect import explain_failure, translate
from ontology_tools.backends.embedded.folder import Folder
from ontology_tools.backends.embedded.replies import Columns, EngineError, collector_paused
from ontology_tools.backends.protocol import UNBOUNDED, Bounds, Changes, Rows, Selection, Subgraph, Transaction
from ontology_tools.errors import BackendError, QueryError
from ontology_tools.syntax.effects import effects_of

Row = dict[str, Any]


class Statements(ABC):
    """The part of a backend that is the same for a folder and for a caller's own engine."""

    engine = "graphforge"
    _writer: int | None = None

    def run(self, query: str, parameters: Mapping[str, Any] | None = None, bounds: Bounds = UNBOUNDED) -> Rows:
        return _run(partial(self._read, bounds), query, parameters, bounds.max_rows)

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
        if not translated.skip:
            with _explaining(query):
                self._plan(translated.query, translated.parameters)

    def stream(self, query: str) -> Iterator[Row]:
        translated = translate(query, {})
        with _explaining(query):
            for rows in self._pages(translated.query, translated.parameters):
                yield from translated.finish(rows)

    @abstractmethod
    def _read(self, bounds: Bounds, query: str, parameters: Row, limit: int | None) -> list[Row]: ...

    @abstractmethod
    def _pages(self, query: str, parameters: Row) -> Iterator[list[Row]]: ...

    @abstractmethod
    def _plan(self, query: str, parameters: Row) -> None: ...

    @abstractmethod
    def _transaction(self, bounds: Bounds) -> AbstractContextManager[Transaction]: ...


class StagedTransaction:
    """As on Neo4j, it is of no more use once the engine has failed in it."""

    def __init__(self, session: Callable[..., Any]) -> None:
        """`session` takes the name of a method of a `Session` that has begun, and its arguments."""
        self._session = session
        self._failed = False
        self._keep = True

    def run(self, query: str, parameters: Mapping[str, Any] | None = None, bounds: Bounds = UNBOUNDED) -> Rows:
        method = "write" if effects_of(query).writes else "read"
        return _run(partial(self._call, method), query, parameters, bounds.max_rows)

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
        staged = self._call("staged")  # also when rolling back, so that a trial meets every refusal
        return Folder(staged) if staged and self._keep else None

    def _call(self, method: str, *arguments: Any) -> Any:
        if self._failed:
            raise QueryError("An earlier statement of this transaction failed. Nothing was written.")
        self._failed = True
        result = self._session(method, *arguments)
        self._failed = False
        return result


def _run(execute: Callable[..., list[Row]], query: str, parameters: Mapping[str, Any] | None, most: int | None) -> Rows:
    translated = translate(query, parameters)
    if translated.skip:
        return Rows([], notes=translated.notes)
    with _explaining(query):
        rows = translated.finish(execute(translated.query, translated.parameters, None if most is None else most + 1))
    return Rows(rows[:most], most is not None and len(rows) > most, translated.notes)


@contextmanager
def _explaining(query: str) -> Iterator[None]:
    try:
        yield
    except EngineError as error:
        raise QueryError(explain_failure(str(error), query)) from None
