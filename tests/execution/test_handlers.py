import asyncio
import datetime as dt
import threading

import pytest

from ontology_tools import ToolCallError
from tests.support.tools import define


@pytest.fixture(params=["run", "arun"])
def call(request, open_registry):
    def call(handler, arguments=None, **keys):
        registry = open_registry(catalog=":memory:", handlers={"h": handler})
        define(registry, {"name": "t", "endpoint": "h", **keys})
        return registry.run("t", arguments) if request.param == "run" else asyncio.run(registry.arun("t", arguments))

    return call


async def later(values):
    await asyncio.sleep(0)
    return {"next": values["day"] + dt.timedelta(days=1)}


def test_a_handler_gets_validated_values(call):
    assert call(later, {"day": "2025-09-04"}, parameters={"day": "date"}).rows == [{"next": "2025-09-05"}]


@pytest.mark.parametrize(
    ("returned", "text"),
    [([{"a": 1}, {"a": 2}], "a: 1\na: 2"), ({"a": 1}, "a: 1"), ("Sunny, 20", "Sunny, 20"), (None, "No results found.")],
)
def test_rows_one_row_or_text(call, returned, text):
    assert call(lambda _: returned).text == text


def test_long_text_is_cut_and_flagged(call):
    result = call(lambda _: "é" * 50_000)
    assert (result.rows, result.truncated) == ([{"text": "é" * 32768}], True)


def test_a_failure_reaches_the_model(call):
    with pytest.raises(ToolCallError, match="KeyError: 'city'"):
        call(lambda values: values["city"])


def test_the_time_limit_holds(call):
    release = threading.Event()
    with pytest.raises(ToolCallError, match=r"within 0\.05 s"):
        call(lambda _: release.wait(), timeout=0.05)
    release.set()


def test_without_a_handler_it_is_listed_but_not_offered(open_registry):
    registry = open_registry(catalog=":memory:")
    define(registry, {"name": "t", "endpoint": "os.system"}, {"name": "u", "endpoint": "x", "writes": False})
    assert ([tool.read_only for tool in registry.tools()], registry.offered()) == ([False, True], [])
    with pytest.raises(ToolCallError, match="no handler"):
        registry.run("t")
