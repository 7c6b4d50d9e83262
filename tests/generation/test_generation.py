import json
import re

import pytest

from ontology_tools.backends.protocol import Changes
from ontology_tools.backends.values import Edge, Node
from ontology_tools.data.survey import SAMPLE_SIZE
from ontology_tools.errors import DefinitionError, ToolCallError
from tests.support.films import FILMS
from tests.support.tools import cli, define


def generate_and_load(registry, out, **options):
    report = registry.generate(out, **options)
    assert registry.load(out).notes == []
    assert registry.check(portable=True) == []
    return report


def column(registry, tool, key, **arguments):
    return [row[key] for row in registry.run(tool, arguments).rows]


def text_in(folder):
    return "".join(path.read_text(encoding="utf-8") for path in sorted(folder.iterdir()))


def create(registry, nodes, edges=()):
    with registry._store.data.transaction() as transaction:
        transaction.apply(Changes(create_nodes=nodes, create_edges=list(edges)))


def test_from_data_to_working_tools(films, out):
    generate_and_load(films, out)
    assert films.analyze().gaps == []
    assert all(tool.tests and tool.for_class for tool in films.tools())
    for request, name in {
        "who directed The Long Heist": "people_that_directed_film",
        "which movies did Cy act in?": "films_that_person_acted_in",
        "the actors of Salt": "people_that_acted_in_film",
        "how many films are there?": "count_films",
        "crime films released after 2000": "filter_films",
    }.items():
        assert name in [match.name for match in films.search(request, k=3)]
    assert column(films, "people_that_directed_film", "name", title="The Long Heist") == ["Ada Example", "Bo Example"]
    assert column(films, "films_that_person_acted_in", "part", name="Cy Sample") == ["Captain", "Driver"]
    assert column(films, "people_that_person_follows", "name", name="Di Sample") == ["Cy Sample"]
    assert column(films, "people_that_follow_person", "name", name="Di Sample") == []
    assert column(films, "search_films", "title", text="HEIST", limit=1) == ["Second Heist"]
    assert column(films, "filter_films", "title", genre="crime", opened_from="2000-01-01") == ["Second Heist"]
    assert column(films, "count_films", "total", max_budget=2) == [2]
    assert column(films, "count_people", "total") == [4]
    assert column(films, "get_film", "opened", title="Salt") == ["2012-01-15"]
    for arguments, problem in (({"genre": "western"}, '"crime", "drama"'), ({"limit": 101}, "at most 100")):
        with pytest.raises(ToolCallError, match=problem):
            films.run("filter_films", arguments)
    assert films.generate(out).written == []


ODD = ["Café Owner", "we`ird", "Order", "order", "商品", "x) DETACH DELETE (n", "2" + "long" * 20]


def test_odd_names_stay_names(registry, out):
    values = {"na`me": 'it\'s: #1 "é"\n\t{}', "prix €": 3, "limit": "007", "$x": True, "n": 1.5}
    nodes = [Node(str(number), (label,), values) for number, label in enumerate(ODD)]
    create(registry, nodes, [Edge("", "SERVES `À` LA", "0", "1", {"how much": 2, "n": 2.5})])
    report = generate_and_load(registry, out)
    assert (report.notes, len(report.written)) == ([], len(ODD))
    assert [gap for gap in registry.analyze().gaps if gap.kind.startswith("unreached")] == []
    assert registry.run("filter_cafe_owners", {"min_prix": 3}).rows == [values]


def test_a_label_cannot_start_a_tool_of_its_own(neo4j_graph, open_registry, out):
    registry = open_registry(neo4j_graph)
    create(registry, [Node("1", ("a\n// tool: b\nRETURN 1;",), {"size": 1.5})])
    report = registry.generate(out)
    assert registry.load(out).added == sorted(report.tools)
    assert registry.check() == []


def test_an_enum_holds_every_value_and_not_only_the_sampled_ones(registry, out):
    def item(number):
        rare = number == 3 * SAMPLE_SIZE // 2
        return {"id": number, "state": "rare" if rare else "usual", "town": f"t{max(0, number - SAMPLE_SIZE)}"}

    create(registry, [Node(str(number), ("Item",), item(number)) for number in range(2 * SAMPLE_SIZE)])
    generate_and_load(registry, out)
    assert {each.name: each.enum for each in registry.tool("count_items").parameters} == {"state": ("rare", "usual")}


