"""A variable-length relationship that nothing leads up to."""

from contextlib import closing

import pytest

from ontology_tools.backends import open_backend
from ontology_tools.backends.embedded.dialect import Translated
from ontology_tools.errors import QueryError
from tests.backends.dialect.comparing import difference, outcome

# The engine fails only if it joins its tables in a certain order, which depends on their sizes.
GRAPH = "CREATE (:A {name: 'x'})-[:D]->(:B {name: 'y', v: [1]}), (:Port {port: 0})"
NOBODY = {"name": "nobody"}
QUERIES = [
    "MATCH (:A {name: $name})-[:D*]->(d) RETURN d.name",
    "MATCH (a:A {name: $name}) MATCH p = (a)-[r:D*0..]->()-[*]->(e) RETURN p, size(r), count(*)",
    "MATCH (a:A) OPTIONAL MATCH (a:Z)-[:D*]->(d) MATCH (a)-[:D*0..]->(e) RETURN d.name, e.name",
    "MATCH (a:A) RETURN [(a:Z)-[:D*]->(d) | d.name], COUNT { (a)-[*0..2]->() }",
    "MATCH (:A {name: $name})-[*]->() WITH count(*) AS n MATCH (:A)-[*0..]->(e) RETURN n, e.name",
    "MATCH (:A {name: $name})-[*]->(d) RETURN d.name AS n UNION MATCH (:A)-[*0..]->(e) RETURN e.name AS n",
    "MATCH (:A {name: $name})-[*]->(d) WITH count(d) AS n CREATE (:Count {n: n})",
]


@pytest.fixture(scope="module", params=["worker", "own engine"])
def embedded(request, engines):
    """The two plan differently, as a worker's engine counts one CPU."""
    engines.load(GRAPH)
    if request.param == "worker":
        yield engines.embedded
        return
    with closing(open_backend(pytest.importorskip("graphforge").GraphForge())) as own:
        own.write(GRAPH)
        yield own


@pytest.mark.parametrize("query", QUERIES)
def test_it_matches_nothing(engines, embedded, query):
    expected, found = (outcome(each, query, NOBODY) for each in (engines.neo4j, embedded))
    assert not isinstance(found, QueryError)
    assert not difference(engines.neo4j, query, NOBODY, expected, found)


def test_the_engine_still_fails_on_it(engines, monkeypatch):
    engines.load(GRAPH)
    monkeypatch.setattr(Translated, "mended_after", lambda *_: None)
    assert "start matches nothing" in str(outcome(engines.embedded, QUERIES[0], NOBODY))
