"""Running a script once per graph. The graph records each by its origin and its content."""

import uuid
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from ontology_tools.backends.protocol import Backend, Rows
from ontology_tools.catalog import migrations
from ontology_tools.catalog import vocabulary as v
from ontology_tools.catalog.stored import StoredCatalog
from ontology_tools.catalog.tool import digest_of
from ontology_tools.errors import BackendError, DefinitionError, QueryError
from ontology_tools.operations.sources import Source
from ontology_tools.progress import Progress

Run = Callable[..., Rows]
_UNFINISHED = "unfinished"
_RECORD = f"(s:{v.SCRIPT} {{{v.ORIGIN}: $origin}})"


class Due(NamedTuple):
    to_run: list[Source]
    """In path order."""
    to_record: list[Source]
    """Their text has run under another name. Unrecorded, one edit would make all of it run again."""
    notes: list[str]


def scripts_due(stored: StoredCatalog, files: list[Source], rerun: bool) -> Due:
    recorded = {node.properties.get(v.ORIGIN): node.properties.get(v.HASH) for node in stored.labelled(v.SCRIPT)}
    ran_as = {digest: origin for origin, digest in recorded.items()}
    due = Due([], [], [])
    for source in sorted((each for each in files if each.document.script), key=lambda each: each.path):
        digest = _digest(source)
        states = [recorded[each] for each in (source.origin, *source.names_when_loaded_alone()) if each in recorded]
        if digest in ran_as and not (rerun and source.named):
            if recorded.get(source.origin) != digest:
                due.to_record.append(source)
                due.notes.append(f"{source.path} has the text of {ran_as[digest]}, which runs only once.")
        elif states and not rerun:
            what = "was started and did not finish" if states[0] == _UNFINISHED else "has changed since it ran"
            due.notes.append(f"{source.path} {what}, so it was skipped. Pass --rerun to run all of it again.")
        else:
            due.to_run.append(source)
            ran_as[digest] = source.origin
    return due


def record_as_run(run: Run, source: Source) -> None:
    _record(run, source, _digest(source))


def run_within(run: Run, source: Source, progress: Progress) -> list[str]:
    """Run a script inside a transaction, which a failure rolls back. Returns its notes."""
    notes = _run_statements(run, source, progress, lambda done: "Nothing was written.")
    record_as_run(run, source)
    return notes


def run_committing(graph: Backend, source: Source, rerun: bool, progress: Progress) -> list[str] | None:
    """Neo4j cannot mix schema commands and writes in a transaction, so each statement commits by itself.

    The script is claimed first, so that two loads cannot both run it. Returns None if another has it.
    """
    migrations.migrate(graph.write, migrations.pending(StoredCatalog.read(graph)))
    claim = f"MERGE {_RECORD} ON CREATE SET s.{v.OWNED} = true, s.{v.HASH} = $state, s.ot_claim = $claim"
    values = {"origin": source.origin, "state": _UNFINISHED, "claim": uuid.uuid4().hex}
    (row,) = graph.write(f"{claim} RETURN s.ot_claim = $claim AS ours", values).rows
    if not (row["ours"] or rerun):
        return None

    def after_failure(done: int) -> str:
        if done:
            with suppress(BackendError):
                _record(graph.write, source, _UNFINISHED)
            last = source.document.script[done - 1].line
            which = "statement 1" if done == 1 else f"statements 1 to {done}"
            return f"Its {which} (through the one on line {last}) ran and will stand. No tool was written."
        if row["ours"]:
            with suppress(BackendError):
                graph.write(f"MATCH {_RECORD} DELETE s", values)
        return "None of its statements stands, and no tool was written."

    notes = _run_statements(graph.write, source, progress, after_failure)
    record_as_run(graph.write, source)
    return notes


def _run_statements(run: Run, source: Source, progress: Progress, after_failure: Callable[[int], str]) -> list[str]:
    notes: list[str] = []
    for done, statement in enumerate(source.document.script):
        progress(f"Running {source.path.name}", done, len(source.document.script))
        try:
            notes += run(statement.text).notes
        except (QueryError, BackendError) as error:
            kind = DefinitionError if isinstance(error, QueryError) else BackendError
            raise kind(f"{source.fault(statement.line, str(error))}\n{after_failure(done)}") from error
    progress(f"Running {source.path.name}", len(source.document.script), len(source.document.script))
    return [f"{source.path}: {note}" for note in dict.fromkeys(notes)]


def _record(run: Run, source: Source, state: str) -> None:
    run(f"MERGE {_RECORD} SET s.{v.OWNED} = true, s.{v.HASH} = $state", {"origin": source.origin, "state": state})


def _digest(source: Source) -> str:
    """Of the statements alone: an edit to a comment between them is no change."""
    return digest_of([statement.text for statement in source.document.script])
