"""The grammar of expressions and patterns."""

import re
from itertools import pairwise

from ontology_tools.backends.embedded.dialect.tree import (
    LOOPS,
    NO_PROPERTIES,
    NULL,
    TRUE,
    Element,
    Expr,
    check_repeatable,
    joined,
    literal,
    refusal,
)
from ontology_tools.errors import QueryError
from ontology_tools.syntax.tokens import CypherTextError, Kind, Token, line_of, matching_brackets

_COMPARISONS = ("=", "<>", "<", ">", "<=", ">=")
_NOT, _COMPARISON, _PREDICATE, _SIGN = 4, 5, 6, 10
_PRECEDENCE = {
    "OR": 1,
    "XOR": 2,
    "AND": 3,
    "+": 7,
    "-": 7,
    "||": 7,
    "*": 8,
    "/": 8,
    "%": 8,
    "^": 9,
    **dict.fromkeys((*_COMPARISONS, "!="), _COMPARISON),
    **dict.fromkeys(("IS", "IN", "=~", "CONTAINS", "STARTS", "ENDS", "::"), _PREDICATE),
}
_CONSTANTS = {"NULL": None, "TRUE": True, "FALSE": False}
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_ESCAPED = dict(zip("tbnrf'\"\\", "\t\b\n\r\f'\"\\", strict=True))
_SHORTEST = "Match p = (a)-[*1..4]-(b) with a bound on the length, then ORDER BY length(p) LIMIT 1."


