"""The Cypher that the engine lacks. Only what is listed as known passes, so nothing reaches the engine unseen."""

import math

from ontology_tools.backends.embedded.dialect.building import NEEDS_NEO4J, refusal
from ontology_tools.errors import QueryError
from ontology_tools.syntax.tree import COMPARISONS, LOOPS, MATCHES, Clause, Expr, Query, everything_in

_KNOWN_CLAUSES = MATCHES | {"WITH", "UNWIND", "RETURN", "CREATE", "MERGE", "SET", "REMOVE", "DELETE"}
_KNOWN_FORMS = (
    COMPARISONS
    | LOOPS
    | {"AND", "OR", "XOR", "NOT", "IN", "=~", "CONTAINS", "STARTS WITH", "ENDS WITH", "IS NULL", "IS NOT NULL"}
    | {"+", "-", "*", "/", "%", "^", "||", "negative", "positive", "comparisons", "case", "case of", "subject"}
    | {"literal", "parameter", "name", ".", "[]", "slice", "list", "map", "projection", ":"}
    | {"pattern", "matches", "subquery", "EXISTS", "COUNT", "COLLECT", "chain", "node", "edge"}
    | {"assign", "overwrite", "update", "labelling"}
)
_SHORTEST = "Match p = (a)-[*1..4]-(b) with a bound on the length, then ORDER BY length(p) LIMIT 1."
_CALL = ("CALL, whether of a procedure or a subquery", "Write a subquery with WITH; a procedure needs Neo4j.")
_TEST = ("a test with IS other than IS NULL and IS NOT NULL", "Write n:Label; a type test needs Neo4j.")
# By clause, option or op: what to call it, and what to do instead.
_REFUSALS = {
    **dict.fromkeys(("CALL", "OPTIONAL CALL"), _CALL),
    "FOREACH": ("FOREACH", "Use UNWIND."),
    "LOAD CSV": ("LOAD CSV", "Use the import command, or pass the rows as a parameter to UNWIND."),
    "USING": ("a USING hint", "Leave it out."),
    "INSERT": ("INSERT", "Use CREATE."),
    "FILTER": ("FILTER", "Use WITH * WHERE."),
    "LET": ("LET", "Use WITH *."),
    "FOR": ("FOR", "Use UNWIND."),
    "GROUP BY": ("GROUP BY", "Leave it out, and make each key a column."),
    "{ }": ("a query in braces", NEEDS_NEO4J),
    **{
        word: (f"{word} as a clause of its own", "Put WITH * before it.")
        for word in ("ORDER BY", "SKIP", "OFFSET", "LIMIT")
    },
    **dict.fromkeys(("IS LABELED", "IS TYPED", "IS NORMALIZED"), _TEST),
    "reduce": ("reduce()", "UNWIND the list and use sum() or collect(); anything else needs Neo4j."),
    "selection": ("shortestPath() or SHORTEST", _SHORTEST),
    "group": ("a quantified path pattern", "Write a variable-length relationship: -[:TYPE*1..3]->."),
    "template": ("a string template", "Join the parts with + and toString()."),
}


def refuse_what_is_lacking(query: Query) -> None:
    if query.prefixes:
        raise refusal(query.prefixes[0])
    if query.joiner in ("NEXT", "WHEN"):
        raise refusal(query.joiner)
    for part in everything_in(query.clauses):
        if isinstance(part, Clause):
            _check_clause(part)
        else:
            _check_form(part)
    for *_, last in query.branches:
        if last.kind in (*MATCHES, "WITH", "UNWIND"):
            raise QueryError(f"A query cannot end with {last.kind}. Add a RETURN.")


def _lacking(name: str) -> QueryError:
    return refusal(*_REFUSALS.get(name, (name, NEEDS_NEO4J)))


def _check_clause(clause: Clause) -> None:
    if clause.kind == "COMMAND":
        raise refusal(clause.parts[0].value)
    if clause.kind not in _KNOWN_CLAUSES:
        raise _lacking(clause.kind)
    if clause.options:
        raise _lacking(clause.options[0].value)
    for part in clause.parts if clause.kind == "REMOVE" else ():
        _check_target(part)


def _check_form(expr: Expr) -> None:
    match expr.op:
        case "node" | "edge":
            _check_element(expr)
        case ":" | "labelling" if expr.value.open_ended:
            raise _open_ended_label()
        case "assign":
            _check_target(expr.args[0])
        case "EXISTS" | "COUNT" | "COLLECT" if not _is_one_pattern(expr):
            construct = f"{expr.op} {{ }} around more than one pattern and its WHERE"
            raise refusal(construct, "Use OPTIONAL MATCH and WITH, or chain the patterns.")
        case "pattern" if expr.args[0].op == "selection":
            raise refusal("shortestPath()", _SHORTEST)
        case "selection" if "SHORTEST" not in expr.value:
            raise refusal("a path selector or mode, such as ANY SHORTEST", _SHORTEST)
        case "literal" if isinstance(expr.value, float) and not math.isfinite(expr.value):
            raise refusal("Infinity or NaN as a literal")
        case "trim from()":
            raise refusal("trim() with FROM", "Use trim(), ltrim() or rtrim() of the string alone.")
        case op if op not in _KNOWN_FORMS and not op.endswith("()"):
            raise _lacking(op)


def _check_element(expr: Expr) -> None:
    element = expr.value
    if element.labels.open_ended:
        raise _open_ended_label()
    if expr.op == "edge" and any(len(names) > 1 for names in element.labels.choices):
        raise QueryError("A relationship has one type. Write alternatives as [:A|B].")
    if element.length.startswith("{"):
        raise refusal("a quantified relationship", "Write a variable-length one: -[:TYPE*1..3]->.")


def _open_ended_label() -> QueryError:
    return refusal("a negated, grouped, wildcard or dynamic label", "Test labels(n) or type(r) in WHERE.")


def _check_target(target: Expr) -> None:
    if target.op == "[]":
        raise refusal("a write to a property whose name is computed", "Use SET n += $map.")


def _is_one_pattern(search: Expr) -> bool:
    """Whether its subquery is one MATCH of one pattern, and at most a RETURN that changes nothing of the rows."""
    first, *rest = search.args[0].value.clauses
    if first.kind != "MATCH" or len(first.parts) > 1 or len(rest) > 1:
        return False
    if not rest:
        return search.op != "COLLECT"
    (last,) = rest
    if last.kind != "RETURN" or last.distinct or last.order or last.skip or last.limit:
        return False
    if search.args[0].value.joiner or len(last.items) + last.star > 1:
        return False
    if search.op == "COLLECT":
        return not last.star
    return last.star or last.items[0].expr.op in ("name", "literal", ".")
