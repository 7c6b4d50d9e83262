import neo4j
import pytest
from neo4j.exceptions import Neo4jError

from ontology_tools import BackendError, ToolRegistry
from ontology_tools.backends.neo4j.backend import Neo4jBackend
from tests.support.tools import ROOT, SHOP

EVERY_KEY = ROOT / "tests" / "releases" / "every_key.yaml"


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


def test_a_user_who_may_not_make_constraints_is_told_what_to_do(neo4j_graph, open_registry, monkeypatch):
    """Community Edition has no roles, so its driver is made to answer as Enterprise does for `publisher`."""

    def run_as_publisher(session, query, *more):
        if "CREATE CONSTRAINT" in str(query):
            raise Neo4jError._hydrate_neo4j(code="Neo.ClientError.Security.Forbidden", message="Not allowed.")
        return run(session, query, *more)

    registry, run = open_registry(neo4j_graph), neo4j.Session.run
    with monkeypatch.context() as patch:
        patch.setattr(neo4j.Session, "run", run_as_publisher)
        with pytest.raises(BackendError, match="admin run `ontology-tools migrate` once"):
            registry.load(SHOP / "roles.yaml")
    registry.migrate()
    monkeypatch.setattr(neo4j.Session, "run", run_as_publisher)
    assert registry.load(SHOP).added


def test_after_migrate_a_load_makes_no_name_that_an_editor_could_not(neo4j_graph, open_registry, monkeypatch):
    def noting(backend, query, parameters=None, *bounds):
        made.update((parameters or {}).get("names", ()))
        return write(backend, query, parameters, *bounds)

    registry, made, write = open_registry(neo4j_graph), set(), Neo4jBackend.write
    with monkeypatch.context() as patch:
        patch.setattr(Neo4jBackend, "write", noting)
        registry.migrate()
    registry.load(EVERY_KEY)
    used = (
        "MATCH (n) OPTIONAL MATCH (n)-[r]->() RETURN labels(n) + keys(n) + coalesce([type(r)] + keys(r), []) AS names"
    )
    assert {name for row in registry.query(used).rows for name in row["names"]} <= made
