"""A statement as a tree, and the few tools with which rules change it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import reduce
from operator import getitem, is_
from typing import Any, NamedTuple

from ontology_tools.backends.embedded.dialect import types
from ontology_tools.backends.embedded.dialect.types import ANY, BOOLEAN, Type, type_of
from ontology_tools.errors import QueryError

AGGREGATES = frozenset(
    f"{name}()" for name in ("count", "sum", "avg", "min", "max", "collect", "percentilecont", "percentiledisc")
)
LOOPS = frozenset({"each", "any", "all", "none", "single"})
"""Over a list. Their arguments are the list, the loop's variable, a condition and (for `each`) a value."""
SEARCHES = frozenset({"matches", "exists", "count", "pattern"})
"""For a pattern. Their arguments are a chain, a condition and (for `matches`) a value."""
WRITES = frozenset({"CREATE", "MERGE", "SET", "REMOVE", "DELETE"})
NEEDS_NEO4J = "This needs Neo4j."
_LARGEST_REPEATED = 20_000

Getter = Callable[[Mapping[str, Any]], Any]
"""Works out a value from the parameters of a call."""


class Lookup(NamedTuple):
    """The getter of a parameter, or of an entry in one."""

    path: tuple[str, ...]

    def __call__(self, given: Mapping[str, Any]) -> Any:
        return reduce(getitem, self.path, given)


class UnfitValueError(QueryError):
    """A fault in one call's arguments. With `stand_in` in their place, the query can still be checked."""

    def __init__(self, message: str, stand_in: Any = None) -> None:
        super().__init__(message)
        self.stand_in = stand_in


def refusal(construct: str, remedy: str = NEEDS_NEO4J) -> QueryError:
    return QueryError(f"The embedded engine cannot run {construct}. {remedy}")


@dataclass(slots=True, eq=False)
class Variable:
    """One for each binding, so that a name used twice is two of these and an alias of a variable is none."""

    name: str
    """As the author wrote it. Empty if they gave none."""
    type: Type = ANY
    labels: tuple[str, ...] = ()
    origin: str = ""
    """The kind of clause whose pattern found or made it, if any did."""

    @property
    def use(self) -> "Expr":
        return Expr("variable", (), self, self.type)


class Element(NamedTuple):
    """A node or relationship of a pattern."""

    variable: Any
    """A name until it is resolved to a `Variable`."""
    names: tuple[str, ...] = ()
    arrow: str = ""
    """`>`, `<` or nothing."""
    length: str = ""
    """Such as `*1..3`."""
    bound: bool = False
    """The variable had its value before this pattern."""


@dataclass(slots=True, unsafe_hash=True)
class Expr:
    """An expression, a pattern or an item of SET. Never changed once made."""

    op: str
    """An operator, a function such as `size()`, or a word for some other form."""
    args: tuple["Expr", ...] = ()
    value: Any = None
    """What is not an expression: a literal, a key, a variable, an `Element`, DISTINCT."""
    type: Type = ANY
    size: int = field(default=1, compare=False)
    """How many expressions it comes to when written out."""

    def __post_init__(self) -> None:
        if self.args and self.op != "text":
            self.size = 1 + sum(arg.size for arg in self.args)

    def over(self, args: Iterable["Expr"]) -> "Expr":
        args = tuple(args)
        if len(args) == len(self.args) and all(map(is_, args, self.args)):
            return self
        if self.op == "text":
            return text(self.value, *args, type=self.type)
        return Expr(self.op, args, self.value, self.type)

    def renamed(self, op: str) -> "Expr":
        return Expr(op, self.args, self.value, self.type)

    def walk(self) -> Iterator["Expr"]:
        waiting = [self]
        while waiting:
            yield (expr := waiting.pop())
            waiting.extend(reversed(expr.args))

    def has(self, ops: Iterable[str]) -> bool:
        return any(expr.op in ops for expr in self.walk())

    def replace(self, change: Callable[["Expr"], "Expr | None"]) -> "Expr":
        """Top down. What `change` returns is not looked into."""
        return change(self) or (self.over([arg.replace(change) for arg in self.args]) if self.args else self)

    def free(self) -> list[Variable]:
        """The variables that it needs from outside."""
        used: dict[Variable, None] = {}
        own = set()
        for expr in self.walk():
            if expr.op == "variable":
                used[expr.value] = None
            elif expr.op in LOOPS:
                own.add(expr.args[1].value)
            elif expr.op == "chain":
                own.add(expr.value)
            elif expr.op in types.ENTITIES and expr.value.bound:
                used[expr.value.variable] = None
            elif expr.op in types.ENTITIES:
                own.add(expr.value.variable)
        return [variable for variable in used if variable not in own]


