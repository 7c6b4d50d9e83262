"""Whether moving a graph and importing a CSV file take time in proportion to their size.

Starts a Neo4j of its own. Each size runs on graphs whose engines have already started, after a small run to warm up.
"""

import random
import sys
import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks.measure import report, seconds
from ontology_tools import ToolRegistry
from ontology_tools.backends.values import Edge, Node, Temporal
from tests.operations.graphs import content, put
from tests.support.neo4j_server import LTS, running_neo4j

WARM_UP, SMALL, LARGE = 3_000, 10_000, 100_000
COMPANIES = 100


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


def importing(size, graph, folder):
    """Rows of five columns, each with a link."""
    (folder / "companies.csv").write_text("\n".join(["code", *(f"c{n}" for n in range(COMPANIES))]))
    rows = (f"{n},Person {n},{1950 + n % 60}-03-{1 + n % 28:02},{n / 4},c{n % COMPANIES}" for n in range(size))
    (folder / "people.csv").write_text("\n".join(["id,name,born,score,employer", *rows]))
    with empty(**graph) as registry:
        registry.import_csv(folder / "companies.csv", label="Company", key="code")
        links = ["employer:WORKS_AT:Company.code"]
        taken = seconds(partial(registry.import_csv, folder / "people.csv", label="Person", key="id", links=links))
        if registry.query("MATCH (:Person)-[:WORKS_AT]->(:Company) RETURN count(*) AS n").rows != [{"n": size}]:
            sys.exit(f"Not all of {size:,} rows were imported.")
    return taken


def main():
    with running_neo4j(LTS) as server, tempfile.TemporaryDirectory() as folder:
        neo4j = {"graph": server.uri, "auth": server.auth}
        for what, job, graph in (
            ("import, embedded", importing, {}),
            ("import, Neo4j", importing, neo4j),
            ("embedded to Neo4j to embedded", round_trip, neo4j),
        ):
            _, small, large = (job(size, graph, Path(folder)) for size in (WARM_UP, SMALL, LARGE))
            detail = f"{large:.1f} s against {small:.1f} s"
            report(f"{what}: time for {LARGE:,} over time for {SMALL:,}", large / small, at_most=12, detail=detail)


if __name__ == "__main__":
    main()
