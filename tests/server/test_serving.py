"""The server process under the SDK's client: each engine, each transport and each revision."""

import asyncio
import json
import subprocess
import threading
import time
from contextlib import ExitStack, asynccontextmanager, suppress

import psutil
import pytest

from tests.backends.support import CROWD, CROWDED
from tests.server.support import (
    MODERN,
    OLDER,
    PATIENCE,
    REVISIONS,
    SERVE,
    http_server,
    in_memory,
    over_http,
    over_stdio,
    request,
    soon,
)
from tests.support.tools import define

pytestmark = pytest.mark.anyio

BOOKS = {
    "name": "books",
    "description": "Books of a genre.",
    "parameters": {
        "genre": {"type": "string", "enum": ["crime", "poetry"]},
        "limit": {"type": "integer", "default": 2, "minimum": 1, "maximum": 9},
    },
    "cypher_query": "MATCH (b:Book {genre: $genre}) RETURN b.title AS title ORDER BY title LIMIT $limit",
}
DIVIDE = {"name": "divide", "parameters": {"n": "integer"}, "cypher_query": "RETURN 6 / $n AS share"}
PAYROLL = {"name": "payroll", "roles": ["clerk"], "cypher_query": "RETURN 1 AS one"}
ENDLESS = {"name": "endless", "timeout": 600, "cypher_query": CROWDED}


@pytest.fixture(params=["stdio", "http"])
def serve(request, graph, credentials):
    """Connects to a server with these flags. On HTTP, connections with the same flags share one."""
    servers = {}

    @asynccontextmanager
    async def connected(*flags, revision=MODERN):
        if request.param == "stdio":
            client = over_stdio("--graph", graph, *flags, revision=revision, env=credentials)
        else:
            if flags not in servers:
                servers[flags] = running.enter_context(http_server("--graph", graph, *flags))
            client = over_http(servers[flags].url, revision)
        async with client as connection:
            yield connection

    with ExitStack() as running:
        yield connected


@pytest.mark.parametrize("revision", REVISIONS)
async def test_tools_are_listed_called_and_kept_current(serve, registry, revision):
    registry.query("CREATE (:Book {title: 'Ariel', genre: 'poetry'}), (:Book {title: 'Crow', genre: 'poetry'})")
    define(registry, BOOKS, DIVIDE, PAYROLL)
    async with serve("--role", "clerk", revision=revision) as mcp:
        assert mcp.client.server_capabilities.tools.list_changed
        tools = await mcp.tools()
        assert list(tools) == ["books", "divide", "payroll"]
        assert tools["books"].description == "Books of a genre."
        assert tools["books"].input_schema == {
            "type": "object",
            "properties": BOOKS["parameters"],
            "required": ["genre"],
            "additionalProperties": False,
        }
        assert tools["payroll"].input_schema["properties"] == {}

        result = await mcp.result("books", genre="poetry", limit="1")
        assert (result["rows"], result["truncated"]) == ([{"title": "Ariel"}], False)
        assert (result["confidence"], result["provenance"]["origin"]) == ("EXTRACTED", "test/tools.json")
        assert (await mcp.result("books", genre="crime"))["notes"] == ["No results found."]
        assert "Did you mean 'poetry'?" in await mcp.error("books", genre="poetri")
        assert "Did you mean 'books'?" in await mcp.error("book")
        assert "zero" in await mcp.error("divide", n=0)

        registry.query("CREATE (:Tool {name: 'fresh', description: 'New.', cypher_query: 'RETURN 1 AS n'})")
        await mcp.announced()
        assert "fresh" in await mcp.tools()
        assert await mcp.rows("fresh") == [{"n": 1}]

        registry.query("MATCH (t:Tool {name: 'fresh'}) SET t.cypher_query = 'RETURN 2 AS n'")
        await mcp.announced()
        assert await mcp.rows("fresh") == [{"n": 2}]

        assert await mcp.rows("payroll") == [{"one": 1}]
        registry.query("MATCH (:Role {name: 'clerk'})-[r]-(:Tool) DELETE r")
        registry.query("MATCH (t:Tool {name: 'fresh'}) DETACH DELETE t")
        await mcp.announced()
        if "fresh" in await mcp.tools():  # the server looked between the two writes
            await mcp.announced()
        assert list(await mcp.tools()) == ["books", "divide"]
        assert await mcp.error("payroll") == "There is no tool named 'payroll'."
        assert await mcp.error("fresh") == "There is no tool named 'fresh'."


def endless_queries(registry, graph):
    """How many are running, as the engine or the operating system sees it."""
    if graph.startswith("bolt:"):
        running = registry.query("SHOW TRANSACTIONS YIELD currentQuery").rows
        return sum(CROWDED in (row["currentQuery"] or "") for row in running)
    workers = []
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):  # no other query here needs more than starting a worker does
            workers += [process] if "embedded.worker" in " ".join(process.cmdline()) else []
    busy = 0
    for worker in workers:
        with suppress(psutil.Error):
            busy += worker.cpu_percent(0.2) > 1 and sum(worker.cpu_times()[:2]) > 1
    return busy


@pytest.mark.parametrize("revision", REVISIONS)
async def test_a_slow_call_holds_up_nobody_and_stops_when_cancelled(serve, registry, graph, revision):
    registry.query(CROWD)
    define(registry, ENDLESS, DIVIDE)
    async with serve(revision=revision) as mcp:
        slow = asyncio.create_task(mcp.rows("endless"))
        await soon(lambda: slow.done() or endless_queries(registry, graph))
        assert await mcp.rows("divide", n=2) == [{"share": 3}]
        assert not slow.done()
        slow.cancel()
        await soon(lambda: not endless_queries(registry, graph))
        assert await mcp.rows("divide", n=3) == [{"share": 2}]


