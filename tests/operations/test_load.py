from concurrent.futures import ThreadPoolExecutor

import pytest

from ontology_tools import DefinitionError, ToolCallError


def tool(name, *header, query="RETURN 1 AS one"):
    return "".join(f"// {line}\n" for line in (f"tool: {name}", "description: A tool.", *header)) + f"{query};\n"


@pytest.fixture
def library(tmp_path):
    """Writes files into a library's folder (None deletes one), and returns the folder."""

    def write(files, name="lib"):
        for relative, text in files.items():
            path = tmp_path / name / relative
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink() if text is None else path.write_text(text)
        return tmp_path / name

    return write


def changes(report):
    return {outcome: names for outcome, names in report.as_dict().items() if names and outcome != "unchanged"}


def names(view):
    return [each.name for each in view.tools()]


def count(registry, pattern):
    return registry.query(f"MATCH {pattern} RETURN count(*) AS n").rows[0]["n"]


def grant(registry, role, name):
    values = {"role": role, "name": name}
    registry.query("MATCH (t:Tool {name: $name}) CREATE (:Role {name: $role})-[:CAN_USE]->(t)", values)


def test_a_second_load_writes_nothing(registry, library):
    full = tool("a", "parameters: {n: {default: 1.5, minimum: 0}}", "roles: [r]", "timeout: 2", "depends_on: [b, gone]")
    folder = library({"a.cypher": full + tool("b"), "h.yaml": "roles: {boss: r}", "setup/d.cypher": "CREATE (:D)"})
    assert changes(registry.load(folder)) == {"added": ["a", "b"]}
    version = registry._store.data.version()
    assert registry.load(folder, replace=True, prune=True, rerun=True).unchanged == ["a", "b"]
    assert registry._store.data.version() == version
    assert registry.for_caller(["boss"]).run("a").provenance["origin"] == "lib/a.cypher"


def test_an_edit_touches_only_its_own_tools(registry, library):
    registry.load(library({"a.cypher": tool("a", "produces: [X]") + tool("gone"), "sub/b.cypher": tool("b")}))
    registry.query("CREATE (:Tool {name: 'mine', cypher_query: 'RETURN 1'})")
    grant(registry, "guest", "a")
    folder = library({"a.cypher": tool("a", query="RETURN 2 AS two")})
    assert changes(registry.load(folder, dry_run=True)) == {"updated": ["a"], "removed": ["gone"]}
    assert changes(registry.load(folder)) == {"updated": ["a"], "removed": ["gone"]}
    assert (names(registry), registry.tool("a").roles) == (["a", "b", "mine"], ("guest",))
    assert (registry.run("a").rows, count(registry, "(:DataModel)")) == ([{"two": 2}], 0)
    for part in ("sub/b.cypher", "sub"):
        assert registry.load(folder / part).as_dict() == {"added": [], "updated": [], "removed": [], "unchanged": ["b"]}


def test_a_tool_keeps_its_edges_when_renamed_or_moved(registry, library):
    registry.load(library({"a.cypher": tool("old"), "b.cypher": tool("user", "depends_on: [old]")}))
    grant(registry, "guest", "old")
    folder = library({"a.cypher": None, "c.cypher": tool("new", "aliases: [old]")})
    assert changes(registry.load(folder)) == {"updated": ["new"]}
    assert registry.for_caller(["guest"]).run("old").tool == "new"
    assert (names(registry.for_caller()), registry.tool("user").depends_on) == (["user"], ("new",))
    assert ["role guest" in finding.message for finding in registry.check()] == [True]


def test_a_rename_never_opens_a_tool(registry, library):
    registry.load(library({"a.cypher": tool("a"), "b.cypher": tool("b")}))
    grant(registry, "admin", "a")
    registry.query("CREATE (:Role {name: 'admin'})-[:CAN_USE]->(:Tool {name: 'b'})")
    folder = library({"a.cypher": None, "a2.cypher": tool("a2", "aliases: [a]"), "b.cypher": tool("b2", "aliases: b")})
    registry.load(folder / "a2.cypher", folder / "b.cypher")
    assert (names(registry.for_caller()), names(registry.for_caller(["admin"]))) == ([], ["a2", "b2"])


