"""`--search`: three tools that find, plan and call the rest."""

import pytest

from tests.server.support import REVISIONS, in_memory, over_stdio
from tests.support.tools import SHOP

pytestmark = pytest.mark.anyio
SHOP_FLAGS = ("--graph", ":memory:", "--load", SHOP)


@pytest.mark.parametrize("revision", REVISIONS)
async def test_a_model_finds_plans_and_calls(revision):
    async with over_stdio(*SHOP_FLAGS, "--search", "--role", "support", revision=revision) as mcp:
        tools = await mcp.tools()
        assert list(tools) == ["search_tools", "plan_tools", "call_tool"]
        assert tools["call_tool"].annotations.read_only_hint

        found = await mcp.rows("search_tools", request="where is the parcel of this order, can you track it?", k=3)
        assert len(found) == 3
        assert (found[0]["name"], found[0]["produces"]) == ("track_order", ["Shipment"])
        assert found[0]["input_schema"]["required"]

        steps = await mcp.rows("plan_tools", goal="Shipment")
        assert [step["name"] for step in steps] == ["find_customer", "customer_orders", "track_order"]
        assert steps[-1]["input_schema"] == found[0]["input_schema"]
        assert [step["name"] for step in await mcp.rows("plan_tools", goal="Shipment", have=["Order"])] == [
            "track_order"
        ]

        (text,) = steps[0]["input_schema"]["required"]
        result = await mcp.result("call_tool", name="find_customer", arguments={text: "a"})
        assert result["tool"] == "find_customer" and result["rows"]
        assert await mcp.result("call_tool", name="find_customer", arguments=f'{{"{text}": "a"}}') == result
        assert await mcp.result("call_tool", name="find_customer", arguments={text: "a"}, toolCallId="1") == result

        assert "is required" in await mcp.error("call_tool", name="find_customer")
        assert "'name' is required" in await mcp.error("call_tool")
        assert "It takes: name, arguments" in await mcp.error("call_tool", name="find_customer", customer="a")
        assert "at most 25" in await mcp.error("search_tools", request="orders", k=1000)
        assert (await mcp.result("search_tools", request="xylophone"))["notes"] == ["No results found."]


async def test_roles_hold_through_search():
    async with over_stdio(*SHOP_FLAGS, "--search", "--role", "guest", "--allow-writes") as mcp:
        assert (await mcp.tools())["call_tool"].annotations.destructive_hint
        found = await mcp.rows("search_tools", request="track_order revenue restock customer products stock", k=25)
        assert {tool["name"] for tool in found} == {"search_products", "browse_category", "check_stock", "ask"}
        assert await mcp.error("call_tool", name="track_order") == "There is no tool named 'track_order'."
        assert await mcp.error("track_order") == "There is no tool named 'track_order'."
        assert "track_order" not in await mcp.error("plan_tools", goal="Shipment")
        hidden, unknown = [await mcp.error("plan_tools", goal=goal) for goal in ("my_orders", "my_ordres")]
        assert hidden == unknown.replace("my_ordres", "my_orders")


async def test_a_domain_is_a_toolset():
    async with over_stdio(*SHOP_FLAGS, "--domain", "orders", "--role", "customer", "--context", "sub=nobody") as mcp:
        assert list(await mcp.tools()) == ["my_orders"]
        assert await mcp.rows("my_orders") == []
        assert "There is no tool named" in await mcp.error("browse_category")


async def test_a_plan_that_can_run_beats_a_cheaper_one_that_cannot(tmp_path):
    tools = [
        {"name": "cheap", "endpoint": "absent", "produces": ["Quote", "Rate"], "cost_per_call": 1},
        {"name": "dear", "cypher_query": "RETURN 1", "produces": ["Quote"], "cost_per_call": 9},
    ]
    async with over_stdio(*in_memory(tmp_path / "t.json", *tools), "--search") as mcp:
        steps = [step for goal in ("Quote", "Rate") for step in await mcp.rows("plan_tools", goal=goal)]
    assert [(step["name"], step["runnable"]) for step in steps] == [("dear", True), ("cheap", False)]
