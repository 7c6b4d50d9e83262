"""What a call says of itself when it wrote, guessed or was stopped."""

import pytest

from ontology_tools import BackendError, ToolCallError
from tests.support.tools import define


def test_a_write_tool_teaches_the_next_call_its_types(graph, open_registry):
    registry = open_registry(graph, allow_writes=True)
    add = {"name": "add", "writes": True, "cypher_query": "CREATE (:C {id: 1})"}
    define(registry, add, {"name": "find", "cypher_query": "MATCH (c:C {id: $id}) RETURN c.id AS id"})
    before = registry.run("find", {"id": 1})
    assert (before.rows, before.confidence) == ([], "AMBIGUOUS")
    registry.run("add")
    assert registry.run("find", {"id": 1}).rows == [{"id": 1}]
    assert registry.run("find", {"id": 2}).confidence == "EXTRACTED"


def test_a_write_whose_rows_were_cut_does_not_invite_a_repeat(graph, open_registry):
    registry = open_registry(graph, allow_writes=True, max_rows=2)
    define(
        registry, {"name": "add", "writes": True, "cypher_query": "UNWIND [1, 2, 3] AS i CREATE (:C {id: i}) RETURN i"}
    )
    result = registry.run("add")
    assert result.truncated and result.wrote
    assert "Narrow the request" not in result.text


def test_a_stopped_write_that_commits_in_parts_says_what_stays(neo4j_graph, open_registry):
    registry = open_registry(neo4j_graph)
    in_parts = "UNWIND range(1, 1000000000) AS i CALL { CREATE (:Part) } IN TRANSACTIONS OF 1 ROW"
    with pytest.raises(ToolCallError, match="stay written"):
        registry.query(in_parts, timeout=2)


@pytest.mark.parametrize("url", ["bolt://127.0.0.1:7687x", "bolt://127.0.0.1:99999", "neo4j://a..invalid"])
def test_a_mistyped_url_is_one_clear_error(open_registry, url):
    with pytest.raises(BackendError, match="URL is not valid"):
        open_registry(url)
