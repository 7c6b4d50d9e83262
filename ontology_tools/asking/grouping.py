"""Planning: what the rows are grouped by, and over which nodes each aggregate runs, so that nothing counts twice."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ontology_tools.asking.request import AskError, within
from ontology_tools.asking.resolving import Ordering, Placed, Question, Related
from ontology_tools.asking.terms import (
    SORTABLE,
    Aggregate,
    Computed,
    NodeAt,
    Term,
    has_aggregate,
    joined,
    paths_of,
    prefixes,
    spelt,
    untrue_without,
    walk,
)
from ontology_tools.asking.visible import Fanout, VisibleData
from ontology_tools.catalog.ontology import Route

MOST_GRAINS = 10


class Grain(NamedTuple):
    """Aggregates that take each node of one path once."""

    path: Route
    aggregates: list[Aggregate]
    repeats: bool
    """The joins may give a node of that path more than once in a group."""


@dataclass
class Groups:
    filters: list[Term]
    nodes: list[NodeAt] = field(default_factory=list)
    """It groups by their identity."""
    values: list[Term] = field(default_factory=list)
    """And by these."""
    derived: list[Term] = field(default_factory=list)
    """Read from the nodes, once they are grouped."""
    grains: list[Grain] = field(default_factory=list)
    """At least one. It has no aggregates if there are none."""
    grain_of: dict[Aggregate, Route] = field(default_factory=dict)

    @property
    def required(self) -> set[Route]:
        return untrue_without(joined("AND", self.filters))

    def paths(self, aggregates: Iterable[Aggregate]) -> list[Route]:
        return paths_of(*self.filters, *self.nodes, *self.values, *aggregates)


class Sieve(NamedTuple):
    """Keeps the nodes of `from` whose own aggregates meet a condition."""

    grouping: Groups
    condition: Term


class QueryPlan(NamedTuple):
    root: str
    related: list[Related]
    """Those without an aggregate."""
    sieves: list[Sieve]
    grouping: Groups
    columns: dict[str, Term]
    group_filters: list[Term]
    order: list[Ordering]
    """The request's, and then what breaks ties."""
    limit: int | None
    offset: int


def plan(question: Question, data: VisibleData) -> QueryPlan:
    planner, root = _Planner(data, question.root.of_class), question.root
    selected = [each.term for each in question.columns.values()]
    keys = [term for term in selected if paths_of(term) and not has_aggregate(term)]
    if any(map(has_aggregate, question.terms_of_groups)):
        nodes = [term for term in keys if isinstance(term, NodeAt)]
    else:
        nodes = [root, *(each for term in keys for each in walk(term) if isinstance(each, NodeAt))]

    sieves = [planner.sieve(root, [], [_holding(each)]) for each in question.related if has_aggregate(each.condition)]
    group_filters = question.group_filters
    if group_filters and not keys:
        sieves.append(planner.sieve(root, question.filters, group_filters))
        group_filters = []

    columns = {name: Placed(place, _shown(term, data)) for name, (place, term) in question.columns.items()}
    grouping = Groups(question.filters, list(dict.fromkeys(nodes)))
    for term in keys:
        if not isinstance(term, NodeAt):
            planner.group_by(grouping, term)
    ties = [term for term in (*_identities(grouping.nodes, data), *grouping.values) if term.kind in SORTABLE]
    if any(not data.key(node) for node in grouping.nodes):
        ties += [each.term for each in columns.values() if each.term.kind in SORTABLE and paths_of(each.term)]
    order = [*question.order, *(Ordering("", term, False) for term in dict.fromkeys(ties))]
    planner.complete(grouping, [*columns.values(), *group_filters, *(Placed(each.place, each.term) for each in order)])
    return QueryPlan(
        root.of_class,
        [each for each in question.related if not has_aggregate(each.condition)],
        sieves,
        grouping,
        {name: each.term for name, each in columns.items()},
        [each.term for each in group_filters],
        order,
        question.limit,
        question.offset,
    )


def _shown(term: Term, data: VisibleData) -> Term:
    return data.title(term) if isinstance(term, NodeAt) else term


def _identities(nodes: list[NodeAt], data: VisibleData) -> list[Term]:
    return [part for node in nodes for part in data.key(node)]


def _holding(related: Related) -> Placed:
    template = "coalesce({0}, false)" if related.is_wanted else "(NOT coalesce({0}, false))"
    return Placed(related.place, Computed(template, (related.condition,), "boolean", is_strict=False))


