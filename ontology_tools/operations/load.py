"""Files into the graph. Everything is checked before anything is written."""

from collections.abc import Iterator, Sequence
from dataclasses import replace as with_fields
from functools import partial
from itertools import islice
from pathlib import Path

from ontology_tools.backends.protocol import Changes, Reader
from ontology_tools.backends.values import Node
from ontology_tools.catalog import migrations
from ontology_tools.catalog import vocabulary as v
from ontology_tools.catalog.inference import needs_inference, sample_for, typed_names, unused_parameters
from ontology_tools.catalog.live import LiveCatalog
from ontology_tools.catalog.stored import StoredCatalog
from ontology_tools.catalog.writing import class_nodes, editing
from ontology_tools.errors import DefinitionError, did_you_mean
from ontology_tools.formats import MAX_FILE_BYTES
from ontology_tools.operations.engine_check import EngineCheck
from ontology_tools.operations.reconcile import LoadReport, Reconciliation, Wanted
from ontology_tools.operations.scripts import Due, record_as_run, run_committing, run_within, scripts_due
from ontology_tools.operations.sources import Source, gather, refuse
from ontology_tools.progress import Progress, silent

_WARNINGS_SHOWN = 20


def load(
    live: LiveCatalog,
    paths: Sequence[Path],
    *,
    library: str | None = None,
    dry_run: bool = False,
    prune: bool = False,
    rerun: bool = False,
    replace: bool = False,
    scripts: bool = True,
    max_file_bytes: int = MAX_FILE_BYTES,
    progress: Progress = silent,
) -> LoadReport:
    if not paths:
        raise DefinitionError("Name a file or a folder to load.")
    stored = StoredCatalog.read(live.store)
    migrations.refuse_newer_format(stored)
    sources = gather(paths, _origins(stored), library, prune=prune, max_bytes=max_file_bytes, progress=progress)
    wanted = [Wanted(source, line, tool) for source in sources.files for line, tool in source.document.tools]
    reconcile = partial(Reconciliation, sources=sources, wanted=wanted, prune=prune, replace=replace)
    plan = reconcile(stored)
    notes = [f"{source.path}: {note}" for source in sources.files for note in source.document.notes]
    notes += sources.skipped.values()
    notes += list(islice(_warnings(plan, stored, wanted), _WARNINGS_SHOWN))

    due = scripts_due(stored, sources.files if scripts else [], rerun)
    if live.store is not live.data:
        skipped = [f"{each.path} is a script, and is skipped because the catalog is kept apart." for each in due.to_run]
        due = Due([], [], skipped)
    notes += due.notes
    refuse(list(_engine_faults(live, [each for each, _ in plan.to_write], due.to_run, progress)))
    if dry_run or not (due.to_run or due.to_record or plan.to_write or plan.changes()):
        return with_fields(plan.report, scripts=[each.origin for each in due.to_run], notes=notes)

    ran, commits_each = [], live.store.engine == "neo4j"
    try:
        for source in due.to_run if commits_each else ():
            if (said := run_committing(live.store, source, rerun, progress)) is not None:
                ran.append(source.origin)
                notes += said
        with editing(live.store) as (transaction, stored):
            if due.to_run and not commits_each:
                for source in scripts_due(stored, due.to_run, rerun).to_run:  # another load may have run some
                    ran.append(source.origin)
                    notes += run_within(transaction.run, source, progress)
                stored = StoredCatalog.read(transaction)
                migrations.migrate(transaction.run, migrations.pending(stored))  # a script may have emptied the graph
            for source in due.to_record:
                record_as_run(transaction.run, source)
            progress("Writing tools", 0, None)
            plan = reconcile(stored)
            changes = plan.changes(_classes(transaction, sources.files) if live.store.engine != "memory" else ())
            notes += _label_clashes(transaction, stored, changes) if live.store is live.data else ()
            if changes:
                transaction.apply(changes)
        progress("Writing tools", 1, 1)
    except DefinitionError as error:
        if commits_each and ran:
            raise DefinitionError(f"{error} These scripts ran before that, and stand: {', '.join(ran)}.") from error
        raise
    finally:
        live.wrote()
    return with_fields(plan.report, scripts=ran, notes=notes)


def _origins(stored: StoredCatalog) -> set[str]:
    return {str(node.properties[v.ORIGIN]) for node in stored.members.values() if v.ORIGIN in node.properties}


def _warnings(plan: Reconciliation, stored: StoredCatalog, wanted: list[Wanted]) -> Iterator[str]:
    names = {*stored.tools, *(name for each in wanted for name in (each.tool.name, *each.tool.aliases))}
    for each, _ in plan.to_write:
        tool = each.tool
        if not tool.description:
            yield each.fault("It has no description, so a model cannot tell when to use it.")
        for name in unused_parameters(tool.cypher_query, tool.declared):
            yield each.fault(f"It declares '{name}', but the query has no ${name}.")
        for name in (*tool.depends_on, *tool.similar_to):
            if name not in names:
                yield each.fault(f"It names the tool '{name}', which does not exist.{did_you_mean(name, names)}")


def _engine_faults(live: LiveCatalog, tools: list[Wanted], scripts: list[Source], progress: Progress) -> Iterator[str]:
    check = EngineCheck(live.data.check)
    untyped = {
        each.tool.name: query
        for each in tools
        if (query := each.tool.cypher_query) and needs_inference(query, typed_names(each.tool.declared))
    }
    sample = sample_for(live.data, "\n".join(untyped.values()))
    for done, each in enumerate(tools, 1):
        if objection := check.of_tool(
            with_fields(each.tool, sample=sample) if each.tool.name in untyped else each.tool
        ):
            yield each.fault(objection)
        progress("Checking tools", done, len(tools))
    for source in scripts:
        for done, statement in enumerate(source.document.script, 1):
            if objection := check.of_statement(statement.text, {}):
                yield source.fault(statement.line, objection)
            progress(f"Checking {source.path.name}", done, len(source.document.script))


def _classes(graph: Reader, files: list[Source]) -> list[Node]:
    names = {name for source in files for _, tool in source.document.tools for name in tool.for_class}
    for source in files:
        for (label, name), declaration in source.document.declared.items():
            names.update((name, *declaration.parents) if label == "Class" else ())
    return class_nodes(graph, names)


def _label_clashes(graph: Reader, stored: StoredCatalog, changes: Changes) -> Iterator[str]:
    for label in sorted({node.labels[0] for node in changes.create_nodes}):
        (row,) = graph.run(f"MATCH (n:{label}) RETURN count(*) AS total").rows
        if row["total"] > len(stored.labelled(label)):
            yield (
                f"Your data has :{label} nodes too, so your own queries on that label will now see ours. "
                "--catalog keeps the tools in a graph of their own."
            )
