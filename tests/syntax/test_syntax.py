import random

import pytest

from ontology_tools.errors import QueryError
from ontology_tools.syntax.effects import effects_of
from ontology_tools.syntax.patterns import patterns_of
from ontology_tools.syntax.statements import single_statement, split_statements
from ontology_tools.syntax.tokens import parameters_in, quote_name, tokenize


@pytest.mark.parametrize(
    "query",
    [
        "MATCH (n:Set) RETURN n",
        "MATCH (n:A|Delete&Merge) RETURN n",
        "MATCH (n) RETURN n.delete, n.create AS set ORDER BY set DESC",
        "MATCH (set:Set)-[:CREATE]->(remove) WHERE set.merge = remove.x RETURN set, remove LIMIT 1",
        "RETURN 'CREATE (n)', \"DELETE n\" // SET n.a = 1",
        "RETURN {create: 1, set: 2} /* MERGE (n) */",
        "MATCH (`delete`) RETURN `delete`, $set",
        "MATCH (show:Show)<-[:USE]-(use) RETURN show {.name, use} ORDER BY show.name",
        "MATCH (load:Load) RETURN load.csv",
        "RETURN date.truncate('year', date()), apoc.text.join(['a'], ',')",
        "CALL { MATCH (n:A) RETURN n } RETURN n",
    ],
)
def test_words_that_only_look_like_writes(query):
    assert not any(effects_of(query))


@pytest.mark.parametrize(
    ("query", "effect", "construct"),
    [
        ("create (n)", "writes", "CREATE"),
        ("INSERT (n:X)", "writes", "INSERT"),
        ("MATCH (n) WITH * SET n.a = 1", "destroys", "SET"),
        ("MATCH (n) WHERE n.a IS NOT NULL DETACH DELETE n", "destroys", "DELETE"),
        ("MATCH (n) FOREACH (x IN [1] | REMOVE n.a)", "destroys", "REMOVE"),
        ("MATCH (n) CALL (n) { DELETE n }", "destroys", "DELETE"),
        ("MERGE (n:A) ON CREATE SET n.a = 1", "destroys", "SET"),
        ("CALL apoc.create.node(['A'], {})", "writes", "apoc.create.node"),
        ("LOAD /* */ csv FROM $u AS row RETURN row", "external", "LOAD CSV"),
        ("CALL apoc.load.json($u)", "external", "apoc.load.json"),
        ("RETURN apoc . cypher . `runFirstColumnSingle`($q, {})", "external", "apoc.cypher.runFirstColumnSingle"),
        ("CALL `apoc.load.json`($u)", "external", "apoc.load.json"),
        ("RETURN genai.vector.encode($t, 'x', {})", "external", "genai.vector.encode"),
        ("CALL dbms.listConfig YIELD name RETURN name", "external", "dbms.listConfig"),
        ("USE other MATCH (n) RETURN n", "external", "USE"),
        ("CALL db.index.vector.queryNodes('i', 1, $v) YIELD node RETURN node", "ranked", "db.index.vector.queryNodes"),
        ("CREATE FULLTEXT INDEX i FOR (n:A) ON EACH [n.a]", "schema", "CREATE FULLTEXT INDEX"),
    ],
)
def test_effects(query, effect, construct):
    assert getattr(effects_of(query), effect) == construct


def test_a_variable_called_index_is_no_schema_command():
    assert effects_of("CREATE index = (:A)-[:R]->(:B)").schema is None


@pytest.mark.parametrize(
    "query",
    [r"\u004cOAD CSV FROM $u AS r RETURN r", r"RETURN '\u0027 AS a UNION LOAD CSV //'", r"// \u000a LOAD CSV"],
)
def test_unicode_escapes_cannot_hide_a_clause(query):
    with pytest.raises(QueryError):
        effects_of(query)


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


def test_patterns():
    found = patterns_of("MATCH (a:A {k: $k})<-[r:R|S*1..2]-(b), (c) WHERE size(a.x) > (c.y) RETURN count(b)")
    assert found.labels == {"a": ("A",), "b": (), "c": ()}
    assert [(hop.start.variable, hop.edge.names, hop.end.variable) for hop in found.hops] == [("b", ("R", "S"), "a")]
    assert [(use.variable, use.key) for use in found.properties] == [("a", "k"), ("a", "x"), ("c", "y")]


PIECES = [
    *"()[]{}'\"`$:;,.|*-<>\\\n/",
    "//",
    "/*",
    "*/",
    "MATCH ",
    "SET ",
    "CALL ",
    "a",
    " ",
    "1",
    "é",
    "\0",
    "\\u0027",
]


def test_any_text_gives_tokens_or_our_error():
    chance, readable = random.Random(1), 0
    for _ in range(20_000):
        text = "".join(chance.choices(PIECES, k=chance.randrange(14)))
        try:
            tokens = tokenize(text)
        except QueryError:
            with pytest.raises(QueryError):
                effects_of(text)
            continue
        readable += 1
        assert all(text[token.start : token.end] == token.text for token in tokens)
        effects_of(text), patterns_of(text), split_statements(text)
    assert readable > 2000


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
