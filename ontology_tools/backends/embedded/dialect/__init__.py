"""Neo4j's Cypher as GraphForge must be given it to answer the same, or a refusal that says why not.

A statement is parsed, its names and types are resolved, the rules of `rules/` rewrite or refuse it, and it is
written out again. That is done once for each text and set of parameter types; a call only fills in its values.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ontology_tools.backends.embedded.dialect import rules
from ontology_tools.backends.embedded.dialect.failures import explain_failure
from ontology_tools.backends.embedded.dialect.parser import parse
from ontology_tools.backends.embedded.dialect.render import Text, render
from ontology_tools.backends.embedded.dialect.resolve import resolve
from ontology_tools.backends.embedded.dialect.rules.results import Read
from ontology_tools.backends.embedded.dialect.rules.writes import as_reading
from ontology_tools.backends.embedded.dialect.tree import TRUE, Clause, Doubt, Item, Variable, literal, refusal
from ontology_tools.backends.embedded.dialect.types import Type, type_of
from ontology_tools.errors import QueryError
from ontology_tools.syntax.effects import effects_of
from ontology_tools.syntax.tokens import Kind, Token, tokenize

__all__ = ["Translated", "explain_failure", "translate"]

Row = dict[str, Any]
_LONGEST_REMEMBERED = 20_000
"""Characters. Anything longer is a script, which runs once."""


class _Plan(NamedTuple):
    text: Text
    columns: Sequence[str] = ()
    guards: Sequence[tuple[Doubt, Text]] = ()
    repairs: Sequence[Callable[..., None]] = ()


class Translated(NamedTuple):
    """Call `check`, run `query` with `parameters`, and give the rows to `finish`. `read` runs a query as it is."""

    query: str
    parameters: dict[str, Any]
    plan: _Plan
    given: Mapping[str, Any]
    problems: Sequence[QueryError] = ()
    """With this call's values. They wait for `check`, so that made-up values can test the query itself."""
    notes: tuple[str, ...] = ()
    skip: bool = False
    """There is nothing to run."""

    def check(self, read: Read, *, one_cpu: bool) -> None:
        """Raises if these values, or this graph, would get a wrong answer. `one_cpu`: the engine saw only one."""
        if self.problems:
            raise self.problems[0]
        for doubt, question in self.plan.guards:
            if not (one_cpu and doubt.unless_one_cpu) and read(*question.fill(self.given, [])):
                raise QueryError(str(doubt.problem))

    def finish(self, rows: list[Row], read: Read) -> list[Row]:
        """The decoded rows, or any part of them, as Neo4j gives them."""
        names = self.plan.columns
        if not (names and rows):
            return []
        if "c0" not in rows[0]:
            raise refusal("a RETURN after this combination of a write and WITH", "Use two statements.")
        columns = [[row[key] for row in rows] for key in (f"c{number}" for number in range(len(rows[0])))]
        for repair in self.plan.repairs:
            repair(columns, read)
        return [dict(zip(names, values, strict=False)) for values in zip(*columns, strict=True)]


def translate(query: str, parameters: Mapping[str, Any] | None = None) -> Translated:
    """Raises `QueryError` if the statement cannot run with parameters of these types. Needs no engine."""
    given = parameters or {}
    source = _remembered(query) if len(query) <= _LONGEST_REMEMBERED else _Source(query)
    if source.schema:
        note = f"{source.schema} was skipped: the embedded engine has no indexes, and uniqueness is not enforced here."
        return Translated("", {}, _Plan(render([])), given, notes=(note,), skip=True)
    if missing := [f"${name}" for name in source.parameters if name not in given]:
        raise QueryError(f"The query needs a value for {', '.join(missing)}.")
    problems: list[QueryError] = []
    try:
        plan = source.plan(tuple([type_of(given[name]) for name in source.parameters]))
        return Translated(*plan.text.fill(given, problems), plan, given, problems)
    except RecursionError:
        raise refusal("an expression or a value that is nested this deeply", "Split it up with WITH.") from None


class _Source:
    def __init__(self, query: str) -> None:
        self._query = query
        self._tokens: list[Token] | None = tokenize(query)
        self.schema = effects_of(" ".join(token.text for token in self._tokens[:4])).schema
        self.parameters = tuple({token.name: 0 for token in self._tokens if token.kind is Kind.PARAMETER})
        self.plan = lru_cache(maxsize=32)(self._plan)

    def _plan(self, types: tuple[Type, ...]) -> _Plan:
        tokens, self._tokens = self._tokens or tokenize(self._query), None  # too large to keep for every query
        statement = parse(self._query, tokens)
        resolve(statement, dict(zip(self.parameters, types, strict=True)))
        rules.apply(statement, rules.RULES)
        questions = [[guard] for guard in statement.guards]
        for branch in statement.branches:
            questions += ([*as_reading(branch[:at]), c] for at, c in enumerate(branch) if c.kind == "GUARD")
        found = Clause("RETURN", items=[Item(TRUE, Variable(""))], limit=literal(1))
        guards = [(question[-1].parts[0].value, render([[*question, found]])) for question in questions]
        branches = [[clause for clause in branch if clause.kind != "GUARD"] for branch in statement.branches]
        return _Plan(render(branches, statement.union), statement.columns, guards, statement.repairs)


_remembered = lru_cache(maxsize=1024)(_Source)
