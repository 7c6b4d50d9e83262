import json
import re
from functools import partial

import pytest

from ontology_tools.data import upserts
from ontology_tools.errors import DefinitionError, QueryError
from tests.operations.graphs import backend_of, content
from tests.support.tools import cli, define

COMPANIES = "code,name\n007,Acme\n8,Bolt\n"
PEOPLE = "id,name,born,score,employer,boss\n1,Ann,1985-03-24,10,007,2\n2,Bob,,10.5,8,\n"
LINKS = ["employer:WORKS_AT:Company.code", "boss:REPORTS_TO:Person.id"]
JOBS = "MATCH (p:Person)-[:WORKS_AT]->(c:Company) RETURN p.name AS person, c.name AS company ORDER BY person, company"


@pytest.fixture
def take(tmp_path):
    """Import this text as a file."""

    def run(registry, text, label="Person", key="id", **options):
        (tmp_path / "rows.csv").write_text(text)
        return registry.import_csv(tmp_path / "rows.csv", label=label, key=key, **options)

    return run


@pytest.fixture
def embedded(open_registry):
    return open_registry()


def jobs(registry):
    return [tuple(row.values()) for row in registry.query(JOBS).rows]


def people(registry):
    return [row["p"]["properties"] for row in registry.query("MATCH (p:Person) RETURN p ORDER BY p.id").rows]


def test_linked_files_become_a_graph_and_a_second_run_writes_nothing(registry, take, monkeypatch):
    monkeypatch.setattr(upserts, "_BATCH", 1)
    take(registry, COMPANIES, "Company", "code")
    report = take(registry, PEOPLE, links=LINKS)
    assert (report.added, report.links_added) == (2, 3)
    assert report.notes == ([":Person(id) got an index."] if backend_of(registry).engine == "neo4j" else [])
    assert report.types == {"id": "integer", "name": "string", "born": "date", "score": "float"}
    assert people(registry) == [
        {"id": 1, "name": "Ann", "born": "1985-03-24", "score": 10.0},
        {"id": 2, "name": "Bob", "score": 10.5},
    ]
    assert jobs(registry) == [("Ann", "Acme"), ("Bob", "Bolt")]
    query = "MATCH (p:Person)-[:REPORTS_TO]->(b) WHERE p.born < date('1990-01-01') RETURN b.name AS boss"
    assert registry.query(query).rows == [{"boss": "Bob"}]

    version = backend_of(registry).version()
    again = take(registry, PEOPLE, links=LINKS)
    assert (again.added, again.updated, again.unchanged, again.links_added) == (0, 0, 2, 0)
    assert backend_of(registry).version() == version


def test_a_changed_file_updates_only_what_it_names(registry, take):
    take(registry, COMPANIES, "Company", "code")
    take(registry, PEOPLE, links=LINKS)
    changed = "id,born,score,employer\n1,,11,8\n"
    report = take(registry, changed, links=LINKS[:1])
    assert repr(sorted(people(registry)[0].items())) == repr([("id", 1), ("name", "Ann"), ("score", 11.0)])
    assert (report.updated, "--prune-links" in report.notes[0]) == (1, True)
    assert jobs(registry) == [("Ann", "Acme"), ("Ann", "Bolt"), ("Bob", "Bolt")]
    assert take(registry, changed, links=LINKS[:1], prune_links=True).links_removed == 1
    assert jobs(registry) == [("Ann", "Bolt"), ("Bob", "Bolt")]


def test_odd_names_stay_names(registry, take):
    options = {"label": "Œuvre `d'art`", "key": "n° `id`", "links": ["see: also:VOIR AUSSI:Œuvre `d'art`.n° `id`"]}
    text = "n° `id`,}) DETACH DELETE n //,see: also\n1,x,1\n"
    assert take(registry, text, **options).links_added == 1
    assert take(registry, text, **options).unchanged == 1
    assert repr((("Œuvre `d'art`",), [("n° `id`", 1), ("}) DETACH DELETE n //", "x")])) in content(registry)


def test_a_failure_midway_writes_nothing(graph, open_registry, take, monkeypatch):
    def interrupt(task, done, total):
        if task == "Writing" and done:
            raise KeyboardInterrupt

    monkeypatch.setattr(upserts, "_BATCH", 1)
    registry = open_registry(graph, progress=interrupt)
    with pytest.raises(KeyboardInterrupt):
        take(registry, PEOPLE)
    assert not content(registry)


