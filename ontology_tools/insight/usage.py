"""Which nodes a query finds by its parameters, and which it returns."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ontology_tools.syntax.patterns import Patterns, patterns_of
from ontology_tools.syntax.tokens import Kind, matching_brackets

WHOLE = ""
"""In place of a property: the node itself, or its engine's id."""
_WRITES = {"CREATE", "INSERT", "MERGE", "SET", "REMOVE", "DELETE", "DETACH", "FOREACH"}
_CLAUSES = {
    "MATCH",
    "OPTIONAL",
    "WHERE",
    "WITH",
    "RETURN",
    "UNWIND",
    "CALL",
    "ORDER",
    "SKIP",
    "LIMIT",
    "UNION",
    *_WRITES,
}
_SAME_VALUE = {"tolower", "toupper", "lower", "upper", "trim", "tostring", "tointeger"}
_NODE_IDS = {"id", "elementid"}
_PASSING_ON = {*_SAME_VALUE, *_NODE_IDS, "collect", "head", "last", "coalesce", "properties", "reverse"}
_COMPUTING = {"=", "<>", "<", ">", "<=", ">=", "+", "-", "*", "/", "IN", "IS", "CONTAINS", "STARTS", "ENDS", "=~"}


class Value(NamedTuple):
    """A property of a node variable or, if `variable` starts with `$`, a parameter."""

    variable: str
    key: str = WHOLE


class Lookup(NamedTuple):
    node: Value
    parameter: str
    exact: bool
    """False for a text search, such as CONTAINS."""


class Usage(NamedTuple):
    patterns: Patterns
    lookups: list[Lookup]
    returned: list[Value]


def usages_of(query: str) -> list[Usage]:
    """One for each branch of a UNION, as the branches may give a variable different labels."""
    whole = patterns_of(query)
    outermost = _outermost(matching_brackets(whole.tokens), 0, len(whole.tokens))
    cuts = [whole.at(index).start for index in outermost if whole.at(index).tag == "UNION"]
    branches = [patterns_of(query[start:end]) for start, end in pairwise([0, *cuts, len(query)])] if cuts else [whole]
    return [_Flow(patterns).usage() for patterns in branches]


def bare(patterns: Patterns) -> Patterns:
    """Without its tokens. Those of 10,000 queries would keep the garbage collector busy for a third of a run."""
    return Patterns([], patterns.nodes, patterns.hops)


def _outermost(partner: dict[int, int], index: int, end: int) -> Iterator[int]:
    while index < end:
        yield index
        index = partner.get(index, index) + 1


