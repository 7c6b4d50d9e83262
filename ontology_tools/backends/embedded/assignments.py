"""Which properties a statement gives a list or a temporal value.

Once stored, a mangled value can leave no trace. So the type of each assigned expression is taken
from its text where that is plain, and otherwise from the engine's plan for a read of the same shape.
"""

from typing import Any, NamedTuple

import graphforge
import pyarrow as pa

from ontology_tools.backends.embedded.clauses import Passage, in_actions, in_patterns
from ontology_tools.backends.embedded.engine import Row, result_types
from ontology_tools.backends.embedded.snapshot import NODES, Snapshot
from ontology_tools.backends.embedded.storable import Family, family_of_type, family_of_value
from ontology_tools.errors import QueryError
from ontology_tools.syntax.tokens import quote_name
from ontology_tools.syntax.tree import CREATES, WRITES, Clause, Expr, Variable
from ontology_tools.syntax.types import TEMPORALS

_FAMILY_OF_FORM: dict[str, Family] = {
    **dict.fromkeys(("literal", "tostring()", "tointeger()", "tofloat()", "toboolean()", "size()"), "scalar"),
    **dict.fromkeys(("list", "each", "matches", "collect()", "split()", "range()", "keys()", "labels()"), "list"),
    **dict.fromkeys((f"{kind}()" for kind in TEMPORALS), "temporal"),
}
_Families = dict[str, Family | None]


class Assigned(NamedTuple):
    owners: tuple[str, ...]
    """The tables that it may be written to. Empty if that is not known."""
    key: str
    family: Family | None
    """None if that is not known."""


def assigned_by(
    engine: graphforge.GraphForge, passages: list[Passage], parameters: Row, graph: Snapshot
) -> list[Assigned]:
    """Scalars are left out. Ask before the statement runs."""
    fields = (field for owner in graph.owners for field in graph.properties(owner).schema)
    held = [field for field in fields if family_of_type(field.type) != "scalar"]
    if not _handles_complex_values(passages, parameters, {field.name for field in held}):
        return []
    found: list[Assigned] = []
    reading: list[str] = []
    for passage in passages:
        clause = passage.clause
        if clause.kind not in WRITES:
            reading.append(passage.text)
        elif clause.kind in CREATES:
            reading.append(_as_match(clause))
        for variable, key, value in (*in_patterns(clause), *in_actions(clause)):
            families = _evident(key, value, parameters, found)
            if families is None:
                # A script's one statement can have thousands of clauses, which a constant does without.
                before = reading if value.has({"variable", "node"}) else []
                families = _of_plan(key, _planned(engine, before, passage.text_of(value), parameters), found, held)
            owners = _owners(variable)
            found += [Assigned(owners, name, family) for name, family in families.items() if family != "scalar"]
    return found


def _handles_complex_values(passages: list[Passage], parameters: Row, held: set[str]) -> bool:
    """False only if no list or temporal value can arise in it."""
    if any(isinstance(value, list | dict) for value in parameters.values()):
        return True
    return any(_may_be_complex(expr, held) for passage in passages for expr in passage.clause.walk())


def _may_be_complex(expr: Expr, held: set[str]) -> bool:
    match expr.op:
        case ".":
            return expr.value in held
        case "map":
            return not held.isdisjoint(expr.value)
        case "update" | "overwrite" | "[]" | "properties()":  # these read properties without naming them
            return bool(held)
    is_temporal_function = expr.op.partition(".")[0] in TEMPORALS  # such as date.truncate()
    return is_temporal_function or _FAMILY_OF_FORM.get(expr.op, "scalar") != "scalar"


def _owners(variable: Variable) -> tuple[str, ...]:
    return (NODES,) if variable.type.kind == "node" else variable.labels


def _evident(key: str | None, value: Expr, parameters: Row, earlier: list[Assigned]) -> _Families | None:
    """For one literal, parameter or call, and for a property that this statement has itself just set."""
    if value.op == "parameter":
        given: Any = parameters.get(value.value)
        values = {key: given} if key else given if isinstance(given, dict) else {}
        return {name: family_of_value(each) for name, each in values.items()}
    if key is None:
        return None
    if value.op in _FAMILY_OF_FORM:
        return {key: _FAMILY_OF_FORM[value.op]}
    if value.op == "." and value.args[0].op == "variable":
        same = [each for each in earlier if each.key == value.value]
        return {key: same[-1].family} if same else None
    return None


def _planned(engine: graphforge.GraphForge, reading: list[str], value: str, parameters: Row) -> pa.DataType | None:
    try:
        return result_types(engine, f"{' '.join(reading)} RETURN {value} AS ot_value LIMIT 0", parameters)[0]
    except QueryError:
        return None


def _of_plan(key: str | None, kind: pa.DataType | None, earlier: list[Assigned], held: list[pa.Field]) -> _Families:
    if key:
        # The plan knows nothing of what this statement has itself just stored, and takes it for null.
        return {key: None if kind is None or (earlier and pa.types.is_null(kind)) else family_of_type(kind)}
    is_plain_map = kind is not None and pa.types.is_struct(kind) and kind.get_field_index("__het_tag") < 0
    # Any other map, such as `properties(x)`, may hold anything that the graph does.
    return {field.name: family_of_type(field.type) for field in (kind if is_plain_map and kind else held)}


def _as_match(clause: Clause) -> str:
    """A MATCH that binds the variables that this CREATE or MERGE does."""
    return "MATCH " + ", ".join(map(_without_properties, clause.parts))


def _without_properties(pattern: Expr) -> str:
    if pattern.op == "chain":
        path = f"{pattern.value.name} = " if pattern.value else ""
        return path + "".join(map(_without_properties, pattern.args))
    element = pattern.value
    inside = element.variable.name + "".join(":" + quote_name(name) for name in element.names)
    if pattern.op == "node":
        return f"({inside})"
    return {"<": "<-[{}]-", ">": "-[{}]->", "": "-[{}]-"}[element.arrow].format(inside)
