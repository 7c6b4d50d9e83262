import asyncio
import datetime as dt
from concurrent.futures import ThreadPoolExecutor

import pytest

from ontology_tools import BackendError, ToolCallError
from ontology_tools.errors import QueryTimeoutError
from ontology_tools.execution.inputs import input_model
from tests.support.tools import define


@pytest.fixture
def echo(open_registry):
    """Makes a registry whose tool `t` returns its arguments, so that no engine is needed."""

    def make(parameters, **options):
        registry = open_registry(catalog=":memory:", handlers={"echo": lambda values: values}, **options)
        define(registry, {"name": "t", "endpoint": "echo", "parameters": parameters})
        return registry

    return make


@pytest.mark.parametrize(
    ("declaration", "given", "received"),
    [
        ({"type": "integer"}, "5", 5),
        ({"type": "integer"}, 5.0, 5),
        ({"type": "integer"}, "9007199254740993", 9007199254740993),
        ({"type": "number"}, 5, 5.0),
        ({"type": "bool"}, "False", False),
        ({"type": "string"}, 1984, "1984"),
        ({"type": "list", "items": "integer"}, "[1,2]", [1, 2]),
        ({"type": "list"}, ("a", 1), ["a", 1]),
        ({"type": "object"}, '{"a": [1]}', {"a": [1]}),
        ({"type": "date"}, dt.date(2025, 9, 4), "2025-09-04"),
        ({"type": "datetime"}, "2025-09-04 10:00", "2025-09-04T10:00:00+00:00"),
        ({"type": "integer", "default": 7}, None, 7),
        ({"type": "integer", "required": False}, None, None),
        ({"enum": [1, 2]}, "2", 2),
    ],
)
def test_lossless_coercion(echo, declaration, given, received):
    (row,) = echo({"x": declaration}).run("t", {"x": given}).rows
    assert (row["x"], type(row["x"])) == (received, type(received))


