"""Whether the embedded store keeps what it acknowledged, and stays small.

python -m benchmarks.durability DATA_FOLDER    (which holds movies/movies.cypher)
"""

import itertools
import json
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.measure import report, seconds
from ontology_tools import ToolRegistry

TOOLS = 5
# One statement, so that it sees one state of the graph.
EVERYTHING = "MATCH (n) WHERE n:Tool OR n:Loaded OR n:Written RETURN labels(n)[0] AS label, n.description AS mark"


def write_forever(graph, library, first):
    """In turn, a load of a script with a new version of every tool, and a statement. Prints each when it is done."""
    library = Path(library)
    (library / "setup").mkdir(parents=True, exist_ok=True)
    with ToolRegistry(graph) as registry:
        for number in itertools.count(int(first)):
            mark = f"{library.name} {number}"
            if number % 2:
                registry.query(
                    "CREATE (:Written {description: $mark})-[:AND]->(:Written {description: $mark})", {"mark": mark}
                )
            else:
                for script in (library / "setup").iterdir():
                    script.unlink()
                (library / "setup" / f"{number}.cypher").write_text(f"CREATE (:Loaded {{description: '{mark}'}});" * 2)
                tools = [
                    {"name": f"{library.name}_{i}", "description": mark, "cypher_query": "RETURN 1 AS one"}
                    for i in range(TOOLS)
                ]
                (library / "tools.json").write_text(json.dumps({"tools": tools}))
                registry.load(library)
            sys.stdout.write(f"{mark}\n")
            sys.stdout.flush()


class Writer:
    def __init__(self, graph, library, first, acknowledged):
        run = "import sys; from benchmarks.durability import write_forever; write_forever(*sys.argv[1:])"
        command = [sys.executable, "-c", run, str(graph), str(library), str(first)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parents[1])
        self.under_way = threading.Event()
        self._listener = threading.Thread(target=self._listen, args=(acknowledged,))
        self._listener.start()

    def kill(self, *, workers_too):
        """Returns whether it had failed by itself."""
        failed = self.process.poll() is not None
        with suppress(psutil.NoSuchProcess):
            workers = psutil.Process(self.process.pid).children() if workers_too else []
            for process in (self.process, *workers):
                process.kill()
        self.process.wait()
        self._listener.join()
        return failed

    def _listen(self, acknowledged):
        with self.process.stdout:
            for line in self.process.stdout:
                acknowledged.append(line.strip())
                self.under_way.set()
        self.under_way.set()


def faults_in(registry, acknowledged):
    """The acknowledged writes that are missing, and the writes that are there in part."""
    expected = set(acknowledged)
    found = Counter((row["label"], row["mark"]) for row in registry.query(EVERYTHING).rows)
    lost = expected - {mark for label, mark in found if label != "Tool"}
    torn = {mark for (label, mark), count in found.items() if count != (TOOLS if label == "Tool" else 2)}
    loads = sorted((mark for label, mark in found if label == "Loaded"), key=lambda mark: int(mark.split()[1]))
    latest = {mark.split()[0]: mark for mark in loads}
    return lost, torn | (set(latest.values()) ^ {mark for label, mark in found if label == "Tool"})


def kill_writers(folder, *, kills, writers):
    """Each kill comes at a random moment of a writer that is under way, and the graph is checked after each."""
    chance, graph, acknowledged = random.Random(0), folder / "graph", []
    lost, torn, failed = set(), set(), 0

    def start(slot, turn):
        return Writer(graph, folder / f"writer{slot}", turn * 100_000 + chance.randrange(2), acknowledged)

    running = [start(slot, 0) for slot in range(writers)]
    try:
        with ToolRegistry(graph) as registry:
            for turn in range(1, kills + 1):
                slot = turn % writers
                running[slot].under_way.wait()
                time.sleep(chance.uniform(0, 0.3))
                failed += running[slot].kill(workers_too=chance.random() < 0.5)
                missing, partial = faults_in(registry, acknowledged)
                lost, torn = lost | missing, torn | partial
                running[slot] = start(slot, turn)
    finally:
        for writer in running:
            writer.kill(workers_too=False)
    return {"acknowledged": len(acknowledged), "lost": len(lost), "torn": len(torn), "failed": failed}


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def main(data):
    with tempfile.TemporaryDirectory() as temp:
        folder = Path(temp)
        found = kill_writers(folder, kills=200, writers=4)
        detail = f"of {found['acknowledged']} acknowledged"
        report("writes lost in 200 kills of 4 writing processes", found["lost"], at_most=0, detail=detail)
        report("loads and writes left half done", found["torn"], at_most=0)
        report("writers that met an error", found["failed"], at_most=0)

        with ToolRegistry(folder / "movies") as registry:
            registry.load(data / "movies" / "movies.cypher")
            first = size_of(folder / "movies")
            for number in range(1000):
                registry.query("MATCH (m:Movie {title: 'The Matrix'}) SET m.views = $n", {"n": number})
            last, limit = size_of(folder / "movies") / 1000, (5 * first + 10**6) / 1000
            report("KB of Movies after 1,000 writes", last, at_most=limit, detail=f"{first / 1000:.0f} KB at first")

            script = folder / "merges.cypher"
            script.write_text("".join(f"MERGE (:Person {{name: 'Extra {number}'}});\n" for number in range(300)))
            report("seconds to load a script of 300 MERGEs", seconds(lambda: registry.load(script)))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