class ExpressionParser:
    def __init__(self, query: str, tokens: list[Token]) -> None:
        self.query, self.tokens, self.index = query, tokens, 0
        # Which words are keywords is settled here, by where they stand.
        self._words = [token.text.upper() if token.kind is not Kind.STRING else "'" for token in tokens] + [""] * 4
        self._partner = matching_brackets(tokens)
        self._bar_ends_it = False

    def peek(self, ahead: int = 0) -> str:
        return self._words[self.index + ahead]

    def take(self, word: str, then: str = "") -> bool:
        found = self._words[self.index] == word and (not then or self._words[self.index + 1] == then)
        self.index += found * (2 if then else 1)
        return found

    def expect(self, word: str) -> None:
        if not self.take(word):
            raise self.unexpected(f"'{word}'")

    def unexpected(self, wanted: str) -> QueryError:
        start = self.tokens[self.index].start if self.peek() else len(self.query)
        found = repr(self.query[start : start + 30].partition("\n")[0]) if self.peek() else "its end"
        problem = f"Expected {wanted}, but found {found}. Correct the syntax; if it is valid Cypher, it needs Neo4j."
        return CypherTextError(problem, line_of(self.query, start))

    def at_name(self, ahead: int = 0) -> bool:
        return bool(self.peek(ahead)) and self.tokens[self.index + ahead].kind in (Kind.NAME, Kind.KEYWORD)

    def name(self) -> str:
        if not self.at_name():
            raise self.unexpected("a name")
        self.index += 1
        return self.tokens[self.index - 1].name

    def condition(self) -> Expr:
        return self.expression() if self.take("WHERE") else TRUE

    def expression(self, above: int = 0) -> Expr:
        left = self._prefixed()
        while (level := _PRECEDENCE.get(op := self.peek(), 0)) > above:
            if level == _COMPARISON:
                left = self._comparisons(left)
            elif level < _NOT:
                operands = [left]
                while self.take(op):
                    operands.append(self.expression(level))
                left = Expr(op, tuple(operands))
            elif op in ("IS", "::"):
                left = self._null_test(left)
            else:
                self.index += 1
                if op in ("STARTS", "ENDS"):
                    self.expect("WITH")
                    op += " WITH"
                left = Expr("+" if op == "||" else op, (left, self.expression(level)))
        return left

    def _comparisons(self, first: Expr) -> Expr:
        ops, operands = [], [first]
        while (op := self.peek()) in _COMPARISONS:
            self.index += 1
            ops.append(op)
            operands.append(self.expression(_COMPARISON))
        if op == "!=":
            raise QueryError("Cypher has no != operator. Write <>.")
        check_repeatable(sum(operand.size for operand in operands[1:-1]))
        return joined("AND", (Expr(op, pair) for op, pair in zip(ops, pairwise(operands), strict=True)))

    def _null_test(self, operand: Expr) -> Expr:
        op = "IS NOT NULL" if self.take("IS", "NOT") else "IS NULL"
        if not (self.take("NULL") if op == "IS NOT NULL" else self.take("IS", "NULL")):
            raise refusal(
                "a test with IS other than IS NULL and IS NOT NULL", "Write n:Label; a type test needs Neo4j."
            )
        return Expr(op, (operand,))

    def _prefixed(self) -> Expr:
        if self.take("NOT"):
            return Expr("NOT", (self.expression(_NOT),))
        if self.take("-"):
            if self.peek() and self.tokens[self.index].kind is Kind.NUMBER:
                return self._number("-")
            return Expr("negative", (self.expression(_SIGN),))
        return self.expression(_SIGN) if self.take("+") else self.postfix()

    def postfix(self) -> Expr:
        expr = self._atom()
        while True:
            if self.take("."):
                expr = Expr(".", (expr,), self.name())
            elif self.take("["):
                expr = self._subscript(expr)
            elif self.peek() == ":":
                expr = self._label_test(expr)
            else:
                return expr

    def _subscript(self, owner: Expr) -> Expr:
        first = literal(0) if self.peek() == ".." else self.expression()
        if self.take(".."):
            expr = Expr("slice", (owner, first) if self.peek() == "]" else (owner, first, self.expression()))
        elif first.op == "literal" and isinstance(first.value, str):
            expr = Expr(".", (owner,), first.value)
        else:
            expr = Expr("[]", (owner, first))
        self.expect("]")
        return expr

    def _label_test(self, owner: Expr) -> Expr:
        return joined("OR", (Expr(":", (owner,), names) for names in self._labels()))

    def _labels(self) -> list[tuple[str, ...]]:
        """Alternatives, each of labels that must all be there."""
        choices: list[list[str]] = [[]]
        while self.peek() in (":", "&") or (self.peek() == "|" and not self._bar_ends_it):
            if self.take("|"):
                choices.append([])
                self.take(":")
            else:
                self.index += 1
            if self.peek() in ("!", "%", "(") or self.peek().startswith("$"):
                raise refusal("a negated, grouped, wildcard or dynamic label", "Test labels(n) or type(r) in WHERE.")
            choices[-1].append(self.name())
        return [tuple(names) for names in choices]

    def _atom(self) -> Expr:
        word = self.peek()
        if not word:
            raise self.unexpected("a value")
        token = self.tokens[self.index]
        if token.kind is Kind.NUMBER:
            return self._number()
        if token.kind in (Kind.STRING, Kind.PARAMETER) or word in _CONSTANTS:
            self.index += 1
            if token.kind is Kind.PARAMETER:
                return Expr("parameter", (), token.name)
            return literal(_unquoted(token.text) if token.kind is Kind.STRING else _CONSTANTS[word])
        outer, self._bar_ends_it = self._bar_ends_it, False
        expr = self._enclosed(word) if token.kind is Kind.SYMBOL else self._named(word)
        self._bar_ends_it = outer
        return expr

    def _number(self, sign: str = "") -> Expr:
        digits = sign + self.peek().replace("_", "")
        try:
            is_float = "X" not in digits and ("." in digits or "E" in digits)
            value = float(digits) if is_float else int(digits, 0)
        except ValueError:
            raise self.unexpected("a number") from None
        self.index += 1
        return literal(value)

    def _enclosed(self, bracket: str) -> Expr:
        if bracket == "{":
            return self._map()
        if self._chain_at(self.index):
            return Expr("pattern", (self.chain(), TRUE))
        if self.take("("):
            expr = self.expression()
            self.expect(")")
            return expr
        if not self.take("["):
            raise self.unexpected("a value")
        if self.at_name() and self.peek(1) == "IN" and self.peek() not in _CONSTANTS:
            return self._loop("each", "]")
        if self._chain_at(self.index + (2 if self.peek(1) == "=" else 0)):
            chain, self._bar_ends_it = self.chain(), True
            condition = self.condition()
            self.expect("|")
            return Expr("matches", (chain, condition, *self._arguments("]")))
        return Expr("list", self._arguments("]"))

    def _named(self, word: str) -> Expr:
        if word == "CASE":
            return self._case()
        if word in ("EXISTS", "COUNT", "COLLECT") and self.peek(1) == "{":
            return self._subquery(word)
        dots = 0
        while self.peek(dots + 1) == "." and self.at_name(dots + 2):
            dots += 2
        if self.peek(dots + 1) != "(":
            variable = Expr("variable", (), self.name())
            return self._projection(variable) if self.peek() == "{" else variable
        name = "".join(token.name for token in self.tokens[self.index : self.index + dots + 1]).lower()
        self.index += dots + 2
        if name in LOOPS and name != "each":
            return self._loop(name, ")")
        if name == "reduce":
            raise refusal("reduce()", "UNWIND the list and use sum() or collect(); anything else needs Neo4j.")
        if name in ("shortestpath", "allshortestpaths"):
            raise refusal("shortestPath()", _SHORTEST)
        if name == "count" and self.take("*", ")"):
            return Expr("count()", (), False)
        distinct = self.take("DISTINCT")
        return Expr(f"{name}()", self._arguments(")"), distinct)

    def _arguments(self, closer: str) -> tuple[Expr, ...]:
        found: list[Expr] = []
        while not self.take(closer):
            if found and not self.take(","):
                raise self.unexpected(f"',' or '{closer}'")
            found.append(self.expression())
        return tuple(found)

    def _loop(self, op: str, closer: str) -> Expr:
        variable = Expr("variable", (), self.name())
        self.expect("IN")
        self._bar_ends_it = True
        args = [self.expression(), variable, self.condition()]
        if op == "each":
            args.append(self.expression() if self.take("|") else variable)
        self.expect(closer)
        return Expr(op, tuple(args))

    def _case(self) -> Expr:
        """Its arguments are a condition and a value for each WHEN, and then the value for ELSE."""
        self.expect("CASE")
        subject = None if self.peek() == "WHEN" else self.expression()
        tests, values = [], []
        while self.take("WHEN"):
            tests.append([self.expression()])
            while subject and self.take(","):
                tests[-1].append(self.expression())
            self.expect("THEN")
            values.append(self.expression())
        otherwise = self.expression() if self.take("ELSE") else NULL
        self.expect("END" if tests else "WHEN")
        if subject:
            check_repeatable(subject.size * sum(map(len, tests)))
            tests = [[Expr("=", (subject, test)) for test in each] for each in tests]
        pairs = zip((joined("OR", each) for each in tests), values, strict=True)
        return Expr("case", (*(part for pair in pairs for part in pair), otherwise))

    def _map(self) -> Expr:
        self.expect("{")
        entries: dict[str, Expr] = {}
        while not self.take("}"):
            if entries:
                self.expect(",")
            key = self.name()
            self.expect(":")
            entries[key] = self.expression()
        return Expr("map", tuple(entries.values()), tuple(entries))

    def _projection(self, owner: Expr) -> Expr:
        """Its arguments are the owner and a map of the entries. Its value says whether `.*` is among them."""
        self.expect("{")
        entries: dict[str, Expr] = {}
        everything = False
        while not self.take("}"):
            if entries or everything:
                self.expect(",")
            if self.take(".", "*"):
                everything = True
            elif self.take("."):
                key = self.name()
                entries[key] = Expr(".", (owner,), key)
            else:
                key = self.name()
                entries[key] = self.expression() if self.take(":") else Expr("variable", (), key)
        return Expr("projection", (owner, Expr("map", tuple(entries.values()), tuple(entries))), everything)

    def _subquery(self, word: str) -> Expr:
        self.index += 2
        self.take("MATCH")
        if self.peek() == "(" or self.peek(1) == "=":
            args = (self.chain(), self.condition())
            returned = None
            if self.take("RETURN") and self.peek() != "DISTINCT":
                returned = TRUE if self.take("*") else self.expression()
                if self.take("AS"):
                    self.name()
            is_plain = not returned or returned.op in ("variable", "literal", ".")
            if (returned if word == "COLLECT" else is_plain) and self.take("}"):
                return (
                    Expr("matches", (*args, returned)) if returned and word == "COLLECT" else Expr(word.lower(), args)
                )
        raise refusal(
            f"{word} {{ }} around more than one pattern and its WHERE",
            "Use OPTIONAL MATCH and WITH, or chain the patterns.",
        )

    def _chain_at(self, index: int) -> bool:
        if self._words[index] != "(" or index not in self._partner:
            return False
        after = self._partner[index] + 1
        after += self._words[after] == "<"
        if self._words[after] != "-":
            return False
        after = self._partner.get(after + 1, after) + 1 if self._words[after + 1] == "[" else after + 1
        return self._words[after] == "-" and self._words[after + 1] in (">", "(")

    def chain(self) -> Expr:
        """Its arguments are nodes and edges by turns. Each has two: its properties and a condition."""
        path = self.name() if self.peek(1) == "=" else None
        self.index += path is not None
        if "SHORTEST" in self.peek() + self.peek(1):
            raise refusal("shortestPath() or SHORTEST", _SHORTEST)
        elements = [self._node()]
        while self.peek() == "-" or (self.peek() == "<" and self.peek(1) == "-"):
            elements += (self._edge(), self._node())
        if self.peek() == "(":
            raise refusal("a quantified path pattern", "Write a variable-length relationship: -[:TYPE*1..3]->.")
        return Expr("chain", tuple(elements), path)

    def _node(self) -> Expr:
        self.expect("(")
        if self.peek() == "(":
            raise refusal("a quantified path pattern", "Write a variable-length relationship: -[:TYPE*1..3]->.")
        variable, choices = self._variable(), self._labels()
        args = (self._properties(), self.condition())
        self.expect(")")
        if len(choices) == 1:
            return Expr("node", args, Element(variable, choices[0]))
        variable = variable or f"\0{self.index}"
        tests = joined("OR", (Expr(":", (Expr("variable", (), variable),), names) for names in choices))
        return Expr("node", (args[0], joined("AND", (args[1], tests))), Element(variable))

    def _edge(self) -> Expr:
        variable, length, args = "", "", (NO_PROPERTIES, TRUE)
        choices: list[tuple[str, ...]] = []
        leftwards = self.take("<")
        self.expect("-")
        if self.take("["):
            variable, choices = self._variable(), self._labels()
            if any(len(names) > 1 for names in choices):
                raise QueryError("A relationship has one type. Write alternatives as [:A|B].")
            if self.take("*"):
                length = "*"
                while self.peek() == ".." or self.peek().isdecimal():
                    length += self.peek()
                    self.index += 1
            args = (self._properties(), self.condition())
            self.expect("]")
        self.expect("-")
        rightwards = self.take(">")
        if self.peek() in ("{", "+", "*"):
            raise refusal("a quantified relationship", "Write a variable-length one: -[:TYPE*1..3]->.")
        arrow = "" if leftwards == rightwards else "<" if leftwards else ">"
        return Expr("edge", args, Element(variable, tuple(dict.fromkeys(sum(choices, ()))), arrow, length))

    def _variable(self) -> str:
        return self.name() if self.at_name() and self.peek() != "WHERE" else ""

    def _properties(self) -> Expr:
        return self._atom() if self.peek().startswith(("{", "$")) else NO_PROPERTIES


def _unquoted(lexeme: str) -> str:
    if "\\" not in lexeme:
        return lexeme[1:-1]
    value = _ESCAPE.sub(lambda e: chr(int(e[1][1:], 16)) if len(e[1]) > 1 else _ESCAPED.get(e[1], e[0]), lexeme[1:-1])
    return value.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")  # joins \ud83d\ude00