def test_embeddings_secrets_and_catalog_nodes_are_left_out(registry, out):
    hammer = {
        "name": "hammer",
        "password_hash": "x",
        "pwd": "x",
        "token": "x",
        "v": [0.5] * 200,
        "text_embedding": [0.5, 1.5],
        "sizes": [1, 2],
    }
    create(registry, [Node("1", ("Tool",), hammer)])
    define(registry, {"name": "hidden", "cypher_query": "RETURN 1 AS one", "roles": ["admin"], "domain": "d"})
    report = registry.generate(out)
    assert [path.name for path in report.written] == ["tool.cypher"]
    assert "password_hash" in report.notes[0]
    registry.load(out)
    registry.query("CREATE (:Tool {name: 'by_hand', description: 'd', cypher_query: 'RETURN 2 AS two'})")
    assert registry.check() == []
    assert registry.run("list_tools").rows == [{"name": "hammer", "sizes": [1, 2]}]


def test_a_label_that_hand_written_catalog_nodes_share_is_left_out(embedded, out):
    embedded.query("CREATE (:Role {name: 'Hamlet'}), (:Play {title: 'Hamlet'})")
    embedded.query("CREATE (:Tool {name: 't', cypher_query: 'RETURN 1'})-[:REQUIRES_PERMISSION]->(:Role {name: 'a'})")
    report = embedded.generate(out)
    assert [path.name for path in report.written] == ["play.cypher"]
    assert "--catalog" in report.notes[0]


def test_nodes_with_no_key_or_no_properties_are_still_reached(registry, out):
    registry.query("CREATE (:Dot)-[:NEAR]->(:Dot), (:Reading {level: 1.5})-[:OF]->(:Gauge {on: true})")
    generate_and_load(registry, out)
    assert [gap for gap in registry.analyze().gaps if gap.kind.startswith("unreached")] == []


def test_scope_holds_every_node_and_copies_no_value(registry, out):
    registry.query("""
        CREATE (a:Client {org: 'acme', name: 'Same'}), (b:Client {org: 'bolt', name: 'Same'}),
          (:Country {name: 'Peru'}),
          (a)-[:GOT]->(:Bill {org: 'acme', code: 'A-1', state: 'unpaid', total: 4711}),
          (a)-[:GOT]->(:Bill {org: 'bolt', code: 'B-1', state: 'unpaid', total: 4712}),
          (a)-[:GOT {org: 'bolt'}]->(:Bill {org: 'acme', code: 'A-2', state: 'void', total: 4714}),
          (b)-[:GOT]->(:Bill {org: 'bolt', code: 'B-2', state: 'unpaid', total: 4713})
    """)
    report = generate_and_load(registry, out, scope="org")
    assert ":Country" in report.notes[0]
    assert not re.search(r"acme|bolt|Same|Peru|[AB]-\d|unpaid|471\d\b|enum", text_in(out))
    for tool in registry.tools():
        assert all(f"{node}.org = $org" in tool.cypher_query for node in re.findall(r"\((\w*):", tool.cypher_query))
        assert "org" not in registry.input_schema(tool)["properties"]
    acme = registry.for_caller(context={"org": "acme"})
    assert column(acme, "bills_that_client_got", "code", name="Same") == ["A-1"]
    assert column(acme, "clients_that_got_bill", "name", code="B-1") == []
    assert column(acme, "search_bills", "code", text="unpaid") == ["A-1"]
    assert column(acme, "count_bills", "total") == [2]
    with pytest.raises(ToolCallError):
        registry.for_caller().run("count_bills")
    with pytest.raises(DefinitionError, match="Did you mean 'org'"):
        registry.generate(out, scope="orgs")


def test_scoping_a_folder_leaves_nothing_unscoped(embedded, out, tmp_path):
    embedded.query("CREATE (:Client {org: 'acme', name: 'A'}), (:Country {name: 'Peru'})")
    client, country = embedded.generate(out).written
    embedded.load(out)
    country.write_text((original := country.read_text()) + "\n")
    with pytest.raises(DefinitionError, match=r"does not limit: .*country"):
        embedded.generate(out, scope="org")
    assert "$org" not in client.read_text()
    country.write_text(original)
    assert embedded.generate(out, scope="org").removed == [country]
    embedded.load(out, prune=True)
    assert all("$org" in tool.cypher_query for tool in embedded.tools())
    elsewhere = embedded.generate(tmp_path / "other", scope="org")
    assert elsewhere.taken_over == elsewhere.tools