async def test_a_cancellation_that_overtakes_its_query_still_stops_it(neo4j_graph, open_registry, monkeypatch):
    def delayed(parameters):
        on_its_way.set()
        time.sleep(0.5)
        return parameters

    registry, watcher, on_its_way = open_registry(neo4j_graph), open_registry(neo4j_graph), threading.Event()
    registry.query(CROWD)
    define(registry, ENDLESS)
    with monkeypatch.context() as patch:
        patch.setattr("ontology_tools.backends.neo4j.statements.to_driver", delayed)
        call = asyncio.create_task(registry.arun("endless"))
        await soon(on_its_way.is_set)
    call.cancel()
    await asyncio.sleep(1)
    await soon(lambda: not endless_queries(watcher, neo4j_graph))


async def test_values_and_limits_survive_the_wire(registry, graph):
    registry.query(CROWD)
    registry.query("CREATE (:Doc {day: date('2025-09-04'), vector: $vector})", {"vector": [0.5] * 1536})
    queries = {
        "doc": "MATCH (d:Doc) RETURN d",
        "odd": "RETURN 0.0 / 0.0 AS nan, duration('P1DT2H') AS wait, null AS nothing, 'é\\n\"' AS text",
        "lots": "UNWIND range(1, 100000) AS i RETURN i",
        "names": "RETURN $from AS a, $_id AS b, $arguments AS c, $name AS d",
    }
    tools = [{"name": name, "cypher_query": query} for name, query in queries.items()]
    old = {"name": "old", "deprecated": True, "cypher_query": "RETURN 1 AS one"}
    write = {"name": "add", "writes": True, "cypher_query": "CREATE (:Added)"}
    define(registry, *tools, old, write, ENDLESS | {"timeout": 1})
    with http_server("--graph", graph) as server:
        for revision in REVISIONS:
            async with over_http(server.url, revision) as mcp:
                assert list(await mcp.tools()) == ["doc", "endless", "lots", "names", "odd"]
                assert "writes are off" in await mcp.error("add")
                assert "time limit" in await mcp.error("endless")
                properties = {"day": "2025-09-04", "vector": "<vector of 1536 floats>"}
                assert await mcp.rows("doc") == [{"d": {"labels": ["Doc"], "properties": properties}}]
                assert await mcp.rows("odd") == [{"nan": "NaN", "wait": "P1DT2H", "nothing": None, "text": 'é\n"'}]
                arguments = {"from": "1", "_id": "2", "arguments": "3", "name": "4"}
                assert await mcp.rows("names", **arguments) == [{"a": "1", "b": "2", "c": "3", "d": "4"}]
                assert (await mcp.result("old"))["notes"] == ["Note: old is deprecated."]
                lots = await mcp.result("lots")
                assert (len(lots["rows"]), lots["truncated"]) == (200, True)
                assert lots["notes"][0].startswith("Truncated: only the first 200 rows")


async def test_annotations_follow_from_the_query(embedded_graph, open_registry):
    tools = [
        DIVIDE,
        {"name": "add", "writes": True, "cypher_query": "CREATE (:Book {title: 'DELETE'})"},
        {"name": "wipe", "writes": True, "cypher_query": "MATCH (b:Book) DETACH DELETE b"},
    ]
    registry = open_registry(embedded_graph)
    define(registry, *tools)
    registry.query("CREATE (:Tool {name: 'fetch', cypher_query: 'LOAD CSV FROM $url AS row RETURN row'})")
    async with over_stdio("--graph", embedded_graph, "--allow-writes", "--allow-external") as mcp:
        hints = {name: tool.annotations for name, tool in (await mcp.tools()).items()}
    assert {name: (h.read_only_hint, h.destructive_hint, h.open_world_hint) for name, h in hints.items()} == {
        "divide": (True, False, False),
        "add": (False, False, False),
        "wipe": (False, True, False),
        "fetch": (True, False, True),
    }


async def test_long_lists_are_paged(tmp_path):
    tools = [{"name": f"tool_{number:04}", "cypher_query": "RETURN 1"} for number in range(2001)]
    async with over_stdio(*in_memory(tmp_path / "t.json", *tools)) as mcp:
        assert len((await mcp.client.list_tools()).tools) == 1000
        assert list(await mcp.tools()) == [tool["name"] for tool in tools]
        with pytest.raises(Exception, match="no such cursor"):
            await mcp.client.list_tools(cursor="made up")


def test_stdout_holds_only_json_rpc_and_piped_calls_are_answered(registry, graph):
    define(registry, DIVIDE)
    registry.query("CREATE (:Tool {name: 'faulty', cypher_query: 'RETURN 1', timeout: 'soon'})")
    hello = {"protocolVersion": OLDER, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    asked = [("initialize", hello), ("tools/list", {}), ("tools/call", {"name": "divide", "arguments": {"n": 2}})]
    lines = [json.dumps(request(*each, OLDER, id)[1]) for id, each in enumerate(asked)]
    lines[1:1] = ['{"jsonrpc": "2.0", "method": "notifications/initialized"}', "not JSON"]
    done = subprocess.run(
        [*SERVE, "--graph", graph, "--log-level", "debug"],
        input="\n".join(lines) + "\n",
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    replies = {reply["id"]: reply for reply in map(json.loads, done.stdout.splitlines())}
    assert all(reply["jsonrpc"] == "2.0" for reply in replies.values())
    assert [tool["name"] for tool in replies[1]["result"]["tools"]] == ["divide"]
    assert replies[2]["result"]["structuredContent"]["rows"] == [{"share": 3}]
    assert "Left out as faulty: faulty" in done.stderr and "DEBUG" in done.stderr
    assert done.returncode == 0
