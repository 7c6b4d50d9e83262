"""Access is never stale because we are busy, or because something failed once."""

import asyncio
import gc
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from ontology_tools import BackendError, ToolCallError
from ontology_tools.backends.embedded import pool
from ontology_tools.backends.embedded.backend import EmbeddedBackend
from ontology_tools.catalog import snapshot
from ontology_tools.collector import collector_paused
from tests.backends.support import CROWD, CROWDED, eventually
from tests.support.neo4j_server import running_neo4j
from tests.support.tools import define

PAY = {"name": "pay", "cypher_query": "RETURN 1 AS n", "roles": ["clerk"]}
UNTYPED = {"name": "untyped", "cypher_query": "MATCH (c:Crowd {s: $s}) RETURN c.s AS s"}
REVOKE = "MATCH (:Tool {name: 'pay'})-[r]-(:Role) DELETE r"


def is_offered(view, name):
    return name in view.catalog.tools


def test_a_removed_tool_stays_gone_though_a_refresh_fails(backend, open_registry, monkeypatch):
    def unreachable(*_):
        raise BackendError("down")

    registry = open_registry(backend)
    define(registry, PAY)
    registry.run("pay")
    registry.remove("pay")
    with monkeypatch.context() as patch:
        patch.setattr(backend, "scan", unreachable)
        for _ in range(2):
            with pytest.raises(BackendError):
                registry.run("pay")
    with pytest.raises(ToolCallError, match="no tool named"):
        registry.run("pay")


def test_a_role_is_revoked_while_slow_calls_hold_every_worker(embedded_graph, open_registry, monkeypatch):
    async def scenario():
        slow = [asyncio.create_task(clerk.arun("slow")) for _ in range(4)]
        await asyncio.to_thread(eventually, lambda: len(backend._pool._busy) >= 2)
        await asyncio.to_thread(owner.query, REVOKE)
        await asyncio.to_thread(eventually, lambda: not is_offered(clerk, "pay"))
        assert not any(call.done() for call in slow)

    monkeypatch.setattr(pool, "_MOST_WORKERS", 2)
    owner, backend = open_registry(embedded_graph), EmbeddedBackend(embedded_graph, None)
    owner.query(CROWD)
    define(owner, PAY, UNTYPED, {"name": "slow", "timeout": 600, "cypher_query": CROWDED})
    clerk = open_registry(backend, refresh_interval=0.1).for_caller(["clerk"])
    try:
        asyncio.run(scenario())
    finally:
        backend.close()


def test_a_role_is_revoked_while_the_data_is_frozen(relay, embedded_graph, open_registry):
    owner = open_registry(embedded_graph)
    define(owner, PAY, UNTYPED)
    clerk = open_registry(relay.uri, catalog=embedded_graph, refresh_interval=0.1).for_caller(["clerk"])
    assert is_offered(clerk, "pay")
    relay.freeze()
    owner.query(REVOKE)
    eventually(lambda: not is_offered(clerk, "pay"), seconds=8)  # sooner than we would give up on the data
    relay.mend()


def test_nothing_slow_runs_on_the_callers_event_loop(backend, open_registry, monkeypatch):
    def off_the_loop(function):
        def checked(*arguments):
            seen.append((function.__name__, asyncio._get_running_loop()))
            return function(*arguments)

        return checked

    async def calls():
        await registry.for_caller(["clerk"]).arun("pay")
        with pytest.raises(ToolCallError, match="Did you mean"):
            await registry.arun("pya")

    registry, seen = open_registry(backend), []
    define(registry, PAY)
    for owner, name in ((backend, "scan"), (snapshot, "did_you_mean"), (snapshot.Catalog, "narrowed")):
        monkeypatch.setattr(owner, name, off_the_loop(getattr(owner, name)))
    asyncio.run(calls())
    assert set(seen) == {("scan", None), ("did_you_mean", None), ("narrowed", None)}


def test_a_registry_may_open_before_its_graph_is_up(relay, neo4j_graph, open_registry):
    define(open_registry(neo4j_graph), PAY)
    relay.cut()
    registry = open_registry(relay.uri, allow_offline=True)
    assert registry.tools() == []
    with pytest.raises(BackendError, match="Cannot reach"):
        registry.run("pay")
    relay.mend()
    assert registry.run("pay").rows == [{"n": 1}]


def test_a_wrong_password_is_no_reason_to_wait(neo4j_graph, open_registry):
    with pytest.raises(BackendError, match="password"):
        open_registry(neo4j_graph, auth=("neo4j", "wrong"), allow_offline=True)


def test_a_restart_and_a_restore_need_no_restart_of_ours(request, open_registry, tmp_path):
    with running_neo4j(request.config.getoption("--neo4j-version")) as server:
        registries = [
            open_registry(server.uri.replace("bolt", scheme), auth=server.auth) for scheme in ("bolt", "neo4j")
        ]
        direct = registries[0]
        define(direct, PAY)
        direct.run("pay")
        shutil.copytree(server.home / "data", tmp_path / "backup")
        for registry in registries:
            registry.query("CREATE (:Tool {name: 'later', cypher_query: 'RETURN 2 AS n'})")
            registry.run("later")

        server.stop()
        for attempt in (lambda: direct.run("pay"), direct.refresh):
            with pytest.raises(BackendError, match="Cannot reach Neo4j"):
                attempt()
        assert list(direct.catalog.tools) == ["later", "pay"]
        shutil.rmtree(server.home / "data")
        shutil.copytree(tmp_path / "backup", server.home / "data")
        server.start()

        for registry in registries:
            assert registry.run("pay").rows == [{"n": 1}]
            assert registry.refresh() and list(registry.catalog.tools) == ["pay"]


def test_pauses_of_the_collector_may_overlap_in_any_order():
    def pause_until(event):
        with collector_paused():
            entered.release()
            event.wait()

    entered, ends = threading.Semaphore(0), [threading.Event(), threading.Event()]
    with ThreadPoolExecutor(2) as threads:
        pauses = []
        for end in ends:
            pauses.append(threads.submit(pause_until, end))
            entered.acquire()
        running = []
        for end, pause in zip(ends, pauses, strict=True):
            end.set()
            pause.result()
            running.append(gc.isenabled())
    assert running == [False, True]
