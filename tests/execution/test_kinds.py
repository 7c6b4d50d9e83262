"""A new kind of tool is one runner. This runs the example of docs/architecture.md."""

import pytest

from ontology_tools import DefinitionError, ToolCallError
from ontology_tools.execution.runners import RUNNERS
from tests.support.tools import define
from tests.test_docs import blocks

COUNT = {"name": "count", "builtin": "count", "roles": ["clerk"]}


@pytest.fixture
def with_count(monkeypatch):
    ((_, code),) = blocks("docs/architecture.md", "python")
    exec(code, namespace := {})
    monkeypatch.setitem(RUNNERS, "builtin count", namespace["CountRunner"])


def test_it_is_stored_offered_guarded_validated_and_run(with_count, graph, open_registry, tmp_path):
    author = open_registry(graph)
    author.query("CREATE (:Lamp {id: 1, shop: 'a'}), (:Lamp {id: 2, shop: 'a'}), (:Lamp {id: 3, shop: 'b'})")
    (tmp_path / "ontology.yaml").write_text(
        "classes: {Lamp: {key: id, properties: [shop], scope: {path: shop, bind: shop}}}"
    )
    author.load(tmp_path / "ontology.yaml")
    define(author, COUNT)
    author.export(tmp_path / "exported")

    registry = open_registry(graph)
    clerk = registry.for_caller(["clerk"], {"shop": "a"})
    assert registry.check() == [] and registry.for_caller().offered() == []
    assert clerk.input_schema("count")["required"] == ["class"]
    assert clerk.run("count", {"class": "Lamp"}).rows == [{"nodes": 2}]
    with pytest.raises(ToolCallError, match="'class' is required"):
        clerk.run("count")
    elsewhere = open_registry()
    elsewhere.load(tmp_path / "exported")
    assert elsewhere.tool("count") == registry.tool("count")


def test_a_misspelt_builtin_is_refused(with_count, open_registry):
    with pytest.raises(DefinitionError, match=r"no builtin 'cuont'\. Did you mean 'count'\?"):
        define(open_registry(), COUNT | {"builtin": "cuont"})


def test_one_from_a_later_release_is_listed_and_never_run(open_registry):
    registry = open_registry()
    registry.query("CREATE (:Tool {name: 'new', description: 'New.', builtin: 'endpoint'})")
    assert ([tool.name for tool in registry.tools()], registry.offered()) == (["new"], [])
    assert "upgrade" in registry.check()[0].message
    with pytest.raises(ToolCallError, match="has no builtin"):
        registry.run("new")


def test_a_tool_is_of_one_kind(open_registry):
    with pytest.raises(DefinitionError, match="both a query and a `builtin`"):
        define(open_registry(), COUNT | {"cypher_query": "RETURN 1"})
