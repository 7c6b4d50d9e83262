"""Real engines for every test. Nothing here touches a graph that the user's environment names."""

import os
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import neo4j
import pytest

from ontology_tools import ToolRegistry
from ontology_tools.backends import open_backend
from ontology_tools.backends.local.jars import MIRROR_VARIABLE
from tests.support import neo4j_server as servers
from tests.support.relay import Relay

pytest_plugins = ["tests.support.films"]

NO_TELEMETRY = {
    "AUTOGEN_DISABLE_RUNTIME_TRACING": "true",
    "AZURE_TELEMETRY_DISABLED": "true",
    "CREWAI_DISABLE_TELEMETRY": "true",
    "CREWAI_DISABLE_VERSION_CHECK": "true",
    "CREWAI_TRACING_ENABLED": "false",
    "HAYSTACK_TELEMETRY_ENABLED": "False",
    "LANGCHAIN_TRACING_V2": "false",
    "LANGSMITH_TRACING": "false",
    "LANGSMITH_TRACING_V2": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "OTEL_SDK_DISABLED": "true",
}
"""Libraries read these when they are imported."""

os.environ.update(NO_TELEMETRY)
for variable in list(os.environ):
    if variable.startswith(("NEO4J_", "ONTOLOGY_TOOLS_")) and variable != MIRROR_VARIABLE:
        del os.environ[variable]
os.environ["JAVA_TOOL_OPTIONS"] = " ".join(servers.QUICK)  # for the private servers that the product starts


def pytest_addoption(parser):
    parser.addoption("--neo4j-version", default=servers.LTS, choices=list(servers.RELEASES), help="the Neo4j to start")
    parser.addoption(
        "--neo4j-scratch",
        metavar="FILE",
        help="reuse, AND ERASE, the server whose `make neo4j` output was saved in FILE",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        engine = item.callspec.params.get("graph") if hasattr(item, "callspec") else None
        if engine == "neo4j" or "neo4j_server" in item.fixturenames:
            item.add_marker("neo4j")


@pytest.fixture(scope="session")
def neo4j_server(request):
    """Has `.uri` and `.auth`. Shared by the whole run: ask for `neo4j_driver` to have it emptied."""
    if saved := request.config.getoption("--neo4j-scratch"):
        found = dict(line.split("=", 1) for line in Path(saved).read_text().splitlines() if line.startswith("NEO4J_"))
        yield SimpleNamespace(uri=found["NEO4J_URI"], auth=(found["NEO4J_USERNAME"], found["NEO4J_PASSWORD"]))
        return
    with servers.running_neo4j(request.config.getoption("--neo4j-version")) as server:
        yield server


@pytest.fixture
def neo4j_driver(neo4j_server):
    """A driver on an empty Neo4j."""
    with neo4j.GraphDatabase.driver(neo4j_server.uri, auth=neo4j_server.auth) as driver:
        driver.execute_query("MATCH (n) DETACH DELETE n")
        for plural, singular in (("CONSTRAINTS", "CONSTRAINT"), ("INDEXES", "INDEX")):
            for (name,) in driver.execute_query(f"SHOW {plural} YIELD name, type WHERE type <> 'LOOKUP' RETURN name")[
                0
            ]:
                if not name.startswith("ontology_tools_"):
                    driver.execute_query(f"DROP {singular} `{name}`")
        yield driver


@pytest.fixture
def neo4j_graph(neo4j_driver, neo4j_server, monkeypatch):
    """The URL of an empty Neo4j, with its credentials in the environment, where subprocesses find them too."""
    monkeypatch.setenv("NEO4J_USERNAME", neo4j_server.auth[0])
    monkeypatch.setenv("NEO4J_PASSWORD", neo4j_server.auth[1])
    return neo4j_server.uri


@pytest.fixture
def relay(neo4j_graph):
    with Relay(neo4j_graph) as relay:
        yield relay


@pytest.fixture
def embedded_graph(tmp_path):
    return str(tmp_path / "graph")


@pytest.fixture(params=["embedded", "neo4j"])
def graph(request):
    """What `graph=` and `--graph` take: an empty graph, on each engine in turn."""
    return request.getfixturevalue(f"{request.param}_graph")


@pytest.fixture
def backend(graph):
    backend = open_backend(graph)
    yield backend
    backend.close()


@pytest.fixture
def open_registry():
    """`ToolRegistry`, with every registry closed when the test ends."""
    with ExitStack() as opened:
        yield lambda *graph, **options: opened.enter_context(ToolRegistry(*graph, **options))


@pytest.fixture
def registry(graph, open_registry):
    return open_registry(graph)
