"""The questions that callers have put to `ask` and `read_cypher`, each kept once, as the tool that it could become."""

import json
import sqlite3

from ontology_tools.catalog.access import may_call, sight_of
from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import Tool
from ontology_tools.execution.record import CallRecord
from ontology_tools.usage.shapes import Config, id_of, shape_of


def keep_question(connection: sqlite3.Connection, record: CallRecord) -> str | None:
    """Gives its id, if the call was one."""
    asked = record.asked
    shape = asked and shape_of(str(asked.tool.builtin), asked.values)
    if not (asked and shape):
        return None
    key, parameters = id_of(record.tool, shape), shape["parameters"]
    earlier = connection.execute("SELECT config FROM questions WHERE id = ?", [key]).fetchone()
    for name, declaration in json.loads(earlier[0])["parameters"].items() if earlier else ():
        parameters[name] = _wider(declaration, parameters.get(name, declaration))
    config = json.dumps(shape | access_of(asked.tool, asked.catalog))
    connection.execute("REPLACE INTO questions VALUES (?, ?, ?)", [key, record.tool, config])
    return key


def access_of(tool: Tool, catalog: Catalog) -> Config:
    """The keys that make another tool no more open than this one. A Cypher tool cannot be denied for a scope."""
    roles = [role for role in tool.roles if may_call(tool, sight_of(catalog, role), require_roles=False)]
    access = {"roles": roles, "restricted": (tool.restricted or bool(tool.roles)) and not roles}
    limits = {"domain": list(tool.domain), "timeout": tool.timeout, "max_rows": tool.max_rows}
    return {key: value for key, value in (access | limits).items() if value}


def _wider(one: Config, other: Config) -> Config:
    """A declaration that takes the values of both."""
    kinds = {one["type"], other["type"]}
    if one == other:
        return one
    return {"type": "float" if kinds == {"integer", "float"} else "list" if "list" in kinds else "string"}
