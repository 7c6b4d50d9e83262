"""The grammar of expressions."""

import math
import re
from abc import abstractmethod

from ontology_tools.syntax.parser.patterns import SHORTEST_PATH, PatternParser
from ontology_tools.syntax.parser.type_names import read_type, take_not_null
from ontology_tools.syntax.tokens import KEYWORDS, Kind
from ontology_tools.syntax.tree import COMPARISONS, NULL, TRUE, Clause, Expr, literal
from ontology_tools.syntax.types import Scalar

_NOT, _COMPARISON, _PREDICATE, _SIGN = 4, 5, 6, 10
_PRECEDENCE = {
    "OR": 1,
    "XOR": 2,
    "AND": 3,
    **dict.fromkeys((*COMPARISONS, "!="), _COMPARISON),
    **dict.fromkeys(("IS", "IN", "=~", "CONTAINS", "STARTS", "ENDS", "::"), _PREDICATE),
    **dict.fromkeys(("+", "-", "||"), 7),
    **dict.fromkeys(("*", "/", "%"), 8),
    "^": 9,
}
_CONSTANTS = {"NULL": None, "TRUE": True, "FALSE": False, "INF": math.inf, "INFINITY": math.inf, "NAN": math.nan}
_NORMAL_FORMS = ("NFC", "NFD", "NFKC", "NFKD")
_WORD_ARGUMENTS = {"normalize": 1, "property_exists": 1, "vector_norm": 1, "vector_distance": 2, "vector": 2}
"""By function: the position of the argument that is a bare word, as in `normalize(s, NFC)`."""
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_ESCAPED = dict(zip("tbnrf'\"\\", "\t\b\n\r\f'\"\\", strict=True))


