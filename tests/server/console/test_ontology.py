"""The ontology in the console: its picture, its built-in tools, and what stays out of a viewer's browser."""

import re

import pytest
from playwright.async_api import expect

from ontology_tools import ToolRegistry
from tests.server.console.driving import PHONE, button, cells, field, fits_the_screen, link, served, title
from tests.server.console.support import Console
from tests.support.firm import edited, set_up
from tests.support.tools import define

HOSTILE = "<img src=x onerror=alert(1)>"
STORED = {"name": "wages", "builtin": "ask", "request": {"from": "Employee", "select": ["sum(wage)"]}}
MATCHING = {"name": "echo", "cypher_query": "RETURN $who AS who", "parameters": {"who": {"match": "Customer"}}}


@pytest.fixture(scope="module")
def firm(tmp_path_factory):
    with ToolRegistry() as registry:
        set_up(registry, tmp_path_factory.mktemp("firm"))
        define(registry, STORED, MATCHING)
        registry.query("MATCH (p:Product {sku: 'R'}) SET p.name = $name", {"name": HOSTILE})
        yield registry


def labels(picture, kind):
    return sorted(node["label"] for node in picture["nodes"] if node["kind"] == kind)


def names(members):
    return {each["name"] for part in ("properties", "measures") for each in members[part]}


def test_each_role_is_shown_its_own_ontology(firm):
    owner, sales = Console(firm, author=True), Console(firm.for_caller(["sales"], {"sub": 3}))
    whole = owner("ontology")["picture"]
    assert labels(whole, "class") == ["Customer", "Employee", "Line", "Order", "Product"]
    assert labels(whole, "link") == ["boss\nteam", "customer\norders", "products\norders", "rep\ncustomers"]
    assert labels(owner("ontology", name="Line")["picture"], "class") == ["Line", "Order", "Product"]
    assert names(owner("members", name="Line")) == {"quantity", "cost", "revenue", "margin"}
    assert names(sales("members", name="Line")) == {"quantity", "revenue"}
    assert [console("members", name="Customer")["size"] for console in (owner, sales)] == ["3 in all", "2 in all"]
    assert "needs 'sub'" in owner.post("members", name="Customer", view_as=["sales"]).text


def test_nothing_closed_reaches_the_browser(firm):
    def told(console, **extra):
        asked = [("session", {}), ("ontology", {}), *(("tool", {"name": each}) for each in ("ask", "wages", "echo"))]
        asked += [(action, {"name": name}) for action in ("ontology", "members") for name in ("Employee", "Product")]
        asked.append(("run", {"name": "ask", "arguments": {"from": "Employee"}}))
        answers = [console(action, **body, **extra) for action, body in asked]
        text = str([answer | {"description": ""} for answer in answers])  # that of `ask` has made-up orders
        return set(re.findall(r"Customer|Order|Line|\borders|\bwage\b|address|Elm St|manager|MATCH", text))

    curator, stranger = Console(firm, author=True), Console(firm.for_caller([]))
    assert told(curator) == {"Customer", "Order", "Line", "orders", "wage", "address", "manager", "MATCH"}
    assert told(stranger) == told(curator, view_as=[]) == set()
    for action in ("ontology", "members"):
        closed, absent = (stranger.post(action, name=name) for name in ("Customer", "Absent"))
        assert (closed.status_code, closed.text.replace("Customer", "Absent")) == (404, absent.text)


def test_without_describe_only_a_curator_sees_it_and_findings_lead_to_what_exists(open_registry, tmp_path):
    text = edited("builtin: describe}", "builtin: describe, roles: [manager]}", "[price]", "[price, weight]")
    registry = set_up(open_registry(), tmp_path, text)
    registry.query("CREATE (:Shelf), (:Tool {name: 'misnamed', query: 'RETURN 1'})")
    stranger, curator = Console(registry.for_caller([])), Console(registry, author=True)
    assert (stranger("session")["has_ontology"], stranger("ontology")["classes"]) == (False, [])
    assert stranger.post("members", name="Product").status_code == 404

    registry.remove("describe")
    assert "price" in names(curator("members", name="Product"))
    found = {each["tool"]: (each["page"], each["editable"]) for each in curator("check")["findings"]}
    assert [found[name] for name in ("Product", "Shelf", "misnamed", "read_cypher")] == [
        ("ontology", False),
        (None, False),
        ("tool", True),
        ("tool", False),
    ]


