"""A statement as a tree: a `Query` holds `Clause`s, which hold `Expr`s.

An `Expr` is an `op`, its `args` and perhaps a `value`. Beside operators such as `+` and `IS NULL`, and functions such
as `size()`, there are these:

    op            args                                   value                written
    literal                                              the value            'a'
    parameter                                            its name             $a
    name                                                 the name             a, until it is bound
    variable                                             a Variable           a
    .             owner                                  the key              a.b, a['b']
    []            owner, index                                                a[0]
    slice         owner, start and perhaps end                                a[0..2]
    list          items                                                       [1, 2]
    map           values                                 their keys           {a: 1}
    projection    owner, a map                           whether it has .*    a {.b, c: 1}
    template      the expressions in it                                       s"a{b}"
    comparisons   operands                               the operators        a < b <= c
    :, IS LABELED owner, dynamic labels                  Labels               a:B
    IS TYPED      operand, a `type`                                           a IS :: INTEGER
    case          test, value, ..., the value for ELSE                        CASE WHEN a THEN b END
    case of       what a `subject` stands for, a case                         CASE a WHEN 1 THEN b END
    each          list, variable, condition, value                            [a IN b WHERE c | d]
    any, ...      list, variable, condition                                   any(a IN b WHERE c)
    reduce        list, variable, start, total, steps                         reduce(t = 0, a IN b | t + a)
    pattern       chain, true                                                 (a)-->(b), as a condition
    matches       chain, condition, value                                     [(a)-->(b) WHERE c | d]
    item          a list                                                      only among a variable's sources
    subquery                                             a Query              the braces of CALL { }
    EXISTS, ...   a subquery                                                  COUNT { }

    chain         nodes, edges and groups                the path's variable  p = (a)-->(b)
    node, edge    properties, condition, dynamic labels  an Element           (a:B {c: 1} WHERE d)
    group         a chain or selection, condition        its quantifier       ((a)-->(b) WHERE c)+
    selection     a chain, perhaps a count               its first word       ANY SHORTEST ..., shortestPath(...)

    assign        a property, its value                                       SET a.b = c, SET a[b] = c
    overwrite     owner, a map                                                SET a = b
    update        owner, a map                                                SET a += b
    labelling     owner, dynamic labels                  Labels               SET a:B, REMOVE a:B
    procedure     arguments                              its name             CALL a.b(c)
    column                                               its name             YIELD a
    command       the parameters in it                   its first words      DROP INDEX $a
    option        the expressions in it                  its first words      USING INDEX ..., IN TRANSACTIONS
"""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import is_
from typing import Any, NamedTuple

from ontology_tools.syntax.types import ANY, Scalar, Type, scalar_type

COMPARISONS = frozenset({"=", "<>", "<", ">", "<=", ">="})
AGGREGATES = frozenset(
    {"count()", "sum()", "avg()", "min()", "max()", "collect()", "collect_list()"}
    | {"percentilecont()", "percentiledisc()", "percentile_cont()", "percentile_disc()"}
    | {"stdev()", "stdevp()", "stdev_samp()", "stdev_pop()"}
)
LOOPS = frozenset({"each", "any", "all", "none", "single"})
MATCHES = frozenset({"MATCH", "OPTIONAL MATCH"})
CREATES = frozenset({"CREATE", "INSERT", "MERGE"})
WRITES = CREATES | {"SET", "REMOVE", "DELETE"}

Span = tuple[int, int]
"""Where something starts and ends in the text."""


@dataclass(slots=True, eq=False)
class Variable:
    """One for each binding, so that a name used twice is two of these and an alias of a variable is none."""

    name: str
    """As the author first wrote it. Empty if they gave none."""
    type: Type = ANY
    labels: tuple[str, ...] = ()
    """From the pattern that declares it: labels that the node has, or types of which the edge has one."""
    origin: str = ""
    """The kind of clause whose pattern found or made it, if any did."""
    sources: tuple["Expr", ...] = ()
    """What it is a name for, or an `item` of a list. The column of a UNION has one for each part."""

    @property
    def use(self) -> "Expr":
        return Expr("variable", (), self, self.type)


class Labels(NamedTuple):
    """A label expression. A relationship's types are its labels here."""

    choices: tuple[tuple[str, ...], ...] = ((),)
    """Alternatives, each of names that must all be there."""
    open_ended: bool = False
    """It has a negation, a wildcard, a group or a dynamic label, so `choices` only lists the names in it."""

    @property
    def names(self) -> tuple[str, ...]:
        if len(self.choices) == 1:
            return self.choices[0]
        return tuple(dict.fromkeys(name for choice in self.choices for name in choice))


NO_LABELS = Labels()


