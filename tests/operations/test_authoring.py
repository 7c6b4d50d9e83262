from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from ontology_tools.catalog.config import Fault
from ontology_tools.errors import DefinitionError, ToolCallError
from ontology_tools.operations.authoring import EditConflict, Start
from ontology_tools.store import CatalogStore
from tests.support.tools import define

BY_YEAR = {
    "name": "by_year",
    "description": "Films since a year.",
    "cypher_query": "MATCH (m:Movie) WHERE m.released >= $year RETURN m.title AS title",
}
RENAME = {"name": "retitle", "writes": True, "cypher_query": "MATCH (m:Movie) SET m.title = 'X' RETURN m.title AS t"}


@pytest.fixture
def registry(graph, open_registry):
    registry = open_registry(graph, allow_writes=True)
    registry.query("CREATE (:Movie {title: 'Heat', released: 1995})")
    return registry


def save(registry, config, start=None, **arguments):
    registry.authoring.save(registry.authoring.drafted(config), start, arguments)


def begin(registry, name):
    opened = registry.authoring.open(name)
    return opened.config, Start(name, opened.revision)


def test_a_draft_is_typed_from_the_data_checked_and_tried_before_it_is_saved(registry):
    assert [(each.name, each.type) for each in registry.authoring.drafted(BY_YEAR).parameters] == [("year", "integer")]
    misspelt = BY_YEAR | {"cypher_query": "MATCH (m:Movi) RETURN m.title AS title", "depends_on": ["gone"]}
    said = " ".join(finding.message for finding in registry.authoring.review(registry.authoring.drafted(misspelt)))
    assert "Did you mean 'Movie'?" in said and "'gone', which is missing" in said

    with pytest.raises(Fault) as fault:
        save(registry, BY_YEAR | {"parameters": [{"name": "year", "type": "intger"}]})
    assert fault.value.path == ("parameters", 0, "type")
    with pytest.raises(DefinitionError):
        save(registry, BY_YEAR | {"cypher_query": "MATCH (m:Movie RETURN m"})
    with pytest.raises(DefinitionError, match="Test 1"):
        save(registry, BY_YEAR | {"tests": [{"arguments": {"year": 2000}, "min_rows": 1}]}, year=1990)
    with pytest.raises(DefinitionError, match=r"trial first.*'year' is required"):
        save(registry, BY_YEAR)
    assert registry.tools() == []

    announced = []
    registry.host.subscribe(lambda: announced.append(True))
    save(registry, BY_YEAR, year=1990)
    assert announced == [True]
    assert registry.run("by_year", {"year": 1990}).rows == [{"title": "Heat"}]
    with pytest.raises(DefinitionError, match="exists already"):
        save(registry, BY_YEAR, year=1990)


def test_trying_or_saving_a_write_leaves_the_data_alone(registry):
    assert registry.authoring.rehearse(registry.authoring.drafted(RENAME), {}, {})[1].rows == [{"t": "X"}]
    save(registry, RENAME)
    assert registry.query("MATCH (m:Movie) RETURN m.title AS t").rows == [{"t": "Heat"}]


def test_what_the_host_forbids_or_cannot_undo_is_saved_untried(open_registry):
    calls = []
    registry = open_registry(handlers={"mail": calls.append})
    for config, why in [(RENAME, "--allow-writes"), ({"name": "mail", "endpoint": "mail"}, "cannot be rolled back")]:
        with pytest.raises(ToolCallError, match=why):
            registry.authoring.rehearse(registry.authoring.drafted(config), {}, {})
        save(registry, config)
    assert ([tool.name for tool in registry.tools()], calls) == (["mail", "retitle"], [])


def test_of_two_edits_from_one_start_exactly_one_is_saved(registry, graph, open_registry, monkeypatch):
    save(registry, BY_YEAR, year=1990)
    other = open_registry(graph)
    config, start = begin(registry, "by_year")
    both_ready, editing = Barrier(2, timeout=60), CatalogStore.editing

    def editing_together(store):
        both_ready.wait()
        return editing(store)

    def edit(editor, description):
        try:
            save(editor, config | {"description": description}, start)
        except EditConflict:
            return None
        return description

    with ThreadPoolExecutor() as pool, monkeypatch.context() as patch:
        patch.setattr(CatalogStore, "editing", editing_together)
        (winner,) = filter(None, pool.map(edit, [registry, other], ["Mine.", "Theirs."]))
    registry.refresh()
    assert registry.tool("by_year").description == winner

    with pytest.raises(EditConflict, match="has changed"):
        registry.authoring.delete(start)
    _, start = begin(registry, "by_year")
    registry.authoring.delete(start)
    assert registry.tools() == []
    with pytest.raises(EditConflict, match="removed or renamed"):
        save(registry, config, start, year=1990)


