"""A stored graph, read straight from its Parquet tables: far quicker than queries, and needs no engine."""

import sys
from functools import cached_property, reduce
from pathlib import PurePosixPath
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ontology_tools.backends.embedded.decode import decode_table
from ontology_tools.backends.embedded.escaping import ESCAPED, escaped, unescaped
from ontology_tools.backends.embedded.replies import Columns
from ontology_tools.backends.protocol import Selection
from ontology_tools.errors import BackendError

NODES = ""
"""The owner of the one table that holds the properties of all nodes. Each relationship type owns another."""
_NODE_PROPERTIES = "properties/_untyped.parquet"
_NODES, _EDGES = "topology/nodes.parquet", "topology/edges/_exploratory.parquet"
_UUID = pa.binary(16)
_NO_NODES = pa.schema({"node_uuid": _UUID, "type_ids": pa.list_(pa.uint32())})
_NO_EDGES = pa.schema({"edge_uuid": _UUID, "src_uuid": _UUID, "dst_uuid": _UUID, "rel_type_name": pa.string()})
_NO_NAMES = pa.schema({"entry_kind": pa.string(), "name": pa.string(), "runtime_id": pa.uint32()})


class Snapshot:
    def __init__(self, packed: bytes) -> None:
        self._files: dict[str, bytes] = {}
        self._properties: dict[str, pa.Table] = {}
        if packed:
            try:
                files = pa.ipc.open_file(packed).read_all()
                self._files = dict(zip(files["relative_path"].to_pylist(), files["content"].to_pylist(), strict=True))
            except (pa.ArrowException, KeyError, OSError) as error:
                raise _unreadable(error) from None
        for name in self._files:
            if name.startswith(("properties/", "topology/edges/")) and name not in (_NODE_PROPERTIES, _EDGES):
                raise BackendError(
                    "This graph has adopted a GraphForge ontology, which changes how it is stored. "
                    "Open it yourself and pass the GraphForge object instead of the folder."
                )

    @cached_property
    def nodes(self) -> pa.Table:
        return self._table(_NODES, _NO_NODES)

    @cached_property
    def edges(self) -> pa.Table:
        return self._table(_EDGES, _NO_EDGES)

    @cached_property
    def owners(self) -> dict[str, str]:
        """The file of each table of properties."""
        files = {PurePosixPath(name).stem: name for name in self._files if name.startswith("edge_properties/")}
        return files | ({NODES: _NODE_PROPERTIES} if _NODE_PROPERTIES in self._files else {})

    def properties(self, owner: str) -> pa.Table:
        """The first column holds the ids, and each other one a property."""
        if owner not in self._properties:
            file = self.owners.get(owner)
            self._properties[owner] = self._table(file) if file else pa.schema({"id": _UUID}).empty_table()
        return self._properties[owner]

    def changed_owners(self, before: "Snapshot") -> list[str]:
        return [owner for owner in self.owners if not self.same_properties(owner, before)]

    def same_properties(self, owner: str, other: "Snapshot") -> bool:
        file = self.owners.get(owner) or other.owners[owner]
        return self._files.get(file) == other._files.get(file)

    def holds_the_same_as(self, other: "Snapshot") -> bool:
        return (
            self.owners == other.owners
            and not self.changed_owners(other)
            and self.nodes.equals(other.nodes)
            and self.edges.equals(other.edges)
        )

    def holds_escaped_names(self) -> bool:
        return any(
            ESCAPED.fullmatch(name) and table[name].null_count < len(table)
            for table in map(self.properties, self.owners)
            for name in table.schema.names
        )

    def label_counts(self) -> dict[str, int]:
        counts = pc.value_counts(pc.list_flatten(self.nodes["type_ids"])).to_pylist()
        return {self._labels[count["values"]]: count["counts"] for count in counts}

    def labels_of(self, nodes: pa.Table) -> list[tuple[str, ...]]:
        numbers = list(map(tuple, nodes["type_ids"].to_pylist()))
        labels = {each: tuple(sorted(self._labels[number] for number in each)) for each in set(numbers)}
        return list(map(labels.__getitem__, numbers))

    def names(self) -> tuple[list[str], list[str]]:
        return sorted(self.label_counts()), sorted(pc.unique(self.edges["rel_type_name"]).to_pylist())

    def scan(self, selection: Selection) -> Columns:
        parts = [self._linking(*link) for link in selection.links]
        edges = self.edges.filter(reduce(pc.or_, parts)) if parts else self.edges.slice(0, 0)
        by_id = pa.chunked_array([[bytes.fromhex(key.replace("-", "")) for key in selection.ids]], _UUID)
        ids = [edges["src_uuid"], edges["dst_uuid"], by_id]
        table = self.properties(NODES)
        for label, marks in selection.marked.items():
            for mark in {stored_name(NODES, mark) for mark in marks}.intersection(table.schema.names[1:]):
                holders = table.column(0).filter(table[mark].is_valid())
                ids.append(holders.filter(pc.is_in(holders, self._labelled(label))))
        wanted = pa.chunked_array([chunk for part in ids for chunk in part.chunks], _UUID)
        return self._columns(self.nodes.filter(pc.is_in(self.nodes["node_uuid"], wanted)), edges)

    def whole(self) -> Columns:
        return self._columns(self.nodes, self.edges)

    def _linking(self, start: str | None, name: str, end: str | None) -> pa.ChunkedArray:
        matches = pc.equal(self.edges["rel_type_name"], name)
        for column, label in (("src_uuid", start), ("dst_uuid", end)):
            if label is not None and pc.any(matches).as_py():
                matches = pc.and_(matches, pc.is_in(self.edges[column], self._labelled(label)))
        return matches

    def _labelled(self, label: str) -> pa.ChunkedArray:
        numbers = pa.array([number for number, name in self._labels.items() if name == label], pa.uint32())
        labels = self.nodes["type_ids"].combine_chunks()
        rows = pc.list_parent_indices(labels).filter(pc.is_in(labels.flatten(), numbers))
        return self.nodes["node_uuid"].take(rows)

    def _columns(self, nodes: pa.Table, edges: pa.Table) -> Columns:
        node_ids, edge_ids = ids_of(nodes["node_uuid"]), ids_of(edges["edge_uuid"])
        starts, ends = (
            list(map(node_ids.__getitem__, pc.index_in(edges[column], nodes["node_uuid"]).to_pylist()))
            for column in ("src_uuid", "dst_uuid")
        )
        types = list(map(sys.intern, edges["rel_type_name"].to_pylist()))
        return Columns(
            (node_ids, self.labels_of(nodes), self._held([NODES], nodes["node_uuid"])),
            (edge_ids, types, starts, ends, self._held(list(set(types)), edges["edge_uuid"])),
        )

    def _held(self, owners: list[str], ids: pa.ChunkedArray) -> list[dict[str, Any]]:
        """The properties of each of `ids`. Most columns are mostly empty, so only what is there is decoded."""
        held: list[dict[str, Any]] = [{} for _ in range(len(ids))]
        for table in (self.properties(owner) for owner in owners if owner in self.owners):
            places = pc.index_in(table.column(0), ids)
            for key, column in zip(map(unescaped, table.schema.names[1:]), table.columns[1:], strict=True):
                present = pc.and_(places.is_valid(), column.is_valid())
                for place, value in zip(
                    places.filter(present).to_pylist(), decoded(column.filter(present)), strict=True
                ):
                    held[place][key] = value
        return held

    @cached_property
    def _labels(self) -> dict[int, str]:
        entries = self._table("topology/runtime_catalog.parquet", _NO_NAMES).to_pylist()
        return {entry["runtime_id"]: entry["name"] for entry in entries if entry["entry_kind"] == "entity_type"}

    def _table(self, file: str, schema: pa.Schema | None = None) -> pa.Table:
        if schema and file not in self._files:
            return schema.empty_table()
        try:
            return pq.ParquetFile(pa.BufferReader(self._files[file])).read(schema and schema.names, use_threads=False)
        except (pa.ArrowException, OSError) as error:
            raise _unreadable(error) from None


def stored_name(owner: str, key: str) -> str:
    return escaped("node" if owner == NODES else "edge", key)


def ids_of(column: pa.ChunkedArray) -> list[str]:
    """As `str(uuid.UUID(...))` spells them, which is several times slower."""
    return [f"{h[:8]}-{h[8:12]}-{h[12:16]}-{h[16:20]}-{h[20:]}" for h in map(bytes.hex, column.to_pylist())]


def decoded(column: pa.ChunkedArray) -> list[Any]:
    if not pa.types.is_nested(column.type) and not pa.types.is_temporal(column.type):
        return list(column.to_pylist())
    return [row["value"] for row in decode_table(pa.table({"value": column}))]


def _unreadable(error: Exception) -> BackendError:
    return BackendError(f"The graph's files are damaged ({error}). Restore the folder from a backup.")
