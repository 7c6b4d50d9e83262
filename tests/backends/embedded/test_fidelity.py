"""A write is stored as given, or refused with the graph unchanged."""

import pytest

from ontology_tools.backends import open_backend
from ontology_tools.backends.embedded import storable
from ontology_tools.backends.protocol import Changes
from ontology_tools.backends.values import Edge, Node, Point, Temporal
from ontology_tools.errors import QueryError
from tests.backends.support import contents

DAY = Temporal("date", "2020-01-01")


@pytest.fixture(scope="module", params=["worker", "own engine"])
def stocked(request):
    """Shared, since every test either leaves it unchanged or rolls back."""
    backend = open_backend(":memory:" if request.param == "worker" else pytest.importorskip("graphforge").GraphForge())
    backend.write(
        "CREATE (a:A {id: 1, tags: ['a'], text: '[a]', n: 1, day: date('2020-01-01')}),"
        " (b:B {id: 2, tags: [], text: 'b'}), (:B {id: 3, n: 3}), (a)-[:R {roles: ['x'], note: 'x'}]->(b)"
    )
    yield backend
    backend.close()


def refuses(backend, message, write):
    before = backend.version(), contents(backend)
    with pytest.raises(QueryError, match=message), backend.transaction() as transaction:
        write(transaction)
    assert (backend.version(), contents(backend)) == before


@pytest.mark.parametrize(
    ("query", "parameters", "message"),
    [
        ("CREATE (:Other {tags: 'x'})", {}, "'tags'"),
        ("CREATE (:Other {tags: [1]})", {}, "'tags'"),
        ("CREATE (:Other {day: 'today'})", {}, "'day'"),
        ("CREATE (:Other {text: ['b']})", {}, "'text'"),
        ("CREATE (:Other {text: date('2020-01-01')})", {}, "'text'"),
        ("MATCH (a:A) SET a.text = ['a']", {}, "'text'"),
        ("MATCH (b {id: 2}) SET b.n = $list", {"list": [1]}, "'n'"),
        ("MATCH (b {id: 2}) SET b.n = []", {}, "'n'"),
        ("MATCH (b {id: 2}) SET b += $map", {"map": {"n": [1]}}, "'n'"),
        ("MATCH (b:B) SET b.tags = 1 REMOVE b.text", {}, "'tags'"),
        ("MATCH (a:A) WITH a, a.day AS x SET a.n = x", {}, "'n'"),
        ("UNWIND $rows AS row CREATE (:Other {text: row.v})", {"rows": [{"v": ["a"]}]}, "'text'"),
        ("MATCH (a:A) SET a.fresh = [1] WITH a, a.fresh AS x SET a.text = x", {}, "'text'|two statements"),
        ("MATCH (b {id: 2}) WITH b AS alias SET alias.n = []", {}, "'n'"),
        ("CREATE (:Other {fresh: []})", {}, "'fresh' as an empty list"),
        ("MATCH (a:A) DETACH DELETE a", {}, "'tags' as an empty list"),
        ("MATCH (a:A) CREATE (a)-[:R {roles: 'x'}]->(a)", {}, ":R property 'roles'"),
        ("MATCH (a:A) CREATE (a)-[:R {note: ['x']}]->(a)", {}, ":R property 'note'"),
        ("CREATE (:Other {fresh: [1, null]})", {}, "null"),
        ("CREATE (:Other {fresh: [[1]]})", {}, "list"),
        ("CREATE (:Other {labels: []})", {}, "property 'labels' as an empty list"),
        ("CREATE ()-[:`../up` {x: 1}]->()", {}, "file name"),
        ("MATCH (a:A) MATCH (b {id: 3}) SET a.n = 2 DELETE b", {}, "two statements"),
    ],
)
def test_a_statement_that_would_do_damage(stocked, query, parameters, message):
    refuses(stocked, message, lambda transaction: transaction.run(query, parameters))


