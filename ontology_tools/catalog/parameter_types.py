"""The types of undeclared parameters, from how the query uses them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ontology_tools.catalog.coercion import NUMBER_OR_STRING, TEMPORAL_TYPES, TYPES
from ontology_tools.catalog.parameter import Parameter
from ontology_tools.catalog.schema import Schema
from ontology_tools.syntax.patterns import Patterns, PropertyUse, patterns_of
from ontology_tools.syntax.tokens import Kind, matching_brackets, tokenize

_ORDERING = {"<", ">", "<=", ">="}
_COMPARISON = _ORDERING | {"=", "<>", "!="}
_ARITHMETIC = {"+", "-", "*", "/", "%", "^"}
_TEXT_FUNCTIONS = {"tolower", "toupper", "lower", "upper", "trim", "ltrim", "rtrim", "split", "replace", "substring"}
_ARGUMENT_TYPES = dict.fromkeys(_TEXT_FUNCTIONS, "string") | {name: name for name in TEMPORAL_TYPES}
_RESULT_TYPES = (
    _ARGUMENT_TYPES
    | dict.fromkeys(("size", "count", "length", "tointeger"), "integer")
    | dict.fromkeys(("avg", "tofloat", "round"), "float")
    | {"split": "list", "tostring": "string"}
)
_TYPE_KEEPING = {"coalesce", "min", "max", "sum", "abs"}
_DATE_PARTS = {"year", "quarter", "month", "week", "day", "dayOfWeek", "hour", "minute", "second"}
_BEFORE_CONDITION = {"WHERE", "AND", "OR", "XOR", "NOT"}
_AFTER_CONDITION = {"AND", "OR", "XOR", "RETURN", "WITH"}
_STEPS_FOLLOWED = 8
_MAYBE_PARAMETER = re.compile(r"\$(\w*)")


def unused_parameters(query: str | None, declared: Sequence[Parameter]) -> list[str]:
    if query is None or not declared:
        return []
    if any(mark in query for mark in "'\"`/"):
        used = {token.name for token in tokenize(query) if token.kind is Kind.PARAMETER}
    else:  # with no string or comment to hide in, every $ is a parameter
        used = set(_MAYBE_PARAMETER.findall(query))
    return [parameter.name for parameter in declared if parameter.name not in used]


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
    """Every parameter of the query, as its use and the data suggest it."""
    uses = _Uses(patterns_of(query), sample)
    places: dict[str, list[int]] = defaultdict(list)
    for index, token in enumerate(uses.patterns.tokens):
        if token.kind is Kind.PARAMETER:
            places[token.name].append(index)
    return {name: uses.parameter(name, indexes) for name, indexes in places.items()}


class _Uses:
    def __init__(self, patterns: Patterns, sample: Schema) -> None:
        self.patterns, self.sample = patterns, sample
        self.ending_at = {use.last: use for use in patterns.properties}
        self.starting_at = {use.first: use for use in patterns.properties if not use.inline}
        self.closers = matching_brackets(patterns.tokens)
        self.openers = {closer: opener for opener, closer in self.closers.items()}
        self.aliases = {patterns.at(i + 1).name: i - 1 for i, token in enumerate(patterns.tokens) if token.tag == "AS"}
        """By variable: where the expression that it names ends."""

    def parameter(self, name: str, indexes: list[int]) -> Parameter:
        required = not any(self._is_optional(index) for index in indexes)
        kind = _one_type(kind for index in indexes for kind in self._types(index))
        if kind == "list":
            compared = (index - 2 for index in indexes if self._tag(index - 1) == "IN")
            items = _one_type(kind for end in compared for kind in self._types_ending_at(end))
            return Parameter(name, kind, required=required, items=items)
        if kind:
            return Parameter(name, kind, required=required)
        computed = any({self._tag(index - 1), self._tag(index + 1)} & (_ORDERING | _ARITHMETIC) for index in indexes)
        return Parameter(name, NUMBER_OR_STRING if computed else "string", required=required, guessed=True)

    def _tag(self, index: int) -> str:
        return self.patterns.at(index).tag

    def _function_at(self, opening: int) -> str:
        return self.patterns.at(opening - 1).text.lower() if self._tag(opening) == "(" else ""

    def _is_optional(self, index: int) -> bool:
        is_tested = (self._tag(index + 1), self._tag(index + 2)) == ("IS", "NULL")
        has_fallback = self._function_at(index - 1) == "coalesce" and self._tag(index + 1) == ","
        return has_fallback or (is_tested and bool({"OR", "WHEN"} & {self._tag(index - 1), self._tag(index + 3)}))

    def _types(self, index: int) -> Iterator[str]:
        before, after, function = self._tag(index - 1), self._tag(index + 1), self._function_at(index - 1)
        earlier = self.patterns.at(index - 2)
        if after == "." or before == "+=" or (before == "=" and self._tag(index - 3) == "SET"):
            yield "map"
        elif after == "[":
            yield "map" if self.patterns.at(index + 2).kind is Kind.STRING else "list"
        elif before in ("LIMIT", "SKIP", "OFFSET") or ".." in (before, after) or function == "range":
            yield "integer"
        elif before in ("IN", "UNWIND"):
            yield "list"
        elif {before, after} & {"CONTAINS", "=~", "STARTS", "ENDS"} or earlier.tag in ("STARTS", "ENDS"):
            yield "string"
        elif before in _BEFORE_CONDITION and after in _AFTER_CONDITION:
            yield "boolean"
        elif function in _ARGUMENT_TYPES:
            yield _ARGUMENT_TYPES[function]
        elif function == "coalesce" and after == "," and self._tag(index + 3) in (")", "."):
            yield from self._types_ending_at(self.closers.get(index - 1, index) - 1)
        elif before == ":" and self._function_at(index - 4) == "duration":
            yield "integer"
        elif before in ("+", "-") and after not in _ARITHMETIC:
            yield from {"integer", "float", "string"}.intersection(self._stored_types(self.ending_at.get(index - 2)))
        elif not {before, after} & _ARITHMETIC:
            if before == ":":
                yield from self._stored_types(self.ending_at.get(index - 1))
            if before in _COMPARISON and self._tag(index - 3) not in _ARITHMETIC:
                yield from self._types_ending_at(index - 2)
            if after in _COMPARISON:
                yield from self._stored_types(self.starting_at.get(index + 2))

    def _types_ending_at(self, end: int) -> Iterator[str]:
        """Of the property, literal, call or alias whose last token is at `end`."""
        for _ in range(_STEPS_FOLLOWED):
            token = self.patterns.at(end)
            if token.tag == ")" and end in self.openers:
                opening = self.openers[end]
                if (function := self._function_at(opening)) not in _TYPE_KEEPING:
                    yield from filter(None, [_RESULT_TYPES.get(function)])
                    return
                end = self.starting_at[opening + 1].last if opening + 1 in self.starting_at else end - 1
            elif self._tag(end - 1) == ".":
                use = self.ending_at.get(end)
                yield from ["integer"] if use is None and token.name in _DATE_PARTS else self._stored_types(use)
                return
            elif token.kind is Kind.NAME and token.name in self.aliases:
                end = self.aliases[token.name]
            else:
                if token.kind is Kind.NUMBER and self._tag(end - 1) in (",", "("):
                    yield "integer" if token.text.isdigit() else "float"
                return

    def _stored_types(self, use: PropertyUse | None) -> Iterator[str]:
        if use is None:
            return
        variable = use.variable
        if variable in self.aliases and variable not in self.patterns.labels:
            variable = self.patterns.at(self.aliases[variable]).name
        if variable in self.patterns.types:
            names, sampled = self.patterns.types[variable], self.sample.types
        elif variable in self.patterns.labels:
            names, sampled = self.patterns.labels[variable], self.sample.labels
        else:
            return
        for name in names or sampled:
            yield from TYPES.keys() & sampled.get(name, {}).get(use.key, frozenset())


def _one_type(evidence: Iterable[str]) -> str | None:
    kinds = set(evidence)
    if kinds == {"integer", "float"}:
        return "float"
    return kinds.pop() if len(kinds) == 1 else None
