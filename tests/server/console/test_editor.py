"""The editor in Chromium: it loses no work, and says only what is so."""

import pytest
from playwright.async_api import expect

from ontology_tools import ToolRegistry
from ontology_tools.catalog.parameter import Parameter
from ontology_tools.execution.runners import RUNNERS
from ontology_tools.execution.runners.runner import Runner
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
from tests.server.support import http_server, over_http

pytestmark = pytest.mark.anyio
ONE = "RETURN 1 AS one"


@pytest.fixture
def site(registry):
    """On each engine in turn."""
    with served(registry, author=True) as root:
        yield root


@pytest.fixture(scope="module")
def shared():
    with ToolRegistry() as registry, served(registry, author=True) as root:
        registry.query("CREATE (:Item {price: 1.5})")
        yield registry, root


def add(registry, name, cypher_query=ONE, **more):
    config = {"name": name, "description": "A tool.", "cypher_query": cypher_query} | more
    registry.authoring.add(registry.authoring.drafted(config))


def parameter(page, name):
    return page.get_by_role("group", name=f"Parameter {name}")


def checks(page):
    return page.locator(".beside .card").first


async def edit(page, root, name):
    await page.goto(f"{root}/#/edit?name={name}")
    await expect(title(page)).to_have_text(f"Edit {name}")


async def save(page, name):
    await button(page, "Save").click()
    await expect(title(page)).to_have_text(name)


async def delete(page):
    await button(page, "Delete").click()
    await button(page.get_by_role("dialog"), "Delete").click()


async def add_to(page, label, item):
    await field(page, label).fill(item)
    await field(page, label).press("Enter")


async def test_two_tabs_keep_both_sets_of_edits_and_an_agent_hears(page, other_page, registry, site):
    add(registry, "mine", "RETURN $who AS who, $n + 1 AS n", roles=["staff", "guest"])
    for tab in (page, other_page):
        await edit(tab, site, "mine")
    await parameter(page, "who").get_by_text("Default and limits").click()
    await field(parameter(page, "who"), "Filled from the caller\u2019s").fill("sub")
    await button(page, "Remove guest").click()
    await field(page, "sub").fill("ana")
    await field(page, "n").fill("1")
    await button(page, "Try it").click()
    await button(page, "Keep as a test").click()
    await save(page, "mine")

    await field(parameter(other_page, "n"), "Meaning").fill("A number.")
    await add_to(other_page, "Roles", "ops")
    await field(other_page, "n").fill("2")
    await button(other_page, "Save").click()
    await expect(field(other_page, "They changed").get_by_role("listitem")).to_have_text(
        [
            "Roles: removed “guest”",
            "$who \u203a Filled from the caller\u2019s: now “sub”",
            "Tests: added “With n = 1, the caller\u2019s sub = ana, it gives at least 1 row”",
        ]
    )
    await expect(field(other_page, "You changed").get_by_role("listitem")).to_have_text(
        ["Roles: added “ops”", "$n \u203a Meaning: now “A number.”"]
    )
    await button(other_page, "Combine the two").click()
    await field(other_page, "sub").fill("ben")
    await expect(field(other_page, "n")).to_have_value("2")
    async with over_http(f"{site}/mcp") as agent:
        await agent.tools()
        await save(other_page, "mine")
        await agent.announced()
        offered = (await agent.tools())["mine"].input_schema["properties"]
    assert {name: each["anyOf"][0]["description"] for name, each in offered.items()} == {"n": "A number."}
    tool = registry.tool("mine")
    assert (tool.roles, len(tool.tests), tool.as_config()["parameters"]["who"]["bind"]) == (("staff", "ops"), 1, "sub")


