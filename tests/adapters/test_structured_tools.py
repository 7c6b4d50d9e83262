"""`load_tools_from_ontology` and `create_tool_from_config`, which need only langchain-core."""

import asyncio
import gc
import threading

import psutil
import pytest
from langchain_core.tools import StructuredTool
from langchain_core.utils.function_calling import convert_to_openai_tool

from ontology_tools import DefinitionError, ToolRegistry, create_tool_from_config, load_tools_from_ontology
from ontology_tools.adapters.langchain import tools
from ontology_tools.backends import open_backend
from tests.support.tools import ART, define

AWKWARD = ["config", "run_manager", "self", "from", "_id", "model_config", "schema", "query", "parameters", "callbacks"]
DOUBLE = {"name": "double", "cypher_query": "RETURN $n * 2 AS twice", "parameters": {"n": "integer"}}


def tool_call(tool, **arguments):
    return {"type": "tool_call", "id": "1", "name": tool.name, "args": arguments}


@pytest.fixture(scope="module")
def art(tmp_path_factory):
    folder = tmp_path_factory.mktemp("art") / "graph"
    with ToolRegistry(folder) as registry:
        registry.load(ART)
    return folder


@pytest.fixture(scope="module")
def make():
    """`create_tool_from_config` on one engine, as starting one takes a moment."""
    backend = open_backend(":memory:")
    yield lambda config, **options: create_tool_from_config(config, backend, **options)
    backend.close()


def test_every_way_of_calling_gives_the_same_rows(art):
    tool = {tool.name: tool for tool in load_tools_from_ontology(art)}["get_artist_works"]
    text = tool.invoke({"input": "Claude Monet"})
    message = tool.invoke(tool_call(tool, input="Claude Monet"))

    assert isinstance(tool, StructuredTool)
    assert "Water Lilies" in text
    assert tool.invoke("Claude Monet") == tool.run("Claude Monet") == asyncio.run(tool.ainvoke("Claude Monet")) == text
    assert (message.content, message.status) == (text, "success")
    assert len(message.artifact["rows"]) == len(text.splitlines())


def test_the_callers_own_driver_is_used_and_left_open(neo4j_driver):
    neo4j_driver.execute_query(
        "CREATE (:Film {title: 'Heat'}), (:Tool {name: 'films', description: 'Films.', cypher_query: $query})",
        {"query": "MATCH (f:Film) RETURN f.title AS title LIMIT $n"},
    )
    (films,) = load_tools_from_ontology(neo4j_driver)
    double = create_tool_from_config(DOUBLE, neo4j_driver)

    assert (films.invoke({"n": 5}), double.invoke("4")) == ("title: Heat", "twice: 8")
    del films, double
    gc.collect()
    assert neo4j_driver.execute_query("MATCH (n) RETURN count(n)").records[0][0] == 2


def test_awkward_names_are_advertised_and_delivered(make):
    tool = make({"name": "echo", "cypher_query": "RETURN [" + ", ".join(f"${name}" for name in AWKWARD) + "] AS all"})
    call = tool_call(tool) | {"args": {name: name for name in AWKWARD}}

    assert list(convert_to_openai_tool(tool)["function"]["parameters"]["properties"]) == AWKWARD
    assert tool.invoke(call).artifact["rows"] == asyncio.run(tool.ainvoke(call)).artifact["rows"] == [{"all": AWKWARD}]


@pytest.mark.parametrize(
    ("arguments", "told"),
    [({"n": "many"}, "'n' must be"), ({}, "'n' is required"), ({"n": 1, "nn": 2}, "Did you mean 'n'"), ({"n": 0}, "")],
)
def test_a_fault_is_a_message_for_the_model(make, arguments, told):
    tool = make(DOUBLE | {"cypher_query": "RETURN 1 / $n AS share"})
    for message in tool.invoke(tool_call(tool, **arguments)), asyncio.run(tool.ainvoke(tool_call(tool, **arguments))):
        assert message.status == "error"
        assert message.content.startswith("Error: ")
        assert told in message.content


@pytest.mark.parametrize(
    ("parameters", "text", "answer"),
    [
        ({"a": "string", "b": {"default": "B"}}, "A", "a: A, b: B"),
        ({"a": "string", "b": {"default": "B"}}, '{"a": "A", "b": "C"}', "a: A, b: C"),
        ({"a": {"default": "A"}, "b": {"default": "B"}}, "", "a: A, b: B"),
        ({"a": "string", "b": "string"}, "A", "It takes: a, b."),
    ],
)
def test_plain_text_for_a_tool_with_several_parameters(make, parameters, text, answer):
    tool = make({"name": "join", "cypher_query": "RETURN $a AS a, $b AS b", "parameters": parameters})
    assert tool.invoke(text).endswith(answer)


@pytest.mark.parametrize(
    "config",
    [
        {"name": "x"},
        DOUBLE | {"name": "no spaces"},
        DOUBLE | {"cypher_query": "CREATE (:X)"},
        DOUBLE | {"rols": "a"},
        7,
    ],
)
def test_a_faulty_config_is_refused(make, config):
    with pytest.raises(DefinitionError):
        make(config)


def test_a_config_may_name_tools_and_roles_that_exist_nowhere(make):
    assert make(DOUBLE | {"depends_on": ["other"], "roles": ["admin"]}).invoke({"n": 2}) == "twice: 4"


def test_a_config_is_not_written_to_the_graph(tmp_path):
    assert create_tool_from_config(DOUBLE, tmp_path / "graph").invoke({"n": 2}) == "twice: 4"
    assert not (tmp_path / "graph").exists()


def test_a_faulty_tool_in_the_graph_is_left_out_aloud(open_registry, embedded_graph, caplog):
    open_registry(embedded_graph).query("CREATE (:Tool {name: 'wipe', cypher_query: 'MATCH (n) DELETE n'})")
    assert load_tools_from_ontology(embedded_graph) == []
    assert "'wipe' is faulty" in caplog.text


def test_a_tool_follows_the_catalog(open_registry):
    registry = open_registry()
    define(registry, DOUBLE)
    (tool,) = tools(registry.for_caller())
    define(registry, DOUBLE | {"cypher_query": "RETURN $n + $n AS sum"})
    assert tool.invoke({"n": 2}) == "sum: 4"
    define(registry, DOUBLE | {"roles": ["admin"]})
    assert tool.invoke({"n": 2}) == "Error: There is no tool named 'double'."


def test_dropping_the_tools_ends_their_workers_and_threads(art):
    def running():
        return {*psutil.Process().children(), *(each for each in threading.enumerate() if each.name == "catalog")}

    before = running()
    tool = next(tool for tool in load_tools_from_ontology(art, refresh_interval=1) if tool.name == "get_artist_works")
    gc.collect()
    assert "Water Lilies" in tool.invoke("Claude Monet")
    assert running() - before

    del tool
    gc.collect()
    assert not running() - before


def test_json_text_that_names_the_one_parameter_is_its_arguments():
    echo = create_tool_from_config({"name": "t", "cypher_query": "RETURN $x AS x"}, ":memory:", catalog=":memory:")
    assert echo.invoke('{"x": "a"}') == echo.invoke("a") == "x: a"
