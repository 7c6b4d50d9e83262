"""The graph patterns in a statement, and the properties that it names.

Scopes are not followed: a variable has every label that any pattern gives it.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ontology_tools.syntax.tokens import Kind, Token, matching_brackets, tokenize

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_PATTERN_CLAUSES = ("MATCH", "CREATE", "MERGE", "INSERT")
_NOTHING = Token(Kind.SYMBOL, "", 0)


class Element(NamedTuple):
    """A node pattern, or the part of a relationship pattern in square brackets."""

    variable: str
    """Made up, as `#3`, if it has none."""
    names: tuple[str, ...] = ()
    """Its labels or relationship types."""
    open_ended: bool = False
    """It can match more than `names` says: a negation, a wildcard or a dynamic label."""
    variable_length: bool = False


class Hop(NamedTuple):
    start: Element
    edge: Element
    end: Element
    directed: bool


class PropertyUse(NamedTuple):
    variable: str
    key: str
    first: int
    last: int
    """The token range of `variable.key`, or of `key:` in a pattern's map."""
    inline: bool


@dataclass
class Patterns:
    tokens: list[Token]
    nodes: list[Element] = field(default_factory=list)
    hops: list[Hop] = field(default_factory=list)
    properties: list[PropertyUse] = field(default_factory=list)

    @cached_property
    def labels(self) -> dict[str, tuple[str, ...]]:
        """By node variable."""
        return _names_by_variable(self.nodes)

    @cached_property
    def types(self) -> dict[str, tuple[str, ...]]:
        """By relationship variable."""
        return _names_by_variable([hop.edge for hop in self.hops])

    def at(self, index: int) -> Token:
        """The token there, or an empty one beyond either end."""
        return self.tokens[index] if 0 <= index < len(self.tokens) else _NOTHING


def patterns_of(query: str) -> Patterns:
    found = Patterns(tokenize(query))
    partner = matching_brackets(found.tokens)
    seen: set[int] = set()
    in_pattern = [False]  # for each open bracket: whether its clause takes patterns, not expressions
    for index, token in enumerate(found.tokens):
        if token.kind is Kind.KEYWORD and token.tag not in ("IS", "ALL"):
            in_pattern[-1] = token.tag in _PATTERN_CLAUSES
        elif token.tag in _CLOSERS:
            starts_subquery = token.tag == "{" and found.at(index + 1).tag == "("
            in_pattern.append(starts_subquery or (token.tag == "(" and in_pattern[-1]))
        elif token.tag in _CLOSERS.values() and len(in_pattern) > 1:
            in_pattern.pop()
        if token.tag == "(" and index not in seen:
            _read_chain(found, partner, index, seen, in_pattern[-1])
        elif token.tag == "." and found.at(index + 1).kind is Kind.NAME and found.at(index + 2).tag != "(":
            owner = found.at(index - 1)
            if owner.kind is Kind.NAME and found.at(index - 2).tag != ".":
                found.properties.append(PropertyUse(owner.name, found.at(index + 1).name, index - 1, index + 1, False))
    return found


def _read_chain(found: Patterns, partner: dict[int, int], index: int, seen: set[int], in_pattern: bool) -> None:
    node = _element(found, partner, index)
    if node is None:
        return
    arrow = _arrow(found, partner, partner[index] + 1)
    if arrow or in_pattern:  # alone in an expression, `(x)` is an argument or a bracketed value
        found.nodes.append(node)
    while arrow:
        edge, direction, index = arrow
        if (following := _element(found, partner, index)) is None:
            return
        seen.add(index)
        found.nodes.append(following)
        ends = (following, node) if direction == "<" else (node, following)
        found.hops.append(Hop(ends[0], edge, ends[1], directed=len(direction) == 1))
        node, arrow = following, _arrow(found, partner, partner[index] + 1)


def _arrow(found: Patterns, partner: dict[int, int], index: int) -> tuple[Element, str, int] | None:
    """The relationship that starts here, its arrow heads, and where the next node starts."""
    heads = ""
    if found.at(index).tag == "<":
        heads, index = "<", index + 1
    if found.at(index).tag != "-":
        return None
    index += 1
    edge: Element | None = Element(f"#{index}")
    if found.at(index).tag == "[":
        edge, index = _element(found, partner, index), partner.get(index, index) + 1
    if edge is None or found.at(index).tag != "-":
        return None
    index += 1
    if found.at(index).tag == ">":
        heads, index = heads + ">", index + 1
    if found.at(index).tag in ("{", "+", "*"):
        edge, index = edge._replace(variable_length=True), partner.get(index, index) + 1
    return (edge, heads, index) if found.at(index).tag == "(" else None


def _element(found: Patterns, partner: dict[int, int], opening: int) -> Element | None:
    """What stands in these brackets, if it has the form `variable :Labels *1..2 {map} WHERE ...`."""
    if opening not in partner:
        return None
    index, variable = opening + 1, f"#{opening}"
    if found.at(index).kind in (Kind.NAME, Kind.KEYWORD) and found.at(index).tag != "WHERE":
        variable, index = found.at(index).name, index + 1
    names, open_ended = [], False
    if found.at(index).tag in (":", "IS") and found.at(index + 1).tag not in ("NULL", "NOT"):
        while index < partner[opening] and (token := found.at(index)).tag not in ("{", "*", "WHERE"):
            if token.kind is Kind.NAME:
                names.append(token.name)
            elif token.tag == "(":  # a group or a dynamic label, which we do not look into
                open_ended, index = True, partner.get(index, index)
            elif token.tag not in (":", "IS", "|", "&"):
                open_ended = True
            index += 1
    variable_length = found.at(opening).tag == "[" and found.at(index).tag == "*"
    while variable_length and (found.at(index).tag in ("*", "..") or found.at(index).kind is Kind.NUMBER):
        index += 1
    if found.at(index).tag == "{" and index in partner:
        _read_map(found, partner, index, variable)
        index = partner[index] + 1
    elif found.at(index).kind is Kind.PARAMETER and (names or index > opening + 1):
        index += 1
    if index != partner[opening] and found.at(index).tag != "WHERE":
        return None
    return Element(variable, tuple(names), open_ended, variable_length)


def _read_map(found: Patterns, partner: dict[int, int], opening: int, variable: str) -> None:
    index = opening + 1
    while index < partner[opening]:
        if found.at(index + 1).tag == ":" and found.at(index - 1).tag in ("{", ","):
            found.properties.append(PropertyUse(variable, found.at(index).name, index, index + 1, True))
        index = partner.get(index, index) + 1


def _names_by_variable(elements: list[Element]) -> dict[str, tuple[str, ...]]:
    names: dict[str, dict[str, None]] = {}
    for element in elements:
        names.setdefault(element.variable, {}).update(dict.fromkeys(() if element.open_ended else element.names))
    return {variable: tuple(each) for variable, each in names.items()}
