"""The names and values that the engine can keep as they are, and what to tell a user about the rest."""

import os
import re
import sys
from collections.abc import Iterable
from typing import Any, Literal

import pyarrow as pa

from ontology_tools.backends.embedded.advice import SWITCH
from ontology_tools.backends.embedded.escaping import unescaped
from ontology_tools.backends.embedded.snapshot import NODES, stored_name
from ontology_tools.backends.values import Temporal
from ontology_tools.errors import QueryError

# A relationship type is used as a file name, as it stands.
_NOT_IN_FILE_NAMES = re.compile(r'[/\\\x00-\x1f:*?"<>|]' if os.name == "nt" else r"[/\\\x00-\x1f]")
_LONGEST_TYPE = 200
_FILE_NAMES_IGNORE_CASE = sys.platform != "linux"
_SCALARS = (bool, int, float, str)
Family = Literal["scalar", "list", "temporal"]
"""Values of different families cannot share a column."""


def family_of_value(value: Any) -> Family:
    return "list" if isinstance(value, list) else "temporal" if isinstance(value, Temporal) else "scalar"


def family_of_type(kind: pa.DataType) -> Family:
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return "list"
    is_mixed = pa.types.is_struct(kind) and kind.get_field_index("__het_tag") >= 0
    return "temporal" if pa.types.is_time(kind) or (pa.types.is_struct(kind) and not is_mixed) else "scalar"


def refusal(owner: str, key: str, problem: str, *, neo4j_can: bool = True) -> QueryError:
    holder = "node" if owner == NODES else f":{owner}"
    message = (
        f"The embedded engine cannot store the {holder} property '{unescaped(key)}' {problem} Nothing was written."
    )
    return QueryError(f"{message} {SWITCH}" if neo4j_can else message)


def clash(owner: str, key: str) -> QueryError:
    scope = "on all nodes, whatever their labels" if owner == NODES else "on all relationships of a type"
    return refusal(
        owner,
        key,
        f"as given: a list or a date would be lost or turned into text. A name that holds lists or dates must "
        f"hold that one type {scope}. Use another name, or make the values text with toString().",
    )


def only_empty_lists(owner: str, key: str) -> QueryError:
    return refusal(
        owner,
        key,
        "as an empty list while no list of that name has items: it would become the text '[]'. "
        "Leave the property out (or REMOVE it) where the list is empty.",
    )


def check_key(owner: str, key: str) -> None:
    """`key` is as stored. Nodes and relationships escape different names, which the engine copies as they are."""
    if not key:
        raise refusal(owner, key, "because it has no name. Give it one.", neo4j_can=False)
    if key != stored_name(owner, unescaped(key)):
        remedy = f"Set it by name: SET x.{unescaped(key)} = y.{unescaped(key)}."
        raise refusal(owner, key, f"as one of all the properties of something else. {remedy}")


def check_value(owner: str, key: str, value: Any) -> None:
    """Null passes, as the absence of a property."""
    if type(value) in _SCALARS and (type(value) is not int or value.bit_length() < 64):
        return
    items = value if isinstance(value, list) else [] if value is None else [value]
    for item in items:
        if not isinstance(item, (*_SCALARS, Temporal)):
            kind = {type(None): "null", dict: "map"}.get(type(item), type(item).__name__.lower())
            inside = " inside a list" if isinstance(value, list) else ""
            problem = f"with a {kind} value{inside}. Store it as text, such as JSON."
            raise refusal(owner, key, problem, neo4j_can=kind not in ("null", "map", "list"))
        if isinstance(item, int) and not -(2**63) <= item < 2**63:
            raise refusal(owner, key, "with an integer of more than 64 bits. Store it as text.", neo4j_can=False)
    if len({item.kind if isinstance(item, Temporal) else type(item) for item in items}) > 1:
        raise refusal(owner, key, "as a list of mixed types. Give all its items one type.", neo4j_can=False)


def check_types(names: Iterable[str]) -> None:
    """Of relationships: those that a write names, with those in the graph."""
    seen: dict[str, str] = {}
    for name in names:
        if not name or _NOT_IN_FILE_NAMES.search(name) or len(name.encode(errors="replace")) > _LONGEST_TYPE:
            raise QueryError(
                f"The embedded engine cannot store the relationship type {name!r}, which it would use as a file name. "
                f"Use a short name of letters, digits and underscores. Nothing was written. {SWITCH}"
            )
        if _FILE_NAMES_IGNORE_CASE and seen.setdefault(name.casefold(), name) != name:
            raise QueryError(
                f"On this system the embedded engine cannot keep the relationship types {name!r} and "
                f"{seen[name.casefold()]!r} apart. Spell them alike, or rename one. Nothing was written. {SWITCH}"
            )
