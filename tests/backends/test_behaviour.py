"""The backend protocol, on every engine."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from ontology_tools.backends import open_backend
from ontology_tools.backends.local.switching import Engines
from ontology_tools.backends.protocol import Backend, Bounds, Cancellation, Changes, Rows, Selection
from ontology_tools.backends.values import Edge, Node, Temporal
from ontology_tools.errors import QueryError, QueryTimeoutError
from ontology_tools.operations.switch import switch
from tests.backends.support import RUNAWAY, RUNAWAY_WRITE, contents, count

VALUES = {
    "text": 'it\'s "é" \\ 🙂\n',
    "empty": "",
    "json": '["a"]',
    "whole": -(2**63),
    "real": 2.0,
    "flag": False,
    "texts": ["a", "b,c"],
    "reals": [0.1, 1e300],
    "day": Temporal("date", "1969-12-31"),
    "days": [Temporal("date", "2020-01-01"), Temporal("date", "2020-02-29")],
    "moment": Temporal("datetime", "2020-01-01T10:00:00.123456789+01:00", "Europe/Paris"),
    "repeated": Temporal("datetime", "2020-10-25T02:30:00+01:00", "Europe/Paris"),
    "local": Temporal("localdatetime", "2020-01-01T00:00:00"),
    "clock": Temporal("time", "10:00:00-03:30"),
    "local clock": Temporal("localtime", "23:59:59.5"),
    "span": Temporal("duration", "P1Y2M3DT4H5M6.7S"),
    # GraphForge has columns of its own by these names: on both, on nodes, and on relationships.
    "created_at": Temporal("date", "2025-03-01"),
    "labels": ["x"],
    "src_id": 7,
}


@pytest.fixture(scope="module")
def private_folder(tmp_path_factory):
    engines = Engines(folder := str(tmp_path_factory.mktemp("private")))
    switch(engines, "neo4j")
    yield folder
    engines.stop()


@pytest.fixture
def private_graph(private_folder):
    with closing(open_backend(private_folder)) as backend:
        backend.write("MATCH (n) DETACH DELETE n")
    return private_folder


@pytest.fixture(params=["embedded", "neo4j", "private"])
def graph(request):
    return request.getfixturevalue(f"{request.param}_graph")


@pytest.fixture(params=["embedded", "own engine", "neo4j", "private"])
def any_backend(request):
    """A caller's own engine too, which does everything but stop a query."""
    if request.param == "own engine":
        graph = pytest.importorskip("graphforge").GraphForge()
    else:
        graph = request.getfixturevalue(f"{request.param}_graph")
    backend = open_backend(graph)
    if backend.engine == "neo4j":  # their labels would count as in use
        backend.write("DROP CONSTRAINT ontology_tools_migration IF EXISTS")
        backend.write("DROP CONSTRAINT ontology_tools_script IF EXISTS")
    yield backend
    backend.close()


def apply(backend, **changes):
    with backend.transaction() as transaction:
        return transaction.apply(Changes(**changes))


def test_an_empty_graph(any_backend):
    assert isinstance(any_backend, Backend)
    assert any_backend.scan(Selection({"Tool": ("name",)}, (("Tool", "CAN_DO", None),))) == ({}, {})
    assert any_backend.names() == ([], [])
    assert any_backend.run("MATCH (n) RETURN n") == Rows([])


def test_rows_hold_our_values(any_backend):
    assert any_backend.write(
        "CREATE (:B:A {name: $name})-[:R {w: 1.5}]->({day: date('2020-01-01')})", {"name": "a"}
    ) == Rows([])
    (row,) = any_backend.run("MATCH (a:A)-[r]->(b) RETURN r, a, b, b.day AS day").rows
    assert list(row) == ["r", "a", "b", "day"]
    assert (row["a"].labels, row["a"].properties) == (("A", "B"), {"name": "a"})
    assert row["r"] == Edge(row["r"].id, "R", row["a"].id, row["b"].id, {"w": 1.5})
    assert row["day"] == Temporal("date", "2020-01-01")
    assert any_backend.names() == (["A", "B"], ["R"])


