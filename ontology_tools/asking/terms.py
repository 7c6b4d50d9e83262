"""What an expression means once its names are resolved: a tree of typed terms over paths."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ontology_tools.asking.request import AskError
from ontology_tools.backends.values import type_name
from ontology_tools.catalog.ontology import Route

NUMBERS = ("integer", "float")
MOMENTS = ("date", "localdatetime", "datetime")
SORTABLE = ("string", "boolean", *NUMBERS, *MOMENTS)
_LARGEST = 2000


@dataclass(frozen=True)
class Constant:
    """It travels as a parameter."""

    value: Any
    kind: str
    is_exact: bool = False
    """It is no name that somebody typed, but a bound value or a part of a measure."""


@dataclass(frozen=True)
class NodeAt:
    """The node, or the relationship, at the end of a path."""

    path: Route
    of_class: str
    kind: str = "node"


@dataclass(frozen=True)
class Read:
    node: NodeAt
    property: str
    kind: str
    """`null` if the caller can see no value of it, and `other` if the values have no one simple type."""


@dataclass(frozen=True)
class Computed:
    template: str
    """Cypher, with `{0}` and so on for its arguments. It holds no text of the request."""
    args: tuple["Term", ...]
    kind: str
    is_strict: bool = True
    """It is null if any argument is."""
    size: int = field(init=False, compare=False)

    def __post_init__(self) -> None:
        # A template may repeat an argument, so that nesting would double the statement each time.
        size = 1 + sum(self.template.count(f"{{{place}}}") * size_of(arg) for place, arg in enumerate(self.args))
        if size > _LARGEST:
            raise AskError("It is too complex. Ask for less at once.")
        object.__setattr__(self, "size", size)


@dataclass(frozen=True)
class Aggregate:
    function: str
    argument: "Term"
    kind: str
    distinct: bool = False

    @property
    def minds_repeats(self) -> bool:
        """It would be wrong if a join gave it one node twice."""
        return not (self.distinct or self.function in ("min", "max") or isinstance(self.argument, NodeAt))


Term = Constant | NodeAt | Read | Computed | Aggregate
NULL = Constant(None, "null")


def constant(value: Any, *, is_exact: bool = False) -> Constant:
    """A list is held as a tuple."""
    return (
        NULL if value is None else Constant(value, "list" if isinstance(value, tuple) else type_name(value), is_exact)
    )


def joined(operator: str, terms: list[Term]) -> Term:
    """With AND or OR between them."""
    if len(terms) < 2:
        return terms[0] if terms else constant(operator == "AND")
    template = f" {operator} ".join(f"{{{place}}}" for place in range(len(terms)))
    return Computed(f"({template})", tuple(terms), "boolean", is_strict=False)


def operands(operator: str, term: Term) -> list[Term]:
    """What `joined` has joined, or else the term itself."""
    if isinstance(term, Computed) and term.template.startswith(f"({{0}} {operator} {{1}}"):
        return [inner for arg in term.args for inner in operands(operator, arg)]
    return [term]


def size_of(term: Term) -> int:
    return term.size if isinstance(term, Computed) else size_of(term.argument) if isinstance(term, Aggregate) else 1


def walk(term: Term) -> Iterator[Term]:
    yield term
    match term:
        case Computed(args=args):
            for arg in args:
                yield from walk(arg)
        case Aggregate(argument=inner) | Read(node=inner):
            yield from walk(inner)


def paths_of(*terms: Term) -> list[Route]:
    return list(dict.fromkeys(each.path for term in terms for each in walk(term) if isinstance(each, NodeAt)))


def has_aggregate(term: Term) -> bool:
    return any(isinstance(each, Aggregate) for each in walk(term))


def null_without(term: Term) -> set[Route]:
    """The paths whose absence makes it null."""
    match term:
        case NodeAt(path=path) | Read(node=NodeAt(path=path)):
            return set(prefixes(path))
        case Computed(args=args, is_strict=True):
            return set().union(*map(null_without, args))
    return set()


def untrue_without(condition: Term) -> set[Route]:
    """The paths without which it cannot hold, and which can therefore be joined with a plain MATCH."""
    for operator, combine in (("AND", set.union), ("OR", set.intersection)):
        parts = operands(operator, condition)
        if len(parts) > 1:
            return combine(*map(untrue_without, parts))
    if isinstance(condition, Computed) and condition.template == IS_NOT_NULL:
        return null_without(condition.args[0])
    return null_without(condition)


def prefixes(path: Route) -> list[Route]:
    """From the empty one to the path itself."""
    return [path[:length] for length in range(len(path) + 1)]


def spelt(path: Route) -> str:
    return ".".join(step.name for step in path) or "this"


IS_NOT_NULL = "({0} IS NOT NULL)"


def is_present(term: Term) -> Term:
    return Computed(IS_NOT_NULL, (term,), "boolean", is_strict=False)


def as_text(term: Term) -> Term:
    """Also for a text that is read: not knowing its type, the embedded engine takes seconds to plan a `+`."""
    is_known = term.kind == "null" or (term.kind == "string" and not isinstance(term, Read))
    return term if is_known else Computed("toString({0})", (term,), "string")
