"""The grammar of each clause."""

from collections.abc import Callable
from functools import partial

from ontology_tools.syntax.parser.expressions import ExpressionParser
from ontology_tools.syntax.tokens import Kind
from ontology_tools.syntax.tree import Clause, Expr, Item, Query, Sort

_RECOVERIES = ("BREAK", "CONTINUE", "FAIL")


def _option(name: str, *args: Expr) -> Expr:
    return Expr("option", args, name)


def _braces(parser: ExpressionParser) -> Clause:
    return Clause("{ }", [parser.subquery()])


def _finish(parser: ExpressionParser) -> Clause:
    return Clause(parser.expect_any("FINISH"))


def _use(parser: ExpressionParser) -> Clause:
    parser.expect("USE")
    if parser.peek() == "GRAPH" and parser.peek(1) != "." and parser.peek(1) not in CLAUSES:
        parser.advance()
    return Clause("USE", _graph(parser))


def _graph(parser: ExpressionParser) -> list[Expr]:
    """The call that gives it, unless it is simply named."""
    if parser.take("("):
        graph = _graph(parser)
        parser.expect(")")
        return graph
    name = parser.dotted_name()
    return [Expr(f"{name}()", parser.until(")", parser.expression), False)] if parser.take("(") else []


# Reading


def _optional(parser: ExpressionParser) -> Clause:
    parser.expect("OPTIONAL")
    return _call(parser, "OPTIONAL CALL") if parser.peek() == "CALL" else _match(parser, "OPTIONAL MATCH")


def _match(parser: ExpressionParser, kind: str = "MATCH") -> Clause:
    parser.expect("MATCH")
    return matching(parser, kind)


def matching(parser: ExpressionParser, kind: str) -> Clause:
    clause = Clause(kind)
    if parser.peek() in ("REPEATABLE", "DIFFERENT") and parser.peek(1) != "=":
        mode = [parser.name(), parser.expect_any("ELEMENT", "ELEMENTS", "RELATIONSHIP", "RELATIONSHIPS")]
        parser.take("BINDINGS")
        clause.options.append(_option(" ".join(mode).upper()))
    clause.parts = parser.several(parser.pattern)
    while parser.take("USING"):
        _hint(parser)
        clause.options.append(_option("USING"))
    searches_first = _search(parser, clause)
    clause.where = parser.condition()
    if not searches_first:
        _search(parser, clause)
    return clause


def _hint(parser: ExpressionParser) -> None:
    if parser.take_all("JOIN", "ON"):
        parser.several(parser.name)
    elif parser.take("EXPAND"):
        parser.several(lambda: _expansion(parser))
    else:
        parser.take_any(("TEXT", "RANGE", "POINT"))
        is_index = parser.expect_any("INDEX", "SCAN") == "INDEX"
        if parser.peek(1) != ":":
            parser.expect("SEEK")
        parser.name()
        parser.expect(":")
        parser.name()
        if is_index:
            parser.expect("(")
            parser.until(")", parser.name)


def _expansion(parser: ExpressionParser) -> None:
    parser.take_any(("ALL", "INTO"))
    while parser.take_any(("FROM", "TO", "VIA")):
        parser.name()


def _search(parser: ExpressionParser, clause: Clause) -> bool:
    """Adds `SEARCH n IN (VECTOR INDEX i FOR $v WHERE ... LIMIT 5) SCORE AS s`, if that is here."""
    if not parser.take("SEARCH"):
        return False
    args = [Expr("name", (), parser.name())]
    parser.expect("IN", "(")
    parser.expect_any("VECTOR", "FULLTEXT")
    parser.expect("INDEX")
    args.append(parser.parameter() if parser.at(Kind.PARAMETER) else Expr("column", (), parser.name()))
    parser.expect("FOR")
    args.append(parser.expression())
    if parser.take_all("WITH", "ANALYZER"):
        args.append(parser.expression())
    args.append(parser.condition())
    while word := parser.take_any(("SKIP", "OFFSET", "LIMIT")):
        args.append(_option(word, parser.expression()))
    parser.expect(")")
    clause.options.append(_option("SEARCH", *args))
    if parser.take_all("SCORE", "AS"):
        clause.items.append(Item(Expr("column", (), "score"), parser.name()))
    return True


def _unwind(parser: ExpressionParser) -> Clause:
    parser.expect("UNWIND")
    return Clause("UNWIND", items=[_named_value(parser)])


