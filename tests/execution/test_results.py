import datetime as dt
import json

import pytest

from ontology_tools import Result
from tests.support.tools import define


def value_of(registry, expression):
    (row,) = registry.query(f"RETURN {expression} AS v").rows
    return json.loads(json.dumps(row["v"], allow_nan=False))


def test_dates_are_iso_at_any_depth(registry):
    day = "date('2025-09-04')"
    registry.query(f"CREATE (:Event {{day: {day}}})")
    assert value_of(registry, day) == "2025-09-04"
    assert value_of(registry, f"{{days: [{day}]}}") == {"days": ["2025-09-04"]}
    node = {"labels": ["Event"], "properties": {"day": "2025-09-04"}}
    assert registry.query("MATCH (e:Event) RETURN e").rows == [{"e": node}]
    assert registry.query("RETURN $d AS d", {"d": dt.date(2025, 9, 4)}).rows == [{"d": "2025-09-04"}]


def test_other_values_are_valid_json(registry):
    assert value_of(registry, "datetime('2025-09-04T10:00:00.5+02:00')") == "2025-09-04T10:00:00.5+02:00"
    assert value_of(registry, "duration('P1Y2DT3H')") == "P1Y2DT3H"
    assert value_of(registry, "[0.0 / 0.0, -1.0 / 0.0]") == ["NaN", "-Infinity"]


def test_a_point_keeps_its_srid(neo4j_graph, open_registry):
    point = value_of(open_registry(neo4j_graph), "point({longitude: 2.5, latitude: 48.5})")
    assert point == {"srid": 4326, "x": 2.5, "y": 48.5}


def test_a_path(registry):
    registry.query("CREATE (:A)-[:R {w: 1}]->(:B)")
    nodes = [{"labels": [label], "properties": {}} for label in "AB"]
    path = {"nodes": nodes, "relationships": [{"type": "R", "properties": {"w": 1}}]}
    assert registry.query("MATCH p = (:A)-[:R]->(:B) RETURN p").rows == [{"p": path}]


def test_only_an_embedding_becomes_a_marker(registry):
    registry.query("CREATE (:Doc {vector: $vector, ids: $ids})", {"vector": [0.5] * 1536, "ids": list(range(300))})
    (row,) = registry.query("MATCH (d:Doc) RETURN d").rows
    assert row["d"]["properties"] == {"ids": list(range(300)), "vector": "<vector of 1536 floats>"}


def test_no_rows_is_said_in_words(registry):
    define(registry, {"name": "t", "cypher_query": "MATCH (n:Nothing) RETURN n"})
    assert registry.run("t").text == "No results found."


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("Claude Monet", "Claude Monet"),
        ("a, b: c", '"a, b: c"'),
        ("two\nlines", '"two\\nlines"'),
        ("two\u2028lines", '"two\\u2028lines"'),
        ("1984", '"1984"'),
        (1984, "1984"),
        ("null", '"null"'),
        (None, "null"),
        ("", '""'),
        (["é", 1], '["é", 1]'),
    ],
)
def test_text_quotes_what_would_be_ambiguous(value, text):
    assert Result([{"a": value, "b": True}]).text == f"a: {text}, b: true"


def test_a_named_zone_keeps_its_summer_time_in_any_year(neo4j_graph, open_registry):
    found = value_of(open_registry(neo4j_graph), "datetime('2050-07-01T00:00:00.123456789[Europe/Berlin]')")
    assert found == "2050-07-01T00:00:00.123456789+02:00"
