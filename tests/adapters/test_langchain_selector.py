"""What the LangChain selector does beyond the shared suite, and the choosing that all selectors share."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain_core.tools import tool

from ontology_tools import BackendError, ToolCallError
from ontology_tools.adapters.langchain import selector, tools
from tests.adapters.agents import MODEL, require
from tests.support.model_stub import Call
from tests.support.tools import define


@pytest.fixture
def create_agent(model):
    require("langchain")
    from langchain.agents import create_agent

    return lambda *own, **options: create_agent(f"openai:{MODEL}", list(own), **options)


@pytest.fixture
def registry(open_registry):
    require("langchain")
    registry = open_registry(catalog=":memory:", bind={"tenant": "org"}, handlers={"echo": lambda values: values})
    define(
        registry,
        {"name": "invoices", "description": "Lists invoices.", "endpoint": "echo"},
        {"name": "audit", "description": "Audits invoices.", "endpoint": "echo", "roles": ["admin"]},
        {"name": "tides", "description": "Gives the tides.", "endpoint": "echo"},
    )
    return registry


@pytest.fixture
def caller(registry):
    return lambda user: registry.for_caller(user["roles"], {"org": user["org"]})


def told(state):
    return [message.text for message in state["messages"] if message.type == "tool"]


def names(chosen):
    return [each.name for each in chosen]


@pytest.mark.parametrize("way", ["threads", "tasks"])
@pytest.mark.parametrize("given", ["selector", "tools", "selector and the owner's tools"])
def test_two_tenants_at_once_through_one_agent(create_agent, registry, caller, model, given, way):
    own = {"selector": [], "tools": tools(registry, caller=caller)}.get(given, tools(registry))
    agent = create_agent(*own, middleware=[] if given == "tools" else [selector(registry, caller=caller)])
    users = [{"org": "acme", "roles": ["admin"]}, {"org": "zeta", "roles": []}]
    both_asking, offered = threading.Barrier(2, timeout=30), {}

    def call_both(request):
        offered[request.said("user")[0]] = set(request.offered)
        both_asking.wait()
        return [Call("invoices"), Call("audit")]

    def run(invoke, user):
        return invoke({"messages": [f"{user['org']} invoices"]}, context=user)

    async def together():
        return await asyncio.gather(*(run(agent.ainvoke, user) for user in users))

    model.will(call_both, call_both)
    with ThreadPoolExecutor() as threads:
        acme, zeta = asyncio.run(together()) if way == "tasks" else threads.map(run, [agent.invoke] * 2, users)

    assert told(acme) == ["tenant: acme", "tenant: acme"]
    assert told(zeta) == ["tenant: zeta", "Error: There is no tool named 'audit'."]
    if given != "tools":
        assert offered == {"acme invoices": {"invoices", "audit"}, "zeta invoices": {"invoices"}}


def test_a_caller_that_gives_no_view_stops_the_run(create_agent, registry, model):
    agent = create_agent(middleware=[selector(registry, caller=lambda _: None)])
    with pytest.raises(TypeError, match="must return a view"):
        agent.invoke({"messages": ["invoices"]})
    assert model.requests == []


def test_the_agents_own_tools_stay_and_win_a_clash(create_agent, registry, model):
    own = [tool(name, description="Mine.")(lambda: "mine") for name in ("clock", "invoices")]
    model.will([Call("clock"), Call("invoices")])
    state = create_agent(*own, middleware=[selector(registry)]).invoke({"messages": ["invoices"]})
    assert [each["function"]["name"] for each in model.requests[0]["tools"]] == ["clock", "invoices", "audit"]
    assert told(state) == ["mine", "mine"]


def test_a_follow_up_keeps_the_earlier_tool_and_a_new_subject_comes_first(registry):
    conversation = [("user", "When are the tides?"), ("ai", "Nothing to do with invoices.")]
    assert names(selector(registry).select([*conversation, ("user", "And tomorrow?")])) == ["tides"]
    assert names(selector(registry, k=1).select([*conversation, ("user", "Do an audit.")])) == ["audit"]
    assert selector(registry).select([*conversation, *[("user", "Hm.")] * 4]) == []


def test_text_beside_an_image_is_searched(registry):
    content = [{"type": "image_url", "image_url": {"url": "data:,"}}, {"type": "text", "text": "Which tides?"}]
    assert names(selector(registry).select([{"role": "user", "content": content}])) == ["tides"]


def test_a_refresh_that_fails_keeps_the_last_tools_and_is_logged_once(registry, monkeypatch, caplog):
    def unreachable():
        raise BackendError("The graph is down.")

    registry.host.watch(3600)
    chooser = selector(registry)
    chooser.select(["tides"])
    monkeypatch.setattr(registry._store.live._graph, "version", unreachable)
    assert names(chooser.select(["tides"])) == names(chooser.select(["tides"])) == ["tides"]
    assert caplog.text.count("The graph is down.") == 1


def test_a_wrong_k_is_refused_at_once(registry):
    with pytest.raises(ToolCallError, match="'k' must be"):
        selector(registry, k=-1)
