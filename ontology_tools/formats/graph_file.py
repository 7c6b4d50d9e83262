"""A whole graph as JSON Lines, for any engine. docs/moving.md specifies it, and every later release must read it."""

import base64
import datetime as dt
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from ontology_tools.backends.values import Edge, Node, Point, Temporal, type_name
from ontology_tools.catalog.coercion import shown
from ontology_tools.errors import DefinitionError

SUFFIX = ".jsonl"
_FORMAT, _VERSION = "ontology-tools-graph", 1
_CLOCK, _OFFSET = r"\d\d:\d\d:\d\d(\.\d{1,9})?", r"[+-]\d\d:\d\d(:\d\d)?"
_DAY = r"\d{4}-\d\d-\d\d"
_TEMPORALS: dict[str, tuple[re.Pattern[str], Callable[[str], object]]] = {
    kind: (re.compile(shape, re.ASCII), check)
    for kind, shape, check in (
        ("date", _DAY, dt.date.fromisoformat),
        ("localtime", _CLOCK, dt.time.fromisoformat),
        ("time", _CLOCK + _OFFSET, dt.time.fromisoformat),
        ("localdatetime", f"{_DAY}T{_CLOCK}", dt.datetime.fromisoformat),
        ("datetime", f"{_DAY}T{_CLOCK}{_OFFSET}", dt.datetime.fromisoformat),
        ("duration", r"P(?=.*\d)(-?\d+Y)?(-?\d+M)?(-?\d+D)?(T(-?\d+H)?(-?\d+M)?(-?\d+(\.\d{1,9})?S)?)?", str),
    )
}
_DIMENSIONS = {7203: 2, 9157: 3, 4326: 2, 4979: 3}
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_START_AGAIN = "Export the graph again."


class Header(NamedTuple):
    schema: list[str]
    """The statements that would make the source's indexes and constraints. For a person: we never run them."""


def lines_of(header: Header, elements: Iterable[Node | Edge]) -> Iterator[str]:
    """Nodes must come before edges. They are numbered afresh, so that no engine's ids reach the file."""
    encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode
    yield encode({"format": _FORMAT, "version": _VERSION, "schema": header.schema}) + "\n"
    numbers: dict[str, int] = {}
    edges = 0
    for each in elements:
        record: dict[str, Any]
        if isinstance(each, Node):
            record = {"node": numbers.setdefault(each.id, len(numbers)), "labels": each.labels}
        else:
            record = {"edge": each.type, "from": numbers[each.start], "to": numbers[each.end]}
            edges += 1
        record["properties"] = {key: _encoded(each.properties[key]) for key in sorted(each.properties)}
        yield encode(record) + "\n"
    yield encode({"nodes": len(numbers), "edges": edges}) + "\n"


def _encoded(value: Any) -> Any:
    """A property never holds a map, so an object is free to stand for what JSON lacks."""
    match value:
        case float() if not math.isfinite(value):
            return {"float": json.dumps(value)}
        case list():
            return [_encoded(item) for item in value]
        case Temporal():
            return {value.kind: value.iso} | ({"zone": value.zone} if value.zone else {})
        case Point():
            return {"point": value.coordinates, "srid": value.srid}
        case bytes():
            return {"bytes": base64.b64encode(value).decode()}
    return value