async def test_an_edit_follows_a_rename_and_a_role_reaches_its_heirs(page, other_page, registry, site):
    add(registry, "old")
    registry.query(
        f"""CREATE (:Role {{name: 'manager'}})-[:IS_A]->(:Role {{name: 'staff'}}),
        (:Tool {{name: 'a', cypher_query: '{ONE}'}})-[:DEPENDS_ON]->(:Tool {{name: 'old'}}),
        (:Tool {{name: 'b', cypher_query: '{ONE}', depends_on: 'old'}})"""
    )
    for tab in (page, other_page):
        await edit(tab, site, "old")
    await field(page, "Name").fill("new")
    await field(page, "Only some roles").check()
    await add_to(page, "Roles", "staf")
    await expect(checks(page)).to_contain_text("The tools that name it will follow: a and b.")
    await button(page, "Use staff").click()
    await save(page, "new")

    await field(other_page, "Description").fill("Mine.")
    await button(other_page, "Save").click()
    await expect(other_page.get_by_role("dialog")).to_contain_text("It is now called new.")
    await button(other_page, "Combine the two").click()
    await expect(title(other_page)).to_have_text("Edit new")
    await save(other_page, "new")
    assert [(tool.name, tool.depends_on) for tool in registry.tools()] == [
        ("a", ("new",)),
        ("b", ("new",)),
        ("new", ()),
    ]
    assert (registry.for_caller(["manager"]).tool("new").description, registry.authorized_tools("x")) == (
        "Mine.",
        ["a", "b"],
    )

    await link(page, "Edit").click()
    await button(page, "Delete").click()
    await expect(page.get_by_role("dialog")).to_contain_text("a, b.")


async def test_a_real_conflict_waits_for_a_choice_and_a_third_save_is_not_overwritten(page, shared):
    registry, root = shared
    add(registry, "torn")
    await page.set_viewport_size(PHONE)
    await edit(page, root, "torn")
    await field(page, "Description").fill("Mine.")
    await field(page, "Query").fill("RETURN 2 AS mine")
    registry.query("MATCH (t:Tool {name: 'torn'}) SET t.description = 'Theirs.', t.cypher_query = 'RETURN 3 AS theirs'")
    await button(page, "Save").click()
    await button(page, "Combine the two").click()
    registry.query("MATCH (t:Tool {name: 'torn'}) SET t.version = '3'")
    for is_again in (False, True):
        await expect(field(page, "They changed").get_by_role("listitem")).to_have_count(2 + is_again)
        await field(page, "Yours: “Mine.”").check()
        await page.get_by_role("radio", name="Theirs: RETURN 3").check()
        assert await page.get_by_role("dialog").evaluate("dialog => dialog.scrollWidth <= dialog.clientWidth")
        await button(page, "Combine the two").click()
    await expect(page.get_by_text("Combined.")).to_be_visible()
    await save(page, "torn")
    tool = registry.tool("torn")
    assert (tool.description, tool.cypher_query, tool.version) == ("Mine.", "RETURN 3 AS theirs", "3")


async def test_an_edit_outlives_the_deletion_of_its_tool(page, shared):
    registry, root = shared
    add(registry, "doomed", roles=["staff"])
    await edit(page, root, "doomed")
    await field(page, "Description").fill("Mine.")
    registry.remove("doomed")
    await button(page, "Save").click()
    await button(page, "Keep mine as a new tool").click()
    await save(page, "doomed")
    assert (registry.tool("doomed").description, registry.tool("doomed").roles) == ("Mine.", ("staff",))


async def test_a_lost_answer_and_typing_during_a_save_lose_nothing(page, shared):
    registry, root = shared
    await page.goto(f"{root}/#/edit")
    await field(page, "Name").fill("patient")
    await field(page, "Query").fill(ONE)
    async with answer_held(page, "save", then="lost") as reached:
        await button(page, "Save").click()
        await reached()
    await expect(page.locator(".outcome").get_by_role("alert")).to_contain_text("It may have been saved.")

    await field(page, "Description").fill("Second.")
    async with answer_held(page, "save") as reached:
        await button(page, "Save").click()
        await reached()
        await field(page, "Description").fill("Third.")
    await expect(page.get_by_text("Saved, but not what you typed meanwhile.")).to_be_visible()
    assert registry.tool("patient").description == "Second."

    async def send_twice(route):
        await route.fetch()
        await route.continue_()

    await page.route("**/api/save", send_twice, times=1)
    await save(page, "patient")
    assert registry.tool("patient").description == "Third."

    await link(page, "Edit").click()
    async with answer_held(page, "delete", then="lost") as reached:
        await delete(page)
        await reached()
    await expect(page.locator(".outcome").get_by_role("alert")).to_contain_text("It may have been deleted.")
    await delete(page)
    await expect(page.get_by_text("Deleted patient.")).to_be_visible()