def test_a_save_keeps_all_that_the_edit_did_not_touch(registry):
    registry.query(
        """CREATE (t:Tool {name: 'old', description: 'Old.', cypher_query: 'RETURN $n AS n', owner: 'ana',
                           version: '3', domain: 'films', tests: '[{"arguments": {"n": 1}, "min_rows": 1}]'}),
        (t)-[:HAS_PARAMETER]->(:Parameter {name: 'n', type: 'integer', unit: 'cm'}),
        (:Role {name: 'staff'})-[:CAN_USE {granted_by: 'ben'}]->(t),
        (t)-[:CAN_DO {weight: 2}]->(:Capability {name: 'echo'}),
        (t)-[:PRODUCES {ot_derived: true, ot_owned: true}]->(:DataModel {name: 'Number'}),
        (t)-[:DOCUMENTED_IN]->(:Page {name: 'wiki'}),
        (:Tool {name: 'user', description: 'Uses it.', cypher_query: 'RETURN 1 AS one'})-[:DEPENDS_ON]->(t)"""
    )
    before = registry.tool("old").as_config()
    config, start = begin(registry, "old")
    assert "produces" not in config
    config["parameters"][0]["description"] = "A length."
    save(registry, config | {"name": "new", "capabilities": ["echo", "measure"]}, start)

    assert registry.tool("new").as_config() == before | {
        "name": "new",
        "capabilities": ["echo", "measure"],
        "parameters": {"n": {"type": "integer", "description": "A length."}},
        "restricted": True,
    }
    assert [edge.target for edge in registry.tool("new").derived] == ["Number"]
    assert registry.tool("user").depends_on == ("new",)
    kept = registry.query(
        """MATCH (:Role)-[g:CAN_USE]->(t:Tool)-[c:CAN_DO]->(:Capability {name: 'echo'})
        MATCH (t)-[:DOCUMENTED_IN]->(page:Page) MATCH (p:Parameter)
        RETURN t.owner AS owner, g.granted_by AS granter, c.weight AS weight, page.name AS page, p.unit AS unit"""
    )
    assert kept.rows == [{"owner": "ana", "granter": "ben", "weight": 2, "page": "wiki", "unit": "cm"}]

    config, start = begin(registry, "new")
    save(registry, config | {"cypher_query": "RETURN $n + 1 AS n"}, start, n=1)
    assert registry.tool("new").derived == ()


def test_a_role_is_taken_away_wherever_it_was_granted(registry):
    registry.query(
        """CREATE (:Tool {name: 't', description: 'T.', cypher_query: 'RETURN 1 AS one', roles: 'a'}),
        (:Role {name: 'b'})-[:CAN_USE]->(:Tool {name: 't'})"""
    )
    config, start = begin(registry, "t")
    assert sorted(config["roles"]) == ["a", "b"]
    save(registry, config | {"roles": ["c"]}, start)
    assert registry.tool("t").roles == ("c",)


def test_a_faulty_tool_is_mended_and_stays_closed(registry):
    registry.query(
        """CREATE (t:Tool {name: 'bad name', description: 'T.', cypher_query: 'RETURN $who AS who', role: 'staff'}),
        (t)-[:HAS_PARAMETER]->(:Parameter {name: 'who', type: 'strng', binds: 'sub'}),
        (:Tool {description: 'Nameless.', cypher_query: 'RETURN 3 AS n'})"""
    )
    config, start = begin(registry, "bad name")
    assert config["parameters"] == [{"name": "who", "type": "strng", "bind": "sub"}]
    config["parameters"][0]["type"] = "string"
    registry.authoring.save(registry.authoring.drafted(config | {"name": "whoami"}), start, {}, {"sub": "u1"})
    config, start = begin(registry, "(unnamed)")
    save(registry, config | {"name": "three"}, start)

    assert registry.catalog.findings == ()
    assert [tool.name for tool in registry.for_caller([]).tools()] == ["three"]
    assert registry.for_caller(["staff"], {"sub": "u2"}).run("whoami").rows == [{"who": "u2"}]


def test_differing_tools_of_one_name_are_told_apart_one_at_a_time(registry):
    registry.query(
        """CREATE (:Tool {name: 'twin', cypher_query: 'RETURN 1 AS n'}),
        (:Tool {name: 'twin', cypher_query: 'RETURN 2 AS n'}), (:Tool {name: 'twin', cypher_query: 'RETURN 3 AS n'})"""
    )
    deleted, start = begin(registry, "twin")
    registry.authoring.delete(start)
    config, start = begin(registry, "twin")
    with pytest.raises(DefinitionError, match="Choose another name"):
        save(registry, config, start)
    save(registry, config | {"name": "other"}, start)
    queries = [deleted["cypher_query"], *(tool.cypher_query for tool in registry.tools())]
    assert sorted(queries) == [f"RETURN {n} AS n" for n in (1, 2, 3)]


