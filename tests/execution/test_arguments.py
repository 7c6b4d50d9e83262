"""Arguments as real clients and models send them."""

import pytest

from ontology_tools import ToolCallError
from tests.execution.test_calls import echo  # noqa: F401
from tests.support.tools import define

N8N = {"toolCallId": "call_1", "sessionId": "s", "action": "sendMessage", "chatInput": "Hello", "tool": "Graph"}
OPTIONAL = {"required": False}


@pytest.fixture
def run(echo):  # noqa: F811
    return lambda parameters, arguments: echo(parameters).for_caller(context={"sub": "u"}).run("t", arguments).rows[0]


@pytest.mark.parametrize(
    "added", [N8N, {"wait_for_previous": True}, {"random_string": "x"}, {"_meta": {}}, {"request_id": 1, "x-trace": 2}]
)
def test_what_a_client_adds_is_dropped(run, added):
    assert run({"seats": {"default": 0}, "actor": OPTIONAL}, {"seats": 5} | added) == {"seats": 5, "actor": None}
    assert run({}, added) == {}


def test_a_parameter_keeps_a_name_that_clients_also_use(run):
    assert run({"action": "string", "session_id": "string"}, N8N | {"session_id": "mine"}) == {
        "action": "sendMessage",
        "session_id": "mine",
    }


@pytest.mark.parametrize(
    ("parameters", "key"),
    [
        ({"seats": OPTIONAL}, "seat"),
        ({"seats": OPTIONAL}, "colour"),
        ({"seats": OPTIONAL}, "_seats"),
        ({"session_id": OPTIONAL}, "sessionId"),
        ({"thread": OPTIONAL}, "thread_id"),
        ({"actions": OPTIONAL}, "action"),
        ({"sessionId": {"bind": "sub"}}, "sessionId"),
        ({"dueño": {"bind": "sub"}}, "dueno"),
    ],
)
def test_a_misspelt_invented_or_bound_argument_still_fails(run, parameters, key):
    with pytest.raises(ToolCallError, match=f'no argument "{key}"'):
        run(parameters, {key: "x", "toolCallId": "call_1"})


@pytest.mark.parametrize("nothing", ["", " ", "null"])
def test_empty_text_leaves_out_a_parameter_that_cannot_be_it(run, nothing):
    kinds = {kind: {"type": kind} | OPTIONAL for kind in ("float", "boolean", "date", "datetime", "list", "map")}
    kinds |= {"choice": {"enum": ["a"]} | OPTIONAL, "code": {"pattern": "^[A-Z]+$"} | OPTIONAL}
    parameters = kinds | {"limit": {"default": 7}, "text": {"default": "x"}}
    assert run(parameters, dict.fromkeys(parameters, nothing)) == dict.fromkeys(kinds) | {"limit": 7, "text": nothing}
    assert run({"limit": {"default": 7}}, nothing) == {"limit": 7}
    for kind in ("integer", "list"):
        with pytest.raises(ToolCallError, match="'x'"):
            run({"x": kind}, {"x": nothing})


@pytest.mark.parametrize(
    ("items", "given", "received"),
    [("string", "Ann Lee", ["Ann Lee"]), ("integer", "5", [5]), ("integer", 5, [5]), ("map", '{"a": 1}', [{"a": 1}])],
)
def test_one_bare_item_is_a_list_of_one(run, items, given, received):
    assert run({"x": {"items": items}}, {"x": given}) == {"x": received}


@pytest.mark.parametrize("given", ["a, b", "['a']", '["a"'])
def test_a_try_at_several_items_is_not_taken_for_one(run, given):
    with pytest.raises(ToolCallError, match="must be a list"):
        run({"x": {"items": "string"}}, {"x": given})


def test_a_parameter_cannot_come_under_both_of_its_names(run):
    assert run({"año": "integer"}, {"año": 1}) == run({"año": "integer"}, {"ano": 1}) == {"año": 1}
    with pytest.raises(ToolCallError, match="two names"):
        run({"año": "integer"}, {"año": 1, "ano": 2})


def test_the_built_in_tools_take_empty_and_bare_texts(open_registry):
    registry = open_registry()
    registry.query("CREATE (:Room {name: 'Attic', beds: 1}), (:Room {name: 'Barn, east', beds: 4})")
    tools = [{"name": name, "builtin": name} for name in ("ask", "find", "describe")]
    define(registry, *tools, classes={"Room": {"key": "name", "properties": ["beds"]}})
    empty = dict.fromkeys(["select", "where", "with", "without", "order_by", "limit", "offset"], "") | {"from": "Room"}

    assert len(registry.run("ask", empty).rows) == 2
    bare = {"select": "name, round(beds, 0) AS n", "where": "name IN ['Barn, east', 'Attic']", "order_by": "beds DESC"}
    assert registry.run("ask", empty | bare | {"with": [""], "limit": "1"}).rows == [{"name": "Barn, east", "n": 4}]
    assert registry.run("find", {"text": "attic", "class": ""}).rows[0]["key"] == "Attic"
    assert registry.run("describe", {"class": ""}).rows == registry.run("describe").rows
