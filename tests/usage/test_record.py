import logging
import sqlite3
import time
from contextlib import closing, suppress

import pytest

from ontology_tools import BackendError, ToolCallError
from ontology_tools.usage import database, recorder
from ontology_tools.usage.report import read_timeline
from tests.support.firm import set_up
from tests.support.tools import cli, define

SOME = {"name": "some", "parameters": {"n": "integer"}, "cypher_query": "UNWIND range(1, $n) AS i RETURN i"}
IDLE = {"name": "idle", "cypher_query": "RETURN 1"}


@pytest.fixture
def record(tmp_path):
    return tmp_path / "calls.db"


@pytest.fixture
def recording(open_registry, embedded_graph, record):
    def open_one(**options):
        registry = open_registry(embedded_graph, record=record, **options)
        define(registry, SOME, IDLE)
        return registry

    return open_one


def call(view, name, **arguments):
    with suppress(ToolCallError):
        view.run(name, arguments)


def everything_in(record):
    with closing(sqlite3.connect(record)) as connection:
        return "\n".join(connection.iterdump())


def test_calls_from_several_processes_come_to_one_report(recording, record, embedded_graph):
    registry = recording()
    for n in (0, 2, "a secret"):
        call(registry.for_caller(context={"sub": "u1"}), "some", n=n)
    call(registry, "nothing")
    assert cli("run", "some", "n=1", "--graph", embedded_graph, "--record", record).returncode == 0

    usage = registry.usage(since="1h")
    ((tool),) = usage.tools
    assert tool.items() >= {"name": "some", "calls": 4, "empty": 1, "failed": 1}.items()
    assert 0 < tool["p50_ms"] <= tool["p95_ms"]
    assert usage.unused == ["idle"]
    assert [(each["tool"], each["reason"]) for each in usage.failures] == [
        ("nothing", "unknown tool"),
        ("some", "wrong or missing: n"),
    ]
    assert sum(step["calls"] for step in read_timeline(record)) == 5
    assert "secret" not in everything_in(record)
    assert registry.usage(since="2999-01-01").unused == ["idle", "some"]
    assert record.stat().st_mode & 0o077 == 0


def test_a_locked_file_fails_no_call_and_what_is_dropped_is_counted(recording, record, monkeypatch, caplog):
    monkeypatch.setattr(recorder, "_MOST_WAITING", 3)
    monkeypatch.setattr(recorder, "_INTERVAL", 600)
    monkeypatch.setattr(database, "_PATIENCE", 0.01)
    registry = recording()
    registry.usage()
    with closing(sqlite3.connect(record)) as other, caplog.at_level(logging.WARNING):
        other.execute("BEGIN EXCLUSIVE")
        assert [len(registry.run("some", {"n": 1}).rows) for _ in range(5)] == [1] * 5
        assert registry.record == record
    assert "cannot be recorded" in caplog.text
    usage = registry.usage()
    assert (usage.tools[0]["calls"], usage.dropped) == (3, {"the file could not be written": 2})


def test_a_full_disk_or_another_programs_file_fails_no_call(open_registry, tmp_path, caplog):
    with closing(sqlite3.connect(tmp_path / "theirs.db")) as theirs:
        theirs.execute("CREATE TABLE precious (a)")
    before = (tmp_path / "theirs.db").read_bytes()
    registry = open_registry(record=tmp_path / "theirs.db")
    full = open_registry(record=tmp_path / "full.db")
    assert full.record
    full._recorder._connection.execute("PRAGMA max_page_count = 1")
    for each in (registry, full):
        define(each, IDLE)
        for _ in range(100):
            call(each, "x" * 100)
        assert each.run("idle").rows
        each.close()
    assert "disk is full" in caplog.text and "101 calls were not recorded" in caplog.text
    assert (tmp_path / "theirs.db").read_bytes() == before
    with pytest.raises(BackendError, match="not a record"):
        open_registry().usage(tmp_path / "theirs.db")


