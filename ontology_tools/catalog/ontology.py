"""The ontology: what the data's labels, properties and relationships are called, and who may see them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from ontology_tools.catalog.hierarchy import Hierarchy, lineage
from ontology_tools.catalog.tool import digest_of
from ontology_tools.language.english import plural, words

ALL_OTHERS = "*"


class PropertyRule(NamedTuple):
    name: str
    description: str = ""
    roles: tuple[str, ...] = ()
    hidden: bool = False

    @property
    def closes(self) -> bool:
        return bool(self.roles or self.hidden)


class Measure(NamedTuple):
    name: str
    value: str
    description: str = ""
    roles: tuple[str, ...] = ()


class Scope(NamedTuple):
    path: str
    bind: str
    exempt: tuple[str, ...] = ()


@dataclass(frozen=True)
class ClassDefinition:
    """What one class says of itself. Its description and parents are those of any `Class`."""

    name: str
    label: str | None = None
    key: tuple[str, ...] = ()
    title: tuple[str, ...] = ()
    properties: tuple[PropertyRule, ...] = ()
    measures: tuple[Measure, ...] = ()
    roles: tuple[str, ...] = ()
    restricted: bool = False
    """Closed, even with no role."""
    scope: Scope | None = None

    @property
    def has_rules(self) -> bool:
        return bool(self.roles or self.restricted or self.scope or any(rule.closes for rule in self.properties))

    @property
    def named_properties(self) -> list[str]:
        listed = (rule.name for rule in self.properties if rule.name != ALL_OTHERS)
        return list(dict.fromkeys([*self.key, *self.title, *listed]))


class LinkDefinition(NamedTuple):
    start: str
    type: str
    end: str
    name: str | None = None
    inverse: str | None = None
    edge_class: str | None = None
    """Its `as`."""
    description: str = ""

    def __str__(self) -> str:
        return f"({self.start})-[:{self.type}]->({self.end})"


class LinkStep(NamedTuple):
    """One move along a path."""

    name: str
    link: LinkDefinition
    forward: bool
    """With the arrow."""
    move: Literal["across", "repeatedly", "onto the edge", "off the edge"] = "across"

    @property
    def far_class(self) -> str:
        """At the end of the relationship that the step faces."""
        return self.link.end if self.forward else self.link.start

    @property
    def target(self) -> str:
        return str(self.link.edge_class) if self.move == "onto the edge" else self.far_class


Route = tuple[LinkStep, ...]


@dataclass(frozen=True, eq=False)
class Ontology:
    classes: Mapping[str, ClassDefinition] = field(default_factory=dict)
    links: tuple[LinkDefinition, ...] = ()
    parents: Hierarchy = field(default_factory=dict)
    descriptions: Mapping[str, str] = field(default_factory=dict)
    faults: Mapping[str, str] = field(default_factory=dict)
    """By class: why it is closed to everyone."""

    def __bool__(self) -> bool:
        return bool(self.classes or self.links)

    @cached_property
    def digest(self) -> str:
        return digest_of(repr(self))

    def definition(self, name: str) -> ClassDefinition:
        return self.classes.get(name) or ClassDefinition(name)

    def ancestry(self, name: str) -> list[ClassDefinition]:
        """The class itself first."""
        return list(map(self.definition, lineage([name], self.parents)))

    @cached_property
    def edge_classes(self) -> dict[str, LinkDefinition]:
        return {link.edge_class: link for link in self.links if link.edge_class}

    @cached_property
    def askable(self) -> list[str]:
        return sorted({*(name for name, each in self.classes.items() if each.key), *self.edge_classes})

    @cached_property
    def guarded(self) -> list[ClassDefinition]:
        """The classes that keep anything from anyone."""
        names = {*self.faults, *(name for name, each in self.classes.items() if each.has_rules)}
        return list(map(self.definition, sorted(names)))

    @cached_property
    def roles(self) -> frozenset[str]:
        """All that it names."""
        named: set[str] = set()
        for each in self.classes.values():
            named.update(each.roles, each.scope.exempt if each.scope else ())
            named.update(*(rule.roles for rule in each.properties), *(measure.roles for measure in each.measures))
        return frozenset(named)

    def labels(self, name: str) -> tuple[str, ...]:
        """A node is of the class if it has any of these: its own, or a descendant's."""
        family = (each for each in self.descendants(name) if each not in self.edge_classes)
        return tuple(dict.fromkeys(self.definition(each).label or each for each in family))

    @cached_property
    def all_labels(self) -> frozenset[str]:
        known = {*self.classes, *self.parents, *(end for link in self.links for end in (link.start, link.end))}
        return frozenset(label for name in known for label in self.labels(name))

    def descendants(self, name: str) -> list[str]:
        """The class itself first."""
        return lineage([name], self._children)

    def title(self, name: str) -> tuple[str, ...]:
        return next((each.title for each in self.ancestry(name) if each.title), ())

    def measures(self, name: str) -> dict[str, Measure]:
        return {measure.name: measure for each in reversed(self.ancestry(name)) for measure in each.measures}

    def routes(self, name: str) -> dict[str, Route]:
        """The links that start at this class, by name. One is two steps if it is short for them."""
        return {word: route for each in reversed(self.ancestry(name)) for word, route in self.own_routes[each.name]}

    def ends_of(self, edge_class: str) -> tuple[LinkStep, LinkStep]:
        """The steps from a relationship to its start and its end."""
        return _ends(self.edge_classes[edge_class])

    def follow(self, name: str, path: str) -> tuple[Route, str] | None:
        """The steps of a path like `rep.EmployeeId`, and its last name. None if there is no such link."""
        *links, last = (part.strip() for part in path.split("."))
        route: Route = ()
        for link in links:
            steps = self.routes(route[-1].target if route else name).get(link)
            if steps is None:
                return None
            route += steps
        return route, last

    @cached_property
    def own_routes(self) -> Mapping[str, list[tuple[str, Route]]]:
        """By class, without what it inherits. In a faulty one, a name may come twice."""
        routes: dict[str, list[tuple[str, Route]]] = defaultdict(list)
        for link in self.links:
            for owner, word, route in _routes_of(link):
                routes[owner].append((word, route))
        return routes

    @cached_property
    def _children(self) -> Hierarchy:
        children: dict[str, tuple[str, ...]] = defaultdict(tuple)
        for child, parents in self.parents.items():
            for parent in parents:
                children[parent] += (child,)
        return children


