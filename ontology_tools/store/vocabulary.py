"""The labels, relationship types and bookkeeping properties that make up a catalog."""

from ontology_tools.backends.protocol import Selection
from ontology_tools.catalog.links import CONCEPTS, HIERARCHIES, LINKS
from ontology_tools.catalog.ontology_config import CLASS_KEYS
from ontology_tools.catalog.tool import ACTION_KEYS

TYPE_OF_KEY = {
    "returns": "RETURNS",
    "capabilities": "CAN_DO",
    "requires": "REQUIRES",
    "produces": "PRODUCES",
    "depends_on": "DEPENDS_ON",
    "roles": "REQUIRES_PERMISSION",
    "domain": "BELONGS_TO_DOMAIN",
    "for_class": "OPERATES_ON",
    "supersedes": "SUPERSEDES",
    "similar_to": "SIMILAR_TO",
}
"""The relationship type that we write for each link of a tool."""
HAS_PARAMETER, CAN_USE, IS_A = "HAS_PARAMETER", "CAN_USE", "IS_A"
LINK = "ONTOLOGY_LINK"
"""From class to class."""
KEY_OF_TYPE = {name: key for key, name in TYPE_OF_KEY.items()} | {
    HAS_PARAMETER: "parameters",
    CAN_USE: "roles",
    "for_class": "for_class",
    "FOR_CLASS": "for_class",
}
LABEL_OF_KEY = LINKS | {"parameters": "Parameter"}
"""A concept is stored under the name of its kind."""
MIGRATION, SCRIPT = "OntologyToolsMigration", "OntologyToolsScript"
LABELS = frozenset({"Tool", "Parameter", *CONCEPTS, MIGRATION, SCRIPT})
TYPES = frozenset({*KEY_OF_TYPE, IS_A, LINK})

PREFIX = "ot_"
OWNED = "ot_owned"
"""True on every node and edge that we wrote."""
ORIGIN = "ot_origin"
FILE = "ot_file"
"""The path of that file, by which we tell two folders of one name apart."""
HASH = "ot_hash"
POSITION = "ot_position"
NAMED = "ot_named"
"""On an edge between tools: the name that the file gave, which a later rename does not change."""
DERIVED = "ot_derived"
LEARNED = "ot_learned"
NUMBER = "ot_number"
LOCK, CLAIM = "ot_lock", "ot_claim"
BOOKKEEPING = (
    OWNED,
    ORIGIN,
    FILE,
    HASH,
    POSITION,
    NAMED,
    DERIVED,
    LEARNED,
    NUMBER,
    LOCK,
    CLAIM,
    "confidence",
    "reason",
)
ALWAYS_PLAIN = ("name", "description", *ACTION_KEYS)
MAKES_A_TOOL = ACTION_KEYS
"""A Tool node without any of these is data, or only stands for a tool by its name."""
DEFINES_A_CLASS = tuple(PREFIX + key for key in CLASS_KEYS)
"""A Class node without any of these is no part of the ontology."""

SELECTION = Selection(
    marked={
        "Tool": (*MAKES_A_TOOL, OWNED),
        **dict.fromkeys(("Parameter", *CONCEPTS), (OWNED,)),
        "Class": (OWNED, *DEFINES_A_CLASS),
        MIGRATION: (NUMBER,),
        SCRIPT: (ORIGIN, HASH),
    },
    links=(
        *((None, name, "Tool") if name == CAN_USE else ("Tool", name, None) for name in KEY_OF_TYPE),
        # Drawn backwards, these were still meant to protect the tool.
        ("Role", TYPE_OF_KEY["roles"], "Tool"),
        ("Tool", CAN_USE, "Role"),
        ("Parameter", HAS_PARAMETER, "Tool"),
        *((label, IS_A, label) for label in HIERARCHIES),
        ("Class", LINK, "Class"),
        *(("Class", name, "Role") for name in (TYPE_OF_KEY["roles"], CAN_USE)),
        *(("Role", name, "Class") for name in (TYPE_OF_KEY["roles"], CAN_USE)),
    ),
)
"""Holds the whole catalog, and perhaps some data that looks like it."""