class ExpressionParser(PatternParser):
    @abstractmethod
    def branch(self) -> list[Clause]: ...

    @abstractmethod
    def subquery(self) -> Expr: ...

    @abstractmethod
    def subquery_or_pattern(self) -> Expr:
        """The braces after EXISTS, COUNT or COLLECT."""

    def expression(self, above: int = 0) -> Expr:
        """It goes on for as long as its operators bind more tightly than `above`."""
        first = self.index
        left = self.operand()
        while _PRECEDENCE.get(self.words[self.index], 0) > above:
            left = self._operation(left)
        left.span = self.span_from(first)
        return left

    def _operation(self, left: Expr) -> Expr:
        op = self.peek()
        level = _PRECEDENCE[op]
        if level == _COMPARISON:
            return self._comparisons(left)
        if op in ("IS", "::"):
            return self._test(left)
        if op in ("AND", "OR", "XOR"):
            operands = [left]
            while self.take(op):
                operands.append(self.expression(level))
            return Expr(op, tuple(operands))
        self.advance()
        if op in ("STARTS", "ENDS"):
            self.expect("WITH")
            op += " WITH"
        return Expr(op, (left, self.expression(level)))

    def _comparisons(self, first: Expr) -> Expr:
        ops, operands = [], [first]
        while op := self.take_any(COMPARISONS):
            ops.append(op)
            operands.append(self.expression(_COMPARISON))
        if self.peek() == "!=":
            raise self.fault("Cypher has no != operator. Write <>.")
        return Expr(ops[0], tuple(operands)) if len(ops) == 1 else Expr("comparisons", tuple(operands), tuple(ops))

    def _test(self, operand: Expr) -> Expr:
        is_negated = self.take("IS") and self.take("NOT")
        if self.take("NULL"):
            return Expr("IS NOT NULL" if is_negated else "IS NULL", (operand,))
        if self.take_any(("::", "TYPED")):
            test = Expr("IS TYPED", (operand, read_type(self)))
        elif self.peek() in (*_NORMAL_FORMS, "NORMALIZED"):
            form = self.take_any(_NORMAL_FORMS)
            self.expect("NORMALIZED")
            test = Expr("IS NORMALIZED", (operand,), form)
        else:
            self.take("LABELED")
            test = self.label_test("IS LABELED", operand)
        return Expr("NOT", (test,)) if is_negated else test

    def label_test(self, op: str, owner: Expr) -> Expr:
        labels, dynamic = self.labels()
        return Expr(op, (owner, *dynamic), labels)

    def operand(self) -> Expr:
        """All that stands between two binary operators."""
        word, kind = self.words[self.index], self.kinds[self.index]
        if word == "NOT" and self.at_keyword("NOT"):
            self.advance()
            return Expr("NOT", (self.expression(_NOT),))
        if kind is Kind.NUMBER or (word == "-" and self.at(Kind.NUMBER, 1)):
            expr = self._number()
        elif word in ("-", "+"):
            self.advance()
            return Expr("negative" if word == "-" else "positive", (self.expression(_SIGN),))
        elif kind is Kind.NAME:
            expr = self._named(word)
        elif kind is Kind.PARAMETER:
            expr = self.parameter()
        elif kind is Kind.STRING:
            expr = self._string()
        elif word == "(" and not self.at_chain(self.index):
            self.advance()
            expr = self.expression()
            self.expect(")")
        else:
            expr = self._enclosed(word)
        return self._with_postfixes(expr)

    def _with_postfixes(self, expr: Expr) -> Expr:
        while sign := self.take_any((".", "[", ":")):
            if sign == ".":
                expr = Expr(".", (expr,), self.name())
            elif sign == "[":
                expr = self._subscript(expr)
            else:
                expr = self.label_test(":", expr)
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

    def _literal(self, value: Scalar, first: int) -> Expr:
        """Takes its last token."""
        self.advance()
        expr = literal(value)
        expr.span = self.span_from(first)
        return expr

    def _number(self) -> Expr:
        first = self.index
        digits = self.take_any(("-",)) + self.peek().replace("_", "")
        is_float = "X" not in digits and ("." in digits or "E" in digits)
        try:
            return self._literal(float(digits) if is_float else int(digits, 0), first)
        except ValueError:
            raise self.unexpected("a number") from None

    def _string(self) -> Expr:
        written = self.tokens[self.index].text
        if written[0] in "'\"":
            if any(escape[1] == "u" for escape in _ESCAPE.finditer(written)):
                raise self.fault(r"In a string, \u takes four hexadecimal digits. For a backslash itself, write \\.")
            return self._literal(_unquoted(written), self.index)
        if written[0] == "}":
            raise self.unexpected("a value")
        inside = []
        while self.advance().text.endswith("{"):
            inside.append(self.expression())
            if not (self.at(Kind.STRING) and self.peek().startswith("}")):
                raise self.unexpected("'}'")
        return Expr("template", tuple(inside))

    def _enclosed(self, bracket: str) -> Expr:
        if bracket == "(":
            return Expr("pattern", (self.chain(), TRUE))
        if bracket == "{":
            return self.map()
        if not self.take("["):
            raise self.unexpected("a value")
        if self.at(Kind.NAME) and self.peek(1) == "IN" and self.peek() not in _CONSTANTS and self._is_comprehension():
            return self._loop("each", "]")
        if self.at_chain(self.index + (2 if self.peek(1) == "=" else 0)) and self._mark_separator():
            args = [self.chain(self.path_name()), self.condition()]
            self.expect("|")
            args.append(self.expression())
            self.expect("]")
            return Expr("matches", tuple(args))
        return Expr("list", self.until("]", self.expression))

    def _is_comprehension(self) -> bool:
        """`[a IN b, c]` is a list. After WHEN, a comma may be that of a CASE."""
        self._mark_separator()
        words = (self.words[index] for index in self.outermost(self.index - 1))
        return next((word for word in words if word in (",", "|", "WHERE", "WHEN")), "") != ","

    def _mark_separator(self) -> bool:
        """In the square brackets that were just opened, the last `|` is not that of `n:A|B`."""
        bars = [index for index in self.outermost(self.index - 1) if self.words[index] == "|"]
        self.separators.update(bars[-1:])
        return bool(bars)

    def map(self) -> Expr:
        self.expect("{")
        return _map(self.until("}", self._entry))

    def _entry(self) -> tuple[str, Expr]:
        key = self.name()
        self.expect(":")
        return key, self.expression()

    def _named(self, word: str) -> Expr:
        following = self.peek(1)
        if word in _CONSTANTS:
            return self._literal(_CONSTANTS[word], self.index)
        if word == "CASE" and self.at_keyword("CASE"):
            return self._case()
        if following == "{" and word in ("EXISTS", "COUNT", "COLLECT") and self.peek(2) not in (".", "}"):
            self.advance()
            return Expr(word, (self.subquery_or_pattern(),))
        if following == "(" and word in SHORTEST_PATH:
            return Expr("pattern", (self.shortest_path(), TRUE))
        if self._at_call():
            return self._call()
        name = self.name()
        return self._projection(name) if following == "{" else Expr("name", (), name)

    def _at_call(self) -> bool:
        ahead = 1
        while self.peek(ahead) == "." and self.at(Kind.NAME, ahead + 1):
            ahead += 2
        return self.peek(ahead) == "("

    def _call(self) -> Expr:
        name = self.dotted_name()
        name = name if "." in name else name.lower()
        self.expect("(")
        if name in ("any", "all", "none", "single"):
            return self._loop(name, ")")
        if name in ("reduce", "allreduce"):
            return self._reduce()
        if name == "count" and self.take_all("*", ")"):
            return Expr("count()", (), False)
        if name == "trim" and any(self.words[index] == "FROM" for index in self.outermost(self.index - 1)):
            return self._trim()
        distinct = self.set_quantifier() == "DISTINCT"
        args: list[Expr] = []
        while not self.take(")"):
            if args and not self.take(","):
                raise self.unexpected("',' or ')'")
            args.append(self._word() if len(args) == _WORD_ARGUMENTS.get(name) else self.expression())
        return Expr(f"{name}()", tuple(args), distinct)

    def set_quantifier(self) -> str:
        """DISTINCT, ALL or nothing. `all` is a function too, and a common name."""
        if self.at_keyword("DISTINCT") or (self.at_keyword("ALL") and self._is_operand_next()):
            return self.advance().text.upper()
        return ""

    def _is_operand_next(self) -> bool:
        return not self.at(Kind.SYMBOL, 1) and self.peek(1) not in _PRECEDENCE and self.peek(1) not in KEYWORDS

    def _word(self) -> Expr:
        self.take("SIGNED")
        word = literal(self.name())
        take_not_null(self)
        return word

    def _trim(self) -> Expr:
        """`trim(LEADING 'x' FROM s)`, or a plain call that reads something named `from`."""
        side = self.advance().text if any(map(self.at_keyword, ("BOTH", "LEADING", "TRAILING"))) else ""
        args = [] if self.at_keyword("FROM") else [self.expression()]
        has_from = self.take("FROM")
        if has_from or side:
            args.append(self.expression())
        self.expect(")")
        return Expr("trim from()" if has_from else "trim()", tuple(args), False)

    def _loop(self, op: str, closer: str) -> Expr:
        name = self.name()
        self.expect("IN")
        args = [self.expression(), Expr("name", (), name), self.condition()]
        if op == "each":
            args.append(self.expression() if self.take("|") else Expr("name", (), name))
        self.expect(closer)
        return Expr(op, tuple(args))

    def _reduce(self) -> Expr:
        """allReduce() has a condition as a second step."""
        total = Expr("name", (), self.name())
        self.expect("=")
        start = self.expression()
        self.expect(",")
        variable = Expr("name", (), self.name())
        self.expect("IN")
        source = self.expression()
        self.expect("|")
        steps = self.several(self.expression)
        self.expect(")")
        return Expr("reduce", (source, variable, start, total, *steps))

    def _case(self) -> Expr:
        self.expect("CASE")
        subject = None if self.peek() == "WHEN" else self.expression()
        args: list[Expr] = []
        while self.take("WHEN"):
            tests = self.several(self._test_of_subject) if subject else [self.expression()]
            self.expect("THEN")
            args += tests[0] if len(tests) == 1 else Expr("OR", tuple(tests)), self.expression()
        otherwise = self.expression() if self.take("ELSE") else NULL
        self.expect("END" if args else "WHEN")
        case = Expr("case", (*args, otherwise))
        return Expr("case of", (subject, case)) if subject else case

    def _test_of_subject(self) -> Expr:
        """A value, or the rest of a comparison: `WHEN > 3`, `WHEN IS NULL`."""
        subject = Expr("subject")
        if _PRECEDENCE.get(self.peek()) in (_COMPARISON, _PREDICATE):
            return self._operation(subject)
        if self.take(":"):
            return self.label_test(":", subject)
        return Expr("=", (subject, self.expression()))

    def _projection(self, owner: str) -> Expr:
        self.expect("{")
        entries = self.until("}", lambda: self._projected_entry(owner))
        named = _map(tuple(filter(None, entries)))
        return Expr("projection", (Expr("name", (), owner), named), None in entries)

    def _projected_entry(self, owner: str) -> tuple[str, Expr] | None:
        """None for `.*`."""
        if self.take_all(".", "*"):
            return None
        if self.take("."):
            key = self.name()
            return key, Expr(".", (Expr("name", (), owner),), key)
        key = self.name()
        return key, self.expression() if self.take(":") else Expr("name", (), key)


def _map(entries: tuple[tuple[str, Expr], ...]) -> Expr:
    return Expr("map", tuple([value for _, value in entries]), tuple([key for key, _ in entries]))


def _unquoted(lexeme: str) -> str:
    if "\\" not in lexeme:
        return lexeme[1:-1]
    value = _ESCAPE.sub(_unescaped, lexeme[1:-1])
    return value.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")  # joins \ud83d\ude00


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, escape[0])
