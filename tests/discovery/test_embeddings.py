import subprocess
import sys

import pytest

from ontology_tools.discovery.embeddings import Embedder
from ontology_tools.discovery.search import search
from ontology_tools.errors import BackendError
from tests.discovery.support import Topics, catalog_of, names, tool

WEATHER = tool("get_weather", "The forecast.")


def embedded_for(model, *tools):
    search(catalog_of(*tools), "umbrella", embedder=Embedder(model))
    return model.embedded


def test_only_what_changed_is_embedded_again():
    assert embedded_for(Topics("forecast"), WEATHER, tool("pay", "Old text."))
    assert embedded_for(Topics("forecast"), WEATHER, tool("pay", "New text.")) == ["New text.", "pay: New text."]


def test_two_models_never_share_vectors():
    first = embedded_for(Topics("forecast"), WEATHER)
    renamed = Topics("forecast")
    renamed.model = "v2"
    for other in (renamed, Topics("forecast", "longer"), Topics("forecast moth")):
        assert embedded_for(other, WEATHER) == first


def test_progress_is_reported_only_when_there_is_work():
    calls = []
    for _ in range(2):
        Embedder(Topics(), progress=lambda *call: calls.append(call[1:])).prepare([str(n) for n in range(100)])
    assert calls == [(0, 100), (64, 100), (100, 100)]


@pytest.mark.parametrize("spoilt", ["cache", "cache/vectors.sqlite"])
def test_an_unusable_cache_costs_one_warning(spoilt, tmp_path, caplog):
    (tmp_path / spoilt).parent.mkdir(exist_ok=True)
    (tmp_path / spoilt).write_text("neither a folder nor a database")
    found = search(catalog_of(WEATHER), "umbrella", embedder=Embedder(Topics("forecast umbrella")))
    assert names(found) == ["get_weather"]
    assert caplog.text.count("ONTOLOGY_TOOLS_CACHE") == 1


def test_processes_fill_one_cache_at_once():
    script = """
from ontology_tools.discovery.embeddings import Embedder
class Lengths:
    def embed_query(self, text): return [1, len(text)]
    def embed_documents(self, texts): return [print(text) or [1, len(text)] for text in texts]
Embedder(Lengths()).prepare([str(n) for n in range(500)])
"""
    command = [sys.executable, "-c", script]
    racers = [subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) for _ in range(3)]
    assert [racer.communicate()[1] for racer in racers] == [b""] * 3
    assert subprocess.check_output(command) == b""


def test_a_query_vector_is_the_models_own():
    assert Embedder(Topics("rain", floor=3)).embed_query("rain") == [3.0, 1.0]


def test_a_failing_model_is_the_operators_problem():
    class Short(Topics):
        def embed_documents(self, texts):
            return super().embed_documents(texts[1:])

    with pytest.raises(BackendError, match="The embedding model failed: ValueError: 3 texts did not give"):
        embedded_for(Short(), WEATHER)
    with pytest.raises(BackendError, match="must be a LangChain Embeddings object, not str"):
        Embedder("text-embedding-3-small")


def test_without_the_extra_the_remedy_is_given(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    embedder = Embedder()
    with pytest.raises(BackendError, match=r"pip install '\.\[semantic\]'"):
        embedder.embed_query("rain")


def test_importing_loads_no_library():
    script = (
        "import sys, ontology_tools.discovery.search, ontology_tools.discovery.planning;"
        "print({'numpy', 'Stemmer', 'onnxruntime', 'langchain_core'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
