"""Seeing who gains what before a change lands."""

import copy
import json
import random

import pytest
import yaml

from ontology_tools import DefinitionError, ToolCallError, diff
from tests.operations.graphs import content
from tests.support.firm import DATA, ONTOLOGY, edited, write_ontology
from tests.support.tools import SHOP, cli

TOOLS = f"""{ONTOLOGY}\
  - name: mine
    description: Mine.
    roles: [sales]
    max_rows: 2
    parameters: {{who: {{type: integer, bind: sub}}, n: {{type: integer, maximum: 5}}}}
    cypher_query: RETURN $who AS who, $n AS n
"""


def widened(tmp_path, *changes):
    (tmp_path / "new.yaml").write_text(edited(*changes, text=TOOLS))
    return [f"{name}: {why}" for name, why in diff(write_ontology(tmp_path, TOOLS), tmp_path / "new.yaml").widened]


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        (("    roles: [sales]\n    max", "    max"), "mine: Anyone can now call it."),
        (("name: mine", "name: ours", "    roles: [sales]\n    max", "    max"), "ours: Anyone can now call it."),
        (("{manager: [sales]}", "{manager: [sales], intern: [sales]}"), "mine: The role intern can now call it."),
        ((", bind: sub}, n", "}, n"), "mine: $who is no longer bound to the caller's 'sub'."),
        (("max_rows: 2", "writes: true\n    max_rows: 2"), "mine: It can now write."),
        (("    max_rows: 2\n", ""), "mine: Its `max_rows` rises from 2 to 200."),
        (("builtin: find", "cypher_query: RETURN 1"), "find: It is now Cypher, which does not obey the ontology."),
        (("maximum: 5", "maximum: 6"), "mine: $n can be above 5."),
        ((", address: {hidden: true}", ""), "Employee: Anyone can now see its address."),
        (("[at, freight]", "[at, freight, note]"), "Order: Anyone whom no other rule stops can now see its note."),
        (("except: [manager]", "except: [sales]"), "Customer: The role sales can now see it beyond their scope."),
        (
            ("path: rep.id", "path: rep.boss.id"),
            "Customer: Anyone whom no other rule stops can now see it beyond their scope.",
        ),
    ],
)
def test_each_kind_of_gain_is_named(tmp_path, changes, why):
    assert why in widened(tmp_path, *changes)


@pytest.mark.parametrize(
    "changes",
    [
        ("Mine.", "My own."),
        ("roles: [sales]\n    max_rows: 2", "roles: [manager]\n    max_rows: 1"),
        ("[city, zip, tags, since]", "[city]"),
        ('"*": {}', "hired: {}"),
        ("name: boss", "name: chief"),
        ("  - {name: find,", "  - {name: new, cypher_query: RETURN 1}\n  - {name: find,"),
    ],
)
def test_other_changes_are_no_gain(tmp_path, changes):
    assert widened(tmp_path, *changes) == []


@pytest.mark.parametrize(
    ("rules", "changes", "name"),
    [
        ("  Vip: {parents: [Customer], roles: [manager]}\n", (), "Vip"),
        ("  Serving: {roles: [manager]}\n", ("inverse: customers", "inverse: customers, as: Serving"), "Serving"),
    ],
)
def test_removing_a_closed_class_opens_what_is_reached_without_it(tmp_path, rules, changes, name):
    (tmp_path / "old.yaml").write_text(edited("links:", f"{rules}links:", *changes, text=TOOLS))
    assert name in {each.name for each in diff(tmp_path / "old.yaml", write_ontology(tmp_path, TOOLS)).widened}


ROLES = ["sales", "manager", "intern"]


def mutate(content, chance):
    def roles():
        return chance.sample(ROLES, chance.randint(1, 2))

    def toggle(owner, key, value):
        if owner.pop(key, None) is None or chance.random() < 0.5:
            owner[key] = value

    name = chance.choice(["Employee", "Customer", "Order", "Product", "Line"])
    definition, tool = content["classes"][name], chance.choice(content["tools"])
    if isinstance(definition["properties"], list):
        definition["properties"] = {each: {} for each in definition["properties"]}
    rules = definition["properties"]
    rule = chance.choice(list(rules.values()) or [{}])
    scope = content["classes"][chance.choice(["Customer", "Order"])]
    chance.choice(
        [
            lambda: toggle(tool, "roles", roles()),
            lambda: toggle(definition, "roles", roles()),
            lambda: toggle(content["roles"], chance.choice(ROLES), roles()),
            lambda: toggle(rule, "roles", roles()),
            lambda: toggle(rule, "hidden", True),
            lambda: toggle(rules, chance.choice(["*", *rules]), {}),
            lambda: toggle(scope.get("scope", {}), "except", roles()),
            lambda: scope.pop("scope", None),
            lambda: toggle(content["classes"]["Product"], "parents", [chance.choice(["Employee", "Gadget"])]),
            lambda: toggle(content["classes"]["Product"], "label", chance.choice(["Employee", "Customer"])),
            lambda: toggle(content["tools"][-1]["parameters"]["who"], "bind", chance.choice(["sub", "org"])),
            lambda: toggle(content["tools"][-1]["parameters"]["n"], "maximum", chance.randint(4, 6)),
        ]
    )()


