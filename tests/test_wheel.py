"""The wheel, installed outside the checkout with nothing but its own dependencies."""

import json
import subprocess
import sys
import zipfile

import pytest
from uv import find_uv_bin

from tests.support.tools import ROOT


def uv(*arguments):
    subprocess.run([find_uv_bin(), "--quiet", *arguments], check=True)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    uv("build", "--python", sys.executable, "--out-dir", folder, ROOT)  # by way of the source distribution
    return next(folder.glob("*.whl"))


@pytest.fixture
def installed(wheel, tmp_path):
    """Runs the installed command in an empty folder."""
    uv("venv", "--python", sys.executable, tmp_path / "venv")
    uv("pip", "install", "--python", tmp_path / "venv", "-c", ROOT / "requirements" / "constraints.txt", wheel)

    def run(*arguments):
        command = [tmp_path / "venv" / "bin" / "ontology-tools", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert run("init").returncode == 0
    return run


def test_it_adds_no_top_level_package_but_ours(wheel):
    with zipfile.ZipFile(wheel) as archive:
        top = {name.partition("/")[0] for name in archive.namelist()}
    assert {name for name in top if not name.endswith(".dist-info")} == {"ontology_tools"}


def test_the_main_job(installed):
    assert "exists already" in installed("init", "art").stderr
    assert json.loads(installed("migrate", "--dry-run", "--json").stdout) == {"pending": ["0001_bookkeeping"]}
    assert "art.ttl was skipped" in installed("load", "cypher/art").stderr
    assert json.loads(installed("migrate", "--dry-run", "--json").stdout) == {"pending": []}
    assert "Guernica" in installed("run", "get_artworks_by_style", "input=Cubism").stdout
    assert "pip install '.[server]'" in installed("serve").stderr


def test_without_the_embedded_engine(installed, neo4j_graph, tmp_path):
    uv("pip", "uninstall", "--python", tmp_path / "venv", "graphforge", "pyarrow")
    assert "Linux x86-64" in installed("load", "cypher/art").stderr
    assert "get_artist_works" in installed("list", "--catalog", ":memory:", "--load", "cypher/art").stdout
    done = installed("run", "get_artworks_by_style", "input=Cubism", "--load", "cypher/art", "--graph", neo4j_graph)
    assert "Guernica" in done.stdout