def _routes_of(link: LinkDefinition) -> Iterator[tuple[str, str, Route]]:
    """Each after the class that it starts from, and its name."""
    for forward, owner, name in ((True, link.start, link.name), (False, link.end, link.inverse)):
        route: Route = (LinkStep(name or "", link, forward),)
        if link.edge_class:
            is_second_of_its_class = link.start == link.end and not forward
            onto = "incoming_" * is_second_of_its_class + link_name(link.edge_class, many=True)
            off = _ends(link)[forward]
            route = (LinkStep(onto, link, forward, "onto the edge"), off)
            yield owner, onto, route[:1]
            yield link.edge_class, off.name, (off,)
        if name:
            yield owner, name, route
        if name and link.start == link.end:
            yield owner, f"all_{name}", (LinkStep(f"all_{name}", link, forward, "repeatedly"),)


def _ends(link: LinkDefinition) -> tuple[LinkStep, LinkStep]:
    start, end = ("source", "target") if link.start == link.end else (link_name(link.start), link_name(link.end))
    return LinkStep(start, link, False, "off the edge"), LinkStep(end, link, True, "off the edge")


def link_name(class_name: str, *, many: bool = False) -> str:
    """`OrderLine` gives `order_line` or `order_lines`."""
    noun = words(class_name)
    return (plural(noun) if many else noun).replace(" ", "_")
