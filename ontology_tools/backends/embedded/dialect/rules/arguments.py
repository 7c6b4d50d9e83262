"""Parameters. The engine plans before it knows their types, loses the entries of maps, and panics on uneven lists."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from ontology_tools.backends.embedded.dialect.building import (
    Aside,
    ParameterPath,
    UnfitValueError,
    free_in,
    refusal,
    text,
)
from ontology_tools.backends.embedded.dialect.moments import in_full
from ontology_tools.backends.embedded.dialect.rules.choices import ALIKE
from ontology_tools.backends.embedded.dialect.rules.kit import (
    constant,
    derived,
    is_temporal_literal,
    per_branch,
    per_clause,
    substitute,
)
from ontology_tools.backends.embedded.dialect.value_types import list_of
from ontology_tools.errors import QueryError
from ontology_tools.syntax.tree import LOOPS, NO_PROPERTIES, NULL, Clause, Expr, Item, Variable
from ontology_tools.syntax.types import COUNT, ENTITIES, STRING, TEMPORALS, Type

# By type: the function that tells the planner of it, and a value that can stand where there is none.
_SCALARS = {
    "string": ("toString", ""),
    "integer": ("toInteger", 0),
    "float": ("toFloat", 0.0),
    "boolean": ("toBoolean", False),
}
_ONE_SHAPE = "Give every row the same keys, or name each key: row.name."


@per_clause("WITH", "RETURN")
def counts_written_in(clause: Clause) -> None:
    """A streamed read cannot plan `LIMIT $n`."""
    clause.skip, clause.limit = (count and _count(count) for count in (clause.skip, clause.limit))


def _count(expr: Expr) -> Expr:
    def checked(value: Any) -> int:
        if type(value) is not int or value < 0:
            raise UnfitValueError(f"SKIP and LIMIT take an integer from 0 up, not {value!r:.40}.", 0)
        return min(value, 2**61)  # the engine adds the two

    count = derived(expr, checked, COUNT)
    if not count:
        raise refusal("this calculation in SKIP or LIMIT", "Use only +, - and * on integers and parameters.")
    return count.renamed("written") if count.op == "argument" else count


@per_branch
def unwound_rows(branch: list[Clause]) -> None:
    """`UNWIND $rows AS row` gets flat rows with no nulls, and each `row.key` becomes a variable at once."""
    for clause in [clause for clause in branch if clause.kind == "UNWIND"]:
        ((source, row),) = clause.items
        rows = constant(source) if row.type.kind == "map" else None
        if not rows:
            continue
        after = branch.index(clause) + 1
        if any(later.distinct or later.aggregates for later in branch[after:] if row.type.ragged and _has(later, row)):
            raise refusal("grouping by maps that differ in their keys", _ONE_SHAPE)
        table = _Table()
        unpacked = table.unpacked(row.type, (), lambda each: each)
        if unpacked.has(["uneven"]) and any(map(is_temporal_literal, source.walk())):
            continue  # the engine takes some of these as they are written
        substitute(branch[after:], row, unpacked)
        clause.items = [Item(Expr("passed", (), partial(table.flatten, rows)), table.row)]
        used = {variable for later in branch[after:] for variable in free_in(*later.expressions())}
        branch.insert(after, Clause("WITH", items=[i for i in table.aside.items if i.variable in used], star=True))
        for later in branch[after:]:
            later.change(_updates_by_key)


def _has(clause: Clause, variable: Variable) -> bool:
    return any(item.variable is variable for item in clause.items)


class _Table:
    """Rows as the engine can take them, and the expressions that make the original values of them again."""

    def __init__(self) -> None:
        self.row, self.aside = Variable("row"), Aside()
        self._columns: dict[str, Callable[[Any], Any]] = {"ot_": lambda _: 0}

    def flatten(self, rows: Callable[[Mapping[str, Any]], Any], given: Mapping[str, Any]) -> list[dict[str, Any]]:
        try:
            return [{name: get(row) for name, get in self._columns.items()} for row in rows(given)]
        except UnfitValueError as problem:
            problem.stand_in = []
            raise

    def unpacked(self, kind: Type, path: tuple[str, ...], get: Callable[[Any], Any]) -> Expr:
        if kind.kind == "null":
            return NULL
        if kind.fields is not None:
            return self._map(kind, path, get)
        if kind.kind in _SCALARS:
            value = self._column(kind.kind, get)
        elif kind.kind in TEMPORALS:
            value = text(kind.kind + "({0})", self._column("string", lambda row: get(row) and in_full(get(row))))
        elif kind.kind == "list" and kind.element.kind in TEMPORALS and not kind.element.nullable:
            texts = self._list(STRING, lambda row: get(row) and list(map(in_full, get(row))))
            value = text(f"[x IN {{0}} | {kind.element.kind}(x)]", texts)
        elif kind.kind == "list" and kind.element.kind in (*_SCALARS, "null") and not kind.element.nullable:
            value = self._list(kind.element, get)
        else:
            return Expr("uneven", (), ".".join(path))
        if kind.nullable:
            is_there = self._column("boolean", lambda row: get(row) is not None)
            value = text("(CASE WHEN {0} THEN {1} END)", is_there, value)
        return self.aside(text("{0}", value, type=kind))

    def _map(self, kind: Type, path: tuple[str, ...], get: Callable[[Any], Any]) -> Expr:
        """If the maps differ in their keys, a `row`: after its values come flags that say which of them are there."""

        def entry(key: str, row: Any) -> Any:
            return (get(row) or {}).get(key)

        def holds(key: str, row: Any) -> bool:
            return key in (get(row) or {})

        keys = tuple(key for key, _ in kind.fields or ())
        values = [self.unpacked(kind.field(key), (*path, key), partial(entry, key)) for key in keys]
        if not (kind.ragged or kind.nullable):
            return Expr("map", tuple(values), keys, kind)
        flags = [self.aside(self._column("boolean", partial(holds, key))) for key in keys]
        return Expr("row", (*values, *flags), keys, kind)

    def _list(self, item: Type, get: Callable[[Any], Any]) -> Expr:
        if item.kind == "null":
            return text("[]")
        function, filler = _SCALARS[item.kind]
        padded = self._raw(lambda row: list(get(row) or [filler]))
        length = self._column("integer", lambda row: len(get(row) or ()))
        return text(f"[x IN {{0}}[0..{{1}}] | {function}(x)]", padded, length)

    def _column(self, kind: str, get: Callable[[Any], Any]) -> Expr:
        function, filler = _SCALARS[kind]

        def filled(row: Any) -> Any:
            value = get(row)
            return filler if value is None else value

        return text(function + "({0})", self._raw(filled), type=Type(kind))

    def _raw(self, get: Callable[[Any], Any]) -> Expr:
        name = f"ot_{len(self._columns)}"
        self._columns[name] = get
        return text("{0}." + name, self.row.use)


def _updates_by_key(part: Expr) -> Expr:
    """A key that a row lacks must not be set to null by `SET n += row`."""
    if part.op not in ("update", "overwrite") or part.args[1].op != "row":
        return part
    target, row = part.args
    values, flags = row.args[: len(row.value)], row.args[len(row.value) :]
    if part.op == "update":
        values = tuple(
            Expr("case", (flag, value, Expr(".", (target,), key)), ALIKE, value.type.or_null())
            for key, value, flag in zip(row.value, values, flags, strict=True)
        )
    return part.over((target, Expr("map", values, row.value, row.type._replace(ragged=False))))


@per_clause()
def uneven_values_refused(clause: Clause) -> None:
    """In a list, the engine gives every map the keys of all the others."""
    for expr in clause.walk():
        if expr.op == "uneven":
            raise refusal(
                f"UNWIND over rows whose `{expr.value}` holds values of several types, nested lists or lists of maps",
                "Give that key one plain type in every row (1.0 beside 2.5), or pass a flat list of rows.",
            )
        if expr.op == "row" or (expr.op in ("list", "argument", "case", "coalesce()") and _is_ragged(expr.type)):
            raise refusal("the use, as a whole, of maps that differ in their keys", _ONE_SHAPE)


def _is_ragged(kind: Type) -> bool:
    return any(part.ragged for part in kind.parts())


@per_clause()
def typed_arguments(clause: Clause) -> None:
    """Strings and lists travel as parameters, marked with their type. What cannot is written in as a literal."""
    clause.replace(_typed)


def _typed(expr: Expr) -> Expr | None:
    if expr.op in LOOPS:  # no parameter is seen inside a loop
        return expr.over((expr.args[0].replace(_typed), *(arg.replace(_written) for arg in expr.args[1:])))
    if expr.op in ("=", "IN", "STARTS WITH", "CONTAINS") and expr.args[0].op == ".":
        return expr.over((expr.args[0].replace(_typed), _compared(expr.args[1])))
    if expr.op in ENTITIES:
        return expr.over((expr.args[0].over(map(_compared, expr.args[0].args)), expr.args[1]))
    if expr.op != "argument":
        return None
    kind = expr.type
    if kind.fields is not None and isinstance(expr.value, ParameterPath):
        return _spread(expr).replace(_typed)
    if kind.kind == "string":
        return text("toString({0})", expr.renamed("passed"), type=kind)
    if _is_even_list(kind):
        return text(f"[x IN {{0}} | {_SCALARS[kind.element.kind][0]}(x)]", _passed_list(expr), type=kind)
    return expr.renamed("written")


def _compared(expr: Expr) -> Expr:
    """Beside a property a parameter needs no mark, and the commonest queries are planned faster without one."""
    if expr.op == "argument" and expr.type.kind == "string":
        return expr.renamed("passed")
    return _passed_list(expr) if expr.op == "argument" and _is_even_list(expr.type) else expr.replace(_typed)


def _is_even_list(kind: Type) -> bool:
    return kind.kind == "list" and kind.element.kind in _SCALARS and not kind.element.nullable


def _passed_list(expr: Expr) -> Expr:
    return Expr("passed", (), lambda given: list(expr.value(given)), expr.type)


def _written(expr: Expr) -> Expr | None:
    return expr.renamed("written") if expr.op == "argument" else None


@per_clause("CREATE", "MERGE", "SET", "MATCH", "OPTIONAL MATCH")
def property_maps_spread(clause: Clause) -> None:
    """`CREATE (n $map)` and `SET n += $map` become maps of single values, which the other rules can see into."""

    def change(expr: Expr) -> Expr | None:
        if expr.op in ENTITIES and expr.args[0].op != "map":
            if clause.kind != "CREATE" or expr.args[0].type.kind != "map":
                raise QueryError("Only CREATE takes a map parameter as properties. Write {key: $map.key}.")
            return expr.over((_spread(expr.args[0]), expr.args[1]))
        if expr.op in ("update", "overwrite") and expr.args[1].type == list_of([]).element:
            return expr.over((expr.args[0], NO_PROPERTIES))  # a row of an empty list
        if expr.op in ("update", "overwrite") and expr.args[1].op == "argument" and expr.args[1].type.kind == "map":
            return expr.over((expr.args[0], _spread(expr.args[1])))
        return None if expr.op == "chain" else expr

    clause.replace(change)


def _spread(argument: Expr) -> Expr:
    fields = dict(argument.type.fields or ())
    values = (
        NULL if kind.kind == "null" else Expr("argument", (), ParameterPath((*argument.value.path, key)), kind)
        for key, kind in fields.items()
    )
    return Expr("map", tuple(values), tuple(fields), argument.type)
