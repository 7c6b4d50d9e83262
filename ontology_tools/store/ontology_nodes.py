"""The ontology as it lies in a graph: `Class` nodes with their keys as properties, and an edge for each link."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ontology_tools.backends.values import Edge, Node
from ontology_tools.catalog.config import Fault, read_names
from ontology_tools.catalog.hierarchy import Hierarchy
from ontology_tools.catalog.ontology import ClassDefinition, LinkDefinition, Ontology
from ontology_tools.catalog.ontology_config import (
    CLASS_KEYS,
    LINK_KEYS,
    class_config,
    class_from_config,
    link_config,
    link_from_config,
)
from ontology_tools.catalog.ontology_faults import with_faults
from ontology_tools.catalog.tool import digest_of
from ontology_tools.store import vocabulary as v
from ontology_tools.store.codec import to_config, to_properties
from ontology_tools.store.stored import StoredCatalog, digest_when_loaded, in_order, is_defined_class, name_of, value_of
from ontology_tools.store.writing import Draft


class StoredClass(NamedTuple):
    node: Node
    definition: ClassDefinition
    fault: str | None

    @property
    def has_drifted(self) -> bool:
        loaded = digest_when_loaded(self.node)
        return loaded is not None and (self.fault is not None or loaded != class_digest(self.definition))


def class_digest(definition: ClassDefinition) -> str:
    return digest_of(class_config(replace(definition, roles=tuple(sorted(definition.roles)))))


def read_ontology(stored: StoredCatalog, parents: Hierarchy, descriptions: dict[str, str]) -> Ontology:
    classes, faults, links = {}, {}, []
    for name, twins in sorted(stored_classes(stored).items()):
        classes[name] = twins[0].definition
        if len({class_digest(each.definition) for each in twins}) > 1:
            faults[name] = f"{len(twins)} Class nodes have this name, and differ. Delete all but one."
        for fault in filter(None, (each.fault for each in twins)):
            faults[name] = fault
    for edge, link in stored_links(stored):
        if isinstance(link, Fault):
            faults[name_of(stored.members[edge.start])] = f"One of its {v.LINK} edges is faulty. {link}"
        else:
            links.append(link)
    ordered = sorted(set(links), key=repr)
    return with_faults(Ontology(classes, tuple(ordered), parents, descriptions, faults))


def stored_classes(stored: StoredCatalog) -> dict[str, list[StoredClass]]:
    found = defaultdict(list)
    for node in stored.labelled("Class"):
        if is_defined_class(node) or node.id in stored.attachments:
            found[name_of(node)].append(_read_class(stored, node))
    return found


def stored_links(stored: StoredCatalog) -> Iterator[tuple[Edge, LinkDefinition | Fault]]:
    for edge in stored.link_edges:
        if edge.start in stored.members:
            ends = {"from": name_of(stored.members[edge.start]), "to": name_of(stored.members[edge.end])}
            try:
                yield edge, link_from_config(to_config(edge, LINK_KEYS) | ends)
            except Fault as fault:
                yield edge, fault


def _read_class(stored: StoredCatalog, node: Node) -> StoredClass:
    """A node that has none of our keys is no part of the ontology, whatever plain properties it has."""
    try:
        config = to_config(node, CLASS_KEYS) if is_defined_class(node) else {}
        attached = [each for each in in_order(stored.attachments.get(node.id, [])) if each.key == "roles"]
        roles = [name_of(each.far) for each in attached if not each.is_backwards]
        if roles:
            config["roles"] = [*roles, *read_names(config.get("roles", []))]
        definition = class_from_config(name_of(node), config)
        return StoredClass(node, replace(definition, restricted=definition.restricted or bool(attached)), None)
    except (Fault, ValueError) as fault:
        label = value_of(node, "label")
        return StoredClass(node, ClassDefinition(name_of(node), label if isinstance(label, str) else None), str(fault))


def put_class(draft: Draft, definition: ClassDefinition, origin: str) -> None:
    """After `clear_class`, for one that is there already."""
    key, config = draft.node("Class", definition.name), class_config(definition)
    for position, role in enumerate(config.pop("roles", ())):
        draft.link(key, "roles", role, {v.POSITION: position})
    config["restricted"] = definition.restricted or bool(definition.roles)  # so that losing its last role closes it
    draft.set_properties(key, to_properties(config) | {v.ORIGIN: origin, v.HASH: class_digest(definition)})


def clear_class(draft: Draft, stored: StoredCatalog, node: Node) -> None:
    """It stays a `Class`, for tools and other classes to name."""
    ours = {*CLASS_KEYS, *(v.PREFIX + key for key in CLASS_KEYS), v.HASH} if is_defined_class(node) else set()
    draft.set_properties(node.id, dict.fromkeys(node.properties.keys() & ours))
    for attachment in stored.attachments.get(node.id, ()):
        draft.unlink(attachment.edge)


def put_link(draft: Draft, link: LinkDefinition, origin: str) -> None:
    config = link_config(link)
    start, end = (draft.node("Class", config.pop(key)) for key in ("from", "to"))
    draft.add_edge(v.LINK, start, end, to_properties(config) | {v.ORIGIN: origin})
