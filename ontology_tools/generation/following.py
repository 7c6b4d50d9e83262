"""An outline, held to the ontology. Cypher tools are static, so what depends on the caller is left out."""

from collections.abc import Mapping
from dataclasses import replace

from ontology_tools.catalog.hierarchy import Hierarchy, lineage
from ontology_tools.catalog.ontology import ALL_OTHERS, LinkDefinition, Ontology
from ontology_tools.catalog.sight import Sight
from ontology_tools.generation.outline import NodeClass, Outline, Property, Relation
from ontology_tools.language.spelling import may_be_misspelt


class Follower:
    def __init__(self, ontology: Ontology, role_parents: Hierarchy, notes: list[str]) -> None:
        self._ontology, self._role_parents, self._notes = ontology, role_parents, notes
        self._owner, self._stranger = Sight(ontology, None), Sight(ontology, frozenset())

    def bare_outline(self) -> Outline:
        """Its classes and links, before the data is sampled."""
        ontology = self._ontology
        scoped = [name for name in self._owner.classes if self._stranger.scopes(name)]
        if scoped:
            self._notes.append(f"Left out, as only `ask` can hold them to their scope: {', '.join(scoped)}.")
        usable = [name for name in self._owner.classes if name not in scoped]
        kinds = [self._kind(name) for name in usable if name not in ontology.edge_classes]
        links = [link for link in ontology.links if link.edge_class in (None, *usable)]
        return Outline({}, list(map(self._relation, links))).among(kinds)

    def narrowed(self, outline: Outline) -> Outline:
        """Of a filled one: without the properties that are not for everyone who has the tool."""
        kinds = {}
        for name, kind in outline.kinds.items():
            properties = self._open(name, kind.properties)
            example = {key: value for key, value in kind.example.items() if key in properties}
            kinds[name] = replace(
                kind, properties=properties, example=example, key=kind.key if kind.key in properties else None
            )
        relations = [
            replace(each, properties=self._open(each.edge_class, each.properties) if each.edge_class else {})
            for each in outline.relations
        ]
        return replace(outline, kinds=kinds, relations=relations)

    def _kind(self, name: str) -> NodeClass:
        ontology, key = self._ontology, self._ontology.definition(name).key
        others = [each for each in ontology.guarded if each not in self._owner.governing(name)]
        limited = [each for each in others if each in (*self._stranger.barred, *self._stranger.scoped)]
        excluded = dict.fromkeys(label for each in limited for label in ontology.labels(each.name))
        return NodeClass(
            name,
            ontology.labels(name),
            ontology.descriptions.get(name, ""),
            tuple(each.name for each in ontology.ancestry(name)[1:]),
            key=key[0] if len(key) == 1 else None,
            title=ontology.title(name),
            roles=self._roles(name),
            not_labels=tuple(excluded),
        )

    def _relation(self, link: LinkDefinition) -> Relation:
        roles = self._roles(*filter(None, (link.start, link.end, link.edge_class)))
        names = (link.name, link.inverse)
        return Relation(
            link.type, link.start, link.end, link.description, names=names, edge_class=link.edge_class, roles=roles
        )

    def _roles(self, *names: str) -> tuple[str, ...] | None:
        """Those that see all of these classes. None if everyone does."""
        if set(names) <= set(self._stranger.classes):
            return None
        lines = {
            role: lineage([role], self._role_parents) for role in sorted({*self._ontology.roles, *self._role_parents})
        }
        seeing = [
            role for role, line in lines.items() if set(names) <= set(Sight(self._ontology, frozenset(line)).classes)
        ]
        named = {role for name in names for each in self._owner.governing(name) for role in each.roles}
        return tuple(role for role in seeing if role in named or set(seeing).isdisjoint(lines[role][1:]))

    def _open(self, name: str, found: Mapping[str, Property]) -> dict[str, Property]:
        """A node may have a second class, so a name that any class with shared nodes closes is left out."""
        listed, rules = self._stranger.listed(name), self._ontology.ancestry(name)
        said = {rule.name: rule.description for each in reversed(rules) for rule in each.properties if rule.description}
        family = self._ontology.descendants(name)
        closed = [each for owner, each in self._stranger.closed if owner in rules or owner.name in family]

        def is_open(key: str) -> bool:
            if key in closed or not self._stranger.is_open(name, key):
                return False
            return key in listed or (
                ALL_OTHERS in listed and not any(each not in found and may_be_misspelt(each, key) for each in closed)
            )

        return {key: replace(each, description=said.get(key, "")) for key, each in found.items() if is_open(key)}
