"""One import, from its entries to its report."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import partial

from ontology_tools.backends.protocol import Backend, Changes, Selection, Transaction
from ontology_tools.backends.traits import traits_of
from ontology_tools.collector import collector_paused
from ontology_tools.data.indexes import Key, ensure_index
from ontology_tools.data.sampling import sample_schema
from ontology_tools.data.upserts import BulkWriter
from ontology_tools.errors import DefinitionError, QueryError
from ontology_tools.formats import MAX_FILE_BYTES
from ontology_tools.formats.csv_sheet import Sheet, read_sheets
from ontology_tools.formats.manifest import Entry
from ontology_tools.operations.importing.plan import ImportPlan
from ontology_tools.operations.importing.report import Faults, ImportReport
from ontology_tools.progress import Progress, silent
from ontology_tools.store.footprint import is_reserved_label, is_reserved_property
from ontology_tools.store.turns import in_turn
from ontology_tools.syntax.tokens import quote_name


def import_entries(
    graph: Backend,
    entries: Sequence[Entry],
    *,
    sync: bool = False,
    force: bool = False,
    dry_run: bool = False,
    max_file_bytes: int = MAX_FILE_BYTES,
    progress: Progress = silent,
) -> ImportReport:
    """All or nothing."""
    try:
        with collector_paused():
            sheets = _read(graph, entries, max_file_bytes, progress)
            planned = partial(ImportPlan, sheets=sheets, sync=sync, force=force, progress=progress)
            plan = planned(graph) if dry_run else _write(graph, planned, progress)
        report, traits = plan.report, traits_of(graph)
        is_one = len({sheet.name for sheet in sheets}) == 1
        for owner, types in report.types_by_owner.items():
            report.types |= {name if is_one else f"{owner}.{name}": kind for name, kind in types.items()}
        if not traits.mixes_types and (report.added or report.updated):
            labels = (sheet.name for sheet in sheets if not sheet.ends)
            report.notes += _shared_names(graph, {label: report.types_by_owner[label] for label in labels})
        if traits.has_schema and not dry_run:
            progress("Indexing", 0, None)
            report.notes += _index(graph, sheets)
        elif not traits.has_schema and any(entry.unique for entry in entries):
            report.notes.append("The embedded engine has no constraints, so --unique does nothing here.")
        return report
    finally:
        progress("Importing", 1, 1)


def _read(graph: Backend, entries: Sequence[Entry], max_bytes: int, progress: Progress) -> list[Sheet]:
    sheets, faults = [], Faults()
    for entry in entries:
        progress(f"Reading {entry.file.name}", 0, None)
        with faults.of(entry):
            for sheet in read_sheets(entry, max_bytes, partial(_held_names, graph, entry.is_relationships)):
                _refuse_reserved(sheet)
                sheets.append(sheet)
    faults.refuse()
    return sheets


def _held_names(graph: Backend, of_edges: bool, owner: str, names: Collection[str]) -> set[str]:
    if not owner:
        return set()
    if of_edges:
        held = graph.run(f"MATCH ()-[x:{quote_name(owner)}]->() RETURN x LIMIT 1000").rows
        return {name for row in held for name in names if name in row["x"].properties}
    nodes = graph.scan(Selection({owner: tuple(names)}, ())).nodes.values()
    return {name for node in nodes for name in names if name in node.properties}


def _refuse_reserved(sheet: Sheet) -> None:
    labels = {sheet.name, *(label for each in sheet.labels or () for label in each if label)}
    for name in labels:
        if not name.strip() or name != name.strip() or name.startswith(":") or is_reserved_label(name):
            what, example = ("type", "WORKS_AT") if sheet.ends else ("label", "Person")
            raise DefinitionError(
                f"'{name}' cannot be the {what}. Give a name of your own, without a colon, like {example}."
            )
    for name, column in sheet.properties.items():
        if not name or any(is_reserved_property(label, name) for label in labels):
            raise DefinitionError(
                f"The property name '{name}' is {'reserved for the tool catalog' if name else 'empty'}. "
                f"Give the column another with --rename {column}=NEW."
            )
    for name in (*labels, *sheet.properties, *(name for name, _ in sheet.links)):
        quote_name(name)


def _write(graph: Backend, planned: partial[ImportPlan], progress: Progress) -> ImportPlan:
    try:
        with in_turn(graph) as transaction:
            plan = planned(transaction)
            if plan.changes or plan.relabelled:
                _apply(plan, transaction, progress)
                progress("Committing", 0, None)
            else:
                transaction.rollback()
    except QueryError as error:
        if traits_of(graph).mixes_types:
            raise
        remedy = (
            "In an import, --rename OLD=NEW gives a column another name, and --type COLUMN=string keeps it as text."
        )
        raise QueryError(f"{error} {remedy}") from None
    return plan


def _apply(plan: ImportPlan, transaction: Transaction, progress: Progress) -> None:
    changes = plan.changes
    total = len(changes.update_nodes) + len(changes.create_nodes) + len(changes.create_edges)
    writer = BulkWriter(transaction, lambda done: progress("Writing", done, total))
    if changes.delete_edges or changes.delete_nodes:
        transaction.apply(Changes(delete_edges=changes.delete_edges, delete_nodes=changes.delete_nodes))
    writer.update(changes.update_nodes)
    _relabel(plan, transaction)
    writer.create([*changes.create_nodes, *changes.create_edges])
    labels = {label for node in plan.nodes.values() for label in node.labels}
    if plan.catalog.has_changed(labels):
        raise DefinitionError(
            "Some of these rows would become part of the tool catalog. Use another label, or keep the tools apart "
            "with --catalog. Nothing was written."
        )


def _relabel(plan: ImportPlan, transaction: Transaction) -> None:
    """By key, as `Changes` has no way to change a label."""
    keys: dict[str, list[object]] = defaultdict(list)
    for sheet, node, lost in plan.relabelled:
        properties = [f"n.{quote_name(name)}" for name in sheet.key]
        values = [node.properties[name] for name in sheet.key]
        key, value = (properties[0], values[0]) if len(values) == 1 else (f"[{', '.join(properties)}]", values)
        finding = f"MATCH (n:{quote_name(sheet.name)}) WHERE {key} IN $keys"
        for verb, labels in (("SET", set(node.labels) - {sheet.name}), ("REMOVE", lost)):
            for label in labels:
                keys[f"{finding} {verb} n:{quote_name(label)}"].append(value)
    for statement, values in keys.items():
        transaction.run(statement, {"keys": values})


def _index(graph: Backend, sheets: list[Sheet]) -> list[str]:
    """An edge's key is unique only between its ends, so it never gets a constraint."""
    is_unique: dict[Key, bool] = defaultdict(bool)
    for sheet in sheets:
        if sheet.key:
            is_unique[Key(sheet.name, sheet.key, bool(sheet.ends))] |= sheet.entry.unique and not sheet.ends
    return list(filter(None, (ensure_index(graph, key, unique=unique) for key, unique in is_unique.items())))


def _shared_names(graph: Backend, types: dict[str, dict[str, str]]) -> Iterator[str]:
    """The embedded engine keeps one column for each property name, whatever the label."""
    held, told = sample_schema(graph, set(graph.names()[0]).__contains__).labels, set()
    for label, own in types.items():
        for name, kind in own.items():
            expected = "list" if kind.endswith("[]") else kind
            rivals = [
                (other, each)
                for other in held
                if other != label
                for each in held[other].get(name, ())
                if each != expected
            ]
            if rivals and name not in told:
                told.add(name)
                other, its_kind = min(rivals)
                place = "here" if len(types) == 1 else f"on :{label}"
                yield (
                    f"'{name}' is of the type {kind} {place}, and {its_kind} on :{other}. The embedded engine cannot "
                    "calculate with a name that holds two types. --type or --rename avoids that."
                )
