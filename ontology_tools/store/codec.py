"""The keys of a tool or a parameter as a node's properties, and back."""

import json
from collections.abc import Container, Mapping
from contextlib import suppress
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from ontology_tools.backends.values import Edge, Node, Temporal
from ontology_tools.catalog.config import Fault
from ontology_tools.store import vocabulary as v
from ontology_tools.store.stored import value_of

# The embedded engine wants one scalar type under each property name.
_FLOATS = ("cost_per_call", "latency_ms", "timeout", "cache_ttl")
_JSON_TEXT = {
    *("aliases", "examples", "tests", "request", "default", "enum", "minimum", "maximum"),
    *("key", "title", "properties", "measures", "scope"),
}
_SINGLE_VALUES = ("default", "minimum", "maximum")
"""Of those, the ones that the checker would take for plain text. It reads a list from JSON text by itself."""
_PROTECTIONS = ("restricted", "roles", "bind", "scope")


def to_properties(config: Mapping[str, Any]) -> dict[str, Any]:
    return {_property_name(key): _encoded(key, value) for key, value in config.items()}


def to_config(node: Node | Edge, keys: Container[str]) -> dict[str, Any]:
    """What the node says under these keys. A plain property beats its `ot_` twin."""
    config: dict[str, Any] = {}
    for written, value in node.properties.items():
        key = written.removeprefix(v.PREFIX)
        if written in keys:
            config[key] = value.iso if isinstance(value, Temporal) else value
        elif key == written:
            _refuse_misspelt_protection(written, keys)
        elif key in keys and key not in node.properties:
            config[key] = _decoded(key, value) if key in _SINGLE_VALUES else value
    return config


def salvaged_config(node: Node, keys: Container[str]) -> dict[str, Any]:
    """As `to_config`, for a faulty node. A misspelt protection is read as meant, so that mending does not open it."""
    config = {meant: node.properties[written] for written, meant in misspelt_protections(node, keys).items()}
    for written in node.properties:
        key = written.removeprefix(v.PREFIX)
        if key not in keys:
            continue
        config[key] = value_of(node, key)
        if key in _JSON_TEXT and key not in node.properties:
            with suppress(Fault):
                config[key] = _decoded(key, config[key])
    return config


def misspelt_protections(node: Node, keys: Container[str]) -> dict[str, str]:
    """What each such property was meant to be."""
    guesses = {written: _protection_like(written) for written in foreign(node.properties, keys)}
    return {written: meant for written, meant in guesses.items() if meant and meant in keys}


def foreign(properties: Mapping[str, Any], keys: Container[str] = ()) -> dict[str, Any]:
    """What people keep on a node or an edge for their own ends."""
    return {key: value for key, value in properties.items() if key not in keys and not key.startswith(v.PREFIX)}


def _property_name(key: str) -> str:
    return key if key in v.ALWAYS_PLAIN else v.PREFIX + key


def _encoded(key: str, value: Any) -> Any:
    is_one_name = key in ("key", "title") and isinstance(value, str)
    if key in _JSON_TEXT and not is_one_name:
        return json.dumps(value, ensure_ascii=False)
    return float(value) if key in _FLOATS else value


def _decoded(key: str, text: Any) -> Any:
    try:
        return json.loads(text) if isinstance(text, str) else text
    except ValueError:
        raise Fault(f"`{v.PREFIX}{key}` must hold JSON text. To set it by hand, set `{key}`.") from None


def _refuse_misspelt_protection(written: str, keys: Container[str]) -> None:
    meant = _protection_like(written)
    if meant and meant in keys:
        raise Fault(f"The property `{written}` protects nothing. Did you mean `{meant}`?")


@lru_cache(maxsize=1024)
def _protection_like(written: str) -> str | None:
    close = get_close_matches(written.lower(), _PROTECTIONS, n=1, cutoff=0.85)
    return close[0] if close else None