def read_graph(path: Path) -> Iterator[Header | Node | Edge]:
    """The header, the nodes and the edges, a line at a time. The file is known to be whole only at the end."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield from _records(path, file)
    except OSError as error:
        raise DefinitionError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise DefinitionError(f"{path} is not UTF-8 text, or is cut short. {_START_AGAIN}") from None


def _records(path: Path, file: TextIO) -> Iterator[Header | Node | Edge]:
    decode = json.JSONDecoder(object_pairs_hook=_without_repeats).decode
    header, nodes, edges, closed = None, set[int](), 0, False
    for number, line in enumerate(file, 1):
        if line.isspace():
            continue
        try:
            if closed:
                raise ValueError("There is more after the closing line. A file holds one graph.")
            if header is None:
                header = _header(line)
                yield header
                continue
            record = decode(line)
            if _SURROGATE.search(line):
                json.dumps(record, ensure_ascii=False).encode()
            match record:
                case {"node": int(key), "labels": list(labels), "properties": dict(values)} if len(record) == 3:
                    if key in nodes:
                        raise ValueError(f"Node {key} is given twice. Give each node its own number.")
                    nodes.add(key)
                    yield Node(str(int(key)), tuple(sorted(set(map(_name, labels)))), _properties(values))
                case {"edge": name, "from": int(a), "to": int(b), "properties": dict(values)} if len(record) == 4:
                    if a not in nodes or b not in nodes:
                        raise ValueError(f"Node {b if a in nodes else a} is not given above this edge. {_START_AGAIN}")
                    edges += 1
                    yield Edge("", _name(name), str(int(a)), str(int(b)), _properties(values))
                case {"nodes": int(), "edges": int()} if len(record) == 2:
                    found = {"nodes": len(nodes), "edges": edges}
                    if record != found:
                        raise ValueError(f"Lines were lost or added: it should close with {shown(found)}.")
                    closed = True
                case _:
                    raise ValueError(f"{shown(record)} is not a node, an edge or the closing line.")
        except (json.JSONDecodeError, RecursionError):
            raise DefinitionError(f"{path}:{number}: This line is cut short or is not JSON. {_START_AGAIN}") from None
        except UnicodeEncodeError:
            raise DefinitionError(f"{path}:{number}: It holds half of a surrogate pair. Remove it.") from None
        except ValueError as error:
            raise DefinitionError(f"{path}:{number}: {error}") from None
    if not closed:
        raise DefinitionError(f"{path} is cut short: its closing line is missing. {_START_AGAIN}")


def _header(line: str) -> Header:
    try:
        fields = json.loads(line)
    except ValueError:
        fields = None
    if not isinstance(fields, dict) or fields.get("format") != _FORMAT or type(fields.get("version")) is not int:
        raise ValueError("This is not the first line of a graph that `export --data` wrote. For rows, use `import`.")
    if fields["version"] != _VERSION:
        raise ValueError(
            f"The file has format version {fields['version']}, and this release reads version {_VERSION}. "
            "Upgrade ontology-tools."
        )
    schema = fields.get("schema")
    return Header(list(map(str, schema)) if isinstance(schema, list) else [])


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries = dict(pairs)
    if len(entries) < len(pairs):
        raise ValueError("A key is given twice in one object. Keep one.")
    return entries


def _name(name: object) -> str:
    if not isinstance(name, str) or not name or "\0" in name:
        raise ValueError(f"{shown(name)} cannot name a label, a type or a property.")
    return name


def _properties(values: dict[str, Any]) -> dict[str, Any]:
    for key, value in values.items():
        _name(key)
        try:
            values[key] = _list(value) if type(value) is list else _decoded(value)
        except ValueError as error:
            raise ValueError(f"The property '{key}' cannot hold {shown(value)}: {error}.") from None
    return values


def _list(values: list[Any]) -> list[Any]:
    items = list(map(_decoded, values))
    if len(set(map(type_name, items))) > 1:
        raise ValueError("the items of a list must have one type")
    return items


def _decoded(value: Any) -> Any:
    match value:
        case str() | float():
            return value
        case int():
            if not -(2**63) <= value < 2**63:
                raise ValueError("an integer has at most 64 bits")
            return value
        case {"float": "NaN" | "Infinity" | "-Infinity" as name} if len(value) == 1:
            return float(name)
        case {"bytes": str(text)} if len(value) == 1:
            return base64.b64decode(text, validate=True)
        case {"point": list(numbers), "srid": int(srid)} if len(value) == 2 and len(numbers) == _DIMENSIONS.get(srid):
            if all(type(_decoded(each)) in (int, float) for each in numbers):
                return Point(srid, tuple(float(_decoded(each)) for each in numbers))
        case {"datetime": str(iso), "zone": str(zone)} if len(value) == 2:
            return _temporal("datetime", iso, zone)
        case dict() if len(value) == 1 and value.keys() <= _TEMPORALS.keys():
            return _temporal(*next(iter(value.items())))
    raise ValueError("it is no value of this format")


def _temporal(kind: Any, iso: object, zone: str | None = None) -> Temporal:
    shape, check = _TEMPORALS[kind]
    if not isinstance(iso, str) or not shape.fullmatch(iso):
        raise ValueError(f"it is not a {kind} in full ISO 8601")
    check(iso)
    return Temporal(kind, iso, zone)
