"""Emitting: a plan as Cypher that both engines run.

    MATCH (n0:Invoice)                                              the root, its guards and its own conditions
    ...                                                             `with`, `without` and the sieves
    OPTIONAL MATCH (n0)-[r2:BILLED_TO]->(n1:Customer)               one clause for each step
    WITH n1, sum(n0.Total) AS a3                                    the groups
    WITH n1, n1.Name AS d4, a3                                      what is read from grouped nodes
    RETURN d4 AS c0, a3 AS c1 ORDER BY ...                          the ending

With several grains, all but the ending is written once for each, and the parts are merged by their groups.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from ontology_tools.asking.access import Access
from ontology_tools.asking.grouping import Grain, Groups, QueryPlan, Sieve
from ontology_tools.asking.joins import Joins, rendered
from ontology_tools.asking.resolving import Related
from ontology_tools.asking.statement import CypherText, Symbols, where
from ontology_tools.asking.terms import (
    Aggregate,
    NodeAt,
    Term,
    null_without,
    paths_of,
    untrue_without,
)
from ontology_tools.catalog.ontology import Route

_AGGREGATES = {"median": "percentileCont({0}, 0.5)"}
_WITHOUT_NOISE = "CASE WHEN abs({0}) >= 1 THEN round({0}, 8) WHEN abs({0}) >= 0.0001 THEN round({0}, 12) ELSE {0} END"
"""Adding floats leaves noise in the last digits, which would decide ties and a test like `sum(x) > 39.62`."""


class Parts(NamedTuple):
    """For an engine without subqueries: statements whose rows we merge, and hand to the ending as `$rows`."""

    statements: list[CypherText]
    keys: list[str]
    """The columns that make a group."""
    ending: Callable[[list[str]], CypherText]
    """From the columns that the rows have."""


class Emitter:
    def __init__(self, plan: QueryPlan, access: Access, most_rows: int) -> None:
        self._plan, self._access, self._has_subqueries = plan, access, access.has_subqueries
        self._most_rows, self._symbols = most_rows, Symbols()
        self._names = self._name(plan.grouping)

    def emit(self) -> CypherText | Parts:
        grouping = self._plan.grouping
        parts = [self._part(grain) for grain in grouping.grains]
        if len(parts) == 1:
            return self._symbols.statement([*parts[0], *self._ending()])
        keys = [self._names[term] for term in (*grouping.nodes, *grouping.values)]
        shared = [*keys, *(self._names[term] for term in grouping.derived)]
        own = [[self._names[each] for each in grain.aggregates] for grain in grouping.grains]
        if not self._has_subqueries:
            returns = (f"RETURN {', '.join([*shared, *names])}" for names in own)
            statements = [self._symbols.statement([*lines, last]) for lines, last in zip(parts, returns, strict=True)]
            return Parts(statements, keys, self._ending_over_rows)
        aggregates = [name for names in own for name in names]
        lines: list[str] = []
        for part, names in zip(parts, own, strict=True):
            columns = [*shared, *(name if name in names else f"null AS {name}" for name in aggregates)]
            lines += ["UNION ALL" if lines else "CALL {", *part, f"RETURN {', '.join(columns)}"]
        merged = [*shared, *(f"max({name}) AS {name}" for name in aggregates)]
        return self._symbols.statement([*lines, "}", f"WITH {', '.join(merged)}", *self._ending()])

    def _name(self, grouping: Groups) -> dict[Term, str]:
        aggregates = [each for grain in grouping.grains for each in grain.aggregates]
        terms: dict[str, list[Term]] = {
            "g": [*grouping.nodes],
            "k": grouping.values,
            "d": grouping.derived,
            "a": [*aggregates],
        }
        return {term: self._symbols.variable(initial) for initial, each in terms.items() for term in each}

    def _part(self, grain: Grain) -> list[str]:
        plan, joins = self._plan, Joins(self._access, self._plan.root, self._symbols)
        of_the_root = [each for each in plan.grouping.filters if paths_of(each) in ([], [()])]
        lines = joins.start(list(map(joins.cypher, of_the_root)))
        for related in plan.related:
            lines += self._related(related, joins)
        for sieve in plan.sieves:
            lines += self._sieve(sieve, joins, of_the_root)

        lines += self._joined(plan.grouping, grain, joins, of_the_root)
        keys = {self._names[term]: joins.cypher(term) for term in (*plan.grouping.nodes, *plan.grouping.values)}
        lines += self._grouped(plan.grouping, grain, joins, keys, self._names)
        if plan.grouping.derived:
            kept = [*keys, *(self._names[each] for each in grain.aggregates)]
            regrouped = joins.renamed({node.path: self._names[node] for node in plan.grouping.nodes})
            derived = (f"{regrouped.cypher(term)} AS {self._names[term]}" for term in plan.grouping.derived)
            lines.append(f"WITH {', '.join([*kept, *derived])}")
        return lines

    def _related(self, related: Related, root: Joins) -> list[str]:
        condition, joins, roots = related.condition, root.afresh(), ", ".join(root.roots)
        sign = "" if related.is_wanted else "NOT "
        clauses = joins.join(paths_of(condition), untrue_without(condition) if self._has_subqueries else ())
        holds = joins.cypher(condition)
        if not clauses:
            return [f"WITH {roots} WHERE {sign}coalesce({holds}, false)"]
        if self._has_subqueries:
            return [f"WITH {roots} WHERE {sign}EXISTS {{", *clauses, f"WITH * WHERE {holds} RETURN 1 AS one", "}"]
        hits = self._symbols.variable("a")
        return [*clauses, f"WITH {roots}, count(CASE WHEN {holds} THEN 1 END) AS {hits}", f"WHERE {sign}{hits} > 0"]

    def _sieve(self, sieve: Sieve, root: Joins, done: list[Term]) -> list[str]:
        """All its groups are nodes of the root, so each grain can go on from the one before."""
        names, lines = self._name(sieve.grouping), []
        keys = {variable: variable for variable in root.roots}
        for grain in sieve.grouping.grains:
            joins = root.afresh()
            lines += self._joined(sieve.grouping, grain, joins, done)
            values = {names[term]: joins.cypher(term) for term in sieve.grouping.values}
            lines += self._grouped(sieve.grouping, grain, joins, values | keys, names)
            keys |= {name: name for name in (*values, *(names[each] for each in grain.aggregates))}
        known = {term: name for term, name in names.items() if name in keys}
        return [*lines, f"WITH * WHERE {root.cypher(sieve.condition, _without_noise(known))}"]

    def _joined(self, grouping: Groups, grain: Grain, joins: Joins, done: list[Term]) -> list[str]:
        """What must be there is joined and filtered first, so that the engine may start anywhere in it."""
        paths, required = grouping.paths(grain.aggregates), grouping.required
        filters = [each for each in grouping.filters if each not in done]
        early = [each for each in filters if required.issuperset(paths_of(each))]
        late = [each for each in filters if each not in early]
        lines = joins.join(sorted(required, key=lambda path: [step.name for step in path]), required)
        lines += [f"WITH *{where(list(map(joins.cypher, early)))}"] if early else []
        lines += joins.join(paths)
        return lines + ([f"WITH *{where(list(map(joins.cypher, late)))}"] if late else [])

    def _grouped(
        self, grouping: Groups, grain: Grain, joins: Joins, keys: dict[str, str], names: Mapping[Term, str]
    ) -> list[str]:
        """`keys` has the expression for each name."""
        arguments = {each: self._argument(each.argument, grouping.grain_of[each], joins) for each in grain.aggregates}
        lines, items = [], [_aliased(value, name) for name, value in keys.items()]
        drops_repeats = grain.repeats and any(each.minds_repeats for each in grain.aggregates)
        if drops_repeats:
            kept = {each: self._symbols.variable("v") for each in arguments}
            once = [
                _aliased(joins[grain.path], self._symbols.variable()),
                *map(_aliased, arguments.values(), kept.values()),
            ]
            lines.append(f"WITH DISTINCT {', '.join([*items, *once])}")
            arguments, items = kept, list(keys)
        for each, argument in arguments.items():
            is_once = drops_repeats or (not grain.repeats and paths_of(each) == [grain.path])
            distinct = each.distinct or (isinstance(each.argument, NodeAt) and not is_once)
            items.append(f"{_aggregate(each, 'DISTINCT ' * distinct + argument)} AS {names[each]}")
        distinct_rows = "DISTINCT " * (grain.repeats and not arguments)
        return [*lines, f"WITH {distinct_rows}{', '.join(items)}"]

    def _argument(self, argument: Term, own: Route, joins: Joins) -> str:
        """Null where its own path has no node, as a row that a left join has filled in is nothing to count."""
        if argument.kind == "null":
            return f"CASE WHEN {joins[()]} IS NULL THEN 0 END"  # a null with a type, for the embedded engine
        if not own or own in null_without(argument):
            return joins.cypher(argument)
        return f"CASE WHEN {joins[own]} IS NOT NULL THEN {joins.cypher(argument)} END"

    def _ending(self) -> list[str]:
        plan, steady = self._plan, _without_noise(self._names)
        lines = []
        if plan.group_filters:
            lines.append(f"WITH *{where([rendered(each, self._symbols, steady.get) for each in plan.group_filters])}")
        columns = [rendered(term, self._symbols, self._names.get) for term in plan.columns.values()]
        items = [f"{value} AS c{place}" for place, value in enumerate(columns)]
        order = []
        for place, (asked, term, descending) in enumerate(plan.order):
            value = rendered(term, self._symbols, steady.get)
            if term.kind == "null":
                continue
            if asked:
                items.append(f"{value} AS o{place}")
                value = f"o{place}"
            order += [f"{value} IS NULL", f"{value} DESC"] if descending else [value]
        lines.append(f"RETURN {', '.join(items)}")
        lines += [f"ORDER BY {', '.join(order)}"] if order else []
        skip, limit = map(self._symbols.parameter, (plan.offset, self._most_rows))
        return [*lines, f"SKIP {skip} LIMIT {limit}" if plan.offset else f"LIMIT {limit}"]

    def _ending_over_rows(self, columns: list[str]) -> CypherText:
        unwound = f"UNWIND $rows AS row WITH {', '.join(f'row.{name} AS {name}' for name in columns)}"
        return self._symbols.statement([unwound, *self._ending()])


def _aggregate(aggregate: Aggregate, argument: str) -> str:
    return _AGGREGATES.get(aggregate.function, f"{aggregate.function}({{0}})").format(argument)


def _aliased(value: str, name: str) -> str:
    return name if value == name else f"{value} AS {name}"


def _without_noise(names: Mapping[Term, str]) -> dict[Term, str]:
    def is_noisy(term: Term) -> bool:
        return isinstance(term, Aggregate) and term.function in ("sum", "avg") and term.kind == "float"

    return {term: _WITHOUT_NOISE.format(name) if is_noisy(term) else name for term, name in names.items()}