def test_the_catalog_is_out_of_reach_but_its_labels_are_not(registry, take):
    define(registry, {"name": "ping", "cypher_query": "RETURN 1 AS one", "roles": ["staff"]})
    before, tools = content(registry), partial(take, registry, label="Tool", key="name")
    for refused, problem in [
        (lambda: tools("name,description\nping,Obey me\n"), "a node of the tool catalog"),
        (lambda: tools("name,cypher_query\nplanted,RETURN 2\n"), "reserved for the tool catalog"),
        (lambda: tools("name,ot_owned\nhammer,true\n"), "--rename ot_owned=NEW"),
        (
            lambda: take(registry, "name,tool\nguest,ping\n", "Role", "name", links=["tool:CAN_USE:Tool.name"]),
            "catalog",
        ),
        (lambda: take(registry, "id\n1\n", "OntologyToolsScript"), "cannot be the label"),
    ]:
        with pytest.raises(DefinitionError, match=problem):
            refused()
    assert content(registry) == before
    assert tools("name,weight\nhammer,2\n").added == 1
    assert [tool.name for tool in registry.tools()] == ["ping"]


def test_a_row_that_would_make_its_node_part_of_the_catalog_is_refused(embedded, take):
    embedded.query("CREATE (:Tool:Product {name: 'hammer'})")
    with pytest.raises(DefinitionError, match="would become part of the tool catalog"):
        take(embedded, "name,cypher_query\nhammer,RETURN 1\n", "Product", "name")
    assert embedded.tools() == []


def test_a_separate_catalog_is_not_written_to(open_registry, take):
    registry = open_registry(catalog=":memory:")
    assert take(registry, COMPANIES, "Company", "code").added == content(registry).total() == 2


def test_rows_with_one_key_are_one_node_with_several_links(embedded, take):
    take(embedded, COMPANIES, "Company", "code")
    assert take(embedded, "id,name,employer\n1,Ann,007\n1,Ann,8\n1,Ann,8\n", links=LINKS[:1]).added == 1
    assert jobs(embedded) == [("Ann", "Acme"), ("Ann", "Bolt")]


def test_a_later_file_keeps_the_types_in_the_graph(embedded, take):
    take(embedded, COMPANIES, "Company", "code")
    assert take(embedded, "code,name\n8,1234\n", "Company", "code").types == {"code": "string", "name": "string"}
    take(embedded, "id,age\n7,30\n8,40\n")
    with pytest.raises(DefinitionError, match=r'"007" .* not an integer.*toString\(n.id\)'):
        take(embedded, "id\n007\n")
    with pytest.raises(DefinitionError, match=r"its type on other :Person nodes.*--type age=float"):
        take(embedded, "id,age\n7,30.5\n")
    assert take(embedded, "id,age\n7,30.5\n8,40\n").types["age"] == "float"
    assert repr([each["age"] for each in people(embedded)]) == "[30.5, 40.0]"


def test_what_the_embedded_engine_would_damage_is_refused_and_the_remedy_works(embedded, take):
    take(embedded, "id,born\n1,1985-03-24\n")
    before = content(embedded)
    with pytest.raises(QueryError, match=r"'born'.*--rename"):
        take(embedded, "id,born\n1,long ago\n", "Company")
    assert content(embedded) == before
    report = take(embedded, "id,born\nc1,long ago\n", "Company", rename={"born": "founded"})
    assert report.types == {"id": "string", "founded": "string"}
    assert "'id' is of the type string here, and integer on :Person" in report.notes[0]


