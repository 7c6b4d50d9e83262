"""What the property test does not reach: names, dates, functions, and the errors that are the model's manual."""

import json
import re

import pytest

from ontology_tools import ToolCallError
from ontology_tools.asking import functions
from ontology_tools.asking.request import parse_request
from ontology_tools.catalog.builtins import DESCRIPTIONS
from tests.support.firm import asked

ANSWERS = [
    ("Customer", ["code"], ["this = 'gmbh acme sud'"], [("ACME",)]),
    ("Customer", ["code"], ["this = 'nord'"], [("NORD",)]),
    ("Customer", ["code"], ["this IN ['BOLT', 'acme nord']", "rep <> 'oneil bob'"], [("BOLT",), ("NORD",)]),
    ("Customer", ["code"], ["city = 'sao-paulo'"], [("ACME",)]),
    ("Customer", ["code"], ["zip = 5003", "rep = 3"], [("BOLT",)]),
    ("Customer", ["code"], ["'key account' IN tags"], [("ACME",)]),
    ("Customer", ["year(since)", "Customer.CITY"], ["since < '2022-01-01'"], [(2021, "Oslo")]),
    ("Customer", ["city", "collect(this)"], ["city = 'Oslo'"], [("Oslo", ["Acme Nord GmbH", "Bolt & Nut"])]),
    ("Order", ["id"], ["at <= '2025-03-31'"], [(1,)]),
    ("Order", ["id"], ["at > '2025-03-31T19:00'", "freight = '7'"], [(2,)]),
    (
        "Order",
        ["quarter(at)", "month(at)", "day(at)", "weekday(at)"],
        ["id = 1"],
        [("2025-Q1", "2025-03", "2025-03-31", "Monday")],
    ),
    ("Order", ["days_between(min(at), max(at))", "median(freight)", "sum(freight) / count(*)"], [], [(1, 8.5, 8.5)]),
    ("Order", ["sum(freight)", "count(lines)", "collect(DISTINCT products)"], [], [(17, 3, ["Rope", "Tent"])]),
    ("Order", ["id", "lines.revenue AS r"], ["r = 0.3"], [(1, 0.3), (2, 0.3)]),
    (
        "Order",
        ["freight / 0", "round(freight / 3, 1)", "toInteger(freight / 3)", "-freight % 4"],
        ["id = 1"],
        [(None, 3.3, 3, -2)],
    ),
    ("Line", ["this", "margin"], ["order = 2"], [("2 -> Tent", -4.7)]),
    (
        "Product",
        ["CASE WHEN price IS NULL THEN 'free' ELSE toUpper(left(this, 1)) END AS p"],
        [],
        [("free",), ("R",), ("T",)],
    ),
    (
        "Employee",
        ["first + ' ' + coalesce(boss.first, '-')"],
        ["days_between(hired, today()) > 0"],
        [("Ann -",), ("Bob Ann",)],
    ),
    ("employees", ["all_boss"], ["this = 'cy'"], [("Ann Lée",), ("Bob O'Neil",)]),
]


def test_answers(firm):
    for root, select, where, rows in ANSWERS:
        assert asked(firm, root, *select, where=where) == rows, (select, where)


@pytest.mark.parametrize(
    ("root", "request_", "problem"),
    [
        ("Custmer", {}, "Did you mean Customer? There are: Customer, Employee, Line"),
        ("Customer", {"select": ["ctiy"]}, "Did you mean city? Its properties: code, name"),
        ("Order", {"select": ["city"]}, "Did you mean customer.city?"),
        ("Customer", {"select": ["revenue"]}, "Did you mean orders.lines.revenue?"),
        ("Employee", {"select": ["address"]}, "Employee has no 'address'"),
        ("Customer", {"where": ["this = 'acme'"], "limit": -1}, "at least 0"),
        (
            "Customer",
            {"where": ["this = 'acme gmbh'"]},
            '"Acme Süd GmbH" (code "ACME"), "Acme Nord GmbH" (code "NORD")',
        ),
        ("Customer", {"where": ["this = 'Bolt & Nutt'"]}, 'The nearest: "Bolt & Nut"'),
        ("Customer", {"where": ["city = 'Osloo'"]}, 'Did you mean "Oslo"?'),
        ("Customer", {"select": ["this"], "order_by": ["orders.lines.quantity"]}, "Select that too"),
        ("Customer", {"select": ["city", "count(*)"], "order_by": ["name"]}, "can have several"),
        (
            "Product",
            {
                "select": ["sum(lines.quantity * orders.lines.cost)", "sum(lines.cost * lines.product.lines.cost)"],
                "where": ["x"],
            },
            "has no 'x'",
        ),
        ("Employee", {"select": ["sum(all_boss.wage * all_team.wage)"]}, "no one thing to count"),
        ("Line", {"select": ["avg(revenue)"]}, "no aggregates of aggregates"),
        ("Line", {"select": ["product", "revenue / revenue"]}, "no shares of a total"),
        ("Employee", {"select": ["this", "wage / sum(wage)"]}, "as for a share of a total"),
        ("Employee", {"where": ["wage > avg(wage)"]}, "Ask for the aggregate first"),
        ("Line", {"select": ["rank() OVER (PARTITION BY product)"]}, "no top few of each group"),
        ("Customer", {"where": ["name LIKE 'A%'"]}, "CONTAINS"),
        ("Customer", {"where": ["city != 'Oslo'"]}, "<>"),
        ("Customer", {"where": ["city NOT IN ['Oslo']"]}, "NOT x IN"),
        ("Customer", {"where": ["city"]}, "A condition is needed"),
        ("Customer", {"where": ["EXISTS { (this)--() }"]}, "no patterns"),
        ("Customer", {"select": ["labels(this)"]}, "There is no function 'labels'"),
        ("Customer", {"select": ["sum(city)"]}, "sum cannot take what is text"),
        ("Customer", {"select": ["city", "zip AS city"]}, "Two columns"),
        ("Order", {"where": ["month(at) = 3"]}, "like '2025-03'"),
        ("Order", {"where": ["at > '2025'"]}, "year(x) = 2025"),
        ("Order", {"where": ["freight = 'lots'"]}, "One side is a number"),
        ("Order", {"select": ["at.year"]}, "Use year(x)"),
        ("Order", {"order_by": ["1"]}, "the same for every row"),
        ("Employee", {"select": [".".join(["boss"] * 11)]}, "at most 10 steps"),
        ("Employee", {"select": ["id"] * 41}, "over the limit of 40"),
        ("Employee", {"select": ["1 / (" * 20 + "id" + ")" * 20]}, "too complex"),
    ],
)
def test_an_error_says_what_to_change(unchanging, root, request_, problem):
    with pytest.raises(ToolCallError, match=re.escape(problem)):
        unchanging.run("ask", {"from": root, **request_})


