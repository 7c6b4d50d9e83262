"""Making bulk writers of data take turns, on an engine whose transactions overlap."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ontology_tools.backends.protocol import Backend, Transaction
from ontology_tools.backends.traits import traits_of
from ontology_tools.errors import ForbiddenError, QueryError
from ontology_tools.store import migrations
from ontology_tools.store import vocabulary as v

_TAKE_TURN = f"CREATE (turn:{v.SCRIPT} {{{v.ORIGIN}: '(turn to import)'}}) DELETE turn"
"""Under our uniqueness constraint the engine locks that value until the transaction ends. No node is left behind."""


@contextmanager
def in_turn(graph: Backend) -> Iterator[Transaction]:
    """A user who may not make our constraints takes turns only once an admin has run `migrate`."""
    overlaps = traits_of(graph).writers_overlap
    if overlaps:
        with suppress(ForbiddenError):
            migrations.make_constraints(graph)
    with graph.transaction() as transaction:
        if overlaps and _has_constraint(graph):
            transaction.run(_TAKE_TURN)
        yield transaction


def _has_constraint(graph: Backend) -> bool:
    """A label is listed for as long as a constraint names it."""
    with suppress(QueryError):
        return v.SCRIPT in graph.names()[0]
    return False
