"""What earlier releases stored must still open. tests/fixtures/README.md says how it was made."""

import shutil

import pytest

from tests.operations.graphs import content
from tests.support.tools import ROOT

RELEASES = sorted(path for path in (ROOT / "tests" / "fixtures").iterdir() if path.is_dir())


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
    assert (again.unchanged, again.scripts) == (["works"], [])


def test_its_store_opens_and_takes_writes(release, open_registry):
    registry, restored = open_registry(release / "store"), open_registry()
    restored.load(release / "graph.jsonl")
    assert content(registry) == content(restored)
    assert_whole(registry, release)
    registry.query("CREATE (:Artist {name: 'Berthe Morisot'})")
    assert registry.query("MATCH (a:Artist) RETURN count(*) AS n").rows == [{"n": 2}]


def test_a_store_of_format_2_gives_its_escaped_names_back(open_registry, tmp_path):
    registry = open_registry(shutil.copytree(ROOT / "tests" / "fixtures" / "format-2" / "store", tmp_path / "store"))
    rows = registry.query("MATCH ()-[c]->(w:Artwork) RETURN w.labels AS labels, c.created_at AS made").rows
    assert rows == [{"labels": ["garden"], "made": "1926-01-01"}]


def test_its_export_loads(release, registry):
    assert registry.load(release / "graph.jsonl").added == ["works"]
    assert_whole(registry, release)
