"""The page itself, in Chromium, against the real server."""

import json
import re

import pytest
from playwright.async_api import expect

from tests.server.console.driving import button, cells, field
from tests.server.console.support import SAVE, token_file, token_of
from tests.server.support import http, http_server, in_memory, over_http
from tests.support.tools import SHOP

pytestmark = pytest.mark.anyio
HOSTILE = "<img src=x onerror=alert(1)>\"'</title></svg><script>alert(2)</script>&amp;#?a=b"
BIG = 2**53 + 1


@pytest.fixture(scope="module")
def shop():
    with http_server("--graph", ":memory:", "--load", SHOP, "--author", "--allow-writes") as server:
        yield server


def api(server, action, **body):
    response = http("POST", f"{server.root}/console/api/{action}", json=body)
    assert response.status_code == 200, response.text
    return response.json()


def save(server, start=None, arguments=None, **config):
    api(server, "save", config=config, start=start, arguments=arguments or {}, context={})


async def tab_to(page, target):
    await expect(target).to_be_visible()
    for _ in range(40):
        if await target.evaluate("element => element === document.activeElement"):
            return
        await page.keyboard.press("Tab")
    pytest.fail(f"Tab never reached {target}")


async def test_a_tool_is_written_by_keyboard_and_reaches_an_mcp_client(page, shop):
    keys = page.keyboard
    await page.goto(shop.root)
    await tab_to(page, page.get_by_role("link", name="New tool"))
    await keys.press("Enter")
    for label, text in [
        ("Name", "under"),
        ("Description", "Products under a price."),
        ("Query", "MATCH (p:Product) WHERE p.price < $limit RETURN p.name AS name, p.price AS price ORDER BY price"),
    ]:
        await tab_to(page, field(page, label))
        await keys.insert_text(text)
    parameter = page.get_by_role("group", name="Parameter limit")
    await expect(parameter).to_contain_text("Inferred")
    await expect(parameter.get_by_label("Type", exact=True).locator(":checked")).to_have_text("Automatic: float")
    await tab_to(page, parameter.get_by_label("Meaning"))
    await keys.insert_text("In euros")

    await keys.press("Control+s")
    await expect(page.get_by_role("alert")).to_contain_text("'limit' is required")
    await tab_to(page, field(page, "limit"))
    await keys.type("24.01\n")
    await expect(cells(page).last).to_have_text("24.0")
    await tab_to(page, button(page, "Keep as a test"))
    await keys.press("Enter")

    async with over_http(shop.url) as agent:
        assert "under" not in await agent.tools()
        await tab_to(page, button(page, "Save"))
        await keys.press("Enter")
        await agent.announced()
        schema = (await agent.tools())["under"].input_schema
        assert schema["properties"] == {"limit": {"type": "number", "description": "In euros"}}
        rows = await agent.rows("under", limit=25)
    assert api(shop, "open_tool", name="under")["config"]["tests"] == [{"arguments": {"limit": 24.01}, "min_rows": 1}]

    await expect(page.get_by_role("heading", name="under")).to_be_focused()
    await tab_to(page, field(page, "limit"))
    await keys.type("25\n")
    await expect(cells(page)).to_have_text([str(value) for row in rows for value in row.values()])


async def test_search_and_the_map_work_by_keyboard(page, shop):
    await page.goto(shop.root)
    await expect(page.get_by_role("searchbox")).to_be_visible()
    await page.keyboard.type("/when will my order arrive")
    await expect(page.get_by_role("listitem").first).to_contain_text("track_order")
    await page.keyboard.press("ArrowDown")
    await page.keyboard.press("Enter")
    await expect(page.get_by_text("shop/orders.cypher")).to_be_visible()
    await expect(page.get_by_role("link", name="Edit")).to_have_count(0)
    for name in ("Show on the map", "Data Shipment", "Plan a way here"):
        await tab_to(page, page.get_by_role("link", name=name))
        await page.keyboard.press("Enter")
    await expect(page.locator(".steps a")).to_have_text(["find_customer", "customer_orders", "track_order"])


async def test_a_write_is_run_only_when_confirmed_and_a_trial_of_it_is_undone(page, shop):
    def stock():
        return api(shop, "run", name="check_stock", arguments={"sku": "TENT-2"})["rows"][0]["quantity"]

    async def open_and_fill(address):
        await page.goto(f"{shop.root}/#/{address}")
        await expect(page.get_by_role("heading", level=1)).to_have_text("restock" if "name" in address else "New tool")
        for name, value in {"sku": "TENT-2", "warehouse": "LDS", "units": "5"}.items():
            await field(page, name).fill(value)

    await open_and_fill("edit?copy=restock")
    await button(page, "Try it").click()
    await expect(cells(page)).to_have_text(["17"])
    await open_and_fill("tool?name=restock")
    for choice in ("Cancel", "Run it"):
        assert stock() == 12
        await button(page, "Run").click()
        await button(page, choice).click()
    await expect(cells(page)).to_have_text(["17"])
    assert stock() == 17