def test_a_large_ontology_is_drawn_a_class_at_a_time_and_an_inherited_link_once(open_registry):
    registry = open_registry()
    kinds = {f"Kind{n}": {"key": "id", "parents": ["Thing"]} for n in range(31)}
    links = [{"from": "Thing", "type": "AT", "to": "Place", "name": "place"}]
    define(registry, classes={"Thing": {"key": "id"}, "Place": {"key": "id"}} | kinds, links=links)
    console = Console(registry, author=True)
    whole, thing = console("ontology"), console("ontology", name="Thing")
    assert (len(whole["classes"]), whole["picture"], thing["left_out"]) == (33, None, 16)
    assert labels(console("ontology", name="Place")["picture"], "class") == ["Place", "Thing"]
    assert [arrow["key"] for arrow in console("ontology", name="Kind1")["picture"]["arrows"]] == ["kind_of"]


def test_the_editor_keeps_every_key_and_knows_which_builtins_describe_themselves(firm):
    console = Console(firm, author=True)
    size = {"type": "integer", "default": 5, "minimum": 1, "page": True}
    parameters = {"who": {"type": "string", "match": "Product"}, "words": {"type": "string", "plain_text": True}}
    query = {"cypher_query": "RETURN $who AS who, $words AS words LIMIT $size"}
    request = {"from": "Product", "where": ["this = $who"], "limit": "$size", "offset": 0}
    trial = {"who": "tent", "words": "a"}
    for keys, arguments in [
        (query | {"parameters": parameters | {"size": size}}, trial),
        ({"builtin": "ask", "request": request, "parameters": {"size": size}}, {"who": "tent"}),
        ({"builtin": "describe"}, {}),
    ]:
        config = {"name": "kept"} | keys
        warnings = [each["message"] for each in console("review", config=config)["findings"]]
        assert ("no description" in str(warnings)) == (keys != {"builtin": "describe"})
        console("save", config=config, start=None, arguments=arguments, context={})
        opened = console("open_tool", name="kept")
        edit = opened["config"] | {"description": "Kept."}
        console("save", config=edit, start=opened["start"], arguments={}, context={})
        assert firm.tool("kept").as_config() == config | {"description": "Kept."}
        firm.remove("kept")


@pytest.mark.anyio
async def test_from_the_picture_to_a_charted_answer_on_a_phone(page, firm):
    async def ask(root, *select):
        await field(page, "from").select_option(root)
        await field(page, "select").fill("\n".join(select))
        await button(page, "Run").click()

    await page.set_viewport_size(PHONE)
    with served(firm, author=True) as root:
        await page.goto(root)
        await link(page, "Ontology").click()
        await expect(page.get_by_role("img", name="Order.customer leads to Customer")).to_be_visible()
        await link(page, "Class Line").click()
        await expect(field(page, "Measures").locator(".name")).to_have_text(["revenue", "margin"])
        await expect(page.get_by_text("cost is only for manager.")).to_be_visible()
        assert await fits_the_screen(page)
        await link(page, "Ontology").click()
        await link(page, "Ask").click()
        await expect(title(page)).to_have_text("ask")

        await ask("Product", "name", "max(price) * 20 - 3 AS gain", "count(orders) AS sold")
        bars = field(page, "gain by name").get_by_role("listitem")
        await expect(bars).to_have_text([f"{HOSTILE}1", "Lampnull", "Tent-1"])
        gain, loss = [await bar.bounding_box() for bar in await bars.locator("rect").all()]
        assert (loss["x"] + loss["width"], loss["width"]) == pytest.approx((gain["x"], gain["width"]), abs=1)
        await expect(page.locator("main img")).to_have_count(0)
        await field(page, "Number to chart").select_option("sold")
        await expect(field(page, "sold by name").locator(".number")).to_have_text(["1", "0", "2"])
        assert await fits_the_screen(page)

        await ask("Order", "month(at) AS month", "sum(freight) AS freight")
        await expect(cells(page)).to_have_text(["2025-03", "10", "2025-04", "7"])
        chart = page.get_by_role("img", name="Line chart of freight by month, from 2025-03 to 2025-04")
        await expect(chart.locator("circle")).to_have_text(["2025-03, freight: 10", "2025-04, freight: 7"])
        await page.get_by_text("The Cypher that ran").click()
        await expect(page.locator("pre", has_text="MATCH").first).to_be_visible()

        await field(page, "View as").select_option("No role")
        await expect(field(page, "from").get_by_role("option")).to_have_text(["", "Employee", "Product"])
        await link(page, "Ontology").click()
        await expect(page.locator(".box text")).to_have_count(2)
