"""Gives each name in the tree its variable, and each expression its type."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from ontology_tools.backends.embedded.dialect.expression_types import infer
from ontology_tools.backends.embedded.dialect.tree import (
    AGGREGATES,
    LOOPS,
    NULL,
    SEARCHES,
    TRUE,
    Clause,
    Expr,
    Item,
    Lookup,
    Sort,
    Statement,
    Variable,
    joined,
    passed,
)
from ontology_tools.backends.embedded.dialect.types import Type
from ontology_tools.errors import QueryError, did_you_mean


def resolve(statement: Statement, parameters: Mapping[str, Type]) -> None:
    for index, branch in enumerate(statement.branches):
        scope = _Scope(parameters)
        for clause in branch:
            scope.clause(clause)
        if index == 0:
            statement.columns = list(scope.variables) if branch[-1].kind == "RETURN" else []
        elif branch[-1].kind != "RETURN" or set(scope.variables) != set(statement.columns):
            raise QueryError("All parts of a UNION must return the same columns. Name them alike with AS.")
        if statement.columns:
            by_name = dict(zip(scope.variables, branch[-1].items, strict=True))
            branch[-1].items = [by_name[name] for name in statement.columns]


class _Scope:
    def __init__(self, parameters: Mapping[str, Type]) -> None:
        self._parameters = parameters
        self.variables: dict[str, Variable] = {}

    def clause(self, clause: Clause) -> None:
        if clause.projects:
            self._projection(clause)
        elif clause.kind == "UNWIND":
            ((source, name),) = clause.items
            source = self._expr(source)
            clause.items = [Item(source, self._declare(name, source.type.element))]
        elif clause.parts[0].op == "chain":
            clause.parts, conditions = self._chains(clause.parts, clause.kind)
            clause.where = joined("AND", [conditions, self._expr(clause.where)])
            clause.on_create = [*map(self._expr, clause.on_create)]
            clause.on_match = [*map(self._expr, clause.on_match)]
            if clause.where != TRUE and clause.kind in ("CREATE", "MERGE"):
                raise QueryError(f"A pattern in {clause.kind} can have neither WHERE nor a choice of labels.")
        else:
            clause.change(self._expr)

    def _projection(self, clause: Clause) -> None:
        before = self.variables
        named = {name for _, name in clause.items}
        if len(named) < len(clause.items):
            raise QueryError(f"Two columns of one {clause.kind} have the same name. Rename one with AS.")
        kept = sorted(name for name in before.keys() - named if name[0] != "\0") if clause.star else []
        after = {name: before[name] for name in kept}
        items = passed(after.values()) if clause.kind == "WITH" else [Item(v.use, v) for v in after.values()]
        for source, name in clause.items:
            expr = self._expr(source)
            after[name] = expr.value if expr.op == "variable" else Variable(name, expr.type)
            items.append(Item(expr, after[name]))
        if clause.kind == "RETURN" and not items:
            raise QueryError("RETURN * has no variable to return. Name one in the pattern.")
        clause.items, clause.star = items, False
        self.variables = {}
        clause.skip, clause.limit = (count and self._expr(count) for count in (clause.skip, clause.limit))
        self.variables = before | after
        clause.order = [Sort(self._over_results(clause, expr), descending) for expr, descending in clause.order]
        clause.where = self._over_results(clause, clause.where)
        self.variables = after

    def _over_results(self, clause: Clause, source: Expr) -> Expr:
        """ORDER BY and WHERE see a projection's results, and what came before it unless it merged rows."""
        results = {item.expr: item.variable.use for item in clause.items if item.expr.op != "literal"}
        expr = self._expr(source).replace(results.get)
        if expr.has(AGGREGATES):
            raise QueryError(f"An aggregate after {clause.kind} must be one of its columns. Add it there with AS.")
        if clause.distinct or clause.aggregates:
            kept = {item.variable for item in clause.items}
            if lost := [variable.name for variable in expr.free() if variable not in kept]:
                raise QueryError(
                    f"After a {clause.kind} with DISTINCT or an aggregate, `{lost[0]}` is no longer there. "
                    "Make what you need of it one of the columns."
                )
        return expr

    def _expr(self, expr: Expr) -> Expr:
        if expr.op == "literal":
            return expr
        if expr.op == "variable":
            if expr.value not in self.variables:
                raise QueryError(f"Variable `{expr.value}` is not defined.{did_you_mean(expr.value, self.variables)}")
            return self.variables[expr.value].use
        if expr.op == "parameter":
            kind = self._parameters[expr.value]
            return NULL if kind.kind == "null" else Expr("argument", (), Lookup((expr.value,)), kind)
        if expr.op in LOOPS:
            source = self._expr(expr.args[0])
            with self._inner():
                self._declare(expr.args[1].value, source.type.element)
                return infer(expr.over((source, *map(self._expr, expr.args[1:]))))
        if expr.op in SEARCHES:
            with self._inner():
                (chain,), conditions = self._chains([expr.args[0]], "MATCH")
                if expr.op == "pattern" and any(e.value.variable.name and not e.value.bound for e in chain.args):
                    raise QueryError("A pattern used as a condition cannot name new variables. Put it in EXISTS { }.")
                where, *value = map(self._expr, expr.args[1:])
                return infer(expr.over((chain, joined("AND", [conditions, where]), *value)))
        return infer(expr.over(map(self._expr, expr.args)))

    def _chains(self, chains: list[Expr], origin: str) -> tuple[list[Expr], Expr]:
        """Also gives the conditions that stood inside the patterns."""
        declared = []
        for chain in chains:
            path = chain.value and self._declare(chain.value, Type("path", origin == "OPTIONAL MATCH"), origin=origin)
            declared.append((path, [self._element(element, origin) for element in chain.args]))
        conditions = [self._expr(element.args[1]) for _, elements in declared for element in elements]
        return [
            Expr("chain", tuple(element.over((self._expr(element.args[0]), TRUE)) for element in elements), path)
            for path, elements in declared
        ], joined("AND", conditions)

    def _element(self, expr: Expr, origin: str) -> Expr:
        element = expr.value
        kind = Type(expr.op, nullable=origin == "OPTIONAL MATCH")
        if element.length:
            kind = Type("list", kind.nullable, Type("edge", nullable=False))
        known = self.variables.get(element.variable)
        if known and known.type.kind not in (kind.kind, "null"):
            raise QueryError(f"`{known.name}` is not a {expr.op}, so it cannot stand there in a pattern. Rename one.")
        variable = known or self._declare(element.variable, kind, element.names, origin)
        return Expr(expr.op, expr.args, element._replace(variable=variable, bound=bool(known)))

    def _declare(self, name: str, kind: Type, labels: tuple[str, ...] = (), origin: str = "") -> Variable:
        variable = Variable(name, kind, labels, origin)
        if name:
            self.variables[name] = variable
        return variable

    @contextmanager
    def _inner(self) -> Iterator[None]:
        outer, self.variables = self.variables, dict(self.variables)
        yield
        self.variables = outer
