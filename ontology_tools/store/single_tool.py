"""One tool as an editor needs it: read even if it is faulty, and rewritten with the least change."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from ontology_tools.backends.protocol import Changes
from ontology_tools.backends.values import Node
from ontology_tools.catalog.coercion import from_json_text
from ontology_tools.catalog.config import Reader, read_flag
from ontology_tools.catalog.definition import PARAMETER_KEYS, TOOL_KEYS
from ontology_tools.catalog.json_values import json_value
from ontology_tools.catalog.links import LINKS
from ontology_tools.catalog.tool import Tool, digest_of
from ontology_tools.store import vocabulary as v
from ontology_tools.store.codec import foreign, misspelt_protections, salvaged_config
from ontology_tools.store.editing import Edit
from ontology_tools.store.reading import UNNAMED, read_tools
from ontology_tools.store.stored import Attachment, StoredCatalog, in_order, is_tool, name_of, value_of
from ontology_tools.store.writing import Form, form_of

_LISTS = ("aliases", "examples", "tests", "enum", *LINKS)


class Opened(NamedTuple):
    """A tool as its author left it, even if it is faulty."""

    name: str
    node: str
    """Its id in the graph, which a rename does not change."""
    config: dict[str, Any]
    """As `editable` gives it."""
    origin: str | None
    tool: Tool | None
    """None if it is faulty."""
    rivals: int = 0
    """Other nodes with the name of a faulty tool. They may be different tools, so an edit leaves them alone."""

    @property
    def revision(self) -> str:
        return digest_of([self.config, self.rivals])


def _nodes(stored: StoredCatalog, name: str) -> list[Node]:
    """Hand-written ones first."""
    nodes = stored.tools.get("" if name == UNNAMED else name, ())
    return sorted(nodes, key=lambda node: (v.ORIGIN in node.properties, node.id))


def _attachments(stored: StoredCatalog, nodes: Iterable[Node]) -> list[Attachment]:
    return in_order([each for node in nodes for each in stored.attachments.get(node.id, ())])


def open_stored(stored: StoredCatalog, name: str) -> Opened | None:
    nodes = _nodes(stored, name)
    if not nodes:
        return None
    node, *rivals = nodes
    for read in read_tools(stored, only={name}):
        if isinstance(read, Tool):
            return Opened(name, node.id, editable(read.as_config()), read.origin, read)
    config = _salvaged(node, _attachments(stored, [node, *stored.stand_ins.get(name, ())]))
    return Opened(name, node.id, config, node.properties.get(v.ORIGIN), None, len(rivals))


def open_node(stored: StoredCatalog, node_id: str) -> Opened | None:
    """The tool on this node, whatever it is called by now."""
    node = stored.scanned.nodes.get(node_id)
    return open_stored(stored, name_of(node) or UNNAMED) if node and is_tool(node) else None


def editable(config: Mapping[str, Any]) -> dict[str, Any]:
    """A tool's keys, sound or not, in the one form that an editor takes: `parameters` and every list as lists."""
    edited = _in_plain_form(config, TOOL_KEYS)
    edited["parameters"] = [_in_plain_form(each, PARAMETER_KEYS) for each in _declarations(config.get("parameters"))]
    if "roles" in edited:  # so that removing the last role does not open the tool
        edited["restricted"] = True
        if not edited["roles"]:
            del edited["roles"]
    return edited


def _in_plain_form(config: Mapping[str, Any], readers: Mapping[str, Reader]) -> dict[str, Any]:
    """A flag or a list may be written as text. Any other value, and one that cannot be read, stays as it is."""
    plain = dict(config)
    for key, value in config.items():
        if key in _LISTS:
            plain[key] = [] if value is None else _as_list(value)
        elif readers.get(key) is read_flag:
            with suppress(ValueError):
                plain[key] = read_flag(value)
    return plain


