"""The Usage page: from what agents did to a new tool and a new example."""

import pytest
from playwright.async_api import expect

from ontology_tools.errors import ToolCallError
from tests.server.console.driving import PHONE, button, cells, field, fits_the_screen, link, served, title
from tests.server.console.support import Console
from tests.server.support import over_http
from tests.support.firm import asked, set_up

HOSTILE = "<img src=x onerror=alert(1)>"


def card(page, heading):
    return page.locator(".card", has=page.get_by_role("heading", name=heading))


def test_without_a_record_there_is_nothing_to_read_or_accept(open_registry):
    console = Console(open_registry(catalog=":memory:"), author=True)
    assert console("usage") is None
    for action, body in [("timeline", {}), ("tool_for_question", {"question": "a"}), ("accept", {"suggestion": "a"})]:
        refused = console.post(action, **body)
        assert (refused.status_code, "--record FILE" in refused.text) == (422, True)


@pytest.mark.anyio
async def test_a_question_becomes_a_tool_and_a_search_an_example(page, open_registry, tmp_path):
    registry = set_up(open_registry(record=tmp_path / "calls.db", log_arguments=True), tmp_path)
    await page.set_viewport_size(PHONE)
    with served(registry, author=True, search=True) as root:
        await page.goto(f"{root}/#/usage")
        await expect(page.get_by_text("No tool was called in this period.")).to_be_visible()

        for city in ("Oslo", "São Paulo"):
            asked(registry, "Customer", "name", where=[f"city = '{city}'"])
        asked(registry, "Product", "name", where=["price > 5"])
        with pytest.raises(ToolCallError):
            registry.run(HOSTILE)
        async with over_http(f"{root}/mcp") as agent:
            await agent.result("search_tools", request=HOSTILE)
            await agent.result("search_tools", request="that camping thingy")
            await agent.result("call_tool", name="find", arguments={"text": "tent"})
        await field(page, "Period").select_option("Last hour")
        await field(page, "Tool to chart").select_option("ask")
        await expect(page.get_by_role("img", name="Line chart of 3 calls, 0 failed, 1 empty")).to_be_visible()
        await expect(card(page, "Failures")).to_contain_text(f"{HOSTILE}1 call")
        await expect(card(page, "Failures").get_by_role("link")).to_have_count(0)
        await expect(card(page, "Searches that led to no call")).to_contain_text(HOSTILE)
        await expect(card(page, "Unused tools").get_by_role("link")).to_have_text(["describe", "read_cypher"])
        await expect(page.locator("main img")).to_have_count(0)
        assert await fits_the_screen(page)

        await button(page, "Accept").click()
        await expect(page.get_by_text("Accepted.")).to_be_focused()
        assert registry.tool("find").examples == ("that camping thingy",)

        await button(page, "Make a tool").click()
        await expect(field(page, "where")).to_have_value("city = $city")
        await field(page, "Name").fill("customers_in")
        await field(page, "city").fill("oslo")
        await button(page, "Try it").click()
        await expect(cells(page)).to_have_count(2)
        await button(page, "Save").click()
        await expect(title(page)).to_have_text("customers_in")
        await link(page, "Usage").click()
        await expect(card(page, "Repeated questions")).to_contain_text("Now the tool customers_in")

        await link(card(page, "Repeated questions"), "customers_in").click()
        await link(page, "Edit").click()
        await field(page, "select").fill("code\nzip")
        await field(page, "limit").fill("1")
        await field(page, "city").fill("oslo")
        await button(page, "Save").click()
        await expect(card(page, "Request")).to_contain_text("zip")
    assert registry.run("customers_in", {"city": "sao paulo"}).rows == [{"code": "ACME", "zip": "01234"}]
    assert registry.tool("customers_in").request["limit"] == 1