def _for(parser: ExpressionParser) -> Clause:
    parser.expect("FOR")
    return Clause("FOR", items=[_name_then(parser, "IN")])


def _let(parser: ExpressionParser) -> Clause:
    parser.expect("LET")
    return Clause("LET", items=parser.several(lambda: _name_then(parser, "=")))


def _filter(parser: ExpressionParser) -> Clause:
    parser.expect("FILTER")
    parser.take("WHERE")
    return Clause("FILTER", where=parser.expression())


def _load_csv(parser: ExpressionParser) -> Clause:
    parser.expect("LOAD", "CSV")
    parser.take_all("WITH", "HEADERS")
    parser.expect("FROM")
    clause = Clause("LOAD CSV", items=[_named_value(parser)])
    if parser.take("FIELDTERMINATOR"):
        clause.options.append(_option("FIELDTERMINATOR", parser.operand()))
    return clause


def _named_value(parser: ExpressionParser) -> Item:
    expr = parser.expression()
    parser.expect("AS")
    return Item(expr, parser.name())


def _name_then(parser: ExpressionParser, word: str) -> Item:
    name = parser.name()
    parser.expect(word)
    return Item(parser.expression(), name)


# Projecting


def projection(parser: ExpressionParser) -> Clause:
    kind = parser.expect_any("WITH", "RETURN", "YIELD")
    clause = Clause(kind, distinct=parser.set_quantifier() == "DISTINCT", star=parser.take("*"))
    if not clause.star or parser.take(","):
        clause.items = parser.several(lambda: item(parser, kind))
    if parser.take_all("GROUP", "BY"):
        has_keys = not (parser.take_all("(", ")") or (parser.peek(1) != "(" and parser.take("ALL")))
        clause.options.append(_option("GROUP BY", *(parser.several(parser.expression) if has_keys else ())))
    _order_and_page(parser, clause)
    if kind != "RETURN":
        clause.where = parser.condition()
    return clause


def item(parser: ExpressionParser, kind: str) -> Item:
    expr = parser.expression()
    if parser.take("AS"):
        return Item(expr, parser.name())
    if expr.op in ("name", "projection"):
        return Item(expr, (expr.args[0] if expr.args else expr).value)
    written = parser.text[slice(*expr.span)]
    if kind != "RETURN":
        raise parser.fault(f"An expression in {kind} must be named. Write {written} AS name.")
    return Item(expr, written)


def _order_alone(parser: ExpressionParser) -> Clause:
    clause = Clause("ORDER BY" if parser.peek() == "ORDER" else parser.peek())
    _order_and_page(parser, clause)
    return clause


def _order_and_page(parser: ExpressionParser, clause: Clause) -> None:
    if parser.take("ORDER"):
        parser.expect("BY")
        clause.order = parser.several(lambda: _sort(parser))
    if parser.take_any(("SKIP", "OFFSET")):
        clause.skip = parser.expression()
    if parser.take("LIMIT"):
        clause.limit = parser.expression()


def _sort(parser: ExpressionParser) -> Sort:
    expr = parser.expression()
    direction = parser.take_any(("ASC", "ASCENDING", "DESC", "DESCENDING"))
    return Sort(expr, direction.startswith("DESC"))


# Writing


def _create(parser: ExpressionParser) -> Clause:
    return Clause(parser.expect_any("CREATE", "INSERT"), parser.several(parser.pattern))


def _merge(parser: ExpressionParser) -> Clause:
    parser.expect("MERGE")
    clause = Clause("MERGE", [parser.spanned(parser.pattern)])
    while parser.take("ON"):
        actions = clause.on_create if parser.expect_any("CREATE", "MATCH") == "CREATE" else clause.on_match
        actions += _set(parser).parts
    return clause


def _set(parser: ExpressionParser) -> Clause:
    parser.expect("SET")
    assignment = partial(_assignment, parser)
    return Clause("SET", parser.several(lambda: parser.spanned(assignment)))


def _remove(parser: ExpressionParser) -> Clause:
    parser.expect("REMOVE")
    return Clause("REMOVE", parser.several(lambda: _target(parser)))


def _assignment(parser: ExpressionParser) -> Expr:
    target = _target(parser)
    if target.op == "labelling":
        return target
    if parser.take("+="):
        return Expr("update", (target, parser.expression()))
    parser.expect("=")
    return Expr("assign" if target.op in (".", "[]") else "overwrite", (target, parser.expression()))


