"""The tree as text for the engine."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from ontology_tools.backends.embedded.dialect.building import Getter, UnfitValueError, refusal, text
from ontology_tools.backends.embedded.dialect.moments import in_full
from ontology_tools.backends.values import Temporal
from ontology_tools.errors import QueryError
from ontology_tools.syntax.tokens import quote_name
from ontology_tools.syntax.tree import TRUE, Clause, Expr, Item, Variable

_GAP = "\0"
"""Marks where a value goes. Neither a name nor a written string can hold it."""
_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", _GAP: "\\u0000"})
_FORMS = {
    "NOT": "(NOT {0})",
    "negative": "(-{0})",
    "IS NULL": "({0} IS NULL)",
    "IS NOT NULL": "({0} IS NOT NULL)",
    "[]": "{0}[{1}]",
    "each": "[{1} IN {0} WHERE {2} | {3}]",
    **{word: word + "({1} IN {0} WHERE {2})" for word in ("any", "all", "none", "single")},
    "assign": "{0} = {1}",
    "overwrite": "{0} = {1}",
    "update": "{0} += {1}",
    "doubt": "{0}",
}
_SPELLINGS = {
    name.lower(): name
    for name in (
        *("toLower", "toUpper", "toString", "toInteger", "toFloat", "toBoolean", "startNode", "endNode"),
        *("percentileCont", "percentileDisc", "duration.inDays", "duration.inMonths", "duration.inSeconds"),
    )
}


class Text(NamedTuple):
    """A statement with gaps for the values of one call."""

    pieces: list[str]
    """Text and, at odd positions, the number of a value to write in."""
    written: list[Getter]
    passed: dict[str, Getter]

    def fill(self, given: Mapping[str, Any], problems: list[QueryError]) -> tuple[str, dict[str, Any]]:
        def value(get: Getter) -> Any:
            try:
                return get(given)
            except UnfitValueError as problem:
                problems.append(problem)
                return problem.stand_in

        pieces = self.pieces
        if self.written:
            values = [spelt(value(get)) for get in self.written]
            pieces = pieces.copy()
            pieces[1::2] = [values[int(number)] for number in pieces[1::2]]
        return "".join(pieces), {name: value(get) for name, get in self.passed.items()}


def render(branches: list[list[Clause]], union: str = "") -> Text:
    """A RETURN names its columns `c0`, `c1`..., and every variable gets a number: no name can meet a property's."""
    writer = _Writer()
    whole = f" {union} ".join(map(writer.branch, branches))
    return Text(whole.split(_GAP), list(writer.written), {name: get for get, name in writer.passed.items()})


def quoted(name: str) -> str:
    if "`" in name:
        raise refusal(f"a write or a map with the name {name!r}, which holds a backtick", "Use another name.")
    return quote_name(name)


def spelt(value: Any) -> str:
    """A value as a literal."""
    match value:
        case None:
            return "null"
        case bool():
            return str(value).lower()
        case str():
            if not value.isascii() and any("\ud800" <= character <= "\udfff" for character in value):
                raise QueryError("A string holds half of a surrogate pair, which is not text. Remove it.")
            return f"'{value.translate(_ESCAPES)}'"
        case float() if not math.isfinite(value):
            return f"({0.0 if math.isnan(value) else math.copysign(1, value)} / 0.0)"
        case int() | float():
            return repr(value).replace("e+", "e")
        case Temporal():
            return f"{value.kind}({spelt(in_full(value))})"
        case Mapping():
            return "{" + ", ".join(f"{quoted(key)}: {spelt(item)}" for key, item in value.items()) + "}"
    return "[" + ", ".join(map(spelt, value)) + "]"


