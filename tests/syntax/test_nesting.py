import pytest

from ontology_tools import DefinitionError
from ontology_tools.catalog.parameter_types import infer_parameters
from ontology_tools.catalog.schema import NO_DATA
from ontology_tools.insight.usage import usages_of
from ontology_tools.syntax.effects import effects_of
from ontology_tools.syntax.nesting import NestingError, is_surely_shallow
from ontology_tools.syntax.parser import parse_item
from tests.support.nesting import KINDS, deepest_allowed, nested
from tests.support.tools import define


@pytest.mark.parametrize(
    ("kind", "depth"), [("sums", 120), ("brackets", 60), ("calls", 60), ("conditions", 13), ("subqueries", 10)]
)
def test_the_limit_is_the_one_that_is_stated(kind, depth):
    assert deepest_allowed(kind) == depth
    with pytest.raises(NestingError, match=f"[ ,]{depth} "):
        effects_of(nested(kind, depth + 1))


@pytest.mark.parametrize("kind", KINDS)
def test_all_within_the_limit_is_read_and_all_beyond_it_refused(kind):
    deepest = deepest_allowed(kind)
    assert len(usages_of(nested(kind, deepest))) == 1
    assert list(infer_parameters(f"WITH $x AS p {nested(kind, deepest)}", NO_DATA)) == ["x"]
    assert not is_surely_shallow(nested(kind, deepest + 1).upper())
    for depth in (500, 20_000):
        with pytest.raises(NestingError):
            effects_of(nested(kind, depth))


def test_the_limit_holds_where_there_is_no_statement():
    with pytest.raises(NestingError):
        effects_of("FROBNICATE " + "(" * 500)
    with pytest.raises(NestingError):
        parse_item("1" + " + 1" * 500)


def test_length_is_no_depth():
    assert effects_of("MATCH (n) WHERE " + " OR ".join(["(n.a + 1 = 2)"] * 1000) + " DELETE n").writes


def test_queries_tools_and_scripts_all_meet_it(registry, tmp_path):
    deep = nested("brackets", 500)
    script = tmp_path / "script.cypher"
    script.write_text(f"RETURN 1;\n{deep}")
    with pytest.raises(NestingError):
        registry.query(deep)
    with pytest.raises(DefinitionError, match="nested this deeply"):
        define(registry, {"name": "t", "cypher_query": deep})
    with pytest.raises(DefinitionError, match=r"script.cypher:2.*nested this deeply"):
        registry.load(script)


@pytest.mark.parametrize(("kind", "value"), [("sums", 119), ("calls", "a"), ("case", True), ("not", True)])
def test_the_dialect_may_nest_a_write_further_than_its_author(embedded, kind, value):
    reading, _, expression = nested(kind, deepest_allowed(kind) - 2).partition("RETURN ")
    rows = embedded.query(f"{reading} CREATE (n) SET n.value = {expression} RETURN n.value AS value").rows
    assert rows == [{"value": value}]
