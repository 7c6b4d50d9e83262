"""Every rule against Neo4j."""

from functools import cache

import pytest

from ontology_tools.backends.embedded import dialect
from ontology_tools.backends.embedded.dialect import rules
from ontology_tools.errors import QueryError
from tests.backends.dialect.cases import GRAPH, READ_CASES
from tests.backends.dialect.comparing import difference, outcome
from tests.backends.dialect.other_cases import OTHER_CASES
from tests.backends.dialect.write_cases import WRITE_CASES

RULE_CASES = READ_CASES | WRITE_CASES


def name_of(rule):
    return getattr(rule, "rewrite", rule).__name__


@pytest.fixture(scope="module")
def fault(engines):
    """What is wrong with the embedded engine's outcome of a case, if anything."""
    engines.load(GRAPH)

    def of(case):
        expected, found = (outcome(each, case.query, case.parameters) for each in (engines.neo4j, engines.embedded))
        assert isinstance(expected, QueryError) != case.is_valid, f"{case.query}: Neo4j gave {expected}"
        if isinstance(found, QueryError):
            if case.is_valid and "`ontology-tools engine neo4j`" not in str(found):
                return f"{case.query}: Neo4j runs it, and this does not name the way there: {found}"
            return None if case.refusal and case.refusal in str(found) else f"{case.query}: {found}"
        if case.refusal:
            return f"{case.query}: not refused"
        differs = difference(engines.neo4j, case.query, case.parameters, expected, found)
        return differs and f"{case.query}: {differs}"

    return of


def test_every_rule_has_cases():
    assert sorted(map(name_of, rules.RULES)) == sorted(RULE_CASES)


@pytest.mark.parametrize("name", RULE_CASES)
def test_rule_gives_neo4js_answer_or_refuses(fault, name):
    assert not list(filter(None, map(fault, RULE_CASES[name])))


@pytest.mark.parametrize("name", RULE_CASES)
def test_rule_is_still_needed(fault, name, monkeypatch):
    monkeypatch.setattr(rules, "RULES", [rule for rule in rules.RULES if name_of(rule) != name])
    monkeypatch.setattr(dialect, "_remembered", cache(dialect._Source))
    assert any(map(fault, RULE_CASES[name]))


@pytest.mark.parametrize("case", OTHER_CASES, ids=lambda case: case.query)
def test_grammar_names_and_failures(fault, case):
    assert not fault(case)
