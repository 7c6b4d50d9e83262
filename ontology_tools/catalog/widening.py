"""Who can see or do more under one catalog than under another, with what both of them have.

Each role is tried alone against each rule alone. A rule asks for any one of its roles, so if none admits a new role,
no caller gains anything, whatever roles they combine.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ontology_tools.catalog.access import may_call, roles_named, sight_of
from ontology_tools.catalog.definition import unused_by
from ontology_tools.catalog.ontology import ALL_OTHERS, ClassDefinition, LinkDefinition, Ontology
from ontology_tools.catalog.parameter import Parameter
from ontology_tools.catalog.sight import Sight
from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import DEFAULT_MAX_ROWS, DEFAULT_TIMEOUT, Tool
from ontology_tools.language.english import listed

_ANYONE = ""
Gains = Iterator[tuple[str, str]]
"""The name of a tool or a class, and what someone can now do with it."""


class Widening(NamedTuple):
    name: str
    why: str


def widenings(
    old: Catalog, new: Catalog, *, require_roles: bool = False, shares_nodes: Callable[[str], bool] = lambda _: False
) -> list[Widening]:
    """`shares_nodes` tells whether any node of a label has another label too."""
    roles = sorted({_ANYONE, *roles_named(old), *roles_named(new), *old.role_parents, *new.role_parents})
    successions = list(_successions(old, new))
    gainers: dict[tuple[str, str], list[str]] = defaultdict(list)
    callable_by_someone = set()
    for role in roles:
        before, after = (sight_of(each, role) for each in (old, new))
        gains = [*_in_the_ontology(before, after, shares_nodes)]
        for tool, forerunners in successions:
            if may_call(tool, after, require_roles):
                callable_by_someone.add(tool.name)
                if not any(may_call(each, before, require_roles) for each in forerunners):
                    gains.append((tool.name, "call it"))
        for gain in dict.fromkeys(gains):
            gainers[gain].append(role)

    closed = set(new.sight.ontology.askable) - set(sight_of(new, _ANYONE).classes)
    found = [Widening(name, f"{_who(them, name in closed)} can now {what}.") for (name, what), them in gainers.items()]
    for tool, (forerunner, *_) in successions:
        if tool.name in callable_by_someone and tool != forerunner:
            found += (Widening(tool.name, why) for why in _lifted(forerunner, tool))
    return sorted(found)


def _who(roles: list[str], has_other_rules: bool) -> str:
    if _ANYONE in roles:
        return "Anyone whom no other rule stops" if has_other_rules else "Anyone"
    return f"The role{'s' * (len(roles) > 1)} {listed(roles)}"


def _successions(old: Catalog, new: Catalog) -> Iterator[tuple[Tool, list[Tool]]]:
    """Each tool with those that it continues: by its name or an alias or, under a new name, by doing the same."""
    by_deed = defaultdict(list)
    for tool in old.tools.values():
        by_deed[tool.action, repr(tool.request)].append(tool)
    for tool in new.tools.values():
        names = dict.fromkeys(old.aliases.get(name, name) for name in (tool.name, *tool.aliases, *tool.supersedes))
        named = [old.tools[name] for name in names if name in old.tools]
        forerunners = named[:1] if tool.name in old.tools else named or by_deed[tool.action, repr(tool.request)]
        if forerunners:
            yield tool, forerunners


def _lifted(old: Tool, new: Tool) -> Iterator[str]:
    """What a caller can do with the new tool, and could not with the old."""
    if old.read_only and not new.read_only:
        yield "It can now write."
    elif new.effects.destroys and not old.effects.destroys and old.cypher_query:
        yield f"It can now overwrite or delete, with {new.effects.destroys}."
    if new.effects.external and not old.effects.external:
        yield f"It now reaches beyond the graph, with {new.effects.external}."
    if not (new.cypher_query or new.request) and (new.action != old.action or old.request):
        yield f"It can now do all that the {'endpoint' if new.endpoint else 'builtin'} '{new.action.target}' can."
    if new.cypher_query and old.builtin in ("ask", "describe", "find"):
        yield "It is now Cypher, which does not obey the ontology."
    for key, default in (("max_rows", DEFAULT_MAX_ROWS), ("timeout", DEFAULT_TIMEOUT)):
        before, after = (getattr(tool, key) or default for tool in (old, new))
        if after > before:
            yield f"Its `{key}` rises from {before:g} to {after:g}."

    unused = unused_by(new, new.declared)
    parameters = {each.name: each for each in new.parameters if each.name not in unused}
    bound = {each.bind for each in parameters.values()}
    for before in (each for each in old.parameters if each.name not in unused_by(old, old.declared)):
        after = parameters.get(before.name)
        if before.bind and (after.bind != before.bind if after else before.bind not in bound):
            yield f"${before.name} is no longer bound to the caller's '{before.bind}'."
        elif after and not after.bind:
            yield from (f"${before.name} {why}." for why in _loosened(before, after))


def _loosened(old: Parameter, new: Parameter) -> Iterator[str]:
    if old.enum and (not new.enum or any(choice not in old.enum for choice in new.enum)):
        yield "takes values beyond its old `enum`"
    if old.minimum is not None and (new.minimum is None or new.minimum < old.minimum):
        yield f"can be below {old.minimum}"
    if old.maximum is not None and (new.maximum is None or new.maximum > old.maximum):
        yield f"can be above {old.maximum}"
    if old.pattern and new.pattern != old.pattern:
        yield f"need no longer match {old.pattern}"
    if old.required and not new.required and new.default is None:
        yield "can be left out"
    if old.match != new.match:
        yield f"now suggests names of {new.match}" if new.match else f"is no longer held to the visible {old.match}"


def _in_the_ontology(old: Sight, new: Sight, shares_nodes: Callable[[str], bool]) -> Gains:
    """By what is in the data, not by class, so that no new name or parent hides a gain."""
    before, after = _Rights(old), _Rights(new)
    known, reached = _all_parts(old.ontology), _all_parts(new.ontology) | _linked_parts(new.ontology)
    of_subclasses = {label for name in old.ontology.parents for label in old.ontology.labels(name)}
    for (part, grant), name in after.grants.items():
        is_known = name in old.ontology.askable or part in known
        if is_known and (part, grant) not in before.grants and not before.covers(part, grant):
            yield name, grant
    for (part, rule), name in before.rules.items():
        if (part, rule) in after.rules:
            continue
        if part in reached:
            yield name, rule[0]
        elif part in of_subclasses or shares_nodes(part):
            yield part, "see such nodes under any other class that they have"


class _Rights:
    """Each grant and each rule, under the label or the relationship that it is about. It maps to its class."""

    def __init__(self, sight: Sight) -> None:
        self._ontology = ontology = sight.ontology
        self.grants: dict[tuple[str, str], str] = {}
        self.rules: dict[tuple[str, tuple[str, ...]], str] = {}
        """What lifting it would let one do, and whatever else tells it from another."""
        for name in ontology.askable:
            rules = (rule.name for each in ontology.ancestry(name) for rule in each.properties)
            properties = [*ontology.definition(name).key, *ontology.title(name), *rules]
            shown = [_seeing(each) for each in properties if sight.is_open(name, each)]
            used = [f"use its measure {word}" for word in sight.measures(name)]
            for part in _parts(ontology, name):
                self.grants |= {(part, grant): name for grant in ("ask about it", *shown, *used)}
        for link in ontology.links:
            for start, end, is_named, way in (
                (link.start, link.end, link.name, "to"),
                (link.end, link.start, link.inverse, "from"),
            ):
                ends = ontology.labels(end) if (is_named or link.edge_class) and end in ontology.askable else ()
                grants = [f"follow {link.type} {way} {label}" for label in ends]
                self.grants |= {(part, grant): start for part in ontology.labels(start) for grant in grants}
        for each in sight.barred:
            self._rule(each, "see it")
        for each in sight.scoped:
            self._rule(each, "see it beyond their scope", *self._scope(each))
        for each, property in sight.closed:
            self._rule(each, _seeing(property), *(sorted(each.named_properties) if property == ALL_OTHERS else ()))

    def covers(self, part: str, grant: str) -> bool:
        """A property that `*` stood for is nothing new."""
        is_closed = any(known == part and rule[0] == grant for known, rule in self.rules)
        return grant.startswith("see its") and (part, _seeing(ALL_OTHERS)) in self.grants and not is_closed

    def _rule(self, definition: ClassDefinition, *rule: str) -> None:
        for name in self._ontology.descendants(definition.name):
            self.rules |= {(part, rule): definition.name for part in _parts(self._ontology, name)}

    def _scope(self, definition: ClassDefinition) -> Iterator[str]:
        assert definition.scope
        route, property = self._ontology.follow(definition.name, definition.scope.path) or ((), "")
        yield from (definition.scope.bind, property)
        for step in route:
            yield repr((step.link.type, step.forward, step.move, sorted(self._ontology.labels(step.far_class))))


def _all_parts(ontology: Ontology) -> set[str]:
    return {part for name in ontology.askable for part in _parts(ontology, name)}


def _parts(ontology: Ontology, name: str) -> list[str]:
    link = ontology.edge_classes.get(name)
    return _parts_of_link(ontology, link) if link else list(ontology.labels(name))


def _linked_parts(ontology: Ontology) -> set[str]:
    return {part for link in ontology.links for part in _parts_of_link(ontology, link)}


def _parts_of_link(ontology: Ontology, link: LinkDefinition) -> list[str]:
    return [f"{start} {link.type} {end}" for start in ontology.labels(link.start) for end in ontology.labels(link.end)]


def _seeing(property: str) -> str:
    return "see its other properties" if property == ALL_OTHERS else f"see its {property}"
