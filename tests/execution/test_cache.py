import pytest

from ontology_tools import Result, ToolCallError
from ontology_tools.execution.cache import ResultCache
from tests.support.tools import define

COUNT = {"name": "count", "cypher_query": "MATCH (n:N) RETURN count(*) AS n", "cache_ttl": 600}
ADD = {"name": "add", "cypher_query": "CREATE (:N)", "writes": True, "cache_ttl": 600}


def answer(view):
    result = view.run("count")
    return result.rows[0]["n"], result.provenance.get("cached", False)


def test_every_write_that_we_know_of_empties_it(graph, open_registry):
    registry = open_registry(graph, allow_writes=True)
    define(registry, COUNT, ADD)
    assert [answer(registry), answer(registry)] == [(0, False), (0, True)]
    registry.run("add"), registry.run("add")
    assert answer(registry) == (2, False)
    registry.query("CREATE (:N)")
    assert answer(registry) == (3, False)
    open_registry(graph).query("CREATE (:N)")
    assert answer(registry) == (3, True)
    registry.refresh()
    assert answer(registry) == (4, False)


def test_it_is_keyed_by_bound_values_and_read_after_authorising(open_registry):
    registry = open_registry(bind={"who": "sub"})
    define(registry, {"name": "me", "cypher_query": "RETURN $who AS who", "cache_ttl": 600, "roles": ["user"]})
    for who in ("a", "b", "a", "a"):
        result = registry.for_caller(["user"], {"sub": who}).run("me")
        assert result.rows == [{"who": who}]
        result.rows.clear()  # a reader's copy is its own
    with pytest.raises(ToolCallError, match="no tool named"):
        registry.for_caller([], {"sub": "a"}).run("me")


def test_the_least_recently_used_entry_goes_first():
    cache, result = ResultCache(max_bytes=25_000), Result([{"text": "x" * 10_000}])
    cache.put(b"a", 0, result), cache.put(b"b", 0, result), cache.get(b"a", 0, 60), cache.put(b"c", 0, result)
    assert [cache.get(key, 0, 60) is not None for key in (b"a", b"b", b"c")] == [True, False, True]
    assert cache.get(b"a", 0, ttl=0) is None


def test_an_answer_overtaken_by_a_write_is_not_kept():
    cache = ResultCache(max_bytes=25_000)
    cache.get(b"other", 1, 60)
    cache.put(b"a", 0, Result([]))
    assert cache.get(b"a", 1, 60) is None
