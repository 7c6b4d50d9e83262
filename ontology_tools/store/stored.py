"""Which nodes and edges of a graph are the catalog, as opposed to data that uses the same labels."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from ontology_tools.backends.memory import applied
from ontology_tools.backends.protocol import Changes, Reader, Subgraph
from ontology_tools.backends.values import Edge, Node
from ontology_tools.catalog.coercion import from_json_text
from ontology_tools.store import vocabulary as v


class Attachment(NamedTuple):
    """An edge as its tool sees it."""

    key: str
    """Its file key."""
    edge: Edge
    far: Node

    @property
    def is_backwards(self) -> bool:
        return (self.edge.start == self.far.id) != (self.edge.type == v.CAN_USE)

    @property
    def is_derived(self) -> bool:
        """A mark on a role or a parameter counts for nothing, lest `infer --clear` open a tool."""
        return v.DERIVED in self.edge.properties and self.key not in ("roles", "parameters")


class StoredCatalog:
    def __init__(self, scanned: Subgraph) -> None:
        self.scanned = scanned
        self.tools: dict[str, list[Node]] = {}
        """The nodes with a query or an endpoint, by name. There may be several of one name."""
        self.attachments: dict[str, list[Attachment]] = defaultdict(list)
        """By the id of a Tool node, or of a Class node that has roles."""
        self.parent_edges: list[Edge] = []
        self.link_edges: list[Edge] = []
        nodes = scanned.nodes
        for node in nodes.values():
            if is_tool(node):
                self.tools.setdefault(name_of(node), []).append(node)
        for edge in scanned.edges.values():
            if edge.type == v.IS_A:
                self.parent_edges.append(edge)
            elif edge.type == v.LINK:
                self.link_edges.append(edge)
            else:
                near, far = (edge.end, edge.start) if edge.type == v.CAN_USE else (edge.start, edge.end)
                if not _takes_attachments(nodes[near], nodes[far]):
                    near, far = far, near
                self.attachments[near].append(Attachment(v.KEY_OF_TYPE[edge.type], edge, nodes[far]))

    @classmethod
    def read(cls, graph: Reader) -> "StoredCatalog":
        return cls(graph.scan(v.SELECTION))

    def after(self, changes: Changes) -> "StoredCatalog":
        """As it would be once these were applied."""
        return StoredCatalog(applied(self.scanned, changes)[0])

    @cached_property
    def members(self) -> dict[str, Node]:
        """The catalog nodes: tools, what we wrote, and whatever the vocabulary's edges join to those."""
        nodes = self.scanned.nodes
        members = {key: node for key, node in nodes.items() if self._is_seed(node)}
        if len(members) == len(nodes):
            return members
        neighbours: dict[str, list[str]] = defaultdict(list)
        for start, end in self._joins():
            neighbours[start].append(end)
            neighbours[end].append(start)
        waiting = list(members)
        while waiting:
            for key in neighbours[waiting.pop()]:
                if key not in members:
                    members[key] = nodes[key]
                    waiting.append(key)
        return members

    @cached_property
    def stand_ins(self) -> dict[str, list[Node]]:
        """Catalog Tool nodes with no query or endpoint, by the real name of the tool that each means."""
        found: dict[str, list[Node]] = {}
        for node in self.labelled("Tool"):
            if not is_tool(node):
                found.setdefault(self._real_name(node), []).append(node)
        return found

    def labelled(self, label: str) -> list[Node]:
        return [node for node in self.members.values() if label in node.labels]

    def origins(self) -> set[str]:
        """Every file that has left something here."""
        return set(map(origin_of, self.members.values())) - {""}

    def parentage(self) -> Iterator[tuple[str, str, str, Edge]]:
        """Each IS_A edge, after the kind of concept that it joins and the names of the child and the parent."""
        for edge in self.parent_edges:
            child, parent = self.scanned.nodes[edge.start], self.scanned.nodes[edge.end]
            yield "Class" if "Class" in child.labels else "Role", name_of(child), name_of(parent), edge

    def roles_in_hierarchies(self) -> dict[str, Node]:
        """By id: the Role nodes that an IS_A edge joins, also those that no tool names yet."""
        edges = [edge for kind, _, _, edge in self.parentage() if kind == "Role"]
        return {key: self.scanned.nodes[key] for edge in edges for key in (edge.start, edge.end)}

    def content(self) -> Subgraph:
        """All that a write tool must leave as it is."""
        # A hierarchy of roles is data until a tool names one of them, and from then on it grants access.
        roles = {
            key: Node(key, node.labels, {"name": name_of(node)}) for key, node in self.roles_in_hierarchies().items()
        }
        nodes = roles | self.members
        edges = [each.edge for key, attached in self.attachments.items() if key in self.members for each in attached]
        edges += [edge for edge in (*self.parent_edges, *self.link_edges) if edge.start in nodes]
        return Subgraph(nodes, {edge.id: edge for edge in edges})

    def _is_seed(self, node: Node) -> bool:
        if v.OWNED in node.properties and not v.LABELS.isdisjoint(node.labels):
            return True
        if is_tool(node) or is_defined_class(node) or v.MIGRATION in node.labels or v.SCRIPT in node.labels:
            return True
        return len(node.properties) == 1 and "Tool" in node.labels and self._real_name(node) in self.tools

    def _real_name(self, node: Node) -> str:
        name = name_of(node)
        claimants = () if name in self.tools else self._claims.get(name, ())
        return next(iter(claimants)) if len(claimants) == 1 else name

    @cached_property
    def _claims(self) -> dict[str, set[str]]:
        """By alias: the tools that claim it."""
        claims: dict[str, set[str]] = defaultdict(set)
        for name, nodes in self.tools.items():
            for aliases in filter(None, (from_json_text(value_of(node, "aliases")) for node in nodes)):
                for alias in aliases if isinstance(aliases, list) else [aliases]:
                    claims[str(alias)].add(name)
        return claims

    def _joins(self) -> Iterator[tuple[str, str]]:
        for near, attached in self.attachments.items():
            yield from ((near, far.id) for key, _, far in attached if v.LABEL_OF_KEY[key] in far.labels)
        yield from ((edge.start, edge.end) for edge in (*self.parent_edges, *self.link_edges))


def is_tool(node: Node) -> bool:
    return "Tool" in node.labels and not node.properties.keys().isdisjoint(v.MAKES_A_TOOL)


def is_defined_class(node: Node) -> bool:
    return "Class" in node.labels and not node.properties.keys().isdisjoint(v.DEFINES_A_CLASS)


def _takes_attachments(node: Node, other_end: Node) -> bool:
    return "Tool" in node.labels or ("Class" in node.labels and "Tool" not in other_end.labels)


def name_of(node: Node) -> str:
    return str(node.properties.get("name", ""))


def origin_of(element: Node | Edge) -> str:
    """The file that it was loaded from. Empty if a person wrote it into the graph."""
    return str(element.properties.get(v.ORIGIN, ""))


def digest_when_loaded(node: Node) -> str | None:
    return node.properties.get(v.HASH)


def value_of(element: Node | Edge, key: str) -> Any:
    """A plain property beats its `ot_` twin."""
    return element.properties.get(key, element.properties.get(v.PREFIX + key))


def in_order(attached: list[Attachment]) -> list[Attachment]:
    """A file's edges in the file's order, then the others by name, so that both engines agree."""
    return sorted(attached, key=_rank)


def _rank(attachment: Attachment) -> tuple[float, str]:
    position = attachment.edge.properties.get(v.POSITION)
    return (position, "") if type(position) is int else (float("inf"), name_of(attachment.far))