@pytest.mark.parametrize("query", ["CREATE (:A)", "MATCH (n) SET n.x = 2 RETURN n", "MATCH (n) DETACH DELETE n"])
def test_run_cannot_write(any_backend, query):
    any_backend.write("CREATE (:A {x: 1})")
    before = contents(any_backend)
    with pytest.raises(QueryError, match="may only read"):
        any_backend.run(query)
    assert contents(any_backend) == before


def test_max_rows_cuts_the_rows_and_not_the_write(any_backend):
    cut = any_backend.write("UNWIND range(1, 300) AS i CREATE (:A {i: i}) RETURN i", None, Bounds(max_rows=2))
    assert (len(cut.rows), cut.truncated, count(any_backend)) == (2, True, 300)
    assert not any_backend.run("MATCH (n) RETURN n.i", None, Bounds(max_rows=300)).truncated
    huge = any_backend.run("MATCH (a), (b), (c), (d) RETURN a.i, b.i, c.i, d.i", None, Bounds(30, max_rows=5))
    assert (len(huge.rows), huge.truncated) == (5, True)


@pytest.mark.parametrize("query", ["MATCH (n RETURN n", "MATCH (n) RETURN m", "CREATE (n {x: y})", "RETURN nothing(1)"])
def test_a_faulty_statement(any_backend, query):
    with pytest.raises(QueryError):
        any_backend.check(query, {})
    with pytest.raises(QueryError):
        any_backend.write(query)
    assert any_backend.run("RETURN 1 AS one").rows == [{"one": 1}]


def test_check_runs_nothing(any_backend):
    any_backend.check("MATCH (m:Movie) WHERE m.year > $year RETURN m.title LIMIT $n", {"year": 1, "n": 1})
    any_backend.check("MERGE (a:A {name: $name}) SET a.seen = true", {"name": "a"})
    any_backend.check(RUNAWAY, {})
    assert count(any_backend) == 0


def test_stream_gives_every_row_and_can_be_left(any_backend):
    query = "UNWIND range(1, 20000) AS i RETURN i"
    left = any_backend.stream(query)
    assert next(left) == {"i": 1}
    assert [row["i"] for row in any_backend.stream(query)] == list(range(1, 20001))
    left.close()
    with pytest.raises(QueryError):
        list(any_backend.stream("CREATE (n) RETURN n"))


def test_version_follows_writes_alone(any_backend):
    any_backend.write("CREATE (:A {x: 1})")
    first = any_backend.version()
    any_backend.run("MATCH (n:Unheard {of: 1}) RETURN n")
    with any_backend.transaction() as transaction:
        transaction.run("MATCH (n:Unheard) SET n.x = 2")
        transaction.run("MERGE (:A {x: 1})")
        transaction.apply(Changes())
    if any_backend.engine != "neo4j":  # which may commit a name that it has not seen before
        assert any_backend.version() == first
    any_backend.write("MATCH (n:A) SET n.x = 2")
    assert any_backend.version() != first


def test_a_transaction_sees_its_own_writes_and_others_do_not(any_backend):
    with any_backend.transaction() as transaction:
        transaction.run("CREATE (:A {x: 1})")
        transaction.apply(Changes(create_nodes=[Node("new", ("A",), {"x": 2})]))
        assert count(transaction) == len(transaction.scan(Selection({"A": ("x",)}, ())).nodes) == 2
        assert count(any_backend) == 0
    assert count(any_backend) == 2


def test_a_transaction_is_all_or_nothing(any_backend):
    with any_backend.transaction() as transaction:
        transaction.run("CREATE (:A)")
        transaction.rollback()
    with pytest.raises(KeyError), any_backend.transaction() as transaction:
        transaction.run("CREATE (:B)")
        raise KeyError
    with pytest.raises(QueryError), any_backend.transaction() as transaction:
        transaction.run("CREATE (:C)")
        transaction.run("UNWIND [1, 0] AS x CREATE (:D {y: 1 / x})")
    any_backend.write("CREATE (:E)")
    assert any_backend.names() == (["E"], [])


