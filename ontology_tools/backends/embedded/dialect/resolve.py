"""A bound query in the fewer forms that the rules know, with a type on every expression."""

from collections.abc import Mapping
from itertools import pairwise

from ontology_tools.backends.embedded.dialect.building import ParameterPath, Program, check_repeatable, free_in, joined
from ontology_tools.backends.embedded.dialect.expression_types import infer
from ontology_tools.backends.embedded.dialect.value_types import type_of
from ontology_tools.errors import QueryError
from ontology_tools.syntax.tree import (
    AGGREGATES,
    LOOPS,
    NO_LABELS,
    NULL,
    TRUE,
    Clause,
    Element,
    Expr,
    Item,
    Labels,
    Query,
    Sort,
    Variable,
)
from ontology_tools.syntax.types import Type


def resolve(query: Query, parameters: Mapping[str, Type]) -> Program:
    """Takes over the query's clauses and variables."""
    resolver = _Resolver(parameters)
    for clause in query.clauses:
        resolver.clause(clause)
    endings = [branch[-1] for branch in query.branches]
    columns = endings[0].columns if endings[0].kind == "RETURN" else []
    for ending in endings[1:]:
        if ending.kind != "RETURN" or set(ending.columns) != set(columns):
            raise QueryError("All parts of a UNION must return the same columns. Name them alike with AS.")
        by_name = dict(zip(ending.columns, ending.items, strict=True))
        ending.items = [by_name[name] for name in columns]
    return Program(query.branches, query.joiner, columns)


