"""A transaction on the catalog. Our writers take turns, and always find the graph migrated."""

import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from ontology_tools.backends.protocol import Backend, Changes, Transaction
from ontology_tools.backends.traits import Traits, traits_of
from ontology_tools.backends.values import Node
from ontology_tools.store import migrations
from ontology_tools.store import vocabulary as v
from ontology_tools.store.stored import StoredCatalog
from ontology_tools.store.writing import Draft

_TAKE_TURN = f"MATCH (m:{v.MIGRATION} {{{v.NUMBER}: 1}}) SET m.{v.LOCK} = $token REMOVE m.{v.LOCK}"
"""The engine keeps its lock on the node until the transaction ends."""


class Edit:
    def __init__(self, transaction: Transaction, traits: Traits) -> None:
        self.transaction, self.traits = transaction, traits
        self.reread()

    def reread(self) -> None:
        """Bring `stored` up to date, after statements that may have done anything, such as empty the graph."""
        self.stored = StoredCatalog.read(self.transaction)
        if self.traits.runs_cypher and not self.traits.has_schema:
            migrations.migrate(self.transaction.run, migrations.pending(self.stored))

    def draft(self, classes: Iterable[str] = ()) -> Draft:
        """Where the data has Class nodes with these names, the draft links to them instead of making its own."""
        names = sorted(classes)
        if not (names and self.traits.runs_cypher):
            return Draft(self.stored)
        found = self.transaction.run("MATCH (c:Class) WHERE c.name IN $names RETURN c", {"names": names})
        return Draft(self.stored, [Node(row["c"].id, ("Class",), row["c"].properties) for row in found.rows])

    def apply(self, changes: Changes) -> None:
        if not changes:
            return
        self.transaction.apply(changes)
        if self.traits.runs_cypher:  # they may have taken the catalog to a later format
            migrations.migrate(self.transaction.run, migrations.pending(self.stored.after(changes)))

    def labels_shared_with_data(self, changes: Changes) -> list[str]:
        """Of the labels that these changes give to new nodes."""

        def is_shared(label: str) -> bool:
            (row,) = self.transaction.run(f"MATCH (n:{label}) RETURN count(*) AS total").rows
            return bool(row["total"] > len(self.stored.labelled(label)))

        return sorted(filter(is_shared, {node.labels[0] for node in changes.create_nodes}))


@contextmanager
def editing(graph: Backend) -> Iterator[Edit]:
    traits = traits_of(graph)
    if traits.has_schema:
        migrations.migrate_outside_transaction(graph)
    with graph.transaction() as transaction:
        if traits.writers_overlap:
            transaction.run(_TAKE_TURN, {"token": uuid.uuid4().hex})
        yield Edit(transaction, traits)
