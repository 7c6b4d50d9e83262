"""A whole graph, with its tools, to a file and back: the backup, and the way from one engine to the other."""

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from itertools import chain, islice
from pathlib import Path

from ontology_tools.backends import MEMORY, open_backend
from ontology_tools.backends.protocol import Backend, Changes, Reader, Selection, Subgraph
from ontology_tools.backends.values import Edge, Node
from ontology_tools.catalog import vocabulary as v
from ontology_tools.catalog.live import LiveCatalog
from ontology_tools.catalog.migrations import refuse_newer_format
from ontology_tools.catalog.stored import StoredCatalog, is_tool
from ontology_tools.catalog.writing import editing
from ontology_tools.errors import BackendError, DefinitionError, OntologyToolsError
from ontology_tools.formats.graph_file import SUFFIX, Header, lines_of, read_graph
from ontology_tools.operations.reconcile import LoadReport
from ontology_tools.progress import Progress, silent
from ontology_tools.syntax.tokens import quote_name

_BATCH = 10_000
_REPORT_EVERY = 1000


def export_graph(live: LiveCatalog, path: Path, *, force: bool = False, progress: Progress = silent) -> None:
    """The file appears whole or not at all, so a failed export never spoils the last backup."""
    graph = _one_graph(live, "export")
    if path.suffix.lower() != SUFFIX or path.is_dir():
        raise DefinitionError(f"A whole graph goes into one {SUFFIX} file, which {path} is not. Try graph{SUFFIX}.")
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        if path.exists() and path.stat().st_size and not force:
            raise DefinitionError(f"{path} exists. Choose another place, or pass --force.")
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("x", encoding="utf-8", newline="\n") as file:
            if path.exists():
                draft.chmod(path.stat().st_mode)
            file.writelines(lines_of(Header(_schema(graph)), _elements(graph, progress)))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise DefinitionError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _one_graph(live: LiveCatalog, verb: str) -> Backend:
    if live.store is not live.data:
        raise BackendError(
            f"A {SUFFIX} file holds one graph, and here the catalog is kept apart from the data. Leave out --catalog "
            f"(and ONTOLOGY_TOOLS_CATALOG), and {verb} each of the two by naming it with --graph."
        )
    return live.data


def _schema(graph: Backend) -> list[str]:
    queries = (
        "SHOW CONSTRAINTS YIELD name, createStatement",
        "SHOW INDEXES YIELD name, createStatement, type, owningConstraint"
        " WHERE type <> 'LOOKUP' AND owningConstraint IS NULL",
    )
    rows = []
    for query in queries if graph.engine == "neo4j" else ():
        with suppress(OntologyToolsError):  # a user who may read the data need not be allowed to list these
            rows += graph.run(query).rows
    return [row["createStatement"] for row in rows if not row["name"].startswith("ontology_tools_")]


def _elements(graph: Backend, progress: Progress) -> Iterator[Node | Edge]:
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
        if done % _REPORT_EVERY == 0:
            progress("Exporting", done, total)
        done += 1
        yield each
    if done != total or graph.version() != version:
        raise disturbed
    progress("Exporting", total, total)


def _of_type(graph: Backend, name: str) -> tuple[int, Iterable[Node | Edge]]:
    if "`" in name and graph.engine != "neo4j":  # it can hold such a type, but its Cypher cannot spell one
        edges = graph.scan(Selection({}, ((None, name, None),))).edges
        return len(edges), edges.values()
    return _matching(graph, f"()-[x:{quote_name(name)}]->()")


def _matching(graph: Backend, pattern: str) -> tuple[int, Iterable[Node | Edge]]:
    return _count(graph, pattern), (row["x"] for row in graph.stream(f"MATCH {pattern} RETURN x"))


def _count(graph: Reader, pattern: str) -> int:
    return int(graph.run(f"MATCH {pattern} RETURN count(*) AS total").rows[0]["total"])


def load_graph(
    live: LiveCatalog, files: list[Path], *, dry_run: bool = False, progress: Progress = silent
) -> LoadReport:
    """Into an empty graph only: the file's nodes have no keys by which to merge them with others."""
    if len(files) != 1:
        raise DefinitionError(f"A {SUFFIX} file is a whole graph. Load it by itself, and then any other files.")
    (path,), graph = files, _one_graph(live, "load")
    _refuse_occupied(graph, graph.location)
    report, total = _survey(path, progress)
    if not dry_run:
        try:
            _restore(graph, path, total, progress)
        finally:
            live.wrote()
    elif graph.engine != "neo4j":  # only a trial shows what the embedded engine cannot store
        with closing(open_backend(MEMORY)) as trial:
            _restore(trial, path, total, progress)
    return report


def _refuse_occupied(graph: Reader, location: str) -> None:
    if held := _count(graph, "(x)") - _count(graph, f"(x:{v.MIGRATION})"):
        raise DefinitionError(
            f"A whole graph loads only into an empty one, lest anything be doubled, and {location} is not empty "
            f"(nodes: {held:,}). Name a new folder or an empty database. Nothing was written."
        )


def _survey(path: Path, progress: Progress) -> tuple[LoadReport, int]:
    """Check the whole file before the graph is touched. Also gives the number of its nodes and edges."""
    nodes, edges, schema, catalog = 0, 0, [], Subgraph({}, {})
    for each in read_graph(path):
        if (nodes + edges) % _REPORT_EVERY == 0:
            progress(f"Checking {path.name}", nodes + edges, None)
        if isinstance(each, Header):
            schema = each.schema
        elif isinstance(each, Edge):
            edges += 1
        else:
            nodes += 1
            if is_tool(each) or v.MIGRATION in each.labels:
                catalog.nodes[each.id] = each
    progress(f"Checking {path.name}", nodes + edges, nodes + edges)
    refuse_newer_format(stored := StoredCatalog(catalog))
    notes = [f"{path} holds {nodes:,} nodes and {edges:,} relationships."]
    if schema:
        heading = "Indexes and constraints are not carried. On Neo4j, these statements make those of its source:"
        notes.append("\n".join([heading, *(f"  {statement};" for statement in schema)]))
    return LoadReport(added=sorted(stored.tools), notes=notes), nodes + edges


def _restore(graph: Backend, path: Path, total: int, progress: Progress) -> None:
    # `editing` makes our own constraints and keeps a second load out. The record of migrations is then the file's.
    with editing(graph) as (transaction, _):
        _refuse_occupied(transaction, graph.location)
        transaction.run(f"MATCH (m:{v.MIGRATION}) DETACH DELETE m")
        real: dict[str, str] = {}
        done = 0
        for batch in _batches(read_graph(path)):
            progress(f"Loading {path.name}", done, total)
            nodes = [each for each in batch if isinstance(each, Node)]
            edges = [each for each in batch if isinstance(each, Edge)]
            real |= transaction.apply(Changes(create_nodes=nodes)) if nodes else {}
            for edge in edges:
                edge.start, edge.end = real[edge.start], real[edge.end]
            if edges:
                transaction.apply(Changes(create_edges=edges))
            done += len(nodes) + len(edges)
        progress("Committing", 0, None)
    progress("Committing", 1, 1)


def _batches(records: Iterable[Header | Node | Edge]) -> Iterator[list[Header | Node | Edge]]:
    records = iter(records)
    while batch := list(islice(records, _BATCH)):
        yield batch
