"""The ontology in the graph: loaded, checked, exported and generated like tools."""

import pytest

from ontology_tools import DefinitionError, diff
from ontology_tools.store import migrations
from tests.operations.graphs import backend_of, content
from tests.support.exports import write_exports
from tests.support.firm import DATA, asked, edited, set_up, write_ontology
from tests.support.tools import cli, define


def messages(findings):
    return "\n".join(f"{each.severity} {each.tool}: {each.message}" for each in findings)


def test_it_is_live_and_leaves_nothing_behind(registry, tmp_path):
    set_up(registry, tmp_path)
    version = backend_of(registry).version()
    assert registry.load(tmp_path / "firm").ontology == {}
    assert backend_of(registry).version() == version

    report = registry.load(
        write_ontology(tmp_path, edited("name: boss", "name: chief", "Who buys from us.", "A buyer."))
    )
    assert report.ontology == {"links added": 1, "links removed": 1}
    assert asked(registry, "Employee", "chief", where=["id = 2"]) == [("Ann Lée",)]
    assert registry.run("describe").rows[0]["description"] == "A buyer."

    with pytest.raises(DefinitionError, match="is empty"):
        registry.load(write_ontology(tmp_path, ""))
    registry.load(write_ontology(tmp_path, "tools: []"))
    assert registry.query("MATCH (n:Class|Role|Tool) RETURN n").rows == []


def test_only_a_catalog_that_needs_format_2_gets_it(registry, tmp_path):
    def formats():
        return [
            row["n"]
            for row in registry.query("MATCH (m:OntologyToolsMigration) RETURN m.ot_number AS n ORDER BY n").rows
        ]

    define(registry, {"name": "one", "cypher_query": "RETURN 1"}, classes={"Painter": ["Artist"]})
    assert (formats(), registry.migrate()) == ([1], [])
    registry.load(write_ontology(tmp_path))
    assert (formats(), migrations.pending(registry._store.stored())) == ([1, 2], [])


@pytest.mark.parametrize("name", ["out.yaml", "out.json", "folder"])
def test_an_export_is_the_same_ontology(open_registry, tmp_path, name):
    registry = set_up(open_registry(), tmp_path)
    define(registry, {"name": "few", "builtin": "ask", "request": {"from": "Product", "where": ["price < $most"]}})
    registry.export(tmp_path / name)
    assert not any(diff(registry, tmp_path / name).as_dict().values())


def test_a_class_has_one_author(open_registry, tmp_path):
    registry = set_up(open_registry(), tmp_path)
    (tmp_path / "other.yaml").write_text("classes: {Customer: {key: code}}")
    with pytest.raises(DefinitionError, match=r"defined in firm/ontology\.yaml already"):
        registry.load(tmp_path / "other.yaml")
    registry.query("MATCH (c:Class {name: 'Product'}) CREATE (c)-[:REQUIRES_PERMISSION]->(:Role {name: 'buyer'})")
    assert registry.for_caller().catalog.sight.classes == ["Employee"]
    with pytest.raises(DefinitionError, match="edited in the graph"):
        registry.load(write_ontology(tmp_path, edited("[price]", "[]")))
    assert [each.name for each in registry.load(tmp_path / "firm", replace=True).widened] == ["Product"]


def test_check_tells_what_the_data_has_gained_and_lost_and_what_cypher_shows(registry, tmp_path):
    set_up(registry, tmp_path, edited("roles: [sales]}\n", "roles: [manager]}\n"))
    assert registry.check() == []
    registry.query("MATCH (p:Product) SET p.colour = 'red' REMOVE p.price CREATE (p)-[:LIKED_BY]->(:Fan {id: 1})")
    registry.load(write_ontology(tmp_path, edited("sum(cost)", "sum(cots)")))
    define(
        registry,
        {"name": "wages", "cypher_query": "MATCH (e:Employee) RETURN e.wage"},
        {"name": "bosses", "roles": ["manager"], "cypher_query": "MATCH (:Employee)-[:UNDER]->(b) RETURN collect(b)"},
        {"name": "all", "roles": ["sales"], "cypher_query": "MATCH (c:Customer) RETURN c.name"},
        {"name": "fine", "cypher_query": "MATCH (e:Employee) RETURN e.first, count(e)"},
        {"name": "stale", "builtin": "ask", "request": {"from": "Product", "select": ["weight"]}},
        {
            "name": "pick",
            "parameters": {"c": {"enum": ["Oslo"]}},
            "roles": ["manager"],
            "cypher_query": "MATCH (c:Customer) WHERE c.city = $c RETURN 1",
        },
    )
    found = messages(registry.check())
    for line in (
        "note Product: Its data also has colour.",
        "warning Product: Its data has no 'price'.",
        "note Fan: The data has :Fan nodes",
        "error Line: Its measure 'margin' is closed to all. Line has no visible 'cots'. Did you mean 'cost'?",
        "warning wages: It reads Employee.wage, which the ontology keeps from callers without a role.",
        "warning bosses: It reads Employee.address",
        "warning all: It reads all of Customer, which the ontology keeps from sales.",
        "warning read_cypher: The role sales does not get it",
        "error stale: In `select`",
        'warning pick: The data has the `city` "São Paulo", which the `enum` of $c refuses.',
    ):
        assert line in found
    assert " fine:" not in found


