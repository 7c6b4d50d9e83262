"""The private Neo4j: how soon it answers, and what `kill -9` does to a switch or a write."""

import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

from benchmarks.measure import report, seconds, side_by_side
from ontology_tools import ToolRegistry
from ontology_tools.backends.embedded.folder import Folder
from ontology_tools.backends.local import layout, server
from ontology_tools.backends.local.switching import Engines
from tests.operations.graphs import content
from tests.support.neo4j_server import QUICK
from tests.support.tools import SHOP, cli

KILLS = 50
WRITER = """
import itertools, sys
from ontology_tools import ToolRegistry
registry = ToolRegistry(sys.argv[1], timeout=300)
for number in itertools.count(int(sys.argv[2])):
    registry.query("CREATE (:Half {n: $n})-[:OF]->(:Half {n: $n})", {"n": number})
    print(number, flush=True)
"""


def succeeding(*arguments, **options):
    done = cli(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def first_answers(folder):
    def run(graph=folder, **options):
        assert "Leeds" in succeeding("run", "check_stock", "sku=TENT-2", "--graph", graph, **options)

    succeeding("load", SHOP, "--graph", folder)
    report(
        "Seconds to switch the shop graph to Neo4j", seconds(lambda: succeeding("engine", "neo4j", "--graph", folder))
    )
    Engines(folder).stop()
    report("Seconds to the first answer, cold", seconds(run))
    status = json.loads(succeeding("engine", "--json", "--graph", folder))
    environment = os.environ | {"NEO4J_PASSWORD": Path(status["password_file"]).read_text()}
    warm, by_url = side_by_side(run, lambda: run(status["url"], env=environment), rounds=15)
    detail = f"{warm:.2f} s against {by_url:.2f} s"
    report("The same warm, over `run` with that server's URL", warm / by_url, at_most=1.2, detail=detail)


def keepers_and_servers(folder):
    """A keeper is known by its command, as the parent of an orphaned server is not ours."""
    homes = layout.all_homes(Folder(Path(folder)))
    return [
        process
        for process in psutil.process_iter(["cmdline"])
        if any(str(home) in (process.info["cmdline"] or ()) or server.is_of(home, process) for home in homes)
    ]


def kill_during_switch(folder, chance, first_number, usual_seconds):
    """Gives the writes that were acknowledged meanwhile."""
    other = "graphforge" if Engines(folder).status().engine == "neo4j" else "neo4j"
    writer = subprocess.Popen([sys.executable, "-c", WRITER, folder, str(first_number)], stdout=subprocess.PIPE)
    acknowledged = [writer.stdout.readline()]
    switch = [sys.executable, "-m", "ontology_tools", "engine", other, "--graph", folder]
    switcher = subprocess.Popen(switch, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    time.sleep(usual_seconds[other] * chance.triangular(0, 1.5, 1))  # mostly around the moment of publishing
    victims = [switcher, writer]
    if chance.random() < 0.5:  # as a power cut would, but for the disk's cache
        victims += keepers_and_servers(folder)
    for victim in victims:
        with suppress(psutil.Error):
            victim.kill()
    _, said = switcher.communicate()
    assert switcher.returncode <= 0, said  # a switch that fails by itself would put nothing to the test
    return {int(line) for line in [*acknowledged, *writer.communicate()[0].split()]}


def kills(folder):
    def shop():
        return {entry: times for entry, times in content(registry).items() if "Half" not in str(entry)}

    chance, acknowledged, faults, engines = random.Random(1), set(), 0, ["neo4j"]
    with ToolRegistry(folder) as registry:
        before = shop()
    usual_seconds = {
        engine: seconds(partial(succeeding, "engine", engine, "--graph", folder)) for engine in ("graphforge", "neo4j")
    }
    for number in range(KILLS):
        acknowledged |= kill_during_switch(folder, chance, number * 10**6, usual_seconds)
        engines.append(Engines(folder).status().engine)
        with ToolRegistry(folder) as registry:
            pairs = [row["n"] for row in registry.query("MATCH (a:Half)-[:OF]->() RETURN a.n AS n").rows]
            (halves,) = registry.query("MATCH (a:Half) RETURN count(*) AS n").rows
            is_whole = halves["n"] == 2 * len(pairs) == 2 * len(set(pairs))
            faults += not (is_whole and acknowledged <= set(pairs) and shop() == before)
    switches = sum(one != other for one, other in itertools.pairwise(engines))
    detail = f"{len(acknowledged):,} writes acknowledged, {switches} switches completed"
    report(f"Of {KILLS} kills during switches and writes, those that lost anything", faults, at_most=0, detail=detail)


def main():
    with tempfile.TemporaryDirectory() as parent:
        folder = str(Path(parent, "graph"))
        try:
            first_answers(folder)
            os.environ["JAVA_TOOL_OPTIONS"] = " ".join(QUICK)
            kills(folder)
        finally:
            Engines(folder).stop()


if __name__ == "__main__":
    main()
