"""Running it: flags, client entries, reloading files, replicas, outages and stopping."""

import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import pytest
from mcp import StdioServerParameters

from tests.backends.support import RUNAWAY
from tests.server.support import (
    MODERN,
    OLDER,
    PATIENCE,
    SERVE,
    connect,
    http,
    http_server,
    in_memory,
    over_http,
    over_stdio,
    post,
    request,
    soon,
    tool_file,
)
from tests.support.relay import Relay
from tests.support.tools import ART, cli, define

pytestmark = pytest.mark.anyio


def number(name, value=1, **more):
    return {"name": name, "cypher_query": f"RETURN {value} AS n", **more}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--http --host 0.0.0.0", "--no-auth"),
        ("--http --allow-host tools.example.com", "--no-auth"),
        ("--http --tokens t.yaml --role admin", "--role"),
        ("--http --issuer https://login.example.com --audience a --context sub=ana", "--context"),
        ("--tokens t.yaml", "needs --http"),
        ("--watch", "--load"),
    ],
)
def test_flags_that_would_mislead_are_refused_before_anything_is_written(tmp_path, flags, message):
    load = ["--load", ART] if flags != "--watch" else []
    done = cli("serve", "--graph", tmp_path / "graph", *load, *flags.split(), env=os.environ | {"COLUMNS": "200"})
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert not (tmp_path / "graph").exists()


def test_a_port_in_use_is_one_clear_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = cli("serve", "--graph", ":memory:", "--catalog", ":memory:", "--http", "--port", taken.getsockname()[1])
    assert done.returncode == 1
    assert done.stderr.startswith("Error: Cannot listen on 127.0.0.1") and done.stderr.count("\n") == 1


async def test_the_printed_entry_works_from_another_folder_with_no_environment(graph, credentials, tmp_path):
    (home := tmp_path / "home").mkdir()
    tool_file(home / "tools.json", number("open"), number("closed", roles=["clerk"]), number("other", roles=["cook"]))
    named = graph if credentials else "relative graph"
    flags = ["--print-config", "claude", "--load", "tools.json", "--role", "clerk"]
    printed = cli("serve", *flags, cwd=home, env=os.environ | {"ONTOLOGY_TOOLS_GRAPH": named}).stdout
    assert list(home.iterdir()) == [home / "tools.json"]
    if credentials:
        assert credentials["NEO4J_PASSWORD"] not in printed
        printed = printed.replace("<NEO4J_PASSWORD>", credentials["NEO4J_PASSWORD"])
    entry = json.loads(printed)["mcpServers"]["ontology-tools"]

    (tmp_path / "typer.py").write_text("raise SystemExit('imported from the folder that the client was in')")
    variables = [f"{name}={value}" for name, value in entry.get("env", {}).items()]
    bare = StdioServerParameters(command="env", args=["-i", *variables, entry["command"], *entry["args"]], cwd=tmp_path)
    async with connect(bare, OLDER) as mcp:
        assert list(await mcp.tools()) == ["closed", "open"]
        assert await mcp.rows("closed") == [{"n": 1}]
    assert credentials or (home / named).is_dir()


def test_each_client_gets_its_own_shape():
    graph = ["--graph", "bolt://ana:hunter2@localhost:7687"]
    vscode = json.loads(cli("serve", "--print-config", "vscode", *graph, "--search").stdout)
    entry = vscode["servers"]["ontology-tools"]
    assert (entry["type"], entry["args"][-3:]) == ("stdio", ["--graph", "bolt://localhost:7687", "--search"])
    assert entry["env"] == {"NEO4J_USERNAME": "ana", "NEO4J_PASSWORD": "${input:NEO4J_PASSWORD}"}
    assert [(each["id"], each["password"]) for each in vscode["inputs"]] == [("NEO4J_PASSWORD", True)]

    cursor = json.loads(cli("serve", "--print-config", "cursor", "--http", "--port", 9, "--tokens", "t.yaml").stdout)
    assert cursor["mcpServers"]["ontology-tools"] == {
        "type": "http",
        "url": "http://127.0.0.1:9/mcp",
        "headers": {"Authorization": "Bearer ${env:ONTOLOGY_TOOLS_TOKEN}"},
    }


