"""Every call ends in one record, whichever way it came."""

import asyncio
import json
import logging

import pytest

from ontology_tools import ToolCallError
from ontology_tools.adapters import langchain
from tests.support.tools import define

DIVIDE = {
    "name": "divide",
    "aliases": ["share"],
    "cypher_query": "RETURN 6 / $n AS share",
    "parameters": {"n": "integer"},
    "tests": [{"arguments": {"n": 1}, "min_rows": 1}],
}
MINE = {"name": "mine", "cypher_query": "RETURN $who AS who", "parameters": {"who": {"bind": "tenant"}}}


@pytest.fixture
def lines(caplog):
    caplog.set_level(logging.INFO, "ontology_tools.calls")
    return lambda: [json.loads(each.message) for each in caplog.records if each.name == "ontology_tools.calls"]


@pytest.fixture
def ana(open_registry):
    registry = open_registry(handlers={"fail": lambda values: {}["secret"]})
    write = {"name": "write", "writes": True, "cypher_query": "CREATE (:A)"}
    define(registry, DIVIDE, MINE, write, {"name": "fail", "endpoint": "fail"})
    assert [each for each in registry.check() if each.severity == "error"] == []
    return registry.for_caller(["clerk"], {"sub": "ana"})


def test_the_library_and_an_adapter_leave_the_same_record(lines, ana):
    ana.run("share", {"n": 2})
    asyncio.run(ana.arun("divide", {"n": 2}))
    langchain.tools(ana)[0].invoke({"n": 2})
    told = [{key: line[key] for key in line.keys() - {"time", "ms"}} for line in lines()]
    assert told == [{"caller": "ana", "tool": "divide", "rows": 1, "outcome": "ok"}] * 3


@pytest.mark.parametrize(
    ("name", "arguments", "outcome", "reason"),
    [
        ("divide", {"n": "secret"}, "refused", "wrong or missing: n"),
        ("divide", {"secret": 1}, "refused", "unknown argument"),
        ("divide", {"n": 0}, "query_failed", None),
        ("mine", {}, "refused", "the context lacks tenant"),
        ("write", {}, "refused", "it writes, and writes are off (the operator can pass --allow-writes)"),
        ("fail", {}, "refused", "handler raised KeyError"),
        ("nothing", {}, "unknown_tool", None),
    ],
)
def test_a_failure_has_a_reason_that_quotes_no_value(lines, ana, name, arguments, outcome, reason):
    with pytest.raises(ToolCallError):
        ana.run(name, arguments)
    (line,) = lines()
    assert (line["tool"], line["outcome"], line.get("reason"), line["rows"]) == (name, outcome, reason, None)
    assert "secret" not in json.dumps(line)