def all_that_can_be_had(registry):
    """By really calling, as each set of roles. The tools are those of the file, and the cells those of the data."""
    had = set()
    for roles in (each for each in ((), *zip(ROLES), ("sales", "intern"))):
        view = registry.for_caller(roles, {"sub": 3, "org": 8})
        had |= {(roles, tool.name) for tool in view.offered()}
        calls = [("mine", {"n": n, **who}) for n in (5, 6) for who in ({}, {"who": 9})]
        for tool, arguments in [*calls, *(("ask", {"from": name}) for name in view.catalog.sight.classes)]:
            try:
                rows = view.run(tool, arguments).rows
            except ToolCallError:
                continue
            had |= {(roles, key, str(value)) for row in rows for key, value in row.items() if value is not None}
    return had


def test_nobody_gains_anything_that_is_not_listed(open_registry, tmp_path):
    chance, registry, gains = random.Random(5), open_registry(), 0
    registry.query(DATA)
    current = yaml.safe_load(TOOLS)
    registry.load(write_ontology(tmp_path, TOOLS))
    before = all_that_can_be_had(registry)
    for step in range(18):
        changed = copy.deepcopy(current if step % 6 else yaml.safe_load(TOOLS))
        mutate(changed, chance)
        try:
            report = registry.load(write_ontology(tmp_path, yaml.safe_dump(changed)))
        except DefinitionError:
            continue
        after = all_that_can_be_had(registry)
        assert report.widened or after <= before, (after - before, report.fields)
        gains += not after <= before
        current, before = changed, after
    assert gains >= 4


def test_no_widen_refuses_and_writes_nothing(registry, tmp_path):
    registry.load(write_ontology(tmp_path, TOOLS), no_widen=True)
    before, folder = content(registry), write_ontology(tmp_path, edited(", bind: sub}, n", "}, n", text=TOOLS))
    assert registry.load(folder, dry_run=True).fields == {"mine": [("parameters.who.bind", "sub", None)]}
    with pytest.raises(DefinitionError, match=r"mine: \$who is no longer bound"):
        registry.load(folder, no_widen=True)
    assert content(registry) == before


def test_check_tries_the_tools_on_the_data_that_the_load_would_bring(registry, tmp_path):
    (tmp_path / "lib/setup").mkdir(parents=True)
    (tmp_path / "lib/setup/data.cypher").write_text("CREATE (:Thing);")
    tool = "// tool: n\n// description: N.\n// tests: [{rows: [{n: %d}]}]\nMATCH (t:Thing) RETURN count(t) AS n"
    (tmp_path / "lib/n.cypher").write_text(tool % 2)
    with pytest.raises(DefinitionError, match=r"n\.cypher:1: Tool 'n': Test 1"):
        registry.load(tmp_path / "lib", check=True)
    assert not content(registry)
    (tmp_path / "lib/n.cypher").write_text(tool % 1)
    assert registry.load(tmp_path / "lib", check=True).added == ["n"]


def test_a_role_that_was_added_in_the_graph_is_drift(registry, tmp_path):
    folder = write_ontology(tmp_path, TOOLS)
    registry.load(folder)
    registry.query("MATCH (t:Tool {name: 'mine'}) CREATE (:Role {name: 'hr'})-[:CAN_USE]->(t)")
    registry.query("MATCH (r:Role {name: 'sales'}) CREATE (:Role {name: 'temp'})-[:IS_A]->(r)")
    assert {each.tool for each in registry.check() if "drifted" in each.message} == {"mine", "temp"}
    assert ("mine", "The roles hr and temp can now call it.") in diff(folder, registry).widened
    assert "also gives it to hr" in registry.load(folder).notes[0]
    registry.load(folder, replace=True)
    assert registry.tool("mine").roles == ("sales",)


def test_a_folder_of_the_same_name_removes_nothing_unasked(open_registry, tmp_path):
    for name in "ab":
        (tmp_path / name / "tools").mkdir(parents=True)
        (tmp_path / name / "tools/all.cypher").write_text(f"// tool: {name}\nRETURN 1")
    registry = open_registry()
    registry.load(tmp_path / "a/tools")
    with pytest.raises(DefinitionError, match="--library"):
        registry.load(tmp_path / "b/tools")
    (tmp_path / "a").rename(tmp_path / "gone")
    assert registry.load(tmp_path / "b/tools").removed == ["a"]


def test_the_command_compares_files_graphs_and_exports(tmp_path):
    cli("load", SHOP, "--graph", "staging", cwd=tmp_path)
    cli("export", "all.jsonl", "--data", "--graph", "staging", cwd=tmp_path)
    assert cli("diff", SHOP, "all.jsonl", cwd=tmp_path).stderr == "They are the same.\n"
    cli("query", "MATCH (t:Tool {name: 'low_stock'}) SET t.max_rows = 999", "--graph", "staging", cwd=tmp_path)
    assert json.loads(cli("diff", SHOP, "staging", "--json", cwd=tmp_path).stdout) == {
        "added": [],
        "removed": [],
        "changed": ["low_stock"],
        "fields": {"low_stock": [{"field": "max_rows", "old": None, "new": 999}]},
        "widened": [{"name": "low_stock", "why": "Its `max_rows` rises from 200 to 999."}],
    }


def test_handlers_come_from_the_operators_module(tmp_path, monkeypatch):
    (tmp_path / "tools.yaml").write_text("tools: [{name: hi, description: Hi., endpoint: greet}]")
    (tmp_path / "mine.py").write_text("HANDLERS = {'greet': lambda values: 'hello'}")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    warnings = cli("check", "--load", "tools.yaml", cwd=tmp_path).stdout
    assert "no handler 'greet'" in warnings and "does not say `writes`" in warnings
    assert cli("run", "hi", "--handlers", "mine:HANDLERS", cwd=tmp_path).stdout == "hello\n"
    assert "PYTHONPATH" in cli("run", "hi", "--handlers", "theirs:HANDLERS", cwd=tmp_path).stderr
