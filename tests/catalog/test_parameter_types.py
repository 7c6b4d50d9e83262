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
        ("RETURN date() - duration({days: $x})", {"type": "integer"}),
        ("WITH a AS a WHERE a = $x RETURN a", {"type": "string"}),
        ("RETURN $x.key", {"type": "map"}),
        ("RETURN '$y', $x // $z", {"type": "string"}),
        ("MATCH (m:Movie) WHERE m.unknown > $x RETURN m", {"type": "number or string"}),
    ],
)
def test_a_type_follows_from_use(query, declaration):
    assert {name: each.as_config() for name, each in infer_parameters(query, SAMPLE).items()} == {"x": declaration}
