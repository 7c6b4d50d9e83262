from tests.support.tools import define

ROWS = (
    "UNWIND [['Tent', 4], ['a | b', null], ['7', 9007199254740993], ['x\\ny', 1]] AS r RETURN r[0] AS name, r[1] AS n"
)


def test_a_table_names_its_columns_once_and_keeps_values_apart(open_registry, neo4j_graph):
    registry = open_registry(neo4j_graph, compact=True, max_rows=4)
    define(
        registry, {"name": "rows", "cypher_query": ROWS}, {"name": "none", "cypher_query": "UNWIND [] AS n RETURN n"}
    )
    result = registry.run("rows")
    assert result.text.splitlines() == ["name|n", "Tent|4", '"a | b"|null', '"7"|9007199254740993', '"x\\ny"|1']
    assert [row["n"] for row in result.rows] == [4, None, 2**53 + 1, 1]
    assert [row["n"] for row in result.as_dict()["rows"]] == [4, None, "9007199254740993", 1]
    assert registry.run("none").text == "No results found."
