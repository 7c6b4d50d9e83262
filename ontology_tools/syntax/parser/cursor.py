"""A place among the tokens, and the steps that every rule of the grammar takes."""

from collections.abc import Callable, Container, Iterator
from typing import TypeVar

from ontology_tools.syntax.tokens import FOLLOWS_A_NAME, CypherTextError, Kind, Token, line_of, matching_brackets
from ontology_tools.syntax.tree import Expr, Span

T = TypeVar("T")
_FURTHEST_PEEK = 6
_AFTER_A_NAME = FOLLOWS_A_NAME | {"AS"}


class GrammarError(CypherTextError):
    """The text is not Cypher, or not Cypher that this grammar knows."""


class Cursor:
    """Cypher reserves no words, so each rule asks for the ones that it knows, where it expects them."""

    def __init__(self, text: str, tokens: list[Token]) -> None:
        self.text, self.tokens, self.index = text, tokens, 0
        self.partner = matching_brackets(tokens)
        self.words = [token.tag or token.text.upper() for token in tokens] + [""] * _FURTHEST_PEEK
        self.kinds = [token.kind for token in tokens] + [Kind.SYMBOL] * _FURTHEST_PEEK

    def peek(self, ahead: int = 0) -> str:
        """A token in upper case. Empty beyond the end."""
        return self.words[self.index + ahead]

    def at(self, kind: Kind, ahead: int = 0) -> bool:
        return self.kinds[self.index + ahead] is kind

    def at_keyword(self, word: str) -> bool:
        """Where an expression may start: whether this word is here, and is no variable of that name."""
        return self.peek() == word and self.peek(1) not in _AFTER_A_NAME

    def advance(self) -> Token:
        self.index += 1
        return self.tokens[self.index - 1]

    def take(self, word: str) -> bool:
        if self.words[self.index] != word:
            return False
        self.index += 1
        return True

    def take_all(self, *words: str) -> bool:
        """All of them in a row, or none."""
        if tuple(self.words[self.index : self.index + len(words)]) != words:
            return False
        self.index += len(words)
        return True

    def take_any(self, words: Container[str]) -> str:
        """The one that is here, or nothing."""
        word = self.words[self.index]
        if word not in words:
            return ""
        self.index += 1
        return word

    def expect(self, *words: str) -> None:
        for word in words:
            if not self.take(word):
                raise self.unexpected(f"'{word}'")

    def expect_any(self, *words: str) -> str:
        if word := self.take_any(words):
            return word
        raise self.unexpected(" or ".join(f"'{each}'" for each in words))

    def name(self) -> str:
        if not self.at(Kind.NAME):
            raise self.unexpected("a name")
        written = self.tokens[self.index].text
        if "\\u" in written:  # Neo4j decodes it, so the name would not be the one that we see
            raise self.fault(f"The name {written} holds an escape. Write the character itself.")
        return self.advance().name

    def dotted_name(self) -> str:
        parts = [self.name()]
        while self.take("."):
            parts.append(self.name())
        return ".".join(parts)

    def several(self, one: Callable[[], T]) -> list[T]:
        found = [one()]
        while self.take(","):
            found.append(one())
        return found

    def until(self, closer: str, one: Callable[[], T]) -> tuple[T, ...]:
        """None or more with commas between them, and then the closing bracket."""
        found: list[T] = []
        while not self.take(closer):
            if found and not self.take(","):
                raise self.unexpected(f"',' or '{closer}'")
            found.append(one())
        return tuple(found)

    def outermost(self, opening: int) -> Iterator[int]:
        """The index of each token in these brackets, but not of those in further brackets."""
        index = opening + 1
        while index < self.partner.get(opening, opening):
            yield index
            index = self.partner.get(index, index) + 1

    def spanned(self, rule: Callable[[], Expr]) -> Expr:
        first = self.index
        expr = rule()
        expr.span = self.span_from(first)
        return expr

    def span_from(self, first: int) -> Span:
        return self.tokens[first].start, self.tokens[self.index - 1].end

    def unexpected(self, wanted: str) -> GrammarError:
        start = self._offset()
        found = repr(self.text[start : start + 30].partition("\n")[0]) if self.peek() else "its end"
        return GrammarError(f"Expected {wanted}, but found {found}. Correct the syntax.", line_of(self.text, start))

    def fault(self, problem: str) -> CypherTextError:
        return CypherTextError(problem, line_of(self.text, self._offset()))

    def _offset(self) -> int:
        return self.tokens[self.index].start if self.peek() else len(self.text)
