"""A backend that tells of every write made through it, so that no writer has to remember to."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, contextmanager, nullcontext
from typing import Any

from ontology_tools.backends.protocol import (
    UNBOUNDED,
    AsyncRead,
    Backend,
    Bounds,
    ReadsOnLoop,
    Rows,
    Selection,
    Subgraph,
    Transaction,
)
from ontology_tools.backends.traits import Traits, traits_of
from ontology_tools.errors import BackendError


class Noticing:
    """`notice` is called after each write, also a failed one, with whether the graph could be reached."""

    def __init__(self, backend: Backend, notice: Callable[[bool], None]) -> None:
        self._backend, self._notice = backend, notice
        self.location = backend.location

    @property
    def engine(self) -> str:
        return self._backend.engine

    @property
    def traits(self) -> Traits:
        """Asked anew each time, as a folder can change its engine."""
        return traits_of(self._backend)

    def write(self, query: str, parameters: Mapping[str, Any] | None = None, bounds: Bounds = UNBOUNDED) -> Rows:
        with self._noticed():
            return self._backend.write(query, parameters, bounds)

    @contextmanager
    def transaction(self, bounds: Bounds = UNBOUNDED) -> Iterator[Transaction]:
        with self._noticed(), self._backend.transaction(bounds) as transaction:
            yield transaction

    @contextmanager
    def _noticed(self) -> Iterator[None]:
        was_reached = True
        try:
            yield
        except BackendError:
            was_reached = False
            raise
        finally:
            self._notice(was_reached)

    def run(self, query: str, parameters: Mapping[str, Any] | None = None, bounds: Bounds = UNBOUNDED) -> Rows:
        return self._backend.run(query, parameters, bounds)

    def reading_on_loop(self) -> AbstractAsyncContextManager[AsyncRead | None]:
        return self._backend.reading_on_loop() if isinstance(self._backend, ReadsOnLoop) else nullcontext()

    def scan(self, selection: Selection) -> Subgraph:
        return self._backend.scan(selection)

    def check(self, query: str, parameters: Mapping[str, Any]) -> None:
        self._backend.check(query, parameters)

    def stream(self, query: str) -> Iterator[dict[str, Any]]:
        return self._backend.stream(query)

    def names(self) -> tuple[Sequence[str], Sequence[str]]:
        return self._backend.names()

    def version(self) -> Hashable:
        return self._backend.version()

    def close(self) -> None:
        """Whoever opened the backend closes it."""