async def test_roles_outlast_a_click_on_everyone_and_types_stay_inferred(page, shared):
    registry, root = shared
    query = "MATCH (i:Item) WHERE i.price > $least RETURN $vague AS vague, $any AS any, coalesce($n, 5) AS n"
    add(registry, "typed", query, roles=["staff"])
    await edit(page, root, "typed")
    await field(page, "Everyone").check()
    await field(page, "Only some roles").check()
    for name in ("vague", "n"):
        await field(parameter(page, name), "Meaning").fill("Described.")
    for name in ("least", "any"):
        await parameter(page, name).get_by_text("Default and limits").click()
        await field(parameter(page, name), "Default").fill("0")
    await expect(parameter(page, "any")).to_contain_text("Automatic: integer")
    await expect(parameter(page, "vague")).to_contain_text("Guessed")
    await field(page, "vague").fill("x")
    await save(page, "typed")
    assert registry.tool("typed").roles == ("staff",)
    assert registry.tool("typed").as_config()["parameters"] == {
        "vague": {"description": "Described."},
        "n": {"description": "Described.", "required": False},
        "least": {"type": "float", "default": 0.0},
        "any": {"type": "integer", "default": 0},
    }


async def test_faulty_tools_are_mended_without_harm(page, shared):
    registry, root = shared
    registry.query(
        """CREATE (:Tool {name: 'misnamed', description: 'M.', query: 'RETURN 1 AS one'}),
        (t:Tool {name: 'broken', description: 'B.', cypher_query: 'RETRUN $c AS c', writes: 'false', max_rows: 'many'}),
        (t)-[:HAS_PARAMETER]->(:Parameter {name: 'c', enum: '["a", "b"]'})"""
    )
    await page.goto(f"{root}/#/checks")
    await link(page, "misnamed").click()
    await expect(title(page)).to_have_text("misnamed")
    await link(page, "Mend it").click()
    await save(page, "misnamed")
    assert registry.run("misnamed").rows == [{"one": 1}]

    await edit(page, root, "broken")
    await expect(field(page, "It changes data")).not_to_be_checked()
    await expect(parameter(page, "c").locator(".chip")).to_have_text(["a", "b"])
    await expect(checks(page)).to_contain_text("“Row limit” must be an integer")
    await field(page, "Row limit").fill("5")
    await field(page, "Query").fill("RETURN $c AS c")
    await field(page, "c").select_option("b")
    await save(page, "broken")
    assert (registry.tool("broken").declared[0].enum, registry.tool("broken").writes) == (("a", "b"), False)


async def test_all_is_in_reach_and_findings_offer_their_remedy(page, shared):
    registry, root = shared
    add(registry, "three", "RETURN $a AS a, $b AS b, $c AS c", tests=[{"min_rows": 1}], aliases=["trio"])
    await page.set_viewport_size(LAPTOP)
    await edit(page, root, "three")
    await button(page, "Remove test 1").click()
    await button(page, "Make it a string").first.click()
    await expect(button(page, "Make it a string")).to_have_count(2)
    for name in "abc":
        await field(page, name).fill(name)
    for size in (LAPTOP, PHONE):
        await page.set_viewport_size(size)
        for control in (button(page, "Try it"), button(page, "Save")):
            await control.evaluate("control => control.scrollIntoView({block: 'end'})")
            box = await control.bounding_box()
            assert await control.evaluate("(c, {x, y}) => c.contains(document.elementFromPoint(x + 9, y + 9))", box)
        assert await fits_the_screen(page)
    await button(page, "Try it").click()
    await expect(cells(page)).to_have_text(["a", "b", "c"])
    await field(page, "a").fill("z")
    await expect(page.get_by_text("This is from before your last change.")).to_be_visible()
    await save(page, "three")
    assert (registry.tool("three").tests, registry.tool("three").declared) == ((), (Parameter("a"),))

    await page.goto(f"{root}/#/edit")
    for name, said in [("three", "exists already"), ("trio", "'trio' is another name of 'three'")]:
        await field(page, "Name").fill(name)
        await expect(checks(page)).to_contain_text(said)
    await field(page, "Query").fill("CREATE (:Item)")
    await button(page, "Let it change data").click()
    await expect(field(page, "It changes data")).to_be_checked()


