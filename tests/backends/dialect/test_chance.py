"""Random values, which cannot be compared with Neo4j's."""

import uuid
from contextlib import closing

import pytest

from ontology_tools.backends import open_backend


@pytest.fixture(scope="module")
def embedded():
    with closing(open_backend(":memory:")) as backend:
        backend.write("CREATE (:A {k: 'a'}), (:A {k: 'b'})")
        yield backend


def values_stored_by(embedded, statement, times=1):
    with embedded.transaction() as transaction:
        transaction.rollback()
        for _ in range(times):
            transaction.run(statement)
        rows = transaction.run("MATCH (n) RETURN [n.x, n.y] AS values").rows
    return [value for row in rows for value in row["values"] if value is not None]


@pytest.mark.parametrize(
    ("statement", "count"),
    [
        ("CREATE ({x: randomUUID(), y: randomUUID()}) CREATE (n) SET n.x = randomUUID()", 6),
        ("UNWIND range(1, 50) AS i CREATE ({x: randomUUID(), y: randomUUID()})", 200),
        ("UNWIND [{id: randomUUID()}, {id: randomUUID()}] AS row CREATE ({x: row.id})", 4),
        ("UNWIND [i IN [1, 2] | randomUUID()] AS id CREATE ({x: id})", 4),
        ("MATCH (a:A) SET a.x = toString(coalesce(a.x, randomUUID()))", 2),
        ("UNWIND [1, 2, 1] AS i MERGE (n:B {i: i}) ON CREATE SET n.x = randomUUID()", 2),
        ("MERGE (a:A) SET a.x = randomUUID()", 2),
        ("CREATE (o) WITH o MATCH (a:A) SET a.x = randomUUID()", 2),
        ("CREATE (o) WITH o MATCH (a:A {k: 'a'}) CREATE (a)-[:R]->({x: randomUUID()})", 2),
    ],
)
def test_every_uuid_is_new(embedded, statement, count):
    stored = values_stored_by(embedded, statement, times=2)
    assert len(set(stored)) == count
    assert [str(uuid.UUID(each, version=4)) for each in stored] == stored


def test_a_named_uuid_keeps_its_value(embedded):
    rows = embedded.run(
        "MATCH (a:A) WITH a, randomUUID() AS id UNWIND [1, 2] AS i RETURN id, toLower(id) AS again"
    ).rows
    assert len({value for row in rows for value in row.values()}) == 2


def test_each_call_of_rand_is_its_own(embedded):
    assert len(set(values_stored_by(embedded, "MATCH (a:A) SET a.x = rand(), a.y = rand()"))) == 4
    rows = embedded.run("MATCH (a:A) RETURN [i IN [1, 2] | toFloat(size(a.k)) * rand()] AS values").rows
    assert len({value for row in rows for value in row["values"]}) == 4
