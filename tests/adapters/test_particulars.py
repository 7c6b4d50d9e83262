"""What one framework alone has, or does in a way of its own."""

import asyncio

import pytest

from ontology_tools.execution.schemas import strict_schema
from tests.adapters.agents import AGENTS, MODEL, adapter_for, require
from tests.execution.test_schemas import EVERY_KIND
from tests.support.model_stub import Call
from tests.support.tools import define

TIDES = {"name": "tides", "description": "Gives the tides.", "endpoint": "echo", "parameters": {"port": "string"}}


@pytest.fixture
def registry(open_registry):
    registry = open_registry(catalog=":memory:", handlers={"echo": lambda values: values})
    define(registry, TIDES)
    return registry


def test_the_agents_sdk_finds_nothing_to_change_in_a_strict_schema(registry):
    require("agents")
    from agents.strict_schema import ensure_strict_json_schema

    define(registry, EVERY_KIND)
    schema = registry.input_schema("every_kind")
    assert ensure_strict_json_schema(strict_schema(schema)) == strict_schema(schema)


def test_googles_client_takes_a_gemini_schema(registry):
    declare = require("google.genai").types.FunctionDeclaration.model_validate
    define(registry, EVERY_KIND)
    assert declare(registry.schemas("gemini")[0]).parameters.properties["level"].enum == ["1", "2", "3"]
    with pytest.raises(ValueError, match="enum"):
        declare(registry.schemas("openai")[0]["function"])


@pytest.mark.parametrize("framework", AGENTS)
def test_a_map_and_a_unicode_pattern_get_through(registry, model, framework):
    adapter = adapter_for(framework)
    define(registry, TIDES | {"parameters": {"port": {"pattern": r"^\p{L}+$"}, "where": "map"}})

    def call(request):
        as_text = request.offered["tides"]["parameters"]["properties"]["where"]["type"] == "string"
        assert as_text == bool(request.offered["tides"].get("strict"))
        return Call("tides", {"port": "Åbo", "where": '{"a": 1}' if as_text else {"a": 1}})

    model.will(call)
    AGENTS[framework](tools=adapter.tools(registry))("Tides?")
    assert model.results == ['port: Åbo, where: {"a": 1}']


def test_llamaindex_may_pass_a_lone_argument_by_position_or_read_a_model(registry):
    (tides,) = adapter_for("llamaindex").selector(registry).retrieve("tides")
    from llama_index.core.tools.calling import call_tool

    assert call_tool(tides, {"port": "Hull"}).content == "port: Hull"
    assert tides().is_error
    assert list(tides.metadata.fn_schema.model_json_schema()["properties"]) == ["port"]


def test_haystack_runs_async(registry, model):
    selector = adapter_for("haystack").selector(registry)
    from haystack.components.agents import Agent
    from haystack.components.generators.chat import OpenAIChatGenerator
    from haystack.dataclasses import ChatMessage

    async def run(messages):
        agent = Agent(chat_generator=OpenAIChatGenerator(model=MODEL))
        return await agent.run_async(messages, **await selector.run_async(messages))

    model.will([Call("tides", {"port": "Hull"}), Call("tides")])
    messages = asyncio.run(run([ChatMessage.from_user("Tides?")]))["messages"]
    assert model.results[0] == "port: Hull"
    assert [each.tool_call_result.error for each in messages if each.tool_call_result] == [False, True]


def test_autogen_warns_when_the_conversation_is_not_shared(registry, caplog):
    assert asyncio.run(adapter_for("autogen").selector(registry).list_tools()) == []
    assert "model_context" in caplog.text


def test_semantic_kernel_gives_each_caller_a_kernel_of_their_own(open_registry):
    adapter = adapter_for("semantic_kernel")
    from semantic_kernel import Kernel
    from semantic_kernel.functions import kernel_function

    registry = open_registry(catalog=":memory:", bind={"port": "home"}, handlers={"echo": lambda values: values})
    define(registry, TIDES)
    shared = Kernel()
    shared.add_function("own", kernel_function(lambda: "noon", name="clock"))

    async def run():
        views = [registry.for_caller(context={"home": home}) for home in ("Hull", "Leith")]
        kernels = [(await adapter.selector(view)(shared, "Tides?"))[0] for view in views]
        assert list(kernels[0].plugins) == ["own", "graph"]
        return [str(await kernel.invoke(plugin_name="graph", function_name="tides")) for kernel in kernels]

    assert asyncio.run(run()) == ["port: Hull", "port: Leith"]
    assert (list(shared.plugins), shared.auto_function_invocation_filters) == (["own"], [])


def test_semantic_kernel_gets_names_that_fit_and_stay_apart(registry, model):
    adapter = adapter_for("semantic_kernel")
    parameters = {"self": "string", "self_": "string"}
    define(registry, *(TIDES | {"name": "t" * 63 + last, "parameters": parameters} for last in "ab"))

    def call_the_first(request):
        name, offered = next(iter(request.offered.items()))
        return Call(name, dict(zip(offered["parameters"]["properties"], "xy", strict=True)))

    model.will(call_the_first)
    AGENTS["semantic_kernel"](tools=adapter.tools(registry))("Tides?")
    assert [len(each["name"]) for each in model.requests[0].offered.values()] == [64, 64]
    assert model.results == ["self: x, self_: y"]


def test_semantic_kernel_stops_offering_the_last_tool_once_it_is_gone(registry, model):
    ask = AGENTS["semantic_kernel"](selector=adapter_for("semantic_kernel").selector(registry))
    model.will(lambda _: registry.remove("tides") and Call("tides", {"port": "Hull"}))
    ask("Tides?")
    assert [list(request.offered) for request in model.requests] == [["tides"], []]


def test_crewai_tools_run_in_each_of_its_ways(registry):
    (tides,) = adapter_for("crewai").tools(registry)
    assert tides.run(port="Hull") == asyncio.run(tides.arun(port="Hull")) == "port: Hull"
    assert tides.to_structured_tool().invoke('{"port": "Hull"}') == "port: Hull"
    assert "'port' is required" in tides.run().message
