"""Roles, closed properties and scopes, in each tool that reads through the ontology."""

import pytest

from ontology_tools import DefinitionError, ToolCallError
from ontology_tools.errors import StaleRolesError
from ontology_tools.store import refresh
from tests.support.firm import ONTOLOGY, asked, edited, set_up, write_ontology
from tests.support.tools import define

BY_NAME = "MATCH (c:Customer {code: $who}) RETURN c.city AS city"


def rep(registry, sub="3"):
    return registry.for_caller(["sales"], {"sub": sub})


def test_each_caller_gets_their_part(firm):
    assert [row["class"] for row in firm.for_caller().run("describe").rows] == ["Employee", "Product"]
    assert asked(rep(firm), "Product", "name", "lines.revenue", having=["lines"]) == [("Tent", 0.3)]
    assert asked(firm.for_caller(["manager"]), "Line", "margin") == [(-11.4,)]
    result = rep(firm).run("ask", {"from": "Line", "select": ["count(*)"]})
    assert result.notes == ("This covers only the Order records within the caller's scope.",)
    assert "statements" not in result.provenance
    for name in ("margin", "cost"):
        with pytest.raises(ToolCallError, match=f"Line has no '{name}'.* Its measures: revenue\\.$"):
            asked(rep(firm), "Line", name)


@pytest.mark.parametrize("sub", [None, "", "three", "03", True, ["3"]])
def test_a_scope_without_its_value_refuses(unchanging, sub):
    with pytest.raises(ToolCallError, match="'sub'"):
        asked(rep(unchanging, sub), "Customer", "count(*)")
    assert asked(rep(unchanging, sub), "Product", "count(*)") == [(3,)]


def test_a_node_obeys_its_ancestors_and_its_other_classes(registry, tmp_path):
    text = edited(
        "  Product:",
        "  Intern: {key: id, parents: [Employee], properties: {first2: {}, hired: {hidden: true}}}\n  Product:",
    )
    set_up(registry, tmp_path, text)
    registry.query("CREATE (:Intern {id: 4, first: 'Di', wage: 1, hired: date('2025-01-01')})")
    registry.query("CREATE (:Product:Customer {sku: 'S', name: 'Secret'})")
    anyone = registry.for_caller()
    assert asked(anyone, "Employee", "this", "hired", where=["id > 2"]) == [("Cy Ng", None), ("Di", None)]
    with pytest.raises(ToolCallError, match="Intern has no 'wage'"):
        asked(anyone, "Intern", "wage")
    assert asked(anyone, "Product", "count(*)") == asked(rep(registry), "Product", "count(*)") == [(3,)]


def test_read_cypher_is_never_open_and_never_narrowed(firm, graph, open_registry):
    def has_it(view):
        return "read_cypher" in [tool.name for tool in view.offered()]

    define(firm, {"name": "free", "builtin": "read_cypher"})
    assert [has_it(view) for view in (firm, firm.for_caller(["manager"]), rep(firm))] == [True, True, False]
    assert "free" not in firm.for_caller(["manager"]).catalog.tools
    assert not has_it(open_registry(graph, bind={"tenant": "org"}))
    result = firm.run("read_cypher", {"query": "MATCH (c:Customer)-[:PLACED_BY]->(o:Order) RETURN c.nme;"})
    assert "other direction" in result.text and "Did you mean 'name'?" in result.text
    for query in ("MATCH (n) DETACH DELETE n", "LOAD CSV FROM 'file:///x' AS row RETURN row", "RETURN 1; RETURN 2"):
        with pytest.raises(ToolCallError):
            firm.run("read_cypher", {"query": query})


def test_a_stored_request_is_compiled_for_each_caller(firm):
    request = {"from": "Customer", "where": ["$city IS NULL OR city IN $city"], "select": ["code"], "limit": "$most"}
    parameters = {"city": {"required": False}, "most": {"default": 5}}
    define(firm, {"name": "codes", "builtin": "ask", "request": request, "parameters": parameters, "cache_ttl": 600})
    assert [row["code"] for row in firm.run("codes", {"city": ["oslo", "sao paulo"], "most": 2}).rows] == [
        "ACME",
        "BOLT",
    ]
    assert [len(view.run("codes").rows) for view in (firm, rep(firm), rep(firm, 2), firm)] == [3, 2, 1, 3]
    assert "codes" not in firm.for_caller().catalog.tools


