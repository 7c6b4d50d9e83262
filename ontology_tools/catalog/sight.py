"""The ontology as someone with certain roles may know it. Nothing here looks at the data."""

from collections.abc import Iterable
from functools import cached_property

from ontology_tools.catalog.ontology import (
    ALL_OTHERS,
    ClassDefinition,
    LinkStep,
    Measure,
    Ontology,
    PropertyRule,
    Route,
)


class Sight:
    def __init__(self, ontology: Ontology, roles: frozenset[str] | None) -> None:
        """`roles` include the inherited ones. None is the owner, who has no roles or scopes to obey."""
        self.ontology, self.roles = ontology, roles
        self._governing: dict[str, list[ClassDefinition]] = {}
        self._routes: dict[str, dict[str, Route]] = {}

    @cached_property
    def classes(self) -> list[str]:
        return [name for name in self.ontology.askable if self._sees(name)]

    @cached_property
    def barred(self) -> list[ClassDefinition]:
        """No node of these is visible, under whichever class it is reached."""
        return [each for each in self.ontology.guarded if self._bars(each)]

    @cached_property
    def scoped(self) -> list[ClassDefinition]:
        """Those whose scope applies."""
        return [each for each in self.ontology.guarded if each.scope and not self._holds(each.scope.exempt)]

    @cached_property
    def closed(self) -> list[tuple[ClassDefinition, str]]:
        """Each closed property, after the class that closes it."""
        rules = ((each, rule) for each in self.ontology.guarded for rule in each.properties)
        return [(each, rule.name) for each, rule in rules if not self._admits(rule)]

    @property
    def is_limited(self) -> bool:
        return bool(self.barred or self.scoped or self.closed)

    def governing(self, name: str) -> list[ClassDefinition]:
        """The classes with rules to which every node of this one belongs."""
        if name not in self._governing:
            ancestry, labels = self.ontology.ancestry(name), set(self.ontology.labels(name))
            self._governing[name] = [
                each
                for each in self.ontology.guarded
                if each in ancestry or (labels and labels.issubset(self.ontology.labels(each.name)))
            ]
        return self._governing[name]

    def is_barred(self, name: str) -> bool:
        return any(each in self.barred for each in self.governing(name))

    def scopes(self, name: str) -> list[ClassDefinition]:
        """The governing classes whose scope applies."""
        return [each for each in self.governing(name) if each in self.scoped]

    def closers(self, property: str) -> list[ClassDefinition]:
        """The classes that close it, by its name or as one of all the others."""
        return [
            each
            for each, name in self.closed
            if name == property or (name == ALL_OTHERS and property not in self._named(each.name))
        ]

    def listed(self, name: str) -> list[str]:
        """The visible properties that the class and its ancestors name, and `*` if it stands for the rest."""
        ancestry = self.ontology.ancestry(name)
        named = [*ancestry[0].key, *self.ontology.title(name), *self._named(name)]
        shown = [each for each in dict.fromkeys(named) if self.is_open(name, each)]
        has_others = any(rule.name == ALL_OTHERS for each in ancestry for rule in each.properties)
        return shown + [ALL_OTHERS] * (has_others and self.is_open(name, ALL_OTHERS))

    def is_open(self, name: str, property: str) -> bool:
        return not any(each in self.governing(name) for each in self.closers(property))

    def measures(self, name: str) -> dict[str, Measure]:
        """Those that no role closes. One is closed too if it reads what is closed, which shows when it is resolved."""
        measures = self.ontology.measures(name).items()
        return {word: measure for word, measure in measures if not measure.roles or self._holds(measure.roles)}

    def routes(self, name: str) -> dict[str, Route]:
        if name not in self._routes:
            routes = self.ontology.routes(name).items()
            self._routes[name] = {word: route for word, route in routes if all(map(self._may_take, route))}
        return self._routes[name]

    def _may_take(self, step: LinkStep) -> bool:
        edge_class = step.link.edge_class
        if step.move == "repeatedly" and edge_class and (edge_class not in self.classes or self.scopes(edge_class)):
            return False
        return step.target in self.classes

    def _sees(self, name: str) -> bool:
        link = self.ontology.edge_classes.get(name)
        if self.is_barred(name):
            return False
        return link is None or all(
            self.ontology.definition(end).key and self._sees(end) for end in (link.start, link.end)
        )

    def _named(self, name: str) -> list[str]:
        return [property for each in self.ontology.ancestry(name) for property in each.named_properties]

    def _bars(self, definition: ClassDefinition) -> bool:
        is_closed = bool(definition.roles or definition.restricted) and not self._holds(definition.roles)
        return is_closed or definition.name in self.ontology.faults

    def _admits(self, rule: PropertyRule) -> bool:
        return not rule.hidden and (not rule.roles or self._holds(rule.roles))

    def _holds(self, roles: Iterable[str]) -> bool:
        return self.roles is None or not self.roles.isdisjoint(roles)