def test_statements_change_and_remove_everything(any_backend):
    any_backend.write("CREATE (a:A:B {x: 1, y: 1})-[:R {w: 1, v: 1}]->(:C), (a)-[:S]->(:D)")
    with any_backend.transaction() as transaction:
        transaction.run("MATCH (a:A) SET a:Z, a.x = 1.0, a.d = date('2020-01-01') REMOVE a:B, a.y")
        transaction.run("MATCH ()-[r:R]->() SET r.w = 2 REMOVE r.v")
        transaction.run("MATCH (d:D) DETACH DELETE d")
    (row,) = any_backend.run("MATCH (a)-[r]->() RETURN a, r").rows
    assert (row["a"].labels, row["r"].properties, count(any_backend)) == (("A", "Z"), {"w": 2}, 2)
    assert row["a"].properties == {"x": 1.0, "d": Temporal("date", "2020-01-01")}
    assert isinstance(row["a"].properties["x"], float)


@pytest.mark.parametrize("copying", ["b += a", "b += properties(r)"])
def test_copied_properties_are_committed(any_backend, copying):
    any_backend.write("CREATE (:A {x: 1})-[:R {x: 1}]->(:B {y: 2})")
    any_backend.write(f"MATCH (a)-[r]->(b) SET {copying}")
    assert any_backend.run("MATCH (b:B) RETURN b").rows[0]["b"].properties == {"x": 1, "y": 2}


def test_apply_keeps_every_value_and_label(any_backend):
    nodes = [Node("a", ("A", "two words"), VALUES), Node("b", (), {"texts": [], "whole": "text", "real": 2})]
    real = apply(any_backend, create_nodes=nodes, create_edges=[Edge("", "has.a link", "a", "b", VALUES)])
    (row,) = any_backend.run("MATCH (a)-[r]->(b) RETURN a, r, b").rows
    assert [row["a"], row["b"]] == [Node(real[node.id], node.labels, node.properties) for node in nodes]
    assert (row["r"].type, row["r"].properties) == ("has.a link", VALUES)
    assert (type(row["a"].properties["real"]), type(row["b"].properties["real"])) == (float, int)
    scanned = any_backend.scan(Selection({}, ((None, "has.a link", None),)))
    assert scanned == ({row["a"].id: row["a"], row["b"].id: row["b"]}, {row["r"].id: row["r"]})
    assert any_backend.names() == (["A", "two words"], ["has.a link"])


def test_apply_updates_and_deletes(any_backend):
    nodes = [Node(name, ("A",), {"name": name, "old": 1}) for name in "abcde"]
    edges = [Edge("", kind, start, end, {}) for start, kind, end in ("aRb", "aSc", "dRa")]
    real = apply(any_backend, create_nodes=nodes, create_edges=edges)
    doomed = [
        key for key, edge in any_backend.scan(Selection({}, (("A", "R", "A"),))).edges.items() if edge.end == real["b"]
    ]
    apply(
        any_backend,
        delete_edges=doomed,
        delete_nodes=[real["d"]],
        update_nodes={real["a"]: {"old": None, "never": None, "day": VALUES["day"]}},
        create_edges=[Edge("", "T", real["e"], real["a"], {})],
        delete_if_unlinked=[real["b"], real["c"], real["d"], real["e"]],
    )
    left = {row["n"].properties["name"]: row["n"].properties for row in any_backend.run("MATCH (n) RETURN n").rows}
    assert sorted(left) == ["a", "c", "e"]
    assert left["a"] == {"name": "a", "day": VALUES["day"]}
    assert any_backend.names()[1] == ["S", "T"]


