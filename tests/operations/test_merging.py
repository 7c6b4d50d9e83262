import pytest

from ontology_tools.operations.merging import Difference, merge

WHO, N = {"name": "who", "type": "string"}, {"name": "n", "type": "integer"}
TEST_1, TEST_2 = ({"arguments": {"n": n}, "min_rows": 1} for n in (1, 2))
BASE = {"name": "t", "cypher_query": "RETURN $who, $n", "parameters": [WHO, N], "roles": ["a", "b"], "restricted": True}


def edited(**changes):
    return {key: value for key, value in (BASE | changes).items() if value is not None}


def with_n(**more):
    return {"parameters": [WHO, N | more]}


@pytest.mark.parametrize(
    ("base", "one", "other", "both"),
    [
        (
            {},
            {"parameters": [WHO | {"bind": "sub"}, N], "roles": ["a"], "tests": [TEST_1]},
            {"parameters": [WHO, N | {"description": "N."}], "roles": ["a", "b", "c"]},
            {"parameters": [WHO | {"bind": "sub"}, N | {"description": "N."}], "roles": ["a", "c"], "tests": [TEST_1]},
        ),
        ({}, with_n(minimum=0), with_n(match="City"), with_n(minimum=0, match="City")),
        (
            {"parameters": []},
            {"parameters": [{"name": "n", "bind": "org"}]},
            {"parameters": [{"name": "n", "description": "N."}]},
            {"parameters": [{"name": "n", "bind": "org", "description": "N."}]},
        ),
        (with_n(enum=[1, 2]), with_n(enum=[1, 2, 3]), with_n(enum=[2]), with_n(enum=[2, 3])),
        ({"tests": [TEST_1]}, {}, {"tests": [TEST_1, TEST_2]}, {"tests": [TEST_2]}),
        ({}, {"roles": ["a"]}, {"roles": ["b"]}, {"roles": None}),
        (
            {},
            {"name": "u", "version": "2"},
            {"version": "2", "timeout": 3},
            {"name": "u", "version": "2", "timeout": 3},
        ),
        (
            {"request": {"from": "A", "select": ["x", "y"], "limit": 5}},
            {"request": {"from": "A", "select": ["y", "x"]}},
            {"request": {"from": "B", "select": ["w", "x", "y"], "limit": 5}},
            {"request": {"from": "B", "select": ["w", "y", "x"]}},
        ),
    ],
)
def test_edits_of_different_items_are_both_kept(base, one, other, both):
    for mine, theirs in [(one, other), (other, one)]:
        merged = merge(edited(**base), edited(**mine), edited(**theirs), {})
        assert (merged.config, merged.conflicts) == (edited(**both), [])


@pytest.mark.parametrize(
    ("base", "one", "other", "path"),
    [
        ({}, {"name": "u"}, {"name": "v"}, ("name",)),
        ({}, with_n(default=1), with_n(default=True), ("parameters", "n", "default")),
        ({}, with_n(default=[1]), with_n(default=[2]), ("parameters", "n", "default")),
        ({}, {"parameters": [WHO]}, with_n(bind="org"), ("parameters", "n")),
        (with_n(enum=[1]), {}, with_n(enum=[1, 2]), ("parameters", "n", "enum")),
        ({}, {"roles": None, "restricted": None}, {"roles": ["a", "b", "c"]}, ("roles",)),
        ({}, {"tests": [TEST_1]}, {"tests": [TEST_1 | {"min_rows": 5}]}, ("tests", '[{"n": 1}, {}]')),
        (*({"request": {"order_by": list(keys)}} for keys in ("abc", "bac", "acb")), ("request", "order_by")),
        (*({"request": {"where": [f"x > {n}"]}} for n in range(3)), ("request", "where")),
    ],
)
def test_two_edits_of_one_item_are_a_conflict_that_a_choice_settles(base, one, other, path):
    for mine, theirs in [(one, other), (other, one)]:
        versions = edited(**base), edited(**mine, version="2"), edited(**theirs, timeout=3)
        (conflict,) = merge(*versions, {}).conflicts
        assert conflict.path == path
        for side, chosen in {"mine": mine, "theirs": theirs}.items():
            assert merge(*versions, {conflict.id: side}).config == edited(**chosen, version="2", timeout=3)


def test_each_sides_changes_are_listed_item_by_item():
    base = edited(parameters=[WHO])
    mine = edited(parameters=[WHO, {"name": "n", "description": "N."}], roles=["b", "a"])
    merged = merge(base, mine, edited(parameters=[WHO | {"bind": "sub"}], roles=["a"]), {})
    assert merged.mine == [
        Difference(("parameters", "n", "description"), None, "N."),
        Difference(("roles",), ["a", "b"], ["b", "a"]),
    ]
    assert merged.theirs == [
        Difference(("parameters", "who", "bind"), None, "sub"),
        Difference(("roles",), "b", None, is_entry=True),
    ]
