import pytest

from ontology_tools import DefinitionError
from ontology_tools.operations.engine_check import EngineCheck
from tests.support.tools import define


@pytest.mark.parametrize(
    ("form", "good", "bad"),
    [
        ("RETURN duration({}) AS x", "'P1D'", "'1 day'"),
        ("MATCH (n:A) WHERE n.at > date() - duration({}) RETURN n", "'P1D'", "'1 day'"),
        ("RETURN round(1.5, {}) AS x", "2", "99"),
        ("MATCH (n:A) WHERE n.k = {} RETURN n", "7", "007"),
        ("RETURN 1, {}", "2", "1"),
        ("MATCH (n:A) RETURN DISTINCT n.k > 1 AS big ORDER BY n.k > {}", "1", "2"),
    ],
)
def test_a_verdict_that_depends_on_a_literal_does_not_depend_on_order(embedded, form, good, bad):
    first, second = ({"name": name, "cypher_query": form.format(value)} for name, value in (("a", good), ("b", bad)))
    define(embedded, first)
    with pytest.raises(DefinitionError, match="'b'"):
        define(embedded, first | {"name": "c"}, second)


@pytest.mark.parametrize(
    ("form", "plans"),
    [
        ("MATCH (n:A {{name: 'n{0}'}}) WHERE n.k > {0} OR n.j IN [{0}] RETURN n, {0} AS report LIMIT {0}", 1),
        ("MERGE (n:A {{k: {0}}}) SET n.name = 'n{0}', n += {{tags: ['t{0}']}}", 1),
        ("MATCH (n:A) WHERE n.k > {0} RETURN round(n.x, {1})", 2),
        ("FROBNICATE {0}", 50),
    ],
)
def test_queries_that_differ_only_in_data_are_planned_once(form, plans):
    planned = []
    check = EngineCheck(lambda query, _: planned.append(query))
    assert not any(check.of_statement(form.format(number, 1 + number % 2), {}) for number in range(1, 51))
    assert len(planned) == plans
