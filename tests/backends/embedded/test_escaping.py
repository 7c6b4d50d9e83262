"""Properties that are named like the engine's own columns, and the folder format that holds them."""

import json
from contextlib import closing
from pathlib import Path

import pytest

from ontology_tools.backends import open_backend
from ontology_tools.backends.protocol import Changes, Selection
from ontology_tools.backends.values import Edge, Node
from ontology_tools.errors import BackendError

graphforge = pytest.importorskip("graphforge")

NAMES = [
    *("created_at", "updated_at", "labels", "node_id", "node_uuid", "type_id", "type_ids", "edge_id", "edge_uuid"),
    *("src_id", "src_uuid", "dst_id", "dst_uuid", "rel_type", "rel_type_name", "ontology-tools:labels"),
]
PROPERTIES = {name: number for number, name in enumerate(NAMES)}


def format_of(folder):
    head = json.loads(Path(folder, "CURRENT").read_text())
    return head["format"], head["format_version"]


@pytest.mark.parametrize("in_bulk", [False, True])
def test_every_such_name_comes_back_as_it_was_given(embedded, in_bulk):
    with embedded.transaction() as transaction:
        if in_bulk:
            edge = Edge("", "R", "a", "a", PROPERTIES)
            transaction.apply(Changes(create_nodes=[Node("a", ("A",), PROPERTIES)], create_edges=[edge]))
        else:
            transaction.run("CREATE (a:A $all) CREATE (a)-[:R $all]->(a)", {"all": PROPERTIES})
    each = ", ".join(f".`{name}`" for name in NAMES)
    for pattern in ("(x)", "()-[x]->()"):
        (row,) = embedded.run(f"MATCH {pattern} RETURN x, properties(x) AS all, x {{{each}}} AS each, keys(x)").rows
        assert row["x"].properties == row["all"] == row["each"] == PROPERTIES
        assert sorted(row["keys(x)"]) == sorted(NAMES)
    (node,) = embedded.scan(Selection({"A": ("created_at",)}, ())).nodes.values()
    assert node.properties == PROPERTIES

    with embedded.transaction() as transaction:
        transaction.apply(Changes(update_nodes={node.id: {"created_at": None, "labels": "new"}}))
    assert embedded.run("MATCH (a) RETURN a.created_at AS c, a.labels AS l").rows == [{"c": None, "l": "new"}]


def test_a_folder_has_format_2_just_while_it_holds_an_escaped_name(embedded, embedded_graph):
    Path(embedded_graph).mkdir()
    graphforge.GraphForge(embedded_graph).execute("CREATE (:A {src_id: 1})-[:R {updated_at: 2, labels: 3}]->()")
    query = "MATCH (a:A)-[r]->() RETURN [a.src_id, r.updated_at, r.labels] AS old, a.updated_at AS new"
    embedded.write("MATCH (a:A) SET a.rel_type = 4")
    assert format_of(embedded_graph) == ("graphforge-project", 1)

    embedded.write("MATCH (a:A) SET a.updated_at = 5")
    embedded.write("CREATE (:B)")
    assert format_of(embedded_graph) == ("ontology-tools-graphforge", 2)
    with closing(open_backend(embedded_graph)) as other:
        assert other.run(query).rows == [{"old": [1, 2, 3], "new": 5}]
    with pytest.raises(graphforge.GraphForgeError):
        graphforge.GraphForge(embedded_graph)

    embedded.write("MATCH (a:A) REMOVE a.updated_at")
    assert format_of(embedded_graph) == ("graphforge-project", 1)
    assert embedded.run(query).rows == [{"old": [1, 2, 3], "new": None}]


def test_a_later_format_is_refused(embedded, embedded_graph):
    embedded.write("CREATE (:A {created_at: 1})")
    current = Path(embedded_graph, "CURRENT")
    current.write_text(current.read_text().replace('"format_version":2', '"format_version":3'))
    with pytest.raises(BackendError, match="Upgrade ontology-tools"):
        embedded.write("CREATE (:B)")
