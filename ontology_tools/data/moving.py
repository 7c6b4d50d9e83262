"""Reading a whole graph, to move it elsewhere."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain

from ontology_tools.backends.protocol import Backend, Reader, Selection
from ontology_tools.backends.traits import traits_of
from ontology_tools.backends.values import Edge, Node
from ontology_tools.errors import BackendError, OntologyToolsError
from ontology_tools.progress import Progress
from ontology_tools.syntax.tokens import quote_name

REPORT_EVERY = 1000


def schema_statements(graph: Backend) -> dict[str, str]:
    """By name, the statement that makes each index and constraint."""
    queries = (
        "SHOW CONSTRAINTS YIELD name, createStatement",
        "SHOW INDEXES YIELD name, createStatement, type, owningConstraint"
        " WHERE type <> 'LOOKUP' AND owningConstraint IS NULL",
    )
    rows = []
    for query in queries if traits_of(graph).has_schema else ():
        with suppress(OntologyToolsError):  # a user who may read the data need not be allowed to list these
            rows += graph.run(query).rows
    return {row["name"]: row["createStatement"] for row in rows}


def elements_of(graph: Backend, progress: Progress) -> Iterator[Node | Edge]:
    """Neither engine reads at one instant, so a write meanwhile could leave a graph that never existed."""
    version = graph.version()
    disturbed = BackendError("The graph was written to during the export. Pause its writers, and export again.")
    # A type at a time: the embedded engine cannot mix types that differ in what they hold under one name.
    parts = [_matching(graph, "(x)"), *(_of_type(graph, name) for name in graph.names()[1])]
    total, done, nodes = sum(count for count, _ in parts), 0, set()
    for each in chain.from_iterable(elements for _, elements in parts):
        if isinstance(each, Node):
            nodes.add(each.id)
        elif each.start not in nodes or each.end not in nodes:
            raise disturbed
        if done % REPORT_EVERY == 0:
            progress("Exporting", done, total)
        done += 1
        yield each
    if done != total or graph.version() != version:
        raise disturbed
    progress("Exporting", total, total)


def _of_type(graph: Backend, name: str) -> tuple[int, Iterable[Node | Edge]]:
    if "`" in name and not traits_of(graph).spells_any_name:
        edges = graph.scan(Selection({}, ((None, name, None),))).edges
        return len(edges), edges.values()
    return _matching(graph, f"()-[x:{quote_name(name)}]->()")


def _matching(graph: Backend, pattern: str) -> tuple[int, Iterable[Node | Edge]]:
    return count_of(graph, pattern), (row["x"] for row in graph.stream(f"MATCH {pattern} RETURN x"))


def count_of(graph: Reader, pattern: str) -> int:
    return int(graph.run(f"MATCH {pattern} RETURN count(*) AS total").rows[0]["total"])
