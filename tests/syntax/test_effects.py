import pytest

from ontology_tools.errors import QueryError
from ontology_tools.syntax.analysis import understand
from ontology_tools.syntax.effects import Effects, effects_of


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
        "MATCH (periodic:Transactions) RETURN periodic.x AS transactions, 'IN TRANSACTIONS' AS search",
        "RETURN uuid.mostSignificantBits(uuid())",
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
        ("CYPHER 5 DROP CONSTRAINT c", "schema", "DROP CONSTRAINT"),
        ("CREATE USER u SET PASSWORD $p", "external", "CREATE USER"),
        ("STOP DATABASE d", "external", "STOP DATABASE"),
        ("WHEN $x THEN CREATE (:A)", "writes", "CREATE"),
        ("MATCH (n) CALL (n) { WHEN n.a THEN SET n.b = 1 }", "destroys", "SET"),
        ("MATCH (n) CALL (n) { WHEN n.a THEN FINISH ELSE DELETE n }", "destroys", "DELETE"),
        ("MATCH (n:A) SEARCH n IN (VECTOR INDEX i FOR $v LIMIT 3) RETURN n", "ranked", "SEARCH"),
        ("RETURN s'{apoc.cypher.runFirstColumnSingle($q, {})}'", "external", "apoc.cypher.runFirstColumnSingle"),
        ("RETURN {a: my.plugin(), a: 1}", "external", "my.plugin"),
        ("MATCH (n) CALL (n) { DELETE n } IN TRANSACTIONS OF 9 ROWS", "commits_in_parts", "IN TRANSACTIONS"),
        ("CALL apoc.periodic.iterate($a, $b, {})", "commits_in_parts", "apoc.periodic.iterate"),
    ],
)
def test_effects(query, effect, construct):
    assert getattr(effects_of(query), effect) == construct


def test_a_variable_called_index_is_no_schema_command():
    assert effects_of("CREATE index = (:A)-[:R]->(:B)").schema is None


@pytest.mark.parametrize(
    "query",
    [
        r"\u004cOAD CSV FROM $u AS r RETURN r",
        r"RETURN '\u0027 AS a UNION LOAD CSV //'",
        r"// \u000a LOAD CSV",
        r"RETURN s'\u007b1}'",
    ],
)
def test_unicode_escapes_cannot_hide_a_clause(query):
    with pytest.raises(QueryError):
        effects_of(query)


@pytest.mark.parametrize(
    ("query", "effects"),
    [
        ("DEFINE PROCEDURE p() { MATCH (n) SET n.a = 1 } RETURN 1", Effects("SET", "SET")),
        ("MATCH (n) WITH n, 1 AS as FROBNICATE as DELETE n", Effects("DELETE", "DELETE")),
        ("FROBNICATE load csv FROM $u AS row", Effects(external="LOAD CSV")),
        ("FROBNICATE apoc.load.json($u)", Effects(external="apoc.load.json")),
        ("MATCH (n) SEARCH n IN (VECTOR INDEX i FROBNICATE) RETURN n", Effects(ranked="SEARCH")),
        ("CALL { FROBNICATE } IN 2 CONCURRENT TRANSACTIONS", Effects(commits_in_parts="IN TRANSACTIONS")),
        ("MATCH (n:Set {create: 1}) FROBNICATE n.delete, remove", Effects()),
    ],
)
def test_what_is_not_understood_is_judged_by_its_words(query, effects):
    assert understand(query) is None
    assert effects_of(query) == effects
