"""A row far over the limit is dropped before it costs this process anything."""

import asyncio
import tracemalloc

import pytest

from tests.execution.test_deadline import every_way
from tests.support.tools import define

GROWING = "UNWIND [1, 2, $n] AS n RETURN range(1, n) AS numbers"


@every_way
def test_the_rows_before_it_are_kept_and_it_is_never_decoded(registry, call):
    define(registry, {"name": "huge", "cypher_query": GROWING.replace("$n", "3000000")})
    tracemalloc.start()
    try:
        result = call(registry, "huge")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert (result.rows, result.truncated) == ([{"numbers": [1]}, {"numbers": [1, 2]}], True)
    assert peak < 30 * 2**20  # decoded, it takes over 100 MB
    assert registry.query("RETURN 1 AS one").rows == [{"one": 1}]


@every_way
def test_rows_that_are_large_only_for_their_embeddings_are_all_shown(registry, call):
    registry.query("UNWIND range(1, 200) AS i CREATE (:Doc {vector: $vector})", {"vector": [0.5] * 3072})
    define(registry, {"name": "docs", "cypher_query": "MATCH (d:Doc) RETURN d.vector AS vector"})
    result = call(registry, "docs")
    assert (result.rows, result.truncated) == ([{"vector": "<vector of 3072 floats>"}] * 200, False)


@pytest.mark.parametrize(("count", "is_on_loop"), [(100, True), (200_000, False)])
def test_only_small_results_are_decoded_on_the_event_loop(neo4j_graph, open_registry, monkeypatch, count, is_on_loop):
    from ontology_tools.backends.neo4j import statements

    def decoded(*arguments):
        places.append(asyncio._get_running_loop() is not None)
        return real(*arguments)

    async def call():
        async with registry.host.serving():
            await registry.arun("dates")

    registry, places, real = open_registry(neo4j_graph, catalog=":memory:"), [], statements.decoded
    define(registry, {"name": "dates", "cypher_query": f"RETURN [i IN range(1, {count}) | date()] AS days"})
    monkeypatch.setattr(statements, "decoded", decoded)
    asyncio.run(call())
    assert places == [is_on_loop]
