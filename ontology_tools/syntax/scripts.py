"""A script as its statements. It may hold cypher-shell's `:begin`, `:commit` and `:param`, as APOC's exports do."""

from collections.abc import Iterator
from typing import NamedTuple

from ontology_tools.errors import QueryError
from ontology_tools.syntax.parser import parse_item
from ontology_tools.syntax.tokens import CypherTextError, Kind, Token, line_of, matching_brackets, scan
from ontology_tools.syntax.tree import Expr

_REMEDIES = {
    "use": "Remove it, and name the database with --database.",
    "source": "Remove it, and name that file in the same load.",
    "rollback": "Remove it, with the statements that it would undo.",
}
_SELF_CONTAINED = ("list", "map", "literal")


class ScriptStatement(NamedTuple):
    text: str
    """Without its `;`, and with the value of each parameter written in."""
    line: int
    block: int | None = None
    """The line of the `:begin` that it stands under. The statements of a block commit together."""


def read_script(text: str) -> list[ScriptStatement]:
    return _Script(text).read()


class _Script:
    def __init__(self, text: str) -> None:
        self._text = text
        self._values: dict[str, str] = {}
        self._block: int | None = None
        self._line = 1

    def read(self) -> list[ScriptStatement]:
        statements, counted_to = [], 0
        for tokens in _pieces(self._text):
            self._line += self._text.count("\n", counted_to, tokens[0].start)
            counted_to = tokens[0].start
            if tokens[0].tag == ":":
                self._command(tokens)
            else:
                statements.append(ScriptStatement(self._filled(tokens), self._line, self._block))
        if self._block:
            raise CypherTextError("This :begin has no :commit, so the file may be cut short. Add one.", self._block)
        return statements

    def _command(self, tokens: list[Token]) -> None:
        name = tokens[1].text.lower() if len(tokens) > 1 else ""
        if name in ("param", "params"):
            self._values |= self._parameters(tokens[2:])
        elif name not in ("begin", "commit"):
            remedy = _REMEDIES.get(name, "Remove it.")
            raise self._fault(f"A script can use :begin, :commit and :param, but not :{name}. {remedy}")
        elif len(tokens) > 2:
            raise self._fault(f":{name} stands on a line of its own. Move what follows it to the next.")
        elif name == "begin" and self._block:
            raise self._fault(f"The :begin on line {self._block} is still open. Put a :commit before this one.")
        elif name == "commit" and not self._block:
            raise self._fault("This :commit has no :begin. Remove it.")
        else:
            self._block = self._line if name == "begin" else None

    def _parameters(self, tokens: list[Token]) -> dict[str, str]:
        """From `{name: value, ...}`, `name => value` or `name: value`."""
        tags = [token.tag for token in tokens]
        if tags[:1] == ["{"] and matching_brackets(tokens).get(0) == len(tokens) - 1:
            source = self._filled(tokens)
            entries = self._value(source)
            return {key: _written(source, value) for key, value in zip(entries.value, entries.args, strict=True)}
        first_of_value = 3 if tags[1:3] == ["=", ">"] else 2 if tags[1:2] == [":"] else len(tokens)
        if first_of_value >= len(tokens) or tokens[0].kind is not Kind.NAME:
            raise self._fault("This :param sets nothing. Write :param name => value, or :param {name: value}.")
        source = self._filled(tokens[first_of_value:])
        return {tokens[0].name: _written(source, self._value(source))}

    def _value(self, source: str) -> Expr:
        try:
            value = parse_item(source).expr
        except QueryError as error:
            raise self._fault(getattr(error, "problem", str(error))) from None
        for part in value.walk():
            # It is worked out anew in each statement, where the clock or a random number would differ.
            if part.op == "subquery" or (part.op.endswith("()") and not part.args):
                raise self._fault("A :param must have a fixed value. Work this one out in the statement that needs it.")
        return value

    def _filled(self, tokens: list[Token]) -> str:
        pieces: list[str] = []
        copied_to = tokens[0].start
        for token in tokens:
            if token.kind is Kind.PARAMETER:
                pieces += self._text[copied_to : token.start], self._value_of(token)
                copied_to = token.end
        return "".join([*pieces, self._text[copied_to : tokens[-1].end]])

    def _value_of(self, parameter: Token) -> str:
        if parameter.name not in self._values:
            remedy = "Give it one with :param or, to make this a tool, start it with `// tool: NAME`."
            line = line_of(self._text, parameter.start)
            raise CypherTextError(f"A script has no value for {parameter.text}. {remedy}", line)
        return self._values[parameter.name]

    def _fault(self, problem: str) -> CypherTextError:
        return CypherTextError(problem, self._line)


def _written(source: str, value: Expr) -> str:
    """So that it can stand wherever a parameter can."""
    start, end = value.span
    return f" {source[start:end]} " if value.op in _SELF_CONTAINED else f"({source[start:end]})"


def _pieces(text: str) -> Iterator[list[Token]]:
    """A statement ends at a `;`. A command also ends with its line, once its brackets are closed."""
    piece: list[Token] = []
    depth = 0
    for token in scan(text):
        is_after_command = (
            bool(piece) and piece[0].tag == ":" and not depth and "\n" in text[piece[-1].end : token.start]
        )
        if piece and (token.tag == ";" or is_after_command):
            yield piece
            piece, depth = [], 0
        if token.tag != ";":
            piece.append(token)
            depth += (token.tag in ("(", "[", "{")) - (token.tag in (")", "]", "}"))
    if piece:
        yield piece
