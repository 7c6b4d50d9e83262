"""WITH and RETURN: aggregates, order, and what a loop can see."""

from ontology_tools.backends.embedded.dialect.building import (
    SEARCHES,
    Aside,
    Doubt,
    free_in,
    guard,
    passed,
    refusal,
    text,
)
from ontology_tools.backends.embedded.dialect.failures import unless
from ontology_tools.backends.embedded.dialect.rules.kit import is_integer, is_matched, on, per_branch, per_clause
from ontology_tools.errors import QueryError
from ontology_tools.syntax.tree import AGGREGATES, LOOPS, TRUE, WRITES, Clause, Expr, Item, Sort, Variable, literal
from ontology_tools.syntax.types import COUNT, ENTITIES

_SORTED_IN_ONE_PIECE = 8000
_NO_LIMIT = literal(2**40)


@on("count()")
def count_skips_nulls(call: Expr) -> Expr | None:
    if not call.args or call.value or call.args[0].op == ".":
        return None
    return call.over([text("CASE WHEN {0} IS NOT NULL THEN 1 END", *call.args)] if call.args[0].type.nullable else [])


@on("sum()")
def sum_of_nothing(call: Expr) -> Expr:
    """Zero, not null. The inner coalesce() gives a type to a property that no node has."""
    term = text("coalesce({0}, 0)", *call.args)
    total = text("coalesce({0}, 0)", call.over([term]), type=call.type)
    if call.type.kind == "float" or call.args[0].type.small:
        return total
    wraps = text("(abs({0}) > 9.2e18 AND {1})", call.over([text("toFloat({0})", term)]), is_integer(total))
    return unless(wraps, "overflow", total)


@on("projection")
def map_projection(projection: Expr) -> Expr:
    owner, entries = projection.args
    if projection.value and entries.args:
        raise refusal("{.*} with other entries, unless it is simply returned", "Name each property: n {.a, .b}.")
    if projection.value:
        return text("properties({0})", owner, type=projection.type)
    if not owner.type.nullable:
        return entries
    return text("(CASE WHEN {0} IS NOT NULL THEN {1} END)", owner, entries, type=projection.type)


@per_clause("WITH", "RETURN")
def nulls_sort_last(clause: Clause) -> None:
    """So they come first under DESC. The engine puts them last, and drops them from a DISTINCT with a LIMIT."""
    order: list[Sort] = []
    for sort in clause.order:
        if sort.expr.type.holds("list", "map", "duration"):
            raise refusal("ORDER BY a list, a map or a duration", "Sort by one of its parts: l[0], size(l), d.days.")
        if sort.expr.type.nullable and (sort.descending or (clause.limit and not order)):
            order.append(Sort(Expr("IS NULL", (sort.expr,)), sort.descending))
        order.append(sort)
    clause.order = order


@per_clause("WITH", "RETURN")
def aggregates_apart(clause: Clause) -> list[Clause] | None:
    """An expression around an aggregate is worked out in a second step, where it can use the grouping keys freely."""
    if all(item.expr.op in AGGREGATES or not item.expr.has(AGGREGATES) for item in clause.items):
        return None
    keys = [item for item in clause.items if not item.expr.has(AGGREGATES)]
    by_key = {item.expr: item.variable.use for item in keys}
    aside = Aside()
    clause.items = [
        Item(expr.replace(lambda part: aside(part) if part.op in AGGREGATES else by_key.get(part)), variable)
        for expr, variable in clause.items
    ]
    grouping = Clause("WITH", items=keys + aside.items)
    known = {item.variable for item in grouping.items}
    needed = free_in(*(item.expr for item in clause.items))
    if loose := [variable.name for variable in needed if variable not in known]:
        raise QueryError(f"`{loose[0]}` stands beside an aggregate but is not a grouping key. Make it a column.")
    return [grouping, clause]


@per_clause("WITH", "RETURN")
def no_groups_of_no_rows(clause: Clause) -> list[Clause] | None:
    """If every grouping key is constant or an unknown property, the engine makes one group out of no rows."""
    keys = [item.expr for item in clause.items if not item.expr.has(AGGREGATES)]
    if not (keys and clause.aggregates) or any(map(is_matched, keys)):
        return None
    rows = Variable("rows", COUNT)
    items = [*clause.items, Item(Expr("count()", (), False, COUNT), rows)]
    clause.items = [Item(item.variable.use, item.variable) for item in clause.items]
    return [Clause("WITH", items=items, where=text("({0} > 0)", rows.use)), clause]


@per_clause("WITH")
def filter_apart(clause: Clause) -> list[Clause] | None:
    """The engine applies the WHERE of a WITH before its LIMIT."""
    if clause.where == TRUE or not (clause.skip or clause.limit or clause.where.has(LOOPS | SEARCHES)):
        return None
    where, clause.where = clause.where, TRUE
    _keep(clause, free_in(where))
    return [clause, Clause("WITH", star=True, where=where)]


def _keep(clause: Clause, variables: list[Variable]) -> None:
    kept = {item.variable for item in clause.items}
    clause.items += passed(variable for variable in variables if variable not in kept and not clause.star)


@per_clause("WITH", "RETURN")
def skip_needs_a_limit(clause: Clause) -> None:
    """Without one, the planner drops the sort before a SKIP, or skips in the wrong place."""
    if clause.skip and not clause.limit:
        clause.limit = _NO_LIMIT


