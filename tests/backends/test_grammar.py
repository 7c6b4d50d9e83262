"""The parser, its scopes and its limit, against Neo4j's own."""

from uuid import UUID

import pytest

from ontology_tools.errors import DefinitionError, QueryError
from ontology_tools.syntax.analysis import understand
from ontology_tools.syntax.effects import effects_of
from ontology_tools.syntax.nesting import NestingError
from tests.support.cypher_25 import require_cypher_25
from tests.support.nesting import KINDS, deepest_allowed, nested
from tests.support.statements import CYPHER_5, CYPHER_25
from tests.support.tools import define


@pytest.fixture
def neo4j(neo4j_graph, open_registry):
    return open_registry(neo4j_graph, allow_writes=True)


@pytest.fixture(params=[5, 25])
def version(request, neo4j):
    if request.param == 25:
        require_cypher_25(neo4j)
    return request.param


def add_indexes(neo4j):
    neo4j.query("CREATE INDEX FOR (a:Indexed) ON (a.k)")
    options = "{indexConfig: {`vector.dimensions`: 2, `vector.similarity_function`: 'cosine'}}"
    neo4j.query(f"CREATE VECTOR INDEX vectors FOR (a:Indexed) ON a.v OPTIONS {options}")
    neo4j.query("CALL db.awaitIndexes()")


def test_what_neo4j_takes_is_understood_and_writes_alike(neo4j, neo4j_driver, version):
    add_indexes(neo4j)
    with neo4j_driver.session() as session:
        for statement in CYPHER_5 + (CYPHER_25 if version == 25 else []):
            text = f"EXPLAIN CYPHER {version} {statement}"
            kind = session.run(text).consume().query_type
            assert understand(text), statement
            assert bool(effects_of(text).writes) == ("w" in kind), statement


# Each is put between `WITH 1 AS a` and the use of `a` that stands at its `?`.
SCOPES_5 = [
    "WITH 2 AS b RETURN ?",
    "WITH *, 2 AS b RETURN ?",
    "WITH 2 AS b ORDER BY ? RETURN b",
    "WITH 2 AS b WHERE ? > 0 RETURN b",
    "RETURN 2 AS b UNION RETURN ? AS b",
    "CALL { RETURN ? AS b } RETURN b",
    "CALL { WITH a RETURN ? AS b } RETURN b",
    "CALL { WITH * RETURN ? AS b } RETURN b",
    "CALL { WITH a WITH 2 AS c RETURN ? AS b } RETURN b",
    "CALL { WITH a RETURN 2 AS b UNION RETURN ? AS b } RETURN b",
    "CALL () { RETURN ? AS b } RETURN b",
    "CALL (a) { WITH 2 AS c RETURN ? AS b } RETURN b",
    "CALL (*) { RETURN 2 AS b UNION WITH 2 AS c RETURN ? AS b } RETURN b",
    "CALL (a) { CALL () { RETURN ? AS b } RETURN b } RETURN b",
    "RETURN COLLECT { WITH 2 AS c RETURN ? }",
    "WITH 2 AS b CALL () { WITH 3 AS a RETURN 4 AS c } RETURN ?",
    "WITH 2 AS b WHERE EXISTS { MATCH (n) } RETURN [a IN [1] | a], ?",
    "WITH 2 AS b WHERE EXISTS { MATCH (n) WITH n AS c RETURN c } RETURN reduce(a = 0, x IN [1] | ?)",
    "WITH 2 AS b FOREACH (a IN [1] | CREATE ()) RETURN ?",
    "WITH 2 AS b RETURN [(a)-->() | 1], ?",
]
SCOPES_25 = [
    "RETURN a NEXT RETURN ?",
    "RETURN 2 AS b NEXT RETURN ?",
    "FINISH NEXT RETURN ?",
    "RETURN a NEXT { WITH 2 AS b RETURN ? AS c }",
    "RETURN a NEXT WHEN true THEN WITH 2 AS b RETURN ? AS c",
    "RETURN a NEXT RETURN 1 AS c UNION RETURN ? AS c",
    "CALL (a) { RETURN 2 AS b NEXT RETURN ? AS c } RETURN c",
    "WITH 2 AS b LET a = 1, c = ? RETURN c",
]


def test_a_name_is_in_scope_where_it_is_on_neo4j(neo4j, version):
    for scope in SCOPES_5 + (SCOPES_25 if version == 25 else []):
        text = f"EXPLAIN CYPHER {version} WITH 1 AS a {scope.replace('?', 'a')}"
        if understand(text):
            assert neo4j.query(text).rows == []
        else:
            with pytest.raises(QueryError, match="`a` not defined"):
                neo4j.query(text)


@pytest.mark.parametrize("kind", KINDS)
def test_neo4j_answers_whatever_the_limit_on_nesting_lets_through(neo4j, version, kind):
    depth = deepest_allowed(kind)
    assert neo4j.query(f"EXPLAIN CYPHER {version} {nested(kind, depth)}").rows == []
    with pytest.raises(NestingError):
        neo4j.query(nested(kind, depth + 1))


def test_a_tool_that_is_not_understood_still_runs(neo4j):
    query = r"RETURN $x AS `caf\u00e9`"
    assert understand(query) is None
    define(neo4j, {"name": "t", "cypher_query": query})
    assert neo4j.run("t", {"x": "au lait"}).rows == [{"café": "au lait"}]


def test_a_write_in_a_branch_is_a_write(neo4j):
    require_cypher_25(neo4j)
    query = "CYPHER 25 MATCH (n:Task) CALL (n) { WHEN n.done THEN DELETE n ELSE SET n.late = true }"
    neo4j.query("CREATE (:Task {done: true}), (:Task {done: false})")
    with pytest.raises(DefinitionError, match=r"writes \(DELETE\)"):
        define(neo4j, {"name": "tidy", "cypher_query": query})
    define(neo4j, {"name": "tidy", "cypher_query": query, "writes": True})
    assert neo4j.tool("tidy").effects.destroys
    neo4j.run("tidy")
    assert neo4j.query("MATCH (n:Task) RETURN n.late AS late").rows == [{"late": True}]


def test_a_search_is_ranked(neo4j):
    require_cypher_25(neo4j)
    neo4j.query("CREATE (:Indexed {k: 1, v: [1.0, 0.0]}), (:Indexed {k: 2, v: [0.0, 1.0]})")
    add_indexes(neo4j)
    query = "CYPHER 25 MATCH (a:Indexed) SEARCH a IN (VECTOR INDEX vectors FOR [0.1, 0.9] LIMIT $n) RETURN a.k AS k"
    define(neo4j, {"name": "nearest", "cypher_query": query})
    result = neo4j.run("nearest", {"n": "1"})
    assert (result.rows, result.confidence) == ([{"k": 2}], "INFERRED")


def test_the_values_of_cypher_25(neo4j):
    require_cypher_25(neo4j)
    written = "550e8400-e29b-41d4-a716-446655440000"
    query = "CYPHER 25 RETURN {ids: [uuid($id)]} AS held, vector([1, 2], 2, INTEGER8) AS v, uuid() AS new"
    (row,) = neo4j.query(query, {"id": written}).rows
    assert UUID(row.pop("new")) != UUID(written)
    assert row == {"held": {"ids": [written]}, "v": [1, 2]}
