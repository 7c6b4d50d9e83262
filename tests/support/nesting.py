"""Each way to nest: what comes first, what opens a level, the middle, what closes a level, and what comes last."""

from ontology_tools.syntax.effects import effects_of
from ontology_tools.syntax.nesting import NestingError

KINDS = {
    "brackets": ("RETURN ", "(", "1", ")", ""),
    "lists": ("RETURN ", "[", "1", "]", ""),
    "maps": ("RETURN ", "({a: ", "1", "})", ""),
    "projections": ("WITH {} AS m RETURN ", "m {a: ", "1", "}", ""),
    "calls": ("RETURN ", "trim(", "'a'", ")", ""),
    "subscripts": ("WITH [0] AS l RETURN ", "l[", "0", "]", ""),
    "comprehensions": ("RETURN ", "size([x IN [1] WHERE 0 < ", "1", "])", ""),
    "reduce": ("RETURN ", "reduce(t = 0, x IN [1] | ", "1", ")", ""),
    "conditions": ("MATCH (n) WHERE ", "(n.a OR n.b AND ", "n.c", ")", " RETURN n"),
    "negated conditions": ("MATCH (n) WHERE ", "NOT (n.a AND ", "n.c", ")", " RETURN n"),
    "one condition": ("MATCH (n) WHERE ", "(", "n.a", " OR n.b)", " RETURN n"),
    "xor": ("MATCH (n) WHERE ", "n.a XOR ", "n.b", "", " RETURN n"),
    "case": ("RETURN ", "CASE WHEN ", "true", " THEN true END", ""),
    "case subjects": ("RETURN ", "CASE ", "1", " WHEN 1 THEN 1 WHEN 2 THEN 2 END", ""),
    "exists": ("MATCH (n) WHERE ", "EXISTS { MATCH (n) WHERE ", "true", " }", " RETURN n"),
    "pattern comprehensions": ("MATCH (n) RETURN ", "[(n)-->() | ", "1", "]", ""),
    "subqueries": ("", "CALL () { ", "RETURN 1 AS a", " } RETURN a", ""),
    "foreach": ("", "FOREACH (x IN [1] | ", "CREATE ()", ")", ""),
    "paths": ("MATCH ", "(", "(a)-->(b)", ")", " RETURN a"),
    "labels": ("MATCH (n:", "(", "A", ")", ") RETURN n"),
    "negated labels": ("MATCH (n:", "!", "A", "", ") RETURN n"),
    "types": ("RETURN 1 IS :: ", "LIST<", "INTEGER", ">", ""),
    "not": ("RETURN ", "NOT ", "true", "", ""),
    "sums": ("WITH 1 AS x RETURN ", "x + ", "1", "", ""),
    "properties": ("WITH {} AS x RETURN x", "", "", ".a", ""),
}


def nested(kind, depth):
    first, opening, middle, closing, last = KINDS[kind]
    return first + opening * depth + middle + closing * depth + last


def deepest_allowed(kind):
    for depth in range(200):
        try:
            effects_of(nested(kind, depth + 1))
        except NestingError:
            return depth
    raise AssertionError(f"{kind} can be nested without end")