def test_from_csv_files_to_an_answer(tmp_path):
    write_exports(tmp_path / "exports")
    for command in (
        ["import", "exports", "--draft", "import.yaml"],
        ["import", "import.yaml"],
        ["generate", "--ask", "--out", "tools"],
        ["load", "tools"],
        ["check"],
    ):
        done = cli(*command, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
    select = 'select=["order.customer", "sum(quantity * product.price) AS spent"]'
    answer = cli("run", "ask", "from=OrderDetail", select, "where=[\"order.customer = 'bon app'\"]", cwd=tmp_path)
    assert answer.stdout.splitlines()[:2] == ["order.customer|spent", "Bon app'|162.75"]


def test_a_draft_lists_each_property_and_is_never_rewritten(registry, tmp_path):
    registry.query(DATA)
    registry.query("MATCH (e:Employee) SET e.password = 'x', e.embedding = [0.5], e.`odd: #name` = 1")
    (file,) = registry.generate(tmp_path / "out", ask=True).written
    assert "password" not in file.read_text() and "embedding" not in file.read_text()
    registry.load(file)
    assert asked(registry, "Employee", "sum(`odd: #name`)", "count(customers)") == [(3, 3)]

    file.write_text(before := file.read_text().replace("wage", "").replace(", ,", ",").replace(", ]", "]"))
    registry.query("MATCH (p:Product) SET p.colour = 'red'")
    assert "Product: Its data also has colour" in " ".join(registry.generate(tmp_path / "out", ask=True).notes)
    assert file.read_text() == before


def test_generated_tools_follow_the_ontology(registry, tmp_path):
    set_up(registry, tmp_path, edited("Product: {", "Product: {roles: [sales], "))
    data = content(registry)
    report = registry.generate(tmp_path / "firm")
    assert content(registry) == data and "Customer, Order" in report.notes[0]
    registry.load(tmp_path / "firm")
    assert {name for tool in registry.tools() for name in tool.for_class} == {"Employee", "Product"}
    assert registry.tool("get_product").roles == ("sales",)
    assert registry.tool("employee_team").description.startswith("List the team (employees) of an employee")
    assert registry.run("get_employee", {"id": 1}).rows == [
        {"id": 1, "first": "Ann", "last": "Lée", "hired": "2020-01-06"}
    ]
    assert [each for each in registry.check() if each.tool != "read_cypher"] == []


def test_a_generated_search_takes_words_as_typed_and_a_page_says_if_more_follow(registry, tmp_path):
    registry.query(DATA)
    registry.query("CREATE (:Employee {id: 4, first: 'Łucja', last: 'Dvořák'})")
    registry.generate(tmp_path / "out")
    registry.load(tmp_path / "out")
    for text, ids in {"lee ANN": [1], "lucja  dvorak": [4], "Çy": [3], "ann ng": []}.items():
        assert [row["id"] for row in registry.run("search_employees", {"text": text}).rows] == ids
    pages = [registry.run("filter_employees", {"limit": 2, "offset": offset}) for offset in (0, 2)]
    assert [(len(page.rows), page.truncated) for page in pages] == [(2, True), (2, False)]


def test_rules_on_a_misspelt_label_close_the_real_one(registry, tmp_path):
    text = edited("links:", "  Dangerus: {parents: [Product], roles: [manager]}\nlinks:")
    set_up(registry, tmp_path, text)  # no label is like it yet
    assert any(each.tool == "Dangerus" and "no :Dangerus nodes" in each.message for each in registry.check())
    registry.query("MATCH (p:Product {sku: 'R'}) SET p:Dangerous")
    assert asked(registry.for_caller(), "Product", "sku") == [("L",), ("T",)]
    assert len(asked(registry.for_caller(["manager"]), "Product", "sku")) == 3
    with pytest.raises(DefinitionError, match="seem meant for :Dangerous"):
        registry.load(write_ontology(tmp_path, text.replace("Dangerus", "Dangeros")))


def test_check_minds_a_class_without_a_key_and_not_a_query_that_rules_a_closed_one_out(open_registry, tmp_path):
    classes = "  Rare: {parents: [Product], roles: [manager]}\n  Tall: {parents: [Product], properties: [height]}\n"
    registry = set_up(open_registry(), tmp_path, edited("links:", f"{classes}links:"))
    query = "MATCH (p:Product|Rare) WHERE p.price > 0 {} NOT p:Rare RETURN p.sku"
    define(registry, *({"name": word, "cypher_query": query.format(word)} for word in ("AND", "OR")))
    findings = registry.check()
    assert [each.tool for each in findings if "It reads Rare" in each.message] == ["OR"]
    assert [each.tool for each in findings if "Give it a `key`" in each.message] == ["Tall"]