class _Flow:
    """Follows values through WITH, UNWIND and subqueries."""

    def __init__(self, patterns: Patterns) -> None:
        self.patterns, self.at = patterns, patterns.at
        self.partner = matching_brackets(patterns.tokens)
        self.opener = {closing: opening for opening, closing in self.partner.items()}
        self.inline = {use.last: Value(use.variable, use.key) for use in patterns.properties if use.inline}
        self.meanings = {variable: [Value(variable)] for variable in patterns.labels}
        self.lookups: list[Lookup] = []

    def usage(self) -> Usage:
        returned = self._clauses(0, len(self.patterns.tokens))
        nodes = [value for value in dict.fromkeys(returned) if value.variable in self.patterns.labels]
        return Usage(bare(self.patterns), self.lookups, nodes)

    def _clauses(self, start: int, end: int) -> list[Value]:
        """Reads the clauses in this range of tokens, and gives what they return."""
        starts = [
            index
            for index in self._between(start, end)
            if self.at(index).tag in _CLAUSES and self.at(index - 1).tag not in ("STARTS", "ENDS")
        ]
        returned: list[Value] = []
        for first, last in pairwise([*starts, end]):
            clause = self.at(first).tag
            if clause in ("MATCH", "WHERE"):
                self.lookups += self._lookups(first + 1, last)
            elif clause in ("WITH", "UNWIND", "RETURN"):
                values = self._items(first + 1, last)
                returned += values if clause == "RETURN" else ()
            elif clause == "CALL" and self.at(last - 1).tag == "}" and last - 1 in self.opener:
                self._clauses(self.opener[last - 1] + 1, last - 1)
        return returned

    def _between(self, start: int, end: int) -> Iterator[int]:
        return _outermost(self.partner, start, end)

    def _items(self, start: int, end: int) -> list[Value]:
        commas = [index for index in self._between(start, end) if self.at(index).tag == ","]
        values, aliases = [], {}
        for before, last in pairwise([start - 1, *commas, end]):
            is_aliased = self.at(last - 2).tag == "AS"
            found = list(dict.fromkeys(self._values(before + 1, last - 2 if is_aliased else last)))
            values += found
            if is_aliased:
                aliases[self.at(last - 1).name] = found
        self.meanings |= aliases
        return values

    def _values(self, start: int, end: int, owner: list[Value] | None = None) -> Iterator[Value]:
        """What an expression hands on as it is: not what it counts, compares or computes with."""
        parts = [index for index in self._between(start, end) if self.at(index).tag != "DISTINCT"]
        if [self.at(index).tag for index in parts] == ["*"]:
            yield from (value for name, values in self.meanings.items() if name[:1] != "#" for value in values)
        for index in parts:
            token, before, after = self.at(index), self.at(index - 1), self.at(index + 1)
            last = index + 2 if after.tag == "." else index
            if {before.tag, self.at(last + 1).tag} & _COMPUTING or before.tag == "WHEN":
                continue
            if token.kind is Kind.PARAMETER:
                yield Value(f"${token.name}")
            elif index in self.partner:
                yield from self._values_inside(index)
            elif token.tag == "." and owner and before.tag in ("{", ","):  # a map projection
                yield from (Value(value.variable, after.name) for value in owner)
            elif token.kind is Kind.NAME and before.tag != "." and after.tag not in ("(", ":", "{"):
                yield from self._meaning(index)
        if owner and any((self.at(index).tag, self.at(index + 1).tag) == (".", "*") for index in parts):
            yield from owner

    def _values_inside(self, opening: int) -> Iterator[Value]:
        before, start, end = self.at(opening - 1), opening + 1, self.partner[opening]
        bracket, is_named = self.at(opening).tag, before.kind is Kind.NAME
        if bracket == "{" and before.tag in ("COLLECT", "COUNT", "EXISTS"):
            yield from self._clauses(start, end) if before.tag == "COLLECT" else ()
        elif bracket == "{":
            yield from self._values(start, end, self.meanings.get(before.name) if is_named else None)
        elif bracket == "[":
            bars = [index for index in self._between(start, end) if self.at(index).tag == "|"]
            if self.at(start + 1).tag == "IN":
                self.meanings[self.at(start).name] = self.meanings.get(self.at(start + 2).name, [])
            yield from self._values(bars[-1] + 1 if bars else start, end)
        elif not is_named or before.text.lower() in _PASSING_ON:
            yield from self._values(start, end)

    def _meaning(self, index: int) -> list[Value]:
        values = self.meanings.get(self.at(index).name, [])
        if self.at(index + 1).tag != ".":
            return values
        return [Value(value.variable, self.at(index + 2).name) for value in values if value.key == WHOLE]

    def _lookups(self, index: int, end: int) -> Iterator[Lookup]:
        while index < end:
            tag = self.at(index).tag
            if tag == "NOT" and self.at(index - 1).tag != "IS":  # what it excludes, it does not look up
                index = next((at for at in self._between(index, end) if self.at(at).tag in ("AND", "OR")), end)
            elif index in self.inline or tag in ("=", "IN", "CONTAINS", "STARTS", "ENDS", "=~"):
                left = [self.inline[index]] if index in self.inline else self._operand_before(index)
                right = self._operand(index + (2 if tag in ("STARTS", "ENDS") else 1))
                for nodes, parameters in ((left, right), (right, left))[: 2 if tag == "=" else 1]:
                    yield from (
                        Lookup(node, parameter.variable[1:], tag in (":", "=", "IN"))
                        for node in nodes
                        for parameter in parameters
                        if node.variable in self.patterns.labels and parameter.variable.startswith("$")
                    )
            index += 1

    def _operand_before(self, operator: int) -> list[Value]:
        last = operator - 1
        if last in self.opener:
            return self._operand(self.opener[last] - 1)
        return self._operand(last - 2 if self.at(last - 1).tag == "." else last)

    def _operand(self, index: int) -> list[Value]:
        while self.at(index + 1).tag == "(" and self.at(index).text.lower() in _SAME_VALUE | _NODE_IDS:
            index += 2
        token = self.at(index)
        if token.kind is Kind.PARAMETER:
            return [Value(f"${token.name}")]
        return self._meaning(index) if token.kind is Kind.NAME else []
