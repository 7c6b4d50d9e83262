"""Our server beside Google's MCP Toolbox: the same Neo4j, the same tools, the same client, and no cache.

Both servers log as they do by default. Every answer is checked.
"""

import asyncio
import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.measure import report
from benchmarks.traffic import ROWS, SHELVES, client_of, environment_for, expected_rows, stock_data, tool
from ontology_tools import ToolRegistry
from ontology_tools.backends.local.server import free_port
from tests.server.support import SERVE, over_http
from tests.support.neo4j_server import CACHE, running_neo4j
from tests.support.tools import define

TOOLBOX = "1.15.0"
MANY, SOME, FEW = 10_000, 1_000, 10
CLIENTS = 8
ROUNDS, ROUND_SECONDS = 5, 2
WARM_UP_SECONDS = 15
WATCH_SECONDS = 8


class Server(NamedTuple):
    url: str
    process: psutil.Process
    ready: float
    """Seconds from its start to its first right answer."""
    megabytes: float
    """Resident at that moment."""


def toolbox_program():
    folder = CACHE / f"toolbox-{TOOLBOX}"
    if not (found := list(folder.glob("**/toolbox_server/bin/toolbox*"))):
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin" / "pip", "install", "-q", f"toolbox-server=={TOOLBOX}"], check=True)
        found = list(folder.glob("**/toolbox_server/bin/toolbox*"))
    found[0].chmod(0o755)
    return found[0]


def toolbox_file(path, neo4j, tools):
    source = {"type": "neo4j", "uri": neo4j.uri, "user": neo4j.auth[0], "password": "${NEO4J_PASSWORD}"}
    documents = [{"kind": "source", "name": "graph", **source}]
    groups = {}
    for each in tools:
        same = {key: each[key] for key in ("name", "description", "parameters")}
        query = {"type": "neo4j-cypher", "source": "graph", "statement": each["cypher_query"]}
        documents.append({"kind": "tool", **same, **query})
        groups.setdefault(each["domain"], []).append(each["name"])
    documents += [{"kind": "group", "name": name, "tools": names} for name, names in groups.items()]
    blocks = ("".join(f"{key}: {json.dumps(value)}\n" for key, value in each.items()) for each in documents)
    path.write_text("---\n".join(blocks))
    return path


@contextmanager
def started(command, neo4j):
    async def first_answer():
        while process.poll() is None:
            with suppress(ConnectionError):
                async with client_of(url) as client:
                    return await checked_call(client, 0, 0)
            await asyncio.sleep(0.02)
        log.seek(0)
        raise RuntimeError(f"{command[0]} stopped:\n{log.read()}")

    port = free_port()
    url, environment = f"http://127.0.0.1:{port}/mcp", os.environ | environment_for(neo4j)
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen([*command, "--port", str(port)], stdout=log, stderr=log, env=environment)
        try:
            asyncio.run(first_answer())
            ready, watched = time.perf_counter() - start, psutil.Process(process.pid)
            yield Server(url, watched, ready, watched.memory_info().rss / 2**20)
        finally:
            process.terminate()
            process.wait()


async def checked_call(client, number, shelf):
    rows = await client.rows(f"items_{number}", {"shelf": shelf, "limit": ROWS})
    assert rows == expected_rows(number, shelf), rows


