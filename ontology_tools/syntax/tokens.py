"""Cypher text as tokens.

Cypher reserves no words, so `set` may be a clause, a label, a property or a variable. Only the parser can tell.
`tokenize` makes a word a KEYWORD wherever it might act as one, and a NAME where its neighbours rule that out.
"""

import re
from enum import StrEnum
from typing import NamedTuple

from ontology_tools.errors import QueryError


class Kind(StrEnum):
    KEYWORD = "keyword"
    NAME = "name"
    STRING = "string"
    NUMBER = "number"
    PARAMETER = "parameter"
    SYMBOL = "symbol"


class Token(NamedTuple):
    kind: Kind
    text: str
    """Exactly as written."""
    start: int
    tag: str = ""
    """What to compare with: a symbol itself, or a keyword in upper case. Empty for other kinds."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def name(self) -> str:
        """A name or parameter without its `$` and backticks."""
        text = self.text.removeprefix("$").lstrip()
        return text[1:-1].replace("``", "`") if text.startswith("`") else text


_TOKEN = re.compile(
    r"""\s*+(?:
      (?P<template>[sS]['"])
    | (?P<word>[^\W\d]\w*+)
    | (?P<comment>//[^\r\n]*+|/\*.*?\*/)
    | (?P<string>'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+")
    | (?P<quoted>(?:`[^`]*+`)++)
    | (?P<number>0[xo]\w++|(?:\d[\d_]*+(?:\.\d[\d_]*+)?|\.\d[\d_]*+)(?:[eE][+-]?\d++)?)
    | (?P<parameter>\$\s*+(?!(?i:all|any)\s*+\()(?:\w++|(?:`[^`]*+`)++))  # $all(...) is a dynamic label
    | (?P<symbol><>|<=|>=|=~|!=|\+=|\.\.|::|\|\||/(?!\*)|[-+*%^=<>()\[\]{},.:;|&!?$])
    | (?P<stray>.)
    | \Z)""",
    re.VERBOSE | re.DOTALL,
)
_TEMPLATE_TEXT = {quote: re.compile(rf"(?:[^{quote}{{\\]++|\\.)*+[{quote}{{]", re.DOTALL) for quote in "'\""}
# Neo4j decodes \uXXXX before it reads tokens, so these could end a string or comment unseen.
_ESCAPE = re.compile(r"\\\\|\\u+00(22|27|5c|60|0a|0d|2a|2f|7b)", re.IGNORECASE)
_UNCLOSED = {"'": "string", '"': "string", "`": "quoted name", "/": "comment"}
_KINDS = {"string": Kind.STRING, "quoted": Kind.NAME, "number": Kind.NUMBER, "parameter": Kind.PARAMETER}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_CONSTANTS = _words("NULL TRUE FALSE")
_CLOSING = _CONSTANTS | _words("END ASC ASCENDING DESC DESCENDING FINISH")
_SUBQUERIES = _words("EXISTS COUNT COLLECT")
KEYWORDS = (
    _CLOSING
    | _SUBQUERIES
    | _words(
        "MATCH WHERE WITH RETURN UNWIND CREATE INSERT MERGE SET REMOVE DELETE FOREACH CALL YIELD BY SKIP OFFSET LIMIT "
        "AND OR XOR NOT IN IS AS CONTAINS DISTINCT CASE WHEN THEN ELSE USE FROM DROP SHOW TERMINATE ALTER RENAME GRANT "
        "DENY REVOKE USING LET FILTER OPTIONAL DETACH NODETACH ORDER UNION ALL STARTS ENDS ON LOAD CSV EXPLAIN PROFILE "
        "NEXT"
    )
)
_OPENING_A_VALUE = _CONSTANTS | _SUBQUERIES | {"NOT", "CASE"}
FOLLOWS_A_NAME = frozenset([",", ")", "]", "}", ".", "=", ";", ""])


def tokenize(text: str) -> list[Token]:
    """The tokens of `text`, without white space and comments. Takes time linear in its length."""
    tokens = scan(text)
    texts = ["", *(token.text for token in tokens), ""]
    for index, token in enumerate(tokens):
        word = token.text.upper()
        if word in KEYWORDS and _might_be_keyword(word, previous=texts[index], following=texts[index + 2]):
            tokens[index] = Token(Kind.KEYWORD, token.text, token.start, word)
    return tokens


def _might_be_keyword(word: str, previous: str, following: str) -> bool:
    if previous in (".", "&") or following == ":" or (previous == ":" and word not in _OPENING_A_VALUE):
        return False
    if word in _SUBQUERIES:
        return following == "{"
    return word in _CLOSING or following not in FOLLOWS_A_NAME


def scan(text: str) -> list[Token]:
    """As `tokenize`, but every word is a NAME.

    Cypher 25's template `s"a{x}b"` comes as the strings `s"a{` and `}b"`, around the tokens of its expression.
    """
    tokens: list[Token] = []
    awaiting_brace: list[str] = []  # the quote of each template that we are in, and each `{` inside one
    matches = _TOKEN.finditer(text)
    while group := (match := next(matches)).lastgroup:
        lexeme, start = match[group], match.start(group)
        if group == "word":
            tokens.append(Token(Kind.NAME, lexeme, start))
        elif group == "template" or (lexeme == "}" and awaiting_brace and awaiting_brace[-1] != "{"):
            quote = lexeme[1] if group == "template" else awaiting_brace.pop()
            piece = _template_piece(text, match, quote)
            tokens.append(piece)
            if piece.text.endswith("{"):
                awaiting_brace.append(quote)
            matches = _TOKEN.finditer(text, piece.end)
        elif group == "symbol":
            tokens.append(Token(Kind.SYMBOL, lexeme, start, lexeme))
            if awaiting_brace and lexeme == "{":
                awaiting_brace.append("{")
            elif awaiting_brace and lexeme == "}":
                awaiting_brace.pop()
        elif group == "stray":
            raise _stray(text, start)
        else:
            if "\\" in lexeme:
                endings = "\r\n*/" if group == "comment" else lexeme[-1] + "\\"
                _refuse_hidden_ending(text, lexeme, start, endings)
            if group != "comment":
                tokens.append(Token(_KINDS[group], lexeme, start))
    return tokens


def _template_piece(text: str, opening: re.Match[str], quote: str) -> Token:
    """From the `s"` or the `}` that was just found, to the next `{` or the closing quote."""
    start = opening.end() - len(opening[0].lstrip())
    rest = _TEMPLATE_TEXT[quote].match(text, opening.end())
    if not rest:
        raise _never_ends(text, start, "string")
    _refuse_hidden_ending(text, rest[0], start, quote + "{\\")
    return Token(Kind.STRING, text[start : rest.end()], start)


def _refuse_hidden_ending(text: str, lexeme: str, start: int, endings: str) -> None:
    codes = [escape for escape in _ESCAPE.finditer(lexeme) if escape[1]]
    for code in codes:
        character = chr(int(code[1], 16))
        if character in endings:
            problem = f"Neo4j reads {code[0]} as {character!r} before anything else. Write the character itself."
            raise CypherTextError(problem, line_of(text, start))


def _never_ends(text: str, start: int, what: str) -> "CypherTextError":
    problem = f"A {what} starts at {text[start : start + 20]!r} and never ends. Close it."
    return CypherTextError(problem, line_of(text, start))


def _stray(text: str, start: int) -> "CypherTextError":
    character = text[start]
    if character in _UNCLOSED:
        return _never_ends(text, start, _UNCLOSED[character])
    if character in "\u2018\u2019\u201c\u201d":
        problem = f"{character} is a typographic quote. Use a straight one: ' or \"."
    else:
        problem = f"The character {character!r} has no meaning in Cypher. Remove it, or quote the text that holds it."
    return CypherTextError(problem, line_of(text, start))


class CypherTextError(QueryError):
    """A fault at one place in the text."""

    def __init__(self, problem: str, line: int) -> None:
        super().__init__(problem, line)
        self.problem, self.line = problem, line

    def __str__(self) -> str:
        return f"Line {self.line} of the query: {self.problem}"


def line_of(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def parameters_in(tokens: list[Token]) -> list[str]:
    """Their names, each once, in the order of the text."""
    return list(dict.fromkeys(token.name for token in tokens if token.kind is Kind.PARAMETER))


def matching_brackets(tokens: list[Token]) -> dict[int, int]:
    """The index of each opening bracket to that of its closing one. Unmatched ones are absent."""
    partner, unclosed = {}, []
    for index, token in enumerate(tokens):
        if token.tag in _CLOSERS:
            unclosed.append(index)
        elif unclosed and token.tag == _CLOSERS[tokens[unclosed[-1]].tag]:
            partner[unclosed.pop()] = index
    return partner


def quote_name(name: str) -> str:
    """A label, type, property or variable, written so that Cypher can only read it as that name."""
    if name.isascii() and name.isidentifier() and name.upper() not in KEYWORDS:
        return name
    if not name or "\0" in name or "\\u" in name:
        raise QueryError(f"Cypher cannot spell the name {name!r}. Rename it.")
    return "`" + name.replace("`", "``") + "`"
