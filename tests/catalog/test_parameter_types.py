import pytest

from ontology_tools.catalog.parameter_types import infer_parameters
from ontology_tools.catalog.schema import Schema

SAMPLE = Schema(
    labels={"Movie": {"released": frozenset({"integer"}), "score": frozenset({"integer", "float"})}},
    types={"RATED": {"on": frozenset({"date"})}},
)


@pytest.mark.parametrize(
    ("query", "declaration"),
    [
        ("RETURN 1 LIMIT $x", {"type": "integer"}),
        ("UNWIND $x AS i RETURN i", {"type": "list"}),
        ("MATCH (m:Movie) WHERE m.released IN $x RETURN m", {"type": "list", "items": "integer"}),
        ("MATCH (m:Movie) WHERE m.released > $x RETURN m", {"type": "integer"}),
        ("MATCH (m:Movie) WHERE $x <= m.score RETURN m", {"type": "float"}),
        ("MATCH (m:Movie {released: $x}) RETURN m", {"type": "integer"}),
        ("MATCH (m) WHERE m.released = $x RETURN m", {"type": "integer"}),
        ("MATCH ()-[r:RATED]->() WHERE r.on < $x RETURN r", {"type": "date"}),
        ("MATCH (m:Movie) WHERE $x IS NULL OR m.released = $x RETURN m", {"type": "integer", "required": False}),
        ("MATCH (m:Movie) WHERE size(m.title) > $x RETURN m", {"type": "integer"}),
        ("MATCH (m:Movie) WHERE m.title STARTS WITH $x RETURN m", {"type": "string"}),
        ("MATCH (m:Movie) WITH m.a AS a, count(m) AS n WHERE n = $x RETURN a", {"type": "integer"}),
        ("MATCH (m:Movie) WITH m AS film WHERE film.released = $x RETURN film", {"type": "integer"}),
        ("MATCH ()-[r:RATED]->() WHERE r.on.year = $x RETURN r", {"type": "integer"}),
        ("MATCH (m:Movie) WHERE date(m.at) = $x RETURN m", {"type": "date"}),
        ("MATCH (m:Movie) WHERE coalesce(m.released, 0) = $x RETURN m", {"type": "integer"}),
        ("MATCH (m:Movie) WHERE m.score = coalesce($x, m.score) RETURN m", {"type": "float", "required": False}),
        ("RETURN 1 LIMIT coalesce($x, 10)", {"type": "integer", "required": False}),
        ("MATCH (m:Movie) SET m.released = m.released + $x", {"type": "integer"}),
        ("MATCH (m:Movie) SET m = $x", {"type": "map"}),
        ("MATCH (m:Movie) WHERE $x OR m.released > 1 RETURN m", {"type": "boolean"}),
        ("RETURN point({latitude: $x, longitude: 0})", {"type": "float"}),
        ("RETURN point({x: 1, y: 2, srid: $x})", {"type": "integer"}),
        ("RETURN date() - duration({days: $x})", {"type": "integer"}),
        ("WITH a AS a WHERE a = $x RETURN a", {"type": "string"}),
        ("MATCH (m:Movie) WHERE 1990 < $x <= m.released RETURN m", {"type": "integer"}),
        ("MATCH (m:Movie) WHERE m.released * 1.0 / m.released > $x RETURN m", {"type": "float"}),
        ("MATCH (m:Movie) WHERE COUNT { (m)--() } > $x RETURN m", {"type": "integer"}),
        ("MATCH (m:Movie) WITH collect(m) AS l UNWIND l AS f FILTER f.released = $x RETURN f", {"type": "integer"}),
        ("MATCH (m:Movie) UNWIND split(m.title, ' ') AS w WITH w WHERE w = $x RETURN w", {"type": "string"}),
        ("MATCH (m:Movie) WHERE ($x IS NULL) OR m.released = $x RETURN m", {"type": "integer", "required": False}),
        ("MATCH (m:Movie) WHERE m.title IN coalesce($x, []) RETURN m", {"type": "list", "required": False}),
        ("WHEN $x IS NULL THEN RETURN 1 AS a ELSE RETURN 2 AS a LIMIT $x", {"type": "integer", "required": False}),
        ("RETURN CASE WHEN $x THEN 1 END", {"type": "boolean"}),
        ("RETURN range(1, $x)", {"type": "integer"}),
        ("RETURN 1 SKIP ($x - 1) * 10", {"type": "integer"}),
        ("CREATE (:Movie $x)", {"type": "map"}),
        ("CREATE (:Movie {released: -$x})", {"type": "integer"}),
        ("SHOW INDEXES YIELD name RETURN name LIMIT $x", {"type": "integer"}),
        ("MATCH (n:$all($x)) RETURN n", {"type": "string"}),
        ("FROBNICATE $x", {"type": "string"}),
        ("RETURN $x.key", {"type": "map"}),
        ("RETURN '$y', $x // $z", {"type": "string"}),
        ("MATCH (m:Movie) WHERE m.unknown > $x RETURN m", {"type": "number or string"}),
    ],
)
def test_a_type_follows_from_use(query, declaration):
    assert {name: each.as_config() for name, each in infer_parameters(query, SAMPLE).items()} == {"x": declaration}


@pytest.mark.parametrize("between", ["RETURN 1 AS one UNION", "WITH 1 AS one", "RETURN 1 AS one NEXT"])
def test_a_name_that_is_used_again_is_another_variable(between):
    sample = Schema({"Film": {"made": frozenset({"integer"})}, "Song": {"made": frozenset({"date"})}})
    query = f"MATCH (n:Film {{made: $a}}) {between} MATCH (n:Song) WHERE n.made = $b RETURN 1 AS one"
    assert [each.type for each in infer_parameters(query, sample).values()] == ["integer", "date"]


def test_a_long_run_of_aliases_is_followed():
    aliases = "WITH collect(m) AS l, max(n) AS n UNWIND l AS m " * 2000
    query = f"MATCH (m:Movie) WITH m, m.score AS n {aliases} RETURN m.released = $a, n = $b"
    assert [each.type for each in infer_parameters(query, SAMPLE).values()] == ["integer", "float"]