@pytest.mark.parametrize(
    ("request_", "note"),
    [
        ({"where": ["city = 'OSLO'"]}, '"OSLO" was taken for "Oslo".'),
        ({"where": ["city = 'Lima'"]}, 'Its values are: "Oslo", "São Paulo".'),
        ({"where": ["rep = 'Zed'"]}, 'No Employee is called "Zed"'),
        ({"where": ["name CONTAINS 'bolt'"]}, "use toLower(name)"),
        ({"where": ["toLower(name) CONTAINS 'sud'"]}, 'does not match "Acme Süd GmbH"'),
        ({"order_by": ["city"], "limit": 1}, "The next row ties"),
    ],
)
def test_a_note_says_what_the_rows_do_not(unchanging, request_, note):
    assert note in unchanging.run("ask", {"from": "Customer", **request_}).text


def test_a_missing_link_under_with_needs_the_node_that_lacks_it(firm):
    assert asked(firm, "Employee", "first", having=["boss.boss IS NULL"]) == [("Bob",)]
    assert asked(firm, "Employee", "first", having=["boss IS NULL"]) == [("Ann",)]


def test_pages_and_limits(firm, graph, open_registry):
    assert asked(firm, "Product", "sku", order_by=["price DESC"], limit=2, offset=1) == [("T",), ("L",)]
    assert not firm.run("ask", {"from": "Product", "limit": 2}).truncated
    assert open_registry(graph, max_rows=2).run("ask", {"from": "Product"}).truncated


def test_a_write_by_anyone_is_seen_at_once(firm, graph, open_registry):
    total = ("Customer", "sum(orders.freight)")
    assert asked(firm, *total, where=["city <> 'oslo'"]) == [(10,)]
    open_registry(graph).query(
        "MATCH (o:Order {id: 1}) CREATE (o)-[:PLACED_BY]->(:Customer {code: 'NEW', name: 'Zed', city: 'Lima'})"
    )
    for _ in range(2):  # while the graph counts as busy, and then as quiet
        assert asked(firm, *total, where=["city <> 'oslo'"]) == [(10,)]
        assert asked(firm, "Customer", "code", where=["this = 'zed'"]) == [("NEW",)]


def test_text_stays_text(unchanging):
    name = "x'}) DETACH DELETE n //"
    result = unchanging.run("ask", {"from": "Product", "select": [f"{json.dumps(name)} AS `{{0}}`"], "limit": 1})
    assert result.rows == [{"{0}": name}]
    assert name not in result.provenance["statements"][0]["cypher"]


def test_the_description_is_true():
    manual = DESCRIPTIONS["ask"]
    assert all(name in manual for name in {*functions.FUNCTIONS, *functions.AGGREGATES} - {"date"})
    assert [parse_request(json.loads(line)).root for line in manual.splitlines()[-3:]] == ["Order", "Buyer", "Buyer"]


def test_describe_and_find(firm):
    overview = {row["class"]: row for row in firm.run("describe").rows}
    assert overview["Employee"]["properties"] == "id (integer), first, last, wage (integer), hired (date)"
    assert overview["Order"]["links"] == "lines -> Line, products -> Product, customer -> Customer"
    detail = {row["name"]: row["values"] for row in firm.run("describe", {"class": "customer"}).rows}
    assert detail.items() >= {"this": "3 in all", "city": "'Oslo', 'São Paulo'", "rep": "one"}.items()
    assert firm.run("find", {"text": "acme nrod"}).rows[0] == {
        "class": "Customer",
        "key": "NORD",
        "title": "Acme Nord GmbH",
    }
    assert firm.run("find", {"text": "2", "class": "Order"}).text == "class|key|title\nOrder|2|2"