def _salvaged(node: Node, attached: list[Attachment]) -> dict[str, Any]:
    """All that the graph says of a faulty tool, unchecked."""
    config = editable(_unchecked(node, TOOL_KEYS))
    for key, _, far in (each for each in attached if not each.is_derived):
        if v.LABEL_OF_KEY[key] in far.labels and (name_of(far).strip() or key == "parameters"):
            entry = _unchecked(far, PARAMETER_KEYS) if key == "parameters" else name_of(far)
            if entry not in config.setdefault(key, []):
                config[key].append(entry)
        elif key == "roles":  # someone meant to restrict it
            config["restricted"] = True
    return editable(config)


def _unchecked(node: Node, keys: Mapping[str, object]) -> dict[str, Any]:
    return dict(json_value(salvaged_config(node, keys)))


def _declarations(parameters: object) -> Iterator[dict[str, Any]]:
    parameters = from_json_text(parameters)
    if isinstance(parameters, Mapping):
        for name, each in parameters.items():
            yield {"name": name, **(each if isinstance(each, Mapping) else {"type": each})}
    elif parameters is not None:
        yield from (dict(each) if isinstance(each, Mapping) else {"name": each} for each in _as_list(parameters))


def _as_list(value: object) -> list[Any]:
    items = from_json_text(value)
    return list(items) if isinstance(items, list) else [value]


def rewriting(edit: Edit, opened: Opened, tool: Tool) -> Changes:
    """Edges and Parameter nodes that the edit does not touch stay as they are."""
    stored, name, before = edit.stored, opened.name, opened.tool
    onto, *others = _nodes(stored, name)
    copies, stand_ins = ([], []) if opened.rivals else (others, stored.stand_ins.get(name, []))
    attached = _attachments(stored, [onto, *copies, *stand_ins])
    is_whole = len(attached) == len(stored.attachments.get(onto.id, ())) and not copies
    untouched = _untouched_keys(onto, before, tool) if before and is_whole else set()
    is_same_query = before is not None and before.cypher_query == tool.cypher_query
    kept = {each.edge.id for each in attached if (is_same_query if each.is_derived else each.key in untouched)}

    form = form_of(tool)
    parameters = [] if "parameters" in untouched else form.parameters
    links = [(key, target) for key, target in form.links if key not in untouched]
    draft = edit.draft(tool.for_class)
    draft.put(Form(form.properties, parameters, links), None, onto, sole_author=True)
    for each in attached:
        draft.unlink(each.edge)
    for node in copies:
        draft.remove(node)
    changes = draft.finish()
    changes.delete_edges = [key for key in changes.delete_edges if key not in kept]
    changes.update_nodes[onto.id] |= dict.fromkeys(misspelt_protections(onto, TOOL_KEYS))
    _carry_over(stored, attached, changes)
    return changes


def _untouched_keys(node: Node, before: Tool, tool: Tool) -> set[str]:
    """A key that the node holds as a property is not among them, as a save turns it into edges."""
    keys = {key for key in v.LABEL_OF_KEY if value_of(node, key) is None}
    if before.restricted and not tool.restricted:  # a stray role edge may be what closed it
        keys.discard("roles")
    old, new = before.as_config(), tool.as_config()
    return {key for key in keys if json.dumps(old.get(key)) == json.dumps(new.get(key))}  # the order counts too


def _carry_over(stored: StoredCatalog, attached: list[Attachment], changes: Changes) -> None:
    """Give each edge and Parameter node that is written anew the properties that people kept on the old one."""
    old = {(each.key, name_of(each.far)): each for each in attached if not each.is_derived}
    created = {node.id: node for node in changes.create_nodes}
    for edge in changes.create_edges:
        far = created.get(edge.end) or stored.scanned.nodes[edge.end]
        if was := old.get((v.KEY_OF_TYPE[edge.type], name_of(far))):
            edge.properties.update(foreign(was.edge.properties))
            if was.key == "parameters":
                ours = {*PARAMETER_KEYS, *misspelt_protections(was.far, PARAMETER_KEYS)}
                far.properties.update(foreign(was.far.properties, ours))


def removal(edit: Edit, opened: Opened) -> Changes:
    draft = edit.draft()
    nodes = _nodes(edit.stored, opened.name)
    for node in nodes[:1] if opened.rivals else nodes:
        draft.remove(node)
    return draft.finish()
