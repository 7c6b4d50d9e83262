import pytest

from tests.support.tools import ART, SHOP, define


@pytest.mark.parametrize("library", [ART, SHOP], ids=["art", "shop"])
def test_the_sample_libraries_pass(graph, open_registry, library):
    registry = open_registry(graph, allow_writes=True)
    assert registry.load(library).notes == []
    assert all(tool.tests for tool in registry.tools(deprecated=True))
    assert registry.check(portable=True) == registry.check() == []  # twice, since a write's test must leave no trace


def test_what_the_data_does_not_have(graph, open_registry):
    registry = open_registry(graph, bind={"tenant": "org"})
    registry.query("CREATE (:Person {name: 'a', org: 'o'})-[:ACTED_IN {role: 'r'}]->(:Movie {released: 1999})")
    cases = {
        "MATCH (m:Movies) RETURN m": "No node has the label :Movies. Did you mean 'Movie'?",
        "MATCH (:Person)-[:ACTS_IN]->(m) RETURN m": "No relationship has the type :ACTS_IN. Did you mean 'ACTED_IN'?",
        "MATCH (m:Movie)-[:ACTED_IN]->(:Person) RETURN m": "the other direction: (:Person)-[:ACTED_IN]->(:Movie)",
        "MATCH (m:Movie) RETURN m.releases": "No :Movie has the property `releases`. Did you mean 'released'?",
        "MATCH ()-[r:ACTED_IN]->() RETURN r.roles": "No :ACTED_IN has the property `roles`",
        "MATCH (n) RETURN n": "(n) has no label, so it can match catalog nodes",
        "RETURN $x AS x": "Declare it: parameters: {x: {type: string}}",
    }
    tools = [{"name": f"t{n}", "cypher_query": query} for n, query in enumerate(cases)]
    typed = {"cypher_query": "MATCH (m:Movie {released: $y}) RETURN m", "parameters": {"y": "string"}}
    scoped = {"name": "scoped", "cypher_query": "MATCH (p:Person {org: $tenant})-[:ACTED_IN]->(m) RETURN m"}
    define(registry, *tools, {"name": f"t{len(cases)}"} | typed, scoped)
    findings = registry.check()
    unscoped = [each.tool for each in findings if "does not use $tenant" in each.message]
    others = [each for each in findings if "does not use $tenant" not in each.message]
    assert unscoped == [each.tool for each in others] == [f"t{n}" for n in range(len(cases) + 1)]
    for finding, words in zip(others, [*cases.values(), "declared as string"], strict=True):
        assert (finding.severity, words in finding.message) == ("warning", True), finding


@pytest.mark.parametrize(
    ("ending", "test", "passes"),
    [
        ("", {"rows": [{"i": 2}, {"i": 1}]}, True),
        (" ORDER BY i", {"rows": [{"i": 2}, {"i": 1}]}, False),
        ("", {"rows": [{"i": 1}]}, False),
        ("", {"rows": [{"i": True}, {"i": 2}]}, False),
        ("", {"min_rows": 3}, False),
        ("", {"error": "anything"}, False),
        ("", {"arguments": {"x": 1}, "error": "no argument"}, True),
        ("", {"arguments": {"x": 1}, "error": "other words"}, False),
    ],
)
def test_a_tools_own_tests(open_registry, ending, test, passes):
    registry = open_registry(catalog=":memory:")
    define(registry, {"name": "t", "cypher_query": f"UNWIND [1, 2] AS i RETURN i{ending}", "tests": [test]})
    assert [finding.severity for finding in registry.check()] == ([] if passes else ["error"])


def test_a_write_tools_tests_are_skipped_while_writes_are_off(open_registry):
    registry = open_registry()
    define(registry, {"name": "t", "cypher_query": "CREATE (:N)", "writes": True, "tests": [{"min_rows": 1}]})
    assert [(each.severity, "--allow-writes" in each.message) for each in registry.check()] == [("note", True)]


def test_a_tool_node_with_a_misspelt_query(registry):
    registry.query("CREATE (:Tool {name: 'meant', cypher: 'RETURN 1'}), (:Tool {name: 'hammer'})")
    assert [(each.tool, "`cypher_query`" in each.message) for each in registry.check()] == [("meant", True)]


def test_portable(neo4j_graph, open_registry):
    registry = open_registry(neo4j_graph)
    define(registry, {"name": "t", "cypher_query": "RETURN point({x: 1, y: 2}) AS p"})
    assert registry.check() == []
    assert "would not run on the embedded engine" in registry.check(portable=True)[0].message
