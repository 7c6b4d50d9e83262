"""Many files in one transaction, today and again tomorrow."""

import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from ontology_tools.errors import DefinitionError, ForbiddenError
from tests.operations.graphs import backend_of, content
from tests.support.exports import FILES, MANIFEST, write_exports, write_files
from tests.support.tools import cli, define

REVENUE = "MATCH (:Order)-[l:CONTAINS]->(p:Product) RETURN sum(l.quantity * p.price) AS revenue"
INDEXES = "SHOW RANGE INDEXES YIELD name, labelsOrTypes, properties, owningConstraint WHERE name STARTS WITH 'import'"


def values(registry, query):
    return [tuple(row.values()) for row in registry.query(query).rows]


def test_entries_stand_in_any_order_and_a_second_run_writes_nothing(registry, tmp_path):
    manifest = write_exports(tmp_path)
    report = registry.import_manifest(manifest)
    assert (report.added, report.links_added) == (13, 14)
    assert report.types["CONTAINS.quantity"] == "integer"
    assert values(registry, REVENUE) == [(279.0,)]
    assert values(registry, "MATCH (c:Customer) RETURN collect(c.region)") == [(["Sud"],)]

    version = backend_of(registry).version()
    again = registry.import_manifest(manifest, sync=True)
    assert (again.unchanged, again.links_added, again.links_removed, again.notes) == (13, 0, 0, [])
    assert backend_of(registry).version() == version


def test_what_the_files_no_longer_have_is_counted_and_then_synced(registry, tmp_path):
    registry.import_manifest(write_exports(tmp_path))
    registry.query("MATCH (p:Product {product_id: 1}) CREATE (p)-[:MADE_IN]->(:Country {name: 'India'})")
    orders = FILES["orders.csv"].replace("3,BONAP,2025-02-04\n", "")
    details = FILES["order_details.csv"].replace("3,3,7\n", "")
    manifest = write_exports(tmp_path, orders=orders, order_details=details)
    (note,) = registry.import_manifest(manifest).notes
    assert "1 node(s) and 2 relationship(s)" in note

    trial = registry.import_manifest(manifest, sync=True, dry_run=True)
    assert values(registry, REVENUE) == [(279.0,)]
    assert registry.import_manifest(manifest, sync=True) == trial
    assert (trial.removed, trial.links_removed) == (1, 2)
    assert values(registry, REVENUE) == [(116.25,)]
    assert values(registry, "MATCH (:Product)-[:MADE_IN]->(c) RETURN c.name") == [("India",)]


def random_exports(chance):
    """Rows come and go, links move, cells empty, and a column changes its type."""
    products = sorted(chance.sample(range(12), 9))
    orders = sorted(chance.sample(range(12), 9))
    prices = chance.choice([["1", "2", ""], ["1.5", "2"], ["free", "2"]])
    lines = {(chance.choice(orders), chance.choice(products)): chance.choice(["1", "2", ""]) for _ in range(20)}
    return {
        "products": "product_id,price\n" + "".join(f"{key},{chance.choice(prices)}\n" for key in products),
        "orders": "order_id,customer_id\n"
        + "".join(f"{key},{chance.choice(['ALFKI', 'BONAP', ''])}\n" for key in orders),
        "order_details": "order_id,product_id,quantity\n" + "".join(f"{a},{b},{n}\n" for (a, b), n in lines.items()),
    }


def test_sync_gives_the_graph_of_a_fresh_import(registry, open_registry, tmp_path):
    chance = random.Random(7)
    for _ in range(6):
        manifest = write_exports(tmp_path, **random_exports(chance))
        registry.import_manifest(manifest, sync=True)
        fresh = open_registry()
        fresh.import_manifest(manifest)
        assert content(registry) == content(fresh)


def test_sync_refuses_a_cut_off_export_and_spares_the_catalog(registry, tmp_path):
    define(registry, {"name": "one", "cypher_query": "RETURN 1 AS n"})
    write_files(tmp_path, {"all.csv": "name\nhammer\nsaw\nfile\n", "cut.csv": "name\nhammer\n"})
    registry.import_csv(tmp_path / "all.csv", label="Tool", key="name")
    with pytest.raises(DefinitionError, match=r"delete 2 of the 3 :Tool nodes.*--force"):
        registry.import_csv(tmp_path / "cut.csv", label="Tool", key="name", sync=True)
    assert registry.import_csv(tmp_path / "cut.csv", label="Tool", key="name", sync=True, force=True).removed == 2
    assert registry.run("one", {}).rows == [{"n": 1}]


def test_a_column_that_becomes_a_link_leaves_its_property_until_a_sync(registry, tmp_path):
    write_exports(tmp_path)
    file, options = tmp_path / "employees.csv", {"label": "Employee", "key": "employee_id"}
    registry.import_csv(file, **options)
    options["links"] = ["reports_to:REPORTS_TO:Employee.employee_id"]
    assert "the old property of that name stays" in registry.import_csv(file, **options).notes[0]
    registry.import_csv(file, **options, sync=True)
    assert values(registry, "MATCH (e:Employee)-[:REPORTS_TO]->() RETURN count(e), count(e.reports_to)") == [(2, 0)]