@pytest.mark.parametrize(
    ("declaration", "given", "words"),
    [
        ({"type": "integer"}, 1.5, "must be an integer, not 1.5"),
        ({"type": "integer"}, True, "must be an integer, not true"),
        ({"type": "integer"}, 2**63, "64 bits"),
        ({"type": "integer"}, None, "'x' is required"),
        ({"type": "float"}, "nan", "finite"),
        ({"type": "boolean"}, 1, "true or false"),
        ({"type": "string"}, ["a"], "a string"),
        ({"type": "string"}, "\ud800", "not valid Unicode"),
        ({"type": "date"}, 0, "2025-09-04"),
        ({"type": "date"}, "2025-09-04T10:00", "a date"),
        ({"type": "date"}, "2025-02-30", "a date"),
        ({"type": "list", "items": "integer", "maximum": 3}, [1, 4], "has an item that must be at most 3"),
        ({"enum": ["red", "blue"]}, "Red", "Did you mean 'red'"),
        ({"pattern": "^(a+)+$"}, "a" * 100 + "!", "must match"),
        ({"type": "string"}, "é" * 600_000, "over the limit"),
        ({"type": "list"}, "[" * 40 + "]" * 40, "nested over 32 deep"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_bad_argument_says_what_is_wanted(echo, declaration, given, words):
    with pytest.raises(ToolCallError, match=words):
        echo({"x": declaration}).run("t", {"x": given})


def test_equal_defaults_keep_their_own_types(echo):
    defaults = [[1], [1.0], [True]]
    received = [echo({"x": {"type": "list", "default": default}}).run("t").rows[0]["x"] for default in defaults]
    assert repr(received) == repr(defaults)


def test_an_unknown_argument_is_refused_with_the_nearest_name(echo):
    with pytest.raises(ToolCallError, match="Did you mean 'limit'"):
        echo({"limit": {"default": 1}}).run("t", {"limt": 5})


def test_schemas(echo):
    registry = echo({"a": {"type": "list"}, "b": {"type": "map"}, "n": {"default": 2, "minimum": 1, "enum": [1, 2]}})
    schema = registry.input_schema("t")
    assert schema["required"] == ["a", "b"]
    assert schema["properties"]["n"] == {"type": "integer", "minimum": 1, "enum": [1, 2], "default": 2}
    assert all(choice["type"] for choice in schema["properties"]["a"]["items"]["anyOf"])
    assert list(input_model(registry.tool("t").parameters).model_json_schema()["properties"]) == ["a", "b", "n"]
    assert echo({}).input_schema("t") == {
        "type": "object",
        "properties": {},
        "required": [],
        "additionalProperties": False,
    }


def test_awkward_parameter_names_are_advertised_and_delivered(registry):
    names = ["config", "run_manager", "self", "from", "_id", "model_config", "schema", "query", "parameters", "p1"]
    define(registry, {"name": "t", "cypher_query": "RETURN " + ", ".join(f"${n} AS `{n}`" for n in names)})
    arguments = {name: name.upper() for name in names}
    assert list(registry.input_schema("t")["properties"]) == names
    assert registry.run("t", arguments).rows == [arguments]


def test_an_optional_parameter_is_bound_to_null(registry):
    registry.query("CREATE (:N {year: 1}), (:N {year: 2})")
    define(registry, {"name": "t", "cypher_query": "MATCH (n:N) WHERE $y IS NULL OR n.year = $y RETURN n.year AS y"})
    assert [len(registry.run("t", given).rows) for given in ({}, {"y": None}, {"y": 2})] == [2, 2, 1]


def test_bound_parameters_come_from_the_context_alone(graph, open_registry):
    registry = open_registry(graph, bind={"tenant": "org"})
    declared = {"name": "me", "cypher_query": "RETURN $user AS v", "parameters": {"user": {"bind": "sub"}}}
    define(registry, declared, {"name": "ours", "cypher_query": "RETURN $tenant AS v"})
    caller = registry.for_caller(context={"sub": "u1", "org": 7})
    assert [caller.run(name).rows for name in ("me", "ours")] == [[{"v": "u1"}], [{"v": 7}]]
    assert caller.input_schema("ours")["properties"] == {}
    with pytest.raises(ToolCallError, match='no argument "tenant"'):
        caller.run("ours", {"tenant": 8})
    for view in (registry, registry.for_caller(context={"org": None})):
        with pytest.raises(ToolCallError, match="needs 'org'"):
            view.run("ours")


def test_rows_are_cut_whole_and_flagged(registry):
    define(
        registry,
        {"name": "many", "cypher_query": "UNWIND range(1, 100000) AS i RETURN i"},
        {"name": "wide", "cypher_query": "UNWIND range(1, 5) AS i RETURN $text AS text"},
        {"name": "exact", "cypher_query": "UNWIND range(1, 3) AS i RETURN i", "max_rows": 3},
    )
    many, wide = registry.run("many"), registry.run("wide", {"text": "x" * 30_000})
    assert (len(many.rows), many.truncated, len(wide.rows), wide.truncated) == (200, True, 2, True)
    assert many.text.endswith(
        "i: 200\nTruncated: only the first 200 rows are shown. Narrow the request to see the rest."
    )
    assert "size limit" in registry.run("wide", {"text": "x" * 70_000}).text
    assert not registry.run("exact").truncated
    assert len(registry.query("UNWIND range(1, 1000) AS i RETURN i").rows) == 1000


@pytest.mark.parametrize(("own", "host", "rows"), [(300, None, 300), (300, 10, 10), (5, 10, 5), (None, 250, 250)])
def test_a_tools_limit_never_exceeds_the_hosts(open_registry, own, host, rows):
    registry = open_registry(
        catalog=":memory:", max_rows=host, handlers={"h": lambda _: ({"i": i} for i in range(999))}
    )
    define(registry, {"name": "t", "endpoint": "h", "max_rows": own})
    assert len(registry.run("t").rows) == rows


def test_a_runaway_query_is_stopped_and_the_next_call_works(registry):
    registry.query("UNWIND range(1, 400) AS i CREATE (:N {i: i})")
    product = "MATCH (a:N), (b:N), (c:N), (d:N) RETURN max(a.i + b.i + c.i + d.i) AS n"
    define(registry, {"name": "slow", "cypher_query": product, "timeout": 1}, {"name": "t", "cypher_query": "RETURN 1"})
    with pytest.raises(QueryTimeoutError, match="1 s"):
        registry.run("slow")
    assert registry.run("t").rows == [{"1": 1}]


def test_a_write_needs_the_tool_and_the_host_to_agree(registry, graph, open_registry):
    define(registry, {"name": "add", "cypher_query": "CREATE (:Note {text: $text})", "writes": True})
    assert (registry.offered(), registry.runnable("add")) == ([], False)
    with pytest.raises(ToolCallError, match="--allow-writes"):
        registry.run("add", {"text": "no"})
    open_registry(graph, allow_writes=True).run("add", {"text": "yes"})
    assert registry.query("MATCH (n:Note) RETURN n.text AS text").rows == [{"text": "yes"}]


@pytest.mark.parametrize("write", ["INSERT (n:X)", "CREATE (n:X)"])
def test_a_write_in_a_read_tool_changes_nothing(registry, write):
    registry.query("CREATE (:Tool {name: 't', cypher_query: $write})", {"write": write})
    with pytest.raises(ToolCallError, match="writes"):
        registry.run("t")
    assert registry.query("MATCH (n:X) RETURN n").rows == []


def test_many_threads_and_tasks_each_get_their_own_answer(registry):
    define(registry, {"name": "t", "cypher_query": "RETURN $n AS n", "parameters": {"n": "integer"}})

    async def gathered():
        return await asyncio.gather(*(registry.arun("t", {"n": n}) for n in range(40)))

    with ThreadPoolExecutor(8) as pool:
        threaded = list(pool.map(lambda n: registry.run("t", {"n": n}), range(40)))
    for results in (threaded, asyncio.run(gathered())):
        assert [result.rows for result in results] == [[{"n": n}] for n in range(40)]


def test_a_limit_of_zero_is_refused(open_registry):
    with pytest.raises(BackendError, match="timeout"):
        open_registry(timeout=0)
