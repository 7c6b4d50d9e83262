import heapq
import json
import math
import random
from itertools import combinations

import pytest

from ontology_tools.catalog.access import visible_to
from ontology_tools.catalog.tool import Derived
from ontology_tools.discovery import solver
from ontology_tools.discovery.planning import NoPlanError, plan
from tests.discovery.support import catalog_of, tool

SHOP = catalog_of(
    tool("find_orders", requires=["Customer"], produces=["Order"], cost_per_call=0.1),
    tool("scan_orders", produces=["Order"], cost_per_call=9),
    tool("log_in"),
    tool("bill", requires=["Order"], produces=["Invoice"], depends_on=["log_in"], cost_per_call=0.2),
    aliases={"invoice": "bill"},
)


def tools_in(found):
    return [step.tool for step in found.steps]


def refusal(catalog, goal, have=()):
    with pytest.raises(NoPlanError) as caught:
        plan(catalog, goal, have)
    return caught.value


def random_catalog(chance):
    models = list("ABCDEFG")
    tool_names = [f"t{number}" for number in range(chance.randint(6, 11))]
    tools = [
        tool(
            name,
            requires=chance.sample(models, chance.choice([0, 0, 1, 1, 2, 3])),
            produces=chance.sample(models, chance.choice([1, 1, 2, 2, 3])),
            depends_on=chance.sample([other for other in tool_names if other != name], chance.choice([0, 0, 0, 1])),
            cost_per_call=chance.choice([None, 0, 0.1, 0.7, 2, 2, 3, 3, 5]),
        )
        for name in tool_names
    ]
    return catalog_of(*tools, tool("finish", requires=chance.sample(models, 4))), models


def cost_by_brute_force(catalog, goal, have):
    def reaches(tools):
        held = set(have)
        while ready := [t for t in tools if t.name not in held and held.issuperset(t.requires + t.depends_on)]:
            held.update(*([t.name, *t.produces] for t in ready))
        return goal in held

    everything = list(catalog.tools.values())
    if not reaches(everything):
        return None
    subsets = (subset for size in range(len(everything) + 1) for subset in combinations(everything, size))
    return cost_of(next(filter(reaches, sorted(subsets, key=cost_of))))


def cost_of(tools):
    return math.fsum(1 if each.cost_per_call is None else each.cost_per_call for each in tools)


def assert_runs(catalog, found, have):
    held = set(have)
    for step in found.steps:
        each = catalog.tools[step.tool]
        assert step.tool not in held
        assert held.issuperset([*each.requires, *each.depends_on, *step.after])
        held.update([step.tool, *each.produces])
    assert found.goal in held


@pytest.mark.parametrize("seed", range(4))
def test_plans_cost_what_brute_force_finds_and_run_in_their_order(seed):
    chance = random.Random(seed)
    planned = 0
    for _ in range(150):
        catalog, models = random_catalog(chance)
        goal, have = chance.choice(["finish", "finish", "A", "t0"]), chance.sample(models, chance.randint(0, 2))
        least = cost_by_brute_force(catalog, goal, have)
        if least is None:
            assert str(refusal(catalog, goal, have)).startswith("No ")
            continue
        found = plan(catalog, goal, have)
        assert (found.cost, found.exact) == (pytest.approx(least), True)
        assert_runs(catalog, found, have)
        planned += 1
    assert planned > 50


def cost_by_walking_every_state(tools, wanted):
    """Dijkstra's search over sets of data models, for catalogs too large for every subset of tools."""
    queue, seen = [(0, [])], set()
    while queue:
        cost, held = heapq.heappop(queue)
        if (held := frozenset(held)) >= wanted:
            return cost
        if held not in seen:
            seen.add(held)
            for each in (each for each in tools if held.issuperset(each.requires)):
                heapq.heappush(queue, (cost + each.cost_per_call, sorted(held.union(each.produces))))
    return None


def test_plans_stay_exact_with_many_overlapping_producers():
    chance, models = random.Random(5), list("ABCDEFGH")
    for _ in range(150):
        tools = [
            tool(
                f"t{number}",
                requires=chance.sample(models, chance.choice([0, 1, 1, 2, 2, 3])),
                produces=chance.sample(models, chance.choice([1, 2, 2, 3])),
                cost_per_call=chance.choice([chance.randint(0, 9), chance.uniform(2, 4), 3]),
            )
            for number in range(30)
        ]
        wanted = chance.sample(models, chance.randint(3, 8))
        catalog = catalog_of(*tools, tool("finish", requires=wanted, cost_per_call=0))
        if (least := cost_by_walking_every_state(tools, set(wanted))) is None:
            have = refusal(catalog, "finish").missing
            assert_runs(catalog, plan(catalog, "finish", have), have)
        else:
            assert (plan(catalog, "finish").cost, plan(catalog, "finish").exact) == (pytest.approx(least), True)


def test_the_data_at_hand_decides_the_chain():
    assert sorted(tools_in(plan(SHOP, "Invoice"))) == ["bill", "log_in", "scan_orders"]
    assert sorted(tools_in(plan(SHOP, "Invoice", ["Customer"]))) == ["bill", "find_orders", "log_in"]
    assert plan(SHOP, "Invoice", ["Customer"]).cost == 1.3
    assert (plan(SHOP, "Order", ["Order"]).steps, plan(SHOP, "Order", ["Order"]).cost) == ([], 0)