class _Planner:
    def __init__(self, data: VisibleData, root: str) -> None:
        self._data, self._root = data, root

    def sieve(self, root: NodeAt, filters: list[Term], conditions: list[Placed]) -> Sieve:
        grouping = Groups(filters, [root])
        self.complete(grouping, conditions)
        return Sieve(grouping, joined("AND", [each.term for each in conditions]))

    def group_by(self, grouping: Groups, term: Term) -> None:
        is_of_the_nodes = set(paths_of(term)) <= {node.path for node in grouping.nodes}
        terms = grouping.derived if is_of_the_nodes else grouping.values
        if term not in terms:
            terms.append(term)

    def complete(self, grouping: Groups, wanted: list[Placed]) -> None:
        """Adds whatever it takes to work out these terms for each group."""
        for place, term in wanted:
            with within(place):
                self._provide(grouping, term)
        by_grain: dict[Route, list[Aggregate]] = {}
        for aggregate, path in grouping.grain_of.items():
            by_grain.setdefault(path, []).append(aggregate)
        if len(by_grain) > MOST_GRAINS:
            raise AskError(f"The request aggregates over more than {MOST_GRAINS} paths. Ask for less at once.")
        grains = [self._grain(grouping, path, aggregates) for path, aggregates in (by_grain or {(): []}).items()]
        grouping.grains = _fewest(grouping, grains)

    def _provide(self, grouping: Groups, term: Term) -> None:
        if isinstance(term, Aggregate):
            grouping.grain_of[term] = self._grain_of(term)
        elif not paths_of(term) or term in grouping.values:
            return
        elif not has_aggregate(term) and self._is_the_same_in_a_group(grouping, paths_of(term)):
            self.group_by(grouping, term)
        elif isinstance(term, Computed):
            for arg in term.args:
                self._provide(grouping, arg)
        else:
            path = spelt(paths_of(term)[0])
            raise AskError(
                f"It reads `{path}`, of which one row of the answer can have several. Select that too, or wrap it in "
                "an aggregate such as min or max.",
                "no single right answer",
            )

    def _is_the_same_in_a_group(self, grouping: Groups, paths: list[Route]) -> bool:
        """Where a path may be empty, the group of those that lack it has many parents."""

        def settles(node: Route, path: Route) -> bool:
            may_climb = node in grouping.required or path[: len(node)] == node
            return may_climb and self._is_to_one(node, path)

        grouped = [node.path for node in grouping.nodes]
        return all(path in grouped or any(settles(node, path) for node in grouped) for path in paths)

    def _grain_of(self, aggregate: Aggregate) -> Route:
        paths = sorted(paths_of(aggregate), key=len)
        for grain in paths:
            if all(self._is_to_one(grain, path) for path in paths):
                return grain
        raise AskError(
            f"It reads {' and '.join(f'`{spelt(path)}`' for path in paths)}, and none of these has just one of each "
            "other, so there is no one thing to count. Aggregate each path by itself.",
            "no single right answer",
        )

    def _grain(self, grouping: Groups, path: Route, aggregates: list[Aggregate]) -> Grain:
        """To learn that nothing repeats only spares work, so we do not try while the graph keeps changing."""
        joined_paths = grouping.paths(aggregates)
        is_worth_knowing = not self._data.reading.is_busy or joined_paths == [()]
        is_single = is_worth_knowing and all(self._is_to_one(path, each, by_edges=True) for each in (*joined_paths, ()))
        return Grain(path, aggregates, repeats=not is_single)

    def _is_to_one(self, start: Route, end: Route, *, by_edges: bool = False) -> bool:
        """Whether a node of one path has at most one of the other. `by_edges`, and by at most one way."""
        shared = [each for each in prefixes(start) if each in prefixes(end)]
        fanouts = [(self._upward, each) for each in prefixes(start)[len(shared) :]]
        fanouts += [(self._downward, each) for each in prefixes(end)[len(shared) :]]
        if by_edges and any(path[-1].move == "repeatedly" for _, path in fanouts):
            return False
        return all(fanout(path)[not by_edges] <= 1 for fanout, path in fanouts)

    def _downward(self, path: Route) -> Fanout:
        return self._data.fanout(path[-2].target if path[1:] else self._root, path[-1])

    def _upward(self, path: Route) -> Fanout:
        step = path[-1]
        if step.move == "onto the edge":
            return Fanout(1, 1)
        if step.move == "off the edge":
            return self._data.fanout(step.target, step._replace(forward=not step.forward, move="onto the edge"))
        parent = path[-2].target if path[1:] else self._root
        ends = {"start": parent} if step.forward else {"end": parent}  # a subclass, where the link is inherited
        return self._data.fanout(step.target, step._replace(forward=not step.forward, link=step.link._replace(**ends)))


def _fewest(grouping: Groups, grains: list[Grain]) -> list[Grain]:
    """Aggregates that do not mind repeats go along with a grain that joins their paths anyway."""
    kept: list[Grain] = []
    for grain in sorted(grains, key=lambda each: (not any(a.minds_repeats for a in each.aggregates), -len(each.path))):
        needed = set(paths_of(*grain.aggregates))
        hosts = [each for each in kept if _can_carry(each, grouping, needed)]
        if hosts and not any(each.minds_repeats for each in grain.aggregates):
            hosts[0].aggregates.extend(grain.aggregates)
        else:
            kept.append(grain)
    return kept


def _can_carry(grain: Grain, grouping: Groups, paths: Collection[Route]) -> bool:
    drops_repeats = grain.repeats and any(each.minds_repeats for each in grain.aggregates)
    tree = {prefix for path in grouping.paths(grain.aggregates) for prefix in prefixes(path)}
    return not drops_repeats and tree.issuperset(paths)
