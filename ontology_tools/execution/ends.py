"""The nodes at the ends of returned relationships, cut down to a label and what names them."""

import logging

from ontology_tools.backends.protocol import Selection
from ontology_tools.backends.values import Edge, Node
from ontology_tools.catalog.sight import Sight
from ontology_tools.errors import OntologyToolsError
from ontology_tools.execution.call import Call
from ontology_tools.language.english import folded
from ontology_tools.store import CatalogStore
from ontology_tools.store.footprint import is_catalog_label

log = logging.getLogger("ontology_tools")
_USUAL_NAMES = (
    ("name",),
    ("{}name",),
    ("fullname",),
    ("firstname", "lastname"),
    *((name,) for name in ("title", "displayname", "username", "label", "id", "{}id", "sku", "slug", "uuid")),
)
"""Where the ontology says nothing, the first of these that a node has. `{}` is its label."""


def ends_of(edges: list[Edge], returned: list[Node], call: Call, store: CatalogStore) -> dict[str, Node]:
    """By id. An end that is not found, such as one that the call deleted, has no label."""
    wanted = {key for edge in edges for key in (edge.start, edge.end)}
    ends = {node.id: _brief(node, call.sight, is_named=True) for node in returned if node.id in wanted}
    # The tool did not return these, so they must tell the caller nothing that is kept from them.
    limited = _limited_labels(call.sight)
    for node in _look_up(wanted - ends.keys(), call, store):
        is_withheld = not limited.isdisjoint(node.labels) or _is_in_doubt(node, call.sight, store)
        ends[node.id] = _brief(node, call.sight, is_named=not is_withheld)
    return {key: ends.get(key) or Node(key, (), {}) for key in wanted}


def _look_up(ids: set[str], call: Call, store: CatalogStore) -> list[Node]:
    if not ids:
        return []
    try:
        found = store.data.scan(Selection({}, ()).with_ids(ids)).nodes
    except OntologyToolsError as error:
        if not call.tool.writes:
            raise
        log.warning("%s wrote, but the ends of its relationships could not be read. %s", call.tool.name, error)
        return []  # an error would invite the caller to write again
    return [found[key] for key in ids if key in found]


def _limited_labels(sight: Sight) -> set[str]:
    limited = [*sight.barred, *sight.scoped, *(each for each, _ in sight.closed)]
    return {label for each in limited for label in sight.ontology.labels(each.name)}


def _is_in_doubt(node: Node, sight: Sight, store: CatalogStore) -> bool:
    """It may be a tool that this caller must not know of, or under rules that we have not been able to read."""
    if sight.roles is None:
        return False
    return any(map(is_catalog_label, node.labels)) or not store.live.freshness.roles_are_trusted


def _brief(node: Node, sight: Sight, *, is_named: bool) -> Node:
    ontology = sight.ontology
    class_of = {ontology.definition(name).label or name: name for name in sight.classes}
    barred = {each.label or each.name for each in sight.barred}
    labels = sorted(node.labels, key=lambda label: (label not in class_of, label in barred))[:1]
    label = "".join(labels)
    if not is_named:
        names = []
    elif label in class_of:
        title, key = ontology.title(class_of[label]), ontology.definition(class_of[label]).key
        names = [name for name in title if name in node.properties] or [name for name in key if name in node.properties]
    else:
        names = _usual_names(node, label)
    return Node(node.id, tuple(labels), {name: node.properties[name] for name in names})


def _usual_names(node: Node, label: str) -> list[str]:
    held = {folded(key): key for key, value in node.properties.items() if isinstance(value, str | int)}
    for names in _USUAL_NAMES:
        spellings = [name.format(folded(label)) for name in names]
        if not held.keys().isdisjoint(spellings):
            return [held[name] for name in spellings if name in held]
    return []
