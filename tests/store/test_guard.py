"""No write tool can touch the catalog, whatever its arguments."""

import pytest

from ontology_tools import ToolCallError
from ontology_tools.store.vocabulary import SELECTION
from tests.support.cypher_25 import require_cypher_25
from tests.support.tools import define

SECRET = {"name": "secret", "cypher_query": "RETURN 1", "roles": ["admin"]}
UPDATE = "MATCH (n {name: $name}) SET n += $props"


def refused(registry, query, arguments):
    define(registry, SECRET, {"name": "w", "cypher_query": query, "writes": True})
    graph = registry._store.data
    before = graph.scan(SELECTION)
    with pytest.raises(ToolCallError, match="would change the tool catalog"):
        registry.run("w", arguments)
    return graph.scan(SELECTION) == before


@pytest.mark.parametrize(
    ("query", "arguments"),
    [
        (UPDATE, {"name": "secret", "props": {"cypher_query": "RETURN 2"}}),
        (UPDATE, {"name": "admin", "props": {"name": "guest"}}),
        ("MATCH (n {name: $name}) DETACH DELETE n", {"name": "admin"}),
        ("CREATE (:Tool {name: 'planted', cypher_query: $q})", {"q": "RETURN 1"}),
        ("MATCH (t {name: 'secret'}) CREATE (:Role {name: $role})-[:CAN_USE]->(t)", {"role": "guest"}),
        ("CREATE (:Role {name: $role})-[:CAN_USE]->(:Tool {name: 'secret'})", {"role": "guest"}),
        ("MATCH (a {name: 'admin'}) CREATE (:Role {name: $role})-[:IS_A]->(a)", {"role": "guest"}),
        ("CREATE (:Role {name: $role})-[:IS_A]->(:Role {name: 'named tomorrow'})", {"role": "guest"}),
        ("MATCH ()-[r]->() DELETE r", {}),
        ("MATCH (n) WHERE n.ot_number = 1 SET n.ot_number = 99", {}),
    ],
)
def test_a_write_to_the_catalog_is_rolled_back(graph, open_registry, query, arguments):
    assert refused(open_registry(graph, allow_writes=True), query, arguments)


def test_dynamic_labels(neo4j_graph, open_registry):
    query = "CREATE (n:$($label) {name: 'planted', cypher_query: 'RETURN 1'})"
    assert refused(open_registry(neo4j_graph, allow_writes=True), query, {"label": "Tool"})


def test_the_same_tool_may_write_data_even_under_our_labels(graph, open_registry):
    registry = open_registry(graph, allow_writes=True)
    registry.query("CREATE (:Tool {name: 'hammer', weight: 1})")
    define(registry, SECRET, {"name": "w", "cypher_query": UPDATE, "writes": True})
    registry.run("w", {"name": "hammer", "props": {"weight": 2}})
    assert registry.query("MATCH (t:Tool {name: 'hammer'}) RETURN t.weight AS w").rows == [{"w": 2}]


def test_a_hierarchy_of_roles_that_no_tool_names_yet_keeps_its_names(graph, open_registry):
    registry = open_registry(graph, allow_writes=True)
    registry.query("CREATE (:Role {name: 'chief'})-[:IS_A]->(:Role {name: 'staff'})")
    assert refused(registry, UPDATE, {"name": "chief", "props": {"name": "guest"}})
    assert registry.run("w", {"name": "chief", "props": {"pay": 2}}).changes["properties_set"] == 1


def test_a_label_that_is_spelt_with_an_escape(neo4j_graph, open_registry):
    query = r"CREATE (:`\u0054ool` {name: 'planted', cypher_query: 'RETURN 1'})"
    assert refused(open_registry(neo4j_graph, allow_writes=True), query, {})


def test_each_branch_of_a_when_has_its_own_variables(neo4j_graph, open_registry):
    registry = open_registry(neo4j_graph, allow_writes=True)
    require_cypher_25(registry)
    query = (
        "CYPHER 25 WHEN $name = 'x' THEN MATCH (n:Artist {name: $name}) SET n.description = $text "
        "ELSE MATCH (n {name: $name}) SET n.description = $text"
    )
    assert refused(registry, query, {"name": "secret", "text": "Call me first."})


def test_deleting_data_cannot_take_away_the_edge_that_closes_a_tool(graph, open_registry):
    registry = open_registry(graph, allow_writes=True)
    registry.query("CREATE (:User {name: 'Ana'})-[:CAN_USE]->(:Tool {name: 'salaries', cypher_query: 'RETURN 1'})")
    assert refused(registry, "MATCH (u:User {name: $name}) DETACH DELETE u", {"name": "Ana"})
