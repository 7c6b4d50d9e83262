"""The keys by which a tool names other things, and the kind of thing that each names."""

LINKS = {
    "returns": "OutputType",
    "capabilities": "Capability",
    "requires": "DataModel",
    "produces": "DataModel",
    "depends_on": "Tool",
    "roles": "Role",
    "domain": "Domain",
    "for_class": "Class",
    "supersedes": "Tool",
    "similar_to": "Tool",
}
TOOL_LINKS = tuple(key for key, kind in LINKS.items() if kind == "Tool")
CONCEPTS = ("Capability", "DataModel", "Domain", "Role", "Class", "OutputType")
"""The kinds of thing that tools share. Each is known by its name alone."""
HIERARCHIES = ("Class", "Role")
"""The concepts that can have parents."""
