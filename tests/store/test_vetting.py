from ontology_tools.store import vetting
from tests.support.tools import define


def test_a_hand_edit_that_breaks_a_loaded_query_leaves_the_tool_out(registry):
    define(registry, {"name": "t", "cypher_query": "RETURN 1 AS one"})
    registry.query("MATCH (t:Tool) SET t.cypher_query = 'RETRUN 1'")
    assert (registry.offered(), registry.catalog.faulty) == ([], ["t"])


def test_the_engine_has_the_last_word_on_what_we_cannot_parse(neo4j_graph, open_registry, monkeypatch):
    monkeypatch.setattr(vetting, "_is_understood", lambda query: False)
    registry = open_registry(neo4j_graph)
    registry.query("CREATE (:Tool {name: 't', cypher_query: 'MATCH (n:N {k: $k}) SET n.v = 1', writes: true})")
    assert [tool.name for tool in registry.tools()] == ["t"]
