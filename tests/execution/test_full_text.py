"""Everyday text in the argument of a full-text search. Only Neo4j has such indexes."""

import pytest

from ontology_tools.catalog.definition import tool_from_config
from ontology_tools.errors import DefinitionError, QueryError
from tests.support.tools import define

SEARCH = "CALL db.index.fulltext.queryNodes('parts', {}) YIELD node "
TITLES = "RETURN node.title AS title ORDER BY title"


@pytest.fixture
def parts(open_registry, neo4j_graph):
    registry = open_registry(neo4j_graph, allow_writes=True)
    registry.query("CREATE (:Part {title: 'AC/DC adapter'}), (:Part {title: 'USB cable'})")
    registry.query("CREATE FULLTEXT INDEX parts FOR (n:Part) ON EACH [n.title]")
    registry.query("CALL db.awaitIndexes(60)")
    return registry


def titles(registry, name, text):
    return [row["title"] for row in registry.run(name, {"text": text}).rows]


def test_text_that_lucene_cannot_read_is_tried_again_as_words(parts):
    define(
        parts,
        {"name": "direct", "cypher_query": SEARCH.format("$text") + TITLES + ", $text"},
        {"name": "passed_on", "cypher_query": "WITH trim($text) AS t " + SEARCH.format("'title:(' + t + ')'") + TITLES},
        {"name": "broken", "cypher_query": SEARCH.format("'(' + $text") + TITLES},
        {"name": "note", "writes": True, "cypher_query": SEARCH.format("$text") + "CREATE (:Asked {text: $text})"},
    )
    for text in (
        "AC/DC",
        "adapter (12",
        '5" adapter',
        "adapter:",
        "adapter AND",
        "adapter\\",
        "adapter /a(/",
        "adapter^",
    ):
        assert titles(parts, "direct", text) == titles(parts, "passed_on", text) == ["AC/DC adapter"], text
    assert titles(parts, "direct", "") == titles(parts, "direct", 12) == []
    assert "plain words" in parts.run("direct", {"text": "AC/DC"}).text

    valid = parts.run("direct", {"text": "cab* -adapter"})
    assert (valid.rows, valid.notes) == ([{"title": "USB cable"}], ())
    with pytest.raises(QueryError, match="ParseException"):
        parts.run("broken", {"text": "cable"})

    parts.run("note", {"text": "AC/DC"})
    assert parts.query("MATCH (a:Asked) RETURN a.text AS text").rows == [{"text": "AC/DC"}]


def test_declared_plain_text_is_never_syntax(parts):
    query = SEARCH.format("$text") + "RETURN node.title AS title, $text AS asked ORDER BY title"
    define(parts, {"name": "plain", "cypher_query": query, "parameters": {"text": {"plain_text": True}}})
    for text in ("usb -adapter", "usb AND adapter", "usb: adapter", "NOT usb /adapter/"):
        result = parts.run("plain", {"text": text})
        assert result.rows == [{"title": title, "asked": text} for title in ("AC/DC adapter", "USB cable")]
        assert result.notes == ()
    assert titles(parts, "plain", "*:*") == []


@pytest.mark.parametrize(
    "config",
    [
        {"endpoint": "e", "parameters": {"x": {"plain_text": True}}},
        {"cypher_query": "RETURN $x", "parameters": {"x": {"plain_text": True, "type": "integer"}}},
    ],
)
def test_plain_text_that_would_do_nothing_is_a_fault(config):
    with pytest.raises(DefinitionError, match="plain_text"):
        tool_from_config({"name": "t"} | config)
