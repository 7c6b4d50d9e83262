"""Tools that people write straight into the graph."""

import pytest

from ontology_tools import ToolCallError


def tool(name, **more):
    properties = {"name": name, "description": "A tool.", "cypher_query": "RETURN 1 AS one"} | more
    return ":Tool {" + ", ".join(f"{key}: {value!r}" for key, value in properties.items()) + "}"


def names(view):
    return [each.name for each in view.tools()]


def errors(registry):
    return {each.tool: each.message for each in registry.catalog.findings if each.severity == "error"}


def test_one_create_makes_a_typed_tool(registry):
    registry.query("CREATE (:Movie {title: 'Old', released: 1950}), (:Movie {title: 'New', released: 2020})")
    query = "MATCH (m:Movie) WHERE m.released > $year RETURN m.title LIMIT $n"
    registry.query(f"CREATE ({tool('recent', cypher_query=query)})")
    assert registry.input_schema("recent")["properties"] == {"year": {"type": "integer"}, "n": {"type": "integer"}}
    result = registry.run("recent", {"year": "2000", "n": 5})
    assert (result.rows, result.confidence) == ([{"m.title": "New"}], "EXTRACTED")
    assert result.provenance["origin"] is None


def test_a_guessed_type_is_settled_when_data_arrives(registry):
    registry.query(f"CREATE ({tool('t', cypher_query='MATCH (m:Movie) WHERE m.released > $year RETURN m.title')})")
    assert registry.run("t", {"year": 1}).confidence == "AMBIGUOUS"
    registry.query("CREATE (:Movie {released: 1950})")
    assert registry.tool("t").parameters[0].type == "integer"


def test_refresh_picks_up_the_writes_of_others(registry, graph, open_registry):
    other = open_registry(graph)
    other.query(f"CREATE ({tool('new')})")
    assert names(registry) == []
    assert (registry.refresh(), registry.refresh()) == (True, False)
    assert names(registry) == ["new"]
    snapshot = registry.catalog
    other.query("CREATE (:Data)")
    assert (registry.refresh(), registry.catalog) == (False, snapshot)


def test_a_broken_tool_breaks_only_itself(registry):
    broken = {
        "no spaces": tool("no spaces"),
        "both": tool("both", endpoint="e"),
        "writer": tool("writer", cypher_query="CREATE (:X)"),
        "two": tool("two", cypher_query="RETURN 1; RETURN 2"),
        "unclosed": tool("unclosed", cypher_query='RETURN $x, "abc'),
        "syntax": tool("syntax", cypher_query="MATCH (n:Movie RETURN n"),
        "unbound": tool("unbound", cypher_query="MATCH (n:Movie {title: $title}) RETURN m"),
        "limit": tool("limit", max_rows="many"),
        "typo": tool("typo", restrictd=True),
    }
    registry.query(
        f"CREATE ({tool('good')}), (:Tool {{name: 'hammer'}}), " + ", ".join(map("({})".format, broken.values()))
    )
    assert names(registry) == ["good"]
    assert errors(registry).keys() == broken.keys()
    with pytest.raises(ToolCallError, match=r"faulty.*writes: true"):
        registry.run("writer")
    with pytest.raises(ToolCallError, match=r"^There is no tool named 'writer'\.$"):
        registry.for_caller().run("writer")


def test_twins_are_one_tool_only_if_they_agree(registry):
    registry.query(
        f"CREATE ({tool('same')})-[:CAN_DO]->(:Capability {{name: 'a'}}), "
        f"({tool('same')})-[:CAN_DO]->(:Capability {{name: 'b'}}), "
        f"({tool('differ')}), ({tool('differ')})-[:REQUIRES_PERMISSION]->(:Role {{name: 'admin'}})"
    )
    assert names(registry) == ["same"]
    assert sorted(registry.tool("same").capabilities) == ["a", "b"]
    assert "differ in roles" in errors(registry)["differ"]


def test_parameter_nodes(registry):
    registry.query(
        f"CREATE (t{tool('t', cypher_query='RETURN $n AS n, $tags AS tags')}), "
        "(t)-[:HAS_PARAMETER]->(:Parameter {name: 'n', type: 'int', enum: '[1, 2]'}), "
        """(t)-[:HAS_PARAMETER]->(:Parameter {name: 'tags', type: 'array', items: 'string', default: '["a"]'})"""
    )
    assert registry.run("t", {"n": 2}).rows == [{"n": 2, "tags": ["a"]}]
    with pytest.raises(ToolCallError, match="one of 1, 2"):
        registry.run("t", {"n": 3})