class _Resolver:
    def __init__(self, parameters: Mapping[str, Type]) -> None:
        self._parameters = parameters
        self._aliases: dict[Variable, Variable] = {}
        """Those that show only now, as `b` does in `WITH {a: a}.a AS b`."""
        self._subject = NULL
        """Of the CASE that we are in."""

    def clause(self, clause: Clause) -> None:
        if clause.projects:
            self._projection(clause)
        elif clause.kind == "UNWIND":
            ((source, variable),) = clause.items
            source = self._expr(source)
            variable.type = source.type.element
            clause.items = [Item(source, variable)]
        elif clause.parts[0].op == "chain":
            clause.parts, conditions = self._chains(clause.parts)
            clause.where = joined("AND", [conditions, self._expr(clause.where)])
            clause.on_create = [*map(self._expr, clause.on_create)]
            clause.on_match = [*map(self._expr, clause.on_match)]
            if clause.where != TRUE and clause.kind in ("CREATE", "MERGE"):
                raise QueryError(f"A pattern in {clause.kind} can have neither WHERE nor a choice of labels.")
        else:
            clause.change(self._expr)

    def _projection(self, clause: Clause) -> None:
        if len(set(clause.columns)) < len(clause.columns):
            raise QueryError(f"Two columns of one {clause.kind} have the same name. Rename one with AS.")
        if clause.kind == "RETURN" and not clause.items:
            raise QueryError("RETURN * has no variable to return. Name one in the pattern.")
        clause.items = [self._item(item) for item in clause.items]
        clause.skip = clause.skip and self._expr(clause.skip)
        clause.limit = clause.limit and self._expr(clause.limit)
        clause.order = [Sort(self._over_results(clause, expr), descending) for expr, descending in clause.order]
        clause.where = self._over_results(clause, clause.where)

    def _item(self, item: Item) -> Item:
        expr = self._expr(item.expr)
        if expr.op == "variable":
            self._aliases[item.variable] = expr.value
            return Item(expr, expr.value)
        item.variable.type = expr.type
        return Item(expr, item.variable)

    def _over_results(self, clause: Clause, source: Expr) -> Expr:
        """ORDER BY and WHERE see a projection's results, and what came before it unless it merged rows."""
        results = {item.expr: item.variable.use for item in clause.items if item.expr.op != "literal"}
        expr = self._expr(source).replace(results.get)
        if expr.has(AGGREGATES):
            raise QueryError(f"An aggregate after {clause.kind} must be one of its columns. Add it there with AS.")
        if clause.distinct or clause.aggregates:
            kept = {item.variable for item in clause.items}
            if lost := [variable.name for variable in free_in(expr) if variable not in kept]:
                raise QueryError(
                    f"After a {clause.kind} with DISTINCT or an aggregate, `{lost[0]}` is no longer there. "
                    "Make what you need of it one of the columns."
                )
        return expr

    def _expr(self, expr: Expr) -> Expr:
        match expr.op:
            case "literal":
                return Expr("literal", (), expr.value, type_of(expr.value))
            case "variable":
                return self._variable(expr.value).use
            case "parameter":
                kind = self._parameters[expr.value]
                return NULL if kind.kind == "null" else Expr("argument", (), ParameterPath((expr.value,)), kind)
            case "subject":
                return self._subject
            case "case of":
                return self._case_of(*expr.args)
            case "comparisons":
                return self._comparisons(expr)
            case "positive":
                return self._expr(expr.args[0])
            case ":":
                return _has_labels(self._expr(expr.args[0]), expr.value)
            case "map":
                entries = dict(zip(expr.value, expr.args, strict=True))  # of two with one key, the last counts
                return infer(Expr("map", tuple(map(self._expr, entries.values())), tuple(entries)))
            case "pattern" | "matches":
                return self._search(expr.op, *expr.args)
            case "EXISTS" | "COUNT" | "COLLECT":
                return self._subquery(expr)
            case op if op in LOOPS:
                source = self._expr(expr.args[0])
                expr.args[1].value.type = source.type.element
                return infer(expr.over((source, *map(self._expr, expr.args[1:]))))
        op = "+" if expr.op == "||" else expr.op.lower() if expr.op.endswith("()") else expr.op
        return infer(Expr(op, tuple(map(self._expr, expr.args)), expr.value))

    def _variable(self, variable: Variable) -> Variable:
        return self._aliases.get(variable, variable)

    def _case_of(self, subject: Expr, case: Expr) -> Expr:
        outer, self._subject = self._subject, self._expr(subject)
        tests = (test for each in case.args[:-1:2] for test in (each.args if each.op == "OR" else [each]))
        check_repeatable(sum(self._subject.size for _ in tests))
        resolved = self._expr(case)
        self._subject = outer
        return resolved

    def _comparisons(self, expr: Expr) -> Expr:
        operands = [self._expr(operand) for operand in expr.args]
        check_repeatable(sum(operand.size for operand in operands[1:-1]))
        return joined("AND", [infer(Expr(op, pair)) for op, pair in zip(expr.value, pairwise(operands), strict=True)])

    def _subquery(self, expr: Expr) -> Expr:
        match, *returning = expr.args[0].value.clauses
        if expr.op == "COLLECT":
            return self._search("matches", match.parts[0], match.where, returning[0].items[0].expr)
        return self._search(expr.op.lower(), match.parts[0], match.where)

    def _search(self, op: str, pattern: Expr, where: Expr, *value: Expr) -> Expr:
        if op == "pattern" and any(each.value.variable.name and not each.value.bound for each in pattern.args):
            raise QueryError("A pattern used as a condition cannot name new variables. Put it in EXISTS { }.")
        (chain,), conditions = self._chains([pattern])
        return infer(Expr(op, (chain, joined("AND", [conditions, self._expr(where)]), *map(self._expr, value))))

    def _chains(self, chains: list[Expr]) -> tuple[list[Expr], Expr]:
        """Also gives the conditions that stood inside the patterns."""
        conditions: list[Expr] = []
        resolved = [chain.over([self._element(each, conditions) for each in chain.args]) for chain in chains]
        return resolved, joined("AND", conditions)

    def _element(self, expr: Expr, conditions: list[Expr]) -> Expr:
        element: Element = expr.value._replace(variable=self._variable(expr.value.variable))
        variable: Variable = element.variable
        if variable.type.kind not in ("list" if element.length else expr.op, "null"):
            raise QueryError(
                f"`{variable.name}` is not a {expr.op}, so it cannot stand there in a pattern. Rename one."
            )
        properties, condition = map(self._expr, expr.args)
        if expr.op == "node" and len(element.labels.choices) > 1:
            variable.name = variable.name or "_"
            condition = joined("AND", [condition, _has_labels(variable.use, element.labels)])
            element = element._replace(labels=NO_LABELS)
        conditions.append(condition)
        return Expr(expr.op, (properties, TRUE), element)


def _has_labels(owner: Expr, labels: Labels) -> Expr:
    """The engine knows no choice of labels."""
    return joined("OR", [infer(Expr(":", (owner,), Labels((names,)))) for names in labels.choices])
