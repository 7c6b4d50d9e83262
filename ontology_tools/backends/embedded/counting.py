"""What a write did, from the graph before and after it. The engine's own counters are lost if it has a RETURN."""

from collections import Counter
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from ontology_tools.backends.embedded.replies import NetChange
from ontology_tools.backends.embedded.snapshot import NODES, Snapshot, decoded
from ontology_tools.backends.protocol import WriteCounts


def net_change(before: Snapshot, after: Snapshot) -> NetChange:
    changed: Counter[str] = Counter()
    removed: Counter[str] = Counter()
    for owner in before.owners | after.owners:
        for key, old, new in _changed_columns(owner, before, after):
            changed[key] += _differences(old, new)
            removed[key] += len(new.filter(pc.and_(old.is_valid(), new.is_null())))
    labels_added, labels_removed = _label_changes(before, after)
    counts = WriteCounts(
        nodes_created=_missing(after.nodes["node_uuid"], before.nodes["node_uuid"]),
        nodes_deleted=_missing(before.nodes["node_uuid"], after.nodes["node_uuid"]),
        relationships_created=_missing(after.edges["edge_uuid"], before.edges["edge_uuid"]),
        relationships_deleted=_missing(before.edges["edge_uuid"], after.edges["edge_uuid"]),
        properties_set=changed.total(),
        labels_added=labels_added,
        labels_removed=labels_removed,
    )
    return NetChange(counts, _created(before, after), removed)


def _created(before: Snapshot, after: Snapshot) -> Counter[tuple[str, tuple[str, ...]]]:
    nodes = after.nodes.filter(pc.invert(pc.is_in(after.nodes["node_uuid"], before.nodes["node_uuid"])))
    edges = after.edges.filter(pc.invert(pc.is_in(after.edges["edge_uuid"], before.edges["edge_uuid"])))
    created = Counter(("node", labels) for labels in after.labels_of(nodes))
    created.update(("edge", (name,)) for name in edges["rel_type_name"].to_pylist())
    return created


def _missing(ids: pa.ChunkedArray, among: pa.ChunkedArray) -> int:
    return 0 if ids.equals(among) else len(ids.filter(pc.invert(pc.is_in(ids, among))))


def _label_changes(before: Snapshot, after: Snapshot) -> tuple[int, int]:
    """Those of a new node count as added. Those of a deleted one do not count."""
    places = pc.index_in(after.nodes["node_uuid"], before.nodes["node_uuid"])
    is_new, kept = places.is_null(), places.drop_null()
    added = pc.sum(pc.list_value_length(after.nodes["type_ids"].filter(is_new)), min_count=0).as_py()
    removed = 0
    old, new = before.nodes["type_ids"].take(kept), after.nodes["type_ids"].filter(places.is_valid())
    if not old.equals(new):
        for had, has in zip(old.to_pylist(), new.to_pylist(), strict=True):
            added += len({*has} - {*had})
            removed += len({*had} - {*has})
    return added, removed


def _changed_columns(
    owner: str, before: Snapshot, after: Snapshot
) -> Iterator[tuple[str, pa.ChunkedArray, pa.ChunkedArray]]:
    """Each property of a table that has changed, with its values before and after."""
    if after.same_properties(owner, before):
        return
    ids = after.nodes["node_uuid"] if owner == NODES else after.edges["edge_uuid"]
    old, new = _columns(before.properties(owner), ids), _columns(after.properties(owner), ids)
    absent = pa.chunked_array([pa.nulls(len(ids), pa.bool_())])
    for key in old.keys() | new.keys():
        yield key, old.get(key, absent), new.get(key, absent)


def _columns(table: pa.Table, ids: pa.ChunkedArray) -> dict[str, pa.ChunkedArray]:
    """Each with a row for each id, in that order."""
    rows = table.take(pc.index_in(ids, table.column(0)))
    return dict(zip(rows.schema.names[1:], rows.columns[1:], strict=True))


def _differences(old: pa.ChunkedArray, new: pa.ChunkedArray) -> int:
    in_both = pc.and_(old.is_valid(), new.is_valid())
    in_one = len(old.filter(pc.xor(old.is_valid(), new.is_valid())))
    old, new = old.filter(in_both), new.filter(in_both)
    if old.equals(new):
        return in_one
    # By repr, because Python takes 1, 1.0 and True for equal, and NaN for unequal to itself.
    return in_one + sum(repr(was) != repr(now) for was, now in zip(decoded(old), decoded(new), strict=True))
