"""What a statement returns. Some of it is mended after the engine has answered."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ontology_tools.backends.embedded.dialect.building import Program, free_in, refusal, text
from ontology_tools.backends.embedded.dialect.render import quoted
from ontology_tools.backends.embedded.dialect.rules.choices import EXACT
from ontology_tools.backends.embedded.dialect.rules.kit import is_integer, is_string, per_clause
from ontology_tools.backends.embedded.dialect.rules.matching import is_long_path
from ontology_tools.backends.embedded.dialect.value_types import either
from ontology_tools.backends.values import Edge, Node, Path
from ontology_tools.syntax.tree import AGGREGATES, WRITES, Clause, Expr, Item, Variable, literal
from ontology_tools.syntax.types import COUNT, ENTITIES, STRING

Columns = list[list[Any]]
Read = Callable[[str, dict[str, Any]], list[dict[str, Any]]]
_ALL_OF = "ot_all properties of"
_ONE_TYPE = "Convert the column with toString() or toFloat() in every part."
_PASSING_ON = {"map": 0, "list": 0, "projection": 1, "each": 3, "matches": 2, "collect()": 0}
"""Forms whose arguments, from this position on, reach the result as they are."""


def _returned(expr: Expr, change: Callable[[Expr], Expr]) -> Expr:
    if expr.op in _PASSING_ON and not (expr.op == "collect()" and expr.value):
        first = _PASSING_ON[expr.op]
        expr = expr.over((*expr.args[:first], *(_returned(arg, change) for arg in expr.args[first:])))
    return change(expr)


@per_clause("RETURN")
def returned_numbers_keep_their_type(clause: Clause) -> None:
    """`coalesce(n.price, 0)` and a sum of no floats give 0, not 0.0."""

    def exact(expr: Expr) -> Expr:
        if expr.op == "sum()" and expr.type.kind != "integer":
            nothing = Expr("=", (Expr("count()", expr.args, False, COUNT), literal(0)))
            return Expr("case", (nothing, literal(0), expr), EXACT, expr.type)
        return Expr(expr.op, expr.args, EXACT, expr.type) if expr.op in ("case", "coalesce()") else expr

    sorted_by = {variable for sort in clause.order for variable in free_in(sort.expr)}
    computed = {variable for sort in clause.order if sort.expr.op != "variable" for variable in free_in(sort.expr)}
    for index, (expr, variable) in enumerate(clause.items):
        is_numeric = expr.type.widened or expr.op == "sum()"
        if variable not in (computed if is_numeric else sorted_by):
            clause.items[index] = Item(_returned(expr, exact), variable)


def all_properties(program: Program) -> None:
    """The engine lacks `n {.*}`, and its properties() fails on a date. The node itself is returned and unpacked."""

    def marked(expr: Expr) -> Expr:
        is_wanted = expr.op == "properties()" or (expr.op == "projection" and expr.value)
        if not is_wanted or expr.args[0].type.kind not in ENTITIES:
            return expr
        entries = expr.args[1] if expr.op == "projection" else Expr("map", (), ())
        if _unpack not in program.repairs:
            program.repairs.append(_unpack)
        return Expr("map", (expr.args[0], *entries.args), (_ALL_OF, *entries.value), expr.type)

    clause = program.branches[0][-1]
    if len(program.branches) == 1 and clause.kind == "RETURN" and not clause.distinct:
        sorted_by = {variable for sort in clause.order for variable in free_in(sort.expr)}
        grouped = clause.aggregates
        for index, (expr, variable) in enumerate(clause.items):
            if variable not in sorted_by and (not grouped or expr.has(AGGREGATES)):
                clause.items[index] = Item(_returned(expr, marked), variable)


def _unpack(columns: Columns, _: Read) -> None:
    def unpacked(value: Any) -> Any:
        if isinstance(value, list):
            return [unpacked(item) for item in value]
        if not isinstance(value, dict):
            return value
        entries = {key: unpacked(item) for key, item in value.items() if key != _ALL_OF}
        return entries if _ALL_OF not in value else value[_ALL_OF] and value[_ALL_OF].properties | entries

    columns[:] = map(unpacked, columns)


@per_clause("RETURN")
def lookalike_maps_refused(clause: Clause) -> None:
    """By these keys the engine's results show a date, a path or a value of mixed type."""
    for part in (part for item in clause.items for part in item.expr.type.parts()):
        keys = {key for key, _ in part.fields or ()}
        if keys in ({"epoch_day"}, {"nodes", "relationships"}) or any(key.startswith("__het_") for key in keys):
            raise refusal(f"a returned map with the keys {', '.join(sorted(keys))}", "Rename one of them.")