def test_roles(registry, graph, open_registry):
    registry.query(
        f"CREATE ({tool('open')}), ({tool('closed', restricted=True)}), ({tool('by_name')}), "
        f"({tool('by_property', roles='staff')}), "
        f"({tool('needs')})-[:REQUIRES_PERMISSION]->(staff:Role {{name: 'staff'}}), "
        f"(:Role {{name: 'boss'}})-[:IS_A]->(staff), (:Role {{name: 'guest'}})-[:CAN_USE]->({tool('granted')}), "
        "(:Role {name: 'guest'})-[:CAN_USE]->(:Tool {name: 'by_name'}), "
        f"({tool('mistake')})-[:REQUIRES_PERMISSION]->(:Permission {{name: 'staff'}})"
    )
    assert names(registry.for_caller()) == ["open"]
    assert names(registry.for_caller(["guest"])) == ["by_name", "granted", "open"]
    assert names(registry.for_caller("boss")) == ["by_property", "needs", "open"]
    assert len(names(registry)) == 7
    assert names(open_registry(graph, require_roles=True).for_caller(["guest"])) == ["by_name", "granted"]


def test_an_edge_drawn_backwards_closes_a_tool(registry):
    registry.query(
        f"CREATE (r:Role {{name: 'staff'}})-[:REQUIRES_PERMISSION]->({tool('a')}), ({tool('b')})-[:CAN_USE]->(r), "
        f"(:Parameter {{name: 'org', bind: 'org'}})-[:HAS_PARAMETER]->({tool('c', cypher_query='RETURN $org')})"
    )
    assert names(registry.for_caller(["staff"])) == []
    assert ["wrong way" in each.message for each in registry.catalog.findings] == [True] * 3


def test_a_number_for_a_guessed_parameter_stays_a_number(registry):
    registry.query(f"CREATE ({tool('t', cypher_query='RETURN $amount AS amount')})")
    assert [registry.run("t", {"amount": each}).rows[0]["amount"] for each in (250, "250")] == [250, "250"]


def test_a_forbidden_tool_looks_like_an_unknown_one(registry):
    guest = registry.for_caller(["guest"])

    def answers():
        found = []
        for name in ("secret", "secrets", "old_secret"):
            with pytest.raises(ToolCallError) as refusal:
                guest.run(name)
            found.append((type(refusal.value), str(refusal.value)))
        return found

    unknown = answers()
    registry.query(f"CREATE ({tool('secret', restricted=True, aliases='old_secret')})-[:SUPERSEDES]->({tool('v1')})")
    assert answers() == unknown
    assert guest.run("v1").notes == ("Note: v1 is deprecated.",)
    assert registry.run("v1").notes == ("Note: v1 is deprecated. Use secret instead.",)
    assert not {"query", "load", "remove", "for_caller"} & set(dir(guest))


def test_aliases(registry):
    registry.query(f"""CREATE ({tool("a", aliases='["old", "both", "b"]')}), ({tool("b", aliases='["both"]')})""")
    assert (registry.tool("old").name, registry.tool("b").name) == ("a", "b")
    with pytest.raises(ToolCallError, match="no tool named 'both'"):
        registry.tool("both")


def test_data_with_our_labels_stays_data(registry):
    registry.query(
        f"CREATE ({tool('t', roles='lead')}), (:Role {{name: 'extra'}})-[:IS_A]->(:Role {{name: 'lead'}}), "
        "(:Role {name: 'extra'})-[:CAN_USE]->(:Tool {name: 't', weight: 2})"
    )
    assert names(registry.for_caller(["extra"])) == []
    assert registry.catalog.findings == ()


@pytest.mark.parametrize("roles", [None, ["staff"]])
def test_a_first_call_sees_a_tool_as_the_whole_catalog_does(embedded_graph, open_registry, roles):
    open_registry(embedded_graph).query(
        f"CREATE (v1{tool('v1')})-[:DEPENDS_ON]->({tool('needed', restricted=True)}), ({tool('unrelated')}), "
        f"(v1)-[:REQUIRES_PERMISSION]->(:Role {{name: 'staff'}}), "
        f"({tool('v2', aliases='second')})-[:SUPERSEDES]->(v1), ({tool('v3', supersedes='second')})"
    )
    registry = open_registry(embedded_graph)
    view = registry.for_caller(roles) if roles else registry
    first = view.tool("v1"), view.run("v1")
    assert len(view.catalog.tools) > 3
    assert (view.tool("v1"), view.run("v1")) == first
    assert first[1].notes == ("Note: v1 is deprecated. Use v3 instead.",)
