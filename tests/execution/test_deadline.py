"""A call ends at its limit whatever the engine does, and says what is known of a write."""

import asyncio
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import neo4j
import pytest

from ontology_tools import BackendError, ToolCallError
from ontology_tools.backends import open_backend
from ontology_tools.errors import QueryTimeoutError
from ontology_tools.execution.replies import for_model
from tests.backends.support import eventually
from tests.support.tools import define

ONE = {"name": "one", "cypher_query": "RETURN 1 AS one"}
ADD = {"name": "add", "writes": True, "cypher_query": "CREATE (:Added)"}


def run(registry, name):
    return registry.run(name)


def arun(registry, name):
    return asyncio.run(registry.arun(name))


def served(registry, name):
    async def call():
        async with registry.host.serving():
            return await registry.arun(name)

    return asyncio.run(call())


every_way = pytest.mark.parametrize("call", [run, arun, served])


@pytest.fixture
def relayed(relay, open_registry):
    registry = open_registry(relay.uri, catalog=":memory:", timeout=0.5, allow_writes=True)
    define(registry, ONE, ADD)
    registry.run("one")
    return registry


def added(driver):
    return driver.execute_query("MATCH (a:Added) RETURN count(a)").records[0][0]


@every_way
def test_a_read_on_a_frozen_server_ends_and_the_next_works(relayed, relay, call):
    relay.freeze()
    with pytest.raises(QueryTimeoutError, match=r"did not answer within the time limit of 0\.5 s"):
        call(relayed, "one")
    relay.mend()
    assert call(relayed, "one").rows == [{"one": 1}]


def test_the_owners_query_ends_too(relayed, relay):
    relay.freeze()
    with pytest.raises(QueryTimeoutError, match="did not answer"):
        relayed.query("RETURN 1")
    with pytest.raises(QueryTimeoutError, match="may have been applied"):
        relayed.query("CREATE (:Added)")


def test_a_call_that_must_first_read_a_frozen_catalog_ends(relay, open_registry):
    registry = open_registry(relay.uri, timeout=0.5)
    define(registry, ONE)
    relay.freeze()
    with pytest.raises(QueryTimeoutError, match="one did not run"):
        registry.run("one")
    relay.mend()


def test_a_write_that_we_gave_up_on_is_never_committed_later(relayed, relay, neo4j_driver):
    relay.freeze()
    with pytest.raises(QueryTimeoutError, match="may have been applied"):
        relayed.run("add")
    relay.mend()
    assert relayed.run("add").changes["nodes_created"] == 1
    assert added(neo4j_driver) == 1


def test_a_commit_that_goes_unanswered_may_have_been_applied(relayed, relay, neo4j_driver):
    relay.on_commit = relay.freeze
    with pytest.raises(QueryTimeoutError, match="may have been applied"):
        relayed.run("add")
    eventually(lambda: added(neo4j_driver) == 1)


def test_a_commit_whose_answer_is_lost_is_not_repeated(relayed, relay, neo4j_driver):
    commits = []
    relay.on_commit = lambda: (commits.append(1), relay.cut(), relay.mend())
    with pytest.raises(BackendError, match="may have been applied") as lost:
        relayed.run("add")
    told = for_model("add", lost.value)
    assert "may have been applied" in told and "127.0.0.1" not in told
    assert commits == [1] and added(neo4j_driver) <= 1


@pytest.mark.parametrize("name", ["one", "add"])
def test_a_call_outlasts_a_short_outage(relay, open_registry, neo4j_driver, name):
    registry = open_registry(relay.uri, catalog=":memory:", allow_writes=True)
    define(registry, ONE, ADD)
    relay.cut()
    with ThreadPoolExecutor(1) as threads:
        call = threads.submit(registry.run, name)
        eventually(lambda: relay.refusals >= 6 or call.done())
        relay.mend()
        assert call.result().tool == name
    assert added(neo4j_driver) == (name == "add")


def test_a_server_that_was_never_reached_is_not_waited_for(relay, open_registry):
    relay.cut()
    with pytest.raises(BackendError, match="Cannot reach"):
        open_registry(relay.uri)
    assert relay.refusals == 1


def test_writes_that_deadlock_are_each_applied_once(neo4j_graph, open_registry):
    registry = open_registry(neo4j_graph, catalog=":memory:", allow_writes=True)
    registry.query("CREATE (:Pot {id: 0, moves: 0}), (:Pot {id: 1, moves: 0})")
    move = "MATCH (a:Pot {id: $a}), (b:Pot {id: 1 - $a}) SET a.moves = a.moves + 1 SET b.moves = b.moves + 1"
    define(registry, {"name": "move", "writes": True, "parameters": {"a": "integer"}, "cypher_query": move})
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda i: registry.run("move", {"a": i % 2}), range(100)))
        list(threads.map(lambda i: registry.query(move, {"a": i % 2}), range(100)))
    assert registry.query("MATCH (p:Pot) RETURN p.moves AS n").rows == [{"n": 200}] * 2


def test_a_failed_transaction_reads_nothing_from_the_connection_that_it_gave_back(neo4j_graph, monkeypatch):
    """A byte that it took would be missing from another call's answer, and that call would hang."""
    readers, receive = [], socket.socket.recv

    def noted(*arguments):
        readers.append(threading.current_thread())
        return receive(*arguments)

    with closing(open_backend(neo4j_graph)) as backend, ExitStack() as ending:
        failed = ending.enter_context(backend.transaction())
        failed.rollback()
        with pytest.raises(neo4j.exceptions.ClientError):
            failed.run("RETURN 1 / 0")
        with backend.transaction() as other:
            monkeypatch.setattr(socket.socket, "recv", noted)
            ending.close()
            assert threading.current_thread() not in readers
            assert other.run("RETURN 1 AS one").rows == [{"one": 1}]


@every_way
def test_a_backend_that_ignores_its_bounds_is_left_behind(open_registry, monkeypatch, call):
    backend, release = open_backend(":memory:"), threading.Event()
    registry = open_registry(backend, catalog=":memory:", timeout=0.01)
    define(registry, ONE)
    monkeypatch.setattr(backend, "run", lambda *_: release.wait())
    with pytest.raises(ToolCallError, match="did not answer"):
        call(registry, "one")
    release.set()
    backend.close()