async def test_it_opens_filled_in_and_sends_keys_that_it_has_no_field_for_as_they_came(page, shared):
    config = """{"name": "asked", "builtin": "ask", "domain": "music",
        "request": {"limit": 9007199254740993, "x": [1.0]},
        "parameters": {"who": {"type": "string", "match": "Customer", "later": {"on": false}}}}"""
    open_editor = """async (json) => {
        const { parseExactly } = await import("./console/api.js");
        (await import("./console/editor/opening.js")).openEditor(parseExactly(json));
    }"""
    await page.goto(shared[1])
    await page.evaluate(open_editor, config)
    await expect(field(page, "Built-in")).to_have_value("ask")
    await page.reload()
    await expect(field(page, "Matches a name of")).to_have_value("Customer")
    await expect(field(page, "Query")).to_be_hidden()
    await field(parameter(page, "who"), "Meaning").fill("Who.")
    await field(page, "later").fill('{"on": true}')
    async with page.expect_request("**/api/save") as sent:
        await button(page, "Save").click()
    saved = (await sent.value).post_data_json["config"]
    assert saved == {
        "name": "asked",
        "builtin": "ask",
        "domain": ["music"],
        "request": {"limit": 2**53 + 1, "x": [1.0]},
        "parameters": [
            {"name": "who", "type": "string", "match": "Customer", "later": {"on": True}, "description": "Who."}
        ],
    }
    assert isinstance(saved["request"]["x"][0], float)


async def test_a_builtin_is_shown_opened_and_saved(page, open_registry, monkeypatch):
    class Greeter(Runner):
        async def run(self, call):
            return call.result("Hello.")

    monkeypatch.setitem(RUNNERS, "builtin greet", Greeter)
    registry = open_registry(catalog=":memory:")
    add(registry, "greet", None, builtin="greet")
    with served(registry, author=True) as root:
        await edit(page, root, "greet")
        await field(page, "Description").fill("Greets.")
        await expect(checks(page)).to_contain_text("No problems found.")
        await save(page, "greet")
        await expect(page.get_by_text("Built-in")).to_be_visible()
    assert registry.tool("greet").as_config() == {"name": "greet", "description": "Greets.", "builtin": "greet"}


async def test_the_first_tool_is_written_in_an_empty_folder(page, tmp_path, open_registry):
    with http_server("--author", cwd=tmp_path) as server:
        await page.goto(server.root)
        await expect(page.get_by_role("heading", name="No tools yet")).to_be_visible()
        await link(page, "New tool").click()
        await field(page, "Name").fill("first")
        await field(page, "Query").fill(ONE)
        await save(page, "first")
    assert open_registry(tmp_path / ".ontology-tools").run("first").rows == [{"one": 1}]


async def test_a_binding_can_follow_its_parameter_to_another_name(page, shared):
    registry, root = shared
    add(registry, "mine_alone", "RETURN $who AS who", parameters={"who": {"bind": "sub"}})
    await edit(page, root, "mine_alone")
    await field(page, "Query").fill("RETURN $person AS who")
    await button(page, "Bind $person instead").click()
    await expect(parameter(page, "person").get_by_label("Filled from the caller")).to_have_value("sub")
    await expect(checks(page)).not_to_contain_text("is bound")
