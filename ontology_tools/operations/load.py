"""Files into the graph. Everything is checked before anything is written."""

from collections.abc import Iterator, Sequence
from dataclasses import replace as with_fields
from functools import partial
from itertools import islice
from pathlib import Path

from ontology_tools.catalog.parameter_types import needs_inference, typed_names, unused_parameters
from ontology_tools.errors import DefinitionError, UnreachableError, did_you_mean
from ontology_tools.execution.runners import missing_runner
from ontology_tools.formats import MAX_FILE_BYTES
from ontology_tools.operations.engine_check import EngineCheck
from ontology_tools.operations.reconcile import LoadReport, Reconciliation, Wanted
from ontology_tools.operations.scripts import Due, record_as_run, run_committing, run_within, scripts_due
from ontology_tools.operations.sources import Source, gather, refuse
from ontology_tools.progress import Progress, silent
from ontology_tools.store import CatalogStore, migrations
from ontology_tools.store.stored import StoredCatalog
from ontology_tools.store.writing import Draft

_WARNINGS_SHOWN = 20


def load(
    store: CatalogStore,
    paths: Sequence[Path],
    *,
    library: str | None = None,
    dry_run: bool = False,
    prune: bool = False,
    rerun: bool = False,
    replace: bool = False,
    scripts: bool = True,
    allow_offline: bool = False,
    max_file_bytes: int = MAX_FILE_BYTES,
    progress: Progress = silent,
) -> LoadReport:
    if not paths:
        raise DefinitionError("Name a file or a folder to load.")
    stored = store.stored()
    migrations.refuse_newer_format(stored)
    sources = gather(paths, stored.origins(), library, prune=prune, max_bytes=max_file_bytes, progress=progress)
    wanted = [Wanted(source, line, tool) for source in sources.files for line, tool in source.document.tools]
    reconcile = partial(Reconciliation, sources=sources, wanted=wanted, prune=prune, replace=replace)
    plan = reconcile(stored)
    notes = [f"{source.path}: {note}" for source in sources.files for note in source.document.notes]
    notes += sources.skipped.values()
    notes += list(islice(_warnings(plan, stored, wanted), _WARNINGS_SHOWN))

    due = scripts_due(stored, sources.files if scripts else [], rerun)
    if store.is_apart:
        skipped = [f"{each.path} is a script, and is skipped because the catalog is kept apart." for each in due.to_run]
        due = Due([], [], skipped)
    notes += due.notes
    to_write = [each for each, _ in plan.to_write]
    refuse([each.fault(problem) for each in to_write if (problem := missing_runner(each.tool))])
    try:
        refuse(list(_engine_faults(store, to_write, due.to_run, progress)))
    except UnreachableError as error:
        if not (allow_offline and store.is_apart):
            raise
        notes.append(f"The queries are loaded unchecked. {error}")
    if dry_run or not (due.to_run or due.to_record or plan.to_write or plan.changes(Draft(stored))):
        return with_fields(plan.report, scripts=[each.origin for each in due.to_run], notes=notes)

    # Where there is a schema, a script may change it, which it cannot do inside our transaction.
    beforehand, within = (due.to_run, []) if store.graph.traits.has_schema else ([], due.to_run)
    ran = []
    try:
        for source in beforehand:
            said = run_committing(store.graph, source, rerun, progress)
            if said is not None:
                ran.append(source.origin)
                notes += said
        with store.editing() as edit:
            for source in scripts_due(edit.stored, within, rerun).to_run:  # another load may have run some
                ran.append(source.origin)
                notes += run_within(edit.transaction.run, source, progress)
            if within:
                edit.reread()
            for source in due.to_record:
                record_as_run(edit.transaction.run, source)
            progress("Writing tools", 0, None)
            plan = reconcile(edit.stored)
            changes = plan.changes(edit.draft(_classes_named(sources.files)))
            if not store.is_apart:
                notes += map(_label_clash, edit.labels_shared_with_data(changes))
            edit.apply(changes)
        progress("Writing tools", 1, 1)
    except DefinitionError as error:
        if beforehand and ran:
            raise DefinitionError(f"{error} These scripts ran before that, and stand: {', '.join(ran)}.") from error
        raise
    return with_fields(plan.report, scripts=ran, notes=notes)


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


def _engine_faults(
    store: CatalogStore, tools: list[Wanted], scripts: list[Source], progress: Progress
) -> Iterator[str]:
    check = EngineCheck(store.data.check)
    untyped = {
        each.tool.name: query
        for each in tools
        if (query := each.tool.cypher_query) and needs_inference(query, typed_names(each.tool.declared))
    }
    sample = store.sample_for(tuple(untyped.values()))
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


def _classes_named(files: list[Source]) -> set[str]:
    names = {name for source in files for _, tool in source.document.tools for name in tool.for_class}
    for source in files:
        for (label, name), declaration in source.document.declared.items():
            names.update((name, *declaration.parents) if label == "Class" else ())
    return names


def _label_clash(label: str) -> str:
    return (
        f"Your data has :{label} nodes too, so your own queries on that label will now see ours. "
        "--catalog keeps the tools in a graph of their own."
    )
