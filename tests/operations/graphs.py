"""Whole graphs, written and compared without the code under test."""

from collections import Counter

from ontology_tools.backends.protocol import Changes, Selection


def backend_of(registry):
    return registry._store.data


def put(registry, nodes, edges=()):
    with backend_of(registry).transaction() as transaction:
        transaction.apply(Changes(create_nodes=list(nodes), create_edges=list(edges)))
    registry.refresh()


def content(registry):
    """The nodes and edges without their ids, as text: `==` would take 1 for 1.0 and miss NaN."""
    graph = backend_of(registry)
    nodes = {
        row["x"].id: repr((row["x"].labels, sorted(row["x"].properties.items())))
        for row in graph.stream("MATCH (x) RETURN x")
    }
    edges = [
        (nodes[edge.start], name, nodes[edge.end], repr(sorted(edge.properties.items())))
        for name in graph.names()[1]
        for edge in graph.scan(Selection({}, ((None, name, None),))).edges.values()
    ]
    return Counter([*nodes.values(), *edges])
