"""cypher-shell's commands in a script."""

import pytest

from ontology_tools.syntax.scripts import read_script
from ontology_tools.syntax.tokens import CypherTextError


def texts(script):
    return [" ".join(statement.text.split()) for statement in read_script(script)]


def test_statements_know_their_line_and_block():
    script = (
        "RETURN 1;\n:begin\nRETURN ';\n:commit';\nMATCH (n\n:A) RETURN n;\n:COMMIT;\n:begin // next\nRETURN 4;\n:commit"
    )
    assert [(line, block) for _, line, block in read_script(script)] == [(1, None), (3, 2), (5, 2), (9, 8)]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (":param a => [1, 2]\nRETURN $a, '$a';\n:param a => 'x';\nRETURN $`a`", ["RETURN [1, 2] , '$a'", "RETURN 'x'"]),
        (":param a: 1 + 2\nRETURN $a * 3", ["RETURN (1 + 2) * 3"]),
        (
            ":params {a: 1,\n `b c`: {d: date('2020-01-01')}}\nCREATE (n $`b c`)",
            ["CREATE (n {d: date('2020-01-01')} )"],
        ),
        (":param a => 1\n:param b => $a + 1\nRETURN $b", ["RETURN (1 + 1)"]),
    ],
)
def test_parameters_are_written_in(script, expected):
    assert texts(script) == expected


@pytest.mark.parametrize(
    ("script", "line", "problem"),
    [
        ("\n:begin\nRETURN 1;", 2, "cut short"),
        (":begin\n:begin\n:commit", 2, "still open"),
        (":commit", 1, "no :begin"),
        (":begin RETURN 1;\n:commit", 1, "line of its own"),
        (":begin\nCREATE ();\n:rollback", 3, "would undo"),
        (":use other", 1, "--database"),
        (":", 1, "Remove it"),
        (":param", 1, "sets nothing"),
        (":param a =>", 1, "sets nothing"),
        ("\n:param a => 1 +", 2, "Expected a value"),
        (":param now => datetime()", 1, "fixed value"),
        ("RETURN\n$a;\n:param a => 1", 2, "no value for $a"),
    ],
)
def test_a_fault_names_its_line(script, line, problem):
    with pytest.raises(CypherTextError) as fault:
        read_script(script)
    assert fault.value.line == line
    assert problem in fault.value.problem