def test_the_oldest_calls_go_for_the_size_limit_and_for_their_age(recording, record, monkeypatch):
    registry = recording(record_max_bytes=100_000, log_arguments=True)
    for _ in range(200):
        call(registry, "some", n="x" * 1000)
    usage = registry.usage()
    assert usage.tools[0]["calls"] + usage.dropped["the size limit was reached"] == 200
    assert 20 < usage.tools[0]["calls"] < 100

    with closing(sqlite3.connect(record)) as connection, connection:
        connection.execute("UPDATE calls SET time = ?", [time.time() - 31 * 86_400])
    registry.run("idle")
    assert [each["name"] for each in registry.usage().tools] == ["idle"]


def test_questions_are_grouped_by_shape_without_their_values(open_registry, record, tmp_path):
    registry = set_up(open_registry(record=record), tmp_path)
    for cities, freight, more in ((["Oslo"], 5, {"limit": 3}), (["Oslo", "São Paulo"], 2.5, {"limit": 9})):
        where = [f"customer.city IN {cities}", f"freight>{freight}" if more["limit"] == 3 else f"freight > {freight}"]
        registry.run("ask", {"from": "Order", "where": where, "select": ["round(sum(freight), 2)"], **more})
    registry.run("read_cypher", {"query": "MATCH (p:Product {name: 'Tent'}) /* Tent */ WHERE p.price < 9 RETURN p.sku"})
    asked, read = registry.usage().questions
    assert (asked["calls"], asked["request"]["where"]) == (2, ["customer.city IN $city", "freight > $min_freight"])
    assert read["cypher_query"] == "MATCH (p:Product {name: $name}) WHERE p.price < $max_price RETURN p.sku"
    assert "Oslo" not in everything_in(record) and "Tent" not in everything_in(record)

    freight = registry.promote(asked["id"], name="freight", out=tmp_path / "freight.yaml")
    assert {each.name: each.type for each in freight.parameters} == {
        "city": "list",
        "min_freight": "float",
        "limit": "integer",
    }
    sku = registry.promote(read["id"], name="sku", out=tmp_path / "sku.cypher")
    assert (sku.roles, sku.restricted) == ((), True)  # a scope keeps read_cypher from its one role
    assert [each.type for each in sku.parameters] == ["string", "float"]  # as the prices are, though 9 was asked
    registry.load(tmp_path / "freight.yaml", tmp_path / "sku.cypher")
    assert registry.run("freight", {"city": ["oslo"], "min_freight": 0}).rows == [{"round(sum(freight), 2)": 7}]
    assert registry.run("sku", {"name": "Rope", "max_price": 1}).rows == [{"p.sku": "R"}]


def test_a_promoted_number_may_have_a_fraction_where_the_data_does(open_registry, record, tmp_path):
    registry = set_up(open_registry(record=record), tmp_path)
    registry.run("ask", {"from": "Product", "where": ["price < 50", "count(orders) > 1"]})
    tool = registry.promote(registry.usage().questions[0]["id"], name="cheap", out=tmp_path / "cheap.yaml")
    assert {each.name: each.type for each in tool.parameters} == {"max_price": "float", "min_count": "integer"}


@pytest.mark.parametrize(
    ("then", "now", "promoted"),
    [(["a"], ["b"], []), (["a", "b"], ["b"], ["b"]), (None, ["b"], ["b"]), (["a"], None, ["a"])],
)
def test_a_promoted_tool_is_for_those_who_could_ask_then_and_can_now(open_registry, tmp_path, then, now, promoted):
    registry = set_up(open_registry(record=tmp_path / "calls.db"), tmp_path)
    define(registry, {"name": "asker", "builtin": "ask"} | ({"roles": then} if then else {}))
    registry.run("asker", {"from": "Product", "where": ["price < 9"]})
    define(registry, {"name": "asker", "builtin": "ask"} | ({"roles": now} if now else {}))
    registry.promote(registry.usage().questions[0]["id"], name="cheap", out=tmp_path / "cheap.yaml")
    registry.load(tmp_path / "cheap.yaml")
    assert [role for role in "abc" if "cheap" in registry.for_caller([role]).catalog.tools] == promoted
