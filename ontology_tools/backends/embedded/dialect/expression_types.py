"""The type of each kind of expression. Its table of functions is also the list of those that may be called."""

from collections.abc import Callable

from ontology_tools.backends.embedded.dialect.building import ParameterPath, refusal
from ontology_tools.backends.embedded.dialect.value_types import either, list_of, map_of
from ontology_tools.errors import QueryError
from ontology_tools.syntax.tree import AGGREGATES, NULL, Expr
from ontology_tools.syntax.types import (
    ANY,
    BOOLEAN,
    COUNT,
    ENTITIES,
    FLOAT,
    INTEGER,
    NUMBER,
    NUMBERS,
    STRING,
    TEMPORALS,
    Type,
)

ARITHMETIC = frozenset({"+", "-", "*", "/", "%"})
_SMALL = COUNT.or_null()
_TEXT = STRING._replace(nullable=False)
_NODE, _EDGE = Type("node", nullable=False), Type("edge", nullable=False)
_Result = Type | Callable[[Type], Type]


def _each(names: str, result: _Result, least: int = 1, most: int = 1) -> dict[str, tuple[_Result, range]]:
    return {f"{name}()": (result, range(least, most + 1)) for name in names.split()}


def _numeric(argument: Type) -> Type:
    return argument.or_null() if argument.kind in NUMBERS else NUMBER._replace(widened=argument.widened)


def _all_properties(owner: Type) -> Type:
    if owner.kind == "map":
        return owner
    return Type("map", properties_of=owner.kind if owner.kind in ENTITIES else "")


# By name: the result, or how it follows from the first argument; and the numbers of arguments.
_FUNCTIONS = {
    **_each("count", COUNT, 0),
    **_each("collect", lambda argument: list_of([argument._replace(nullable=False)])),
    **_each("min max reverse", Type.or_null),
    **_each("sum", lambda argument: _numeric(argument)._replace(small=False, nullable=False)),
    **_each("abs", _numeric),
    **_each("avg ceil floor sqrt exp tofloat", FLOAT),
    **_each("percentilecont", FLOAT, 2, 2),
    **_each("percentiledisc", _numeric, 2, 2),
    **_each("round", FLOAT, 1, 3),
    **_each("rand pi e", FLOAT, 0, 0),
    **_each("randomuuid", _TEXT, 0, 0),
    **_each("timestamp", INTEGER, 0, 0),
    **_each("size length char_length character_length sign", _SMALL),
    **_each("tointeger id", INTEGER),
    **_each("toboolean isempty", BOOLEAN),
    **_each("tostring tolower toupper lower upper trim ltrim rtrim type elementid", STRING),
    **_each("left right", STRING, 2, 2),
    **_each("substring", STRING, 2, 3),
    **_each("replace", STRING, 3, 3),
    **_each("split", list_of([STRING]).or_null(), 2, 2),
    **_each("labels keys", list_of([STRING]).or_null()),
    **_each("properties", _all_properties),
    **_each("range", list_of([INTEGER]), 2, 3),
    **_each("head last", lambda argument: argument.element.or_null()),
    **_each("tail", Type.or_null),
    **_each("nodes", list_of([_NODE]).or_null()),
    **_each("relationships", list_of([_EDGE]).or_null()),
    **_each("startnode endnode", _NODE.or_null()),
    **_each("duration.between duration.indays duration.inmonths duration.inseconds", Type("duration"), 2, 2),
    **{f"{kind}()": (Type(kind), range(kind == "duration", 2)) for kind in TEMPORALS},
    **{f"{kind}.truncate()": (Type(kind), range(2, 3)) for kind in ("date", "datetime", "localdatetime")},
}
_REMEDIES = {
    "nullif()": "Write CASE WHEN a = b THEN null ELSE a END.",
    "stdev()": "Work it out from avg(x * x) and avg(x).",
    "apoc.coll.toset()": "Use collect(DISTINCT x).",
}


