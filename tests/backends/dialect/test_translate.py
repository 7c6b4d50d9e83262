"""What holds for any statement, whichever rules it meets."""

import random
import sys
from contextlib import closing, suppress

import pytest

from ontology_tools.backends import open_backend
from ontology_tools.backends.embedded.dialect import translate
from ontology_tools.backends.values import Temporal
from ontology_tools.errors import QueryError
from ontology_tools.syntax.tokens import tokenize
from tests.backends.dialect.cases import READ_CASES
from tests.backends.dialect.generate import Query
from tests.backends.dialect.write_cases import WRITE_CASES


@pytest.fixture(scope="module")
def embedded():
    with closing(open_backend(":memory:")) as backend:
        yield backend


@pytest.mark.parametrize(
    "statement",
    [
        "CREATE INDEX i IF NOT EXISTS FOR (n:A) ON (n.k)",
        "CREATE CONSTRAINT FOR (n:A) REQUIRE n.k IS UNIQUE",
        "DROP INDEX i",
    ],
)
def test_schema_commands_are_skipped_with_a_note(embedded, statement):
    (note,) = embedded.write(statement).notes
    assert "uniqueness is not enforced here" in note
    assert "`ontology-tools engine neo4j`" in note


@pytest.mark.parametrize(
    "rest",
    [
        "RETURN p.a + p.b + '!'",
        "RETURN toUpper(p.a + p.b)",
        "RETURN p.day + duration('P1M')",
        "SET p.c = p.a + p.b + '!'",
    ],
)
def test_a_check_does_not_take_properties_for_null(embedded, rest):
    embedded.check(f"MATCH (p:P) {rest}", {})


def test_a_check_finds_types_that_no_data_can_mend(embedded):
    with pytest.raises(QueryError, match="cannot run"):
        embedded.check("MATCH (p:P) RETURN toUpper([1])", {})


def test_one_plan_serves_every_call_with_the_same_types():
    query = "MATCH (n {name: $name}) RETURN n LIMIT $most"
    first, second = translate(query, {"name": "a", "most": 1}), translate(query, {"name": "b", "most": 2})
    assert first.plan is second.plan
    assert second.query.endswith("LIMIT 2")
    assert list(second.parameters.values()) == ["b"]


def test_made_up_values_pass_a_check_and_fail_a_call(embedded):
    query, made_up = "RETURN date($day) AS day SKIP $page - 1", {"day": "", "page": 0}
    embedded.check(query, made_up)
    with pytest.raises(QueryError, match="cannot read '' as a date"):
        embedded.run(query, made_up)


def test_text_that_is_written_into_a_query_stays_text(embedded):
    chance = random.Random(0)
    pieces = ["'", '"', "\\", "\\u0027", "\0", "0", "{0}", "$p0", "`", "//", "/*", "\n", "é😀", "'] AS y RETURN 1 //"]
    for _ in range(60):
        value = "".join(chance.choices(pieces, k=4))
        (row,) = embedded.run("RETURN [x IN [1] | $s] AS looped, $l AS mixed", {"s": value, "l": [value, 1]}).rows
        assert row == {"looped": [value], "mixed": [value, 1]}
    with pytest.raises(QueryError, match="cannot read"):
        embedded.run("RETURN $d", {"d": Temporal("date", "2020-01-01') + ('")})


def test_ordered_collect_keeps_its_order_or_is_refused(embedded):
    embedded.write("UNWIND range(1, 20000) AS i CREATE (:Many {k: i * 7919 % 20011})")
    query = "MATCH (n:Many) WITH n ORDER BY n.k RETURN collect(n.k) AS keys"
    if sys.platform == "linux":
        keys = embedded.run(query).rows[0]["keys"]
        assert keys == sorted(i * 7919 % 20011 for i in range(1, 20001))
    with pytest.raises(QueryError, match="more than 8,000 sorted rows"):
        translate(query).check(lambda text, parameters: embedded.run(text, parameters).rows, one_cpu=False)


def test_damaged_queries_give_a_translation_or_our_error():
    chance = random.Random(0)
    samples = [(case.query, case.parameters) for cases in (READ_CASES | WRITE_CASES).values() for case in cases]
    samples += [(query.text, query.parameters) for query in (Query(seed, seed % 2) for seed in range(100))]
    words = [token.text for text, _ in samples for token in tokenize(text)]
    translated = 0
    for text, parameters in chance.choices(samples, k=4000):
        tokens = [token.text for token in tokenize(text)]
        at = chance.randrange(len(tokens))
        tokens[at : at + chance.choice([0, 1, 1, 2, 99])] = chance.choices(words, k=chance.randint(0, 1))
        with suppress(QueryError):
            translated += bool(translate(" ".join(tokens), parameters).query)
    assert translated > 200


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("(", ")"),
        ("round(", ")"),
        ("toString(abs(", "))"),
        ("CASE ", " WHEN 1 THEN 1 WHEN 2 THEN 2 END"),
        ("(0 < ", " < 1)"),
    ],
)
def test_deep_nesting_is_refused_at_once(opening, closing):
    depth = 5000 if opening == "(" else 40
    with pytest.raises(QueryError, match="nested this deeply"):
        translate(f"MATCH (n) RETURN {opening * depth}n.k{closing * depth}")


def steps(query):
    """Function calls, which unlike time are the same on every run."""
    count = 0

    def counting(*_):
        nonlocal count
        count += 1

    sys.setprofile(counting)
    try:
        translate(query)
    finally:
        sys.setprofile(None)
    return count


@pytest.mark.parametrize(
    "line",
    [
        "CREATE (n{0}:A {{k: {0}, day: date('2020-01-01')}})-[:R]->(root)",
        "MERGE (n{0}:A {{k: {0}}}) ON CREATE SET n{0}.name = 'x' MERGE (root)-[:R]->(n{0})",
        "MERGE (n{0}:B {{name: 'x{0}'}}) MERGE (m{0}:A {{k: {0}}}) SET m{0}.name = 'x'",
    ],
)
def test_work_on_a_script_grows_with_its_length(line):
    small, large = (steps("CREATE (root) " + "\n".join(map(line.format, range(size)))) for size in (50, 400))
    assert large < 9 * small


def test_work_on_one_create_grows_with_its_patterns():
    small, large = (steps("CREATE (a) CREATE " + ", ".join(["(a)-[:R]->(a)"] * size)) for size in (50, 800))
    assert large < 17 * small


def test_the_engine_gets_a_scripts_creates_as_one():
    assert translate("CREATE (a) CREATE (b {id: randomUUID()}) CREATE (a)-[:R]->(b)").query.count("CREATE") == 1
