"""A user's statements and transactions, on a `Session` that may be in another process."""

from collections.abc import Callable, Mapping
from typing import Any

from ontology_tools.backends.embedded.dialect import explain_failure, translate
from ontology_tools.backends.embedded.failure import EngineError
from ontology_tools.backends.embedded.folder import Folder
from ontology_tools.backends.protocol import UNBOUNDED, Bounds, Changes, Rows, Selection, Subgraph
from ontology_tools.errors import QueryError
from ontology_tools.syntax.effects import effects_of

Call = Callable[..., Any]
"""Takes the name of a method of `Session`, and its arguments."""


def run_statement(call: Call, method: str, query: str, parameters: Mapping[str, Any] | None, most: int | None) -> Rows:
    translated = translate(query, parameters)
    if translated.skip:
        return Rows([], notes=translated.notes)
    try:
        rows = call(method, translated.query, translated.parameters, None if most is None else most + 1)
    except EngineError as error:
        raise explained(error, query) from None
    rows = translated.finish(rows)
    return Rows(rows[:most], most is not None and len(rows) > most, translated.notes)


def explained(error: EngineError, query: str) -> QueryError:
    return QueryError(explain_failure(str(error), query))


def scan_folder(folder: Folder, selection: Selection) -> Subgraph:
    if not (packed := folder.packed_tables()):
        return Subgraph({}, {})
    from ontology_tools.backends.embedded.snapshot import Snapshot

    return Snapshot(packed).scan(selection)


class StagedTransaction:
    """As on Neo4j, it is of no more use once the engine has failed in it."""

    def __init__(self, call: Call, graph: Folder) -> None:
        self._session, self._graph = call, graph
        self._failed = False
        self._keep = True

    def run(self, query: str, parameters: Mapping[str, Any] | None = None, bounds: Bounds = UNBOUNDED) -> Rows:
        method = "write" if effects_of(query).writes else "read"
        return run_statement(self._call, method, query, parameters, bounds.max_rows)

    def scan(self, selection: Selection) -> Subgraph:
        staged = self._call("staged")
        return scan_folder(Folder(staged) if staged else self._graph, selection)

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
