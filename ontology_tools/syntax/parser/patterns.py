"""The grammar of patterns and label expressions."""

from abc import ABC, abstractmethod

from ontology_tools.syntax.nesting import MOST_LEVELS, NestingError
from ontology_tools.syntax.parser.cursor import Cursor
from ontology_tools.syntax.tokens import Kind, Token
from ontology_tools.syntax.tree import NO_LABELS, NO_PROPERTIES, TRUE, Element, Expr, Labels

SHORTEST_PATH = ("SHORTESTPATH", "ALLSHORTESTPATHS")
_SELECTORS = ("ANY", "ALL", "SHORTEST", "WALK", "TRAIL", "ACYCLIC")
_IN_A_SELECTOR = (*_SELECTORS, "PATH", "PATHS", "GROUP", "GROUPS")
_QUANTIFIERS = {"+": "{1,}", "*": "{0,}"}


class PatternParser(Cursor, ABC):
    def __init__(self, text: str, tokens: list[Token]) -> None:
        super().__init__(text, tokens)
        self.separators: set[int] = set()
        """The index of each `|` that parts a comprehension, and so joins no labels or types."""

    @abstractmethod
    def expression(self) -> Expr: ...

    @abstractmethod
    def operand(self) -> Expr: ...

    @abstractmethod
    def map(self) -> Expr: ...

    def parameter(self) -> Expr:
        return Expr("parameter", (), self.advance().name)

    def condition(self) -> Expr:
        return self.expression() if self.take("WHERE") else TRUE

    def take_alternative(self) -> bool:
        return self.index not in self.separators and self.take("|")

    def pattern(self) -> Expr:
        """A chain, or a selection from its paths."""
        path = self.path_name()
        selector = self.peek() if self.peek() in _SELECTORS else ""
        counts = []
        while selector and self.peek() not in ("(", *SHORTEST_PATH):
            if not self.take_any(_IN_A_SELECTOR):
                counts.append(self._count_of_paths())
        chain = self.shortest_path(path) if self.peek() in SHORTEST_PATH else self.chain(path)
        return Expr("selection", (chain, *counts), selector) if selector else chain

    def _count_of_paths(self) -> Expr:
        if not (self.at(Kind.NUMBER) or self.at(Kind.PARAMETER)):
            raise self.unexpected("'('")
        return self.operand()

    def path_name(self) -> str | None:
        if self.peek(1) != "=":
            return None
        name = self.name()
        self.expect("=")
        return name

    def shortest_path(self, path: str | None = None) -> Expr:
        function = self.expect_any(*SHORTEST_PATH)
        self.expect("(")
        chain = self.chain(path)
        self.expect(")")
        return Expr("selection", (chain,), function)

    def chain(self, path: str | None = None) -> Expr:
        elements = [self._group() if self._at_group() else self._node()]
        while True:
            follows_node = elements[-1].op == "node"
            if follows_node and (self.peek() == "-" or (self.peek(), self.peek(1)) == ("<", "-")):
                elements += self._edge(), self._node()
            elif self.peek() != "(":
                return Expr("chain", tuple(elements), path)
            elif self._at_group():
                elements.append(self._group())
            elif follows_node:
                raise self.fault("Two nodes stand side by side. Put a comma or a relationship between them.")
            else:
                elements.append(self._node())

    def at_chain(self, index: int) -> bool:
        """Whether a node and a relationship start at this token, where an expression in brackets could too."""
        words = self.words
        if words[index] != "(" or index not in self.partner or not self._may_be_node(index):
            return False
        index = self.partner[index] + 1
        if words[index] == "<":
            index += 1
        if words[index] != "-":
            return False
        index += 1
        if words[index] == "[":
            index = self.partner.get(index, index) + 1
        return words[index] == "-" and words[index + 1] in (">", "(")

    def _may_be_node(self, opening: int) -> bool:
        first, second = self.words[opening + 1 : opening + 3]
        if self.kinds[opening + 1] is Kind.NAME and first not in ("IS", "WHERE"):
            first = second
        return first in (")", ":", "IS", "{", "WHERE") or first.startswith("$")

    def _at_group(self) -> bool:
        is_selection = self.peek(1) in SHORTEST_PATH and self.peek(2) == "("
        return self.peek() == "(" and (self.peek(1) == "(" or self.peek(2) == "=" or is_selection)

    def _group(self) -> Expr:
        self.expect("(")
        args = (self.pattern(), self.condition())
        self.expect(")")
        return Expr("group", args, self._quantifier())

    def _quantifier(self) -> str:
        if sign := self.take_any(_QUANTIFIERS):
            return _QUANTIFIERS[sign]
        if not self.take("{"):
            return ""
        bounds = self._bounds(",")
        self.expect("}")
        return "{" + bounds + "}"

    def _bounds(self, between: str) -> str:
        least = self.advance().text if self.at(Kind.NUMBER) else ""
        if not self.take(between):
            return least
        most = self.advance().text if self.at(Kind.NUMBER) else ""
        return least + between + most

    def _node(self) -> Expr:
        self.expect("(")
        variable = self._variable()
        labels, dynamic = self._optional_labels()
        args = (self._properties(), self.condition(), *dynamic)
        self.expect(")")
        return Expr("node", args, Element(variable, labels))

    def _edge(self) -> Expr:
        variable, labels, length = "", NO_LABELS, ""
        args: tuple[Expr, ...] = (NO_PROPERTIES, TRUE)
        leftwards = self.take("<")
        self.expect("-")
        if self.take("["):
            variable = self._variable()
            labels, dynamic = self._optional_labels()
            if self.take("*"):
                length = "*" + self._bounds("..")
            args = (self._properties(), self.condition(), *dynamic)
            self.expect("]")
        self.expect("-")
        rightwards = self.take(">")
        arrow = "" if leftwards == rightwards else "<" if leftwards else ">"
        return Expr("edge", args, Element(variable, labels, arrow, self._quantifier() or length))

    def _variable(self) -> str:
        if not self.at(Kind.NAME):
            return ""
        if self.peek() in ("IS", "WHERE") and self.peek(1) not in (")", "]", ":", "{", "*"):
            return ""
        return self.name()

    def _properties(self) -> Expr:
        if not self.at(Kind.PARAMETER):
            return self.map() if self.peek() == "{" else NO_PROPERTIES
        previous, parameter = self.tokens[self.index - 1 : self.index + 1]
        if previous.kind is Kind.NAME and previous.end == parameter.start:
            raise self.fault("Neo4j reads this $ as a part of the name before it. Put a space between them.")
        return self.parameter()

    def _optional_labels(self) -> tuple[Labels, list[Expr]]:
        return self.labels() if self.take_any((":", "IS")) else (NO_LABELS, [])

    def labels(self) -> tuple[Labels, list[Expr]]:
        """What follows the `:` or the IS, and the expressions of the dynamic labels in it."""
        choices: list[list[str]] = [[]]
        dynamic: list[Expr] = []
        open_ended = False
        while True:
            open_ended |= not self.at(Kind.NAME)
            choices[-1] += self._label(dynamic)
            if self.take_alternative():
                self.take(":")
                choices.append([])
            elif not self.take_any((":", "&")):
                return Labels(tuple(map(tuple, choices)), open_ended), dynamic

    def _label(self, dynamic: list[Expr]) -> tuple[str, ...]:
        """The names in one term. The expression of a dynamic label is added to `dynamic`."""
        first = self.index
        while self.take("!"):
            if self.index - first > MOST_LEVELS:
                raise NestingError
        if self.take("%"):
            return ()
        if self.take("$"):
            self.take_any(("ALL", "ANY"))
            self.expect("(")
            dynamic.append(self.expression())
            self.expect(")")
            return ()
        if self.take("("):
            grouped, inner = self.labels()
            dynamic += inner
            self.expect(")")
            return grouped.names
        if self.at(Kind.PARAMETER):
            written = self.tokens[self.index].text
            raise self.fault(f"A parameter cannot stand for a label. On Neo4j, write $({written}).")
        return (self.name(),)