class _Writer:
    def __init__(self) -> None:
        self.written: dict[Getter, int] = {}
        self.passed: dict[Getter, str] = {}
        self._names: dict[Variable, str] = {}
        self._is_first = True

    def branch(self, clauses: list[Clause]) -> str:
        self._is_first = True
        return " ".join(map(self._clause, _creates_joined(clauses)))

    def _clause(self, clause: Clause) -> str:
        words = [] if clause.kind == "GUARD" else ["DETACH DELETE" if clause.detach else clause.kind]
        if clause.distinct:
            words.append("DISTINCT")
        if clause.kind == "RETURN":
            words.append(", ".join(f"{self._expr(item.expr)} AS c{n}" for n, item in enumerate(clause.items)))
            clause = _sorted_by_columns(clause)
        elif clause.parts:
            words.append(self._list(clause.parts))
        else:
            star = ["*"] if clause.star and not self._is_first else []
            items = [*star, *dict.fromkeys(map(self._item, clause.items))]
            words.append(", ".join(items or [self._item(Item(TRUE, Variable("")))]))
        if clause.order:
            words += "ORDER BY", ", ".join(self._expr(expr) + " DESC" * descending for expr, descending in clause.order)
        for keyword, expr in (("SKIP", clause.skip), ("LIMIT", clause.limit), ("WHERE", clause.where)):
            if expr and expr != TRUE:
                words += keyword, self._expr(expr)
        for keywords, actions in (("ON CREATE SET", clause.on_create), ("ON MATCH SET", clause.on_match)):
            if actions:
                words += keywords, self._list(actions)
        self._is_first = False
        return " ".join(words)

    def _item(self, item: Item) -> str:
        value, name = self._expr(item.expr), self._name(item.variable)
        return name if value == name else f"{value} AS {name}"

    def _list(self, exprs: list[Expr]) -> str:
        return ", ".join(map(self._expr, exprs))

    def _name(self, variable: Variable) -> str:
        return self._names.setdefault(variable, f"_{len(self._names)}")

    def _expr(self, expr: Expr) -> str:
        match expr.op:
            case "literal":
                return spelt(expr.value)
            case "variable":
                return self._name(expr.value)
            case "written":
                return f"{_GAP}{self.written.setdefault(expr.value, len(self.written))}{_GAP}"
            case "passed":
                return "$" + self.passed.setdefault(expr.value, f"p{len(self.passed)}")
            case "node" | "edge":
                return self._element(expr)
        return self._compound(expr, [self._expr(arg) for arg in expr.args])

    def _compound(self, expr: Expr, args: list[str]) -> str:
        match expr.op:
            case "text":
                return str(expr.value.format(*args))
            case ".":
                return f"{args[0]}.{quoted(expr.value)}"
            case "map":
                return "{" + ", ".join(f"{quoted(k)}: {v}" for k, v in zip(expr.value, args, strict=True)) + "}"
            case "list":
                return f"[{', '.join(args)}]"
            case "slice":
                return f"{args[0]}[{args[1]} .. {''.join(args[2:])}]"
            case "chain":
                return (f"{self._name(expr.value)} = " if expr.value else "") + "".join(args)
            case "matches":
                return f"[{args[0]}{'' if expr.args[1] == TRUE else ' WHERE ' + args[1]} | {args[2]}]"
            case "case":
                whens = "".join(f" WHEN {when} THEN {then}" for when, then in zip(args[:-1:2], args[1::2], strict=True))
                return f"(CASE{whens}{'' if args[-1] == 'null' else ' ELSE ' + args[-1]} END)"
            case ":" | "labelling":
                labelled = args[0] + "".join(":" + quoted(name) for name in expr.value.names)
                return f"({labelled})" if expr.op == ":" else labelled
            case op if op.endswith("()"):
                inside = "*" if op == "count()" and not args else "DISTINCT " * bool(expr.value) + ", ".join(args)
                return f"{_SPELLINGS.get(op[:-2], op[:-2])}({inside})"
            case op if op in _FORMS:
                return _FORMS[op].format(*args)
        return "(" + f" {expr.op} ".join(args) + ")"

    def _element(self, expr: Expr) -> str:
        element, properties = expr.value, expr.args[0]
        inside = self._name(element.variable) if element.variable.name or element.bound else ""
        if element.names:
            inside += ":" + (":" if expr.op == "node" else "|").join(map(quoted, element.names))
        inside += element.length + (" " + self._expr(properties) if properties.args else "")
        if expr.op == "node":
            return f"({inside})"
        return f"{'<' * (element.arrow == '<')}-[{inside}]-{'>' * (element.arrow == '>')}"


def _creates_joined(clauses: list[Clause]) -> list[Clause]:
    """For each pattern of a CREATE, the engine goes through all that earlier clauses made: quadratic in a script."""
    joined: list[Clause] = []
    for clause in clauses:
        if clause.kind != "CREATE":
            joined.append(clause)
        elif joined and joined[-1].kind == "CREATE" and not any(part.has(["variable"]) for part in clause.parts):
            joined[-1].parts += clause.parts
        else:
            joined.append(Clause("CREATE", list(clause.parts)))
    return joined


def _sorted_by_columns(clause: Clause) -> Clause:
    """The results of a RETURN go by their column names in its ORDER BY."""
    columns = {
        item.variable.use: text(f"c{number}")
        for number, item in enumerate(clause.items)
        if item.expr != item.variable.use or clause.distinct or clause.aggregates
    }
    order = [sort._replace(expr=sort.expr.replace(columns.get)) for sort in clause.order]
    return Clause("RETURN", order=order, skip=clause.skip, limit=clause.limit)
