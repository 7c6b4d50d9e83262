"""A whole graph, with its tools, to a file and back: the backup, and the way from one engine to the other."""

import os
import uuid
from contextlib import closing, suppress
from pathlib import Path

from ontology_tools.backends import MEMORY, open_backend
from ontology_tools.backends.protocol import Backend, Reader, Subgraph
from ontology_tools.backends.traits import traits_of
from ontology_tools.backends.values import Edge
from ontology_tools.data.moving import REPORT_EVERY, count_of, elements_of, schema_statements
from ontology_tools.data.upserts import BulkWriter
from ontology_tools.errors import BackendError, DefinitionError
from ontology_tools.formats.graph_file import SUFFIX, Header, lines_of, read_graph
from ontology_tools.operations.reconcile import LoadReport
from ontology_tools.progress import Progress, silent
from ontology_tools.store import CatalogStore, migrations
from ontology_tools.store.editing import editing
from ontology_tools.store.stored import StoredCatalog, is_tool


def export_graph(store: CatalogStore, path: Path, *, force: bool = False, progress: Progress = silent) -> None:
    """The file appears whole or not at all, so a failed export never spoils the last backup."""
    graph = _one_graph(store, "export")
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
            schema = [text for name, text in schema_statements(graph).items() if not migrations.made(name)]
            file.writelines(lines_of(Header(schema), elements_of(graph, progress)))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise DefinitionError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _one_graph(store: CatalogStore, verb: str) -> Backend:
    if store.is_apart:
        raise BackendError(
            f"A {SUFFIX} file holds one graph, and here the catalog is kept apart from the data. Leave out --catalog "
            f"(and ONTOLOGY_TOOLS_CATALOG), and {verb} each of the two by naming it with --graph."
        )
    return store.data


def load_graph(
    store: CatalogStore, files: list[Path], *, dry_run: bool = False, progress: Progress = silent
) -> LoadReport:
    """Into an empty graph only: the file's nodes have no keys by which to merge them with others."""
    if len(files) != 1:
        raise DefinitionError(f"A {SUFFIX} file is a whole graph. Load it by itself, and then any other files.")
    (path,), graph = files, _one_graph(store, "load")
    _refuse_occupied(graph, graph.location)
    report, total = _survey(path, progress)
    if not dry_run:
        _restore(graph, path, total, progress)
    elif not traits_of(graph).mixes_types:  # only a trial shows what the embedded engine cannot store
        with closing(open_backend(MEMORY)) as trial:
            _restore(trial, path, total, progress)
    return report


def _refuse_occupied(graph: Reader, location: str) -> None:
    held = count_of(graph, "(x)") - migrations.count_records(graph)
    if held:
        raise DefinitionError(
            f"A whole graph loads only into an empty one, lest anything be doubled, and {location} is not empty "
            f"(nodes: {held:,}). Name a new folder or an empty database. Nothing was written."
        )


def _survey(path: Path, progress: Progress) -> tuple[LoadReport, int]:
    """Check the whole file before the graph is touched. Also gives the number of its nodes and edges."""
    nodes, edges, schema, catalog = 0, 0, [], Subgraph({}, {})
    for each in read_graph(path):
        if (nodes + edges) % REPORT_EVERY == 0:
            progress(f"Checking {path.name}", nodes + edges, None)
        if isinstance(each, Header):
            schema = each.schema
        elif isinstance(each, Edge):
            edges += 1
        else:
            nodes += 1
            if is_tool(each) or migrations.is_record(each):
                catalog.nodes[each.id] = each
    progress(f"Checking {path.name}", nodes + edges, nodes + edges)
    stored = StoredCatalog(catalog)
    migrations.refuse_newer_format(stored)
    notes = [f"{path} holds {nodes:,} nodes and {edges:,} relationships."]
    if schema:
        heading = "Indexes and constraints are not carried. On Neo4j, these statements make those of its source:"
        notes.append("\n".join([heading, *(f"  {statement};" for statement in schema)]))
    return LoadReport(added=sorted(stored.tools), notes=notes), nodes + edges


def _restore(graph: Backend, path: Path, total: int, progress: Progress) -> None:
    # `editing` makes our own constraints and keeps a second load out. The record of migrations is then the file's.
    with editing(graph) as edit:
        _refuse_occupied(edit.transaction, graph.location)
        migrations.delete_records(edit.transaction)
        writer = BulkWriter(edit.transaction, lambda done: progress(f"Loading {path.name}", done, total))
        writer.create(each for each in read_graph(path) if not isinstance(each, Header))
        progress("Committing", 0, None)
    progress("Committing", 1, 1)
