import pytest

from ontology_tools.errors import QueryError
from ontology_tools.syntax.analysis import is_ordered, understand
from ontology_tools.syntax.parser import parse_item
from ontology_tools.syntax.patterns import patterns_in


def spelt(expr):
    """In prefix form."""
    if not expr.args:
        return str(expr.value) if expr.value is not None else expr.op
    return f"({expr.op} {' '.join(map(spelt, expr.args))})"


@pytest.mark.parametrize(
    ("text", "tree", "name"),
    [
        ("a OR NOT b = c AND d", "(OR a (AND (NOT (= b c)) d))", "a OR NOT b = c AND d"),
        ("1 - 2 - 3 * -x ^ 2 AS n", "(- (- 1 2) (* 3 (^ (negative x) 2)))", "n"),
        ("Sum(lines.price) / 2 AS `half sum`", "(/ (sum() (. lines)) 2)", "half sum"),
        ("a + 1 IN b IS NULL AS n", "(IS NULL (IN (+ a 1) b))", "n"),
        ("1 < a <= 2 AS n", "(comparisons 1 a 2)", "n"),
        ("CASE a WHEN 1 THEN 2 ELSE 3 END AS n", "(case of a (case (= subject 1) 2 3))", "n"),
        (" all ", "all", "all"),
    ],
)
def test_one_expression(text, tree, name):
    item = parse_item(text)
    assert (spelt(item.expr), item.variable) == (tree, name)


@pytest.mark.parametrize("text", ["", "a b", "a AS", "a, b", "1 RETURN 2", "a; b", "(a"])
def test_more_or_less_than_one_expression(text):
    with pytest.raises(QueryError, match="Expected"):
        parse_item(text)


def test_patterns():
    query = understand("MATCH (a:A {k: $k})<-[r:R|S*1..2]-(b), (c) WHERE size(a.x) > (c.y) RETURN count(b)")
    found = patterns_in(query.clauses)
    assert {variable.name: labels for variable, labels in found.labels.items()} == {"a": ("A",), "b": (), "c": ()}
    hops = [(hop.start.variable.name, hop.edge.names, hop.end.variable.name) for hop in found.hops]
    assert hops == [("b", ("R", "S"), "a")]
    assert [(use.variable.name, use.key) for use in found.properties] == [("a", "k"), ("a", "x"), ("c", "y")]


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("MATCH (n:A) WITH n AS m MATCH (m:B) RETURN m", [("A", "B")]),
        ("MATCH (n:A) WITH 1 AS one MATCH (n:B) RETURN n", [("A",), ("B",)]),
        ("MATCH (n:A) RETURN n UNION MATCH (n:B) RETURN n", [("A",), ("B",)]),
        ("MATCH (n:A) CALL { MATCH (n:B) RETURN 1 AS one } RETURN n", [("A",), ("B",)]),
        ("MATCH (n:A) CALL (n) { MATCH (n:B) RETURN 1 AS one } RETURN n", [("A", "B")]),
    ],
)
def test_one_variable_for_each_binding(text, labels):
    assert list(patterns_in(understand(text).clauses).labels.values()) == labels


@pytest.mark.parametrize(
    ("text", "ordered"),
    [
        ("UNWIND [1] AS i RETURN i ORDER BY i", True),
        ("UNWIND [1] AS i WITH i ORDER BY i RETURN i", False),
        ("RETURN COLLECT { UNWIND [1] AS i RETURN i ORDER BY i }", False),
        ("RETURN 1 AS i NEXT { RETURN i ORDER BY i }", True),
        ("WHEN true THEN RETURN 1 AS i ELSE RETURN 2 AS i ORDER BY i", False),
    ],
)
def test_whether_the_rows_are_ordered(text, ordered):
    assert is_ordered(text) is ordered
