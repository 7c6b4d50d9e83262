import pytest

from ontology_tools.errors import QueryError
from ontology_tools.syntax.statements import single_statement, split_statements
from ontology_tools.syntax.tokens import parameters_in, quote_name, tokenize


def test_statements_split_only_at_real_semicolons():
    text = "RETURN ';' // ;\n;;\n/* ; */ RETURN `a;b`;"
    assert split_statements(text) == [("RETURN ';'", 1), ("RETURN `a;b`", 3)]
    with pytest.raises(QueryError, match="second statement starts on line 3"):
        single_statement(text)


@pytest.mark.parametrize(
    ("text", "words"), [("RETURN 1,\n'a", "Line 2.*never ends"), ("RETURN \u2018a\u2019", "straight")]
)
def test_unreadable_text_names_the_cause(text, words):
    with pytest.raises(QueryError, match=words):
        tokenize(text)


@pytest.mark.parametrize("name", ["plain", "two words", "a`b", "é", "Set", "1st", "x`) DETACH DELETE (n"])
def test_a_quoted_name_is_read_back_as_itself(neo4j_driver, name):
    assert neo4j_driver.execute_query(f"RETURN 1 AS {quote_name(name)}").keys == [name]


@pytest.mark.parametrize(
    ("text", "pieces"),
    [
        ('s"a{$x}b"', ['s"a{', "$x", '}b"']),
        ("S'{ {k: '}'}.k }{1}'", ["S'{", "{", "k", ":", "'}'", "}", ".", "k", "}{", "1", "}'"]),
        ('s"{s\'{"x"}\'}" y', ['s"{', "s'{", '"x"', "}'", '}"', "y"]),
        (r's"\{x\}"', [r's"\{x\}"']),
        ("CONTAINS'{'", ["CONTAINS", "'{'"]),
    ],
)
def test_a_template_shows_its_expressions(text, pieces):
    assert [token.text for token in tokenize(text)] == pieces


def test_parameters_are_told_from_dynamic_labels():
    tokens = tokenize("MATCH (n:$all($a)&$any ($ b)&$(c)) RETURN $all, $`d e`, '$f', $a")
    assert parameters_in(tokens) == ["a", "b", "all", "d e"]
