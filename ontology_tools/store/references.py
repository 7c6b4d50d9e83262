"""The places where one tool names another: an edge to its node, an edge to a stand-in, or a property."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from ontology_tools.backends.values import Node
from ontology_tools.catalog.coercion import from_json_text
from ontology_tools.catalog.links import TOOL_LINKS
from ontology_tools.store import vocabulary as v
from ontology_tools.store.stored import StoredCatalog, name_of, value_of

_PROPERTIES = (*TOOL_LINKS, *(v.PREFIX + key for key in TOOL_LINKS))


def dependents(stored: StoredCatalog, name: str) -> list[str]:
    """The other tools, faulty ones too, that name this one or one of its aliases."""
    aliases = {alias for node in stored.tools.get(name, ()) for alias in _names_in(value_of(node, "aliases"))}
    meaning_it = {name} | (aliases - stored.tools.keys())
    others = stored.tools.keys() - {name}
    return sorted(other for other in others if not meaning_it.isdisjoint(_named_by(stored, other)))


def renamed_references(node: Node, new_names: Mapping[str, str]) -> dict[str, Any]:
    """The node's properties that name a renamed tool, as they should now be. Each keeps the form that it had."""
    updates: dict[str, Any] = {}
    for key in node.properties.keys() & _PROPERTIES:
        written = node.properties[key]
        old = _names_in(written)
        new = [new_names.get(name, name) for name in old]
        if new == old:
            continue
        if isinstance(written, list):
            updates[key] = new
        elif old == [written]:
            updates[key] = new[0]
        else:
            updates[key] = json.dumps(new)
    return updates


def _named_by(stored: StoredCatalog, name: str) -> Iterator[str]:
    for node in stored.tools[name]:
        for key in TOOL_LINKS:
            yield from _names_in(value_of(node, key))
    for node in (*stored.tools[name], *stored.stand_ins.get(name, ())):
        for each in stored.attachments.get(node.id, ()):
            if each.key in TOOL_LINKS and not each.is_derived:
                yield name_of(each.far)


def _names_in(written: object) -> list[str]:
    """A property holds one name, a list of names, or such a list as JSON text."""
    if written is None:
        return []
    names = from_json_text(written)
    return [str(name) for name in names] if isinstance(names, list) else [str(written)]
