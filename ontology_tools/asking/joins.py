"""Paths as MATCH clauses, each with its guards, and terms as Cypher over their variables."""

from collections.abc import Callable, Collection, Iterable, Mapping
from copy import copy

from ontology_tools.asking.access import Access
from ontology_tools.asking.repeating import repeated_step
from ontology_tools.asking.statement import Symbols, arrow, where
from ontology_tools.asking.terms import Computed, Constant, NodeAt, Read, Term, prefixes
from ontology_tools.catalog.ontology import LinkStep, Route


class Joins:
    """The variable of each path that has been joined so far."""

    def __init__(self, access: Access, root: str, symbols: Symbols) -> None:
        self._access, self._root, self.symbols = access, root, symbols
        self._variables: dict[Route, str] = {(): symbols.variable()}
        self._ends: dict[Route, dict[bool, str]] = {}
        """For a path to a relationship: its end under True, and its start under False."""
        if root in access.ontology.edge_classes:
            self._ends[()] = {False: symbols.variable(), True: symbols.variable()}

    def __getitem__(self, path: Route) -> str:
        return self._variables[path]

    @property
    def roots(self) -> list[str]:
        """The variables that a WITH must keep, for paths to be joined after it."""
        return [self[()], *self._ends.get((), {}).values()]

    def afresh(self) -> "Joins":
        """From the same root, with nodes of its own."""
        other = copy(self)
        other._variables = {(): self[()]}
        other._ends = {path: ends for path, ends in self._ends.items() if not path}
        return other

    def renamed(self, variables: dict[Route, str]) -> "Joins":
        """After a WITH that keeps just these paths, under these names."""
        other = copy(self)
        other._variables = variables
        return other

    def start(self, conditions: Iterable[str] = ()) -> list[str]:
        """Finds each visible node of the root class that meets the conditions, once."""
        access, root, link = self._access, self[()], self._access.ontology.edge_classes.get(self._root)
        if link is None:
            pattern, guards = access.node(self._root, root), access.node_guards(self._root, root, self.symbols)
        else:
            start, end = self._ends[()][False], self._ends[()][True]
            pattern = access.node(link.start, start) + arrow(link.type, True, root) + access.node(link.end, end)
            guards = access.node_guards(link.start, start, self.symbols)
            guards += access.node_guards(link.end, end, self.symbols)
            guards += access.edge_guards(link, start, root, end, self.symbols)
        lines = [f"MATCH {pattern}{where([*(each.condition for each in guards if not each.pattern), *conditions])}"]
        # As a pattern, a scope lets the engine start from the caller instead of testing every node.
        scopes = [f"MATCH {each.pattern} WHERE {each.condition}" for each in guards if each.pattern]
        return [*lines, *scopes, f"WITH DISTINCT {', '.join(self.roots)}"] if scopes else lines

    def join(self, paths: Iterable[Route], required: Collection[Route] = ()) -> list[str]:
        """A clause for each step that is new, since within one clause a relationship could not be taken twice."""
        lines = []
        for path in dict.fromkeys(prefix for each in paths for prefix in prefixes(each)):
            if path not in self._variables:
                # The embedded engine can fail on a plain MATCH of variable length.
                may_be_plain = self._access.has_subqueries or path[-1].move != "repeatedly"
                kind = "MATCH" if path in required and may_be_plain else "OPTIONAL MATCH"
                clause = self._clause(path[:-1], path[-1], is_required=path in required)
                lines += [f"{kind} {clause}"] if clause else []
        return lines

    def cypher(self, term: Term, known: Mapping[Term, str] = {}) -> str:
        """`known` are terms that have a variable already."""
        return rendered(term, self.symbols, lambda each: known.get(each) or self._leaf(each))

    def _leaf(self, term: Term) -> str | None:
        if isinstance(term, NodeAt):
            return self[term.path]
        if isinstance(term, Read):
            if term.kind == "null":
                return "null"
            return self._access.read(term.node.of_class, self[term.node.path], term.property)
        return None

    def _clause(self, parent: Route, step: LinkStep, *, is_required: bool) -> str | None:
        path, near = (*parent, step), self[parent]
        if step.move == "off the edge":
            return self._off_the_edge(parent, step, is_required)
        far, edge = self.symbols.variable(), self.symbols.variable("r")
        self._variables[path] = edge if step.move == "onto the edge" else far
        ends = self._ends[path] = {step.forward: far, not step.forward: near}
        target = self._access.node(step.far_class, far)
        if step.move == "repeatedly":
            return repeated_step(self._access, step, near, far, self.symbols)
        guards = self._access.node_guards(step.far_class, far, self.symbols)
        guards += self._access.edge_guards(step.link, ends[False], edge, ends[True], self.symbols)
        return f"({near}){arrow(step.link.type, step.forward, edge)}{target}{where(list(map(str, guards)))}"

    def _off_the_edge(self, parent: Route, step: LinkStep, is_required: bool) -> str | None:
        """Both ends were found with the relationship. But the one that we came from is there even where that is not."""
        path, ends = (*parent, step), self._ends[parent]
        if not parent or is_required or step.forward == parent[-1].forward:
            self._variables[path] = ends[step.forward]
            return None
        again = self._variables[path] = self.symbols.variable()
        edge = arrow(step.link.type, step.forward, self[parent])
        return f"({ends[not step.forward]}){edge}{self._access.node(step.far_class, again)}"


def rendered(term: Term, symbols: Symbols, name_of: Callable[[Term], str | None]) -> str:
    """`name_of` must know every term that is neither a constant nor computed."""
    name = name_of(term)
    if name:
        return name
    if isinstance(term, Constant):
        return "null" if term.value is None else symbols.parameter(term.value)
    assert isinstance(term, Computed), term
    return term.template.format(*(rendered(arg, symbols, name_of) for arg in term.args))
