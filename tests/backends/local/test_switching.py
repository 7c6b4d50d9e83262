"""`engine neo4j` and `engine graphforge`. Each start of Neo4j takes seconds, so each test follows a whole story."""

import json
import shutil

import graphforge
import pytest

from ontology_tools import BackendError, ToolRegistry
from ontology_tools.backends import open_backend
from ontology_tools.backends.embedded.backend import EmbeddedBackend
from ontology_tools.backends.local import layout
from ontology_tools.backends.local.switching import Engines
from ontology_tools.backends.values import Edge, Node
from ontology_tools.data import moving
from ontology_tools.operations.switch import switch
from ontology_tools.progress import silent
from tests.backends.test_behaviour import VALUES, apply
from tests.operations.graphs import content
from tests.support.tools import ROOT, SHOP, cli, define


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock"}


def engine_of(folder):
    return json.loads(cli("engine", "--json", "--graph", folder).stdout)["engine"]


def test_there_and_back_under_an_open_registry(folder, open_registry):
    registry = open_registry(folder, allow_writes=True)
    registry.load(SHOP)
    nodes = [Node("a", ("A", "two words"), VALUES), Node("b", (), {})]
    apply(registry._store.data, create_nodes=nodes, create_edges=[Edge("", "R", "a", "b", VALUES)] * 2)
    before = content(registry)

    moved = cli("engine", "neo4j", "--graph", folder)
    assert moved.returncode == 0 and "Moved and compared" in moved.stderr
    assert (engine_of(folder), content(registry)) == ("neo4j", before)
    assert registry.load(SHOP).added == []
    assert [finding for finding in registry.check() if finding.severity != "note"] == []

    (old_copy,) = (folder / "previous").iterdir()
    registry.query("CREATE (:Buoy {spot: point({x: 1, y: 2})})")
    assert content(open_registry(old_copy)) == before
    for outdated in (
        lambda: EmbeddedBackend(str(folder), None).write("CREATE ()"),
        lambda: graphforge.GraphForge(str(folder)),
    ):
        with pytest.raises((BackendError, graphforge.GraphForgeError)):
            outdated()

    registry.query("CREATE CONSTRAINT one_sku FOR (p:Product) REQUIRE p.sku IS UNIQUE")
    with pytest.raises(BackendError, match=r"(?s)spot.*as it was"):
        switch(Engines(str(folder)), "graphforge")
    registry.query("MATCH (b:Buoy) DELETE b")
    with pytest.raises(BackendError, match="DROP CONSTRAINT one_sku"):
        switch(Engines(str(folder)), "graphforge")
    registry.query("DROP CONSTRAINT one_sku")

    assert cli("engine", "graphforge", "--graph", folder).returncode == 0
    assert (engine_of(folder), content(registry)) == ("graphforge", before)
    assert registry.run("check_stock", {"sku": "TENT-2"}).rows
    assert len(list((folder / "previous").iterdir())) == 2 and layout.all_homes(Engines(str(folder))._folder) == []


def test_a_copy_that_differs_is_never_published(folder, monkeypatch):
    def careless(source, target, progress):
        copy = moving.copy_graph(source, target, progress)
        target.write("MATCH (a:Artwork) SET a.width = toInteger(a.width)")
        return copy

    shutil.copytree(ROOT / "tests" / "fixtures" / "0.1.0" / "store", folder)
    before = files_in(folder)
    monkeypatch.setattr("ontology_tools.operations.switch.copy_graph", careless)
    with pytest.raises(BackendError, match=r":Artwork node .* would not arrive"):
        switch(Engines(str(folder)), "neo4j")
    assert files_in(folder) == before


@pytest.mark.parametrize(
    "change",
    [
        "CREATE ()",
        "MATCH (a:A) SET a:B",
        "MATCH ()-[r]->() SET r.w = 1.0",
        "MATCH (a)-[r]->(b) CREATE (b)-[:R {w: 1}]->(a) DELETE r",
    ],
)
def test_the_comparison_sees_every_kind_of_difference(embedded_graph, neo4j_graph, change):
    source, target = open_backend(embedded_graph), open_backend(neo4j_graph)
    source.write("CREATE (:A {x: 0.0 / 0.0})-[:R {w: 1}]->(:A {at: datetime('2020-01-01T00:00[UTC]')})")
    copy = moving.copy_graph(source, target, silent)
    assert moving.difference(source, target, copy, silent) is None
    target.write(change)
    assert moving.difference(source, target, copy, silent)
    source.close()
    target.close()


def test_an_empty_folder_goes_there_and_back(folder):
    for engine in ("neo4j", "graphforge"):
        assert switch(Engines(str(folder)), engine).nodes == 0
        assert switch(Engines(str(folder)), engine) is None
    with ToolRegistry(folder) as registry:
        define(registry, {"name": "nodes", "cypher_query": "MATCH (n:Thing) RETURN count(n) AS n"})
        assert registry.run("nodes").rows == [{"n": 0}]


@pytest.mark.parametrize("newer", [{"format_version": 2}, {"engine_version": "2030.01.0"}])
def test_a_folder_of_a_later_release_is_refused_untouched(folder, newer):
    (folder / "generations" / "neo4j-1").mkdir(parents=True)
    (folder / "CURRENT").write_text(json.dumps(json.loads(layout.head_naming(folder / "neo4j-1")) | newer))
    before = sorted(folder.rglob("*"))
    for command in (["list"], ["query", "CREATE ()"], ["engine"], ["engine", "neo4j"], ["engine", "graphforge"]):
        refused = cli(*command, "--graph", folder)
        assert refused.returncode == 1 and "Upgrade ontology-tools" in refused.stderr
    assert sorted(folder.rglob("*")) == before


def test_only_a_folder_can_be_switched(neo4j_graph, tmp_path):
    (tmp_path / "notes.txt").touch()
    for graph, problem in ((neo4j_graph, "--graph FOLDER"), (":memory:", "--graph FOLDER"), (tmp_path, "not a graph")):
        refused = cli("engine", "neo4j", "--graph", graph)
        assert refused.returncode == 1 and problem in refused.stderr
    assert list(tmp_path.iterdir()) == [tmp_path / "notes.txt"]
    assert engine_of(neo4j_graph) == "neo4j"
