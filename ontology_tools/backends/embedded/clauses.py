"""A statement that the dialect wrote, as its clauses, and the values that they assign."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ontology_tools.syntax.parser import parse
from ontology_tools.syntax.patterns import inline_properties
from ontology_tools.syntax.scopes import bind
from ontology_tools.syntax.tree import CREATES, Clause, Expr, Variable


class Passage(NamedTuple):
    """A clause with its text, from which we make other statements for the engine."""

    clause: Clause
    statement: str

    @property
    def keyword(self) -> str:
        return self.clause.kind

    @property
    def text(self) -> str:
        return self.text_of(self.clause)

    def text_of(self, part: Clause | Expr) -> str:
        start, end = part.span
        return self.statement[start:end]


class Assignment(NamedTuple):
    variable: Variable
    key: str | None
    """None if the value is a map of properties."""
    value: Expr


def clauses_of(statement: str) -> list[Passage]:
    return [Passage(clause, statement) for clause in bind(parse(statement, limited=False)).clauses]


def joined(passages: Iterable[Passage]) -> str:
    return " ".join(passage.text for passage in passages)


def target_of(action: Expr) -> Variable:
    """The dialect has refused a write to anything but a variable."""
    while action.op != "variable":
        action = action.args[0]
    variable: Variable = action.value
    return variable


def in_patterns(clause: Clause) -> Iterator[Assignment]:
    for element in clause.elements if clause.kind in CREATES else ():
        for key, value in inline_properties(element):
            yield Assignment(element.value.variable, key, value)


def in_actions(clause: Clause) -> Iterator[Assignment]:
    for action in clause.actions:
        if action.op in ("assign", "update", "overwrite"):
            target, value = action.args
            yield Assignment(target_of(action), target.value if action.op == "assign" else None, value)


def copies_properties(passage: Passage) -> bool:
    """As in `SET a += b`, where the text does not name them."""
    return any(key is None and value.op != "map" for _, key, value in in_actions(passage.clause))