def text(form: str, *args: Expr, type: Type = BOOLEAN) -> Expr:
    """Cypher exactly as the engine is to get it, with `{0}`, `{1}`... for the arguments."""
    size = 1 + sum(form.count(f"{{{index}}}") * arg.size for index, arg in enumerate(args))
    if args and size > 1.5 * max(arg.size for arg in args):
        check_repeatable(size)
    return Expr("text", args, form, type, size)


def check_repeatable(size: int) -> None:
    """Many rewrites write an argument twice or more, so nesting them would double the text without end."""
    if size > _LARGEST_REPEATED:
        raise refusal("an expression that is this long or nested this deeply", "Work out its parts in a WITH.")


def literal(value: Any) -> Expr:
    return Expr("literal", (), value, type_of(value))


NULL, TRUE, NO_PROPERTIES = literal(None), literal(True), Expr("map", (), ())


def joined(op: str, conditions: Iterable[Expr | None]) -> Expr:
    """With AND or OR. There must be at least one for OR."""
    present = tuple(each for each in conditions if each and each != TRUE)
    return Expr(op, present, None, BOOLEAN) if len(present) > 1 else (*present, TRUE)[0]


class Item(NamedTuple):
    expr: Expr
    variable: Any
    """A name until it is resolved to a `Variable`."""


class Sort(NamedTuple):
    expr: Expr
    descending: bool


@dataclass(slots=True)
class Clause:
    kind: str
    """Its keywords, or GUARD for a question that is put to the rows at this point before the statement runs."""
    parts: list[Expr] = field(default_factory=list)
    """Patterns, or what is set, removed or deleted."""
    items: list[Item] = field(default_factory=list)
    where: Expr = TRUE
    order: list[Sort] = field(default_factory=list)
    skip: Expr | None = None
    limit: Expr | None = None
    on_create: list[Expr] = field(default_factory=list)
    on_match: list[Expr] = field(default_factory=list)
    distinct: bool = False
    star: bool = False
    detach: bool = False

    @property
    def projects(self) -> bool:
        return self.kind in ("WITH", "RETURN")

    @property
    def aggregates(self) -> bool:
        return any(item.expr.has(AGGREGATES) for item in self.items)

    def expressions(self) -> list[Expr]:
        sorted_by = [sort.expr for sort in self.order]
        return [*self.parts, *(i.expr for i in self.items), self.where, *sorted_by, *self.on_create, *self.on_match]

    def walk(self) -> Iterator[Expr]:
        for expr in self.expressions():
            yield from expr.walk()

    def change(self, change: Callable[[Expr], Expr]) -> None:
        self.parts, self.where = [change(part) for part in self.parts], change(self.where)
        self.items = [Item(change(item.expr), item.variable) for item in self.items]
        self.order = [Sort(change(sort.expr), sort.descending) for sort in self.order]
        self.on_create, self.on_match = [*map(change, self.on_create)], [*map(change, self.on_match)]

    def replace(self, change: Callable[[Expr], Expr | None]) -> None:
        self.change(lambda expr: expr.replace(change))


def passed(variables: Iterable[Variable]) -> list[Item]:
    return [Item(variable.use, variable) for variable in dict.fromkeys(variables)]


class Aside:
    """Moves expressions out into a WITH of their own."""

    def __init__(self) -> None:
        self._variables: dict[Expr, Variable] = {}

    def __call__(self, expr: Expr) -> Expr:
        return self._variables.setdefault(expr, Variable("", expr.type)).use

    @property
    def items(self) -> list[Item]:
        return [Item(*pair) for pair in self._variables.items()]

    def clauses(self) -> list[Clause]:
        return [Clause("WITH", items=self.items, star=True)] if self._variables else []


class Doubt(NamedTuple):
    """Why a guard refuses the statement, if it finds a row."""

    problem: QueryError
    unless_one_cpu: bool = False


def guard(doubt: Doubt, question: str, *args: Expr) -> Clause:
    """`question` is the clauses that follow the statement's own up to here."""
    return Clause("GUARD", [Expr("doubt", (text(question, *args),), doubt)])


@dataclass(slots=True)
class Statement:
    branches: list[list[Clause]]
    """More than one under UNION."""
    union: str
    columns: list[str] = field(default_factory=list)
    """Their names on Neo4j. The last clause of each branch starts with their items, in this order."""
    guards: list[Clause] = field(default_factory=list)
    """Questions about the whole graph."""
    repairs: list[Callable[..., None]] = field(default_factory=list)
    """Each takes the columns of the answer and a way to read the graph, and mends the columns in place."""
