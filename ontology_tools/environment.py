"""Where the graph is, according to the environment."""

import os
from collections.abc import Mapping
from typing import Any

from ontology_tools.backends import is_url

DEFAULT_FOLDER = ".ontology-tools"
_CATALOG = "ONTOLOGY_TOOLS_CATALOG"


def options_from_environment(given: Mapping[str, Any]) -> dict[str, Any]:
    """The registry's options, with what they leave open filled in."""
    options = {key: value for key, value in given.items() if value is not None}
    found = {name: value for name, value in os.environ.items() if value}
    if not options.keys() & {"graph", "db", "db_path"}:
        options["graph"] = found.get("ONTOLOGY_TOOLS_GRAPH") or found.get("NEO4J_URI") or DEFAULT_FOLDER
    if any(is_url(options.get(key)) for key in ("graph", "db", "db_path")):
        options.setdefault("database", found.get("NEO4J_DATABASE"))
    options.setdefault("catalog", found.get(_CATALOG))
    options.setdefault("catalog_database", found.get(f"{_CATALOG}_DATABASE"))
    if password := found.get(f"{_CATALOG}_PASSWORD"):
        options.setdefault("catalog_auth", (found.get(f"{_CATALOG}_USERNAME", "neo4j"), password))
    return options