def _target(parser: ExpressionParser) -> Expr:
    target = parser.operand()
    if parser.take("IS"):
        target = parser.label_test(":", target)
    if target.op == ":" and len(target.value.choices) > 1:
        raise parser.fault("SET and REMOVE take labels, not a choice of them. Write :A:B.")
    return target.renamed("labelling") if target.op == ":" else target


def _delete(parser: ExpressionParser) -> Clause:
    detach = parser.take_any(("DETACH", "NODETACH")) == "DETACH"
    parser.expect("DELETE")
    return Clause("DELETE", parser.several(parser.expression), detach=detach)


def _foreach(parser: ExpressionParser) -> Clause:
    parser.expect("FOREACH", "(")
    each = _name_then(parser, "IN")
    parser.expect("|")
    body = Query([parser.branch()])
    parser.expect(")")
    return Clause("FOREACH", [Expr("subquery", (), body)], [each])


# Calling


def _call(parser: ExpressionParser, kind: str = "CALL") -> Clause:
    parser.expect("CALL")
    clause = Clause(kind)
    if parser.peek() not in ("(", "{"):
        return _procedure(parser, clause)
    if parser.take("("):
        clause.star = parser.take("*")
        clause.options.append(_option("SCOPE", *parser.until(")", lambda: Expr("name", (), parser.name()))))
    clause.parts = [parser.subquery()]
    if parser.take("IN"):
        _in_transactions(parser, clause)
    return clause


def _procedure(parser: ExpressionParser, clause: Clause) -> Clause:
    name = parser.dotted_name()
    args = parser.until(")", parser.expression) if parser.take("(") else ()
    clause.parts = [Expr("procedure", args, name)]
    if parser.take("YIELD") and not parser.take("*"):
        clause.items = parser.several(lambda: _yielded(parser))
        clause.where = parser.condition()
    return clause


def _yielded(parser: ExpressionParser) -> Item:
    column = parser.name()
    return Item(Expr("column", (), column), parser.name() if parser.take("AS") else column)


def _in_transactions(parser: ExpressionParser, clause: Clause) -> None:
    args = [] if parser.peek() in ("TRANSACTIONS", "CONCURRENT") else [parser.expression()]
    parser.take("CONCURRENT")
    parser.expect("TRANSACTIONS")
    while word := parser.take_any(("OF", "DISJOINT", "ON", "REPORT")):
        if word == "OF":
            args.append(parser.expression())
            parser.expect_any("ROW", "ROWS")
        elif word == "DISJOINT":
            parser.expect("BY")
            args += parser.until(")", parser.expression) if parser.expect_any("AUTO", "NONE", "(") == "(" else ()
        elif word == "ON":
            args += _on_error(parser)
        else:
            parser.expect("STATUS", "AS")
            clause.items.append(Item(Expr("column", (), "status"), parser.name()))
    clause.options.append(_option("IN TRANSACTIONS", *args))


def _on_error(parser: ExpressionParser) -> list[Expr]:
    """Gives the time for which it retries, if it says."""
    parser.expect("ERROR")
    if parser.expect_any("RETRY", *_RECOVERIES) != "RETRY":
        return []
    seconds = []
    if parser.take("FOR") or parser.at(Kind.NUMBER) or parser.at(Kind.PARAMETER):
        seconds.append(parser.expression())
        parser.expect_any("SEC", "SECOND", "SECONDS")
    if parser.take("THEN"):
        parser.expect_any(*_RECOVERIES)
    return seconds


CLAUSES: dict[str, Callable[[ExpressionParser], Clause]] = {
    "MATCH": _match,
    "OPTIONAL": _optional,
    "UNWIND": _unwind,
    "FOR": _for,
    "LET": _let,
    "FILTER": _filter,
    "LOAD": _load_csv,
    "USE": _use,
    "CALL": _call,
    "MERGE": _merge,
    "SET": _set,
    "REMOVE": _remove,
    "FOREACH": _foreach,
    "FINISH": _finish,
    "{": _braces,
    **dict.fromkeys(("WITH", "RETURN"), projection),
    **dict.fromkeys(("ORDER", "SKIP", "OFFSET", "LIMIT"), _order_alone),
    **dict.fromkeys(("CREATE", "INSERT"), _create),
    **dict.fromkeys(("DELETE", "DETACH", "NODETACH"), _delete),
}
"""By the word with which a clause starts."""
