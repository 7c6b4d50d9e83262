"""Scripts in cypher-shell's layout, as APOC really exports them."""

import pytest

from ontology_tools import DefinitionError
from ontology_tools.backends import open_backend
from tests.backends.dialect.comparing import whole_graph

GRAPH = r"""
CREATE (a:Person {name: 'Ann', created_at: datetime('2020-01-02T03:04:05+01:00[Europe/Paris]'), tags: ['a', 'b']}),
       (b:Person {name: 'B\'o"b;\n:commit', score: -1.5, days: [date('2020-01-01')], span: duration('P1DT2H')}),
       (m:Movie:Old {title: 'M'}), (a)-[:SAW {on: date('2001-01-01')}]->(m), (b)-[:SAW {stars: 2}]->(m),
       ()-[:`TWO WORDS`]->(:Bare)
"""
EXPORT = """
CALL apoc.export.cypher.all(null, {stream: true, format: 'cypher-shell', useOptimizations: {type: $layout}})
YIELD cypherStatements RETURN cypherStatements AS text
"""
OUR_RECORDS = "MATCH (n) WHERE n:OntologyToolsScript OR n:OntologyToolsMigration DELETE n"


@pytest.mark.parametrize("layout", ["NONE", "UNWIND_BATCH", "UNWIND_BATCH_PARAMS"])
def test_an_export_loads_as_the_graph_that_it_came_from(neo4j_driver, registry, tmp_path, layout):
    neo4j = open_backend(neo4j_driver)
    if not neo4j.run("SHOW PROCEDURES YIELD name WHERE name = 'apoc.export.cypher.all'").rows:
        pytest.skip("this Neo4j has no APOC")
    for name in ("ontology_tools_migration", "ontology_tools_script"):  # the export would make them again
        neo4j.write(f"DROP CONSTRAINT {name} IF EXISTS")
    neo4j.write(GRAPH)
    expected = whole_graph(neo4j)
    script = "".join(row["text"] for row in neo4j.write(EXPORT, {"layout": layout}).rows)
    assert "UNIQUE IMPORT LABEL" in script and "db.awaitIndexes" in script
    neo4j.write("MATCH (n) DETACH DELETE n")

    (tmp_path / "dump.cypher").write_text(script)
    registry.load(tmp_path / "dump.cypher")
    registry.query(OUR_RECORDS)
    assert whole_graph(registry._store.data) == expected


def test_on_neo4j_a_block_is_all_or_nothing(neo4j_graph, open_registry, tmp_path):
    failing = "UNWIND [0] AS n CREATE (:A {n: 1 / n});"
    (tmp_path / "a.cypher").write_text(f"CREATE (:A {{n: 1}});\n:begin\nCREATE (:A {{n: 2}});\n{failing}\n:commit")
    registry = open_registry(neo4j_graph)
    with pytest.raises(DefinitionError, match=r"(?s)a\.cypher:4: .*Its statement 1 \(through the one on line 1\)"):
        registry.load(tmp_path / "a.cypher")
    assert registry.query("MATCH (a:A) RETURN a.n AS n").rows == [{"n": 1}]
