"""Running a script once per graph. The graph records each by its origin and its content."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import NamedTuple

from ontology_tools.backends.protocol import Backend
from ontology_tools.catalog.tool import digest_of
from ontology_tools.errors import BackendError, DefinitionError, QueryError
from ontology_tools.operations.sources import Source
from ontology_tools.progress import Progress
from ontology_tools.store import migrations, script_ledger
from ontology_tools.store.script_ledger import UNFINISHED, Run
from ontology_tools.store.stored import StoredCatalog
from ontology_tools.syntax.scripts import ScriptStatement


class Due(NamedTuple):
    to_run: list[Source]
    """In path order."""
    to_record: list[Source]
    """Their text has run under another name. Unrecorded, one edit would make all of it run again."""
    notes: list[str]


def scripts_due(stored: StoredCatalog, files: list[Source], rerun: bool) -> Due:
    recorded = script_ledger.entries(stored)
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
            what = "was started and did not finish" if states[0] == UNFINISHED else "has changed since it ran"
            due.notes.append(f"{source.path} {what}, so it was skipped. Pass --rerun to run all of it again.")
        else:
            due.to_run.append(source)
            ran_as[digest] = source.origin
    return due


def record_as_run(run: Run, source: Source) -> None:
    script_ledger.record(run, source.origin, _digest(source))


def run_within(run: Run, source: Source, progress: Progress) -> list[str]:
    """Run a script inside a transaction, which a failure rolls back. Returns its notes."""
    notes = _run_statements(run, lambda: nullcontext(run), source, progress, lambda done: "Nothing was written.")
    record_as_run(run, source)
    return notes


def run_committing(graph: Backend, source: Source, rerun: bool, progress: Progress) -> list[str] | None:
    """Neo4j cannot mix schema commands and writes in a transaction, so each statement or block commits by itself.

    The script is claimed first, so that two loads cannot both run it. Returns None if another has it.
    """
    migrations.migrate_outside_transaction(graph)
    is_ours = script_ledger.claim(graph.write, source.origin)
    if not (is_ours or rerun):
        return None

    def after_failure(done: int) -> str:
        if done:
            with suppress(BackendError):
                script_ledger.record(graph.write, source.origin, UNFINISHED)
            last = source.document.script[done - 1].line
            which = "statement 1" if done == 1 else f"statements 1 to {done}"
            return f"Its {which} (through the one on line {last}) ran and will stand. No tool was written."
        if is_ours:
            with suppress(BackendError):
                script_ledger.forget(graph.write, source.origin)
        return "None of its statements stands, and no tool was written."

    @contextmanager
    def together() -> Iterator[Run]:
        with graph.transaction() as transaction:
            yield transaction.run

    notes = _run_statements(graph.write, together, source, progress, after_failure)
    record_as_run(graph.write, source)
    return notes


def _run_statements(
    alone: Run,
    together: Callable[[], AbstractContextManager[Run]],
    source: Source,
    progress: Progress,
    after_failure: Callable[[int], str],
) -> list[str]:
    """`after_failure` is told how many statements had committed."""
    script, task = source.document.script, f"Running {source.path.name}"
    notes: list[str] = []
    done = 0
    for commit in _commits(script):
        statement = commit[0]
        try:
            with together() if statement.block else nullcontext(alone) as run:
                for number, statement in enumerate(commit, done):
                    progress(task, number, len(script))
                    notes += run(statement.text).notes
        except (QueryError, BackendError) as error:
            kind = DefinitionError if isinstance(error, QueryError) else BackendError
            raise kind(f"{source.fault(statement.line, str(error))}\n{after_failure(done)}") from error
        done += len(commit)
    progress(task, len(script), len(script))
    return [f"{source.path}: {note}" for note in dict.fromkeys(notes)]


def _commits(script: list[ScriptStatement]) -> list[list[ScriptStatement]]:
    commits: list[list[ScriptStatement]] = []
    for statement in script:
        if commits and statement.block and statement.block == commits[-1][0].block:
            commits[-1].append(statement)
        else:
            commits.append([statement])
    return commits


def _digest(source: Source) -> str:
    """Of the statements alone: an edit to a comment between them is no change."""
    return digest_of([statement.text for statement in source.document.script])
