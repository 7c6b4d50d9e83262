"""What the editor and `load` must both do, as they share one way to write."""

import pytest

from ontology_tools.operations.authoring import Start
from ontology_tools.store.references import dependents
from tests.support.tools import cli, define

ONE = "cypher_query: 'RETURN 1 AS one', description: 'A tool.'"


def by_load(registry, config, in_place_of=None):
    define(registry, config | ({"aliases": [in_place_of]} if in_place_of else {}))
    define(registry, config)  # so that nothing can lean on the alias


def by_editor(registry, config, in_place_of=None):
    authoring = registry.authoring
    start = in_place_of and Start(in_place_of, authoring.open(in_place_of).revision)
    authoring.save(authoring.drafted(config), start)


@pytest.fixture(params=[by_load, by_editor])
def write(request, registry):
    def write(name, in_place_of=None, **more):
        config = {"name": name, "description": "A tool.", "cypher_query": "RETURN 1 AS one"} | more
        request.param(registry, config, in_place_of)

    return write


def count(registry, pattern):
    return registry.query(f"MATCH {pattern} RETURN count(*) AS n").rows[0]["n"]


def test_hand_written_hierarchies_are_used_and_not_twinned(registry, write):
    registry.query(
        """CREATE (:Role {name: 'manager'})-[:IS_A]->(:Role {name: 'staff'}),
        (:Class {name: 'Dog'})-[:IS_A]->(:Class {name: 'Animal'})"""
    )
    write("t", roles=["staff"], for_class="Animal")
    assert (registry.authorized_tools("manager"), registry.tools_for_class("Dog")) == (["t"], ["t"])
    assert (count(registry, "(:Role)"), count(registry, "(:Class)")) == (2, 2)
    registry.remove("t")
    assert count(registry, "(:Role)-[:IS_A]->(:Role)") == 1


def test_a_hierarchy_beats_a_bare_role_of_the_same_name(registry, write):
    write("t", roles=["staff"])
    registry.query("CREATE (:Role {name: 'manager'})-[:IS_A]->(:Role {name: 'staff'})")
    write("t", "t", roles=["staff", "guest"])
    assert (registry.authorized_tools("manager"), count(registry, "(:Role {name: 'staff'})")) == (["t"], 1)


def test_whatever_names_a_tool_follows_its_rename(registry, write):
    write("old")
    registry.query(
        f"""CREATE (:Tool {{name: 'by_stand_in', {ONE}}})-[:DEPENDS_ON]->(:Tool {{name: 'old'}}),
        (:Tool {{name: 'by_name', {ONE}, depends_on: 'old'}}),
        (:Tool {{name: 'by_list', {ONE}, supersedes: ['old']}}),
        (:Tool {{name: 'by_json', {ONE}, depends_on: '["by_name", "old"]'}}),
        (:Tool {{name: 'bystander', {ONE}, depends_on: 'by_name'}})"""
    )
    assert dependents(registry._store.stored(), "old") == ["by_json", "by_list", "by_name", "by_stand_in"]
    write("new", "old")
    assert {tool.name: tool.depends_on + tool.supersedes for tool in registry.tools()} == {
        "by_stand_in": ("new",),
        "by_name": ("new",),
        "by_list": ("new",),
        "by_json": ("by_name", "new"),
        "bystander": ("by_name",),
    }
    assert registry.catalog.findings == ()


def test_a_rename_takes_along_the_edges_to_a_twin_but_not_those_that_mean_a_rival(registry):
    registry.query(
        f"""CREATE (:Tool {{name: 'a', {ONE}}})-[:DEPENDS_ON]->(:Tool {{name: 'twin', {ONE}}}),
        (:Tool {{name: 'b', {ONE}}})-[:DEPENDS_ON]->(:Tool {{name: 'twin', {ONE}}}),
        (:Tool {{name: 'rival', cypher_query: 'RETURN 2 AS n'}}), (:Tool {{name: 'rival', cypher_query: 'RETURN 3'}}),
        (:Tool {{name: 'c', {ONE}, depends_on: 'rival'}})"""
    )
    for old in ("twin", "rival"):
        by_editor(registry, registry.authoring.open(old).config | {"name": f"new_{old}"}, old)
    assert [registry.tool(name).depends_on for name in "abc"] == [("new_twin",), ("new_twin",), ("rival",)]


def test_remove_names_the_tools_that_it_leaves_wanting(embedded_graph, open_registry):
    users = ({"name": name, "endpoint": "e", "depends_on": ["once"]} for name in ("left", "gone_too"))
    define(open_registry(embedded_graph), {"name": "base", "endpoint": "e", "aliases": ["once"]}, *users)
    assert "still name what was removed: left." in cli("remove", "base", "gone_too", "--graph", embedded_graph).stderr