@per_clause("WITH", "RETURN")
def loops_in_sort_keys(clause: Clause) -> list[Clause] | None:
    return _sorted_apart(clause) if any(sort.expr.has(LOOPS) for sort in clause.order) else None


def _sorted_apart(clause: Clause) -> list[Clause]:
    """The projection, then its sort keys as variables, then the sort."""
    aside = Aside()
    order = [Sort(aside(sort.expr), sort.descending) for sort in clause.order]
    first = Clause("WITH", items=list(clause.items), distinct=clause.distinct, star=clause.star)
    _keep(first, free_in(clause.where, *(sort.expr for sort in clause.order)))
    results = [Item(item.variable.use, item.variable) for item in clause.items] if clause.kind == "RETURN" else []
    last = Clause(clause.kind, [], results, clause.where, order, clause.skip, clause.limit, star=not results)
    return [first, *aside.clauses(), last]


@per_branch
def order_carried_on(branch: list[Clause]) -> None:
    """On Neo4j the order of a WITH lasts until a later collect(), LIMIT or RETURN. The engine drops or shuffles it."""
    index = 0
    while index < len(branch):
        sort = branch[index]
        end = _user_of_order(branch, index) if sort.order else None
        if end:
            user = branch[end]
            is_plain = not (user.distinct or user.aggregates)
            if any(map(_shuffles, branch[index + 1 : end + 1])) or (is_plain and user.kind == "WITH"):
                index = _sort_again(branch, index, end) - 1
            else:
                sort.limit = sort.limit or _NO_LIMIT  # the planner keeps a sort that has a limit
                if not is_plain:
                    branch.insert(index + 1, _few_rows())
        index += 1


def _user_of_order(branch: list[Clause], start: int) -> int | None:
    for index in range(start + 1, len(branch)):
        clause = branch[index]
        if clause.kind in WRITES:
            return None
        if clause.projects and clause.aggregates:
            has_groups = not all(item.expr.has(AGGREGATES) for item in clause.items)
            collects = any(item.expr.has(["collect()"]) for item in clause.items)
            return index if collects or (has_groups and not clause.order) else None
        if clause.order:
            return None
        if clause.kind == "RETURN" or clause.distinct or clause.skip or clause.limit:
            return index
    return None


def _shuffles(clause: Clause) -> bool:
    return "MATCH" in clause.kind or any(expr.op in SEARCHES for expr in clause.walk())


def _sort_again(branch: list[Clause], start: int, end: int) -> int:
    """Carries the sort keys along to the clause that needs the order. Returns where they are sorted again."""
    first, user, aside = _sorted_apart(branch[start]), branch[end], Aside()
    order = list(first[-1].order)

    def search_aside(expr: Expr) -> Expr | None:
        if expr.op in SEARCHES:
            return aside(expr)
        return expr if expr.op in LOOPS else None  # a search in a loop may need the loop's variable

    for clause in branch[start + 1 : end]:
        if clause.kind == "WITH":
            _keep(clause, [sort.expr.value for sort in order])
    if user.distinct or user.aggregates:
        user.items = [Item(expr.replace(search_aside), variable) for expr, variable in user.items]
        branch[end:end] = [*aside.clauses(), Clause("WITH", star=True, order=order)]
    else:
        user.order = order
    branch[start : start + 1] = first
    return end + len(first) - 1 + len(aside.clauses())


def _few_rows() -> Clause:
    problem = refusal(
        f"collect() or DISTINCT over more than {_SORTED_IN_ONE_PIECE:,} sorted rows on this system",
        "Put a LIMIT after the ORDER BY, or return the sorted rows themselves.",
    )
    return guard(Doubt(problem, unless_one_cpu=True), f"WITH count(*) AS n WHERE n > {_SORTED_IN_ONE_PIECE}")


@per_clause()
def outer_values_before_the_loop(clause: Clause) -> list[Clause] | None:
    """Inside a loop the engine neither converts types nor matches patterns, so what can be is worked out before."""
    if clause.kind == "OPTIONAL MATCH" or not any(expr.op in LOOPS for expr in clause.walk()):
        return None
    aside = Aside()
    own = {expr.value.variable for part in clause.parts for expr in part.walk() if expr.op in ENTITIES}

    def outside(expr: Expr) -> Expr | None:
        if expr.op in LOOPS:
            looping = {loop.args[1].value for loop in expr.walk() if loop.op in LOOPS}
            inner = (arg.replace(lambda part: inside(part, looping)) for arg in expr.args[1:])
            return expr.over((expr.args[0].replace(outside), *inner))
        return expr if expr.op == "matches" else None

    def inside(expr: Expr, looping: set[Variable]) -> Expr | None:
        needed = free_in(expr)
        if expr.op == "variable" or not looping.isdisjoint(needed) or all(map(_is_plain, needed)):
            return None
        if expr.has(["rand()"]):  # each item needs its own
            return None
        return aside(expr) if clause.kind == "MATCH" or own.isdisjoint(needed) else None

    if clause.kind != "MATCH":
        clause.replace(outside)
        return [*aside.clauses(), clause]
    where = clause.where.replace(outside)
    if not aside.items:
        return None
    clause.where = TRUE
    return [clause, *aside.clauses(), Clause("WITH", star=True, where=where)]


def _is_plain(variable: Variable) -> bool:
    return not variable.origin and variable.type.kind != "map"