def test_later_applies_use_the_ids_of_earlier_ones(any_backend):
    with any_backend.transaction() as transaction:
        real = transaction.apply(Changes(create_nodes=[Node(name, ("A",), {"tags": []}) for name in "abc"]))
        transaction.apply(Changes(update_nodes={real["a"]: {"tags": ["x"]}}))
        transaction.apply(Changes(create_edges=[Edge("", "R", real["a"], real["b"], {})]))
        transaction.apply(Changes(delete_nodes=[real["c"]]))
    assert any_backend.run("MATCH (a)-->(b) RETURN a.tags AS a, b.tags AS b").rows == [{"a": ["x"], "b": []}]
    assert count(any_backend) == 2


def test_apply_to_a_deleted_node_writes_nothing(any_backend):
    real = apply(any_backend, create_nodes=[Node("a", ("A",), {}), Node("kept", ("B",), {})])
    any_backend.write("MATCH (a:A) DELETE a")
    with pytest.raises(QueryError, match="just been deleted"):
        apply(any_backend, update_nodes={real["a"]: {"x": 1}, real["kept"]: {"x": 1}})
    assert any_backend.run("MATCH (n) RETURN n.x AS x").rows == [{"x": None}]


def test_scan_takes_marked_nodes_and_named_links(any_backend):
    any_backend.write(
        "CREATE (t:Tool {name: 't', query: 'q'})-[:CAN_DO {n: 1}]->(:Skill {name: 's'}),"
        " (t)-[:OTHER]->(:Skill {name: 'x'}), (:Tool {name: 'hammer'})-[:CAN_DO]->(:Job {name: 'x'}),"
        " (:Role {name: 'r'})-[:USES]->(t), (:Note {query: 'q'}), (:Extra:Tool {name: 'alone', url: 'u'})"
    )
    selection = Selection({"Tool": ("query", "url")}, (("Tool", "CAN_DO", "Skill"), (None, "USES", "Tool")))
    nodes, edges = any_backend.scan(selection)
    assert sorted(node.properties["name"] for node in nodes.values()) == ["alone", "r", "s", "t"]
    links = {(nodes[edge.start].labels, edge.type, nodes[edge.end].labels): edge.properties for edge in edges.values()}
    assert links == {(("Tool",), "CAN_DO", ("Skill",)): {"n": 1}, (("Role",), "USES", ("Tool",)): {}}
    any_backend.write("CREATE (:Data {name: 5})")
    assert any_backend.scan(selection) == (nodes, edges)


def test_many_threads(any_backend):
    def write_then_read(number):
        any_backend.write("CREATE (:A {n: $n})", {"n": number})
        return any_backend.run("MATCH (a:A {n: $n}) RETURN a.n AS n", {"n": number}).rows

    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(write_then_read, range(9))) == [[{"n": number}] for number in range(9)]


def test_a_time_limit_stops_reads_and_writes(backend):
    with pytest.raises(QueryTimeoutError, match=r"0\.3 s"):
        backend.run(RUNAWAY, None, Bounds(timeout=0.3))
    with pytest.raises(QueryTimeoutError, match=r"rolled back|Nothing was written"):
        backend.write(RUNAWAY_WRITE, None, Bounds(timeout=0.3))
    assert count(backend) == 0


def test_a_runaway_holds_up_nobody_and_can_be_cancelled(backend):
    cancellation = Cancellation()
    with ThreadPoolExecutor(1) as threads:
        runaway = threads.submit(backend.run, RUNAWAY, None, Bounds(60, cancellation=cancellation))
        threading.Event().wait(0.5)
        backend.write("CREATE (:A)")
        assert (count(backend), runaway.done()) == (1, False)
        cancellation.request()
        with pytest.raises(QueryError) as stopped:
            runaway.result(30)
    assert not isinstance(stopped.value, QueryTimeoutError)
    assert count(backend) == 1


def test_a_cancelled_transaction_commits_nothing(any_backend):
    cancellation = Cancellation()
    with pytest.raises(QueryError), any_backend.transaction(Bounds(cancellation=cancellation)) as transaction:
        transaction.run("CREATE (:A)")
        cancellation.request()
    assert count(any_backend) == 0
