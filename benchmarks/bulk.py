"""Whether moving a graph takes time in proportion to its size.

Starts a Neo4j of its own. Each size runs on graphs whose engines have already started, after a small run to warm up.
"""

import random
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from benchmarks.measure import report, seconds
from ontology_tools import ToolRegistry
from ontology_tools.backends.values import Edge, Node, Temporal
from tests.operations.graphs import content, put
from tests.support.neo4j_server import LTS, running_neo4j

WARM_UP, SMALL, LARGE = 3_000, 10_000, 100_000


@contextmanager
def empty(**graph):
    with ToolRegistry(**graph) as registry:
        if registry.query("MATCH (n) RETURN count(*) AS held").rows[0]["held"]:
            registry.query("MATCH (n) CALL { WITH n DETACH DELETE n } IN TRANSACTIONS OF 20000 ROWS")
        yield registry


def round_trip(size, neo4j, folder):
    """Embedded to Neo4j to embedded, with one edge for each node."""
    chance = random.Random(size)
    day = Temporal("date", "2025-09-04")
    nodes = [
        Node(str(n), ("Person" if n % 2 else "Place",), {"id": n, "name": f"n{n}", "score": n / 4, "since": day})
        for n in range(size)
    ]
    edges = [Edge("", "KNOWS", str(n), str(chance.randrange(size)), {"tags": ["a", str(n)]}) for n in range(size)]
    with empty() as first, empty(**neo4j) as middle, empty() as last:
        put(first, nodes, edges)

        def move():
            for source, target in ((first, middle), (middle, last)):
                source.export(folder / "graph.jsonl", data=True, force=True)
                target.load(folder / "graph.jsonl")

        taken = seconds(move)
        if content(last) != content(first):
            sys.exit(f"The graph of {size:,} nodes did not come back equal.")
    return taken


def main():
    with running_neo4j(LTS) as server, tempfile.TemporaryDirectory() as folder:
        neo4j = {"graph": server.uri, "auth": server.auth}
        _, small, large = (round_trip(size, neo4j, Path(folder)) for size in (WARM_UP, SMALL, LARGE))
    what = f"Embedded to Neo4j to embedded: time for {LARGE:,} over time for {SMALL:,}"
    report(what, large / small, at_most=12, detail=f"{large:.1f} s against {small:.1f} s")


if __name__ == "__main__":
    main()
