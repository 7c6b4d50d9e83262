"""What holds for any text at all, and for statements with a token too many or too few."""

import random

import pytest

from ontology_tools.catalog.parameter_types import infer_parameters
from ontology_tools.catalog.schema import NO_DATA
from ontology_tools.errors import QueryError
from ontology_tools.insight.usage import usages_of
from ontology_tools.store.reach import labels_reached
from ontology_tools.syntax import effects
from ontology_tools.syntax.analysis import understand
from ontology_tools.syntax.effects import effects_of
from ontology_tools.syntax.patterns import patterns_in
from ontology_tools.syntax.statements import split_statements
from ontology_tools.syntax.tokens import parameters_in, tokenize
from ontology_tools.syntax.tree import WRITES, Expr, everything_in
from tests.support.statements import CYPHER_5, CYPHER_25

PIECES = [*"()[]{}'\"`$:;,.|*-<>\\\n/a 1é\0~", "//", "/*", "*/", "s'", "\\u0027", "MATCH ", "SET ", "CALL ", "RETURN "]


def jumbles():
    chance = random.Random(1)
    return ["".join(chance.choices(PIECES, k=chance.randrange(14))) for _ in range(20_000)]


def damaged_statements():
    chance = random.Random(2)
    statements = [[token.text for token in tokenize(text)] for text in (*CYPHER_5, *CYPHER_25)]
    words = [word for statement in statements for word in statement if "{" not in word[1:] and "}" not in word[:-1]]
    for statement in chance.choices(statements, k=6000):
        at = chance.randrange(len(statement))
        inserted = chance.choices(words, k=chance.randint(0, 1))
        yield " ".join([*statement[:at], *inserted, *statement[at + chance.randint(0, 2) :]])


def readable(texts):
    found = []
    for text in texts:
        try:
            found.append((text, tokenize(text)))
        except QueryError:
            with pytest.raises(QueryError):
                effects_of(text)
    assert len(found) > 2000
    return found


def test_tokens_and_statements_spell_the_text():
    for text, tokens in readable(jumbles()):
        assert all(text[token.start : token.end] == token.text for token in tokens)
        statements = split_statements(text)
        again = [token.text for statement in statements for token in tokenize(statement.text)]
        assert again == [token.text for token in tokens if token.text != ";"], text
        assert all(each.text.partition("\n")[0] in text.split("\n")[each.line - 1] for each in statements)


@pytest.mark.parametrize("texts", [jumbles, damaged_statements])
def test_the_quick_way_to_effects_agrees_with_the_slow(texts, monkeypatch):
    quick = {text: effects_of(text) for text, _ in readable(texts())}
    assert sum(map(effects._is_plain_read, quick)) > 500
    monkeypatch.setattr(effects, "_is_plain_read", lambda _: False)
    assert quick == {text: effects_of.__wrapped__(text) for text in quick}


def test_not_understanding_hides_no_effect(monkeypatch):
    understood = {text: effects_of(text) for text, _ in readable(damaged_statements()) if understand(text)}
    assert sum(bool(each.writes) for each in understood.values()) > 30
    monkeypatch.setattr(effects, "understand", lambda _: None)
    for text, known in understood.items():
        guessed = effects_of.__wrapped__(text)
        if not any(clause.kind == "COMMAND" for clause in understand(text).clauses):
            assert all(guess for guess, fact in zip(guessed, known, strict=True) if fact), text


def test_a_tree_holds_all_of_its_text_and_no_tree_proves_nothing():
    understood = 0
    for text, tokens in readable(damaged_statements()):
        assert list(infer_parameters(text, NO_DATA)) == parameters_in(tokens)
        query = understand(text)
        if query is None:
            assert (labels_reached(text), usages_of(text)) == (None, [])
            assert effects_of(text).writes or not any(token.tag in WRITES for token in tokens)
            continue
        understood += 1
        exprs = [part for part in everything_in(query.clauses) if isinstance(part, Expr)]
        assert {expr.value for expr in exprs if expr.op == "parameter"} == set(parameters_in(tokens)), text
        assert not any(expr.op == "name" for expr in exprs), text
        patterns = patterns_in(query.clauses)
        assert {end.variable for hop in patterns.hops for end in (hop.start, hop.end)} <= patterns.labels.keys()
        assert all(value.variable in usage.patterns.labels for usage in usages_of(text) for value in usage.returned)
    assert understood > 500
