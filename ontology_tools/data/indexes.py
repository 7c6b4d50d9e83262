"""Giving a key an index, or a uniqueness constraint, on an engine that has them."""

import hashlib
import re
from typing import NamedTuple

from ontology_tools.backends.protocol import Backend
from ontology_tools.errors import ForbiddenError, QueryError
from ontology_tools.syntax.tokens import quote_name

_PREFIX = "import_"
_LONGEST_BUILD = 3600


class Key(NamedTuple):
    owner: str
    """A label or a relationship type."""
    properties: tuple[str, ...]
    is_of_edges: bool = False

    def __str__(self) -> str:
        return f":{self.owner}({', '.join(self.properties)})"


def ensure_index(graph: Backend, key: Key, *, unique: bool) -> str | None:
    """Says what it made, or why it could not. None if there was nothing to do."""
    what = "a uniqueness constraint" if unique else "an index"
    try:
        existing = _index_on(graph, key)
        if existing and (existing.is_unique or not unique):
            return None
        if existing and not existing.name.startswith(_PREFIX):
            return f"{key} did not get {what}, as the index {existing.name} is in its way. Drop that, and import again."
        if existing:
            graph.write(f"DROP INDEX {quote_name(existing.name)} IF EXISTS")
        try:
            _create(graph, key, unique=unique)
        except QueryError:
            if unique:  # some nodes share a key
                _create(graph, key, unique=False)
            raise
    except (ForbiddenError, QueryError) as error:
        return f"{key} did not get {what}. {str(error).splitlines()[0]}"
    return f"{key} got {what}."


class _Index(NamedTuple):
    name: str
    is_unique: bool


def _index_on(graph: Backend, key: Key) -> _Index | None:
    found = graph.run(
        "SHOW RANGE INDEXES YIELD name, entityType, labelsOrTypes, properties, owningConstraint"
        " WHERE entityType = $entity AND labelsOrTypes = [$owner] AND properties = $properties",
        {
            "entity": "RELATIONSHIP" if key.is_of_edges else "NODE",
            "owner": key.owner,
            "properties": list(key.properties),
        },
    )
    return next((_Index(row["name"], row["owningConstraint"] is not None) for row in found.rows), None)


def _create(graph: Backend, key: Key, *, unique: bool) -> None:
    readable = re.sub(r"[^A-Za-z0-9]+", "_", "_".join([key.owner, *key.properties]))[:60]
    name = f"{_PREFIX}{readable}_{hashlib.sha256(ascii(key).encode()).hexdigest()[:6]}"
    pattern = f"()-[x:{quote_name(key.owner)}]-()" if key.is_of_edges else f"(x:{quote_name(key.owner)})"
    properties = ", ".join(f"x.{quote_name(each)}" for each in key.properties)
    if unique:
        graph.write(f"CREATE CONSTRAINT {name} IF NOT EXISTS FOR {pattern} REQUIRE ({properties}) IS UNIQUE")
    else:
        graph.write(f"CREATE INDEX {name} IF NOT EXISTS FOR {pattern} ON ({properties})")
        graph.run("CALL db.awaitIndex($name, $seconds)", {"name": name, "seconds": _LONGEST_BUILD})
