import graphforge
import pytest

from ontology_tools.backends.embedded.decode import decode_table
from ontology_tools.backends.values import Edge, Node, Path, Temporal


@pytest.fixture(scope="module")
def engine():
    engine = graphforge.GraphForge()
    engine.execute("CREATE (:B:A {k: 1, day: date('1969-12-31')})-[:R {w: [1, 2]}]->({k: 'x'})")
    return engine


def test_entities_have_only_their_own_properties(engine):
    (row,) = decode_table(engine.execute("MATCH p = (a)-[r]->(b) OPTIONAL MATCH (b)-->(c) RETURN p, a, r, b, c"))
    start, end = row["a"], row["b"]
    assert start == Node(start.id, ("A", "B"), {"k": 1, "day": Temporal("date", "1969-12-31")})
    assert end == Node(end.id, (), {"k": "x"})
    assert row["r"] == Edge(row["r"].id, "R", start.id, end.id, {"w": [1, 2]})
    assert (row["p"], row["c"]) == (Path([start, end], [row["r"]]), None)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("[1, 'a', true, null, [2.5, 'b'], {k: 1, j: 'x'}]", [1, "a", True, None, [2.5, "b"], {"k": 1, "j": "x"}]),
        ("[date('2020-01-02'), 1]", [Temporal("date", "2020-01-02"), 1]),
        ("localtime('10:00:00.123456789')", Temporal("localtime", "10:00:00.123456789")),
        (
            "datetime('2020-01-02T10:00[Europe/Paris]')",
            Temporal("datetime", "2020-01-02T10:00:00+01:00", "Europe/Paris"),
        ),
        ("duration('P1M2DT3.5S')", Temporal("duration", "P1M2DT3.5S")),
        ("{date: 1, time: 2, empty: {}}", {"date": 1, "time": 2, "empty": {}}),
        ("{date: 1, time: 2}", {"date": 1, "time": 2}),
    ],
)
def test_values_at_any_depth(engine, expression, value):
    assert decode_table(engine.execute(f"RETURN {expression} AS v")) == [{"v": value}]


def test_a_slice_of_a_batch(engine):
    (batch,) = engine.execute("UNWIND [1, 2, 3] AS i RETURN range(1, i) AS v").to_batches()
    assert decode_table(batch.slice(1, 1)) == [{"v": [1, 2]}]
