"""A `Selection` or a batch of `Changes`, as the Cypher that Neo4j runs fastest."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from ontology_tools.backends.neo4j.values import plain_map
from ontology_tools.backends.protocol import Changes, Reader, Selection, Subgraph
from ontology_tools.backends.values import Edge, Node
from ontology_tools.errors import QueryError
from ontology_tools.syntax.tokens import quote_name

_BATCH = 10_000


def scan(fetch: Callable[[str, dict[str, Any]], list[Any]], selection: Selection) -> Subgraph:
    """`fetch` gives a query's raw records. Each part comes as one list: the driver is slow per record."""
    types_between: dict[tuple[str, str], list[str]] = defaultdict(list)
    for start, name, end in selection.links:
        types_between[_labelled(start), _labelled(end)].append(quote_name(name))
    links = " UNION ".join(
        f"MATCH ({start})-[r:{'|'.join(types)}]->({end}) RETURN r" for (start, end), types in types_between.items()
    )
    marked = "".join(
        f" UNION MATCH (n:{quote_name(label)})"
        f" WHERE {' OR '.join(f'n.{quote_name(mark)} IS NOT NULL' for mark in marks)} RETURN n"
        for label, marks in selection.marked.items()
    )
    by_id = "UNION UNWIND $ids AS id MATCH (n) WHERE elementId(n) = id RETURN n" if selection.ids else ""
    ((nodes, edges),) = fetch(
        f"CALL {{ {links or 'UNWIND [] AS r RETURN r'} }} WITH collect(r) AS rs"
        " CALL { WITH rs"
        f" CALL {{ WITH rs UNWIND rs AS r UNWIND [startNode(r), endNode(r)] AS n RETURN n {marked} {by_id} }}"
        " RETURN collect([elementId(n), labels(n), properties(n)]) AS nodes }"
        " RETURN nodes, [r IN rs |"
        " [elementId(r), type(r), elementId(startNode(r)), elementId(endNode(r)), properties(r)]]",
        {"ids": list(selection.ids)},
    )
    return Subgraph(
        {key: Node(key, tuple(sorted(labels)), plain_map(values)) for key, labels, values in nodes},
        {key: Edge(key, name, start, end, plain_map(values)) for key, name, start, end, values in edges},
    )


def apply(transaction: Reader, changes: Changes) -> dict[str, str]:
    def each(rows: list[Any], clauses: str) -> Iterator[Any]:
        for first in range(0, len(rows), _BATCH):
            batch = {"rows": rows[first : first + _BATCH]}
            yield from transaction.run(f"UNWIND $rows AS row {clauses}", batch).rows

    def for_all(rows: list[Any], clauses: str) -> int:
        return sum(row["done"] for row in each(rows, f"{clauses} RETURN count(*) AS done"))

    for_all(changes.delete_edges, "MATCH ()-[r]->() WHERE elementId(r) = row DELETE r")
    for_all(changes.delete_nodes, "MATCH (n) WHERE elementId(n) = row DETACH DELETE n")
    updates = list(changes.update_nodes.items())
    missed = len(updates) - for_all(updates, "MATCH (n) WHERE elementId(n) = row[0] SET n += row[1]")

    nodes: dict[str, list[Node]] = defaultdict(list)
    for node in changes.create_nodes:
        nodes["".join(map(_labelled, node.labels))].append(node)
    real: dict[str, str] = {}
    for labels, alike in nodes.items():
        create = f"CREATE (n{labels}) SET n = row[1] RETURN collect([row[0], elementId(n)]) AS ids"
        for made in each([[node.id, node.properties] for node in alike], create):
            real.update(made["ids"])

    edges: dict[str, list[Any]] = defaultdict(list)
    for edge in changes.create_edges:
        edges[edge.type].append([real.get(edge.start, edge.start), real.get(edge.end, edge.end), edge.properties])
    ends = "MATCH (a) WHERE elementId(a) = row[0] MATCH (b) WHERE elementId(b) = row[1]"
    for name, rows in edges.items():
        missed += len(rows) - for_all(rows, f"{ends} CREATE (a)-[r:{quote_name(name)}]->(b) SET r = row[2]")
    if missed:
        raise QueryError("A node that this write needs has just been deleted. Nothing was written; try again.")

    for_all(changes.delete_if_unlinked, "MATCH (n) WHERE elementId(n) = row AND NOT (n)--() DELETE n")
    return real


def _labelled(label: str | None) -> str:
    return "" if label is None else f":{quote_name(label)}"
