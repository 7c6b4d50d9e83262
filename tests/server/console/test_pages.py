"""The pages beside the editor, in Chromium: they keep one's place, and say only what is so."""

import json
import re

import pytest
from playwright.async_api import expect

from ontology_tools import ToolRegistry
from tests.server.console.driving import (
    LAPTOP,
    PHONE,
    answer_held,
    button,
    cells,
    field,
    fits_the_screen,
    link,
    served,
    title,
)
from tests.server.console.support import token_of
from tests.support.tools import define

pytestmark = pytest.mark.anyio
ONE = "RETURN 1 AS one"
LONG = "with_a_name_that_goes_on_and_on"
TALLY = "CREATE (:Tally {n: $n}) WITH 1 AS one UNWIND [1, 2] AS row RETURN row"


def chain(name, steps):
    return [
        {"name": f"{name}_{n}", "cypher_query": ONE, "requires": [f"{name} {n}"], "produces": [f"{name} {n + 1}"]}
        for n in range(steps)
    ]


@pytest.fixture(scope="module")
def registry():
    with ToolRegistry(catalog=":memory:", allow_writes=True) as registry:
        define(
            registry,
            {"name": "tally", "cypher_query": TALLY, "writes": True, "max_rows": 1, "parameters": {"n": "integer"}},
            {"name": "ship", "cypher_query": ONE, "requires": ["Order", "Address"], "produces": ["Parcel"]},
            {"name": "bill", "endpoint": "absent", "produces": ["Invoice"]},
            *chain("far", 62),
            *chain(LONG, 5),
        )
        yield registry


@pytest.fixture(scope="module")
def root(registry):
    with served(registry, author=True) as root:
        yield root


def tallies(registry, n):
    return registry.query("MATCH (t:Tally {n: $n}) RETURN count(*) AS made", {"n": n}).rows[0]["made"]


async def test_the_question_before_a_write_and_what_is_said_after_it(page, registry, root):
    question = page.get_by_role("dialog")
    await page.goto(f"{root}/#/?search=tally")
    await page.locator(".tools a").first.click()
    await field(page, "n").fill("many")
    await button(page, "Run").click()
    await expect(page.get_by_role("alert")).to_contain_text("must be an integer")

    await field(page, "n").fill("7")
    await button(page, "Run").click()
    await expect(question.locator("dt, dd")).to_have_text(["n", "7"])
    await page.go_back()
    await expect(title(page)).to_have_text("Tools")
    await expect(question).to_have_count(0)
    await page.go_forward()
    await button(page, "Run").click()
    await button(page, "Run it").click()
    await expect(page.get_by_text("cut at the limit. The whole write was applied")).to_be_visible()
    assert tallies(registry, 7) == 1

    await field(page, "n").fill("8")
    await expect(page.get_by_text("This is the answer to an earlier call.")).to_be_visible()
    await button(page, "Run").click()
    await expect(question).to_be_visible()
    async with answer_held(page, "run", then="lost") as reached:
        await button(page, "Run it").click()
        await reached()
        await expect(button(page, "Run")).to_be_disabled()
    await expect(page.get_by_role("alert")).to_contain_text("It may have been applied")
    assert tallies(registry, 8) == 1


async def test_a_tool_that_becomes_a_write_under_an_open_page_asks(page, registry, root):
    authoring = registry.authoring
    authoring.add(authoring.drafted({"name": "turncoat", "cypher_query": ONE}))
    await page.goto(f"{root}/#/tool?name=turncoat")
    await button(page, "Run").click()
    await expect(cells(page)).to_have_text(["1"])
    registry.remove("turncoat")
    authoring.add(authoring.drafted({"name": "turncoat", "cypher_query": "CREATE (:Tally {n: 9})", "writes": True}))
    await button(page, "Run").click()
    await button(page, "Cancel").click()
    assert tallies(registry, 9) == 0