def infer(expr: Expr) -> Expr:
    """The expression with its type, given that its arguments have theirs."""
    field = _known_field(expr.args[0], expr.value) if expr.op == "." else None
    if field:
        return field
    if expr.op == "exists()":
        if [arg.op for arg in expr.args] != ["pattern"]:
            raise QueryError("exists() takes a pattern. For a property, write n.name IS NOT NULL.")
        return expr.args[0]
    kind = _function(expr) if expr.op.endswith("()") else _form(expr, [arg.type for arg in expr.args])
    return Expr(expr.op, expr.args, expr.value, kind)


def _known_field(owner: Expr, key: str) -> Expr | None:
    if owner.type.kind == "null":
        return NULL
    if owner.op == "map":
        return dict(zip(owner.value, owner.args, strict=True)).get(key, NULL)
    if owner.op == "argument" and owner.type.kind == "map":
        kind = owner.type.field(key)
        return NULL if kind.kind == "null" else Expr("argument", (), ParameterPath((*owner.value.path, key)), kind)
    return None


def _function(call: Expr) -> Type:
    if call.op == "coalesce()" and call.args:
        nullable = all(arg.type.nullable for arg in call.args)
        return _choice([arg.type for arg in call.args])._replace(nullable=nullable)
    if call.op not in _FUNCTIONS:
        raise refusal(f"the function {call.op}", _REMEDIES.get(call.op, "If it is spelt right, it needs Neo4j."))
    result, counts = _FUNCTIONS[call.op]
    if len(call.args) not in counts:
        raise refusal(f"{call.op} with {len(call.args)} arguments", "If the call is right, it needs Neo4j.")
    if call.op in AGGREGATES and any(arg.has(AGGREGATES) for arg in call.args):
        raise QueryError("An aggregate cannot hold another. Work out the inner one in a WITH.")
    if isinstance(result, Type) and result.kind in TEMPORALS and [arg.type for arg in call.args] == [_TEXT]:
        return result._replace(nullable=False)
    return result if isinstance(result, Type) else result(call.args[0].type)


def _form(expr: Expr, args: list[Type]) -> Type:
    match expr.op:
        case "map":
            return map_of(dict(zip(expr.value, args, strict=True)))
        case "list":
            return list_of(args)
        case "." if args[0].kind == "map":
            return args[0].field(expr.value)
        case ".":
            return ANY if args[0].kind in (*ENTITIES, "mixed") else INTEGER
        case "[]":
            return args[0].element.or_null()
        case "slice" | "negative":
            return args[0].or_null()
        case "each":
            return list_of(args[3:])._replace(nullable=args[0].nullable)
        case "matches":
            return list_of(args[2:]).or_null()
        case "count":
            return COUNT
        case "case":
            return _choice([*args[1::2], args[-1]])
        case "projection":
            return (
                _all_properties(args[0])._replace(fields=None)
                if expr.value
                else args[1]._replace(nullable=args[0].nullable)
            )
        case "^":
            return FLOAT
        case op if op in ARITHMETIC:
            kind, (left, right) = _arithmetic(op, *args), args
            widened = kind.kind != "float" and (left.widened or right.widened)
            return kind._replace(nullable=left.nullable or right.nullable, widened=widened)
    return BOOLEAN


def _choice(branches: list[Type]) -> Type:
    kinds = {branch.kind for branch in branches} - {"null"}
    is_widened = len(kinds) > 1 and kinds <= {*NUMBERS, "any"}
    return either(branches)._replace(widened=True) if is_widened else either(branches)


def _arithmetic(op: str, left: Type, right: Type) -> Type:
    kinds = {left.kind, right.kind}
    if "null" in kinds:
        return NULL.type
    if "list" in kinds:
        return list_of(side.item or side for side in (left, right))
    if kinds & TEMPORALS:
        moments = kinds & TEMPORALS - {"duration"}
        return Type(moments.pop()) if moments else ANY if "any" in kinds else Type("duration")
    if op == "+" and "any" in kinds:
        return NUMBER if kinds & NUMBERS else ANY  # it may be a list
    for kind in ("string", "float", "blend"):
        if kind in kinds:
            return Type(kind)
    if kinds == {"integer"}:
        return Type("integer", small=op != "*" and left.small and right.small)
    return ANY if kinds == {"any"} and op == "-" else NUMBER
