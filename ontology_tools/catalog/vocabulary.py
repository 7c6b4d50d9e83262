"""The labels, relationship types and bookkeeping properties that make up a catalog."""

from typing import NamedTuple

from ontology_tools.backends.protocol import Selection


class Link(NamedTuple):
    type: str
    label: str
    """Of the node at the far end from the tool."""


LINKS = {
    "returns": Link("RETURNS", "OutputType"),
    "capabilities": Link("CAN_DO", "Capability"),
    "requires": Link("REQUIRES", "DataModel"),
    "produces": Link("PRODUCES", "DataModel"),
    "depends_on": Link("DEPENDS_ON", "Tool"),
    "roles": Link("REQUIRES_PERMISSION", "Role"),
    "domain": Link("BELONGS_TO_DOMAIN", "Domain"),
    "for_class": Link("OPERATES_ON", "Class"),
    "supersedes": Link("SUPERSEDES", "Tool"),
    "similar_to": Link("SIMILAR_TO", "Tool"),
}
"""By file key."""
HAS_PARAMETER, CAN_USE, IS_A = "HAS_PARAMETER", "CAN_USE", "IS_A"
KEY_OF_TYPE = {link.type: key for key, link in LINKS.items()} | {
    HAS_PARAMETER: "parameters",
    CAN_USE: "roles",
    "for_class": "for_class",
    "FOR_CLASS": "for_class",
}
LABEL_OF_KEY = {key: link.label for key, link in LINKS.items()} | {"parameters": "Parameter"}
SHARED_LABELS = ("Capability", "DataModel", "Domain", "Role", "Class", "OutputType")
HIERARCHY_LABELS = ("Class", "Role")
MIGRATION, SCRIPT = "OntologyToolsMigration", "OntologyToolsScript"
LABELS = frozenset({"Tool", "Parameter", *SHARED_LABELS, MIGRATION, SCRIPT})
TYPES = frozenset({*KEY_OF_TYPE, IS_A})

PREFIX = "ot_"
OWNED = "ot_owned"
"""True on every node and edge that we wrote."""
ORIGIN = "ot_origin"
HASH = "ot_hash"
POSITION = "ot_position"
NAMED = "ot_named"
"""On an edge between tools: the name that the file gave, which a later rename does not change."""
DERIVED = "ot_derived"
NUMBER = "ot_number"
ALWAYS_PLAIN = ("name", "description", "cypher_query", "endpoint")

SELECTION = Selection(
    marked={
        "Tool": ("cypher_query", "endpoint", OWNED),
        **dict.fromkeys(("Parameter", *SHARED_LABELS), (OWNED,)),
        MIGRATION: (NUMBER,),
        SCRIPT: (ORIGIN, HASH),
    },
    links=(
        *((None, name, "Tool") if name == CAN_USE else ("Tool", name, None) for name in KEY_OF_TYPE),
        # Drawn backwards, these were still meant to protect the tool.
        ("Role", LINKS["roles"].type, "Tool"),
        ("Tool", CAN_USE, "Role"),
        ("Parameter", HAS_PARAMETER, "Tool"),
        *((label, IS_A, label) for label in HIERARCHY_LABELS),
    ),
)
"""Holds the whole catalog, and perhaps some data that looks like it."""
