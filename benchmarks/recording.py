"""What keeping a record of calls costs a server, and how quickly a large one is read."""

import datetime as dt
import random
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.measure import report, side_by_side
from benchmarks.serving import CLIENTS, FEW, WARM_UP_SECONDS, calls_a_second, rates_in_turn, started
from benchmarks.traffic import stock_data, tool
from ontology_tools import ToolRegistry
from ontology_tools.execution.record import Asked, CallRecord
from ontology_tools.usage.recorder import Recorder
from tests.server.support import SERVE
from tests.support.neo4j_server import running_neo4j
from tests.support.tools import define

CALLS, TOOLS, QUESTIONS = 1_000_000, 200, 50
BATCH = 10_000


def cost(folder):
    with running_neo4j(quick=False) as neo4j, ToolRegistry(neo4j.uri, auth=neo4j.auth) as registry:
        stock_data(registry)
        define(registry, *map(tool, range(FEW)))
        command = [*SERVE, "--http", "--graph", neo4j.uri]
        with started(command, neo4j) as plain, started([*command, "--record", folder / "live.db"], neo4j) as recording:
            for server in (plain, recording):
                calls_a_second(server, FEW, CLIENTS, WARM_UP_SECONDS)
            without, with_it = rates_in_turn((plain, FEW), (recording, FEW), clients=CLIENTS, rounds=40, seconds=0.75)
    detail = f"{with_it:.0f} against {without:.0f}"
    report("Calls a second with a record, as a share of those without", with_it / without, at_least=0.95, detail=detail)


def made_up_calls(registry):
    """Over six days. One in twenty fails, and one in twenty is a question."""
    chance, now, ask = random.Random(1), dt.datetime.now(dt.UTC), registry.tool("ask")
    for number in range(CALLS):
        time, caller = now - dt.timedelta(days=6 * (1 - number / CALLS)), f"user{chance.randrange(500)}"
        call = CallRecord(time, caller, f"items_{chance.randrange(TOOLS)}", "ok", None, 3, chance.expovariate(0.1))
        if number % 20 == 0:
            call = call._replace(outcome="refused", reason="wrong or missing: shelf", rows=None)
        if number % 20 == 1:
            request = {"from": "Item", "where": [f"column{chance.randrange(QUESTIONS)} = {number}"]}
            call = call._replace(tool="ask", asked=Asked(ask, request, registry.catalog))
        yield call


def reading(folder):
    path = folder / "large.db"
    with ToolRegistry() as registry, closing(Recorder(path, max_bytes=2**30, days_kept=30)) as recorder:
        define(registry, {"name": "ask", "builtin": "ask"})
        for number, call in enumerate(made_up_calls(registry)):
            recorder(call)
            if number % BATCH == 0:
                recorder.flush()
        recorder.flush()
        usage = registry.usage(path, since="7d")
        if (sum(each["calls"] for each in usage.tools), len(usage.questions)) != (CALLS, QUESTIONS):
            sys.exit("The record lacks calls.")

    command = [sys.executable, "-m", "ontology_tools", "usage", "--record", path, "--since", "7d", "--json"]
    (taken,) = side_by_side(lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True), rounds=5)
    detail = f"{path.stat().st_size / 2**20:.0f} MB"
    report(f"Seconds for the command `usage` on {CALLS:,} calls", taken, at_most=2, detail=detail)


def main():
    with tempfile.TemporaryDirectory() as folder:
        reading(Path(folder))
        cost(Path(folder))


if __name__ == "__main__":
    main()