def test_match_gives_a_query_the_key_or_the_stored_text(graph, open_registry, tmp_path):
    firm = set_up(open_registry(graph, allow_writes=True), tmp_path)
    who = {"who": {"match": "Customer"}}
    define(
        firm,
        {"name": "city", "parameters": who, "cypher_query": BY_NAME},
        {
            "name": "flag",
            "parameters": who,
            "writes": True,
            "cypher_query": "MATCH (c:Customer {code: $who}) SET c.x = 1",
        },
        {"name": "echo", "parameters": {"city": {"match": "Customer.city"}}, "cypher_query": "RETURN $city AS city"},
    )
    assert firm.run("city", {"who": "sud"}).text == 'city: São Paulo\n"sud" was taken for the Customer "Acme Süd GmbH".'
    assert firm.run("echo", {"city": "SAO PAULO"}).rows == [{"city": "São Paulo"}]
    with pytest.raises(ToolCallError, match="No Customer is called"):
        firm.run("flag", {"who": "sud"})
    assert firm.run("flag", {"who": "acme sud gmbh"}).changes["properties_set"] == 1
    with pytest.raises(ToolCallError) as refusal:
        rep(firm, 2).run("city", {"who": "BOLT"})
    assert "Nut" not in str(refusal.value)


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("address: {hidden", "adress: {hidden", "ontology.yaml:3: .*closes 'adress'.*Did you mean 'address'"),
        ("{hidden: true}", "{hiden: true}", "Did you mean 'hidden'"),
        ("path: rep.id", "path: rpe.id", "names a link that does not exist"),
        ("path: rep.id", "path: rep", "ends in a link"),
        ("bind: sub, ", "", "needs a `path` and a `bind`"),
        ("  Line:", "  Lines:", "The rules of 'Lines'.* seem meant for it"),
        ("Product: {", "Product: {parents: [Custmer], ", "seems meant to be 'Customer'"),
        ("to: Product", "to: Prodct", "There is no class 'Prodct'"),
        ("name: boss", "name: first", "would be called 'first'"),
        ("wage: {roles", "last: {roles", "always visible"),
    ],
)
def test_a_faulty_ontology_is_refused(unchanging, tmp_path, old, new, problem):
    with pytest.raises(DefinitionError, match=problem):
        unchanging.load(write_ontology(tmp_path, edited(old, new)), dry_run=True)


def test_a_name_that_was_misspelt_before_there_was_data_still_closes(registry, tmp_path):
    registry.load(write_ontology(tmp_path, edited("address: {hidden", "adress: {hidden")))
    registry.query("CREATE (:Employee {id: 1, first: 'Ann', address: 'Elm St', desk: 7})")
    assert registry.for_caller().run("ask", {"from": "Employee"}).rows == [
        {"id": 1, "first": "Ann", "last": None, "desk": 7}
    ]
    assert any("Did you mean 'address'" in each.message for each in registry.check() if each.severity == "error")


@pytest.mark.parametrize(
    "edit",
    [
        "SET c.ot_scope = 'nonsense'",
        "SET c.scpoe = 'x', c.role = 'x'",
        "MATCH (c)-[r:REQUIRES_PERMISSION]->() DELETE r",
    ],
)
def test_a_bad_edit_in_the_graph_closes_the_class(firm, edit):
    firm.query(f"MATCH (c:Class {{name: 'Customer'}}) {edit}")
    with pytest.raises(ToolCallError, match="There is no class 'Customer'"):
        asked(rep(firm), "Customer", "count(*)")
    assert any("drifted" in finding.message for finding in firm.check("Customer"))


def test_the_catalog_is_no_data(registry, tmp_path):
    registry.query("CREATE (:Role {name: 'Hamlet'})")
    registry.load(write_ontology(tmp_path, edited("  Product:", "  Role: {key: name}\n  Product:", text=ONTOLOGY)))
    assert asked(registry, "Role", "name") == [("Hamlet",)]


def test_a_write_tool_cannot_touch_the_ontology(graph, open_registry, tmp_path):
    firm = set_up(open_registry(graph, allow_writes=True), tmp_path)
    for query in (
        "MATCH ()-[r:ONTOLOGY_LINK]->() DELETE r",
        "MATCH (c:Class) REMOVE c.ot_scope",
        "CREATE (:Class {name: 'X', ot_key: 'id'})",
    ):
        define(firm, {"name": "sly", "writes": True, "cypher_query": query})
        with pytest.raises(ToolCallError, match="catalog"):
            firm.run("sly")


def test_rules_that_cannot_be_confirmed_refuse(unchanging, monkeypatch):
    monkeypatch.setattr(refresh, "TRUST_STALE_ROLES_FOR", -1)
    with pytest.raises(StaleRolesError):
        asked(rep(unchanging), "Product", "count(*)")
