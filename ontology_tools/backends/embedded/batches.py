"""`Changes` as the engine's composite transactions, which are its only fast way to write by id.

A composite transaction takes one label a node and no temporal values. What it cannot take is
stored under a temporary name, and then put right by a statement: a repair.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice, repeat
from typing import Any, NamedTuple

import graphforge
from uuid_utils import uuid7

from ontology_tools.backends.embedded import storable
from ontology_tools.backends.embedded.advice import SWITCH
from ontology_tools.backends.embedded.assignments import Assigned
from ontology_tools.backends.embedded.engine import engine_errors, execute, read
from ontology_tools.backends.embedded.snapshot import NODES, stored_name
from ontology_tools.backends.protocol import Changes
from ontology_tools.backends.values import Edge, Node, Temporal
from ontology_tools.errors import QueryError
from ontology_tools.syntax.tokens import quote_name

_MOST_ENTRIES = 100_000
_TEMPORARY = "ot_temporary"
_SCALARS = frozenset({bool, int, float, str})
# Read in one piece, a time in the hour that clocks repeat would lose its offset.
_IN_ZONE = "datetime({{datetime: datetime(split({0}, '[')[0]), timezone: replace(split({0}, '[')[1], ']', '')}})"
Entry = dict[str, Any]


@dataclass
class Batch:
    """Changes that bear their final ids. They take effect in the order of the fields."""

    delete_edges: list[str] = field(default_factory=list)
    delete_nodes: list[str] = field(default_factory=list)
    update_nodes: dict[str, dict[str, Any]] = field(default_factory=dict)
    relabel: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = field(default_factory=dict)
    """By node: the labels to add, and those to remove."""
    create_nodes: dict[str, Node] = field(default_factory=dict)
    create_edges: list[Edge] = field(default_factory=list)

    def __len__(self) -> int:
        return sum(map(len, vars(self).values()))

    def add(self, changes: Changes) -> dict[str, str]:
        """Returns the id of each new node. Changes that delete must be the first of their batch."""
        for properties in (*changes.update_nodes.values(), *(node.properties for node in changes.create_nodes)):
            _check(NODES, properties)
        for edge in changes.create_edges:
            _check(edge.type, edge.properties)
        for label in {label for node in changes.create_nodes for label in node.labels}:
            quote_name(label)

        self.delete_edges += changes.delete_edges
        self.delete_nodes += changes.delete_nodes
        for key, values in changes.update_nodes.items():
            new = self.create_nodes.get(key)
            (new.properties if new else self.update_nodes.setdefault(key, {})).update(values)
        real = {}
        for node in changes.create_nodes:
            real[node.id] = key = str(uuid7())
            self.create_nodes[key] = Node(key, node.labels, dict(node.properties))
        for edge in changes.create_edges:
            start, end = real.get(edge.start, edge.start), real.get(edge.end, edge.end)
            self.create_edges.append(Edge(str(uuid7()), edge.type, start, end, dict(edge.properties)))
        return real

    def assigned(self) -> set[Assigned]:
        nodes = (*self.update_nodes.values(), *(node.properties for node in self.create_nodes.values()))
        edges = ((edge.type, edge.properties) for edge in self.create_edges)
        return {
            Assigned((owner,), stored_name(owner, key), storable.family_of_value(value))
            for owner, properties in chain(zip(repeat(NODES), nodes), edges)
            for key, value in properties.items()
            if isinstance(value, list | Temporal)
        }


def commits(engine: graphforge.GraphForge, batch: Batch) -> Iterator[None]:
    """Write the batch, pausing after each commit."""
    repairs = _Repairs()
    cuts = ({"kind": "delete_edge", "edge_uuid": key} for key in batch.delete_edges)
    # These go apart: beside a `delete_node`, the engine loses other entries without a word.
    deletions = ({"kind": "delete_node", "node_uuid": key} for key in batch.delete_nodes)
    for entries in (cuts, deletions, _entries(batch, repairs)):
        while part := list(islice(entries, _MOST_ENTRIES)):
            with engine_errors():
                engine.publish_composite_transaction(operation_uuid=str(uuid7()), graph_mutations=part)
            yield
    yield from repairs.commits(engine)


def _check(owner: str, properties: dict[str, Any]) -> None:
    for key, value in properties.items():
        storable.check_key(owner, stored_name(owner, key))
        storable.check_value(owner, key, value)


def _as_stored(owner: str, properties: dict[str, Any]) -> dict[str, Any]:
    return {stored_name(owner, key): value for key, value in properties.items()}


def _entries(batch: Batch, repairs: "_Repairs") -> Iterator[Entry]:
    for key, values in batch.update_nodes.items():
        stored = _as_stored(NODES, values)
        yield from _updates(key, stored, repairs.plain(NODES, stored))
    for key, (added, removed) in batch.relabel.items():
        yield from _updates(key, {}, repairs.relabelling(added, removed))
    for node in batch.create_nodes.values():
        # Only the first label goes in without a statement.
        label, *others = sorted(node.labels, key=lambda name: "`" not in name) or [_TEMPORARY]
        properties = repairs.plain(NODES, _as_stored(NODES, node.properties))
        if len(node.labels) != 1:
            properties = properties | repairs.relabelling(others, () if node.labels else [label])
        yield {"kind": "create_node", "node_uuid": node.id, "label": label, "properties": properties}
    for edge in batch.create_edges:
        yield {
            "kind": "create_edge",
            "edge_uuid": edge.id,
            "rel_type": edge.type,
            "source_uuid": edge.start,
            "target_uuid": edge.end,
            "properties": repairs.plain(edge.type, _as_stored(edge.type, edge.properties)),
        }


def _updates(key: str, given: dict[str, Any], plain: dict[str, Any]) -> Iterator[Entry]:
    for name in given.keys() - plain.keys():
        yield {"kind": "remove_node_property", "node_uuid": key, "property": name}
    for name, value in plain.items():
        yield {"kind": "set_node_property", "node_uuid": key, "property": name, "value": value}


class _Repair(NamedTuple):
    owner: str
    action: str
    """A SET or REMOVE on `x`."""
    key: str = ""
    conversion: str = ""
    """If the action ends in `=`: the value, with `{0}` for the temporary one."""


class _Repairs:
    def __init__(self) -> None:
        self._markers: dict[_Repair, str] = {}
        """The temporary property of those that need each repair."""

    def plain(self, owner: str, properties: dict[str, Any]) -> dict[str, Any]:
        """What a composite transaction can take in place of these."""
        if _SCALARS.issuperset(map(type, properties.values())):
            return properties
        plain: dict[str, Any] = {}
        for key, value in properties.items():
            if isinstance(value, Temporal):
                conversion, stand_in = _IN_ZONE if value.zone else f"{value.kind}({{0}})", _text(value)
            elif value == []:
                conversion, stand_in = "[]", ""
            elif isinstance(value, list) and isinstance(value[0], Temporal):
                conversion, stand_in = f"[item IN {{0}} | {value[0].kind}(item)]", _text(value)
            else:
                plain |= {} if value is None else {key: value}
                continue
            plain[self._marker(_Repair(owner, f"SET x.{_spelt(key)} =", key, conversion))] = stand_in
        return plain

    def relabelling(self, added: Iterable[str], removed: Iterable[str]) -> dict[str, Any]:
        """A repair for each label, since there can be far more sets of labels than labels."""
        actions = [f"SET x:{_spelt(label)}" for label in added]
        actions += [f"REMOVE x:{_spelt(label)}" for label in removed]
        return {self._marker(_Repair(NODES, action)): True for action in actions}

    def commits(self, engine: graphforge.GraphForge) -> Iterator[None]:
        # An empty list stays a list only beside one with items, so those come last.
        for repair in sorted(self._markers, key=lambda repair: repair.conversion == "[]"):
            pattern = "(x)" if repair.owner == NODES else f"()-[x:{_spelt(repair.owner)}]->()"
            marker = f"x.{self._markers[repair]}"
            marked, value = f"MATCH {pattern} WHERE {marker} IS NOT NULL", repair.conversion.format(marker)
            if "(" in value:
                for row in read(engine, f"{marked} RETURN {marker} AS given, {value} AS made", {}, None):
                    _check_conversion(repair, row["given"], row["made"])
            execute(engine, f"{marked} {repair.action} {value} REMOVE {marker}")
            yield

    def _marker(self, repair: _Repair) -> str:
        return self._markers.setdefault(repair, f"{_TEMPORARY}_{len(self._markers)}")


def _check_conversion(repair: _Repair, given: Any, made: Any) -> None:
    """The engine makes null of what it cannot read, rounds long durations, and has its own table of time zones."""
    if isinstance(given, list):
        for text, value in zip(given, made, strict=True):
            _check_conversion(repair, text, value)
    elif made is None or ((made.zone or made.kind == "duration") and _text(made) != given):
        result = "null" if made is None else _text(made)
        raise storable.refusal(repair.owner, repair.key, f"as {given}, which would become {result}. Store it as text.")


def _spelt(name: str) -> str:
    if "`" in name:
        raise QueryError(
            f"The embedded engine cannot store the name {name!r} together with a second label, a temporal value or an "
            f"empty list, because of its backtick. Rename it. Nothing was written. {SWITCH}"
        )
    return quote_name(name)


def _text(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_text, value))
    return f"{value.iso}[{value.zone}]" if value.zone else value.iso
