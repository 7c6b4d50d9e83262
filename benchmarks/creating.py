"""Whether one large CREATE on the embedded engine takes time in proportion to its size.

Each script names its nodes, and then links each to 15 others in one clause, as the script of an example graph does.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import report, seconds
from ontology_tools import ToolRegistry

SMALL, LARGE = 3_000, 30_000
EDGES_A_NODE, ROUNDS = 15, 3


def script(edges, first_key):
    nodes = edges // EDGES_A_NODE
    stops = [f"CREATE (s{n}:Stop {{no: {first_key + n}}})" for n in range(nodes)]
    hops = [
        f"(s{n})-[:HOP {{km: {k}}}]->(s{(n + k) % nodes})" for n in range(nodes) for k in range(1, EDGES_A_NODE + 1)
    ]
    return "\n".join([*stops, "CREATE " + ",\n".join(hops)])


def loading(edges, first_key):
    """No two rounds have the same keys, so that none gains from what another has parsed."""
    with tempfile.TemporaryDirectory() as folder, ToolRegistry() as registry:
        path = Path(folder, "seed.cypher")
        path.write_text(script(edges, first_key))
        registry.query("RETURN 1")  # starts the engine
        taken = seconds(lambda: registry.load(path))
        if registry.query("MATCH ()-[r:HOP]->() RETURN count(r) AS n").rows != [{"n": edges}]:
            sys.exit(f"The script did not make {edges:,} edges.")
    return taken


def main():
    rounds = [(loading(SMALL, number), loading(LARGE, number)) for number in range(ROUNDS)]
    small, large = map(statistics.median, zip(*rounds, strict=True))
    what = f"One CREATE of {LARGE:,} edges, over one of {SMALL:,}"
    report(what, large / small, at_most=15, detail=f"{large:.1f} s against {small:.1f} s")


if __name__ == "__main__":
    main()
