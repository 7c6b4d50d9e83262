"""This checkout beside the last release: the same Neo4j, tools and client, and the two servers in turn."""

import io
import statistics
import subprocess
import sys
import tarfile
import tempfile
from contextlib import ExitStack

from benchmarks.measure import report
from benchmarks.serving import CLIENTS, MANY, WARM_UP_SECONDS, calls_a_second, rates_in_turn, started
from benchmarks.traffic import stock_data, tool
from ontology_tools import ToolRegistry
from tests.support.neo4j_server import running_neo4j
from tests.support.tools import ROOT, define

RELEASE = "de13a3b"
STARTS = 7


def unpack(commit, folder):
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, check=True, capture_output=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")


def serve_from(folder, neo4j):
    boot = f"import sys; sys.path.insert(0, {str(folder)!r}); from ontology_tools.cli import main; main()"
    return [sys.executable, "-c", boot, "serve", "--http", "--graph", neo4j.uri]


def seconds_until_ready(command, neo4j):
    with started(command, neo4j) as server:
        return server.ready


def main():
    with running_neo4j(quick=False) as neo4j, tempfile.TemporaryDirectory() as released:
        with ToolRegistry(neo4j.uri, auth=neo4j.auth) as registry:
            stock_data(registry)
            define(registry, *map(tool, range(MANY)))
        unpack(RELEASE, released)
        commands = [serve_from(ROOT, neo4j), serve_from(released, neo4j)]

        starts = [[seconds_until_ready(command, neo4j) for command in commands] for _ in range(STARTS)]
        now, then = map(statistics.median, zip(*starts, strict=True))
        detail = f"{now:.2f} s against {then:.2f} s"
        report(f"Time until ready at {MANY:,} tools, over that of {RELEASE}", now / then, at_most=1.05, detail=detail)

        with ExitStack() as running:
            servers = [running.enter_context(started(command, neo4j)) for command in commands]
            for server in servers:
                calls_a_second(server, MANY, CLIENTS, WARM_UP_SECONDS)
            now, then = rates_in_turn(*((server, MANY) for server in servers), clients=CLIENTS)
        detail = f"{now:.0f} against {then:.0f}"
        report(f"Calls a second, over those of {RELEASE}", now / then, at_least=0.95, detail=detail)


if __name__ == "__main__":
    main()
