import pytest

from ontology_tools import BackendError, ToolRegistry


def test_migrations_run_once(registry):
    assert registry.migrate(dry_run=True) == registry.migrate() == ["0001_bookkeeping"]
    assert registry.migrate() == []


def test_a_newer_format_is_refused(registry, graph):
    registry.query("CREATE (:OntologyToolsMigration {ot_number: 999})")
    with pytest.raises(BackendError, match=r"format 999.*Upgrade"):
        ToolRegistry(graph)


def test_constraints_bind_only_our_own_labels(neo4j_graph, open_registry):
    registry = open_registry(neo4j_graph)
    registry.migrate()
    bound = {row["labelsOrTypes"][0] for row in registry.query("SHOW CONSTRAINTS YIELD labelsOrTypes").rows}
    assert bound == {"OntologyToolsMigration", "OntologyToolsScript"}
