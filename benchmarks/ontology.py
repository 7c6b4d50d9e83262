"""How good generated tools, derived edges and clusters are, and how their cost grows."""

import random
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import report, seconds
from ontology_tools import ToolRegistry
from ontology_tools.backends.protocol import Changes
from ontology_tools.backends.values import Edge, Node
from ontology_tools.insight.clusters import grouping_of
from tests.discovery.support import catalog_of, tool
from tests.insight.support import agreement, declared_tools, edges_of, planted, stripped
from tests.support.neo4j_server import running_neo4j
from tests.support.tools import ART, SHOP, define

PLANTED = [(6, 12, 5, 0.6, 0.1), (10, 10, 8, 0.6, 0.3), (4, 30, 4, 0.6, 0.1), (30, 12, 10, 0.3, 0.1)]
"""Clusters, tools in each, utilities, the chance of using each utility, and that of a stray dependency."""


def emptied(place):
    registry = ToolRegistry(**place)
    registry.query("MATCH (n) DETACH DELETE n")
    return registry


def movies(engine, place, script):
    with emptied(place) as registry, tempfile.TemporaryDirectory() as out:
        registry.load(script)
        tools = registry.generate(out).tools
        registry.load(out)
        report(f"Movies, {engine}: findings of check", len(registry.check()), at_most=0, detail=f"{len(tools)} tools")
        unreached = [gap for gap in registry.analyze().gaps if gap.kind.startswith("unreached")]
        report(f"Movies, {engine}: labels and types not reached", len(unreached), at_most=0)
        found = [match.name for match in registry.search("who directed The Matrix", k=len(tools))]
        report(f"Movies, {engine}: rank of the right tool", found.index("people_that_directed_movie") + 1, at_most=3)
        rows = registry.run("people_that_directed_movie", {"title": "The Matrix"}).rows
        report(f"Movies, {engine}: Wachowskis found", sum("Wachowski" in row["name"] for row in rows), at_least=2)


def recovery(library, target):
    with ToolRegistry() as registry:
        registry.load(library / "setup" / "data.cypher")
        define(registry, *map(stripped, declared_tools(library)))
        registry.infer()
        truth, found = edges_of(declared_tools(library)), edges_of(registry.catalog.tools.values())
    for name, total in (("recall", len(truth)), ("precision", len(found))):
        right = len(truth & found)
        report(f"infer on {library.name}: {name}", right / total, at_least=target, detail=f"{right} of {total}")


def clusters():
    for count, size, utilities, use, stray in PLANTED:
        scores = {80: [], 100: []}
        for seed in range(20):
            tools, truth = planted(count, size, utilities, use=use, stray=stray, seed=seed)
            catalog = catalog_of(*(tool(**config) for config in tools))
            for percentile, found in scores.items():
                found.append(agreement(truth, grouping_of(catalog, percentile).cluster_of))
        aside, left_in = map(statistics.mean, scores.values())
        what = f"{count} clusters of {size} tools, {utilities} utilities: adjusted Rand index"
        report(what, aside, detail=f"{left_in:.3f} with no hub weakened")


def write_data(registry, labels):
    """Five nodes a label, with properties of its own, and a relationship type from each label to the next."""
    changes = Changes()
    for n in range(labels):
        for i in range(5):
            changes.create_nodes.append(Node(f"{n}.{i}", (f"Kind{n}",), {"name": f"n{i}", f"size{n}": i}))
            changes.create_edges.append(Edge("", f"LEADS{n}", f"{n}.{i}", f"{(n + 1) % labels}.{i}", {}))
    with registry._store.data.transaction() as transaction:
        transaction.apply(changes)


def write_bare_tools(registry, count, labels):
    chance, changes = random.Random(0), Changes()
    for number in range(count):
        n, words = chance.randrange(labels), " ".join(f"word{chance.randrange(300)}" for _ in range(6))
        pattern = f"(:Kind{n} {{name: $name}})-[:LEADS{n}]->(b:Kind{(n + 1) % labels})"
        query = f"MATCH {pattern} WHERE b.size{(n + 1) % labels} < {number} RETURN b.name AS name"
        properties = {"name": f"tool_{number}", "description": f"List records by {words}.", "cypher_query": query}
        changes.create_nodes.append(Node(str(number), ("Tool",), properties))
    with registry._store.data.transaction() as transaction:
        transaction.apply(changes)
    registry.refresh()


def growth(engine, place):
    def times(count):
        with emptied(place) as registry:
            write_data(registry, 12)
            write_bare_tools(registry, count, 12)
            inferring = seconds(registry.infer)
            registry.refresh()
            return inferring, seconds(registry.analyze)

    times(100)  # imports and query plans
    rounds = [(times(1_000), times(10_000)) for _ in range(3)]
    for place_in_round, what in enumerate(("infer", "analyze")):
        small, large = (statistics.median(each[size][place_in_round] for each in rounds) for size in (0, 1))
        detail = f"{small:.2f} s, {large:.2f} s"
        report(f"{what}, {engine}: 10,000 tools over 1,000", large / small, at_most=15, detail=detail)


def wide_schema(engine, place):
    def time(labels):
        with emptied(place) as registry, tempfile.TemporaryDirectory() as out:
            write_data(registry, labels)
            return seconds(lambda: registry.generate(out))

    small, large = time(50), time(500)
    report(f"generate, {engine}: 500 labels over 50", large / small, detail=f"{small:.1f} s, {large:.1f} s")


def main(data=None):
    recovery(SHOP, 0.9)
    recovery(ART, None)
    clusters()
    with running_neo4j() as server:
        for engine, place in (("embedded", {}), ("Neo4j", {"graph": server.uri, "auth": server.auth})):
            if data:
                movies(engine, place, Path(data, "movies", "movies.cypher"))
            growth(engine, place)
            wide_schema(engine, place)


if __name__ == "__main__":
    main(*sys.argv[1:])
