"""Reading a whole graph, copying it to another, and comparing the two."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

from ontology_tools.backends.protocol import Backend, Reader, Selection
from ontology_tools.backends.traits import traits_of
from ontology_tools.backends.values import Edge, Node, Temporal
from ontology_tools.catalog.json_values import json_value
from ontology_tools.data.upserts import BulkWriter
from ontology_tools.errors import BackendError, OntologyToolsError
from ontology_tools.progress import Progress
from ontology_tools.syntax.tokens import quote_name

REPORT_EVERY = 1000
_IN_ONE_TRANSACTION = 50_000


class Copy(NamedTuple):
    node_ids: dict[str, str]
    """From each node's id in the source to its id in the target."""
    edges: int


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


def elements_of(graph: Backend, progress: Progress, task: str = "Exporting") -> Iterator[Node | Edge]:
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
            progress(task, done, total)
        done += 1
        yield each
    if done != total or graph.version() != version:
        raise disturbed
    progress(task, total, total)


def _of_type(graph: Backend, name: str) -> tuple[int, Iterable[Node | Edge]]:
    if "`" in name and not traits_of(graph).spells_any_name:
        edges = graph.scan(Selection({}, ((None, name, None),))).edges
        return len(edges), edges.values()
    return _matching(graph, f"()-[x:{quote_name(name)}]->()")


def _matching(graph: Backend, pattern: str) -> tuple[int, Iterable[Node | Edge]]:
    return count_of(graph, pattern), (row["x"] for row in graph.stream(f"MATCH {pattern} RETURN x"))


def count_of(graph: Reader, pattern: str) -> int:
    return int(graph.run(f"MATCH {pattern} RETURN count(*) AS total").rows[0]["total"])


def copy_graph(source: Backend, target: Backend, progress: Progress) -> Copy:
    """Into an empty graph that nobody else uses yet. If it fails, a part may be written."""
    elements = elements_of(source, progress, "Copying")
    # Neo4j holds a transaction in memory, so it gets many small ones. Each of GraphForge's rewrites the graph.
    size = _IN_ONE_TRANSACTION if traits_of(target).writers_overlap else None
    node_ids: dict[str, str] = {}
    for first in elements:
        with target.transaction() as transaction:
            BulkWriter(transaction, real_ids=node_ids).create(chain([first], islice(elements, size)))
    return Copy(node_ids, count_of(target, "()-[]->()"))


def difference(source: Backend, target: Backend, copy: Copy, progress: Progress) -> str | None:
    """A node or relationship that one of the graphs has and the other lacks, in words. None if they are the same."""

    def in_source() -> Iterator[tuple[bytes, Node | Edge]]:
        for each in elements_of(source, progress, "Comparing"):
            yield _fingerprint(each, lambda key: copy.node_ids.get(key, "")), each

    def in_target() -> Iterator[tuple[bytes, Node | Edge]]:
        for each in elements_of(target, progress, "Comparing"):
            yield _fingerprint(each, lambda key: key), each

    surplus = Counter(fingerprint for fingerprint, _ in in_source())
    surplus.subtract(fingerprint for fingerprint, _ in in_target())
    if not any(surplus.values()):
        return None
    odd = next(each for fingerprint, each in chain(in_source(), in_target()) if surplus[fingerprint])
    kind = f"a :{odd.type} relationship" if isinstance(odd, Edge) else f"a :{':'.join(odd.labels)} node"
    return f"{kind} with the properties {str(json_value(odd.properties))[:200]}"


def _fingerprint(element: Node | Edge, target_id: Callable[[str], str]) -> bytes:
    """By repr, because Python takes 1, 1.0 and True for equal, and NaN for unequal to itself."""
    if isinstance(element, Node):
        identity = [target_id(element.id), *sorted(element.labels)]
    else:
        identity = [element.type, target_id(element.start), target_id(element.end)]
    properties = sorted((key, _comparable(value)) for key, value in element.properties.items())
    return hashlib.blake2b(ascii((identity, properties)).encode(), digest_size=16).digest()


def _comparable(value: object) -> object:
    """Neo4j's driver cannot tell the zone named UTC from an offset of zero."""
    if isinstance(value, list):
        return list(map(_comparable, value))
    return replace(value, zone=None) if isinstance(value, Temporal) and value.zone == "UTC" else value