async def test_two_edits_are_combined_and_nothing_else_changes(page, shop):
    parameters = [{"name": "n", "type": "integer", "default": BIG}]
    tests = [{"rows": [{"n": BIG, "f": 1.0}]}]
    save(shop, name="shared", cypher_query="RETURN $n AS n, 1.0 AS f", parameters=parameters, tests=tests, roles=["a"])
    opened = api(shop, "open_tool", name="shared")
    await page.goto(f"{shop.root}/#/edit?name=shared")
    await field(page, "Description").fill("Mine.")
    await button(page, "Remove a").click()

    page.once("dialog", lambda asked: asked.dismiss())
    async with page.expect_event("dialog"):
        await page.get_by_role("link", name="Map").click()
    await expect(page).to_have_url(re.compile("edit"))

    save(shop, opened["start"], **opened["config"], version="7")
    await button(page, "Save").click()
    await expect(field(page, "They changed").get_by_role("listitem")).to_have_text(["Version: now “7”"])
    await button(page, "Combine the two").click()
    await expect(page.get_by_text("Combined.")).to_be_visible()
    await button(page, "Save").click()
    await button(page, "Run").click()
    await expect(cells(page)).to_have_text([str(BIG), "1.0"])
    del opened["config"]["roles"]
    saved = api(shop, "open_tool", name="shared")["config"]
    assert saved == opened["config"] | {"description": "Mine.", "version": "7", "restricted": True}


async def test_each_type_of_parameter_has_a_field_and_a_cut_result_says_so(page, shop):
    parameters = {
        "zip": {"type": "string"},
        "flag": {"type": "boolean"},
        "size": {"enum": [1, 2]},
        "day": {"type": "date"},
        "ids": {"items": "integer"},
        "tags": {"items": "string", "enum": ["a", "b"]},
        "extra": {"type": "map"},
        "unset": {"type": "string"},
    }
    query = "UNWIND [1, 2] AS twice RETURN " + ", ".join(f"${name} AS {name}" for name in parameters)
    optional = {name: each | {"required": False} for name, each in parameters.items()}
    given = {"ids": [1], "tags": ["a"], "extra": {"k": 1}}
    save(shop, None, given, name="echo", cypher_query=query, parameters=optional, max_rows=1)
    await page.goto(f"{shop.root}/#/tool?name=echo")
    for name, value in {"zip": "007", "day": "2025-02-03", "extra": '{"k": 5}'}.items():
        await field(page, f"{name} optional").fill(value)
    for name, value in {"flag": "false", "size": "2"}.items():
        await field(page, f"{name} optional").select_option(value)
    await field(page, "ids optional").press_sequentially("3\n4")
    await field(page, "b").check()
    await button(page, "Run").click()
    await expect(cells(page)).to_have_text(["007", "false", "2", "2025-02-03", "[3, 4]", '["b"]', '{"k": 5}', "null"])
    await expect(page.get_by_text("The result was cut")).to_be_visible()


async def test_hostile_text_stays_text_on_every_page(page, shop):
    everywhere = {key: [HOSTILE] for key in ("produces", "domain", "capabilities", "roles", "examples")}
    parameters = {"x": {"default": HOSTILE, "description": HOSTILE, "enum": [HOSTILE]}}
    query = f"RETURN $x AS `{HOSTILE}`"
    save(shop, name="hostile", description=HOSTILE, cypher_query=query, parameters=parameters, **everywhere)
    save(shop, name="victim", cypher_query=f"MATCH (n:`{HOSTILE}`) RETURN 1 AS n", requires=[HOSTILE], domain=[HOSTILE])

    async def shows_it(where):
        await expect(where.filter(has_text=HOSTILE).first).to_be_attached()
        await expect(page.locator("main :is(img, script), [onerror]")).to_have_count(0)

    for address, where in [
        ("", ".tools"),
        ("checks", ".findings"),
        ("insights", ".entries"),
        ("edit?name=hostile", ".chip"),
        ("plan?goal=victim", "svg title"),
        ("map", "svg title"),
    ]:
        await page.goto(f"{shop.root}/#/{address}")
        await shows_it(page.locator(where))
    await page.get_by_role("link", name=f"Data {HOSTILE}").click()
    await shows_it(page.get_by_role("heading"))
    await page.goto(f"{shop.root}/#/tool?name=hostile")
    await button(page, "Run").click()
    await shows_it(cells(page))
    await shows_it(page.get_by_role("columnheader"))


async def test_a_page_on_another_port_cannot_save(page, shop):
    send = """([url, body]) => Promise.allSettled([
        fetch(url, {method: "POST", body, mode: "no-cors"}),
        fetch(url, {method: "POST", body, headers: {"Content-Type": "application/json"}}),
    ])"""
    with http_server("--graph", ":memory:", "--catalog", ":memory:") as other:
        for origin, found in [(other, 0), (shop, 1)]:
            await page.goto(f"{origin.root}/healthz")
            await page.evaluate(send, [f"{shop.root}/console/api/save", json.dumps(SAVE)])
            assert [tool["name"] for tool in api(shop, "tools", search="planted")["tools"]].count("planted") == found


async def test_signing_in_and_viewing_as_a_role(page, tmp_path):
    tools = [{"name": "open", "endpoint": "e"}, {"name": "closed", "endpoint": "e", "roles": ["support"]}]
    flags = ["--tokens", token_file(tmp_path), "--author", "--author-role", "lead"]
    names, tabs = page.locator(".tools .name"), page.get_by_role("navigation").get_by_role("link")

    async def sign_in(who):
        await expect(field(page, "Access token")).to_be_focused()
        await page.keyboard.type(f"{token_of(who)}\n")

    with http_server(*in_memory(tmp_path / "tools.json", *tools), *flags) as server:
        await page.goto(server.root)
        await sign_in("bad")
        await expect(page.get_by_role("alert")).to_contain_text("not known")
        await sign_in("eve")
        await expect(names).to_have_text(["open"])
        await expect(tabs).to_have_text(["Tools", "Map", "Plan"])

        await button(page, "Sign out").click()
        await sign_in("ana")
        await expect(names).to_have_text(["closed", "open"])
        await expect(tabs).to_have_count(7)
        await field(page, "View as").select_option("No role")
        await expect(names).to_have_text(["open"])
        await expect(tabs).to_have_count(3)