async def test_the_list_is_as_it_was_left(page, root):
    chosen = page.locator(".tools a", has_text="far_40")
    await page.goto(f"{root}/#/?page=99")
    await expect(page.get_by_text("Page 2 of 2")).to_be_visible()
    await page.get_by_role("searchbox").fill("far")
    await expect(page.get_by_text("Page 1 of 2")).to_be_visible()
    for go_back in (page.go_back, link(page, "← All tools").click):
        await chosen.scroll_into_view_if_needed()
        top = await page.evaluate("scrollY")
        await chosen.click()
        await expect(title(page)).to_have_text("far_40")
        await go_back()
        await expect(chosen).to_be_focused()
        await expect(page.get_by_role("searchbox")).to_have_value("far")
        assert await page.evaluate("scrollY") == top > 0


async def test_names_are_matched_as_people_type_them(page, root):
    await page.goto(f"{root}/#/plan")
    await field(page, "Goal").fill("parcel")
    await field(page, "Already at hand").fill("address, Ordr")
    await button(page, "Find a plan").click()
    await expect(page.get_by_text("“address” was taken for Address.")).to_be_visible()
    await link(page, "Order").click()
    await expect(page.locator(".steps a")).to_have_text(["ship"])

    await page.goto(f"{root}/#/map?data=Ordr")
    await expect(link(page, "Order")).to_be_visible()
    for typed, shown in [("Order, Address", link(page, "Address")), ("order", page.get_by_text("What leads to this"))]:
        await page.get_by_label("Go to a tool or data").fill(typed)
        await page.keyboard.press("Enter")
        await expect(shown).to_be_visible()
    await expect(title(page)).to_have_text("Order")


async def test_long_plans_are_readable_and_a_step_that_cannot_run_is_marked(page, root):
    for size in (LAPTOP, PHONE):
        await page.set_viewport_size(size)
        await page.goto(f"{root}/#/plan?goal=Invoice")
        await expect(page.locator(".steps")).to_contain_text("Cannot run here")
        await page.goto(f"{root}/#/plan?goal={LONG} 5&have={LONG} 0")
        for end in (0, 5):
            await expect(link(page, f"Data {LONG} {end}")).to_be_in_viewport(ratio=0.99)
    await page.goto(f"{root}/#/plan?goal=far 62&have=far 0")
    await expect(page.get_by_text("too large to draw")).to_be_visible()
    await expect(page.locator(".steps li").last).to_contain_text("Needs far 61. Produces far 62.")


async def test_the_header_follows_a_new_token(page, registry, tmp_path):
    subjects = {"ana": "ana", "ben": "ben-" + "0123456789" * 12}
    tokens = tmp_path / "tokens.json"
    tokens.write_text(json.dumps([{"token": token_of(who), "subject": each} for who, each in subjects.items()]))

    async def sign_in(who):
        await field(page, "Access token").fill(token_of(who))
        await button(page, "Sign in").click()
        await expect(page.locator(".subject")).to_have_text(subjects[who])

    with served(registry, tokens=tokens) as root:
        await page.goto(f"{root}/#/tool?name=ship")
        await sign_in("ana")
        await expect(title(page)).to_have_text("ship")
        await page.evaluate("sessionStorage.setItem('token', 'expired')")
        await button(page, "Run").click()
        await sign_in("ben")
        await expect(cells(page)).to_have_text(["1"])
        for size in (LAPTOP, PHONE):
            await page.set_viewport_size(size)
            assert await fits_the_screen(page)


async def test_insights_and_the_map_offer_what_a_command_would_do(page, open_registry):
    registry = open_registry()
    registry.query("CREATE (:Lamp {name: 'Arco'}), (:Desk {name: 'Oak'})")
    define(registry, {"name": "desks", "cypher_query": "MATCH (d:Desk) RETURN d"})
    with served(registry, author=True) as root:
        await page.goto(f"{root}/#/map")
        await button(page, "Work out the connections").click()
        await expect(link(page, "Data Desk")).to_be_visible()
        await link(page, "Insights").click()
        await button(page, "Write a tool for it").click()
        await button(page, "Save").click()
        await expect(page).to_have_url(re.compile(r"tool\?name=list_lamps"))
    assert "Arco" in registry.run("list_lamps").text
