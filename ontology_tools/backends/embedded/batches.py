"""`Changes` as the engine's composite transactions, which are its only fast way to write by id.

Every commit rewrites the whole graph, so changes are gathered until they are worth one. A composite
transaction takes one label a node and no temporal values: the rest is stored under temporary
names, and put right by a statement.
"""

from collections.abc import Iterator
from typing import Any

import graphforge
from uuid_utils import uuid7

from ontology_tools.backends.embedded.engine import engine_errors, execute
from ontology_tools.backends.protocol import Changes
from ontology_tools.backends.values import Edge, Node, Temporal
from ontology_tools.syntax.tokens import quote_name

_MOST_ENTRIES = 50_000
_TEMPORARY = "ot_temporary"
_SCALARS = frozenset({bool, int, float, str})


class Batch:
    """Changes that bear their final ids. They take effect in the order of the fields."""

    def __init__(self) -> None:
        self.delete_edges: list[str] = []
        self.delete_nodes: list[str] = []
        self.update_nodes: dict[str, dict[str, Any]] = {}
        self.create_nodes: dict[str, Node] = {}
        self.create_edges: list[Edge] = []

    def __len__(self) -> int:
        return sum(map(len, vars(self).values()))

    def add(self, changes: Changes) -> dict[str, str]:
        """Deletions must come first in a batch. Returns the id of each new node."""
        self.delete_edges += changes.delete_edges
        self.delete_nodes += changes.delete_nodes
        for key, values in changes.update_nodes.items():
            new = self.create_nodes.get(key)
            (new.properties if new else self.update_nodes.setdefault(key, {})).update(values)
        real = {node.id: str(uuid7()) for node in changes.create_nodes}
        for node in changes.create_nodes:
            self.create_nodes[real[node.id]] = Node(real[node.id], node.labels, dict(node.properties))
        self.create_edges += [
            Edge(
                str(uuid7()), edge.type, real.get(edge.start, edge.start), real.get(edge.end, edge.end), edge.properties
            )
            for edge in changes.create_edges
        ]
        return real


def commits(engine: graphforge.GraphForge, batch: Batch) -> Iterator[None]:
    """Write the batch, pausing after each commit."""
    repairs: dict[str, None] = {}
    entries = list(_entries(batch, repairs))
    for first in range(0, len(entries), _MOST_ENTRIES):
        with engine_errors():
            engine.publish_composite_transaction(
                operation_uuid=str(uuid7()), graph_mutations=entries[first : first + _MOST_ENTRIES]
            )
        yield
    for statement in repairs:
        execute(engine, statement)
        yield


def _entries(batch: Batch, repairs: dict[str, None]) -> Iterator[dict[str, Any]]:
    for key in batch.delete_edges:
        yield {"kind": "delete_edge", "edge_uuid": key}
    for key in batch.delete_nodes:
        yield {"kind": "delete_node", "node_uuid": key}
    for key, values in batch.update_nodes.items():
        plain = _plain(values, "(x)", repairs)
        for name in values.keys() - plain.keys():
            yield {"kind": "remove_node_property", "node_uuid": key, "property": name}
        for name, value in plain.items():
            yield {"kind": "set_node_property", "node_uuid": key, "property": name, "value": value}
    stand_ins: dict[tuple[str, ...], str] = {}
    for node in batch.create_nodes.values():
        label = (
            node.labels[0]
            if len(node.labels) == 1
            else stand_ins.setdefault(node.labels, f"{_TEMPORARY}_{len(stand_ins)}")
        )
        properties = _plain(node.properties, "(x)", repairs)
        yield {"kind": "create_node", "node_uuid": node.id, "label": label, "properties": properties}
    for labels, stand_in in stand_ins.items():
        real = "".join(f":{quote_name(label)}" for label in labels)
        repairs[f"MATCH (x:{stand_in}) {real and 'SET x' + real} REMOVE x:{stand_in}"] = None
    for edge in batch.create_edges:
        yield {
            "kind": "create_edge",
            "edge_uuid": edge.id,
            "rel_type": edge.type,
            "source_uuid": edge.start,
            "target_uuid": edge.end,
            "properties": edge.properties and _plain(edge.properties, f"()-[x:{quote_name(edge.type)}]->()", repairs),
        }


def _plain(properties: dict[str, Any], pattern: str, repairs: dict[str, None]) -> dict[str, Any]:
    """Without nulls, and with temporal values as text that a statement in `repairs` will convert."""
    if _SCALARS.issuperset(map(type, properties.values())):
        return properties
    plain = {}
    for key, value in properties.items():
        is_list = isinstance(value, list)
        first = value[0] if is_list and value else value
        if isinstance(first, Temporal):
            name = f"{_TEMPORARY}_{first.kind}{'s' * is_list}_{key.encode().hex()}"
            plain[name] = list(map(_text, value)) if is_list else _text(value)
            converted = f"[item IN x.{name} | {first.kind}(item)]" if is_list else f"{first.kind}(x.{name})"
            repairs[
                f"MATCH {pattern} WHERE x.{name} IS NOT NULL SET x.{quote_name(key)} = {converted} REMOVE x.{name}"
            ] = None
        elif value is not None:
            plain[key] = value
    return plain


def _text(value: Temporal) -> str:
    return f"{value.iso}[{value.zone}]" if value.zone else value.iso