class Element(NamedTuple):
    """A node or relationship of a pattern."""

    variable: Any
    """A name until it is bound to a `Variable`."""
    labels: Labels = NO_LABELS
    arrow: str = ""
    """`>`, `<` or nothing."""
    length: str = ""
    """Such as `*1..3`, or a quantifier such as `{1,3}`."""
    bound: bool = False
    """The variable had its value before this pattern."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.labels.names


@dataclass(slots=True, unsafe_hash=True)
class Expr:
    """An expression, a pattern or a part of a clause. Never changed once its names are bound."""

    op: str
    """A function's name is in lower case unless it has a namespace, and its value is whether it says DISTINCT."""
    args: tuple["Expr", ...] = ()
    value: Any = None
    type: Type = ANY
    """The text alone tells it for literals and the variables of patterns."""
    size: int = field(default=1, compare=False)
    """How many expressions it comes to when written out."""
    span: Span = field(default=(0, 0), compare=False)
    """Of a literal, an item of SET, the pattern of a MERGE, and any expression but the first operand of another."""

    def __post_init__(self) -> None:
        for arg in self.args:
            self.size += arg.size

    def over(self, args: Iterable["Expr"]) -> "Expr":
        args = tuple(args)
        if len(args) == len(self.args) and all(map(is_, args, self.args)):
            return self
        return self.__class__(self.op, args, self.value, self.type)

    def renamed(self, op: str) -> "Expr":
        return Expr(op, self.args, self.value, self.type)

    def walk(self) -> Iterator["Expr"]:
        """Itself and all within it, short of the clauses of a subquery."""
        waiting = [self]
        while waiting:
            expr = waiting.pop()
            yield expr
            waiting.extend(reversed(expr.args))

    def has(self, ops: Container[str]) -> bool:
        return any(expr.op in ops for expr in self.walk())

    def replace(self, change: Callable[["Expr"], "Expr | None"]) -> "Expr":
        """Top down. What `change` returns is not looked into."""
        return change(self) or (self.over([arg.replace(change) for arg in self.args]) if self.args else self)


def literal(value: Scalar) -> Expr:
    return Expr("literal", (), value, scalar_type(value))


NULL, TRUE, NO_PROPERTIES = literal(None), literal(True), Expr("map", (), ())


class Item(NamedTuple):
    """An expression, and the variable that a clause declares for it."""

    expr: Expr
    variable: Any
    """A name until it is bound to a `Variable`."""


class Sort(NamedTuple):
    expr: Expr
    descending: bool


@dataclass(slots=True)
class Clause:
    kind: str
    """Its keywords. COMMAND is any schema or administration command, and `{ }` a query in braces."""
    parts: list[Expr] = field(default_factory=list)
    """Patterns, what is set, removed or deleted, a procedure, or a subquery."""
    items: list[Item] = field(default_factory=list)
    where: Expr = TRUE
    order: list[Sort] = field(default_factory=list)
    skip: Expr | None = None
    limit: Expr | None = None
    on_create: list[Expr] = field(default_factory=list)
    on_match: list[Expr] = field(default_factory=list)
    options: list[Expr] = field(default_factory=list)
    distinct: bool = False
    star: bool = False
    detach: bool = False
    columns: list[str] = field(default_factory=list)
    """The name of each item. An alias of a variable shows only here."""
    span: Span = (0, 0)

    @property
    def projects(self) -> bool:
        return self.kind in ("WITH", "RETURN", "YIELD")

    @property
    def aggregates(self) -> bool:
        return any(item.expr.has(AGGREGATES) for item in self.items)

    @property
    def elements(self) -> list[Expr]:
        """What its own chains are made of."""
        return [element for part in self.parts if part.op == "chain" for element in part.args]

    @property
    def actions(self) -> list[Expr]:
        """What it sets or removes."""
        return self.parts if self.kind in ("SET", "REMOVE") else [*self.on_create, *self.on_match]

    def expressions(self) -> list[Expr]:
        found = [*self.parts, *[item.expr for item in self.items], self.where, *[sort.expr for sort in self.order]]
        found += filter(None, (self.skip, self.limit))
        return [*found, *self.on_create, *self.on_match, *self.options]

    def walk(self) -> Iterator[Expr]:
        for expr in self.expressions():
            yield from expr.walk()

    def change(self, change: Callable[[Expr], Expr]) -> None:
        self.parts = [change(part) for part in self.parts]
        self.where = change(self.where)
        self.items = [Item(change(item.expr), item.variable) for item in self.items]
        self.order = [Sort(change(sort.expr), sort.descending) for sort in self.order]
        self.skip = self.skip and change(self.skip)
        self.limit = self.limit and change(self.limit)
        self.on_create = [change(action) for action in self.on_create]
        self.on_match = [change(action) for action in self.on_match]
        self.options = [change(option) for option in self.options]

    def replace(self, change: Callable[[Expr], Expr | None]) -> None:
        self.change(lambda expr: expr.replace(change))


@dataclass(slots=True, eq=False)
class Query:
    """A whole statement, or a subquery."""

    branches: list[list[Clause]]
    joiner: str = ""
    """What stands between several branches: UNION, UNION ALL, NEXT or WHEN. There each starts with WHEN or ELSE."""

    # Only a whole statement has these.
    prefixes: list[str] = field(default_factory=list)
    """EXPLAIN, PROFILE or CYPHER."""
    parameters: list[str] = field(default_factory=list)
    variables: list[Variable] = field(default_factory=list)
    """Each comes after those that its sources read."""

    @property
    def clauses(self) -> list[Clause]:
        return [clause for branch in self.branches for clause in branch]


Part = Clause | Expr


def children(part: Part) -> Sequence[Part]:
    if isinstance(part, Clause):
        return part.expressions()
    if part.op == "subquery":
        query: Query = part.value
        return query.clauses
    return part.args


def everything_in(parts: Iterable[Part]) -> list[Part]:
    """These and all within them, subqueries included, each before its children."""
    found = []
    waiting = list(parts)[::-1]
    while waiting:
        part = waiting.pop()
        found.append(part)
        waiting += reversed(children(part))
    return found
