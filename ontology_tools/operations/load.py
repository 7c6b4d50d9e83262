"""Files into the graph. Everything is checked before anything is written."""

from collections.abc import Iterator, Sequence
from dataclasses import replace as with_fields
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from ontology_tools.catalog.definition import unused_by
from ontology_tools.catalog.parameter_types import needs_inference, typed_names
from ontology_tools.errors import DefinitionError, UnreachableError, did_you_mean
from ontology_tools.execution.pipeline import Pipeline
from ontology_tools.execution.runners import missing_runner
from ontology_tools.formats import MAX_FILE_BYTES
from ontology_tools.operations.check import test_findings
from ontology_tools.operations.engine_check import EngineCheck
from ontology_tools.operations.forecast import Forecast
from ontology_tools.operations.reconcile import LoadReport, Reconciliation, Wanted
from ontology_tools.operations.rehearsal import AfterScripts
from ontology_tools.operations.scripts import Due, record_as_run, run_committing, run_within, scripts_due
from ontology_tools.operations.sources import Source, gather, refuse
from ontology_tools.progress import Progress, silent
from ontology_tools.store import CatalogStore, migrations
from ontology_tools.store.stored import StoredCatalog
from ontology_tools.store.writing import Draft

_WARNINGS_SHOWN = 20


def load(
    pipeline: Pipeline,
    paths: Sequence[Path],
    *,
    library: str | None = None,
    dry_run: bool = False,
    prune: bool = False,
    rerun: bool = False,
    replace: bool = False,
    scripts: bool = True,
    no_widen: bool = False,
    check: bool = False,
    allow_offline: bool = False,
    max_file_bytes: int = MAX_FILE_BYTES,
    progress: Progress = silent,
) -> LoadReport:
    if not paths:
        raise DefinitionError("Name a file or a folder to load.")
    store = pipeline.store
    stored = store.stored()
    migrations.refuse_newer_format(stored)
    sources = gather(paths, stored.origins(), library, prune=prune, max_bytes=max_file_bytes, progress=progress)
    reconcile = partial(Reconciliation, sources=sources, prune=prune, replace=replace)
    plan = reconcile(stored)
    notes = [f"{source.path}: {note}" for source in sources.files for note in source.document.notes]
    notes += sources.skipped.values()
    notes += islice([*plan.report.notes, *_warnings(plan, stored)], _WARNINGS_SHOWN)

    due = scripts_due(stored, sources.files if scripts else [], rerun)
    if store.is_apart:
        skipped = [f"{each.path} is a script, and is skipped because the catalog is kept apart." for each in due.to_run]
        due = Due([], [], skipped)
    notes += due.notes
    to_write = [each for each, _ in plan.to_write]
    refuse([each.fault(problem) for each in to_write if (problem := missing_runner(each.tool))])
    changes = plan.changes(Draft(stored))
    try:
        refuse(list(_engine_faults(store, to_write, due.to_run, progress)))
        forecast = _reviewed(Forecast(pipeline, stored, plan, changes), no_widen)
        if check:
            notes += _tested(pipeline, forecast, plan, due.to_run)
    except UnreachableError as error:
        if check or not (allow_offline and store.is_apart):
            raise
        forecast = Forecast(pipeline, stored, plan, changes)
        notes.append(f"The queries are loaded unchecked. {error}")
    review: dict[str, Any] = {"widened": forecast.difference.widened, "fields": forecast.difference.fields}
    if dry_run or not (due.to_run or due.to_record or changes):
        return with_fields(plan.report, scripts=[each.origin for each in due.to_run], notes=notes, **review)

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
            if no_widen and edit.stored.scanned != stored.scanned:  # a script, or another writer, came between
                _refuse_widening(Forecast(pipeline, edit.stored, plan, plan.changes(Draft(edit.stored))))
            changes = plan.changes(edit.draft(_classes_named(sources.files)))
            if not store.is_apart:
                notes += map(_label_clash, edit.labels_shared_with_data(changes))
            edit.apply(changes)
        progress("Writing tools", 1, 1)
    except DefinitionError as error:
        if beforehand and ran:
            raise DefinitionError(f"{error} These scripts ran before that, and stand: {', '.join(ran)}.") from error
        raise
    return with_fields(plan.report, scripts=ran, notes=notes, **review)


def _reviewed(forecast: Forecast, no_widen: bool) -> Forecast:
    refuse(list(forecast.faults()))
    if no_widen:
        _refuse_widening(forecast)
    return forecast


def _refuse_widening(forecast: Forecast) -> None:
    widened = [f"{name}: {why}" for name, why in forecast.difference.widened]
    refuse(["This load widens access. If that is meant, leave out --no-widen.", *widened] if widened else [])


def _tested(pipeline: Pipeline, forecast: Forecast, plan: Reconciliation, scripts: list[Source]) -> list[str]:
    """Refuses if a test fails. Gives notes on those that could not be run."""
    if scripts:
        graph: Any = AfterScripts(pipeline.store.data, scripts)
        pipeline = pipeline.on(CatalogStore(graph, graph))
    catalog = forecast.catalog(pipeline.store.sample_for(tuple(each.tool.cypher_query or "" for each in plan.wanted)))
    tools = [(each, catalog.tools[each.tool.name]) for each in plan.wanted if each.tool.name in catalog.tools]
    findings = [(each, finding) for each, tool in tools for finding in test_findings(pipeline, tool, catalog)]
    refuse([each.fault(finding.message) for each, finding in findings if finding.severity == "error"])
    return [each.fault(finding.message) for each, finding in findings]


def _warnings(plan: Reconciliation, stored: StoredCatalog) -> Iterator[str]:
    names = {*stored.tools, *(name for each in plan.wanted for name in (each.tool.name, *each.tool.aliases))}
    for each, _ in plan.to_write:
        tool = each.tool
        if not tool.description and (tool.request or not tool.builtin):
            yield each.fault("It has no description, so a model cannot tell when to use it.")
        for name in unused_by(tool, tool.declared):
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
    defined = {definition.name for source in files for _, definition in source.document.classes}
    return names - defined  # the ontology is not written onto the data's own nodes


def _label_clash(label: str) -> str:
    return (
        f"Your data has :{label} nodes too, so your own queries on that label will now see ours. "
        "--catalog keeps the tools in a graph of their own."
    )
