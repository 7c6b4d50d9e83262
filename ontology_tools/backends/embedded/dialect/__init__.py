"""Neo4j's Cypher as GraphForge must be given it to answer the same, or a refusal that says why not.

A statement is parsed, refused if the engine lacks a part of it, and given types. Then the rules of `rules/` rewrite or
refuse it, and it is written out again. That is done once for each text and set of parameter types; a call only fills in
its values.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ontology_tools.backends.embedded.advice import SWITCH
from ontology_tools.backends.embedded.dialect import idle_hops, rules
from ontology_tools.backends.embedded.dialect.assignment_counts import AssignmentCounter
from ontology_tools.backends.embedded.dialect.building import Doubt, Program, refusal
from ontology_tools.backends.embedded.dialect.failures import explain_failure, is_about_types
from ontology_tools.backends.embedded.dialect.invalid import refuse_what_is_invalid
from ontology_tools.backends.embedded.dialect.lacking import refuse_what_is_lacking
from ontology_tools.backends.embedded.dialect.render import Text, render
from ontology_tools.backends.embedded.dialect.resolve import resolve
from ontology_tools.backends.embedded.dialect.rules.results import Read
from ontology_tools.backends.embedded.dialect.rules.writes import as_reading
from ontology_tools.backends.embedded.dialect.value_types import type_of
from ontology_tools.collector import collector_paused
from ontology_tools.errors import QueryError
from ontology_tools.syntax.effects import effects_of
from ontology_tools.syntax.parser import GrammarError, parse
from ontology_tools.syntax.scopes import bind
from ontology_tools.syntax.tokens import parameters_in, scan
from ontology_tools.syntax.tree import TRUE, Clause, Item, Query, Variable, literal
from ontology_tools.syntax.types import Type

__all__ = ["Translated", "explain_failure", "translate"]

Row = dict[str, Any]
_AWAITING_INDEXES = re.compile(r"\s*(?i:CALL)\s+db\.awaitIndex(es)?\s*(\([^()]*\)\s*)?")
_LONGEST_REMEMBERED = 20_000
"""Characters. Anything longer is a script, which is checked and then runs once."""


class _Plan(NamedTuple):
    text: Text
    counter: AssignmentCounter
    columns: Sequence[str] = ()
    guards: Sequence[tuple[Doubt, Text]] = ()
    repairs: Sequence[Callable[..., None]] = ()
    reads_stored_values: bool = False
    approaches: Sequence[Text] = ()
    """For each variable-length relationship, a question that finds a row if anything leads up to it."""


_NOTHING = _Plan(render([]), AssignmentCounter([]))


class Translated(NamedTuple):
    """Call `check`, run `query` with `parameters`, and give the rows to `finish`. `read` runs a query as it is."""

    query: str
    parameters: dict[str, Any]
    plan: _Plan
    original: str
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

    def mended_after(self, failure: str, read: Read) -> "Translated | None":
        """Another form of the statement, if there is one that may avoid this failure."""
        if not (self.plan.approaches and idle_hops.FAILURE.search(failure)):
            return None
        mended, idle = self, frozenset[int]()
        for number in range(len(self.plan.approaches)):
            if not read(*mended.plan.approaches[number].fill(self.given, [])):
                idle |= {number}
                mended = _translate(self.original, self.given, idle)
        return mended if idle else None

    def may_run_despite(self, failure: str) -> bool:
        """`failure` is from a plan for an empty graph, where every property has the type of null."""
        return self.plan.reads_stored_values and is_about_types(failure)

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
    return _translate(query, parameters or {}, idle=frozenset())


def _translate(query: str, given: Mapping[str, Any], idle: frozenset[int]) -> Translated:
    source = _remembered(query) if len(query) <= _LONGEST_REMEMBERED else _latest_script(query)
    if source.awaits_indexes:
        return Translated("", {}, _NOTHING, query, given, skip=True)
    if source.schema:
        note = f"{source.schema} was skipped: the embedded engine has no indexes, and uniqueness is not enforced here."
        return Translated("", {}, _NOTHING, query, given, notes=(f"{note} {SWITCH}",), skip=True)
    if missing := [f"${name}" for name in source.parameters if name not in given]:
        raise QueryError(f"The query needs a value for {', '.join(missing)}.")
    problems: list[QueryError] = []
    try:
        plan = source.plan(tuple([type_of(given[name]) for name in source.parameters]), idle)
        return Translated(*plan.text.fill(given, problems), plan, query, given, problems)
    except RecursionError:
        raise refusal("an expression or a value that is nested this deeply", "Split it up with WITH.") from None


class _Source:
    def __init__(self, query: str) -> None:
        self._query = query
        self.schema = effects_of(query).schema
        self.awaits_indexes = bool(_AWAITING_INDEXES.fullmatch(query))
        self.parameters = parameters_in(scan(query)) if "$" in query else []
        self.plan = lru_cache(maxsize=32)(self._plan)

    @collector_paused()
    def _plan(self, types: tuple[Type, ...], idle: frozenset[int]) -> _Plan:
        program = resolve(_runnable(self._query), dict(zip(self.parameters, types, strict=True)))
        reads_stored_values = any(expr.op in (".", "labels()") for clause in program.clauses for expr in clause.walk())
        rules.apply(program, rules.RULES)
        for number in idle:
            idle_hops.make_idle(program.branches, number)
        found = Clause("RETURN", items=[Item(TRUE, Variable(""))], limit=literal(1))
        guards = [(question[-1].parts[0].value, render([[*question, found]])) for question in _questions(program)]
        approaches = [render([[*hop.approach, found]]) for hop in idle_hops.long_hops(program.branches)]
        branches = [[clause for clause in branch if clause.kind != "GUARD"] for branch in program.branches]
        text = render(branches, program.union)
        counter = AssignmentCounter(branches[0])
        return _Plan(text, counter, program.columns, guards, program.repairs, reads_stored_values, approaches)


def _runnable(text: str) -> Query:
    try:
        query = parse(text)
    except GrammarError as error:
        problem = f"{error.problem.removesuffix('.')}; if it is valid Cypher, it needs Neo4j. {SWITCH}"
        raise GrammarError(problem, error.line) from None
    refuse_what_is_lacking(query)
    bind(query, spell_out_stars=True)
    refuse_what_is_invalid(query)
    return query


def _questions(program: Program) -> list[list[Clause]]:
    """Each guard, after the clauses that give it its rows."""
    questions = [[guard] for guard in program.guards]
    for branch in program.branches:
        for index, clause in enumerate(branch):
            if clause.kind == "GUARD":
                questions.append([*as_reading(branch[:index]), clause])
    return questions


_remembered = lru_cache(maxsize=1024)(_Source)
_latest_script = lru_cache(maxsize=1)(_Source)