def test_a_tool_from_a_file_is_left_to_its_file(registry):
    define(registry, BY_YEAR)
    config, start = begin(registry, "by_year")
    with pytest.raises(DefinitionError, match=r"comes from the file test/tools\.json"):
        save(registry, config | {"description": "Edited."}, start)
    with pytest.raises(DefinitionError, match="comes from the file"):
        registry.authoring.delete(start)
    save(registry, config | {"name": "copy"}, year=1990)
    config, start = begin(registry, "copy")
    with pytest.raises(DefinitionError, match="exists already"):
        save(registry, config | {"name": "by_year"}, start)


def test_a_faulty_tool_is_opened_with_its_flags_and_lists_as_they_were_meant(registry):
    registry.query(
        """CREATE (t:Tool {name: 'bad name', cypher_query: 'RETURN $c AS c', writes: 'false', roles: '[]'}),
        (t)-[:HAS_PARAMETER]->(:Parameter {name: 'c', enum: '["a", "b"]', required: 'no'})"""
    )
    config, start = begin(registry, "bad name")
    assert (config["writes"], config["restricted"], "roles" in config) == (False, True, False)
    assert config["parameters"] == [{"name": "c", "enum": ["a", "b"], "required": False}]
    save(registry, config | {"name": "good"}, start)
    assert registry.tool("good").parameters[0].enum == ("a", "b")


def test_a_tool_with_its_query_under_a_wrong_name_is_mended_or_removed(registry):
    registry.query(
        """CREATE (:Role {name: 'staff'})-[:CAN_USE]->(:Tool {name: 'a', query: 'RETURN 1 AS n', owner: 'ana'}),
        (:Tool {name: 'b', cypher: 'RETURN 2 AS n'}), (:Tool {name: 'c', query: 'RETURN 3 AS n'}),
        (:Tool {name: 'd', query: 'RETURN 4 AS n'}), (:Tool {name: 'hammer'})"""
    )
    config, start = begin(registry, "a")
    save(registry, config, start)
    registry.authoring.delete(begin(registry, "b")[1])
    registry.remove("c")
    with pytest.raises(ToolCallError, match="Nothing was removed"):
        registry.remove("d", "hammer")
    with pytest.raises(EditConflict):
        registry.authoring.delete(Start("d", "outdated"))

    assert [(tool.name, tool.roles) for tool in registry.tools()] == [("a", ("staff",))]
    left = registry.query("MATCH (t:Tool) RETURN t.name AS name, t.query AS query, t.owner AS owner ORDER BY name")
    assert [tuple(row.values()) for row in left.rows] == [
        ("a", None, "ana"),
        ("d", "RETURN 4 AS n", None),
        ("hammer", None, None),
    ]


def test_a_default_or_a_limit_does_not_change_the_type_that_was_inferred(open_registry):
    registry = open_registry()
    registry.query("CREATE (:Item {price: 1.5, zip: '01234'})")
    query = "MATCH (i:Item) WHERE i.price > $least AND i.zip = $zip AND i.zip IN $zips RETURN $any, $vague, $code;"
    declared = {
        "least": {"default": "0", "minimum": "0"},
        "zip": {"default": "0"},
        "zips": {"enum": ["1", "2"]},
        "any": {"default": "0"},
        "code": {"default": "007"},
        "vague": {"description": "Still a guess."},
    }
    parameters = [{"name": name} | each for name, each in declared.items()]
    tool = registry.authoring.drafted({"name": "t", "cypher_query": query, "parameters": parameters})
    assert [(each.type, each.default, each.guessed) for each in tool.parameters] == [
        ("float", 0.0, False),
        ("string", "0", False),
        ("list", None, False),
        ("integer", 0, False),
        ("string", "007", False),
        ("string", None, True),
    ]


def test_a_renamed_tool_is_found_again_and_a_stranger_on_its_node_is_not(registry):
    save(registry, BY_YEAR, year=1990)
    opened = registry.authoring.open("by_year")
    start = Start("by_year", opened.revision, opened.node)
    registry.query("MATCH (t:Tool) SET t.name = 'since'")
    assert registry.authoring.successor(start, opened.config).name == "since"
    registry.query("MATCH (t:Tool) SET t.description = 'Other.', t.cypher_query = 'RETURN 1 AS one'")
    assert registry.authoring.successor(start, opened.config) is None