async def test_watch_reloads_tool_files_but_never_scripts(tmp_path, embedded_graph):
    (setup := tmp_path / "library" / "setup").mkdir(parents=True)
    (setup / "first.cypher").write_text("CREATE (:Mark)")
    marks = {"name": "marks", "cypher_query": "MATCH (m:Mark) RETURN count(m) AS n"}
    file = tool_file(setup.parent / "tools.json", marks, number("n"))
    with http_server("--graph", embedded_graph, "--load", setup.parent, "--watch") as server:
        async with over_http(server.url) as mcp:
            file.write_text('{"tools": [')
            await soon(lambda: "tools.json:1" in server.log)
            assert await mcp.rows("n") == [{"n": 1}]

            (setup / "second.cypher").write_text("CREATE (:Mark)")
            tool_file(file, marks, number("n", 2))
            await mcp.announced()
            assert await mcp.rows("n") == [{"n": 2}]
            assert await mcp.rows("marks") == [{"n": 1}]


async def test_two_replicas_share_nothing_but_the_graph(neo4j_graph, open_registry):
    registry = open_registry(neo4j_graph)
    define(registry, number("old"))
    with http_server("--graph", neo4j_graph) as first, http_server("--graph", neo4j_graph) as second:
        hello = {"protocolVersion": OLDER, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
        session = {"mcp-session-id": post(first.url, "initialize", hello, OLDER).headers["mcp-session-id"]}
        async with over_http(first.url, MODERN) as one, over_http(second.url, OLDER) as other:
            registry.query("CREATE (:Tool {name: 'new', description: 'New.', cypher_query: 'RETURN 2 AS n'})")
            for mcp in (one, other):
                await mcp.announced()
                assert await mcp.rows("new") == [{"n": 2}]

        # A load balancer may send an older client's session to either, and its stream learns what it has missed.
        answer = post(second.url, "tools/call", {"name": "new"}, OLDER, session).json()["result"]
        assert answer["structuredContent"]["rows"] == [{"n": 2}]
        with socket.create_connection(("127.0.0.1", urlsplit(second.url).port), PATIENCE) as stream:
            headers = {"host": "localhost", "accept": "text/event-stream"} | session
            stream.sendall(
                "GET /mcp HTTP/1.1\r\n{}\r\n".format("".join(f"{k}: {v}\r\n" for k, v in headers.items())).encode()
            )
            assert any(b"tools/list_changed" in line for line in stream.makefile("rb"))


IMPATIENT = """
from ontology_tools.store import refresh
from ontology_tools.cli import main
refresh._OVERDUE, refresh.TRUST_STALE_ROLES_FOR = 1, 4
from ontology_tools.server import running
running.GRACE = 0.2
main()
"""
IMPATIENT_SERVE = [sys.executable, "-c", IMPATIENT, "serve"]


@pytest.mark.parametrize("fault", [Relay.cut, Relay.freeze])
async def test_an_unreadable_catalog_is_served_stale_and_then_closes(
    fault, relay, neo4j_graph, open_registry, monkeypatch
):
    async def health_turns(status):
        def report():
            response = http("GET", f"{server.root}/healthz")
            return response.json()["status"] == status and response.status_code

        return await soon(report)

    define(open_registry(neo4j_graph), number("open"), number("closed", roles=["clerk"]))
    monkeypatch.setattr("tests.server.support.SERVE", IMPATIENT_SERVE)
    with http_server("--graph", neo4j_graph, "--catalog", relay.uri, "--role", "clerk") as server:
        async with over_http(await soon(lambda: server.url)) as mcp:
            assert await mcp.rows("closed") == [{"n": 1}]
            fault(relay)
            assert await health_turns("stale") == 200
            assert await mcp.rows("closed") == [{"n": 1}]

            assert await health_turns("failing") == 503
            assert "roles cannot be confirmed" in await mcp.error("closed")
            assert await mcp.rows("open") == [{"n": 1}]

            relay.mend()
            assert await health_turns("ok") == 200
            assert await mcp.rows("closed") == [{"n": 1}]


LOCKED = {"name": "locked", "writes": True, "cypher_query": "MATCH (c:Counter) SET c.n = c.n + 1 RETURN c.n AS n"}


@asynccontextmanager
async def held_up(driver):
    """Holds the lock that the tool `locked` needs, and gives a way to wait until a call is waiting for it."""

    def is_waiting():
        return driver.execute_query("SHOW TRANSACTIONS WHERE status STARTS WITH 'Blocked'").records

    driver.execute_query("CREATE (:Counter {n: 0})")
    with driver.session() as session, session.begin_transaction() as transaction:
        transaction.run("MATCH (c:Counter) SET c.n = 10").consume()
        yield lambda: soon(is_waiting)


async def test_a_call_under_way_outlasts_its_tool_and_a_sigterm(neo4j_graph, neo4j_driver, open_registry):
    registry = open_registry(neo4j_graph)
    define(registry, LOCKED)
    with http_server("--graph", neo4j_graph, "--allow-writes") as server:
        async with over_http(server.url, MODERN) as modern, over_http(server.url, OLDER):
            async with held_up(neo4j_driver) as waiting:
                call = asyncio.create_task(asyncio.to_thread(post, server.url, "tools/call", {"name": "locked"}))
                await waiting()
                registry.remove("locked")
                await modern.announced()
                server.process.send_signal(signal.SIGTERM)
                await asyncio.sleep(0.5)
            assert (await call).json()["result"]["structuredContent"]["rows"] == [{"n": 11}]
            assert await asyncio.to_thread(server.process.wait, PATIENCE) == 0
        assert "ERROR" not in server.log  # such as uvicorn's, for streams that had to be cut


async def test_sigterm_on_stdio_answers_the_call_under_way(neo4j_graph, neo4j_driver, tmp_path):
    flags = ["--graph", neo4j_graph, *in_memory(tmp_path / "t.json", LOCKED)[2:], "--allow-writes"]
    with subprocess.Popen([*SERVE, *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        async with held_up(neo4j_driver) as waiting:
            print(json.dumps(request("tools/call", {"name": "locked"})[1]), file=process.stdin, flush=True)
            await waiting()
            process.send_signal(signal.SIGTERM)
            await asyncio.sleep(0.5)
        assert process.wait(PATIENCE) == 0
        assert json.loads(process.stdout.read())["result"]["structuredContent"]["rows"] == [{"n": 11}]


async def test_a_call_that_outlasts_the_grace_is_stopped(neo4j_graph, neo4j_driver, tmp_path, monkeypatch):
    def running():
        return neo4j_driver.execute_query("SHOW TRANSACTIONS WHERE currentQuery = $query", {"query": RUNAWAY}).records

    tools = in_memory(tmp_path / "t.json", {"name": "endless", "timeout": 600, "cypher_query": RUNAWAY})[2:]
    monkeypatch.setattr("tests.server.support.SERVE", IMPATIENT_SERVE)
    with http_server("--graph", neo4j_graph, *tools) as server:
        call = asyncio.create_task(asyncio.to_thread(post, server.url, "tools/call", {"name": "endless"}))
        await soon(running)
        server.process.send_signal(signal.SIGTERM)
        assert await asyncio.to_thread(server.process.wait, PATIENCE) == 0
        assert (await call).json()["error"]["message"] == "Request cancelled"
        await soon(lambda: not running())
        assert "Traceback" not in server.log


async def test_a_cached_answer_says_so(tmp_path):
    async with over_stdio(*in_memory(tmp_path / "t.json", number("n", cache_ttl=600))) as mcp:
        first, second = await mcp.result("n"), await mcp.result("n")
    assert "cached" not in first["provenance"] and second["provenance"]["cached"]


@pytest.mark.parametrize("catalog", [[], ["--catalog", ":memory:"]], ids=["one graph", "catalog in memory"])
async def test_the_server_starts_before_its_database(relay, tmp_path, catalog):
    relay.cut()
    with http_server("--graph", relay.uri, *catalog, "--load", tool_file(tmp_path / "t.json", number("one"))) as server:
        async with over_http(await soon(lambda: server.url)) as mcp:
            assert list(await mcp.tools()) == (["one"] if catalog else [])
            assert (
                await mcp.error("one")
                == "one failed because the graph is unavailable. The operator's log has the cause."
            )
            assert relay.uri in server.calls[-1]["reason"]
            health = http("GET", f"{server.root}/healthz")
            assert (health.status_code, health.json()["status"]) == ((200, "ok") if catalog else (503, "starting"))

            relay.mend()
            while "one" not in await mcp.tools():  # the empty graph may be announced first
                await mcp.announced()
            assert await mcp.rows("one") == [{"n": 1}]
