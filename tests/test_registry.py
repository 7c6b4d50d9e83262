import pytest

from ontology_tools import BackendError, ToolRegistry


def location(registry):
    with registry:
        return registry.query("RETURN 1").provenance["graph"]


def test_only_from_env_looks_at_the_environment(neo4j_graph, embedded_graph, monkeypatch):
    monkeypatch.setenv("NEO4J_URI", neo4j_graph)
    monkeypatch.setenv("NEO4J_DATABASE", "neo4j")
    assert location(ToolRegistry()) == ":memory:"
    assert location(ToolRegistry.from_env()) == f"{neo4j_graph} (database neo4j)"
    monkeypatch.setenv("ONTOLOGY_TOOLS_GRAPH", embedded_graph)
    assert location(ToolRegistry.from_env()) == embedded_graph
    assert location(ToolRegistry.from_env(graph=":memory:")) == ":memory:"


def test_the_catalog_from_the_environment(neo4j_graph, neo4j_server, monkeypatch, open_registry):
    open_registry(neo4j_graph).query("CREATE (:Tool {name: 't', cypher_query: 'RETURN 1'})")
    monkeypatch.delenv("NEO4J_PASSWORD")
    monkeypatch.setenv("ONTOLOGY_TOOLS_CATALOG", neo4j_graph)
    monkeypatch.setenv("ONTOLOGY_TOOLS_CATALOG_PASSWORD", neo4j_server.auth[1])
    with ToolRegistry.from_env(graph=":memory:") as registry:
        assert registry.run("t").provenance["graph"] == ":memory:"


def test_other_names_for_the_graph(embedded_graph):
    assert location(ToolRegistry(db=embedded_graph)) == location(ToolRegistry(db_path=embedded_graph)) == embedded_graph
    with pytest.raises(TypeError, match="one argument"):
        ToolRegistry(embedded_graph, db=embedded_graph)
    with pytest.raises(BackendError, match="not a graph"):
        ToolRegistry(42)


def test_a_view_that_is_given_only_a_context_is_not_the_owners(open_registry):
    caller = open_registry().narrowed(context={"sub": "c2"}).caller
    assert (caller.roles, caller.context) == (frozenset(), {"sub": "c2"})
