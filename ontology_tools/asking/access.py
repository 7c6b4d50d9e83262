"""Applying access: the conditions under which a caller may see a node, a relationship or a property.

A node obeys the rules of every class that it has a label of, whichever class it was reached as.
"""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from ontology_tools.asking.memory import Reading
from ontology_tools.asking.statement import CypherText, Symbols, any_of, arrow, has_any, where
from ontology_tools.backends.traits import traits_of
from ontology_tools.backends.values import type_name
from ontology_tools.catalog.coercion import coerce
from ontology_tools.catalog.ontology import ClassDefinition, LinkDefinition, Route
from ontology_tools.catalog.sight import Sight
from ontology_tools.errors import ToolCallError
from ontology_tools.language.spelling import may_be_misspelt
from ontology_tools.store.footprint import Footprint, is_catalog_label
from ontology_tools.syntax.tokens import quote_name

_SAMPLED = 20


class UnboundScopeError(ToolCallError):
    pass


class Guard(NamedTuple):
    condition: str
    pattern: str = ""
    """If there is one, the condition is about its nodes, and some match of it must meet that."""

    def __str__(self) -> str:
        return f"EXISTS {{ MATCH {self.pattern} WHERE {self.condition} }}" if self.pattern else self.condition


class Access:
    def __init__(self, sight: Sight, context: Mapping[str, Any], reading: Reading) -> None:
        self.sight, self.ontology = sight, sight.ontology
        self.has_subqueries = traits_of(reading.graph).has_subqueries
        self._context, self.reading = context, reading

    def pattern(self, name: str, variable: str) -> str:
        """Every node or relationship of the class, visible or not."""
        link = self.ontology.edge_classes.get(name)
        if link is None:
            return self.node(name, variable)
        return self.node(link.start, "") + arrow(link.type, True, variable) + self.node(link.end, "")

    def node(self, name: str, variable: str) -> str:
        return f"({variable}:{any_of(self.ontology.labels(name))})"

    def node_guards(self, name: str, variable: str, symbols: Symbols) -> list[Guard]:
        labels, own_scopes = self.ontology.labels(name), self.sight.scopes(name)
        guards = [Guard(f"{variable}.{mark} IS NULL") for mark in self._marks_of_the_catalog(labels)]
        guards += [self._scope(each, variable, symbols) for each in own_scopes]
        excluded = self._of_nodes(self.sight.barred)
        for other in self._of_nodes(self.sight.scoped):
            if other in self.scopes_of_some(name):
                is_other = has_any(variable, self.ontology.labels(other.name))
                guards.append(Guard(f"(NOT {is_other} OR {self._scope(other, variable, symbols)})"))
            elif other not in own_scopes:  # no node is of both, and one that has just become so stays hidden
                excluded.append(other)
        limiting = [*self.sight.barred, *self.sight.scoped, *(each for each, _ in self.sight.closed)]
        meant = [label for each in dict.fromkeys(limiting) for label in self.labels_meant(each)]
        if excluded or meant:
            guards.append(Guard(f"NOT {has_any(variable, (*self._labels(excluded), *meant))}"))
        return guards

    def labels_meant(self, definition: ClassDefinition) -> list[str]:
        """If the data lacks a class's label: those much like it that no class has. Its rules may be meant for them."""
        written = definition.label or definition.name

        def near_misses() -> list[str]:
            held = self.reading.remember("labels", lambda: self.reading.graph.names()[0])
            if written in held or definition.name in self.ontology.edge_classes:
                return []
            unclaimed = set(held) - self.ontology.all_labels
            return sorted(each for each in unclaimed if may_be_misspelt(written, each) and not is_catalog_label(each))

        return self.reading.remember((self.ontology.digest, definition.name), near_misses)

    def edge_guards(self, link: LinkDefinition, start: str, edge: str, end: str, symbols: Symbols) -> list[Guard]:
        """Beyond those of its ends."""
        scopes = self.sight.scopes(link.edge_class) if link.edge_class else []
        guards = [self._scope_of_edge(link, each, start, edge, end, symbols) for each in scopes]
        for rival in self.rivals(link):
            starts, ends = self.ontology.labels(rival.start), self.ontology.labels(rival.end)
            guards.append(Guard(f"NOT ({has_any(start, starts)} AND {has_any(end, ends)})"))
        return guards

    def rivals(self, link: LinkDefinition) -> list[LinkDefinition]:
        """Other links of its type whose relationships have rules. Nodes with several labels could put one in both."""
        limited = [*self.sight.barred, *self.sight.scoped, *(each for each, _ in self.sight.closed)]
        return [
            other
            for name, other in self.ontology.edge_classes.items()
            if other.type == link.type and other != link and any(each in limited for each in self.sight.governing(name))
        ]

    def scopes_of_some(self, name: str) -> list[ClassDefinition]:
        """Other classes to which some of its nodes belong, and within whose scope the caller may see them."""
        scoped = [each for each in self._of_nodes(self.sight.scoped) if each not in self.sight.scopes(name)]
        usable = [each for each in scoped if not self.sight.is_barred(each.name)]
        if not usable or name in self.ontology.edge_classes:
            return []
        below = [each for each in usable if each.name in self.ontology.descendants(name)]
        text = f"MATCH {self.node(name, 'n')} WHERE {has_any('n', self._labels(usable))} RETURN DISTINCT labels(n) AS l"
        found = self.reading.fact(CypherText(text, {}), lambda rows: {label for row in rows for label in row["l"]})
        beside = [each for each in usable if each not in below and not found.isdisjoint(self._labels([each]))]
        return below + list(filter(self._has_its_value, beside))  # a refusal would tell that such a node exists

    def _has_its_value(self, scoped: ClassDefinition) -> bool:
        try:
            self._bound_value(scoped)
        except UnboundScopeError:
            return False
        return True

    def read(self, name: str, variable: str, property: str) -> str:
        """Null on the nodes of any class that closes it."""
        value, closers = f"{variable}.{quote_name(property)}", self.closers(property)
        if any(each in self.sight.governing(name) for each in closers):
            return "null"
        if name in self.ontology.edge_classes or not self._of_nodes(closers):
            return value
        return f"CASE WHEN {has_any(variable, self._labels(self._of_nodes(closers)))} THEN null ELSE {value} END"

    def is_open(self, name: str, property: str) -> bool:
        return not any(each in self.sight.governing(name) for each in self.closers(property))

    def closers(self, property: str) -> list[ClassDefinition]:
        """Also a class that closes a name much like it, which its data does not have: that name is misspelt."""
        misspelling = [
            each
            for each, closed in self.sight.closed
            if property not in each.named_properties
            and may_be_misspelt(closed, property)
            and closed not in self.all_properties(each.name)
        ]
        return self.sight.closers(property) + misspelling

    def all_properties(self, name: str) -> set[str]:
        """Of the class's data, visible or not."""
        text = f"MATCH {self.pattern(name, 'x')} UNWIND keys(x) AS name RETURN DISTINCT name"
        return self.reading.fact(CypherText(text, {}), lambda rows: {row["name"] for row in rows})

    def _scope(self, scoped: ClassDefinition, variable: str, symbols: Symbols) -> Guard:
        route, property = self._path(scoped)
        return self._reaching(scoped, variable, route, property, symbols)

    def _scope_of_edge(
        self, link: LinkDefinition, scoped: ClassDefinition, start: str, edge: str, end: str, symbols: Symbols
    ) -> Guard:
        route, property = self._path(scoped)
        origin = edge if not route else end if route[0].forward else start
        return self._reaching(scoped, origin, route[1:], property, symbols)

    def _reaching(self, scoped: ClassDefinition, origin: str, route: Route, property: str, symbols: Symbols) -> Guard:
        """A scope's path runs over all the data, whatever the caller may see of it."""
        pattern, tip, last = f"({origin})", origin, origin
        ends: dict[bool, str] = {}
        for step in route:
            if step.move == "off the edge":
                last = ends[step.forward]
                continue
            pattern += "" if last == tip else f", ({last})"
            tip, edge = symbols.variable("s"), symbols.variable("s") if step.move == "onto the edge" else ""
            pattern += arrow(step.link.type, step.forward, edge, repeated=step.move == "repeatedly")
            pattern += self.node(step.far_class, tip)
            ends = {step.forward: tip, not step.forward: last}
            last = edge or tip
        condition = f"{last}.{quote_name(property)} = {symbols.parameter(self._bound_value(scoped))}"
        return Guard(condition, pattern if route else "")

    def _path(self, scoped: ClassDefinition) -> tuple[Route, str]:
        followed = scoped.scope and self.ontology.follow(scoped.name, scoped.scope.path)
        assert followed, "a class with a faulty scope is barred"
        return followed

    def _bound_value(self, scoped: ClassDefinition) -> object:
        assert scoped.scope
        bind, (route, property) = scoped.scope.bind, self._path(scoped)
        value = self._context.get(bind)
        if value is None or value == "":
            problem = f"This needs '{bind}' from the caller's context or token, which has none."
            raise UnboundScopeError(
                f"{problem} It cannot be passed as an argument.", reason=f"the context lacks {bind}"
            )
        read = f"x.{quote_name(property)}"
        pattern = self.pattern(route[-1].target if route else scoped.name, "x")
        sample = CypherText(f"MATCH {pattern}{where([f'{read} IS NOT NULL'])} RETURN {read} AS v LIMIT {_SAMPLED}", {})
        kinds = self.reading.fact(sample, lambda rows: sorted({type_name(row["v"]) for row in rows}))
        for kind in reversed(kinds or ["string"]):
            with suppress(ValueError, KeyError):
                converted = coerce(kind, value)
                if kind != "integer" or str(converted) == str(value):  # `007` is not the caller 7
                    return converted
        problem = f"The caller's '{bind}' is not of the type that their scope compares it with."
        raise UnboundScopeError(problem, reason=f"the context has a wrong {bind}")

    def _marks_of_the_catalog(self, labels: tuple[str, ...]) -> tuple[str, ...]:
        if not any(map(is_catalog_label, labels)):
            return ()
        return self.reading.remember(labels, lambda: Footprint(self.reading.graph).marks(labels, is_home=True))

    def _of_nodes(self, classes: list[ClassDefinition]) -> list[ClassDefinition]:
        return [each for each in classes if self.ontology.labels(each.name)]

    def _labels(self, classes: list[ClassDefinition]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(label for each in classes for label in self.ontology.labels(each.name)))
