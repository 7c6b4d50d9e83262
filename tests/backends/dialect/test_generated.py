"""Seeded graphs and queries on both engines. DIALECT_SEEDS=100 hunts with more."""

import os

import pytest

from ontology_tools.errors import QueryError
from tests.backends.dialect.comparing import difference, outcome, whole_graph
from tests.backends.dialect.generate import Query, graph


@pytest.mark.parametrize("seed", range(int(os.environ.get("DIALECT_SEEDS", "4"))))
@pytest.mark.parametrize(
    ("writes", "numbers", "least"), [(False, range(40), 25), (True, range(40, 65), 4)], ids=["reads", "writes"]
)
def test_generated_queries_get_the_same_answer_or_none(engines, seed, writes, numbers, least):
    engines.load(graph(seed))
    untouched = whole_graph(engines.neo4j)
    compared = 0
    for number in numbers:
        query = Query(seed * 1000 + number, writes)
        expected, found = (outcome(each, query.text, query.parameters) for each in (engines.neo4j, engines.embedded))
        if not isinstance(expected, QueryError) and not isinstance(found, QueryError):
            assert not difference(engines.neo4j, query.text, query.parameters, expected, found), query.text
            compared += not writes or expected[1] != untouched  # a write that changes nothing shows little
    assert compared >= least
