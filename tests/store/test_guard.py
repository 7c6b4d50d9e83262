"""No write tool can touch the catalog, whatever its arguments."""

import pytest

from ontology_tools import ToolCallError
from ontology_tools.store.reach import labels_reached
from ontology_tools.store.vocabulary import SELECTION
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


@pytest.mark.parametrize(
    ("query", "may"),
    [
        ("MATCH (a:A {k: $k}), (b:B) CREATE (a)-[:R]->(b) SET a += $props", False),
        ("MATCH (a:A)-->(b) SET b.x = 1", True),
        ("MATCH (a:A) WITH 1 AS one MATCH (a) SET a.x = 1", True),
        ("MATCH (a:!A) SET a.x = 1", True),
        ("MATCH (a:A|%) SET a.x = 1", True),
        ("MATCH (a:(A|!B)) SET a.x = 1", True),
        ("MATCH p = (:A)-[*]-(:A) FOREACH (n IN nodes(p) | SET n.x = 1)", True),
        ("MATCH p = ANY SHORTEST (n) SET n.x = 1", True),
        ("MATCH (a:A) ((x)) SET x.x = 1", True),
        ("MATCH (a:A) SET a:`Tool`", True),
    ],
)
def test_only_a_provably_harmless_write_goes_unwatched(query, may):
    assert (labels_reached(query) is None) is may
