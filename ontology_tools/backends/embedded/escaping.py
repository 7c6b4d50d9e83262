"""Property names that the engine keeps for its own columns. A user's property of such a name is stored under a prefix.

Names are escaped on their way in, by `batches` and the dialect's `rules/names.py`, and unescaped on their way out, by
`decode` and `snapshot`. A name that already looks escaped gets the prefix once more, so that no two names meet.
"""

import re

PREFIX = "ontology-tools:"
# Apart, because folders of format 1 hold `updated_at` on relationships, and `src_id` on nodes, under those very names.
_OF_BOTH = ("node_uuid", "edge_uuid", "created_at")
_RESERVED = {
    "node": (*_OF_BOTH, "node_id", "type_id", "type_ids", "updated_at", "labels"),
    "edge": (*_OF_BOTH, "edge_id", "src_id", "dst_id", "src_uuid", "dst_uuid", "rel_type", "rel_type_name"),
}

# The engine reads these patterns too.
ESCAPED = re.compile(f"({PREFIX})+({'|'.join(sorted({*_RESERVED['node'], *_RESERVED['edge']}))})")
TO_ESCAPE = {kind: re.compile("|".join([*names, ESCAPED.pattern])) for kind, names in _RESERVED.items()}


def escaped(kind: str, key: str) -> str:
    """The name under which a `node` or an `edge` stores this property."""
    return PREFIX + key if TO_ESCAPE[kind].fullmatch(key) else key


def unescaped(stored: str) -> str:
    return stored.removeprefix(PREFIX) if ESCAPED.fullmatch(stored) else stored
