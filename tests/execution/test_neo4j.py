"""What only Neo4j has: drivers, credentials, procedures, restarts."""

import asyncio
import socket
import time
from contextlib import closing
from functools import partial

import pytest

from ontology_tools import BackendError, ToolCallError, ToolRegistry
from ontology_tools.backends import open_backend
from ontology_tools.backends.protocol import Bounds
from ontology_tools.execution.waiting import Waiter
from tests.support.tools import define

ONE = {"name": "one", "cypher_query": "RETURN 1 AS one"}


def test_the_callers_driver_is_never_closed(neo4j_driver):
    with ToolRegistry(neo4j_driver, database="neo4j") as registry:
        define(registry, ONE)
        assert registry.run("one").rows == [{"one": 1}]
    neo4j_driver.verify_connectivity()


def test_a_password_in_the_url_is_used_and_never_shown(neo4j_driver, neo4j_server, open_registry):
    registry = open_registry(neo4j_server.uri.replace("//", "//{}:{}@".format(*neo4j_server.auth)))
    define(registry, ONE)
    assert registry.run("one").provenance["graph"] == neo4j_server.uri


def test_a_database_that_does_not_exist(neo4j_graph):
    with pytest.raises(BackendError, match="nowhere"):
        ToolRegistry(neo4j_graph, database="nowhere")


def test_reaching_outside_needs_permission(neo4j_graph, open_registry):
    registry = open_registry(neo4j_graph)
    queries = {"csv": "LOAD CSV FROM $u AS row RETURN row", "json": "CALL apoc.load.json($u) YIELD value RETURN value"}
    for name, query in queries.items():
        registry.query("CREATE (:Tool {name: $name, cypher_query: $query})", {"name": name, "query": query})
        with pytest.raises(ToolCallError, match="--allow-external"):
            registry.run(name, {"u": "file:///absent.csv"})
    assert registry.offered() == []
    with pytest.raises(ToolCallError, match=r"absent\.csv"):
        open_registry(neo4j_graph, allow_external=True).run("csv", {"u": "file:///absent.csv"})


def test_a_full_text_tool_is_ranked(neo4j_graph, open_registry):
    registry = open_registry(neo4j_graph)
    registry.query("CREATE (:Doc {text: 'water lilies'})")
    registry.query("CREATE FULLTEXT INDEX docs FOR (d:Doc) ON EACH [d.text]")
    registry.query("CALL db.awaitIndexes()")
    find = "CALL db.index.fulltext.queryNodes('docs', $q) YIELD node RETURN node.text AS text"
    define(registry, {"name": "find", "cypher_query": find})
    result = registry.run("find", {"q": "lilies"})
    assert (result.rows, result.confidence) == ([{"text": "water lilies"}], "INFERRED")


def test_500_labels(neo4j_graph, open_registry):
    registry = open_registry(neo4j_graph)
    registry.query("CREATE " + ", ".join(f"(:L{n}_ {{size: {n}}})" for n in range(500)))
    define(registry, {"name": "t", "cypher_query": "MATCH (n:L499_) WHERE n.size > $size RETURN n.size AS size"})
    assert registry.run("t", {"size": "1"}).rows == [{"size": 499}]
    assert list(registry.tool("t").sample.labels) == ["L499_"]


def test_a_cancelled_call_stops_its_query(neo4j_graph, neo4j_driver, open_registry):
    registry = open_registry(neo4j_graph, timeout=600)
    slow = "UNWIND range(1, 999999) AS a UNWIND range(1, 999999) AS b RETURN max(a + b) AS slow"
    define(registry, {"name": "slow", "cypher_query": slow})

    def wait_until_running(count):
        find = "SHOW TRANSACTIONS YIELD currentQuery WHERE currentQuery = $slow RETURN currentQuery"
        for _ in range(600):
            if len(neo4j_driver.execute_query(find, slow=slow).records) == count:
                return True
            time.sleep(0.1)
        return False

    async def start_and_cancel():
        call = asyncio.create_task(registry.arun("slow"))
        assert await asyncio.to_thread(wait_until_running, 1)
        call.cancel()

    asyncio.run(start_and_cancel())
    assert wait_until_running(0)


def test_reads_on_the_event_loop_answer_as_threads_do(neo4j_graph, open_registry, monkeypatch):
    registry = open_registry(neo4j_graph)
    queries = {
        "cut": "UNWIND range(1, 100000) AS i RETURN i",
        "values": "RETURN date($day) AS day, [duration('P1D')] AS spans",
        "failing": "UNWIND [1, 0] AS i RETURN 1 / i AS n",
    }
    define(registry, *({"name": name, "cypher_query": query} for name, query in queries.items()))

    async def answers():
        calls = (registry.arun(name, {"day": "2025-09-04"} if name == "values" else {}) for name in [*queries] * 2)
        return [repr(each) for each in await asyncio.gather(*calls, return_exceptions=True)]

    async def on_loop():
        async with registry.host.serving():
            return await answers(), await answers()

    registry.refresh()
    with monkeypatch.context() as patch:
        patch.delattr(Waiter, "on_graph")
        first, again = asyncio.run(on_loop())
    assert first == again == asyncio.run(answers())
    assert "truncated=True" in first[0] and "/ by zero" in first[2]


def test_a_host_name_that_does_not_resolve(monkeypatch):
    """The 5.x driver, our floor, raises a ValueError for it."""

    def unknown(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    async def read_on_loop():
        async with backend.reading_on_loop() as read:
            return await read("RETURN 1", {}, Bounds())

    monkeypatch.setattr(socket, "getaddrinfo", unknown)
    for scheme in ("bolt", "neo4j"):
        with closing(open_backend(f"{scheme}://graph.invalid")) as backend:
            for use in (backend.version, partial(backend.run, "RETURN 1"), partial(backend.write, "CREATE ()")):
                with pytest.raises(BackendError, match="Cannot reach Neo4j"):
                    use()
            with pytest.raises(BackendError, match="Cannot reach Neo4j"), backend.transaction():
                pass
            assert asyncio.run(read_on_loop()) is None
