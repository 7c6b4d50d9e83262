"""Random requests on random graphs. ASK_SEEDS=100 tries more."""

import copy
import os
import random

import pytest

from ontology_tools import ToolCallError
from ontology_tools.backends.values import Edge, Node, from_python
from tests.asking import worlds
from tests.asking.worlds import Naive, NoSingleAnswerError, Requests, Thing, World, as_arguments
from tests.operations.graphs import put

SEEDS = range(int(os.environ.get("ASK_SEEDS", "3")))
REQUESTS = 30


def fill(registry, world, tmp_path):
    registry.query("MATCH (n:Staff|Buyer|Order|Item|Maker) DETACH DELETE n")
    ids = {thing: str(number) for number, thing in enumerate(world.nodes)}
    nodes = [Node(ids[each], tuple(each.labels), from_python(each.properties)) for each in world.nodes]
    put(
        registry,
        nodes,
        [Edge("", each.labels[0], ids[each.start], ids[each.end], each.properties) for each in world.edges],
    )
    (tmp_path / "ontology.yaml").write_text(worlds.ONTOLOGY)
    registry.load(tmp_path / "ontology.yaml")


def comparable(rows):
    return [[round(float(cell), 6) if isinstance(cell, int | float) else cell for cell in row] for row in rows]


def is_sorted(rows, order):
    expected = list(rows)
    for place, descending in reversed(order):
        expected = sorted(
            (row for row in expected if row[place] is not None), key=lambda row: row[place], reverse=descending
        ) + [row for row in expected if row[place] is None]
    return [[row[place] for place, _ in order] for row in expected] == [
        [row[place] for place, _ in order] for row in rows
    ]


def compare(view, world, requests):
    """Gives the number of answers that had rows."""
    answered = 0
    for request in requests:
        arguments = as_arguments(request)
        try:
            expected = comparable(Naive(world, request).answer())
        except NoSingleAnswerError:
            with pytest.raises(ToolCallError, match="no one thing to count"):
                view.run("ask", arguments)
            continue
        try:
            found = comparable(row.values() for row in view.run("ask", arguments).rows)
        except ToolCallError as error:
            pytest.fail(f"{arguments}: {error}")
        assert sorted(found, key=repr) == sorted(expected, key=repr), arguments
        assert is_sorted(found, request["order_by"]), arguments
        answered += bool(found)
    return answered


def seen_by(world, sub):
    """What a caller without roles may see of the world."""

    def is_theirs(buyer):
        return any(rep.properties["id"] == sub for rep in world.step(buyer, "SERVED_BY", "out"))

    def is_visible(node):
        if "Order" in node.labels:
            return any(map(is_theirs, world.step(node, "PLACED_BY", "out")))
        return "Maker" not in node.labels and ("Buyer" not in node.labels or is_theirs(node))

    def copied(thing):
        closed = {"wage", "secret"} if {"Staff", "HOLDS"} & set(thing.labels) else ()
        properties = {name: value for name, value in thing.properties.items() if name not in closed}
        return Thing(list(thing.labels), properties, nodes.get(thing.start), nodes.get(thing.end))

    nodes = {}
    nodes |= {node: copied(node) for node in world.nodes if is_visible(node)}
    return World(
        list(nodes.values()), [copied(edge) for edge in world.edges if edge.start in nodes and edge.end in nodes]
    )


def busiest_rep(world):
    """One who is no buyer, so that they themselves are visible."""
    staff = [each for each in world.of("Staff") if each.labels == ["Staff"]]
    return max(staff, key=lambda each: len(world.step(each, "SERVED_BY", "in"))).properties["id"]


def is_open_to_all(request):
    terms = [term for key in ("select", "where", "with", "without") for term in request[key]]
    paths = [path[:length] for path in [(), *worlds.paths_in(terms)] for length in range(len(path) + 1)]
    wages = [part[1] for term in terms for part in worlds.parts(term) if part[0] == "read" and part[2] == "wage"]
    root = request["from"]
    return all(worlds.class_at(root, path) != "Maker" for path in paths) and all(
        worlds.class_at(root, path) == "Buyer" for path in wages
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_answers_are_those_of_a_naive_evaluator(graph, open_registry, tmp_path, seed):
    chance, registry = random.Random(seed), open_registry(graph, max_rows=100_000, max_bytes=10**8)
    world, requests = worlds.random_world(chance), Requests(chance)
    fill(registry, world, tmp_path)
    assert compare(registry, world, [requests.make() for _ in range(REQUESTS)]) > REQUESTS / 4

    sub = busiest_rep(world)
    open_requests = filter(is_open_to_all, (requests.make() for _ in range(REQUESTS)))
    assert compare(registry.for_caller(context={"sub": str(sub)}), seen_by(world, sub), open_requests) > 0


def with_other_secrets(world, sub, chance):
    """Every hidden value is another, of any type, and there are more hidden nodes."""
    world = copy.deepcopy(world)
    visible = {node.properties["id"] for node in seen_by(world, sub).nodes}
    for thing in (*world.nodes, *world.edges):
        if not thing.start and thing.properties["id"] not in visible:
            thing.properties |= {"name": "ashh", "size": 2**62, "city": "Oslo", "novel": 1}
        if {"Staff", "HOLDS"} & set(thing.labels):
            thing.properties |= {"wage": chance.randrange(10**6), "secret": "ash"}
    for number, (label, type, far) in enumerate([("Order", "HOLDS", "Item"), ("Buyer", "SERVED_BY", "Staff")] * 2):
        node = Thing([label], worlds.random_properties(chance, label) | {"id": 1000 + number})
        ends = [each for each in world.of(far) if each.properties["id"] != sub]
        world.nodes.append(node)
        world.edges += [Thing([type], {}, node, end) for end in ends]
    return world


@pytest.mark.parametrize("seed", SEEDS[: max(2, len(SEEDS) // 2)])
def test_nothing_hidden_shows_in_any_answer_or_error(registry, tmp_path, seed):
    def outcome(tool, arguments):
        try:
            return caller.run(tool, arguments).as_dict()
        except ToolCallError as error:
            return str(error)

    chance = random.Random(seed)
    world, requests = worlds.random_world(chance), Requests(chance)
    sub = busiest_rep(world)
    caller = registry.for_caller(context={"sub": sub})
    calls = [("ask", as_arguments(requests.make())) for _ in range(REQUESTS // 2)]
    calls += [("describe", {"class": name}) for name in (None, "Staff", "Buyer", "Line", "Maker")]
    calls += [("find", {"text": text}) for text in ("ash", "cedr oslo", "1001")]
    for root in ("Buyer", "Item", "Staff"):
        probes = ["this = 'ash'", "this = 'birchh'", "name = 'ASH'", "size * 4 > 0", "novel = 1", "cost > 1", "wag > 1"]
        calls += [("ask", {"from": root, "where": [probe]}) for probe in probes]

    outcomes = []
    for each in (world, with_other_secrets(world, sub, chance), seen_by(world, sub)):
        fill(registry, each, tmp_path)
        outcomes.append([outcome(*call) for call in calls])
    for call, original, changed, deleted in zip(calls, *outcomes, strict=True):
        assert original == changed == deleted, call
    assert sum(isinstance(each, dict) and bool(each["rows"]) for each in outcomes[0]) > 5
