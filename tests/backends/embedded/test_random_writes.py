"""Random writes on both engines: the embedded graph ends up as Neo4j's does, or the write is refused whole."""

import random

import pytest

from ontology_tools.backends import open_backend
from ontology_tools.backends.protocol import Changes
from ontology_tools.backends.values import Edge, Node, Temporal
from ontology_tools.errors import QueryError
from tests.backends.support import contents

VALUES = {
    "1": 1,
    "18262": 18262,
    "2.5": 2.5,
    "true": True,
    "'a'": "a",
    "'18262'": "18262",
    "'[b]'": "[b]",
    "'[]'": "[]",
    "null": None,
    "[]": [],
    "['a']": ["a"],
    "[1, 2]": [1, 2],
    "date('2020-01-01')": Temporal("date", "2020-01-01"),
    "duration('P1D')": Temporal("duration", "P1D"),
}
STATEMENTS = [
    "CREATE (:{L} {{id: {new}, {k}: {v}}})",
    "CREATE (:{L}:C {{id: {new}, {k}: $v, {j}: {w}}})",
    "UNWIND [{v}] AS x CREATE (:{L} {{id: {new}, {k}: x}})",
    "MERGE (n:{L} {{id: {a}}}) ON CREATE SET n.id = {new} SET n.{k} = {v}",
    "MATCH (n {{id: {a}}}) SET n.{k} = {v}, n.{j} = {w}",
    "MATCH (n {{id: {a}}}) SET n += {{{k}: {v}}}",
    "MATCH (n {{id: {a}}}) SET n = {{id: {a}, {k}: $v}}",
    "MATCH (n:{L}) SET n.{k} = n.{j}",
    "MATCH (n:{L}) SET n.{k} = $v REMOVE n.{j}",
    "MATCH (n {{id: {a}}}) REMOVE n.{k}, n:{L} SET n:C",
    "MATCH (n {{id: {a}}}) DETACH DELETE n",
    "MATCH (n {{id: {a}}}) DETACH DELETE n CREATE (:{L} {{id: {new}, {k}: {v}}})",
    "MATCH (n {{id: {a}}}) MATCH (m {{id: {b}}}) SET m.{k} = {v} DETACH DELETE n",
    "MATCH (n {{id: {a}}}) MATCH (m {{id: {b}}}) CREATE (n)-[:{T} {{id: {new}, {k}: {v}}}]->(m)",
    "MATCH (n {{id: {a}}}) CREATE (n)-[:{T} {{id: {new}, {k}: $v}}]->(:{L} {{id: -{new}, {j}: {w}}})",
    "MATCH ({{id: {a}}})-[r:{T}]->() SET r.{k} = {v} REMOVE r.{j}",
    "MATCH ({{id: {a}}})-[r]->(m) SET r.{k} = m.{j}",
    "MATCH (n {{id: {a}}})-[r:{T}]->(m) DELETE r SET m.{k} = {v}",
    "MATCH (n {{id: {a}}})-[r:{T}]->(m) DELETE r CREATE (m)-[:{T} {{id: {new}, {k}: {v}, {j}: n.id}}]->(n)",
    "MATCH (n {{id: {a}}}) CREATE (:{L} {{id: {new}, {k}: n.{j}, {j}: n.id}}) DETACH DELETE n",
    "MATCH (n {{id: {a}}}) WITH n, {v} AS x CREATE (m:{L} {{id: {new}}}) SET m.{k} = x, n.{j} = {w}",
    "UNWIND [{{id: {a}, {k}: {v}}}] AS row WITH row, row.id AS id MATCH (n {{id: id}}) SET n += row",
    "CREATE (n:{L} {{id: {new}, {k}: {v}}}) SET n.{j} = n.{k}",
]


def by_content(backend):
    """With `repr`, because 1, 1.0 and True are equal."""
    found = contents(backend)

    def describe(item):
        ends = [found[end].properties["id"] for end in (item.start, item.end)] if isinstance(item, Edge) else []
        return repr((getattr(item, "labels", None) or getattr(item, "type", ()), ends, sorted(item.properties.items())))

    return sorted(map(describe, found.values())), {item.properties["id"]: item for item in found.values()}


def random_write(chance, new, items):
    """Returns a description, and the write as a function of a transaction and that graph's own items."""
    nodes = [number for number, item in items.items() if isinstance(item, Node)]
    edges = sorted(items.keys() - nodes)
    a, b, c = chance.sample(sorted(nodes), 3)
    (k, j), label, kind = chance.sample("pqrstu", 2), chance.choice("AB"), chance.choice("RS")
    v, w = chance.choices(list(VALUES), k=2)
    if chance.random() < 0.7:
        query = chance.choice(STATEMENTS).format(L=label, T=kind, k=k, j=j, v=v, w=w, a=a, b=b, new=new)
        return (query, v), lambda transaction, _: transaction.run(query, {"v": VALUES[v]})
    parts = chance.sample(["delete_edges", "delete_nodes", "update_nodes", "create_nodes", "create_edges"], 3)
    values, labels = {k: VALUES[v], j: VALUES[w]}, tuple(chance.sample("ABC", chance.randrange(3)))

    def apply(transaction, own):
        changes = {
            "delete_edges": [own[number].id for number in edges[:1]],
            "delete_nodes": [own[c].id],
            "update_nodes": {own[a].id: values},
            "create_nodes": [Node("new", labels, {"id": new, **values})],
            "create_edges": [Edge("", kind, own[a].id, own[b].id, {"id": -new, **values})],
        }
        transaction.apply(Changes(**{part: changes[part] for part in parts}))

    return (parts, values, a, b, c), apply


def compare(embedded, neo4j, seed, steps):
    """Returns how many writes were accepted."""
    chance, accepted = random.Random(seed), 0
    for backend in (embedded, neo4j):
        backend.write("UNWIND range(1, 12) AS i CREATE (:A {id: i})-[:R {id: i + 20}]->(:B {id: i + 40})")
    ours, theirs = by_content(embedded), by_content(neo4j)
    for step in range(steps):
        description, write = random_write(chance, 100 + step, ours[1])
        try:
            with embedded.transaction() as transaction:
                write(transaction, ours[1])
        except QueryError:
            pass
        else:
            accepted += 1
            with neo4j.transaction() as transaction:
                write(transaction, theirs[1])
        ours, theirs = by_content(embedded), by_content(neo4j)
        assert ours[0] == theirs[0], description
    return accepted


@pytest.mark.parametrize("seed", range(2))
def test_a_write_is_stored_faithfully_or_refused(embedded, neo4j_graph, seed):
    neo4j = open_backend(neo4j_graph)
    assert compare(embedded, neo4j, seed, steps=40) >= 10
    neo4j.close()