def entities_read_again(program: Program) -> None:
    """After MERGE, or a MATCH that follows a write, a node lacks properties; in a long path it lacks labels."""
    clauses = program.clauses
    if not any(item.expr.type.holds(*ENTITIES, "path", "mixed", "map") for item in clauses[-1].items):
        return
    kinds = {clause.kind for clause in clauses}
    if kinds & WRITES and not kinds <= {"CREATE", "UNWIND", "WITH", "RETURN"}:
        program.repairs.insert(0, partial(_refresh, only_labels=False))
    elif any(is_long_path(expr) for clause in clauses for expr in clause.walk()):
        program.repairs.insert(0, partial(_refresh, only_labels=True))


def _refresh(columns: Columns, read: Read, *, only_labels: bool) -> None:
    entities = _entities(columns)
    queries = set()
    for entity in entities:
        if only_labels:
            queries.add("MATCH (x) WHERE size(labels(x)) > 1 RETURN x")
        elif isinstance(entity, Edge):
            queries.add(f"MATCH ()-[x{_first([entity.type])}]->() RETURN x")
        else:
            queries.add(f"MATCH (x{_first(entity.labels)}) RETURN x")
    stored = {row["x"].id: row["x"] for query in queries for row in read(query, {})}
    # A node may have been returned with a label that the statement took from it.
    if not only_labels and any(isinstance(entity, Node) and entity.id not in stored for entity in entities):
        stored |= {row["x"].id: row["x"] for row in read("MATCH (x) RETURN x", {})}
    for entity in entities:
        if current := stored.get(entity.id):
            entity.properties = current.properties
            if isinstance(entity, Node):
                entity.labels = current.labels


def _first(names: Sequence[str]) -> str:
    return next((":" + quoted(name) for name in names if "`" not in name), "")


def _entities(value: Any) -> list[Node | Edge]:
    match value:
        case Node() | Edge():
            return [value]
        case Path():
            return [*value.nodes, *value.edges]
        case list() | dict():
            items = value.values() if isinstance(value, dict) else value
            return [found for item in items for found in _entities(item)]
    return []


def union_parts_end_plainly(program: Program) -> None:
    """The engine takes no ORDER BY or LIMIT on the RETURN of a part."""
    for branch in program.branches if len(program.branches) > 1 else ():
        if any(clause.kind in WRITES for clause in branch):
            raise refusal("a write inside a UNION", "Make each part a statement of its own.")
        last = branch[-1]
        if last.order or last.skip or last.limit:
            last.kind = "WITH"
            branch.append(Clause("RETURN", items=[Item(variable.use, variable) for _, variable in last.items]))


def union_columns_keep_their_types(program: Program) -> None:
    """The engine casts a column to one type for all parts. Where that may happen, each value's type is sent along."""
    ends = [branch[-1] for branch in program.branches]
    for index, name in enumerate(program.columns if len(ends) > 1 else ()):
        kind = either(end.items[index].expr.type for end in ends)
        if kind.holds("mixed") or any(part.ragged for part in kind.parts()) or kind.element.kind == "blend":
            raise refusal(f"a UNION whose column `{name}` has a different type in each part", _ONE_TYPE)
        if kind.kind in ("any", "number", "blend"):
            program.repairs.append(partial(_restore, index, len(ends[0].items), name))
            for end in ends:
                end.items.append(Item(_kind_of(end.items[index].expr), Variable("kind", STRING)))


def _kind_of(value: Expr) -> Expr:
    form = "(CASE WHEN {1} THEN 'str' WHEN {2} THEN 'int' WHEN {0} IS NOT NULL THEN 'other' END)"
    return text(form, value, is_string(value), is_integer(value), type=STRING)


def _restore(index: int, kinds: int, name: str, columns: Columns, _: Read) -> None:
    for row, (value, kind) in enumerate(zip(columns[index], columns[kinds], strict=True)):
        if kind == "int" and type(value) is float and abs(value) < 2**53:
            columns[index][row] = int(value)
        elif kind and kind != (type(value).__name__ if type(value) in (str, int) else "other"):
            raise refusal(f"a UNION whose column `{name}` has a different type in each part", _ONE_TYPE)
