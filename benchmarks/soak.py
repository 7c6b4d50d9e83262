"""32 clients call tools for 5 minutes while those tools are rewritten every second.

Each rewrite gives the tools' answers a new edition number. An answer is right if it holds the rows that were asked
for, under an edition that has been written and is no older than the last that its client saw. Two more clients
listen, and list the tools again at each announcement.
"""

import asyncio
import os
import random
import statistics
import sys
import time
from collections import Counter

import psutil

from benchmarks.measure import report
from benchmarks.traffic import ROWS, SHELVES, client_of, environment_for, expected_rows, stock_data, tool
from ontology_tools import ToolRegistry
from tests.server.support import PATIENCE, REVISIONS, http_server, over_http
from tests.support.neo4j_server import running_neo4j
from tests.support.tools import define

SECONDS, CLIENTS = 300, 32
TOOLS, REWRITTEN = 1000, 10


class Soak:
    def __init__(self, registry, server, seconds):
        self.registry, self.server = registry, server
        self.deadline = time.monotonic() + seconds
        self.edition = 0
        self.counts, self.editions_seen, self.megabytes = Counter(), set(), []

    @property
    def is_running(self):
        return time.monotonic() < self.deadline

    async def run(self):
        callers = [self.call(REVISIONS[number % 2]) for number in range(CLIENTS)]
        async with asyncio.TaskGroup() as tasks:
            listeners = [tasks.create_task(self.listen(revision)) for revision in REVISIONS]
            await asyncio.gather(self.rewrite(), *callers)
            for listener in listeners:
                listener.cancel()

    async def rewrite(self):
        process = psutil.Process(self.server.process.pid)
        while self.is_running:
            self.edition += 1
            await asyncio.gather(asyncio.to_thread(write_edition, self.registry, self.edition), asyncio.sleep(1))
            self.megabytes.append(process.memory_info().rss / 2**20)

    async def call(self, revision):
        newest = 0
        while self.is_running:
            async with client_of(self.server.url, revision) as client:
                while self.is_running:
                    number, shelf = random.randrange(REWRITTEN), random.randrange(SHELVES)
                    asked = client.rows(f"items_{number}", {"shelf": shelf, "limit": ROWS})
                    try:
                        rows = await asyncio.wait_for(asked, PATIENCE)
                    except (AssertionError, OSError, EOFError) as error:
                        self.counts["lost"] += 1
                        print(f"Lost: {error!r}", file=sys.stderr)
                        break
                    edition = rows[0]["edition"] if rows else -1
                    expected = [row | {"edition": edition} for row in expected_rows(number, shelf)]
                    self.counts["right" if rows == expected and newest <= edition <= self.edition else "wrong"] += 1
                    self.editions_seen.add(newest := edition)

    async def listen(self, revision):
        async with over_http(self.server.url, revision) as connection, client_of(self.server.url, revision) as client:
            while True:
                await connection.announced()
                self.counts["announced" if len(await client.names()) == TOOLS else "wrong"] += 1


def write_edition(registry, edition):
    queries = {
        each["name"]: each["cypher_query"].replace(" AS report", f" AS report, {edition} AS edition")
        for each in map(tool, range(REWRITTEN))
    }
    rewrite = "MATCH (t:Tool) WHERE t.name IN keys($queries) SET t.cypher_query = $queries[t.name]"
    registry.query(rewrite, {"queries": queries})


def soak(neo4j, seconds):
    with ToolRegistry(neo4j.uri, auth=neo4j.auth) as registry:
        stock_data(registry)
        define(registry, *(tool(number) | {"roles": ["reader"]} for number in range(TOOLS)))
        write_edition(registry, 0)
        with http_server("--graph", neo4j.uri, "--role", "reader", env=os.environ | environment_for(neo4j)) as server:
            assert server.url
            run = Soak(registry, server, seconds)
            asyncio.run(run.run())

    counts, fifth = run.counts, len(run.megabytes) // 5
    early, late = statistics.mean(run.megabytes[fifth : 2 * fifth]), statistics.mean(run.megabytes[-fifth:])
    report(f"Right answers to {CLIENTS} clients in {seconds} s", counts["right"], detail=f"{counts['right']:,}")
    report("Editions that were served", len(run.editions_seen), detail=f"of {run.edition + 1}")
    report("Announcements to the two listeners", counts["announced"])
    report("Wrong answers", counts["wrong"], at_most=0)
    report("Lost answers", counts["lost"], at_most=0)
    detail = f"{late:.0f} MB against {early:.0f} MB, at most {max(run.megabytes):.0f} MB"
    report("Memory in the last fifth of the run, times that in the second", late / early, at_most=1.1, detail=detail)


if __name__ == "__main__":
    with running_neo4j(quick=False) as neo4j:
        soak(neo4j, SECONDS)
