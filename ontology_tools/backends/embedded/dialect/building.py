"""What the dialect adds to the syntax tree: text for the engine, values of a call, guards and refusals."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import reduce
from operator import getitem
from typing import Any, NamedTuple

from ontology_tools.backends.embedded.advice import SWITCH
from ontology_tools.errors import QueryError
from ontology_tools.syntax.tree import LOOPS, TRUE, Clause, Expr, Item, Variable
from ontology_tools.syntax.types import BOOLEAN, ENTITIES, Type

SEARCHES = frozenset({"matches", "exists", "count", "pattern"})
"""For a pattern. Their arguments are a chain, a condition and (for `matches`) a value."""
NEEDS_NEO4J = "This needs Neo4j."
_LARGEST_REPEATED = 20_000

Getter = Callable[[Mapping[str, Any]], Any]
"""Works out a value from the parameters of a call."""


class ParameterPath(NamedTuple):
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
    return QueryError(f"The embedded engine cannot run {construct}. {remedy} {SWITCH}")


class _Form(Expr):
    """It may write an argument any number of times."""

    __slots__ = ()

    def __post_init__(self) -> None:
        self.size = 1 + sum(self.value.count(f"{{{index}}}") * arg.size for index, arg in enumerate(self.args))
        if self.args and self.size > 1.5 * max(arg.size for arg in self.args):
            check_repeatable(self.size)


def text(form: str, *args: Expr, type: Type = BOOLEAN) -> Expr:
    """Cypher exactly as the engine is to get it, with `{0}`, `{1}`... for the arguments."""
    return _Form("text", args, form, type)


def check_repeatable(size: int) -> None:
    """Many rewrites write an argument twice or more, so nesting them would double the text without end."""
    if size > _LARGEST_REPEATED:
        raise refusal("an expression that is this long or nested this deeply", "Work out its parts in a WITH.")


def joined(op: str, conditions: Iterable[Expr | None]) -> Expr:
    """With AND or OR. There must be at least one for OR."""
    present = tuple(each for each in conditions if each and each != TRUE)
    return Expr(op, present, None, BOOLEAN) if len(present) > 1 else (*present, TRUE)[0]


def free_in(*exprs: Expr) -> list[Variable]:
    """The variables that each needs from outside itself."""
    return [variable for expr in exprs for variable in _free(expr)]


def _free(whole: Expr) -> list[Variable]:
    used: dict[Variable, None] = {}
    own = set()
    for expr in whole.walk():
        if expr.op == "variable":
            used[expr.value] = None
        elif expr.op in LOOPS:
            own.add(expr.args[1].value)
        elif expr.op == "chain":
            own.add(expr.value)
        elif expr.op in ENTITIES and expr.value.bound:
            used[expr.value.variable] = None
        elif expr.op in ENTITIES:
            own.add(expr.value.variable)
    return [variable for variable in used if variable not in own]


def passed(variables: Iterable[Variable]) -> list[Item]:
    return [Item(variable.use, variable) for variable in dict.fromkeys(variables)]


class Aside:
    """Moves expressions out into a WITH of their own. Equal ones share a variable, unless they are random."""

    def __init__(self) -> None:
        self.items: list[Item] = []
        self._variables: dict[Expr, Variable] = {}

    def __call__(self, expr: Expr) -> Expr:
        if expr not in self._variables or expr.has(["rand()"]):
            self._variables[expr] = Variable("", expr.type)
            self.items.append(Item(expr, self._variables[expr]))
        return self._variables[expr].use

    def clauses(self) -> list[Clause]:
        return [Clause("WITH", items=self.items, star=True)] if self.items else []


class Doubt(NamedTuple):
    """Why a guard refuses the statement, if it finds a row."""

    problem: QueryError
    unless_one_cpu: bool = False


def guard(doubt: Doubt, question: str, *args: Expr) -> Clause:
    """A question that is put to the rows at this point, before the statement runs.

    `question` is the clauses that follow the statement's own up to here.
    """
    return Clause("GUARD", [Expr("doubt", (text(question, *args),), doubt)])


@dataclass(slots=True)
class Program:
    """A statement on its way to the engine, with all that must happen before and after it."""

    branches: list[list[Clause]]
    """More than one under UNION."""
    union: str
    columns: list[str] = field(default_factory=list)
    """Their names on Neo4j. The last clause of each branch starts with their items, in this order."""
    guards: list[Clause] = field(default_factory=list)
    """Questions about the whole graph."""
    repairs: list[Callable[..., None]] = field(default_factory=list)
    """Each takes the columns of the answer and a way to read the graph, and mends the columns in place."""

    @property
    def clauses(self) -> list[Clause]:
        return [clause for branch in self.branches for clause in branch]
