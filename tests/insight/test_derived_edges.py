import json

import pytest

from ontology_tools import ToolRegistry
from tests.insight.support import declared_tools, edges_of, stripped
from tests.support.films import FILMS
from tests.support.tools import SHOP, cli, define

CAST = "MATCH (p:Person)-[:ACTED_IN]->(:Film {title: $title}) RETURN p.name AS name"
FIND = "MATCH (f:Film) WHERE toLower(f.title) CONTAINS toLower($text) RETURN f.title AS title"


def write_bare(registry, name, query):
    tool = {"name": name, "query": query}
    registry.query("CREATE (:Tool {name: $name, description: $name, cypher_query: $query})", tool)


def test_the_shops_edges_are_recovered(graph, open_registry):
    declared = open_registry(catalog=":memory:")
    declared.load(SHOP)
    registry = open_registry(graph)
    registry.load(SHOP / "setup" / "data.cypher")
    define(registry, *(stripped(tool) | {"deprecated": tool.name == "find_product"} for tool in declared_tools()))
    registry.infer()
    truth, found = edges_of(declared_tools()), edges_of(registry.catalog.tools.values())
    assert len(truth & found) >= 0.9 * max(len(truth), len(found))
    for goal in ("Shipment", "restock"):
        assert [step.tool for step in registry.plan(goal).steps] == [step.tool for step in declared.plan(goal).steps]
    # Two shipments are too few to be sure that `tracking` is their key.
    assert [registry.plan(goal).confidence for goal in ("Order", "Shipment")] == ["INFERRED", "AMBIGUOUS"]

    store = registry._store.graph
    before = store.version()
    again = registry.infer()
    assert (again.added, again.removed, store.version()) == ([], [], before)


def test_only_the_derived_edges_of_a_changed_tool_are_replaced(films):
    write_bare(films, "cast", CAST)
    write_bare(films, "find", FIND)
    assert films.infer(dry_run=True).added
    assert not films.catalog.tools["cast"].requires
    films.infer()
    assert [step.tool for step in films.plan("Person").steps] == ["find", "cast"]
    stored = films.query("MATCH (:Tool)-[r:REQUIRES]->() RETURN r.confidence AS confidence, r.reason AS reason").rows
    assert stored == [{"confidence": "INFERRED", "reason": "$title identifies a :Film node by `title`"}]

    films.query("MATCH (t:Tool {name: 'cast'}) CREATE (t)-[:PRODUCES]->(:DataModel {name: 'Cast'})")
    report = films.infer()
    assert (report.added, [edge[:3] for edge in report.removed]) == ([], [("cast", "PRODUCES", "Person")])

    films.query("MATCH (t:Tool {name: 'find'}) SET t.cypher_query = 'MATCH (p:Person) RETURN p.name AS name'")
    report = films.infer()
    assert {edge.tool for edge in report.added + report.removed} == {"find"}
    assert films.catalog.tools["find"].produces == ("Person",)

    assert films.infer(clear=True).unchanged == []
    left = films.query("MATCH (:Tool)-[r]->(n) RETURN type(r) AS type, n.name AS name").rows
    assert left == [{"type": "PRODUCES", "name": "Cast"}]
    assert films.query("MATCH (n:Class) RETURN n").rows == []


def test_declared_edges_stay_as_they_are(embedded):
    embedded.load(SHOP)
    before = dict(embedded.catalog.definitions)
    assert {edge.type for edge in embedded.infer().added} == {"SIMILAR_TO"}
    assert embedded.catalog.definitions == before
    assert embedded.load(SHOP).updated == []


def test_the_datas_own_confidence_keeps_its_type(films):
    films.query("MATCH (a:Person {born: 1965}), (b:Person {born: 1967}) CREATE (a)-[:KNOWS {confidence: 0.5}]->(b)")
    write_bare(films, "cast", CAST)
    films.infer()
    assert {edge.confidence for edge in films.catalog.tools["cast"].derived} == {"INFERRED"}
    assert films.query("MATCH ()-[r:KNOWS]->() RETURN r.confidence * 2 AS twice").rows == [{"twice": 1.0}]
    assert films.infer().added == []


def test_substitutes_are_few_and_yield_the_same(open_registry):
    registry = open_registry(catalog=":memory:")
    weather = {"description": "The weather forecast for a city.", "endpoint": "weather", "produces": ["Forecast"]}
    define(
        registry,
        *(weather | {"name": f"weather_{number}"} for number in range(6)),
        weather | {"name": "weather_old", "deprecated": True},
        weather | {"name": "weather_map", "produces": ["Map"]},
        weather | {"name": "other", "description": "Tomorrow's tides at sea."},
    )
    registry.infer()
    similar = {name: tool.similar_to for name, tool in registry.catalog.tools.items() if tool.similar_to}
    assert {len(names) for names in similar.values()} == {3}
    assert {*similar, *sum(similar.values(), ())} == {f"weather_{number}" for number in range(6)}


def test_a_tool_over_another_relationship_is_only_a_guessed_substitute(embedded):
    embedded.query(FILMS)
    for name, query in (("cast", CAST), ("cast_2", CAST), ("cast_3", CAST.replace("ACTED_IN", "DIRECTED"))):
        write_bare(embedded, name, query)
    found = {edge.target: edge.confidence for edge in embedded.infer().added if edge[:2] == ("cast", "SIMILAR_TO")}
    assert found == {"cast_2": "INFERRED", "cast_3": "AMBIGUOUS"}


