import itertools
import random

import pytest

from ontology_tools.server.console.layout import NODE_HEIGHT, lay_out, lay_out_downwards
from tests.server.console.support import Console
from tests.support.tools import define


def console_of(open_registry, *tools):
    registry = open_registry(catalog=":memory:")
    define(registry, *({"endpoint": "e"} | tool for tool in tools))
    return Console(registry)


def arrows(picture):
    labels = [node["label"] for node in picture["nodes"]]
    return {(labels[arrow["start"]], labels[arrow["end"]]) for arrow in picture["arrows"]}


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("runs_down", [False, True])
def test_boxes_stay_apart_and_each_arrow_joins_its_own_two(seed, runs_down):
    chance = random.Random(seed)
    widths = [chance.randint(40, 230) for _ in range(30)]
    pairs = chance.sample(list(itertools.permutations(range(25), 2)), seed * 10)
    if runs_down:
        widths = widths[:1] * 30
    layout = lay_out_downwards(widths[0], 30, pairs) if runs_down else lay_out(widths, pairs)
    boxes = [(x, y, x + width, y + NODE_HEIGHT) for (x, y), width in zip(layout.corners, widths, strict=True)]

    def touched(x, y):
        return [place for place, box in enumerate(boxes) if box[0] <= x <= box[2] and box[1] <= y <= box[3]]

    assert all(min(box) >= 0 and box[2] <= layout.width and box[3] <= layout.height for box in boxes)
    for a, b in itertools.combinations(boxes, 2):
        assert a[2] < b[0] or b[2] < a[0] or a[3] < b[1] or b[3] < a[1]
    for pair, route in zip(pairs, layout.routes, strict=True):
        assert [place for point in route for place in touched(*point)] == list(pair)


def test_a_plan_is_drawn_as_its_chain_alone(open_registry):
    console = console_of(
        open_registry,
        {"name": "login"},
        {"name": "find", "requires": ["Name"], "produces": ["Customer", "Unused"], "depends_on": ["login"]},
        {"name": "orders", "requires": ["Customer"], "produces": ["Order"]},
        {"name": "dear", "produces": ["Order"], "cost_per_call": 9},
    )
    chain = console("plan", goal="Order", have=["Name"])["picture"]
    assert arrows(chain) == {
        ("Name", "find"),
        ("login", "find"),
        *itertools.pairwise(["find", "Customer", "orders", "Order"]),
    }
    assert arrows(console("picture")) == arrows(chain) | {("find", "Unused"), ("dear", "Order")}
    assert console("plan", goal="Order", have=["Order"])["picture"] is None


def test_a_derived_edge_is_marked_with_its_reason(open_registry):
    registry = open_registry()
    registry.query(
        """CREATE (t:Tool {name: 't', endpoint: 'e'})-[:REQUIRES]->(:DataModel {name: 'In'}),
        (t)-[:PRODUCES {ot_derived: true, ot_reason: 'it returns them'}]->(:DataModel {name: 'Out'})"""
    )
    drawn = Console(registry)("picture")["arrows"]
    assert {arrow["key"]: arrow["derived"] for arrow in drawn} == {"requires": None, "produces": "it returns them"}


def test_a_large_catalog_is_shown_a_part_at_a_time(open_registry):
    console = console_of(
        open_registry,
        *(
            {"name": f"t{n}", "domain": f"d{n % 4}", "requires": [f"In{n % 4}"], "produces": [f"Out{n % 4}"]}
            for n in range(400)
        ),
        {"name": "bridge", "domain": "d0", "requires": ["In0"], "produces": ["Out0"], "depends_on": ["t1"]},
    )
    whole = console("picture")
    assert ([cluster["size"] for cluster in whole["overview"]], len(whole["links"])) == ([101, 100, 100, 100], 1)

    largest = whole["overview"][0]
    inside = console("picture", cluster=largest["name"])
    assert {node["colour"] for node in inside["nodes"] if node["kind"] == "tool"} == {largest["colour"]}
    assert (
        len(inside["nodes"]) < 20
        and inside["size"] == console("tools", by="cluster", value=largest["name"])["matching"]
    )

    around = console("picture", data="Out2")
    assert ("90 more", "Out2") in arrows(around) and len(around["nodes"]) == 13
    pages = [console.names(by="produces", value="Out2", page=page) for page in range(3)]
    assert sorted(itertools.chain(*pages)) == sorted(f"t{n}" for n in range(2, 400, 4))
