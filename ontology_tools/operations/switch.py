"""Moving a folder's graph to the other engine. The two are compared before the new one takes over."""

from pathlib import Path
from typing import NamedTuple

from ontology_tools.backends.embedded.advice import SWITCH
from ontology_tools.backends.local.switching import Engines
from ontology_tools.backends.protocol import Backend
from ontology_tools.backends.traits import traits_of
from ontology_tools.data.moving import Copy, copy_graph, difference, schema_statements
from ontology_tools.errors import BackendError, QueryError
from ontology_tools.progress import Progress, silent
from ontology_tools.store import migrations
from ontology_tools.syntax.tokens import quote_name

_ONLY_FOR_SPEED = tuple(f"CREATE {kind} INDEX" for kind in ("RANGE", "TEXT", "POINT"))


class Switched(NamedTuple):
    nodes: int
    relationships: int
    old_copy: Path | None
    notes: list[str]


def switch(engines: Engines, engine: str, *, mirror: str | None = None, progress: Progress = silent) -> Switched | None:
    """None if that engine keeps the folder already."""
    with engines.moving_to(engine, mirror=mirror, progress=progress) as move:
        if move is None:
            return None
        copy, notes = Copy({}, 0), []
        if move.source:
            copy = _checked_copy(move.source, move.target, progress)
            notes = _schema_notes(move.source)  # last, so that nobody drops a constraint in vain
        progress("Switching", 1, 1)
    return Switched(len(copy.node_ids), copy.edges, move.old_copy, notes)


def _checked_copy(source: Backend, target: Backend, progress: Progress) -> Copy:
    migrations.make_constraints(target)  # the record of them comes with the graph
    try:
        copy = copy_graph(source, target, progress)
    except QueryError as error:
        problem = str(error).removesuffix(f" {SWITCH}")  # Neo4j is where the graph is
        raise BackendError(f"The graph cannot be moved. {problem} The folder is as it was.") from error
    if found := difference(source, target, copy, progress):
        raise BackendError(f"The graph cannot be moved, as {found} would not arrive as it is. The folder is as it was.")
    return copy


def _schema_notes(source: Backend) -> list[str]:
    """Refuses to give up a constraint, or an index that queries name."""
    if not traits_of(source).has_schema:
        return ["Any constraints and indexes in your scripts were skipped on GraphForge. Make them now with `query`."]
    theirs = {name: text for name, text in schema_statements(source).items() if not migrations.made(name)}
    needed = {name: text for name, text in theirs.items() if not text.startswith(_ONLY_FOR_SPEED)}
    if needed:
        drops = [
            f"  DROP {'CONSTRAINT' if text.startswith('CREATE CONSTRAINT') else 'INDEX'} {quote_name(name)}"
            for name, text in needed.items()
        ]
        problem = (
            "GraphForge cannot hold constraints, or full-text or vector indexes. To give them up, run with `query`:"
        )
        raise BackendError("\n".join([problem, *drops, "The folder is as it was."]))
    notes = [f"GraphForge has no indexes, so these are left behind: {', '.join(theirs)}."] if theirs else []
    return [*notes, "Run `check` to see whether every tool also runs on GraphForge."]
