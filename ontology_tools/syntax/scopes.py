"""Binds each name in a tree to the variable that it means there."""

from collections import ChainMap
from collections.abc import MutableMapping

from ontology_tools.errors import QueryError, did_you_mean
from ontology_tools.syntax.tree import LOOPS, Clause, Element, Expr, Item, Query, Variable
from ontology_tools.syntax.types import Type

Names = MutableMapping[str, Variable]
Scope = ChainMap[str, Variable]
"""Its first map is what a WITH replaces. The others come from around a subquery, and last throughout it."""


def bind(query: Query, *, spell_out_stars: bool = False) -> Query:
    """Changes the tree in place, and raises a QueryError for a name that means nothing.

    `RETURN *` gets an item for each variable. `WITH *` does so only on request, as that is quadratic in a script.
    """
    _Binder(query.variables, spell_out_stars).query(query, ChainMap())
    return query


class _Binder:
    def __init__(self, declared: list[Variable], spell_out_stars: bool) -> None:
        self._declared = declared
        self._spell_out_stars = spell_out_stars
        self._follows_command = False

    def query(self, query: Query, scope: Scope, importable: Scope | None = None) -> Names:
        """Gives the columns. `importable` is what a first WITH can bring into a `CALL { }` that has no scope clause."""
        if query.joiner == "NEXT":
            columns = scope.maps[0]
            for branch in query.branches:
                columns = self._branch(branch, scope.parents.new_child(columns))
            return columns
        if query.joiner == "WHEN":
            scope = scope.new_child()
        results = [self._branch(branch, scope.copy(), importable) for branch in query.branches]
        if len(results) == 1:
            return results[0]
        return {name: self._either(name, results) for name in results[0]}

    def _either(self, name: str, results: list[Names]) -> Variable:
        sources = tuple(columns[name].use for columns in results if name in columns)
        return self._new(Variable(name, sources=sources))

    def _branch(self, clauses: list[Clause], scope: Scope, importable: Scope | None = None) -> Names:
        for clause in clauses:
            if clause.kind == "WITH" and importable is not None:
                self._importing(clause, scope, importable)
            elif clause.projects:
                self._projection(clause, scope)
            elif clause.kind == "{ }":
                return self.query(clause.parts[0].value, scope)
            elif clause.kind == "FOREACH":
                self._foreach(clause, scope)
            elif clause.parts and clause.parts[0].op == "subquery":
                self._call(clause, scope)
            else:
                self._plain(clause, scope)
            if clause.kind != "USE":
                importable = None
        return scope.maps[0] if clauses[-1].kind == "RETURN" else {}

    def _importing(self, clause: Clause, scope: Scope, importable: Scope) -> None:
        if clause.star and importable.parents:
            raise QueryError("Releases of Neo4j differ in what this WITH * brings into its subquery. Name each.")
        inner = importable.copy() if clause.star else importable.new_child()
        self._projection(clause, inner)
        scope.update(inner.maps[0])

    def _projection(self, clause: Clause, scope: Scope) -> None:
        self._items(clause, scope)
        if clause.star and (clause.kind == "RETURN" or self._spell_out_stars):
            _spell_out_star(clause, scope.maps[0])
        results = _results(clause)
        for count in filter(None, (clause.skip, clause.limit)):
            self._expression(count, scope.parents)
        before_and_after = scope.new_child(results)
        for expr in (*(sort.expr for sort in clause.order), clause.where, *clause.options):
            self._expression(expr, before_and_after)
        if not clause.star:
            scope.clear()
        scope.update(results)

    def _foreach(self, clause: Clause, scope: Scope) -> None:
        self._items(clause, scope)
        self.query(clause.parts[0].value, scope.new_child(_results(clause)).new_child())

    def _call(self, clause: Clause, scope: Scope) -> None:
        imported: Names | None = None
        for option in clause.options:
            if option.value == "SCOPE":
                imported = {name.value: self._meaning(name.value, scope) for name in option.args}
            self._expression(option, scope)
        query = clause.parts[0].value
        if clause.star:
            columns = self.query(query, scope.new_child())
        elif imported is not None:
            columns = self.query(query, ChainMap({}, imported))
        else:
            columns = self.query(query, ChainMap(), importable=scope)
        self._items(clause, scope)
        scope.update({**columns, **_results(clause)})

    def _plain(self, clause: Clause, scope: Scope) -> None:
        self._follows_command |= clause.kind == "COMMAND"
        for part in clause.parts:
            self._declare_pattern(part, scope, clause.kind)
        for part in clause.parts:
            self._expression(part, scope)
        if clause.items:
            self._items(clause, scope)
            scope.update(_results(clause))
        sorted_by = [sort.expr for sort in clause.order]
        counts = filter(None, (clause.skip, clause.limit))
        for expr in (clause.where, *sorted_by, *counts, *clause.on_create, *clause.on_match, *clause.options):
            self._expression(expr, scope)

    def _items(self, clause: Clause, scope: Scope) -> None:
        """Gives each a variable. None of them sees another."""
        is_loop = clause.kind in ("UNWIND", "FOR", "FOREACH")
        clause.columns = [item.variable for item in clause.items]
        for index, (expr, name) in enumerate(clause.items):
            self._expression(expr, scope)
            if is_loop:
                variable = self._item_of(name, expr)
            elif clause.kind == "LOAD CSV":
                variable = self._new(Variable(name))
            elif expr.op == "variable":
                variable = expr.value
            else:
                variable = self._new(Variable(name, sources=(expr,)))
            clause.items[index] = Item(expr, variable)

    def _expression(self, expr: Expr, scope: Scope) -> None:
        if expr.op == "name":
            variable = self._meaning(expr.value, scope)
            expr.op, expr.value, expr.type = "variable", variable, variable.type
            return
        args = expr.args
        if expr.op in LOOPS or expr.op == "reduce":
            scope, args = self._loop(expr, scope)
        elif expr.op in ("pattern", "matches"):
            scope = scope.new_child()
            self._declare_pattern(args[0], scope, "MATCH")
        elif expr.op == "subquery":
            self.query(expr.value, scope.new_child())
        for arg in args:
            self._expression(arg, scope)

    def _loop(self, loop: Expr, scope: Scope) -> tuple[Scope, tuple[Expr, ...]]:
        """Binds what stands outside it. Gives the scope inside it, and the arguments that stand there."""
        source, item, *inside = loop.args
        self._expression(source, scope)
        own = {item.value: self._item_of(item.value, source)}
        if loop.op == "reduce":
            start, total = inside.pop(0), inside[0].value
            self._expression(start, scope)
            own[total] = self._new(Variable(total))
        return scope.new_child(own), (item, *inside)

    def _declare_pattern(self, pattern: Expr, scope: Scope, origin: str) -> None:
        """Before its expressions are bound, as any of them may read any of its variables."""
        if pattern.op in ("selection", "group"):
            self._declare_pattern(pattern.args[0], scope, origin)
        elif pattern.op == "chain":
            if pattern.value is not None:
                path = Variable(pattern.value, Type("path", nullable=origin == "OPTIONAL MATCH"), origin=origin)
                pattern.value = scope[path.name] = self._new(path)
            for element in pattern.args:
                self._declare_pattern(element, scope, origin)
        elif pattern.op in ("node", "edge"):
            name, labels, arrow, length, _ = pattern.value
            known = scope.get(name) if name else None
            variable = known or self._new(_declared_by(pattern, origin))
            if name and not known:
                scope[name] = variable
            pattern.value = Element(variable, labels, arrow, length, bound=known is not None)

    def _meaning(self, name: str, scope: Scope) -> Variable:
        try:
            return scope[name]
        except KeyError:
            if not self._follows_command:  # whose columns we do not know
                raise QueryError(f"Variable `{name}` is not defined.{did_you_mean(name, scope)}") from None
        return self._new(Variable(name))

    def _item_of(self, name: str, source: Expr) -> Variable:
        return self._new(Variable(name, sources=(Expr("item", (source,)),)))

    def _new(self, variable: Variable) -> Variable:
        self._declared.append(variable)
        return variable


def _results(clause: Clause) -> Names:
    return {name: item.variable for name, item in zip(clause.columns, clause.items, strict=True)}


def _spell_out_star(clause: Clause, visible: Names) -> None:
    names = sorted(visible.keys() - clause.columns)
    clause.items[:0] = [Item(visible[name].use, visible[name]) for name in names]
    clause.columns[:0] = names
    clause.star = False


def _declared_by(pattern: Expr, origin: str) -> Variable:
    element: Element = pattern.value
    kind = Type(pattern.op, nullable=origin == "OPTIONAL MATCH")
    if element.length:
        kind = Type("list", kind.nullable, Type("edge", nullable=False))
    is_choice_of_labels = pattern.op == "node" and len(element.labels.choices) > 1
    labels = () if element.labels.open_ended or is_choice_of_labels else element.names
    return Variable(element.variable, kind, labels, origin)
