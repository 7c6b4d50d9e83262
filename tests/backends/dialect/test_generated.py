"""Seeded graphs and queries on both engines. DIALECT_SEEDS=100 hunts with more."""

import os

import pytest

from ontology_tools.errors import QueryError
from tests.backends.dialect.comparing import difference, outcome
from tests.backends.dialect.generate import Query, graph

QUERIES, WRITES = 40, 10


@pytest.mark.parametrize("seed", range(int(os.environ.get("DIALECT_SEEDS", "4"))))
def test_generated_queries_get_the_same_answer_or_none(engines, seed):
    engines.load(graph(seed))
    answered = 0
    for number in range(QUERIES + WRITES):
        query = Query(seed * 1000 + number, writes=number >= QUERIES)
        expected, found = (outcome(each, query.text, query.parameters) for each in (engines.neo4j, engines.embedded))
        if not isinstance(expected, QueryError) and not isinstance(found, QueryError):
            answered += 1
            assert not difference(engines.neo4j, query.text, query.parameters, expected, found), query.text
    assert answered > QUERIES / 2
