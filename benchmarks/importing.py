"""Whether an import's time and memory grow in proportion to its rows, and whether it leaves keys quick to look up."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.measure import report, side_by_side
from ontology_tools import ToolRegistry
from tests.support.neo4j_server import LTS, running_neo4j

WARM_UP, SMALL, LARGE = 3_000, 10_000, 100_000
MANIFEST = """\
nodes: [{{file: people.csv, label: {label}, key: id}}]
relationships: [{{file: knows.csv, type: KNOWS, from: "a:{label}.id", to: "b:{label}.id"}}]
"""


def write_exports(folder, label, size, edges_each):
    chance = random.Random(size)
    people = (f"{n},Person {n},{1950 + n % 60}-03-{1 + n % 28:02},{n / 4}" for n in range(size))
    knows = (f"{a},{b},{1990 + b % 30}" for a in range(size) for b in chance.sample(range(size), edges_each))
    (folder / "people.csv").write_text("\n".join(["id,name,born,score", *people]))
    (folder / "knows.csv").write_text("\n".join(["a,b,since", *knows]))
    (folder / "import.yaml").write_text(MANIFEST.format(label=label))


def imported(folder, graph, size, edges_each):
    """The seconds and the peak megabytes of the command's largest process."""
    write_exports(folder, f"Person{size}", size, edges_each)
    command = [sys.executable, "-m", "ontology_tools", "import", folder / "import.yaml", "--graph", graph, "--json"]
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(process.stderr.read().decode())
    counts = json.load(process.stdout)
    if (counts["added"], counts["links_added"]) != (size, size * edges_each):
        sys.exit(f"Not all of {size:,} rows were imported.")
    return time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def report_growth(what, small, large):
    for measure, unit, low, high in zip(("time", "memory"), ("s", "MB"), small, large, strict=True):
        detail = f"{high:.1f} {unit} against {low:.1f} {unit}"
        report(f"{what}: {measure} for {LARGE:,} nodes over {SMALL:,}", high / low, at_most=12, detail=detail)


def report_lookups(registry):
    def lookup(size):
        query = f"MATCH (p:Person{size} {{id: $id}}) RETURN p.name"
        return lambda: registry.query(query, {"id": random.randrange(size)})

    small, large = side_by_side(lookup(SMALL), lookup(LARGE), rounds=500)
    detail = f"{large * 1000:.2f} ms against {small * 1000:.2f} ms"
    report(f"A lookup by key among {LARGE:,} nodes, over one among {SMALL:,}", large / small, at_most=2, detail=detail)


def main():
    with running_neo4j(LTS, quick=False) as server, tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        small, large = (imported(folder, folder / f"graph{size}", size, 1) for size in (SMALL, LARGE))
        report_growth("Embedded, one edge a node", small, large)

        os.environ["NEO4J_USERNAME"], os.environ["NEO4J_PASSWORD"] = server.auth
        with ToolRegistry(server.uri) as registry:
            _, small, large = (imported(folder, server.uri, size, 10) for size in (WARM_UP, SMALL, LARGE))
            report_growth("Neo4j, ten edges a node", small, large)
            report_lookups(registry)


if __name__ == "__main__":
    main()
