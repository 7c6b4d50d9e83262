"""The types that the expressions of a query are known to have, from its text and a sample of the data."""

from functools import cached_property

from ontology_tools.catalog.coercion import TEMPORAL_TYPES, TYPES
from ontology_tools.catalog.schema import Schema
from ontology_tools.syntax.flow import WHOLE, Flow
from ontology_tools.syntax.patterns import Patterns, patterns_in
from ontology_tools.syntax.tree import Expr, Query, Variable

TEXT_FUNCTIONS = (
    *("tolower()", "toupper()", "lower()", "upper()"),
    *("trim()", "ltrim()", "rtrim()", "replace()", "substring()"),
)
"""They take text first, and give text."""
_RESULTS = {
    **dict.fromkeys((*TEXT_FUNCTIONS, "tostring()"), "string"),
    **dict.fromkeys(("size()", "count()", "COUNT", "length()", "tointeger()"), "integer"),
    **dict.fromkeys(("avg()", "tofloat()", "round()"), "float"),
    **{f"{kind}()": kind for kind in TEMPORAL_TYPES},
    "split()": "list",
}
_TYPE_KEEPING = {"coalesce()", "min()", "max()", "sum()", "abs()"}
_DATE_PARTS = {"year", "quarter", "month", "week", "day", "dayOfWeek", "hour", "minute", "second"}
_NUMBERS = {"integer", "float"}


class KnownTypes:
    """Each answer is a set, since stored values may differ in type. An empty one means that nothing is known."""

    def __init__(self, query: Query, sample: Schema) -> None:
        self._query, self._sample = query, sample
        self._of_variable: dict[Variable, set[str]] = {}

    def of(self, expr: Expr) -> set[str]:
        """A literal tells nothing: `$price > 0` does not make a price an integer."""
        if expr.op in _RESULTS:
            return {_RESULTS[expr.op]}
        if expr.op in _TYPE_KEEPING and expr.args:
            first, last = expr.args[0], expr.args[-1]
            return self.of(first) if first.op == "." else self.of_fallback(last)
        if expr.op in ("+", "-", "*", "/"):
            return self._of_calculation(expr)
        if expr.op == "variable":
            return self._of_alias(expr.value)
        if expr.op == "." and expr.args[0].op == "variable":
            return self.of_property(expr.args[0].value, expr.value)
        if expr.op == "." and expr.value in _DATE_PARTS:
            return {"integer"}
        return set()

    def of_fallback(self, expr: Expr) -> set[str]:
        """The last argument of coalesce(), where a literal does stand for the other values."""
        if expr.op == "list":
            return {"list"}
        return {expr.type.kind} & {*_NUMBERS, "boolean"} if expr.op == "literal" else self.of(expr)

    def of_last_property(self, expr: Expr) -> set[str]:
        """Of the property with which a calculation ends, if it ends with one."""
        while expr.op in ("+", "-", "*", "/"):
            expr = expr.args[1]
        return self.of(expr) if expr.op == "." else set()

    def of_property(self, variable: Variable, key: str) -> set[str]:
        owners = [variable] if variable.origin else self._entities_in(variable)
        found: set[str] = set()
        for owner in owners:
            if owner in self._patterns.types:
                names, sampled = self._patterns.types[owner], self._sample.types
            elif owner in self._patterns.labels:
                names, sampled = self._patterns.labels[owner], self._sample.labels
            else:
                continue
            for name in names or sampled:
                found.update(sampled.get(name, {}).get(key, ()))
        return found & TYPES.keys()

    def _of_calculation(self, expr: Expr) -> set[str]:
        left = self._of_operand(expr.args[0])
        right = self._of_operand(expr.args[1])
        if expr.op == "+" and "string" in right and "list" not in left:
            return right
        if not (left and right and left | right <= _NUMBERS):
            return set()
        return {"float"} if "float" in left | right else {"integer"}

    def _of_operand(self, expr: Expr) -> set[str]:
        return {expr.type.kind} if expr.op == "literal" else self.of(expr)

    def _of_alias(self, variable: Variable) -> set[str]:
        if not self._of_variable:
            # In the order of their declaration, so that a long run of aliases needs no deep recursion.
            for each in self._query.variables:
                self._of_variable[each] = found = set()
                for source in each.sources:
                    found |= self.of(source)
        return self._of_variable[variable]

    def _entities_in(self, variable: Variable) -> list[Variable]:
        origins = self._flow.origins(variable.use)
        return [owner for owner, key in origins if isinstance(owner, Variable) and key == WHOLE]

    @cached_property
    def _patterns(self) -> Patterns:
        return patterns_in(self._query.clauses)

    @cached_property
    def _flow(self) -> Flow:
        return Flow(self._query)
