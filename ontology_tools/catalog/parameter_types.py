"""The types of undeclared parameters, from how the query uses them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ontology_tools.catalog.coercion import NUMBER_OR_STRING, TEMPORAL_TYPES
from ontology_tools.catalog.known_types import TEXT_FUNCTIONS, KnownTypes
from ontology_tools.catalog.parameter import Parameter
from ontology_tools.catalog.schema import Schema
from ontology_tools.syntax.analysis import understand
from ontology_tools.syntax.tokens import parameters_in, scan
from ontology_tools.syntax.tree import COMPARISONS, Clause, Expr, Part, Query, children

_ARITHMETIC = {"+", "-", "*", "/", "%", "^", "negative"}
_COMPUTING = _ARITHMETIC | {"<", ">", "<=", ">=", "comparisons"}
_OF_EVERY_OPERAND = {
    **dict.fromkeys(("AND", "OR", "XOR", "NOT"), "boolean"),
    **dict.fromkeys(("CONTAINS", "STARTS WITH", "ENDS WITH", "=~"), "string"),
    "range()": "integer",
}
_OF_FIRST_OPERAND = {
    **dict.fromkeys((".", "node", "edge"), "map"),
    **dict.fromkeys(("[]", "slice", "each", "any", "all", "none", "single", "reduce"), "list"),
    **dict.fromkeys((*TEXT_FUNCTIONS, "split()"), "string"),
    **{f"{kind}()": kind for kind in TEMPORAL_TYPES},
}
_OF_LATER_OPERANDS = {"IN": "list", "slice": "integer", "selection": "integer", "update": "map", "overwrite": "map"}
_OF_A_POINT = {"srid": "integer", "crs": "string"}
"""Its other keys are coordinates."""
_COUNTING_OPTIONS = ("SKIP", "OFFSET", "LIMIT", "IN TRANSACTIONS")
_MAYBE_PARAMETER = re.compile(r"\$\s*+(\w*)")


def unused_parameters(query: str | None, declared: Sequence[Parameter]) -> list[str]:
    if query is None or not declared:
        return []
    if any(mark in query for mark in "'\"`/"):
        used = set(parameters_in(scan(query)))
    else:  # with no string or comment to hide in, every $ is a parameter
        used = set(_MAYBE_PARAMETER.findall(query))
    return [parameter.name for parameter in declared if parameter.name not in used]


def is_full_text_search(part: Part) -> bool:
    """Its arguments are the name of an index, the text to find, and perhaps options."""
    return isinstance(part, Expr) and part.op == "procedure" and part.value.startswith("db.index.fulltext.query")


def typed_names(declared: Iterable[Parameter]) -> set[str]:
    return {parameter.name for parameter in declared if parameter.type}


def needs_inference(query: str, typed: set[str]) -> bool:
    """A quick test that needs no tokens. False is certain."""
    return not typed.issuperset(_MAYBE_PARAMETER.findall(query))


def complete_parameters(query: str, declared: tuple[Parameter, ...], sample: Schema) -> tuple[Parameter, ...]:
    """The declared parameters, each with a type, and then the undeclared ones."""
    inferred = infer_parameters(query, sample) if needs_inference(query, typed_names(declared)) else {}
    complete = []
    for parameter in declared:
        found = inferred.pop(parameter.name, None)
        if not parameter.type:
            found = found or Parameter(parameter.name)
            parameter = replace(parameter, type=found.type, items=found.items, guessed=found.guessed)
        complete.append(parameter)
    return (*complete, *inferred.values())


def infer_parameters(query: str, sample: Schema) -> dict[str, Parameter]:
    """Every parameter of the query, as its use and the data suggest it. If it is not understood, each is a guess."""
    tree = understand(query)
    if tree is None:
        return {name: Parameter(name, guessed=True) for name in parameters_in(scan(query))}
    places, known = _places_of_parameters(tree), KnownTypes(tree, sample)
    return {name: _parameter(name, places[name], known) for name in tree.parameters}


class _Place(NamedTuple):
    """Where something stands: among the children of `whole`, which stands at `outer`."""

    part: Part
    position: int
    whole: Part
    outer: "_Place | None"

    @property
    def op(self) -> str:
        """That of the whole, if that is an expression."""
        return self.whole.op if isinstance(self.whole, Expr) else ""

    @property
    def operands(self) -> Sequence[Expr]:
        return self.whole.args if isinstance(self.whole, Expr) else ()


def _places_of_parameters(tree: Query) -> dict[str, list[_Place]]:
    found = defaultdict(list)
    waiting: list[tuple[Part, _Place | None]] = [(clause, None) for clause in tree.clauses]
    while waiting:
        whole, outer = waiting.pop()
        for position, part in enumerate(children(whole)):
            place = _Place(part, position, whole, outer)
            if isinstance(part, Expr) and part.op == "parameter":
                found[part.value].append(place)
            else:
                waiting.append((part, place))
    return found


def _parameter(name: str, places: list[_Place], known: KnownTypes) -> Parameter:
    required = not any(map(_is_optional, places))
    kind = _one_type(_types_at(place, known) for place in places)
    if kind == "list":
        searched_for = [place.operands[0] for place in places if place.op == "IN" and place.position == 1]
        return Parameter(name, kind, required=required, items=_one_type(map(known.of, searched_for)))
    if kind:
        return Parameter(name, kind, required=required)
    is_computed_with = any(place.op in _COMPUTING for place in places)
    return Parameter(name, NUMBER_OR_STRING if is_computed_with else "string", required=required, guessed=True)


def _one_type(evidence: Iterable[set[str]]) -> str | None:
    kinds = set().union(*evidence)
    if kinds == {"integer", "float"}:
        return "float"
    return kinds.pop() if len(kinds) == 1 else None


def _is_optional(place: _Place) -> bool:
    """As in `coalesce($x, 10)`, `$x IS NULL OR ...` and `WHEN $x IS NULL`."""
    if place.op == "coalesce()":
        return place.position == 0 and len(place.operands) > 1
    if place.op != "IS NULL":
        return False
    test = place.outer
    while test and test.op == "AND":
        test = test.outer
    return test is not None and (test.op == "OR" or _is_a_when(test))


def _is_a_when(place: _Place) -> bool:
    if isinstance(place.whole, Clause):
        return place.whole.kind == "WHEN"
    return place.op == "case" and place.position % 2 == 0 and place.part is not place.operands[-1]


def _types_at(place: _Place, known: KnownTypes) -> set[str]:
    """Cypher's own demand comes first. Without one, a parameter is like what it meets."""
    demanded = _demanded_at(place)
    return {demanded} if demanded else _types_met(place, known)


