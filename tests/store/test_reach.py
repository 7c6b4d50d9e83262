"""The guard's shortcut: a write that goes unwatched must be one that could not have changed the catalog."""

import os
from collections import Counter
from contextlib import closing, suppress

import pytest

from ontology_tools.backends import open_backend
from ontology_tools.errors import QueryError
from ontology_tools.store.guard import is_harmless
from ontology_tools.store.reach import labels_reached
from ontology_tools.store.stored import StoredCatalog
from tests.store.random_writes import GRAPH, PARAMETERS, random_write
from tests.support.cypher_25 import require_cypher_25

WRITES = int(os.environ.get("GUARD_WRITES", "300"))


@pytest.mark.parametrize(
    ("query", "labels"),
    [
        ("MATCH (a:A {k: $k}) SET a.x = $x, a += $props, a[$key] = 1, a:C REMOVE a.y", {"A"}),
        ("MATCH (a:A)-->(b), (t:Tool) WITH a AS c, count(b) AS n WHERE n > 1 SET c.n = n", {"A"}),
        ("UNWIND $rows AS row MERGE (a:A {k: row.k}) ON CREATE SET a.n = 1 WITH a MERGE (a)-[:R]->(:B)", {"A"}),
        ("MATCH (a:A|B) CALL (a) { DELETE a }", {"A", "B"}),
        ("MATCH (:A)-[r]->(:B) DELETE r", {"A", "B"}),
        ("MATCH (a:A), (b:B) MERGE (a)-[:REQUIRES]->(b)", {"A", "B"}),
        ("MATCH ()-[r:R]->() SET r.w = 1", set()),
        ("MATCH (a), (b) CREATE (a)-[:R]->(b), (c:C) SET c.x = 1", set()),
        ("MATCH (t:Tool) RETURN t", set()),
    ],
)
def test_everyday_writes_have_a_proof(query, labels):
    assert labels_reached(query) == labels


@pytest.mark.parametrize(
    "query",
    [
        "MATCH (a:A)-->(b) SET b.x = 1",
        "MATCH (a:A)-[r]-() DELETE r",
        "MATCH (a:A), (b) CREATE (a)-[:CAN_USE]->(b)",
        "MATCH (a:A) DETACH DELETE a",
        "MATCH (a:A) WITH 1 AS one MATCH (a) SET a.x = 1",
        "MATCH (a:A) CALL (a) { WITH 1 AS one CALL { WITH * MATCH (a) SET a.x = 1 } }",
        "MATCH (a) OPTIONAL MATCH (a:A) SET a.x = 1",
        "MATCH (a:!A) SET a.x = 1",
        "MATCH (a:A|%) SET a.x = 1",
        "MATCH (a:(A|!B)) SET a.x = 1",
        "MATCH p = (:A)-[*]-(:A) FOREACH (n IN nodes(p) | SET n.x = 1)",
        "MATCH p = (:A)-->(:A) DELETE p",
        "MATCH (:A)-[r]-+(:A) DELETE r",
        "MATCH p = ANY SHORTEST (n) SET n.x = 1",
        "MATCH (a:A) ((x)) SET x.x = 1",
        "MATCH (a:A) SET a:`Tool`",
        "MATCH (a:A) SET a:$($label)",
        "MATCH (a:A$b) SET a.x = 1",
        "MATCH (a:A) CALL db.create.setNodeVectorProperty(a, 'v', $v)",
        "MATCH (a:A) SET a.x = my.plugin()",
        "MATCH (a:A) CALL (a) { SET a.x = 1 } IN TRANSACTIONS",
        "MATCH (a:A) FROBNICATE a",
        "DROP INDEX i",
    ],
)
def test_these_have_none(query):
    assert labels_reached(query) is None


def trial(backend, query, catalog):
    """Whether it took the shortcut, and whether it changed the catalog. It is rolled back, unless it did both."""
    with backend.transaction() as transaction:
        took_shortcut = is_harmless(query, transaction)
        transaction.run(query, PARAMETERS)
        changed = StoredCatalog.read(transaction).content() != catalog
        if not (took_shortcut and changed):  # Neo4j refuses a DELETE of a linked node only when it commits
            transaction.rollback()
    return took_shortcut, changed


def hold_shortcut_against_comparison(backend, language):
    backend.write(GRAPH)
    catalog = StoredCatalog.read(backend).content()
    outcomes = Counter()
    for seed in range(WRITES):
        query = random_write(seed, language)
        with suppress(QueryError):
            took_shortcut, changed = trial(backend, query, catalog)
            assert not (took_shortcut and changed), query
            outcomes.update(shortcuts=took_shortcut, changes=changed)
    assert outcomes["shortcuts"] > WRITES / 10 and outcomes["changes"] > WRITES / 10


def test_no_random_write_slips_through(backend):
    hold_shortcut_against_comparison(backend, 5 if backend.engine == "neo4j" else 0)


def test_nor_does_one_in_cypher_25(neo4j_graph, open_registry):
    require_cypher_25(open_registry(neo4j_graph))
    with closing(open_backend(neo4j_graph)) as backend:
        hold_shortcut_against_comparison(backend, 25)
