"""The numbered Cypher files that prepare a graph for our writes. Reading needs none of them.

Every statement in them must be safe to run twice: two processes may both find one pending.
"""

import time
from collections.abc import Callable
from functools import cache
from pathlib import Path

from ontology_tools.backends.protocol import Backend, Reader, Transaction
from ontology_tools.backends.values import Node
from ontology_tools.errors import BackendError, ForbiddenError, QueryError
from ontology_tools.shipped import shipped
from ontology_tools.store import vocabulary as v
from ontology_tools.store.stored import StoredCatalog
from ontology_tools.syntax.statements import split_statements

Run = Callable[..., object]
_RETRY_DELAYS = (0.1, 0.3, 1, 3)


@cache
def _files() -> dict[int, Path]:
    return {int(path.name.partition("_")[0]): path for path in sorted(shipped("migrations").glob("*.cypher"))}


def pending(stored: StoredCatalog) -> list[Path]:
    refuse_newer_format(stored)
    return [path for number, path in _files().items() if number not in _applied(stored)]


def refuse_newer_format(stored: StoredCatalog) -> None:
    if (found := max(_applied(stored), default=0)) > max(_files()):
        raise BackendError(
            f"This graph's catalog has format {found}, and this release knows formats up to {max(_files())}. "
            "Upgrade ontology-tools."
        )


def migrate_outside_transaction(graph: Backend) -> None:
    migrate(graph.write, pending(StoredCatalog.read(graph)))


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
            _patiently(run, path, statement.text)
        record = f"MERGE (m:{v.MIGRATION} {{{v.NUMBER}: {int(path.name.partition('_')[0])}}}) SET m.{v.OWNED} = true"
        _patiently(run, path, record)


def _patiently(run: Run, path: Path, statement: str) -> None:
    """Two processes that create one constraint at once can deadlock, and the loser must try again."""
    for delay in (*_RETRY_DELAYS, None):
        try:
            run(statement)
            return
        except ForbiddenError as error:
            raise BackendError(
                f"{error} This graph must be prepared before its first load, which takes the right to create "
                "constraints. Have an admin run `ontology-tools migrate` once."
            ) from error
        except QueryError as error:
            if delay is None:
                raise BackendError(f"Migration {path.stem} failed: {error}") from error
            time.sleep(delay)


def _applied(stored: StoredCatalog) -> set[int]:
    numbers = (node.properties.get(v.NUMBER) for node in stored.labelled(v.MIGRATION))
    return {number for number in numbers if isinstance(number, int)}