def _demanded_at(place: _Place) -> str | None:
    if isinstance(place.whole, Clause):
        return _demanded_by_clause(place.whole, place.part)
    if _is_a_when(place):
        return "boolean"
    if is_full_text_search(place.whole) and place.position < 2:
        return "string"
    if place.op == "option" and place.whole.value in _COUNTING_OPTIONS:
        return "integer"
    outer = place.outer
    assert outer is not None  # only a clause stands in nothing
    if place.op == "map" and outer.op == "duration()":
        return "integer"
    if isinstance(place.whole, Expr) and place.op == "map" and outer.op == "point()":
        return _OF_A_POINT.get(place.whole.value[place.position].lower(), "float")
    if place.op in _ARITHMETIC:
        return _demanded_of_operand(place, _demanded_at(outer))
    by_position = _OF_LATER_OPERANDS if place.position else _OF_FIRST_OPERAND
    return _OF_EVERY_OPERAND.get(place.op) or by_position.get(place.op)


def _demanded_by_clause(clause: Clause, part: Part) -> str | None:
    if part is clause.skip or part is clause.limit:
        return "integer"
    if part is clause.where:
        return "boolean"
    if clause.kind in ("UNWIND", "FOR", "FOREACH"):
        return "list"
    return None


def _demanded_of_operand(place: _Place, of_result: str | None) -> str | None:
    """All that goes into an integer is one. Text or a list starts as such, but anything can be added to it."""
    if of_result == "integer":
        return of_result
    return of_result if of_result in ("string", "list") and place.op == "+" and place.position == 0 else None


def _types_met(place: _Place, known: KnownTypes) -> set[str]:
    operands = place.operands
    if place.op == "negative" and place.outer:
        return _types_met(place.outer, known) & {"integer", "float"}
    if place.op in COMPARISONS or place.op in ("comparisons", "assign"):
        neighbours = operands[max(place.position - 1, 0) : place.position + 2]
        return set().union(*map(known.of, neighbours))
    if place.op == "coalesce()" and place.position == 0:
        return known.of_fallback(operands[-1])
    if place.op in ("+", "-") and place.position == 1:
        return known.of_last_property(operands[0]) & {"integer", "float", "string"}
    match place:
        case _Place(whole=Expr("map", value=keys), outer=_Place(whole=Expr("node" | "edge", value=element))):
            return known.of_property(element.variable, keys[place.position])
    return set()
