import pytest

from ontology_tools.backends import open_backend
from ontology_tools.backends.protocol import Bounds
from ontology_tools.errors import QueryError
from tests.backends.support import count

SOON = Bounds(timeout=20)


@pytest.fixture(scope="module")
def large():
    """The engine's own MERGE takes minutes here."""
    backend = open_backend(":memory:")
    backend.write("UNWIND range(1, 30000) AS i CREATE (:Big {id: i})")
    yield backend
    backend.close()


@pytest.mark.parametrize(
    ("query", "parameters"),
    [
        ("UNWIND range(1, 200) AS i MERGE (:Big {id: i})", {}),
        ("MATCH (b:Big) MERGE (:Fresh {id: b.id})", {}),
        ("CREATE (a:Fresh) WITH a UNWIND $ids AS id MERGE (:Big {id: id})", {"ids": [1, 2]}),
    ],
)
def test_a_merge_that_would_take_minutes_is_refused(large, query, parameters):
    with pytest.raises(QueryError, match=r"would take about .* Use CREATE"):
        large.write(query, parameters, SOON)


def test_an_opening_merge_works_at_any_size(large):
    upsert = "MERGE (b:Big {id: $id}) ON CREATE SET b.how = 'made' ON MATCH SET b.how = 'found' RETURN b.how AS how"
    with large.transaction(SOON) as transaction:
        transaction.run("MERGE (:Big {id: 7})")
        assert [transaction.run(upsert, {"id": -1}).rows for _ in range(2)] == [[{"how": "made"}], [{"how": "found"}]]
        transaction.run("MERGE (b:Big {id: -2}) MERGE (t:Tag {name: 't'}) MERGE (b)-[:HAS]->(t)")
        assert count(transaction) == 30003
        transaction.rollback()


def test_relationships_and_small_labels_merge_as_usual(large):
    with large.transaction(SOON) as transaction:
        for _ in range(2):
            transaction.run("MATCH (b:Big) WHERE b.id <= 20 MERGE (t:Tag {name: 't'}) MERGE (b)-[:HAS]->(t)")
        assert transaction.run("MATCH (:Big)-[:HAS]->(:Tag) RETURN count(*) AS n").rows == [{"n": 20}]
        transaction.rollback()
