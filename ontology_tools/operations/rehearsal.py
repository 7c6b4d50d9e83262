"""A graph as it would be once some scripts had run, for trying tools before a load."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from ontology_tools.backends.protocol import UNBOUNDED, Backend, Bounds, Rows, Selection, Subgraph, Transaction
from ontology_tools.operations.sources import Source
from ontology_tools.syntax.effects import effects_of


class AfterScripts:
    """Each use runs the scripts anew, in a transaction that is rolled back. Schema commands are skipped."""

    def __init__(self, graph: Backend, scripts: Sequence[Source]) -> None:
        self._graph, self.location, self.engine = graph, graph.location, graph.engine
        statements = (statement.text for source in scripts for statement in source.document.script)
        self._statements = [text for text in statements if not effects_of(text).schema]

    @contextmanager
    def transaction(self, bounds: Bounds = UNBOUNDED) -> Iterator[Transaction]:
        with self._graph.transaction(bounds) as transaction:
            for statement in self._statements:
                transaction.run(statement)
            yield transaction
            transaction.rollback()

    def run(self, query: str, parameters: Mapping[str, Any] | None = None, bounds: Bounds = UNBOUNDED) -> Rows:
        with self.transaction(bounds) as transaction:
            return transaction.run(query, parameters, bounds)

    def scan(self, selection: Selection) -> Subgraph:
        with self.transaction() as transaction:
            return transaction.scan(selection)

    def names(self) -> tuple[Sequence[str], Sequence[str]]:
        labels = self.run("MATCH (n) UNWIND labels(n) AS name RETURN DISTINCT name").rows
        types = self.run("MATCH ()-[r]->() RETURN DISTINCT type(r) AS name").rows
        return [row["name"] for row in labels], [row["name"] for row in types]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._graph, name)