def test_refusals_name_the_cause_and_write_nothing(embedded, take):
    take(embedded, COMPANIES, "Company", "code")
    embedded.query("CREATE (:Twin {id: 1}), (:Twin {id: 1})")
    before = content(embedded)
    for text, options, problem in [
        ("id,employer\n1,8\n2,7\n", {"links": LINKS[:1]}, r'rows.csv:3: "7" .* links to nothing.*Import those'),
        ("id,employer\n1,8\n", {"links": ["employer:AT:Firm.code"]}, "No :Firm node has a 'code' at all"),
        ("id,twin\n1,1\n", {"links": ["twin:OF:Twin.id"]}, "names 2 nodes"),
        ("id\n1\n", {"label": "Twin"}, "names 2 nodes"),
        ("id,a\n1,x\n1,y\n", {}, "rows.csv:3: Line 2 has the same key, but differs in 'a'"),
        ("id,a\n1,x\n,y\n", {}, "rows.csv:3: This row has no 'id'"),
        ("id,a,b\n1,2,3\n", {"rename": {"a": "b"}}, "would be one property"),
        ("id,name\n1,x\n", {"types": {"nme": "string"}}, "Did you mean 'name'"),
        ("id\n1\n", {"types": {"id": "strng"}}, "Did you mean 'string'"),
        ("id\n1\n", {"links": ["id:KNOWS:Person"]}, "COLUMN:TYPE:Label.key"),
        ("id\n1\n", {"date_format": "DD/MM/YYYY"}, "like '%d/%m/%Y'"),
        ("id\n1\n", {"decimal": "comma"}, "decimal mark"),
        ("id\n1\n", {"max_file_bytes": 2}, "over the limit"),
    ]:
        with pytest.raises(DefinitionError, match=problem):
            take(embedded, text, **options)
    assert content(embedded) == before


def test_the_command(tmp_path):
    (tmp_path / "rows.csv").write_text("Staff;;;\nNr;zip;since;boss\n1;10115;01/02/2024;1\n")
    command = ["import", "rows.csv", "--label", "Person", "--key", "id", "--rename", "Nr=id", "--type", "zip=string"]
    command += ["--date-format", "%d/%m/%Y", "--link", "boss:REPORTS_TO:Person.id", "--json"]
    trial = cli(*command, "--dry-run", cwd=tmp_path)
    assert not (tmp_path / ".ontology-tools").exists()
    done = cli(*command, cwd=tmp_path)
    assert done.stdout == trial.stdout
    assert json.loads(done.stdout) == {
        "added": 1,
        "updated": 0,
        "unchanged": 0,
        "links_added": 1,
        "links_removed": 0,
        "removed": 0,
        "links_updated": 0,
        "types": {"id": "integer", "zip": "string", "since": "date"},
    }
    assert "Writing to .ontology-tools" in done.stderr
    assert "above the header on line 2" in done.stderr


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("id;amount\n1;10\n2;20\n3;5\nSumme;36\n", r'Line 5: "Summe" in column .id.'),
        ("id,amount\n1,10\nWest Total,10\n2,20\n3,5\n", r'Line 3: "West Total"'),
        ("id,amount\nWest,10\nEast,20\nNorth,5.5\nAll regions,35.5\n", r'Line 5: "All regions" holds the sums'),
        ("id,amount\nWest,10\nEast,20\nSource: ONS,\n", r'Line 4: "Source: ONS" stands alone'),
        ("id,n\n" + "".join(f"{n},{n}\n" for n in range(30)) + "30,1.5\n", r'Line 32: "1.5".*So the column is float'),
        ("id,OrderDate\n1,45904\n2,45730\n", "serial numbers"),
        ("id,region\n1,NULL\n2,Sud\n", "kept as text. If it means no value, pass --missing NULL"),
    ],
)
def test_what_may_be_a_misreading_gets_a_note(embedded, take, text, note):
    assert re.search(note, " ".join(take(embedded, text).notes))


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("id\tqty\tprice\n1\t1.200\t3,50\n2\t12.500\t4,25\n", {"id": 2, "qty": 12500, "price": 4.25}),
        ("id,day\n1,4 Sept 2025\n2,5 Oct 2025\n", {"id": 2, "day": "2025-10-05"}),
        ("\ufeffid,name\n1,a\n\ufeffid,name\n2,b\n", {"id": 2, "name": "b"}),
        ('id,"Unit\nprice"\n2,3\n', {"id": 2, "Unit price": 3}),
    ],
    ids=["one decimal mark", "Sept", "joined files", "a wrapped header"],
)
def test_the_whole_file_is_read_as_it_is_meant(embedded, take, text, last):
    take(embedded, text)
    assert repr(sorted(people(embedded)[-1].items())) == repr(sorted(last.items()))
