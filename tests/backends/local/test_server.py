"""The private Neo4j looks after itself. The tests share one folder, as a start takes seconds."""

import json
import os
import shutil
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import neo4j
import psutil
import pytest

from ontology_tools import ToolRegistry
from ontology_tools.backends.embedded.countdown import Countdown
from ontology_tools.backends.embedded.folder import Folder
from ontology_tools.backends.embedded.locks import writing_to
from ontology_tools.backends.local import layout, server, sharing
from ontology_tools.backends.local.switching import Engines
from ontology_tools.backends.protocol import UNBOUNDED
from tests.server.support import eventually, http, http_server, over_http, soon, tool_file
from tests.support.tools import cli, define

ONLY_ON_NEO4J = {
    "subquery": "MATCH (h:Hut {n: 'a'}) CALL (h) { MATCH (h)-->(x) RETURN count(x) AS n } RETURN n = 1 AS ok",
    "route": "MATCH p = shortestPath((:Hut {n: 'a'})-[*]->(:Hut {n: 'c'})) RETURN length(p) = 2 AS ok",
    "reduce": "RETURN reduce(s = 0, i IN [1, 2] | s + i) = 3 AS ok",
    "point": "RETURN point.distance(point({x: 0, y: 0}), point({x: 3, y: 4})) = 5 AS ok",
    "words": "CALL db.index.fulltext.queryNodes('huts', 'b') YIELD node RETURN node.n = 'b' AS ok",
    "apoc": "RETURN apoc.text.slug('a b') = 'a-b' AS ok",
}
USER = """
import sys
from ontology_tools import ToolRegistry
registry = ToolRegistry(sys.argv[1])
print(registry.run("point").text, flush=True)
input()
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("private") / "gräph dir #1"
    assert cli("engine", "neo4j", "--graph", path, "--memory-limit", 600).returncode == 0
    with ToolRegistry(path) as registry:
        registry.query("CREATE (:Hut {n: 'a'})-[:TRAIL]->(:Hut {n: 'b'})-[:TRAIL]->(:Hut {n: 'c'})")
        registry.query("CREATE FULLTEXT INDEX huts FOR (h:Hut) ON EACH [h.n]")
        registry.query("CALL db.awaitIndexes()")
        define(registry, *({"name": name, "cypher_query": query} for name, query in ONLY_ON_NEO4J.items()))
    yield path
    Engines(str(path)).stop()


@pytest.fixture
def home(folder):
    return layout.neo4j_home(Folder(folder))


def servers_of(home):
    return [process for process in psutil.process_iter() if server.is_of(home, process)]


def test_it_runs_all_of_cypher_and_apoc(folder, open_registry):
    registry = open_registry(folder)
    assert {name: registry.run(name).rows for name in ONLY_ON_NEO4J} == {name: [{"ok": True}] for name in ONLY_ON_NEO4J}
    assert "Hut" in registry.query("CALL apoc.meta.schema()").rows[0]["value"]
    assert registry.run("point").provenance["graph"] == str(folder)


def test_load_csv_reads_the_import_folder_and_no_other(folder, open_registry):
    (folder / "import" / "teas.csv").write_text("sencha\n")
    registry = open_registry(folder)
    assert registry.query("LOAD CSV FROM 'file:///teas.csv' AS line RETURN line").rows == [{"line": ["sencha"]}]
    assert cli("query", "LOAD CSV FROM 'file:///../CURRENT' AS line RETURN line", "--graph", folder).returncode == 1


def test_it_is_private(folder, home, open_registry):
    settings = open_registry(folder).query("SHOW SETTINGS YIELD name, value").rows
    assert {"name": "dbms.usage_report.enabled", "value": "false"} in settings
    (java,) = servers_of(home)
    assert "-Xmx600m" in java.cmdline()
    url = Engines(str(folder)).status().url
    listening = [each.laddr for each in java.net_connections() if each.status == psutil.CONN_LISTEN]
    assert [(ip.removeprefix("::ffff:"), port) for ip, port in listening] == [("127.0.0.1", urlsplit(url).port)]
    assert [stat.S_IMODE(path.stat().st_mode) for path in (home, home / "password")] == [0o700, 0o600]
    with pytest.raises(neo4j.exceptions.AuthError), neo4j.GraphDatabase.driver(url, auth=("neo4j", "neo4j")) as driver:
        driver.verify_connectivity()


def test_processes_that_start_at_once_share_one_which_stops_when_they_have_gone(folder, home):
    assert "Stopped" in cli("engine", "stop", "--graph", folder).stderr and servers_of(home) == []
    options = {"env": os.environ | {sharing.IDLE_VARIABLE: "1"}, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    users = [subprocess.Popen([sys.executable, "-c", USER, folder], **options) for _ in range(3)]
    assert [user.stdout.readline() for user in users] == [b"ok: true\n"] * 3
    (java,) = servers_of(home)
    for user in users:
        with pytest.raises(psutil.TimeoutExpired):
            java.wait(1)
        user.kill()
        user.communicate()
    eventually(lambda: not servers_of(home))


@pytest.mark.parametrize("killed", ["server", "keeper", "both"])
def test_a_crash_loses_nothing_and_harms_no_stranger(folder, home, open_registry, killed):
    registry = open_registry(folder, timeout=120)
    registry.query("CREATE (:Note {after: $killed})", {"killed": killed})
    (java,) = servers_of(home)
    keeper = java.parent()
    for victim in {"server": [java], "keeper": [keeper], "both": [keeper, java]}[killed]:
        victim.kill()
        eventually(lambda victim=victim: not victim.is_running() or victim.status() == psutil.STATUS_ZOMBIE)

    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as stranger:
        if killed == "both":  # its process id has been given to another program
            (home / "run" / "neo4j.pid").write_text(str(stranger.pid))
            (home / "address").write_text(json.dumps({"url": "bolt://127.0.0.1:1", "pid": stranger.pid}))
        with ThreadPoolExecutor(1) as other:
            newcomer = other.submit(cli, "run", "point", "--graph", folder)
            assert registry.query("MATCH (n:Note {after: $killed}) RETURN 1", {"killed": killed}).rows
        assert newcomer.result().returncode == 0 and len(servers_of(home)) == 1
        assert registry.run("point").rows and stranger.poll() is None
        stranger.kill()


def test_a_copy_of_the_folder_is_another_graph_whose_server_ends_with_it(folder, home, open_registry, tmp_path):
    registry = open_registry(folder)
    copy = shutil.copytree(folder, tmp_path / "copy")
    copys_home = layout.neo4j_home(Folder(copy))
    with ToolRegistry(copy) as other:
        other.query("CREATE (:OnlyInTheCopy)")
    assert registry.query("MATCH (n:OnlyInTheCopy) RETURN n").rows == []
    copy.rename(tmp_path / "moved")
    eventually(lambda: not servers_of(copys_home))
    assert not copy.exists() and len(servers_of(home)) == 1


@pytest.mark.anyio
async def test_a_client_is_greeted_before_it_has_started_and_gets_every_tool(folder, home, tmp_path):
    Engines(str(folder)).stop()
    extra = tool_file(tmp_path / "extra.json", {"name": "extra", "cypher_query": "RETURN true AS ok"})
    held = writing_to(Folder(folder), Countdown(UNBOUNDED))
    held.__enter__()  # so that it cannot start until we have been greeted
    with http_server("--graph", folder, "--load", extra) as served:
        async with over_http(await soon(lambda: served.url), "2025-11-25") as mcp:
            assert http("GET", f"{served.root}/healthz").json()["status"] == "starting"
            held.__exit__(None, None, None)
            assert set(await mcp.tools()) == {*ONLY_ON_NEO4J, "extra"}
            assert [await mcp.rows(name) for name in ONLY_ON_NEO4J] == [[{"ok": True}]] * len(ONLY_ON_NEO4J)