def test_a_tool_as_the_goal_is_the_last_step_and_tools_that_have_run_are_not_repeated():
    assert tools_in(plan(SHOP, "invoice", ["Order"])) == ["log_in", "bill"]
    assert tools_in(plan(SHOP, "bill", ["log_in", "scan_orders"])) == ["bill"]


SHARED = catalog_of(
    tool("left", produces=["L"], cost_per_call=2),
    tool("right", produces=["R"], cost_per_call=2),
    tool("both", produces=["L", "R"], cost_per_call=3),
    tool("join", requires=["L", "R"], produces=["J"]),
)


def test_a_shared_step_is_paid_once():
    assert (tools_in(plan(SHARED, "J")), plan(SHARED, "J").cost) == (["both", "join"], 4)


def test_a_plan_that_ran_out_of_budget_still_runs_and_says_so(monkeypatch):
    monkeypatch.setattr(solver, "BUDGET", 0)
    found = plan(SHARED, "J")
    assert (found.cost, found.exact, found.as_dict()["exact"]) == (5, False, False)
    assert_runs(SHARED, found, [])


def test_a_very_long_chain_is_exact():
    links = [tool(f"t{n}", requires=[f"M{n}"], produces=[f"M{n + 1}"]) for n in range(3000)]
    found = plan(catalog_of(*links), "M3000", ["M0"])
    assert (tools_in(found), found.exact) == ([link.name for link in links], True)


def test_a_ladder_of_diamonds_does_not_overflow():
    rungs = [tool(f"t{n}", requires=[f"L{n}", f"R{n}"], produces=[f"L{n + 1}", f"R{n + 1}"]) for n in range(1200)]
    assert plan(catalog_of(*rungs), "L1200", ["L0", "R0"]).cost == 1200


def test_with_no_plan_the_missing_data_is_named():
    catalog = catalog_of(
        tool("a", requires=["Customer", "Day"], produces=["Order"]),
        tool("b", requires=["Order"], produces=["Invoice"]),
        tool("today", produces=["Day"]),
    )
    error = refusal(catalog, "Invoice", ["customer"])
    assert error.missing == ["Customer"]
    assert "no available tool produces: Customer. No tool uses 'customer'. Did you mean 'Customer'?" in str(error)
    assert "Did you mean 'Invoice'?" in str(refusal(catalog, "invoce"))


def test_cycles_are_named():
    data = catalog_of(tool("a", requires=["X"], produces=["Y"]), tool("b", requires=["Y"], produces=["X"]))
    assert refusal(data, "Y").missing == ["X"]
    order = catalog_of(tool("a", depends_on=["b"]), tool("b", depends_on=["a"]))
    assert "A cycle keeps these tools from running first: a, b" in str(refusal(order, "a"))


def test_a_deprecated_tool_gives_way_to_its_replacement_or_blocks():
    tools = [
        tool("old", deprecated=True, produces=["X"], cost_per_call=0),
        tool("new", produces=["X"]),
        tool("user", depends_on=["old"]),
    ]
    replaced = catalog_of(*tools, successors={"old": ("new",)})
    assert [tools_in(plan(replaced, goal)) for goal in ("X", "old", "user")] == [["new"], ["new"], ["new", "user"]]
    assert "old" not in str(refusal(catalog_of(*tools), "user"))


def test_a_hidden_tool_is_neither_used_nor_named():
    catalog = catalog_of(
        tool("secret", roles=["admin"], produces=["Key"]),
        tool("middle", depends_on=["secret"]),
        tool("report", depends_on=["middle"], produces=["Report"]),
    )
    guest = visible_to(catalog, ["guest"])
    assert tools_in(plan(catalog, "Report")) == ["secret", "middle", "report"]
    for goal in ("Report", "report", "middle", "Key", "secrit"):
        assert "secret" not in str(refusal(guest, goal))
    assert str(refusal(guest, "secret")) == str(refusal(guest, "unseen")).replace("unseen", "secret")


def test_a_plan_says_which_inferred_edges_it_rests_on():
    guess = Derived("produces", "Order", "AMBIGUOUS", "returns o")
    catalog = catalog_of(tool("a", produces=["Day", "Order"], derived=[guess]))
    assert plan(catalog, "Day").confidence == "EXTRACTED"
    assert (plan(catalog, "Order").confidence, plan(catalog, "Order").steps[0].inferred) == (
        "AMBIGUOUS",
        ["produces Order"],
    )


def test_json():
    found = json.loads(json.dumps(plan(SHOP, "Order", ["Customer"]).as_dict()))
    assert found["cost"] == 0.1
    assert {"tool": "find_orders", "requires": ["Customer"], "produces": ["Order"]}.items() <= found["steps"][0].items()


def test_mermaid_keeps_names_as_text():
    catalog = catalog_of(tool("end", requires=['a"]-->b'], produces=["X|Y"]), tool("use", requires=["X|Y"]))
    assert [line.strip() for line in plan(catalog, "use", ['a"]-->b']).mermaid().splitlines()] == [
        "flowchart LR",
        'have1(["a#34;#93;--#62;b"])',
        'step1["end"]',
        'step2["use"]',
        "have1 --> step1",
        'step1 -->|"X#124;Y"| step2',
    ]
