import json
import re

import pytest

from ontology_tools import ToolCallError
from ontology_tools.formats import yaml_file

OLD = """
sources:
  g: {kind: neo4j, uri: "bolt://127.0.0.1:7687", user: u, password: hunter2}
authServices:
  a: {kind: google, clientId: c}
tools:
  colour:
    kind: neo4j-cypher
    source: g
    description: Echo a colour.
    statement: RETURN $c AS c, $n AS n
    parameters:
      - {name: c, type: string, description: d, allowedValues: [red, blue]}
      - {name: n, type: array, description: d, required: false, items: {name: i, type: integer, maxValue: 3}}
  signed_in: {kind: neo4j-cypher, source: g, description: d, statement: RETURN 1, authRequired: [a]}
  scoped: {kind: neo4j-cypher, source: g, description: d, statement: RETURN 1, scopesRequired: [read, write]}
  mine:
    kind: neo4j-cypher
    source: g
    description: d
    statement: RETURN $me AS me
    parameters: [{name: me, type: string, description: d, authServices: [{name: a, field: sub}]}]
  wipe: {kind: neo4j-cypher, source: g, description: d, statement: "MATCH (n:X) DETACH DELETE n"}
  secretive: {kind: neo4j-cypher, source: g, description: d, statement: "RETURN '${KEY:hunter2}'"}
  excluding:
    kind: neo4j-cypher
    source: g
    statement: RETURN $c
    parameters: [{name: c, type: string, excludedValues: [admin]}]
  sql: {kind: postgres-sql, source: p, description: d, statement: SELECT 1}
toolsets:
  art: [colour, sql]
"""
NEW = """
{kind: source, name: g, type: neo4j, uri: "bolt://127.0.0.1:7687", user: u, password: hunter2}
---
kind: tool
name: one
type: neo4j-cypher
source: g
description: d
statement: RETURN $who AS who
parameters: [{name: who, type: string, description: d, secure: true}]
---
{kind: group, name: art, tools: [one]}
"""


@pytest.fixture
def load(tmp_path, open_registry):
    def load(text):
        (tmp_path / "tools.yaml").write_text(text)
        registry = open_registry()
        report = registry.load(tmp_path / "tools.yaml")
        assert "hunter2" not in registry.query("MATCH (n) RETURN n").text + str(report.notes)
        return registry, "\n".join(report.notes)

    return load


def test_the_old_layout(load):
    registry, notes = load(OLD)
    assert [tool.name for tool in registry.for_caller(["read", "write", "a"]).offered()] == ["colour"]
    assert [tool.name for tool in registry.in_domain("art").tools()] == ["colour"]
    assert all(f"Left out the tool '{name}'" in notes for name in ("sql", "secretive", "excluding"))
    assert registry.run("colour", {"c": "red", "n": [3]}).rows == [{"c": "red", "n": [3]}]
    for arguments in ({"c": "bored"}, {"c": "red", "n": [4]}):
        with pytest.raises(ToolCallError, match="must be"):
            registry.run("colour", arguments)
    assert (registry.tool("mine").parameters[0].bind, registry.tool("wipe").writes) == ("sub", True)


def test_the_new_layout(load):
    registry, notes = load(NEW)
    assert registry.for_caller(context={"who": "u1"}).in_domain("art").run("one").rows == [{"who": "u1"}]
    assert "Left out the source 'g'" in notes


def flat(name, kind="tool", **parameter):
    parameters = [{"name": "x", "type": "string", "description": "d"} | parameter]
    body = {"type": "neo4j-cypher", "source": "g", "description": "d", "statement": "RETURN $x AS x"}
    return json.dumps({"kind": kind, "name": name, "parameters": parameters} | body) + "\n---\n"


def test_plural_kinds_dotted_names_and_embeddings(load):
    text = flat("art.find", "tools") + flat("art_find") + flat("shop.find") + flat("near", embeddedBy="gemini")
    registry, notes = load(text + "{kind: toolsets, name: art, tools: [art.find, far]}")
    (found,) = registry.in_domain("art").tools()
    assert re.fullmatch(r"art_find_\w{6}", found.name) and registry.tool("art.find") == found
    assert registry.run("shop.find", {"x": "a"}).tool == "shop_find"
    assert "'near' embedded text with 'gemini'" in notes
    assert "get no domain: far" in notes


@pytest.mark.parametrize(
    ("allowed", "admitted", "refused"),
    [
        (["^SKU-"], ["SKU-1"], ["xSKU-"]),
        (["(?i)red", "blue"], ["RED", "blue"], ["BLUE"]),
        (["C++", "(none", "*"], ["C++", "(none", "*"], ["C", "xC++", "a"]),
        (["C++", r"\d+"], ["C++", "a1b"], ["C", "xC++"]),
    ],
)
def test_allowed_values_admit_what_they_do_in_toolbox(allowed, admitted, refused):
    """As Toolbox 1.15.0 does."""
    ((_, tool),) = yaml_file.read(flat("t", allowedValues=allowed)).tools
    (parameter,) = tool.parameters
    assert list(map(parameter.accept, admitted)) == admitted
    for value in refused:
        with pytest.raises(ValueError, match="must"):
            parameter.accept(value)