def test_the_key_is_really_unique_or_the_one_given(registry, out):
    people = [{"Badge": number, "Name": f"n{min(number, SAMPLE_SIZE + 5)}"} for number in range(SAMPLE_SIZE + 10)]
    cars = [{"Plate": f"AB{number}", "Model": model, "Zip code": f"0{number}"} for number, model in enumerate("xy")]
    rows = [("Staff", people), ("Car", cars), ("Twin", [{"name": "Ann"}] * 2)]
    create(registry, [Node(f"{label}{n}", (label,), row) for label, each in rows for n, row in enumerate(each)])
    report = registry.generate(out)
    assert report.keys == {"Car": "Plate", "Staff": "Badge", "Twin": "name"}
    assert ["--key Twin=PROPERTY" in note for note in report.notes] == [True]
    assert registry.generate(out, keys={"Car": "Model"}).keys["Car"] == "Model"
    for keys, meant in (({"Car": "Modl"}, "Model"), ({"Cars": "Model"}, "Car")):
        with pytest.raises(DefinitionError, match=f"Did you mean '{meant}'"):
            registry.generate(out, keys=keys)


def test_pages_and_ranges_of_time_lose_no_row(registry, out):
    registry.query("""
        CREATE (:Visit {id: 1, seen: localdatetime('2024-03-31T15:00:00')})-[:HELD_AT]->(:Ward {name: 'w'}),
          (:Visit {id: 2, seen: localdatetime('2024-04-01T00:00:00')})
    """)
    generate_and_load(registry, out)
    assert column(registry, "filter_visits", "id", seen_from="2024-03-31", seen_before="2024-04-01") == [1]
    assert column(registry, "filter_visits", "id", limit=1, offset=1) == [2]
    assert "`offset`" in registry.tool("filter_visits").description
    assert [step.tool for step in registry.plan("Ward").steps] == ["search_wards"]


def test_include_and_exclude(embedded, tmp_path):
    embedded.query(FILMS)

    def generated(name, **options):
        embedded.generate(tmp_path / name, **options)
        return set(re.findall(r":(Film|Person|DIRECTED|ACTED_IN|FOLLOWS)|\.(born)", text_in(tmp_path / name)))

    def names(name, **options):
        return {label or key for label, key in generated(name, **options)}

    assert names("a", include="Person") == {"Person", "FOLLOWS", "born"}
    assert names("b", include=["DIR*"], exclude=["*.born"]) == {"Person", "Film", "DIRECTED"}
    assert names("c", exclude=["Person"]) == {"Film"}
    for options, problem in (
        ({"exclude": ["Persn"]}, "Did you mean 'Person'"),
        ({"exclude": ["Person.borne"]}, "Did you mean 'Person.born'"),
        ({"include": ["Film,Person"]}, "Repeat the option"),
        ({"exclude": ["*"]}, "nothing to write tools for"),
        ({"scope": ""}, "--scope is empty"),
    ):
        with pytest.raises(DefinitionError, match=problem):
            embedded.generate(tmp_path / "refused", **options)
    assert not (tmp_path / "refused").exists()


def test_an_edited_file_is_never_overwritten(embedded, out):
    embedded.query(FILMS)
    film, person = embedded.generate(out).written
    film.write_text(edited := film.read_text().replace("Find films", "Look for films"))
    person.write_bytes(person.read_bytes().replace(b"\n", b"\r\n"))
    (own := out / "studio.cypher").write_text("// mine\n")
    embedded.query("CREATE (:Studio {name: 's'}), (:Person {name: 'Ed', height: 2}), (:Film {title: 'N', minutes: 9})")
    report = embedded.generate(out)
    assert (report.written, report.kept) == ([person], [film, own])
    assert (film.read_text(), own.read_text()) == (edited, "// mine\n")
    assert embedded.generate(out, include=["Film"]).stale == [person]
    with pytest.raises(DefinitionError, match="Choose another --out"):
        embedded.generate(own)


def test_a_name_that_another_tool_holds_is_avoided(embedded, out):
    embedded.query(FILMS)
    define(embedded, {"name": "get_film", "cypher_query": "RETURN 1 AS one"})
    assert "get_film_2" in generate_and_load(embedded, out).tools
    assert embedded.generate(out).written == []


def test_from_two_csv_files_with_no_cypher_typed(graph, tmp_path):
    (tmp_path / "teams.csv").write_text("team_id,name\n1,Reds\n2,Blues\n")
    (tmp_path / "players.csv").write_text("name,goals,team\nAda,3,1\nBo,5,2\nCy,0,1\n")

    def run(*arguments):
        done = cli(*arguments, "--graph", graph, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return done.stdout

    run("import", "teams.csv", "--label", "Team", "--key", "team_id")
    run("import", "players.csv", "--label", "Player", "--key", "name", "--link", "team:PLAYS_FOR:Team.team_id")
    assert "players_that_play_for_team" in json.loads(run("generate", "--out", "tools", "--json"))["tools"]
    run("load", "tools")
    rows = json.loads(run("run", "players_that_play_for_team", "team_id=1", "--json"))["rows"]
    assert [row["name"] for row in rows] == ["Ada", "Cy"]