def test_the_faults_of_all_files_are_named_and_nothing_is_written(registry, tmp_path):
    customers = FILES["customers.csv"] + "DUMON,Du monde,,9\n"
    details = FILES["order_details.csv"] + "4,77,1\n"
    with pytest.raises(DefinitionError) as refusal:
        registry.import_manifest(write_exports(tmp_path, customers=customers, order_details=details))
    assert "customers.csv:5: \"9\" in column 'employee_id' links to nothing" in str(refusal.value)
    assert "order_details.csv:7: \"77\" in column 'product_id' links to nothing" in str(refusal.value)
    assert not content(registry)


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("label: Product", "lable: Product", r"import.yaml:8: .*'label'"),
        ("nodes:", "node:", r"import.yaml:4: .*'nodes'"),
        ("key: product_id}", "key: id}", r"products.csv:1: There is no column 'id'"),
        ("file: products.csv", "file: wares.csv", r"wares.csv"),
        ("[NULL]", "NULL, N/A", r"import.yaml:1: .*holds a comma"),
        ('"product_id:Product.product_id"', "Product", r"import.yaml:3: .*COLUMN:Label.key"),
        ("missing: [NULL]", "encoding: klingon", r"klingon"),
    ],
)
def test_a_fault_in_the_manifest_has_its_place(open_registry, tmp_path, old, new, problem):
    with pytest.raises(DefinitionError, match=problem):
        open_registry().import_manifest(write_exports(tmp_path, MANIFEST.replace(old, new)))


def test_an_edge_is_known_by_its_ends_and_its_key(registry, tmp_path):
    registry.import_manifest(write_exports(tmp_path))
    file = tmp_path / "ratings.csv"
    ends = {"relationship": "RATED", "from_": "who:Customer.customer_id", "to": "what:Product.product_id"}
    file.write_text("who,what,year,stars\nALFKI,1,2024,3\nALFKI,1,2025,5\n")
    with pytest.raises(DefinitionError, match="Line 2 has the same ends, but differs in 'year'"):
        registry.import_csv(file, **ends)
    assert registry.import_csv(file, **ends, key="year").links_added == 2
    file.write_text("who,what,year,stars\nALFKI,1,2024,\nALFKI,1,2025,5\n")
    assert registry.import_csv(file, **ends, key="year").links_updated == 1
    assert values(registry, "MATCH ()-[r:RATED]->() RETURN r.year, r.stars ORDER BY r.year") == [
        (2024, None),
        (2025, 5),
    ]


def test_a_key_of_several_columns_can_be_linked_to(registry, tmp_path):
    manifest = """
    nodes:
      - {file: seats.csv, label: Seat, key: [row, place]}
      - {file: tickets.csv, label: Ticket, key: id, links: ["r+p:FOR:Seat.row+place"]}
    """
    files = {"seats.csv": "row,place,price\nA,1,30\nA,2,20\nB,1,10\n", "tickets.csv": "id,r,p\n1,A,2\n2,B,1\n"}
    write_files(tmp_path, files | {"import.yaml": manifest})
    registry.import_manifest(tmp_path / "import.yaml")
    assert values(registry, "MATCH (t)-[:FOR]->(s) RETURN t.id, s.price ORDER BY t.id") == [(1, 20), (2, 10)]


def test_each_key_gets_an_index_or_a_constraint(open_registry, neo4j_graph, tmp_path):
    registry, manifest = open_registry(neo4j_graph), write_exports(tmp_path)
    assert ":Order(order_id) got an index." in registry.import_manifest(manifest).notes
    assert [row["owningConstraint"] for row in registry.query(INDEXES).rows] == [None] * 4
    assert ":Order(order_id) got a uniqueness constraint." in registry.import_manifest(manifest, unique=True).notes
    assert [bool(row["owningConstraint"]) for row in registry.query(INDEXES).rows] == [True] * 4


def test_without_the_right_to_index_it_goes_on(open_registry, neo4j_graph, tmp_path, monkeypatch):
    def forbid(*_):
        raise ForbiddenError("Schema operations are not allowed for user 'eve'.")

    registry = open_registry(neo4j_graph)
    monkeypatch.setattr(backend_of(registry), "write", forbid)  # the Community edition has no such user
    report = registry.import_manifest(write_exports(tmp_path))
    assert ":Order(order_id) did not get an index. Schema operations are not allowed for user 'eve'." in report.notes
    assert values(registry, REVENUE) == [(279.0,)]


def test_imports_at_once_take_turns(graph, open_registry, tmp_path):
    (tmp_path / "rows.csv").write_text("id\n" + "".join(f"{number}\n" for number in range(500)))
    registries = [open_registry(graph) for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        reports = pool.map(lambda each: each.import_csv(tmp_path / "rows.csv", label="Row", key="id"), registries)
        assert sorted(report.added for report in reports) == [0, 0, 0, 500]
    assert values(registries[0], "MATCH (n) RETURN count(n)") == [(500,)]


def test_the_commands(tmp_path):
    write_exports(tmp_path / "exports")
    assert "--draft import.yaml" in " ".join(cli("import", "exports", cwd=tmp_path).stderr.replace("│", "").split())
    assert cli("import", "exports", "--draft", "import.yaml", cwd=tmp_path).returncode == 0
    assert not (tmp_path / ".ontology-tools").exists()
    done = cli("import", "import.yaml", "--sync", "--json", cwd=tmp_path)
    assert json.loads(done.stdout).items() >= {"added": 13, "links_added": 14, "removed": 0}.items()

    (tmp_path / "likes.csv").write_bytes("who,what,why\nALFKI,1,thé\nBONAP,1,?\n".encode("cp1252"))
    ends = ["--from", "who:Customer.customer_id", "--to", "what:Product.product_id"]
    command = ["import", "likes.csv", "--relationship", "LIKES", *ends, "--missing", "?"]
    assert "--encoding cp1252" in cli(*command, cwd=tmp_path).stderr
    assert "Links: 2 added" in cli(*command, "--encoding", "cp1252", cwd=tmp_path).stderr
    reasons = cli("query", "MATCH ()-[l:LIKES]->() RETURN collect(l.why) AS why", "--json", cwd=tmp_path)
    assert json.loads(reasons.stdout)["rows"] == [{"why": ["thé"]}]
