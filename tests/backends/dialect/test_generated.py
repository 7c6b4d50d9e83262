"""Seeded graphs and queries on both engines. DIALECT_SEEDS=100 hunts with more."""

import os
from functools import cache

import pytest

from ontology_tools.backends.embedded import dialect
from ontology_tools.backends.embedded.dialect import rules
from ontology_tools.errors import QueryError
from tests.backends.dialect.comparing import difference, outcome, whole_graph
from tests.backends.dialect.generate import Query, graph

SEEDS = range(int(os.environ.get("DIALECT_SEEDS", "4")))


def queries(seed, numbers, writes):
    return [Query(seed * 1000 + number, writes) for number in numbers]


@pytest.mark.parametrize("seed", SEEDS)
def test_generated_reads_get_the_same_answer_or_none(engines, seed):
    engines.load(graph(seed))
    compared = 0
    for query in queries(seed, range(40), writes=False):
        expected, found = (outcome(each, query.text, query.parameters) for each in (engines.neo4j, engines.embedded))
        if not isinstance(expected, QueryError) and not isinstance(found, QueryError):
            assert not difference(engines.neo4j, query.text, query.parameters, expected, found), query.text
            engines.embedded.check(query.text, query.parameters)  # what runs must also load
            compared += 1
    assert compared >= 25


def compare_writes(engines, seed):
    """Gives how many changed the graph. The embedded engine commits each, as it can show a change and then lose it."""
    script, changes = graph(seed), 0
    engines.load(script)
    untouched = whole_graph(engines.neo4j)
    for query in queries(seed, range(40, 65), writes=True):
        try:
            with engines.neo4j.transaction() as transaction:
                transaction.rollback()
                expected, expected_graph = transaction.run(query.text, query.parameters), whole_graph(transaction)
            found = engines.embedded.write(query.text, query.parameters)
        except QueryError:
            continue
        outcomes = (expected.rows, expected_graph), (found.rows, whole_graph(engines.embedded))
        assert not difference(engines.neo4j, query.text, query.parameters, *outcomes), query.text
        if query.writes == 1:  # a second may read what the first wrote, which docs/results.md excepts
            assert found.counts == expected.counts, query.text
        if expected_graph != untouched:
            changes += 1
            with engines.embedded.transaction() as transaction:
                transaction.run("MATCH (n) DETACH DELETE n")
                transaction.run(script)
    return changes


@pytest.mark.parametrize("seed", SEEDS)
def test_generated_writes_leave_the_same_graph_or_none(engines, seed):
    assert compare_writes(engines, seed) >= 4


def test_they_would_catch_a_reversed_merge(engines, monkeypatch):
    monkeypatch.setattr(rules, "RULES", [rule for rule in rules.RULES if rule is not rules.writes.merge_points_right])
    monkeypatch.setattr(dialect, "_remembered", cache(dialect._Source))
    with pytest.raises(AssertionError, match=r"(?s)MERGE \(\w+\)<-.*graph has"):
        for seed in range(4):
            compare_writes(engines, seed)
