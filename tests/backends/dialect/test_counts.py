"""What a write says that it did, on both engines."""

import pytest

GRAPH = "CREATE (:A {k: 1, x: 1})-[:R {w: 1}]->(:B {k: 2, y: 1}), (:B {k: 3, x: 5, created_at: 1})"
GIVEN = {
    "none": None,
    "map": {"x": 1, "y": None},
    "rows": [{"k": 1, "x": 1}, {"k": 9, "x": 2}, {"k": 9, "x": 2}],
    "uneven": [{"k": 2, "y": 1}, {"k": 3, "x": None}, {"k": 8}],
}
WRITES = [
    "MATCH (a:A) SET a.x = 1",
    "MATCH (a:A) SET a.x = a.x RETURN a.x",
    "MATCH (a:Absent) SET a.x = 1",
    "MATCH (a:A) SET a.x = 2 SET a.x = 1",
    "UNWIND [1, 2, 3] AS i MATCH (a:A) SET a.x = i",
    "MATCH (n) SET n.x = $none",
    "MATCH (n) SET n.y = n.x",
    "MATCH (n) SET n.x = $none, n.k = n.k",
    "MATCH (n) SET n.created_at = null, n.k = n.k",
    "MATCH (n) SET n.x = coalesce(n.x, 0), n:A",
    "UNWIND [1, 2] AS i MATCH (n) REMOVE n.x, n.y, n:A",
    "MATCH (n) SET n += $map",
    "MATCH (n:B) SET n = $map",
    "MATCH (a:A) WITH a, {x: a.x, k: 1} AS map SET a += map",
    "MATCH (a:A), (b {k: 3}) SET b += a",
    "MATCH (a:A), (b {k: 3}) SET b = properties(a)",
    "MATCH (a) OPTIONAL MATCH (a)-[r]->(b) SET b.k = 2, r.w = 1",
    "MATCH (n) WITH n ORDER BY n.k LIMIT 2 SET n.k = n.k WITH n WHERE n.k > 1 SET n.y = 1",
    "CREATE (n:N {k: 1, x: $none}) SET n.k = 2, n.y = 3",
    "MATCH (n) CREATE (n)-[r:S {w: n.x}]->(:N {k: n.k}) SET n.k = n.k",
    "MERGE (n:A {k: 1}) SET n.x = 1 RETURN n",
    "MERGE (n:A {k: 1}) SET n.x = n.x, n.y = coalesce(n.y, 0) + 1",
    "MERGE (n:A {k: 1}) ON CREATE SET n.y = 1, n.x = 1 ON MATCH SET n.x = n.x",
    "MERGE (n:A {k: 9}) ON CREATE SET n.y = 1, n.x = 1 ON MATCH SET n.x = 1",
    "UNWIND $rows AS row MERGE (n:A {k: row.k}) ON CREATE SET n.y = 1, n.x = 1 ON MATCH SET n.x = row.x",
    "UNWIND $rows AS row MERGE (n:A {k: row.k}) SET n += row RETURN count(*)",
    "UNWIND $uneven AS row MERGE (n:B {k: row.k}) SET n += row",
    "UNWIND $uneven AS row MATCH (n:B {k: row.k}) SET n += row",
    "MATCH (a:A), (b:B) MERGE (b)<-[r:R]-(a) ON CREATE SET r.w = 2, r.k = 1 ON MATCH SET r.w = 1",
    "MERGE (a:A {k: 1}) MERGE (b:B {k: 7}) MERGE (a)-[r:R]->(b) SET r.w = 1, a.x = 1",
    "MERGE (a:A {k: 1}) ON MATCH SET a.x = 1 CREATE (:A {k: 5})",
    "CREATE (n:N) WITH n MATCH (a:A) SET a.x = 1",
    "MATCH (a:A) DETACH DELETE a",
    "MATCH (a)-[r]->() DELETE r SET a.x = 1",
]


@pytest.fixture(scope="module")
def loaded(engines):
    engines.load(GRAPH)
    return engines


def counts_of(backend, query):
    with backend.transaction() as transaction:
        transaction.rollback()
        return transaction.run(query, GIVEN).counts


@pytest.mark.parametrize("query", WRITES)
def test_the_engines_count_alike(loaded, query):
    assert counts_of(loaded.embedded, query) == counts_of(loaded.neo4j, query)


def test_a_long_statement_counts_what_differs(loaded):
    query = "MATCH (a:A) SET a.y = 1 " + "SET a.x = 1 " * 70
    assert counts_of(loaded.embedded, query).properties_set == 1
