"""What the routes answer, where no browser is needed to tell."""

import re

import pytest

from ontology_tools import ToolRegistry
from tests.server.console.support import Console
from tests.support.tools import define

ONE = "RETURN 1 AS one"
TALLY = {"name": "tally", "cypher_query": "CREATE (:Tally {n: $n})", "writes": True, "parameters": {"n": "integer"}}


@pytest.fixture(scope="module")
def registry():
    with ToolRegistry(allow_writes=True) as registry:
        yield registry


@pytest.fixture
def console(registry):
    return Console(registry, author=True)


def test_a_confirmation_is_for_one_write_once(registry, console):
    def run(n, confirmation=None):
        return console.post("run", name="tally", arguments={"n": n}, ask_first=True, confirmation=confirmation).json()

    define(registry, TALLY)
    question = run("1")["question"]
    assert question["values"] == [["n", 1]]
    assert "question" in run("2", question["confirmation"])
    define(registry, TALLY | {"cypher_query": "CREATE (:Tally {n: $n + 10})"})
    confirmation = run("1", question["confirmation"])["question"]["confirmation"]
    assert run("1", confirmation)["wrote"]
    assert "did not run again" in run("1", confirmation)["error"]

    assert console("run", name="tally", arguments={"n": 5})["changes"]["nodes_created"] == 1  # as a program calls it
    assert registry.query("MATCH (t:Tally) RETURN t.n AS n ORDER BY n").rows == [{"n": 11}, {"n": 15}]


def test_a_search_within_a_domain_finds_and_counts_all_its_matches(open_registry):
    registry = open_registry(catalog=":memory:")
    many = ({"name": f"t{n}", "endpoint": "e", "description": "Refunds.", "domain": "big"} for n in range(150))
    wordy = "Among a great many other things that take long to tell, it also sees to refunds."
    few = ({"name": f"u{n}", "endpoint": "e", "description": wordy, "domain": "small"} for n in range(3))
    define(registry, *many, *few, {"name": "other", "endpoint": "e", "domain": "small"})
    console = Console(registry)
    assert console.names(search="refunds", value="small") == ["u0", "u1", "u2"]
    assert console("tools", search="refunds")["matching"] == 153


def test_a_plan_is_the_one_that_an_agent_gets(registry, console):
    cheap = {"name": "cheap", "endpoint": "absent", "produces": ["Order", "Invoice"]}
    define(registry, cheap, {"name": "dear", "cypher_query": ONE, "produces": ["Order"], "cost_per_call": 9})
    plans = [console("plan", goal=goal, have=[]) for goal in ("Order", "Invoice")]
    assert [(plan["steps"][0]["tool"], bool(plan["obstacles"][0])) for plan in plans] == [
        ("dear", False),
        ("cheap", True),
    ]


def test_a_name_is_matched_only_where_one_fits(registry, console):
    models = ["Order Line", "Stock", "STOCK", "Paris, Texas"]
    define(registry, {"name": "t", "cypher_query": ONE, "produces": models, "aliases": ["once"]})
    found = console("match", texts=["order_line", "stock", "STOCK", "Paris, Texas", "Once, Ordr Line", " "])
    assert [[each["name"] or each["close"] for each in names] for names in found] == [
        ["Order Line"],
        [["STOCK", "Stock"]],
        ["STOCK"],
        ["Paris, Texas"],
        ["t", ["Order Line"]],
        [],
    ]


def test_a_syntax_error_is_marked_as_a_fault_and_every_finding_can_be_listed(open_registry):
    registry = open_registry()
    registry.query("UNWIND range(1, 101) AS n CREATE (:Tool {name: 't' + toString(n), cypher_query: 'RETRUN 1'})")
    console = Console(registry, author=True)
    assert (console("tools")["tools"][0]["marks"], registry.offered()) == (["faulty"], [])
    assert [len(console("check", every=every)["findings"]) for every in (False, True)] == [100, 101]


def test_names_are_reviewed_before_there_is_a_query(registry, console):
    define(registry, {"name": "taken", "cypher_query": ONE, "aliases": ["known"], "depends_on": ["own"]})
    registry.authoring.add(registry.authoring.drafted({"name": "own", "cypher_query": ONE, "aliases": ["mine"]}))
    start = console("open_tool", name="mine")["start"]

    def said(**config):
        return " ".join(each["message"] for each in console("review_names", config=config, start=start))

    assert said(name="own", aliases=["mine"]) == said(name="mine", aliases=["own"]) == ""
    assert "Another tool is named 'taken'" in said(name="own", aliases=["taken"])
    assert "would mean neither" in said(name="own", aliases=["known"])
    assert "Nothing else names the role 'novel'" in said(name="own", roles=["novel"])
    assert "The old name is also in test/tools.json" in said(name="new")


@pytest.mark.parametrize(
    "config",
    [
        {"name": None},
        {"cypher_query": None},
        {"cypher_query": "CREATE (:X)"},
        {"cypher_query": "RETURN $x AS x"},
        {"roles": []},
        {"unheard_of": 1},
        {"request": {"from": "Order"}},
        {"cypher_query": "RETURN $x AS x", "parameters": [{"name": "x", "bind": "sub", "default": "a"}]},
        {"cypher_query": "UNWIND [1, 2] AS n RETURN n", "max_rows": 1, "tests": [{"rows": []}]},
    ],
)
def test_no_remedy_speaks_of_file_syntax(console, config):
    answer = console.post("review", config={"name": "t", "description": "T.", "cypher_query": ONE} | config).json()
    (message,) = [answer["error"]] if "error" in answer else [each["message"] for each in answer["findings"]]
    assert not re.search(r"`\w+: |\{type:|x-|`(name|endpoint|min_rows)`", message), message


def test_no_finding_sends_a_curator_to_the_terminal(open_registry):
    registry = open_registry()
    registry.query("CREATE (:Lamp)-[:LIGHTS]->(:Desk), (:Tool {name: 'misnamed', query: 'RETURN 1'})")
    define(registry, {"name": "a", "cypher_query": ONE}, {"name": "b", "cypher_query": "RETURN 2 AS two"})
    console = Console(registry, author=True)
    gaps = [gap for group in console("analyze")["gaps"] for gap in group["listed"]]
    assert {"isolated_tool", "unreached_class", "unreached_relationship"} <= {gap["kind"] for gap in gaps}
    assert not re.search("`(infer|generate|cypher_query)", f"{gaps} {console('check')}")
    drafts = {gap["subject"]: gap["draft"] for gap in gaps if gap["draft"]}
    assert drafts.keys() == {"Lamp", "Desk", "LIGHTS"}  # and not Tool, which would list the catalog
    for draft in drafts.values():
        assert console("review", config=draft)["findings"] == []