@pytest.mark.parametrize(
    ("properties", "message"),
    [
        ({"tags": "x"}, "'tags'"),
        ({"n": [1]}, "'n'"),
        ({"n": []}, "'n'"),
        ({"text": DAY}, "'text'"),
        ({"day": Temporal("duration", "P1D")}, "'day'"),
        ({"fresh": []}, "'fresh' as an empty list"),
        ({"fresh": [1, 2.5]}, "'fresh' as a list of mixed types"),
        ({"fresh": ["a", None]}, "'fresh' with a null"),
        ({"fresh": {"a": 1}}, "'fresh' with a map"),
        ({"fresh": b"x"}, "'fresh' with a bytes"),
        ({"fresh": Point(7203, (1.0, 2.0))}, "'fresh' with a point"),
        ({"fresh": 2**63}, "64 bits"),
        ({"fresh": Temporal("date", "2020-02-30")}, "would become null"),
        ({"fresh": [Temporal("duration", "PT99999999H0.123456789S")]}, "would become PT"),
        ({"fresh": [Temporal("datetime", "2020-10-25T02:30:00+01:00", "Europe/Paris")]}, r"would become .*\+02:00"),
        ({"a`b": DAY}, "'a`b'.*backtick"),
        ({"labels": []}, "property 'labels' as an empty list"),
    ],
)
def test_changes_that_would_do_damage(stocked, properties, message):
    changes = Changes(create_nodes=[Node("new", ("Other",), properties)])
    refuses(stocked, message, lambda transaction: transaction.apply(changes))


@pytest.mark.parametrize(
    ("query", "parameters", "stored"),
    [
        ("CREATE (n {text: '[\"a\"]', fresh: ['a']})", {}, {"text": '["a"]', "fresh": ["a"]}),
        ("CREATE (n {text: toString(18262), day: date('2020-01-01')})", {}, {"text": "18262", "day": DAY}),
        ("CREATE (n {tags: [], n: 'one', roles: 'x'})", {}, {"tags": [], "n": "one", "roles": "x"}),
        ("MATCH (a:A) CREATE (n {text: a.text, tags: a.tags})", {}, {"text": "[a]", "tags": ["a"]}),
        ("MATCH (a:A) CREATE (n {n: size(a.tags) + 1, text: a.tags[0]})", {}, {"n": 2, "text": "a"}),
        (
            "UNWIND $rows AS r CREATE (n {text: r.t, tags: r.l})",
            {"rows": [{"t": "[]", "l": ["b"]}]},
            {"text": "[]", "tags": ["b"]},
        ),
    ],
)
def test_a_harmless_look_alike_is_stored(stocked, query, parameters, stored):
    with stocked.transaction() as transaction:
        transaction.run(query.replace("(n {", "(n:New {"), parameters)
        assert transaction.run("MATCH (n:New) RETURN n").rows[0]["n"].properties == stored
        transaction.rollback()


@pytest.mark.parametrize(("value", "neo4j_can"), [(Point(7203, (1.0, 2.0)), True), ([], True), ({"a": 1}, False)])
def test_a_refusal_names_the_way_to_neo4j_if_that_can_store_it(stocked, value, neo4j_can):
    with pytest.raises(QueryError) as refusal, stocked.transaction() as transaction:
        transaction.apply(Changes(create_nodes=[Node("new", ("Other",), {"fresh": value})]))
    assert ("`ontology-tools engine neo4j`" in str(refusal.value)) == neo4j_can


def test_one_label_may_hold_a_backtick(stocked):
    with stocked.transaction() as transaction:
        transaction.apply(Changes(create_nodes=[Node("new", ("New", "é`"), {})]))
        assert transaction.run("MATCH (n:New) RETURN n").rows[0]["n"].labels == ("New", "é`")
        transaction.rollback()


def test_a_refusal_that_is_caught_still_ends_the_transaction(stocked):
    def carry_on(transaction):
        with pytest.raises(QueryError):
            transaction.run("CREATE (:Other {tags: 'x'})")

    refuses(stocked, "earlier statement", carry_on)


def test_types_that_differ_in_case_share_a_file_on_some_systems(monkeypatch):
    monkeypatch.setattr(storable, "_FILE_NAMES_IGNORE_CASE", True)
    backend = open_backend(pytest.importorskip("graphforge").GraphForge())
    backend.write("CREATE ()-[:knows {since: 1}]->()")
    changes = Changes(create_nodes=[Node("a", (), {})], create_edges=[Edge("", "KNOWS", "a", "a", {"since": 2})])
    refuses(backend, "'KNOWS' and 'knows'", lambda transaction: transaction.apply(changes))