def test_tools_that_yield_nothing_are_no_substitutes_across_classes(open_registry):
    registry = open_registry(catalog=":memory:")
    get = {"description": "Get the details of one by its exact name.", "endpoint": "get"}
    define(registry, get | {"name": "get_clinic", "for_class": "Clinic"}, get | {"name": "get_pet", "for_class": "Pet"})
    assert registry.infer().added == []


# A query, what it requires and what it produces. A question mark stands for AMBIGUOUS.
QUERIES = [
    ("MATCH (f:Film {title: $t}) RETURN f", "Film", ""),
    ("MATCH (f:Film) WHERE $t = f.title RETURN f.budget AS budget", "Film", ""),
    ("MATCH (f:Film) WHERE toLower(f.title) = toLower(trim($t)) RETURN 1 AS one", "Film", ""),
    ("MATCH (f:Film) WHERE f.title IN $titles RETURN sum(f.budget) AS budget", "Film", ""),
    ("UNWIND $titles AS t MATCH (f:Film {title: t}) RETURN f.budget AS budget", "Film", ""),
    ("MATCH (f:Film) WHERE $t IS NULL OR f.title = $t RETURN f.title AS title", "", "Film"),
    ("MATCH (f:Film) WHERE f.title <> $t AND NOT f.title = $u RETURN f.title AS title", "", "Film"),
    ("MATCH (f:Film {genre: $genre, released: $year}) RETURN f.title AS title", "", "Film"),
    ("MATCH (f:Film) WHERE f.title STARTS WITH $t RETURN f.title AS title", "", "Film"),
    ("MATCH (f:Film)<-[:DIRECTED]-(p:Person) WHERE f.title CONTAINS $t RETURN p.name AS name", "Film?", "Person"),
    ("MATCH (f:Film) RETURN f.genre AS genre, count(f) AS films, size(collect(f.title)) AS titles", "", ""),
    ("MATCH (f:Film) RETURN f.title = 'Salt' AS is_salt ORDER BY f.title", "", ""),
    ("MATCH (f:Film) RETURN f.genre AS genre, collect(DISTINCT {title: f.title}) AS films", "", "Film"),
    ("MATCH (f:Film) WITH f.title AS t, f.budget AS b RETURN b", "", ""),
    ("MATCH (f:Film) WITH collect(f) AS all UNWIND all AS one RETURN one.title AS title", "", "Film"),
    ("MATCH (f:Film) RETURN f {.title, .budget} AS film", "", "Film"),
    ("MATCH (f:Film) RETURN f {.budget} AS film", "", ""),
    ("MATCH (f:Film) RETURN f {.*} AS film", "", "Film"),
    ("MATCH (f:Film)<-[:DIRECTED]-(:Person) RETURN *", "", "Film"),
    ("MATCH (:Person {name: $n})-[:DIRECTED]->(x) RETURN x.title AS title", "Person", "Film"),
    ("MATCH (:Person {name: $n})-[:FOLLOWS]->(p:Person) RETURN p.name AS name", "Person", "Person"),
    ("MATCH (f:Film {title: $t}) RETURN [(p:Person)-[:DIRECTED]->(f) | p.name] AS names", "Film", "Person"),
    ("MATCH (f:Film {title: $t}) RETURN size([(p:Person)-[:DIRECTED]->(f) | p.name]) AS n", "Film", ""),
    ("MATCH (f:Film {title: $t}) CALL { MATCH (p:Person) RETURN p.name AS name } RETURN name", "Film", "Person"),
    ("MATCH (n:Film) RETURN n.title AS x UNION MATCH (n:Person) RETURN n.born AS x", "", "Film"),
    ("MATCH (f:Film) RETURN 'MATCH (p:Person {name: $n}) RETURN p' AS text // RETURN f", "", ""),
    ("MATCH (p:Person {name: $n}) CREATE (p)-[:DIRECTED]->(f:Film {title: $t}) RETURN f.title AS t", "Person", "Film"),
    ("MATCH (:Studio {studio_id: $id})-[:OWNS]->(l:Lot) RETURN l.code AS code", "Studio?", "Lot?"),
]


@pytest.fixture(scope="module")
def inferred():
    with ToolRegistry() as registry:
        registry.query(FILMS)
        rows = [{"name": f"q{number}", "query": query} for number, (query, *_) in enumerate(QUERIES)]
        registry.query("UNWIND $r AS r CREATE (:Tool {name: r.name, cypher_query: r.query, writes: true})", {"r": rows})
        registry.infer()
        yield {tool.cypher_query: tool for tool in registry.catalog.tools.values()}


@pytest.mark.parametrize(("query", "requires", "produces"), QUERIES)
def test_what_a_query_requires_and_produces(inferred, query, requires, produces):
    tool = next(tool for text, tool in inferred.items() if text in (query, query.partition(" //")[0]))

    def derived(key):
        return " ".join(
            edge.target + "?" * (edge.confidence == "AMBIGUOUS") for edge in tool.derived if edge.key == key
        )

    assert (derived("requires"), derived("produces")) == (requires, produces)


def test_the_command(embedded_graph):
    with ToolRegistry(embedded_graph) as registry:
        registry.query(FILMS)
        write_bare(registry, "cast", CAST)
    shown = cli("infer", "--graph", embedded_graph, "--dry-run")
    assert "add\tcast\tREQUIRES\tFilm\tINFERRED" in shown.stdout
    assert len(json.loads(cli("infer", "--graph", embedded_graph, "--json").stdout)["added"]) == 3
    assert "3 removed" in cli("infer", "--graph", embedded_graph, "--clear").stderr
