import pytest

from tests.support.tools import define

ROWS = (
    "UNWIND [['Tent', 4], ['a | b', null], ['7', 9007199254740993], ['x\\ny', 1]] AS r RETURN r[0] AS name, r[1] AS n"
)


def test_a_table_names_its_columns_once_and_keeps_values_apart(open_registry, neo4j_graph):
    registry = open_registry(neo4j_graph, compact=True, max_rows=4)
    define(
        registry, {"name": "rows", "cypher_query": ROWS}, {"name": "none", "cypher_query": "UNWIND [] AS n RETURN n"}
    )
    result = registry.run("rows")
    assert result.text.splitlines() == ["name|n", "Tent|4", '"a | b"|null', '"7"|9007199254740993', '"x\\ny"|1']
    assert [row["n"] for row in result.rows] == [4, None, 2**53 + 1, 1]
    assert [row["n"] for row in result.as_dict()["rows"]] == [4, None, "9007199254740993", 1]
    assert registry.run("none").text == "No results found."


FIRMS = """CREATE (a:Firm {name: 'Alder', cash: 5})-[:OWNS {share: 0.5}]->(b:Firm {name: 'Birch'}),
    (:Person {first_name: 'Ann', last_name: 'Lee', phone: '555'})-[:RUNS]->(b)"""
ALDER, BIRCH = ({"labels": ["Firm"], "properties": {"name": name}} for name in ("Alder", "Birch"))
OWNS = {"type": "OWNS", "properties": {"share": 0.5}}
OWNING = '(:Firm {name: "Alder"})-[:OWNS {share: 0.5}]->(:Firm {name: "Birch"})'
ANN = '(:Person {first_name: "Ann", last_name: "Lee"})'


def reading(name, query, **keys):
    return {"name": name, "cypher_query": query} | keys


def test_a_path_shows_its_arrows_and_a_relationship_its_ends(open_registry, graph):
    registry = open_registry(graph, compact=True)
    registry.query(FIRMS)
    define(
        registry,
        reading("path", "MATCH p = (:Firm {name: 'Alder'})-[*2]-(:Person) RETURN p"),
        reading("owns", "MATCH (:Firm {name: 'Birch'})-[r:OWNS]-() RETURN r", tests=[{"rows": [{"r": OWNS}]}]),
        reading("nested", "MATCH ()-[r:RUNS]->(b) RETURN collect(r) AS rs, b, '(:Firm)' AS text"),
        {"name": "free", "builtin": "read_cypher"},
    )
    path = registry.run("path")
    assert path.text.splitlines()[1] == (
        '(:Firm {cash: 5, name: "Alder"})-[:OWNS {share: 0.5}]->(:Firm {name: "Birch"})'
        '<-[:RUNS]-(:Person {first_name: "Ann", last_name: "Lee", phone: "555"})'
    )
    first, second = path.as_dict()["rows"][0]["p"]["relationships"]
    assert first == OWNS | {"start": ALDER, "end": BIRCH, "arrow": "->"}
    assert (second["arrow"], second["end"]) == ("<-", BIRCH)

    owns = registry.run("owns")
    assert (owns.text, owns.rows) == (f"r\n{OWNING}", [{"r": OWNS | {"start": ALDER, "end": BIRCH}}])
    birch = '(:Firm {name: "Birch"})'
    assert registry.run("nested").text.splitlines()[1] == f'[{ANN}-[:RUNS]->{birch}]|{birch}|"(:Firm)"'
    assert [finding for finding in registry.check() if finding.severity == "error"] == []

    full = open_registry(graph)
    assert full.run("owns").rows == [{"r": OWNS}]
    assert full.run("free", {"query": "MATCH ()-[r:OWNS]->() RETURN r"}).text == f"r\n{OWNING}"


@pytest.mark.parametrize(
    "rule",
    [
        {"roles": ["boss"]},
        {"scope": {"path": "phone", "bind": "sub", "except": ["boss"]}},
        {"properties": {"phone": {"roles": ["boss"]}}},
    ],
)
def test_an_end_of_a_limited_class_shows_only_its_label(open_registry, rule):
    registry = open_registry(compact=True)
    registry.query(FIRMS)
    classes = {"Human": {"label": "Person", "key": "first_name", "title": "last_name"} | rule, "Firm": {"key": "name"}}
    define(registry, reading("runs", "MATCH ()-[r:RUNS]->() RETURN r", cache_ttl=60), classes=classes)
    boss, guest = (registry.for_caller([role], {"sub": "1"}).run("runs") for role in ("boss", "guest"))
    assert boss.text == 'r\n(:Person {last_name: "Lee"})-[:RUNS]->(:Firm {name: "Birch"})'
    assert guest.text == 'r\n(:Person)-[:RUNS]->(:Firm {name: "Birch"})'
    assert guest.rows[0]["r"]["start"] == {"labels": ["Person"], "properties": {}}
    again = registry.for_caller(["boss"], {"sub": "1"}).run("runs")
    assert (again.provenance["cached"], again.text) == (True, boss.text)


def test_an_end_names_no_hidden_tool(open_registry):
    registry = open_registry(compact=True)
    define(
        registry,
        reading("edges", "MATCH ()-[r:REQUIRES_PERMISSION]->() RETURN r"),
        reading("secret", "RETURN 1", roles=["boss"]),
    )
    assert "secret" in registry.run("edges").text
    (row,) = registry.for_caller().run("edges").rows
    assert [row["r"][end]["properties"] for end in ("start", "end")] == [{}, {}]


def test_a_write_shows_the_ends_of_what_it_has_not_deleted(open_registry, neo4j_graph):
    registry = open_registry(neo4j_graph, compact=True, allow_writes=True)
    registry.query(FIRMS)
    link = "MATCH (p:Person), (f:Firm {name: 'Alder'}) CREATE (p)-[r:RUNS]->(f) RETURN r"
    fire = "MATCH (p:Person)-[r:RUNS]->(:Firm {name: 'Alder'}) DETACH DELETE p RETURN r"
    define(registry, reading("link", link, writes=True), reading("fire", fire, writes=True))
    linked = registry.run("link")
    assert linked.text.splitlines()[1] == ANN + '-[:RUNS]->(:Firm {name: "Alder"})'
    assert linked.changes["relationships_created"] == 1
    assert registry.run("fire").text.splitlines()[1] == "()-[]->()"
