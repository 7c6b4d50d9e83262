"""How many properties Neo4j would say that a write has set.

It counts every assignment in every row, also one that leaves no trace in the graph. So before the write, we ask how
many rows reach each of its clauses. What only the write can tell, such as whether a MERGE found its node, is taken from
the difference that it made.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any, NamedTuple

from ontology_tools.backends.embedded.dialect.building import free_in, joined, text
from ontology_tools.backends.embedded.dialect.render import Text, render
from ontology_tools.backends.embedded.dialect.rules.choices import ALIKE
from ontology_tools.backends.embedded.dialect.rules.results import Read
from ontology_tools.backends.embedded.dialect.rules.writes import as_reading
from ontology_tools.backends.embedded.replies import NetChange
from ontology_tools.syntax.patterns import inline_properties
from ontology_tools.syntax.tree import CREATES, TRUE, Clause, Expr, Item, Variable, literal

_MOST_CLAUSES = 60
"""Each question repeats the clauses before it, which would be quadratic in a script's long statement."""


class Reached(NamedTuple):
    """The answer to a clause's question. Each sum is over all its rows."""

    rows: int
    always: int
    if_created: int
    if_found: int


class _Write(NamedTuple):
    is_merge: bool
    makes: list[tuple[str, tuple[str, ...]]]
    """The kind and the names of each new element of its pattern."""
    question: Text


class AssignmentCounter:
    def __init__(self, branch: list[Clause]) -> None:
        self._writes: list[_Write] = []
        self._counted_when_null: set[str] = set()
        self._definitions: dict[Variable, Expr] = {}
        self._unknown: set[Variable] = set()
        """What the statement makes or merges, and what it works out from that. No question can see their values."""
        has_assignments = any(clause.actions and clause.kind != "REMOVE" for clause in branch)
        if has_assignments and len(branch) <= _MOST_CLAUSES:
            for index, clause in enumerate(branch):
                self._take_in(clause, branch[: index + 1])

    def ask(self, read: Read, given: Mapping[str, Any]) -> list[Reached]:
        """Before the write."""
        answers = (read(*write.question.fill(given, [])) for write in self._writes)
        return [Reached(*(row[f"c{column}"] or 0 for column in range(len(Reached._fields)))) for (row,) in answers]

    def total(self, answers: list[Reached], difference: NetChange) -> int:
        total = sum(count for key, count in difference.removed.items() if key not in self._counted_when_null)
        unclaimed = difference.created.copy()
        # Every row of a CREATE made its pattern. What is left of the new things is what MERGE made.
        for write, reached in sorted(zip(self._writes, answers, strict=True), key=lambda pair: pair[0].is_merge):
            created = min([_claim(unclaimed, *made, reached.rows) for made in write.makes], default=0)
            total += reached.always
            if write.is_merge and reached.rows:
                total += (reached.if_created * created + reached.if_found * (reached.rows - created)) // reached.rows
        return total

    def _take_in(self, clause: Clause, so_far: list[Clause]) -> None:
        new = [element for element in clause.elements if not element.value.bound] if clause.kind in CREATES else []
        self._unknown.update(element.value.variable for element in new)
        for expr, variable in clause.items:
            self._definitions.setdefault(variable, expr)
            if not self._unknown.isdisjoint(free_in(expr)):
                self._unknown.add(variable)
        if clause.kind not in ("CREATE", "MERGE", "SET"):
            return
        inline = [_one_if(self._not_null(value)) for element in new for _, value in inline_properties(element)]
        if clause.kind == "MERGE":
            sums = [[], [*inline, *self._terms(clause.on_create)], [*self._terms(clause.on_match)]]
        else:
            sums = [[*inline, *self._terms(clause.actions)], [], []]
        columns = [text("count(*)"), *map(_sum, sums)]
        returning = Clause("RETURN", items=[Item(column, Variable("")) for column in columns])
        makes = [(element.op, element.value.names) for element in new]
        self._writes.append(_Write(clause.kind == "MERGE", makes, render([[*as_reading(so_far), returning]])))

    def _terms(self, actions: list[Expr]) -> Iterator[Expr]:
        """What each adds to the count, for one row.

        A null counts only if it removes something. But in a map, or in a run of assignments to one node or
        relationship, Neo4j counts every key.
        """
        for (op, target), group in groupby(actions, key=lambda action: (action.op, _owner(action))):
            run, is_there = list(group), self._not_null(target)
            if op == "assign" and len(run) == 1:
                yield _one_if(is_there, self._not_null(run[0].args[1]))
            elif op == "assign":
                keys = {action.args[0].value for action in run}
                self._counted_when_null |= keys
                yield _amount_if(literal(len(keys)), is_there)
            elif op != "labelling":
                yield from (term for action in run for term in self._of_map(action.args[1], is_there))

    def _of_map(self, given: Expr, is_there: Expr) -> Iterator[Expr]:
        if given.op == "map":
            self._counted_when_null.update(given.value)
            yield from (_one_if(is_there, self._is_in_row(value)) for value in given.args)
        elif given.type.fields is not None:
            self._counted_when_null.update(key for key, _ in given.type.fields)
            yield _amount_if(literal(len(given.type.fields)), is_there, self._not_null(given))
        elif self._unknown.isdisjoint(free_in(given)):
            yield _amount_if(text("size(keys({0}))", given), is_there, self._not_null(given))

    def _is_in_row(self, value: Expr) -> Expr:
        """For a key that only some rows have, the dialect wrote a choice between the row's value and the stored one."""
        if value.op == "variable":
            value = self._definitions.get(value.value, value)
        return value.args[0] if value.op == "case" and value.value == ALIKE else TRUE

    def _not_null(self, value: Expr) -> Expr:
        if value.type.nullable and self._unknown.isdisjoint(free_in(value)):
            return Expr("IS NOT NULL", (value,))
        return TRUE


def _owner(action: Expr) -> Expr:
    return action.args[0].args[0] if action.op == "assign" else action.args[0]


def _one_if(*conditions: Expr) -> Expr:
    return _amount_if(literal(1), *conditions)


def _amount_if(amount: Expr, *conditions: Expr) -> Expr:
    condition = joined("AND", conditions)
    return amount if condition == TRUE else text("(CASE WHEN {0} THEN {1} ELSE 0 END)", condition, amount)


def _sum(terms: list[Expr]) -> Expr:
    """Equal terms are written once, as a CREATE can have thousands."""
    products = (Expr("*", (literal(times), term)) for term, times in Counter(terms).items())
    return Expr("sum()", (Expr("+", (literal(0), *products)),))


def _claim(unclaimed: Counter[tuple[str, tuple[str, ...]]], kind: str, names: tuple[str, ...], most: int) -> int:
    """Takes up to `most` of the new things that have these names, those with the fewest others first."""
    taken = 0
    for key in sorted(unclaimed, key=lambda key: len(key[1])):
        if key[0] == kind and set(names) <= set(key[1]):
            share = min(unclaimed[key], most - taken)
            unclaimed[key] -= share
            taken += share
    return taken