def test_a_moved_tool_keeps_its_hand_edit(registry, library):
    registry.load(library({"a.cypher": tool("a")}))
    registry.query("MATCH (t:Tool) SET t.restricted = true")
    assert changes(registry.load(library({"a.cypher": None, "b.cypher": tool("a")}))) == {"updated": ["a"]}
    assert (registry.tool("a").origin, registry.tool("a").restricted) == ("lib/b.cypher", True)


def test_a_part_of_a_library_finds_its_own_place(open_registry, library):
    registry = open_registry(catalog=":memory:")
    registry.load(library({"t.cypher": tool("top")}), library="named")
    folder = library({"sub/t.cypher": tool("inner")})
    assert changes(registry.load(folder / "sub/t.cypher", library="named")) == {"added": ["inner"]}
    assert changes(registry.load(folder / "sub", library="named", prune=True)) == {}
    shop = library({"admin/t.cypher": tool("of_shop")}, "shop")
    registry.load(shop, library({"t.cypher": tool("of_admin")}, "admin"))
    assert changes(registry.load(shop / "admin/t.cypher")) == {}


def test_deleting_the_last_role_closes_a_tool(registry, library):
    folder = library({"a.cypher": tool("a", "roles: [admin]")})
    registry.load(folder)
    registry.query("MATCH (r:Role) DETACH DELETE r")
    registry.load(folder)
    assert names(registry.for_caller(["admin"])) == []


def test_a_hand_edit_stands_until_it_is_replaced(registry, library):
    folder = library({"a.cypher": tool("a", "max_rows: 5")})
    registry.load(folder)
    registry.query("MATCH (t:Tool) SET t.max_rows = 9")
    assert (changes(registry.load(folder)), registry.tool("a").max_rows) == ({}, 9)
    assert "drifted from lib/a.cypher" in registry.check()[0].message
    for text in (tool("a", "max_rows: 6"), "// No tools."):
        with pytest.raises(DefinitionError, match="--replace"):
            registry.load(library({"a.cypher": text}))
    registry.load(library({"a.cypher": tool("a", "max_rows: 6")}), replace=True)
    assert (registry.tool("a").max_rows, registry.check()) == (6, [])


def test_a_name_held_by_another_needs_replace(registry, library):
    registry.query("CREATE (:Tool {name: 'mine', cypher_query: 'RETURN 0'})")
    registry.load(library({"t.cypher": tool("theirs")}, "other"))
    folder = library({"t.cypher": tool("mine") + tool("theirs") + tool("new")})
    with pytest.raises(DefinitionError, match=r"(?s)t.cypher:1: .*hand-written.*t.cypher:4: .*other/t.cypher"):
        registry.load(folder / "t.cypher")
    assert names(registry) == ["mine", "theirs"]
    assert changes(registry.load(folder, replace=True)) == {"added": ["new"], "updated": ["mine", "theirs"]}


def test_an_emptied_file_removes_nothing_by_itself(registry, library):
    registry.load(library({"a.cypher": tool("a")}))
    folder = library({"a.cypher": "\n"})
    with pytest.raises(DefinitionError, match=r"is empty.*--prune"):
        registry.load(folder)
    assert registry.load(folder, prune=True).removed == ["a"]


def test_prune(registry, library):
    registry.load(library({"a.cypher": tool("a"), "b.cypher": tool("b"), "h.yaml": "classes: {Dog: Animal}"}))
    folder = library({"b.cypher": None, "h.yaml": None})
    assert changes(registry.load(folder)) == {}
    assert changes(registry.load(folder, prune=True)) == {"removed": ["b"]}
    assert count(registry, "(:Class)") == 0
    with pytest.raises(DefinitionError, match="holds no tool files"):
        registry.load(library({"a.cypher": None}), prune=True)


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        (tool("b", query="MATCH (n:N) RETURN m"), "z.cypher:1: Tool 'b'"),
        (tool("a"), "defined at .*a.cypher:1 too"),
        ("MATCH (n) DETACH DELETE n", "move it to setup/"),
    ],
)
def test_one_fault_and_nothing_is_written(registry, library, bad, words):
    with pytest.raises(DefinitionError, match=words):
        registry.load(library({"a.cypher": tool("a"), "z.cypher": bad, "setup/d.cypher": "CREATE (:D)"}))
    assert count(registry, "(n)") == 0


