"""Resolving: a parsed request as a `Question`, in terms of what its caller may see."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from ontology_tools.asking.comparing import in_words
from ontology_tools.asking.expressions import Expressions
from ontology_tools.asking.matching import Matcher
from ontology_tools.asking.members import class_named
from ontology_tools.asking.request import AskError, Request, RequestItem, within
from ontology_tools.asking.terms import (
    SORTABLE,
    Aggregate,
    Computed,
    Constant,
    NodeAt,
    Read,
    Term,
    has_aggregate,
    operands,
    paths_of,
    prefixes,
    walk,
)
from ontology_tools.asking.visible import VisibleData

MOST_PATHS = 30
_SHOWN_BY_DEFAULT = 30


class Placed(NamedTuple):
    place: str
    term: Term


class Related(NamedTuple):
    """An item of `with` or `without`."""

    place: str
    condition: Term
    is_wanted: bool


class Ordering(NamedTuple):
    place: str
    term: Term
    descending: bool


class Question(NamedTuple):
    root: NodeAt
    columns: dict[str, Placed]
    filters: list[Term]
    """The conditions on rows."""
    group_filters: list[Placed]
    """Those with an aggregate."""
    related: list[Related]
    order: list[Ordering]
    limit: int | None
    offset: int

    @property
    def terms(self) -> list[Term]:
        return [*self.terms_of_groups, *self.filters, *(each.condition for each in self.related)]

    @property
    def terms_of_groups(self) -> list[Term]:
        """Those in which an aggregate makes groups."""
        placed = (*self.columns.values(), *self.group_filters)
        return [*(each.term for each in placed), *(each.term for each in self.order)]


def resolve(
    request: Request, data: VisibleData, matcher: Matcher, parameters: Mapping[str, Term | list[Term]]
) -> Question:
    root = NodeAt((), class_named(data.sight, request.root))
    plain = Expressions(data, matcher, root, parameters)
    columns = _columns(request.select, plain)
    aliased = replace(plain, aliases={name: each.term for name, each in columns.items()})

    conditions = []
    for item in request.where:
        with within(item.place):
            condition = replace(aliased, filters_rows=True).condition(item.expr)
        conditions += [Placed(item.place, each) for each in operands("AND", condition)]
    related = []
    for items, is_wanted in ((request.having_some, True), (request.having_none, False)):
        for item in items:
            with within(item.place):
                condition = replace(plain, filters_rows=True, needs_the_node=True).condition(item.expr)
            related.append(Related(item.place, condition, is_wanted))

    for each in (*columns.values(), *conditions):
        with within(each.place):
            _refuse_value_beside_its_aggregate(each.term)

    filters = [each.term for each in conditions if not has_aggregate(each.term)]
    group_filters = [each for each in conditions if has_aggregate(each.term)]
    order = [_ordering(item, aliased) for item in request.order_by]
    question = Question(root, columns, filters, group_filters, related, order, request.limit, request.offset)
    if len({prefix for path in paths_of(*question.terms) for prefix in prefixes(path)}) > MOST_PATHS:
        raise AskError(f"The request follows over {MOST_PATHS} different paths. Ask for less at once.")
    return question


def _columns(select: list[RequestItem], expressions: Expressions) -> dict[str, Placed]:
    data, root = expressions.data, expressions.this
    if not select:
        properties = data.properties(root.of_class)[:_SHOWN_BY_DEFAULT]
        shown: dict[str, Term] = {name: data.read(root, name) for name in properties}
        has_no_name = not (data.ontology.title(root.of_class) or data.key(root))
        shown = ({"this": root} if has_no_name else {}) | shown
        return {name: Placed("`select`", term) for name, term in shown.items()}
    columns: dict[str, Placed] = {}
    for item in select:
        with within(item.place):
            if item.name in columns:
                raise AskError(f"Two columns would be called '{item.name}'. Give one another name with AS.")
            earlier = {name: each.term for name, each in columns.items()}
            columns[item.name] = Placed(item.place, replace(expressions, aliases=earlier).term(item.expr))
    return columns


def _refuse_value_beside_its_aggregate(term: Term) -> None:
    """`fee > avg(fee)` is meant as a comparison with all fees, and would compare each fee with itself."""
    aggregated = {each.argument for each in walk(term) if isinstance(each, Aggregate)}
    outside = [term]
    for each in outside:
        outside += each.args if isinstance(each, Computed) else ()
        if isinstance(each, Read) and each in aggregated:
            raise AskError(
                f"`ask` cannot set one {each.property} beside an aggregate of all, as for a share of a total. Ask for "
                "the aggregate first, and then write its value. For the largest, use `order_by` and `limit`.",
                "what the language lacks",
            )


def _ordering(item: RequestItem, expressions: Expressions) -> Ordering:
    with within(item.place):
        is_a_column = item.expr.op == "name" and item.expr.value in expressions.aliases
        term = expressions.aliases[item.expr.value] if is_a_column else expressions.term(item.expr)
        if isinstance(term, Constant) and not is_a_column:
            raise AskError("That is the same for every row. Give a column's name or an expression, without quotes.")
        term = expressions.data.title(term) if isinstance(term, NodeAt) else term
        if term.kind not in (*SORTABLE, "null"):
            raise AskError(f"What is {in_words(term)} cannot be sorted. Convert it, or sort by something else.")
    return Ordering(item.place, term, item.descending)