def calls_a_second(server, tools, clients, seconds):
    """The calls go to ten tools, spread over the catalog, so that Neo4j has their plans at hand."""

    async def call_until(deadline):
        calls = 0
        async with client_of(server.url) as client:
            while time.perf_counter() < deadline:
                await checked_call(client, calls % FEW * (tools // FEW), calls % SHELVES)
                calls += 1
        return calls

    async def together():
        start = time.perf_counter()
        calls = await asyncio.gather(*(call_until(start + seconds) for _ in range(clients)))
        return sum(calls) / (time.perf_counter() - start)

    return asyncio.run(together())


def rates_in_turn(*contenders, clients, rounds=ROUNDS, seconds=ROUND_SECONDS):
    rates = [[calls_a_second(*each, clients, seconds) for each in contenders] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*rates, strict=True)]


def megabytes_after_listing(server):
    async def names():
        async with client_of(server.url) as client:
            return await client.names()

    assert len(asyncio.run(names())) == MANY
    return server.process.memory_info().rss / 2**20


def compare(ours_command, few_command, toolbox_command, neo4j):
    starts = []
    for _ in range(2):
        with started(ours_command, neo4j) as server:
            starts.append(server.ready)
    with ExitStack() as running:
        theirs = running.enter_context(started(toolbox_command, neo4j))
        ours = running.enter_context(started(ours_command, neo4j))
        ready = statistics.median([*starts, ours.ready])
        detail = f"{ready:.2f} s against {theirs.ready:.2f} s"
        report(f"Ready at {MANY:,} tools, times sooner than Toolbox", theirs.ready / ready, at_least=4, detail=detail)
        share, detail = ours.megabytes / theirs.megabytes, f"{ours.megabytes:.0f} MB against {theirs.megabytes:.0f} MB"
        report("Memory when ready, as a share of Toolbox's", share, at_most=0.5, detail=detail)

        for server in (ours, theirs):
            calls_a_second(server, MANY, CLIENTS, WARM_UP_SECONDS)
        our_rate, their_rate = rates_in_turn((ours, MANY), (theirs, MANY), clients=CLIENTS)
        what, detail = f"Calls a second with {CLIENTS} clients", f"{our_rate:.0f} against {their_rate:.0f}"
        report(f"{what}, as a share of Toolbox's", our_rate / their_rate, at_least=0.7, detail=detail)

        # Toolbox gives back much of its start's memory once it has run for a while, so both moments are shown.
        our_size, their_size = map(megabytes_after_listing, (ours, theirs))
        what, detail = "Memory after those calls and a full list", f"{our_size:.0f} MB against {their_size:.0f} MB"
        report(f"{what}, as a share of Toolbox's", our_size / their_size, at_most=0.5, detail=detail)

        few = running.enter_context(started(few_command, neo4j))
        many_rate, few_rate = rates_in_turn((ours, MANY), (few, FEW), clients=1, seconds=1)
        detail = f"{1000 / many_rate:.2f} ms against {1000 / few_rate:.2f} ms"
        report(f"A call at {MANY:,} tools, times a call at {FEW}", few_rate / many_rate, at_most=1.2, detail=detail)


@contextmanager
def writing_data(registry):
    def write():
        while not stop.wait(0.05):
            registry.query("MERGE (c:Counter) SET c.ticks = coalesce(c.ticks, 0) + 1")

    stop = threading.Event()
    writer = threading.Thread(target=write)
    writer.start()
    try:
        yield
    finally:
        stop.set()
        writer.join()


def percent_of_a_core(server):
    server.process.cpu_percent()
    time.sleep(WATCH_SECONDS)
    return server.process.cpu_percent()


async def slowest_announcement(server, registry):
    """From a write by another process until it has been announced and the new tool has answered."""
    delays = []
    async with over_http(server.url) as connection:
        for number in range(ROUNDS):
            await asyncio.sleep(number / ROUNDS)  # to meet the server at each point of its round
            registry.query("CREATE (:Tool {name: 'fresh', description: 'New.', cypher_query: 'RETURN 1 AS one'})")
            start = time.perf_counter()
            await connection.announced()
            async with client_of(server.url) as client:
                assert await client.rows("fresh", {}) == [{"one": 1}]
            delays.append(time.perf_counter() - start)
            registry.query("MATCH (t:Tool {name: 'fresh'}) DELETE t")
            await connection.announced()
    return max(delays)


def watch(command, neo4j, registry, tools):
    with started(command, neo4j) as server:
        what = f"Watching {tools:,} tools, % of a core"
        report(f"{what}, while nothing changes", percent_of_a_core(server), at_most=5)
        with writing_data(registry):
            report(f"{what}, while data is written", percent_of_a_core(server), at_most=10)
            if tools == SOME:
                delay = asyncio.run(slowest_announcement(server, registry))
                report(f"Seconds until a new tool among {tools:,} is announced, meanwhile", delay, at_most=2)


def main():
    program, tools = toolbox_program(), [tool(number) for number in range(MANY)]
    with (
        running_neo4j(quick=False) as neo4j,
        ToolRegistry(neo4j.uri, auth=neo4j.auth) as registry,
        tempfile.TemporaryDirectory() as folder,
    ):
        ours = [*SERVE, "--http", "--graph", neo4j.uri]
        stock_data(registry)
        define(registry, *tools[:SOME])
        watch(ours, neo4j, registry, SOME)
        define(registry, *tools)
        watch(ours, neo4j, registry, MANY)

        few_tools = Path(folder, "few.json")
        few_tools.write_text(json.dumps({"tools": tools[:FEW]}))
        config = toolbox_file(Path(folder, "tools.yaml"), neo4j, tools)
        theirs = [program, "--config", config, "--address", "127.0.0.1", "--disable-version-check"]
        compare(ours, [*ours, "--catalog", ":memory:", "--load", few_tools], theirs, neo4j)


if __name__ == "__main__":
    main()
