"""A call of `ask` or `read_cypher` with its literals taken out, which is also the tool that it could become."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ontology_tools.asking.request import split_direction
from ontology_tools.backends.values import type_name
from ontology_tools.catalog.builtins import REQUEST_COUNTS, REQUEST_LISTS
from ontology_tools.catalog.tool import digest_of
from ontology_tools.errors import QueryError
from ontology_tools.language.english import slug
from ontology_tools.syntax.parser import parse, parse_item
from ontology_tools.syntax.statements import single_statement
from ontology_tools.syntax.tokens import KEYWORDS, quote_name, scan
from ontology_tools.syntax.tree import COMPARISONS, Clause, Expr, Part, Span, children

Config = dict[str, Any]
_WITH_A_SETTING = {"round()", "left()", "right()", "substring()", "percentilecont()", "percentiledisc()"}
"""Their later arguments say how to work, and are no part of what was asked."""
_OF_A_RANGE = {">": "min_", ">=": "min_", "<": "max_", "<=": "max_"}
_FLIPPED = {"min_": "max_", "max_": "min_", "": ""}
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def shape_of(builtin: str, values: Mapping[str, Any]) -> Config | None:
    """Under the keys of a tool file. None for a query that we do not understand, as its literals could stay in."""
    shaper = _Shaper(values.get("from", ""))
    try:
        if builtin == "ask":
            return {"builtin": "ask", "request": shaper.request(values), "parameters": shaper.parameters}
        query = single_statement(values["query"])
        return {"cypher_query": shaper.shaped(query, list(parse(query).clauses)), "parameters": shaper.parameters}
    except QueryError:
        return None


def id_of(tool: str, shape: Config) -> str:
    """The same whatever the spacing, the case of keywords and the types of the values."""
    texts = [shape.get("cypher_query", "")]
    for key, value in shape.get("request", {}).items():
        texts += [key, *(value if isinstance(value, list) else [quote_name(value)])]
    return digest_of([tool, *([_unshouted(token.text) for token in scan(text)] for text in texts)])[:8]


def subject_of(parameter: str) -> str:
    """What one of a shape's parameters is compared with: `price`, for `max_price_2`."""
    return re.sub(r"^(min|max)_|_\d+$", "", parameter)


def _unshouted(word: str) -> str:
    return word.lower() if word.upper() in KEYWORDS else word


class _Shaper:
    def __init__(self, root: str) -> None:
        self._root = root
        self.parameters: dict[str, Config] = {}
        self._names: dict[tuple[str, str], str] = {}

    def request(self, values: Mapping[str, Any]) -> Config:
        request: Config = {"from": values["from"]}
        for key in (key for key in REQUEST_LISTS if values.get(key)):
            items = (split_direction(text) if key == "order_by" else (text, False) for text in values[key])
            request[key] = [self.shaped(text, [parse_item(text).expr]) + " DESC" * is_desc for text, is_desc in items]
        for key in (key for key in REQUEST_COUNTS if values.get(key)):
            request[key] = f"${self._parameter(key, key, {'type': 'integer', 'required': False, 'minimum': 0})}"
        return request

    def shaped(self, text: str, parts: list[Part]) -> str:
        """Without its comments, which could hold values too, and on one line."""
        literals = sorted((each for part in parts for each in self._literals(part, "value")), key=lambda each: each[0])
        spans = {start: (end, hint, value) for (start, end), hint, value in literals}
        shaped, done = "", 0
        for token in (token for token in scan(text) if token.start >= done):
            shaped += " " * (token.start > done)
            if token.start in spans:
                done, hint, value = spans[token.start]
                shaped += f"${self._parameter(hint, repr(value), self._declared(value))}"
            else:
                shaped, done = shaped + token.text, token.end
        return shaped.strip()

    def _literals(self, part: Part, hint: str) -> Iterator[tuple[Span, str, Any]]:
        """Each with a name for its parameter. A list of literals is one."""
        if isinstance(part, Clause):
            for inner in children(part):
                yield from self._literals(
                    inner, "limit" if inner is part.limit else "offset" if inner is part.skip else hint
                )
        elif _is_value(part):
            yield part.span, hint, part.value
        elif part.op == "list" and part.args and part.span != (0, 0) and all(map(_is_value, part.args)):
            yield part.span, hint, [each.value for each in part.args]
        elif part.op == "map":
            for key, value in zip(part.value, part.args, strict=True):
                yield from self._literals(value, key)
        elif part.op in (*COMPARISONS, "IN", "CONTAINS", "STARTS WITH", "ENDS WITH"):
            (left, right), bound = part.args, _OF_A_RANGE.get(part.op, "")
            yield from self._literals(left, _FLIPPED[bound] + self._subject(right))
            yield from self._literals(right, bound + self._subject(left))
        else:
            for inner in children(part)[:1] if part.op in _WITH_A_SETTING else children(part):
                yield from self._literals(inner, hint)

    def _subject(self, expr: Expr) -> str:
        if expr.op in ("name", "."):
            return self._root if expr.value == "this" else str(expr.value)
        if expr.op in ("year()", "quarter()", "month()", "weekday()", "count()"):
            return expr.op.removesuffix("()")
        return self._subject(expr.args[0]) if expr.args else "value"

    def _declared(self, value: Any) -> Config:
        if isinstance(value, list):
            kinds = {self._declared(item)["type"] for item in value}
            return {"type": "list"} | ({"items": kinds.pop()} if len(kinds) == 1 else {})
        return {"type": "date" if self._root and _DAY.fullmatch(str(value)) else type_name(value)}

    def _parameter(self, hint: str, value: str, declaration: Config) -> str:
        """The same value in the same role is one parameter, so that a sort can still name a grouped column."""
        if (hint, value) not in self._names:
            stem = slug(hint) or "value"
            stem = f"p_{stem}" if stem[0].isdigit() else stem
            names = (stem if number == 1 else f"{stem}_{number}" for number in range(1, len(self.parameters) + 2))
            name = self._names[hint, value] = next(each for each in names if each not in self.parameters)
            self.parameters[name] = declaration
        return self._names[hint, value]


def _is_value(expr: Expr) -> bool:
    return expr.op == "literal" and expr.span != (0, 0) and type(expr.value) in (str, int, float)
