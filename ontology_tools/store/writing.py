"""From Tool records to nodes and edges."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from ontology_tools.backends.protocol import Changes
from ontology_tools.backends.values import Edge, Node
from ontology_tools.catalog.definition import PARAMETER_KEYS, TOOL_KEYS
from ontology_tools.catalog.links import LINKS, TOOL_LINKS
from ontology_tools.catalog.tool import Tool, digest_of
from ontology_tools.data.upserts import present
from ontology_tools.store import vocabulary as v
from ontology_tools.store.codec import to_properties
from ontology_tools.store.references import renamed_references
from ontology_tools.store.stored import StoredCatalog, in_order, is_tool, name_of

_TOOL_PROPERTIES = {*TOOL_KEYS, *(v.PREFIX + key for key in TOOL_KEYS)}
_PARAMETER_PROPERTIES = {*PARAMETER_KEYS, *(v.PREFIX + key for key in PARAMETER_KEYS)}


class Form(NamedTuple):
    """A tool as it is stored. Its digest is recorded, to tell later whether the file or the node has changed."""

    properties: dict[str, Any]
    parameters: list[dict[str, Any]]
    links: list[tuple[str, str]]
    """File key and name."""

    @property
    def digest(self) -> str:
        return digest_of(self)


def form_of(tool: Tool) -> Form:
    config = {key: value for key, value in tool.as_config().items() if key not in LINKS and key != "parameters"}
    if tool.roles:  # so that deleting its last role closes the tool
        config["restricted"] = True
    return Form(
        to_properties(config),
        [to_properties({"name": parameter.name} | parameter.as_config()) for parameter in tool.declared],
        [(key, name) for key in LINKS for name in getattr(tool, key)],
    )


def form_in_graph(stored: StoredCatalog, node: Node) -> Form:
    """Equal to what we wrote, unless someone has edited it. Edges that people add are no edit."""
    form = Form({key: value for key, value in node.properties.items() if key in _TOOL_PROPERTIES}, [], [])
    for key, edge, far in in_order(stored.attachments.get(node.id, [])):
        if key == "parameters":
            form.parameters.append({k: value for k, value in far.properties.items() if k in _PARAMETER_PROPERTIES})
        elif v.OWNED in edge.properties and v.DERIVED not in edge.properties:
            form.links.append((key, edge.properties.get(v.NAMED) or name_of(far)))
    return form


def has_drifted(stored: StoredCatalog, node: Node) -> bool:
    return v.ORIGIN in node.properties and form_in_graph(stored, node).digest != node.properties.get(v.HASH)


def _linkable(stored: StoredCatalog, also_linkable: Iterable[Node]) -> dict[tuple[str, str], str]:
    """By label and name: the id of the node that an edge to that name goes to."""
    roles = stored.roles_in_hierarchies()

    def preference(node: Node) -> tuple[bool, bool, bool]:
        """A real tool beats its stand-in, a node with a meaning beats a bare name, and the catalog beats data."""
        return is_tool(node), node.id in roles or v.ORIGIN in node.properties, node.id in stored.members

    candidates = sorted([*also_linkable, *roles.values(), *stored.members.values()], key=preference)
    return {(label, name_of(node)): node.id for node in candidates for label in node.labels}


class Draft:
    """Gathers edits to a catalog into one batch. Put and remove tools first; `finish` then draws their edges."""

    def __init__(self, stored: StoredCatalog, also_linkable: Iterable[Node] = ()) -> None:
        self._stored = stored
        self._changes = Changes()
        self._created: dict[str, Node] = {}
        self._links: list[tuple[str, str, str, dict[str, Any]]] = []
        self._removed: list[Node] = []
        self._loosened: set[str] = set()
        self._wanted: set[str] = set()
        self._rewritten: dict[str, str] = {}
        """By the id of each node that a tool was put onto: its name from now on."""
        self._ids = _linkable(stored, also_linkable)

    def put(self, form: Form, origin: str | None, onto: Node | None = None, *, sole_author: bool = False) -> None:
        """Write a tool, in place of `onto` if given. Edges that people added stay, unless we are `sole_author`.

        If that renames it, whatever names the tool follows.
        """
        name = form.properties["name"]
        properties = form.properties | ({v.OWNED: True, v.ORIGIN: origin, v.HASH: form.digest} if origin else {})
        onto = onto or next((node for node in self._stored.stand_ins.get(name, ()) if v.OWNED in node.properties), None)
        if onto is None:
            key = self._create("Tool", properties)
        else:
            key = onto.id
            outdated = onto.properties.keys() & {*_TOOL_PROPERTIES, v.ORIGIN, v.HASH, *[v.LEARNED] * sole_author}
            self._changes.update_nodes[key] = dict.fromkeys(outdated) | properties
            for file_key, edge, _ in self._stored.attachments.get(key, ()):
                if sole_author or file_key == "parameters" or edge.properties.keys() & {v.OWNED, v.DERIVED}:
                    self.unlink(edge)
            self._ids["Tool", name_of(onto)] = key
            self._rewritten[key] = name
        self._ids["Tool", name] = key
        for position, parameter in enumerate(form.parameters):
            far = self._create("Parameter", parameter | {v.OWNED: True})
            self._changes.create_edges.append(
                Edge("", v.HAS_PARAMETER, key, far, {v.OWNED: True, v.POSITION: position})
            )
        for position, (file_key, target) in enumerate(form.links):
            named = {v.NAMED: target} if file_key in TOOL_LINKS else {}
            self.link(key, file_key, target, {v.POSITION: position} | named)

    def move(self, tool_id: str, origin: str) -> None:
        self._changes.update_nodes[tool_id] = {v.ORIGIN: origin}

    def remove(self, node: Node) -> None:
        self._removed.append(node)
        for _, edge, _ in self._stored.attachments.get(node.id, ()):
            self.unlink(edge)

    def link(self, tool_id: str, file_key: str, target: str, properties: dict[str, Any]) -> None:
        self._links.append((tool_id, file_key, target, properties | {v.OWNED: True}))

    def add_parent(self, label: str, child: str, parent: str, origin: str) -> None:
        self.add_edge(v.IS_A, self.node(label, child), self.node(label, parent), {v.ORIGIN: origin})

    def set_properties(self, key: str, properties: dict[str, Any]) -> None:
        """Of a node that `node` gave. None removes one."""
        if key in self._created:
            self._created[key].properties.update(present(properties))
        else:
            self._changes.update_nodes.setdefault(key, {}).update(properties)
            self._loosened.add(key)

    def add_edge(self, type: str, start: str, end: str, properties: dict[str, Any]) -> None:
        self._changes.create_edges.append(Edge("", type, start, end, properties | {v.OWNED: True}))

    def unlink(self, edge: Edge) -> None:
        self._changes.delete_edges.append(edge.id)
        self._loosened |= {edge.start, edge.end}

    def node(self, label: str, name: str) -> str:
        """The id of the catalog node of this label and name, which is created if there is none."""
        if (label, name) not in self._ids:
            self._ids[label, name] = self._create(label, {"name": name, v.OWNED: True})
        self._wanted.add(self._ids[label, name])
        return self._ids[label, name]

    def declare(self, label: str, name: str, description: str, origin: str) -> None:
        """Keep a shared node for a file's sake, even with no edges. Only a node that we made is changed."""
        key = self.node(label, name)
        wanted = {v.ORIGIN: origin} | ({"description": description} if description else {})
        held = self._stored.members[key].properties if key in self._stored.members else {}
        is_ours = key in self._created or (v.OWNED in held and held.get(v.ORIGIN, origin) == origin)
        if is_ours and not wanted.items() <= held.items():
            self.set_properties(key, wanted)

    def disown(self, node: Node) -> None:
        """The file that declared this shared node no longer does."""
        self.set_properties(node.id, dict.fromkeys(node.properties.keys() & {v.ORIGIN, "description"}))

    def finish(self) -> Changes:
        changes = self._changes
        for tool_id, file_key, target, properties in self._links:
            far = self.node(v.LABEL_OF_KEY[file_key], target)
            changes.create_edges.append(Edge("", v.TYPE_OF_KEY[file_key], tool_id, far, properties))
        if self._removed:
            self._delete_or_hollow()
        self._follow_renames()
        changes.delete_edges = list(dict.fromkeys(changes.delete_edges))
        changes.delete_if_unlinked = sorted(filter(self._is_disposable, self._loosened - self._wanted))
        return changes

    def _delete_or_hollow(self) -> None:
        """A removed tool that others still depend on leaves its name behind, so that their definitions stay whole."""
        dropped = set(self._changes.delete_edges)
        staying = (edge for edge in self._stored.scanned.edges.values() if edge.id not in dropped)
        needed = self._wanted | {edge.end for edge in staying if v.DERIVED not in edge.properties}
        for node in self._removed:
            if node.id in needed:
                hollow = dict.fromkeys(node.properties) | {"name": node.properties.get("name"), v.OWNED: True}
                self._changes.update_nodes[node.id] = hollow
            else:
                self._changes.delete_nodes.append(node.id)

    def _follow_renames(self) -> None:
        """An edge to the tool's own node needs no help. A stand-in or a property holds only the name."""
        new_names = self._new_names()
        if not new_names:
            return
        updates = self._changes.update_nodes
        removed = {node.id for node in self._removed}
        for old, new in new_names.items():
            hollowed = [node for node in self._stored.tools[old] if node.id in removed and node.id in updates]
            for node in (*self._stored.stand_ins.get(old, ()), *hollowed):
                if node.id not in self._rewritten:
                    updates.setdefault(node.id, {})["name"] = new
        for node in self._stored.labelled("Tool"):
            followed = renamed_references(node, new_names)
            if followed and node.id not in self._rewritten and node.id not in removed:
                updates.setdefault(node.id, {}).update(followed)

    def _new_names(self) -> dict[str, str]:
        """By the old name. A name that another node still has goes on meaning that node."""
        leaving = {*self._rewritten, *(node.id for node in self._removed)}
        still_given = set(self._rewritten.values())
        new_names = {}
        for key, new in self._rewritten.items():
            old = name_of(self._stored.members[key])
            holders = {node.id for node in self._stored.tools.get(old, ())}
            if key in holders and holders <= leaving and old not in still_given:
                new_names[old] = new
        return new_names

    def _is_disposable(self, key: str) -> bool:
        node = self._stored.members.get(key)
        if node is None or is_tool(node):
            return False
        if "Parameter" in node.labels:
            return True
        properties = node.properties | self._changes.update_nodes.get(key, {})
        return {name for name, value in properties.items() if value is not None} == {"name", v.OWNED}

    def _create(self, label: str, properties: dict[str, Any]) -> str:
        node = Node(f"new {len(self._created)}", (label,), properties)
        self._changes.create_nodes.append(node)
        self._created[node.id] = node
        return node.id
