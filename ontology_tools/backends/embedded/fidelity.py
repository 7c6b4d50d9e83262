"""Whether a write stored what it was given, and left the rest alone.

The engine keeps one column for each property name. Booleans, numbers and text can share one. From
any other mixture it makes text or nulls, without a word, and the column is then a scalar one.
"""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from ontology_tools.backends.embedded import storable
from ontology_tools.backends.embedded.advice import SWITCH
from ontology_tools.backends.embedded.assignments import Assigned
from ontology_tools.backends.embedded.clauses import Passage, target_of
from ontology_tools.backends.embedded.snapshot import NODES, Snapshot
from ontology_tools.backends.embedded.storable import Family, family_of_type
from ontology_tools.errors import QueryError


def check_deletion(passages: list[Passage]) -> None:
    """The engine swaps the columns of a table that one statement both changes and deletes from."""
    clauses = [passage.clause for passage in passages]
    deleted = [part for clause in clauses if clause.kind == "DELETE" for part in clause.parts]
    changed = [target_of(action) for clause in clauses for action in clause.actions]
    if not deleted or not changed:
        return
    deletes_only_edges = all(part.type.holds("edge") for part in deleted)
    changes_only_nodes = all(variable.type.kind == "node" for variable in changed)
    if not (deletes_only_edges and changes_only_nodes):
        raise QueryError(
            "The embedded engine cannot safely DELETE in the same statement as SET or REMOVE, unless it deletes "
            f"relationships and changes nodes. Make them two statements. Nothing was written. {SWITCH}"
        )


def check_outcome(assigned: Iterable[Assigned], before: Snapshot, after: Snapshot) -> None:
    for owner in after.changed_owners(before):
        _check_columns(owner, before, after)
    for owners, key, family in assigned:
        for owner in owners or after.owners:
            _check_family(owner, key, family, after.properties(owner))


def _check_family(owner: str, key: str, family: Family | None, table: pa.Table) -> None:
    if key not in table.schema.names[1:]:
        return
    stored = family_of_type(table[key].type)
    if family is not None and stored != family:
        raise _mangled(owner, key, table[key])
    if family is None and stored == "scalar":
        remedy = "Wrap it in toString(), toInteger(), toFloat() or toBoolean()."
        raise storable.refusal(owner, key, f"from this expression, whose type it cannot tell. {remedy}")


def _check_columns(owner: str, before: Snapshot, after: Snapshot) -> None:
    old, new = before.properties(owner), after.properties(owner)
    earlier = dict(zip(old.schema.names[1:], old.columns[1:], strict=True))
    remaining = after.nodes["node_uuid"] if owner == NODES else after.edges["edge_uuid"]
    for key, now in zip(new.schema.names[1:], new.columns[1:], strict=True):
        was = earlier.get(key)
        if was is None:
            storable.check_key(owner, key)
        elif family_of_type(was.type) not in ("scalar", family_of_type(now.type)):
            holders = old.column(0).filter(was.is_valid())
            if pc.any(pc.is_in(holders, remaining)).as_py():
                raise _mangled(owner, key, now)
        if pa.types.is_list(now.type) and (was is None or not now.equals(was)):
            # After a DELETE the empty ones still look right. It is the next write that would ruin them.
            if pc.max(pc.list_value_length(now)).as_py() == 0:
                raise storable.only_empty_lists(owner, key)
            items = pc.list_flatten(now)
            if items.null_count or pa.types.is_list(items.type):
                storable.check_value(owner, key, [None] if items.null_count else [[]])


def _mangled(owner: str, key: str, column: pa.ChunkedArray) -> QueryError:
    all_empty = column.type == pa.string() and pc.unique(column.drop_null()).to_pylist() == ["[]"]
    return (storable.only_empty_lists if all_empty else storable.clash)(owner, key)
