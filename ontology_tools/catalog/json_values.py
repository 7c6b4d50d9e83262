"""Any value of a graph or a handler, as plain JSON."""

import base64
import datetime as dt
import math
from collections.abc import Mapping
from typing import Any

from ontology_tools.backends.values import EMBEDDING_LENGTH, Edge, Node, Path, Point, Temporal, temporal_of

_NOT_FINITE = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}


class Drawn(dict[str, Any]):
    """A node, a relationship or a path as plain JSON, which a table shows as `pattern` instead."""

    def __init__(self, content: Mapping[str, Any], pattern: str) -> None:
        super().__init__(content)
        self.pattern = pattern


def json_value(value: Any) -> Any:
    match value:
        case None | bool() | int() | str() | Drawn():
            return value
        case float():
            return value if math.isfinite(value) else _NOT_FINITE[str(value)]
        case list() | tuple():
            if len(value) >= EMBEDDING_LENGTH and all(isinstance(item, float) for item in value):
                return f"<vector of {len(value)} floats>"
            return [json_value(item) for item in value]
        case Mapping():  # sorted, as the engines order keys differently
            return {str(key): json_value(value[key]) for key in sorted(value, key=str)}
        case Temporal():
            return value.iso
        case Node():
            return {"labels": list(value.labels), "properties": json_value(value.properties)}
        case Edge():
            return {"type": value.type, "properties": json_value(value.properties)}
        case Path():
            return {"nodes": json_value(value.nodes), "relationships": json_value(value.edges)}
        case Point():
            return {"srid": value.srid, **dict(zip("xyz", json_value(value.coordinates), strict=False))}
        case bytes() | bytearray():
            return base64.b64encode(value).decode()
        case dt.date() | dt.time() | dt.timedelta():
            return temporal_of(value).iso
    from pydantic_core import to_jsonable_python  # what only a handler returns: models, decimals, UUIDs

    return json_value(to_jsonable_python(value, fallback=str))
