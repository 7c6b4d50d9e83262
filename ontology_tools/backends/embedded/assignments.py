"""Which properties a statement gives a list or a temporal value.

Once stored, a mangled value can leave no trace. So the type of each assigned expression is taken
from its text where that is plain, and otherwise from the engine's plan for a read of the same shape.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import graphforge
import pyarrow as pa

from ontology_tools.backends.embedded.clauses import WRITING, Clause, in_patterns, in_set, joined, outermost, spelt
from ontology_tools.backends.embedded.engine import Row, result_types
from ontology_tools.backends.embedded.snapshot import NODES, Snapshot
from ontology_tools.backends.embedded.storable import Family, family_of_type, family_of_value
from ontology_tools.errors import QueryError
from ontology_tools.syntax.patterns import Patterns, patterns_of
from ontology_tools.syntax.tokens import Kind, Token, matching_brackets

_TEMPORAL_FUNCTIONS = {"date", "datetime", "localdatetime", "time", "localtime", "duration"}
_LIST_FUNCTIONS = {"collect", "split", "range", "keys", "labels"}
_SCALAR_FUNCTIONS = {"tostring", "tointeger", "tofloat", "toboolean", "size"}
_SCALAR_LITERALS = (["string"], ["number"], ["-", "number"], ["TRUE"], ["FALSE"], ["NULL"])
_Families = dict[str, Family | None]


class Assigned(NamedTuple):
    owners: tuple[str, ...]
    """The tables that it may be written to. Empty if that is not known."""
    key: str
    family: Family | None
    """None if that is not known."""


def assigned_by(
    engine: graphforge.GraphForge, clauses: list[Clause], parameters: Row, graph: Snapshot
) -> list[Assigned]:
    """Scalars are left out. Ask before the statement runs."""
    whole = patterns_of(joined(clauses))
    fields = (field for owner in graph.owners for field in graph.properties(owner).schema)
    held = [field for field in fields if family_of_type(field.type) != "scalar"]
    if not _handles_complex_values(whole, parameters, {field.name for field in held}):
        return []
    found: list[Assigned] = []
    reading: list[str] = []
    for clause in clauses:
        if clause.keyword not in WRITING:
            reading.append(clause.text)
            continue
        own = patterns_of(clause.text)
        if creates := clause.keyword in ("CREATE", "MERGE"):
            reading.append(_as_match(own.tokens))
        for variable, key, expression in in_patterns(own) if creates else in_set(own.tokens):
            families = _evident(key, expression, parameters, found)
            if families is None:
                families = _of_plan(key, _planned(engine, reading, expression, parameters), found, held)
            owners = _owners(own if creates else whole, variable)
            found += [Assigned(owners, name, family) for name, family in families.items() if family != "scalar"]
    return found


def _handles_complex_values(statement: Patterns, parameters: Row, held: set[str]) -> bool:
    """False only if no list or temporal value can arise in it."""
    if any(isinstance(value, list | dict) for value in parameters.values()):
        return True
    makers = _TEMPORAL_FUNCTIONS | _LIST_FUNCTIONS
    return any(
        (token.tag == "[" and statement.at(index - 1).tag != "-")
        or (token.tag in ("=", "+=") and statement.at(index - 2).tag != "." and held)  # SET n = m
        or (token.kind is Kind.NAME and (token.name in held or token.text.lower() in makers))
        for index, token in enumerate(statement.tokens)
    )


def _owners(statement: Patterns, variable: str) -> tuple[str, ...]:
    return (NODES,) if variable in statement.labels else statement.types.get(variable, ())


def _evident(key: str | None, expression: list[Token], parameters: Row, earlier: list[Assigned]) -> _Families | None:
    """For one literal, parameter or call, and for a property that this statement has itself just set."""
    parts = [expression[index] for index in outermost(expression)]
    shape = [part.tag or part.kind.value for part in parts]
    function = parts[0].text.lower() if shape == ["name", "("] else None
    if shape == ["parameter"]:
        given: Any = parameters.get(parts[0].name)
        values = {key: given} if key else given if isinstance(given, dict) else {}
        return {name: family_of_value(value) for name, value in values.items()}
    if key is None:
        return None
    if shape in _SCALAR_LITERALS or function in _SCALAR_FUNCTIONS:
        return {}
    if shape == ["["] or function in _LIST_FUNCTIONS:
        return {key: "list"}
    if shape == ["name", ".", "name"] and (same := [each for each in earlier if each.key == parts[2].name]):
        return {key: same[-1].family}
    return {key: "temporal"} if function in _TEMPORAL_FUNCTIONS else None


def _planned(
    engine: graphforge.GraphForge, reading: list[str], expression: list[Token], parameters: Row
) -> pa.DataType | None:
    # A script's one statement can have thousands of clauses, which a constant does without.
    calls = {name.start for name, following in pairwise(expression) if following.tag == "("}
    has_variables = any(token.kind is Kind.NAME and token.start not in calls for token in expression)
    probe = f"{' '.join(reading) if has_variables else ''} RETURN {spelt(expression)} AS ot_value LIMIT 0"
    try:
        return result_types(engine, probe, parameters)[0]
    except QueryError:
        return None


def _of_plan(key: str | None, kind: pa.DataType | None, earlier: list[Assigned], held: list[pa.Field]) -> _Families:
    if key:
        # The plan knows nothing of what this statement has itself just stored, and takes it for null.
        return {key: None if kind is None or (earlier and pa.types.is_null(kind)) else family_of_type(kind)}
    is_plain_map = kind is not None and pa.types.is_struct(kind) and kind.get_field_index("__het_tag") < 0
    # Any other map, such as `properties(x)`, may hold anything that the graph does.
    return {field.name: family_of_type(field.type) for field in (kind if is_plain_map and kind else held)}


def _as_match(tokens: list[Token]) -> str:
    """A MATCH that binds the variables that this CREATE or MERGE does."""
    partner, words, index = matching_brackets(tokens), ["MATCH"], 1
    while index < len(tokens):
        if tokens[index].tag == "{":
            index = partner.get(index, index)
        else:
            words.append(tokens[index].text + " " * tokens[index].text[-1].isalnum())
        index += 1
    return f"{words[0]} {''.join(words[1:])}"
