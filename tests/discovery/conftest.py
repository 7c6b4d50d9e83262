import pytest


@pytest.fixture(autouse=True)
def vector_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("ONTOLOGY_TOOLS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"
