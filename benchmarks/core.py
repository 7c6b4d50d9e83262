"""What a call costs over the bare engine, and how loading and opening grow with the catalog."""

import random
import tempfile
from contextlib import contextmanager
from pathlib import Path

import graphforge
import neo4j
from langchain_core.tools import StructuredTool
from pydantic import Field, create_model

from benchmarks.measure import report, seconds, side_by_side
from ontology_tools import ToolRegistry
from tests.support.neo4j_server import running_neo4j
from tests.support.tools import ART, define

QUERY = "MATCH (:Artist {name: $name})-[:CREATED]->(w:Artwork) RETURN w.title AS title, w.year AS year ORDER BY year"
ARGUMENTS = {"name": "Claude Monet"}
TOOL = """// tool: tool_{n}
// description: Works of an artist, from the year {n} on.
// parameters:
//   name: {{type: string, description: The artist}}
// capabilities: [{capabilities}]
// requires: [Model{required}]
// produces: [Model{produced}]
// roles: [role{role}]
MATCH (a:Artist {{name: $name}})-[:CREATED]->(w:Artwork) WHERE w.year > {n} RETURN w.title AS title;

"""


def write_library(folder, count):
    """Tools with 6 edges each, 100 to a file."""
    chance = random.Random(0)
    folder.mkdir()
    for n in range(count):
        capabilities = ", ".join(f"skill{each}" for each in chance.sample(range(20), 2))
        edges = {"required": chance.randrange(12), "produced": chance.randrange(12), "role": n % 4}
        with (folder / f"{n // 100}.cypher").open("a") as file:
            file.write(TOOL.format(n=n, capabilities=capabilities, **edges))
    return folder


def call_overhead(engine, registry, bare):
    define(registry, {"name": "works", "cypher_query": QUERY, "parameters": {"name": "string"}})
    assert registry.run("works", ARGUMENTS).rows == bare() != []
    actions = (lambda: registry.run("works", ARGUMENTS), bare)
    side_by_side(*actions, rounds=100 if engine == "Embedded" else 2000)  # warms the JVM
    ours, theirs = side_by_side(*actions, rounds=1000)
    detail = f"{ours * 1000:.2f} ms against {theirs * 1000:.2f} ms"
    report(f"{engine}: registry.run over the bare engine call", ours / theirs, at_most=1.15, detail=detail)


def eager(count):
    for n in range(count):
        model = create_model(f"Input{n}", name=(str, Field(description="The artist")))
        StructuredTool(name=f"tool_{n}", description="Works of an artist.", args_schema=model, func=dict)


def scale(engine, fresh_graph, libraries):
    def open_and_call():
        with ToolRegistry(**options) as registry:
            assert registry.run("tool_7", ARGUMENTS).rows

    loading = {}
    for count, folder in libraries.items():
        with fresh_graph() as options, ToolRegistry(**options) as registry:
            registry.load(ART)
            loading[count] = seconds(lambda registry=registry, folder=folder: registry.load(folder))
            if count == 10_000:
                lazy, built = side_by_side(open_and_call, lambda: eager(10_000), rounds=3)
    growth = loading[10_000] / loading[1000]
    report(f"{engine}: loading 10,000 tools over loading 1,000", growth, at_most=12, detail=f"{loading[1000]:.2f} s")
    report(f"{engine}: loading 10,000 tools, seconds", loading[10_000], at_most=10)
    detail = f"{lazy:.2f} s against {built:.2f} s"
    report(f"{engine}: building 10,000 tools eagerly over opening them", built / lazy, at_least=3, detail=detail)


def embedded(scratch, libraries):
    @contextmanager
    def fresh_graph():
        with tempfile.TemporaryDirectory() as folder:
            yield {"graph": folder}

    with ToolRegistry(scratch / "art") as registry:
        registry.load(ART)
        define(registry, {"name": "works", "cypher_query": QUERY, "parameters": {"name": "string"}})
        engine = graphforge.GraphForge(str(scratch / "art"))
        call_overhead("Embedded", registry, lambda: engine.execute(QUERY, ARGUMENTS).to_pylist())
    scale("Embedded", fresh_graph, libraries)


def on_neo4j(libraries):
    with (
        running_neo4j(quick=False) as server,
        neo4j.GraphDatabase.driver(server.uri, auth=server.auth, notifications_min_severity="OFF") as driver,
    ):

        @contextmanager
        def fresh_graph():
            driver.execute_query("MATCH (n) DETACH DELETE n")
            yield {"graph": server.uri, "auth": server.auth}

        def bare():
            with driver.session(database="neo4j", default_access_mode=neo4j.READ_ACCESS) as session:
                return session.run(QUERY, ARGUMENTS).data()

        with ToolRegistry(driver, database="neo4j") as registry:
            registry.load(ART)
            call_overhead("Neo4j, the caller's driver", registry, bare)
        with ToolRegistry(server.uri, auth=server.auth, database="neo4j") as registry:
            call_overhead("Neo4j, a URL", registry, bare)
        scale("Neo4j", fresh_graph, libraries)


def main():
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        libraries = {count: write_library(scratch / f"tools{count}", count) for count in (1000, 10_000)}
        embedded(scratch, libraries)
        on_neo4j(libraries)


if __name__ == "__main__":
    main()
