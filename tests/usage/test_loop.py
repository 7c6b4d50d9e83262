"""From an agent's calls to the catalog, through a real server and the commands."""

import json

import pytest

from tests.server.support import http_server, over_http, soon
from tests.support.firm import set_up
from tests.support.tools import cli, define

pytestmark = pytest.mark.anyio
TOKEN = "a-token-of-enough-length-for-a-test"


def usage(graph, record):
    return json.loads(cli("usage", "--record", record, "--graph", graph, "--json").stdout)


async def test_a_question_that_is_asked_twice_becomes_a_tool_that_keeps_the_scope(registry, graph, tmp_path):
    set_up(registry, tmp_path)
    record, tokens = tmp_path / "calls.db", tmp_path / "tokens.yaml"
    tokens.write_text(json.dumps([{"token": TOKEN, "subject": "3", "roles": ["sales"]}]))
    with http_server("--graph", graph, "--record", record, "--tokens", tokens) as server:
        async with over_http(await soon(lambda: server.url), token=TOKEN) as mcp:
            for name in ("rope", "lamp"):
                request = {"from": "Line", "where": [f"product = '{name}'"], "select": ["sum(quantity) AS sold"]}
                assert await mcp.rows("ask", **request) == [{"sold": 0}]
            await soon(lambda: [each["calls"] for each in registry.usage(record).questions] == [2])
            (question,) = usage(graph, record)["questions"]

            out = tmp_path / "sold.yaml"
            cli("promote", question["id"], "--record", record, "--name", "sold", "--out", out, "--graph", graph)
            registry.load(out)
            await mcp.announced()
            assert (await mcp.tools())["sold"].description == "Get sold of lines, given product."
            assert await mcp.rows("sold", product="tent") == [{"sold": 3}]
    assert registry.run("sold", {"product": "tent"}).rows == [{"sold": 4}]


async def test_a_search_becomes_an_example_only_once_it_is_accepted(open_registry, embedded_graph, tmp_path):
    registry, record = open_registry(embedded_graph), tmp_path / "calls.db"
    stock = {"name": "stock", "description": "Units in the warehouse.", "cypher_query": "RETURN 1 AS n"}
    define(registry, stock)
    with http_server("--graph", embedded_graph, "--record", record, "--search", "--log-arguments") as server:
        async with over_http(await soon(lambda: server.url)) as mcp:
            await mcp.result("search_tools", request="weather tomorrow")
            await mcp.result("search_tools", request="any tents left")
            await mcp.result("call_tool", name="stock")
    found = usage(embedded_graph, record)
    assert [each["request"] for each in found["unanswered"]] == ["weather tomorrow"]
    (suggestion,) = found["suggestions"]
    assert (suggestion["tool"], suggestion["request"], registry.search("tents")) == ("stock", "any tents left", [])

    assert cli("accept", suggestion["id"], "--record", record, "--graph", embedded_graph).returncode == 0
    define(registry, stock | {"description": "Units at hand."})
    assert [match.name for match in registry.search("tents")] == ["stock"]
    assert (registry.check(), registry.usage(record).suggestions) == ([], [])
