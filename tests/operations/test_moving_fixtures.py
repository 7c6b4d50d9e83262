"""What earlier releases stored must still open. tests/fixtures/README.md says how it was made."""

import shutil
import tarfile

import pytest

from ontology_tools.backends.local.switching import Engines
from tests.operations.graphs import content
from tests.support.tools import ROOT

RELEASES = sorted(path for path in (ROOT / "tests" / "fixtures").iterdir() if path.is_dir())
since_0_2 = pytest.mark.parametrize("release", RELEASES[1:], ids=lambda path: path.name, indirect=True)


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "release")


def assert_whole(registry, release):
    curator = registry.for_caller(["curator"], {"artist": "Claude Monet"})
    assert curator.run("artworks", {}).rows == [{"title": "Water Lilies"}]
    assert registry.for_caller().tools() == []
    (row,) = registry.query("MATCH (a:Person)-[c:CREATED]->(w) RETURN a.born AS born, c.took AS took, w").rows
    assert (row["born"], row["took"], repr(row["w"]["properties"]["width"])) == ("1840-11-14", "P12Y3D", "2.0")
    assert row["w"]["properties"]["scanned"].startswith("2020-07-01T01:02:03.123456789+02:00")
    again = registry.load(release / "notes")
    assert "works" in again.unchanged and (again.added, again.updated, again.scripts) == ([], [], [])
    if (release / "notes" / "ontology.yaml").exists():
        assert_ontology_is_whole(registry)


def assert_ontology_is_whole(registry):
    def works(role, artist):
        return registry.for_caller([role], {"artist": artist}).run("ask", {"from": "Artwork"}).rows

    assert works("guide", "Claude Monet") == [{"title": "Water Lilies", "width": 2.0}]
    assert works("guide", "Berthe Morisot") == []
    assert works("curator", "Berthe Morisot") == [{"title": "Water Lilies", "width": 2.0, "panels": 8}]
    assert registry.run("breadth_of", {"name": "monet"}).rows == [{"breadth": 2.0}]
    rows = registry.query("MATCH ()-[c:CREATED]->(w) RETURN w.labels AS labels, c.created_at AS made").rows
    assert rows == [{"labels": ["garden"], "made": "1926-01-01"}]  # the embedded engine stores these names escaped


def test_its_store_opens_and_takes_writes(release, open_registry):
    registry, restored = open_registry(release / "store"), open_registry()
    restored.load(release / "graph.jsonl")
    assert content(registry) == content(restored)
    assert_whole(registry, release)
    registry.query("CREATE (:Artist {name: 'Berthe Morisot'})")
    assert registry.query("MATCH (a:Artist) RETURN count(*) AS n").rows == [{"n": 2}]


def test_its_export_loads(release, registry):
    assert "works" in registry.load(release / "graph.jsonl").added
    assert_whole(registry, release)


@since_0_2
def test_its_private_neo4j_opens(release, open_registry):
    with tarfile.open(release / "neo4j.tar.xz") as archive:
        archive.extractall(release, filter="data")
    try:
        registry = open_registry(release / "neo4j")
        assert content(registry) == content(open_registry(release / "store"))
        assert_whole(registry, release)
    finally:
        Engines(str(release / "neo4j")).stop()


@since_0_2
def test_its_record_is_read(release, open_registry):
    registry = open_registry(release / "store")
    usage = registry.usage(release / "calls.db")
    assert {(each["name"], each["calls"], each["failed"]) for each in usage.tools} == {("ask", 1, 0), ("works", 1, 1)}
    tool = registry.promote(usage.questions[0]["id"], release / "calls.db", name="wide", out=release / "wide.yaml")
    assert (tool.request["where"], tool.roles) == (["width > $min_width"], ("guide",))