def test_a_script_runs_once(registry, library):
    ddl = "CREATE CONSTRAINT d IF NOT EXISTS FOR (d:D) REQUIRE d.k IS UNIQUE;\n"
    folder = library({"setup/1.cypher": ddl + "CREATE (:D)", "setup/2.cypher": "MATCH (:D) CREATE (:E)"})
    assert registry.load(folder).scripts == ["lib/setup/1.cypher", "lib/setup/2.cypher"]
    assert registry.load(library({"copy.cypher": ddl + "CREATE (:D);"}, "other") / "copy.cypher").scripts == []
    (note,) = registry.load(library({"setup/2.cypher": "CREATE (:E)"})).notes
    assert "--rerun" in note
    assert registry.load(folder, rerun=True).scripts == ["lib/setup/2.cypher"]
    assert (count(registry, "(:D)"), count(registry, "(:E)")) == (1, 2)


def test_a_renamed_script_does_not_run_again_when_edited(registry, library):
    registry.load(library({"setup/a.cypher": "CREATE (:D)"}))
    registry.load(library({"setup/a.cypher": None, "setup/1.cypher": "CREATE (:D)"}))
    report = registry.load(library({"setup/1.cypher": "CREATE (:D); CREATE (:E)"}))
    assert (report.scripts, count(registry, "(:D)")) == ([], 1)


def test_a_script_that_fails_midway(registry, library, graph):
    failing = "CREATE (:D {n: 0});\nMATCH (d:D) CREATE (:E {n: 1 / d.n});"
    on_neo4j = graph.startswith("bolt")
    with pytest.raises(DefinitionError, match="statement 1 .*will stand" if on_neo4j else "Nothing was written"):
        registry.load(library({"a.cypher": tool("a"), "setup/d.cypher": failing}))
    assert (names(registry), count(registry, "(:D)")) == ([], int(on_neo4j))


def test_loads_at_once_write_each_thing_once(graph, open_registry, library):
    folder = library({"a.cypher": tool("a", "roles: [r]"), "setup/d.cypher": "CREATE (:D)"})
    registries = [open_registry(graph) for _ in range(3)]
    with ThreadPoolExecutor() as pool:
        reports = list(pool.map(lambda each: each.load(folder), registries))
    assert sum(len(report.added) for report in reports) == 1
    assert [count(registries[0], f"(:{label})") for label in ("Tool", "Role", "D", "OntologyToolsMigration")] == [1] * 4


def test_the_users_own_nodes_are_left_alone(registry, library):
    registry.query(
        "CREATE (:Role {name: 'admin', film: 'x'}), (:Class {name: 'Dog'})-[:IS_A]->(:Class {name: 'Animal'})"
    )
    (note,) = registry.load(library({"a.cypher": tool("a", "roles: [admin]", "for_class: Animal")})).notes
    assert ":Role" in note and "--catalog" in note
    assert (count(registry, "(:Role)"), count(registry, "(:Class)"), registry.tools_for_class("Dog")) == (2, 2, ["a"])
    registry.remove("a")
    assert (count(registry, "(:Role {film: 'x'})"), count(registry, "(:Role)"), count(registry, "(:Class)")) == (
        1,
        1,
        2,
    )


def test_removing_a_tool_keeps_its_dependants_whole(registry, library):
    folder = library({"a.cypher": tool("a", "depends_on: [b]"), "b.cypher": tool("b", "roles: [r]")})
    registry.load(folder)
    with pytest.raises(ToolCallError, match="Nothing was removed"):
        registry.remove("b", "nope")
    registry.remove("b")
    assert [each.message for each in registry.check()] == ["It depends on 'b', which is missing or faulty."]
    assert changes(registry.load(folder)) == {"added": ["b"]}
    assert (registry.tool("a").depends_on, count(registry, "(:Tool)")) == (("b",), 2)


@pytest.mark.parametrize("place", [":memory:", "catalog"])
def test_a_separate_catalog_leaves_the_data_untouched(graph, open_registry, library, tmp_path, place):
    open_registry(graph).query("CREATE (:Role {name: 'Neo'}), (:Tool {name: 'hammer'})")
    registry = open_registry(graph, catalog=place if place == ":memory:" else tmp_path / place)
    version = registry._store.data.version()
    roles = tool("roles", "roles: [r]", query="MATCH (r:Role) RETURN r.name AS name")
    (note,) = registry.load(library({"a.cypher": roles, "setup/d.cypher": "CREATE (:D)"})).notes
    assert "skipped" in note
    assert registry.run("roles").rows == [{"name": "Neo"}]
    assert registry._store.data.version() == version
