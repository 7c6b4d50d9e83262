"""GraphForge's Arrow results as the values of `values.py`.

It works a column at a time: a node's struct has a field for every property name in the graph, and
most of them are empty, so a row at a time would spend its time on nulls.
"""

import datetime as dt
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import pyarrow as pa

from ontology_tools.backends.embedded.escaping import unescaped
from ontology_tools.backends.values import Edge, Node, Path, Temporal, duration, moment
from ontology_tools.errors import QueryError

_EPOCH = dt.date(1970, 1, 1).toordinal()
_UUID = pa.binary(16)
_PLAIN = (pa.string(), pa.string_view(), pa.int64(), pa.float64(), pa.bool_(), pa.null())
# What `__het_tag` means in a value of mixed type.
_MIXED_FIELDS = ("__het_int", "__het_float", "__het_str", "__het_bool", "__het_list", "__het_map")


def decode_table(table: pa.Table | pa.RecordBatch) -> list[dict[str, Any]]:
    if all(kind in _PLAIN for kind in table.schema.types):
        rows: list[dict[str, Any]] = table.to_pylist()
        return rows
    names = table.schema.names
    return [dict(zip(names, row, strict=True)) for row in zip(*map(_column, table.columns), strict=True)]


def _column(column: pa.Array | pa.ChunkedArray) -> list[Any]:
    if isinstance(column, pa.ChunkedArray):
        return [value for chunk in column.chunks for value in _values(chunk)]
    return _values(column)


def _values(array: pa.Array) -> list[Any]:
    kind = array.type
    if array.null_count == len(array):
        return [None] * len(array)
    if pa.types.is_struct(kind):
        return _with_nulls(array, _structs)
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return _with_nulls(array, _lists)
    if pa.types.is_time64(kind):
        return [None if time is None else moment(None, time) for time in _integers(array)]
    if kind == _UUID:
        raise QueryError("The embedded engine lost all but the id of a node or relationship. Return its properties.")
    values: list[Any] = array.to_pylist()
    return values


def _with_nulls(array: pa.Array, decode: Callable[[pa.Array], list[Any]]) -> list[Any]:
    """What lies under a null is not to be trusted, so only the other entries are decoded."""
    if not array.null_count:
        return decode(array)
    present = iter(decode(array.drop_null()))
    return [next(present) if valid else None for valid in array.is_valid().to_pylist()]


def _lists(array: pa.Array) -> list[Any]:
    offsets = array.offsets.to_pylist()
    items = _values(array.flatten())
    return [items[start - offsets[0] : end - offsets[0]] for start, end in pairwise(offsets)]


def _structs(array: pa.Array) -> list[Any]:
    names, fields = [field.name for field in array.type], array.flatten()
    if not names:
        return [{} for _ in range(len(array))]
    if names[0] == "node_uuid" and fields[0].type == _UUID:
        return _nodes(names, fields)
    if names[0] == "edge_uuid" and fields[0].type == _UUID:
        return _edges(names, fields)
    if "__het_tag" in names:
        return _mixed(dict(zip(names, fields, strict=True)))
    temporal = _TEMPORALS.get(tuple(names))
    if temporal and _is_temporal(names, fields):
        parts = [_integers(field) if pa.types.is_time64(field.type) else field.to_pylist() for field in fields]
        return [None if row[0] is None else temporal(*row) for row in zip(*parts, strict=True)]
    rows = zip(*map(_values, fields), strict=True)
    if names == ["nodes", "relationships"]:  # the dialect refuses a map with just these keys
        return [None if nodes is None else Path(nodes, edges) for nodes, edges in rows]
    return [dict(zip(names, row, strict=True)) for row in rows]


def _nodes(names: list[str], fields: list[pa.Array]) -> list[Node | None]:
    properties = _properties(names[2:], fields[2:], len(fields[0]))
    return [
        None if uuid is None else Node(uuid, tuple(sorted(filter(None, labels or ()))), held)
        for uuid, labels, held in zip(_ids(fields[0]), fields[1].to_pylist(), properties, strict=True)
    ]


def _edges(names: list[str], fields: list[pa.Array]) -> list[Edge | None]:
    properties = _properties(names[4:], fields[4:], len(fields[0]))
    columns = _ids(fields[0]), fields[3].to_pylist(), _ids(fields[1]), _ids(fields[2]), properties
    return [None if row[0] is None else Edge(*row) for row in zip(*columns, strict=True)]


def _properties(names: list[str], fields: list[pa.Array], count: int) -> list[dict[str, Any]]:
    held: list[dict[str, Any]] = [{} for _ in range(count)]
    for name, field in zip(map(unescaped, names), fields, strict=True):
        if field.null_count < count:
            for properties, value in zip(held, _values(field), strict=True):
                if value is not None:
                    properties[name] = value
    return held


def _ids(array: pa.Array) -> list[Any]:
    """As `str(uuid.UUID(...))` spells them, which is several times slower."""
    digits = (raw and raw.hex() for raw in array.to_pylist())
    return [h and f"{h[:8]}-{h[8:12]}-{h[12:16]}-{h[16:20]}-{h[20:]}" for h in digits]


def _mixed(fields: dict[str, pa.Array]) -> list[Any]:
    tags = fields["__het_tag"].to_pylist()
    choices = {}
    for tag in set(tags) - {None}:
        name = f"__het_value_{tag}" if f"__het_value_{tag}" in fields else _MIXED_FIELDS[tag]
        choices[tag] = _values(fields[name])
        if name == "__het_map":
            choices[tag] = list(map(_map, choices[tag]))
    return [None if tag is None else choices[tag][row] for row, tag in enumerate(tags)]


def _map(entries: list[dict[str, Any]] | None) -> dict[str, Any]:
    """This is the form in which properties() comes."""
    return {unescaped(entry["__het_mkey"]): entry["__het_mval"] for entry in entries or ()}


def _integers(times: pa.Array) -> list[Any]:
    """Nanoseconds, which Python's own time would round."""
    nanoseconds: list[Any] = times.view(pa.int64()).to_pylist()
    return nanoseconds


def _is_temporal(names: list[str], fields: list[pa.Array]) -> bool:
    """A user's `{date: ..., time: ...}` has the field names of a local datetime, but not the types."""
    types = dict(zip(names, (field.type for field in fields), strict=True))
    return all(types[name] == kind for name, kind in (("time", pa.time64("ns")), ("date", pa.int64())) if name in types)


def _day(number: int) -> dt.date:
    try:
        return dt.date.fromordinal(_EPOCH + number)
    except (ValueError, OverflowError):
        raise QueryError("A date outside the years 1 to 9999 cannot be returned. Use toString() on it.") from None


_TEMPORALS: dict[tuple[str, ...], Callable[..., Temporal]] = {
    ("epoch_day",): lambda day: moment(_day(day)),
    ("time", "offset"): lambda time, offset: moment(None, time, offset),
    ("date", "time"): lambda day, time: moment(_day(day), time),
    ("date", "time", "offset", "zone"): lambda day, time, offset, zone: moment(
        _day(day), time, offset, None if zone in ("", "UTC") else zone
    ),
    ("months", "days", "seconds", "nanos"): duration,
}
