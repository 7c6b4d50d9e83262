"""Where a value comes from, followed back through WITH, UNWIND, lists, maps and subqueries."""

from collections.abc import Sequence
from typing import NamedTuple

from ontology_tools.syntax.tree import Expr, Query, Variable

WHOLE = ""
"""In place of a property: the thing itself, or its engine's id."""
SAME_VALUE = frozenset(
    {"tolower()", "toupper()", "lower()", "upper()", "trim()", "tostring()", "tointeger()", "id()", "elementid()"}
)
"""Functions whose result still identifies what their argument did."""
_HOLDING_ALL_ARGUMENTS = SAME_VALUE | {"list", "map", "coalesce()", "collect()", "collect_list()", "properties()"}
_PICKING_FROM_THE_FIRST = {"item", "[]", "slice", "head()", "last()", "tail()", "reverse()"}


class Origin(NamedTuple):
    """A variable of a pattern or the name of a parameter, or a property of that."""

    owner: Variable | str
    key: str = WHOLE


class Flow:
    def __init__(self, query: Query) -> None:
        # In the order of their declaration, so that a long run of aliases needs no deep recursion.
        self._of_variable: dict[Variable, list[Origin]] = {}
        for variable in query.variables:
            self._of_variable[variable] = [Origin(variable)] if variable.origin else self._of_all(variable.sources)

    def origins(self, expr: Expr) -> list[Origin]:
        """What an expression hands on as it is, alone or in a list or map: not what it counts or computes with."""
        match expr.op:
            case "variable":
                return self._of_variable[expr.value]
            case "parameter":
                return [Origin(expr.value)]
            case ".":
                return [Origin(owner, expr.value) for owner, key in self.origins(expr.args[0]) if key == WHOLE]
            case "+" | "||":  # nodes cannot be added, so these are lists of them
                return [each for each in self._of_all(expr.args) if isinstance(each.owner, Variable) and not each.key]
        return self._of_all(_handed_on(expr))

    def _of_all(self, exprs: Sequence[Expr]) -> list[Origin]:
        found: dict[Origin, None] = {}
        for expr in exprs:
            found.update(dict.fromkeys(self.origins(expr)))
        return list(found)


def returned_by(query: Query) -> list[Expr]:
    """The expressions of its columns, in all its branches."""
    columns = []
    for *_, last in query.branches[-1:] if query.joiner == "NEXT" else query.branches:
        if last.kind == "RETURN":
            columns += [item.expr for item in last.items]
        elif last.kind == "{ }":
            columns += returned_by(last.parts[0].value)
    return columns


def _handed_on(expr: Expr) -> Sequence[Expr]:
    if expr.op in _HOLDING_ALL_ARGUMENTS:
        return expr.args
    if expr.op in _PICKING_FROM_THE_FIRST:
        return expr.args[:1]
    match expr.op:
        case "each" | "matches" | "case of":
            return expr.args[-1:]
        case "case":
            return (*expr.args[1::2], expr.args[-1])
        case "projection":
            return expr.args if expr.value else expr.args[1:]
        case "COLLECT":
            return returned_by(expr.args[0].value)
    return ()
