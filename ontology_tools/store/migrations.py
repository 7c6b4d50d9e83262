"""The numbered Cypher files that prepare a graph for our writes. Reading needs none of them.

Every statement in them must be safe to run twice: two processes may both find one pending.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from ontology_tools.backends.protocol import Backend, Bounds, Reader, Transaction
from ontology_tools.backends.retrying import retrying
from ontology_tools.backends.traits import traits_of
from ontology_tools.backends.values import Node
from ontology_tools.catalog.definition import PARAMETER_KEYS, TOOL_KEYS
from ontology_tools.catalog.ontology_config import CLASS_KEYS, LINK_KEYS
from ontology_tools.errors import BackendError, ForbiddenError, QueryError
from ontology_tools.shipped import shipped
from ontology_tools.store import vocabulary as v
from ontology_tools.store.stored import StoredCatalog, is_defined_class, value_of
from ontology_tools.syntax.effects import effects_of
from ontology_tools.syntax.statements import split_statements

Run = Callable[..., object]
_PATIENCE = Bounds(timeout=5)


@cache
def _files() -> dict[int, Path]:
    return {int(path.name.partition("_")[0]): path for path in sorted(shipped("migrations").glob("*.cypher"))}


def pending(stored: StoredCatalog) -> list[Path]:
    """Only as far as the catalog needs, so that an older release can go on serving one that it understands."""
    refuse_newer_format(stored)
    applied, needed = _applied(stored), _format_needed(stored)
    return [path for number, path in _files().items() if number <= needed and number not in applied]


def _format_needed(stored: StoredCatalog) -> int:
    def is_of_format_2(node: Node) -> bool:
        is_builtin = "Tool" in node.labels and "builtin" in node.properties
        matches = "Parameter" in node.labels and value_of(node, "match")
        return bool(is_builtin or matches or is_defined_class(node))

    return 2 if stored.link_edges or any(map(is_of_format_2, stored.members.values())) else 1


def refuse_newer_format(stored: StoredCatalog) -> None:
    found = max(_applied(stored), default=0)
    if found > max(_files()):
        raise BackendError(
            f"This graph's catalog has format {found}, and this release knows formats up to {max(_files())}. "
            "Upgrade ontology-tools."
        )


def migrate_outside_transaction(graph: Backend) -> None:
    migrate(graph.write, pending(StoredCatalog.read(graph)))


def create_names(graph: Backend) -> None:
    """Neo4j's `editor` may use a label, a type or a property name, but not be the first to."""
    keys = (*TOOL_KEYS, *PARAMETER_KEYS, *CLASS_KEYS, *LINK_KEYS)
    properties = {*v.ALWAYS_PLAIN, *v.BOOKKEEPING, *(v.PREFIX + key for key in keys)}
    for procedure, names in {"Label": v.LABELS, "RelationshipType": v.TYPES, "Property": properties}.items():
        graph.write(
            f"UNWIND $names AS name CALL db.create{procedure}(name) RETURN count(*) AS n", {"names": sorted(names)}
        )


def make_constraints(graph: Backend) -> None:
    """Without a record that they were made, so that a graph which holds only data stays so."""
    for path in _files().values() if traits_of(graph).has_schema else ():
        for statement in split_statements(path.read_text(encoding="utf-8")):
            if effects_of(statement.text).schema:
                _run_statement(graph.write, path, statement.text)


def count_records(graph: Reader) -> int:
    """The nodes that say which migrations have run. A graph that holds nothing else is empty."""
    return int(graph.run(f"MATCH (m:{v.MIGRATION}) RETURN count(*) AS total").rows[0]["total"])


def delete_records(transaction: Transaction) -> None:
    transaction.run(f"MATCH (m:{v.MIGRATION}) DETACH DELETE m")


def made(constraint: str) -> bool:
    """Whether the index or constraint of this name is one of ours."""
    return constraint.startswith("ontology_tools_")


def is_record(node: Node) -> bool:
    return v.MIGRATION in node.labels


def migrate(run: Run, paths: list[Path]) -> None:
    for path in paths:
        for statement in split_statements(path.read_text(encoding="utf-8")):
            _run_statement(run, path, statement.text)
        record = f"MERGE (m:{v.MIGRATION} {{{v.NUMBER}: {int(path.name.partition('_')[0])}}}) SET m.{v.OWNED} = true"
        _run_statement(run, path, record)


def _run_statement(run: Run, path: Path, statement: str) -> None:
    def attempt() -> None:
        try:
            run(statement)
        except QueryError as error:
            error.may_retry = True  # two processes that create one constraint at once can trip each other up
            raise

    try:
        retrying(attempt, _PATIENCE)
    except ForbiddenError as error:
        raise ForbiddenError(
            f"{error} This graph must be prepared before its first load, which takes the right to create "
            "constraints. Have an admin run `ontology-tools migrate` once."
        ) from error
    except QueryError as error:
        raise BackendError(f"Migration {path.stem} failed: {error}") from error


def _applied(stored: StoredCatalog) -> set[int]:
    numbers = (node.properties.get(v.NUMBER) for node in stored.labelled(v.MIGRATION))
    return {number for number in numbers if isinstance(number, int)}
