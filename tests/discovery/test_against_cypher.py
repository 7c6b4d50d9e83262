from ontology_tools import ToolRegistry
from tests.discovery.plain_cypher import ASKED, ask_in_cypher, made_up_tools, write_by_hand


def test_five_questions_equal_plain_cypher_at_a_thousand_tools(backend):
    write_by_hand(backend, made_up_tools(1000))
    with ToolRegistry(backend) as registry:
        assert len(registry.tools(deprecated=True)) == 1000
        for question, all_asked in ASKED.items():
            answers = [getattr(registry, question)(asked) for asked in all_asked]
            assert any(answers)
            assert answers == [ask_in_cypher(backend, question, asked) for asked in all_asked], question


def test_an_untidy_graph_gives_a_tidy_graphs_answers(backend):
    backend.write("""
        CREATE (find:Tool {name: 'find', endpoint: 'e'}), (bill:Tool {name: 'bill', endpoint: 'e'}),
               (v1:Tool {name: 'v1', endpoint: 'e'}), (v2:Tool {name: 'v2', endpoint: 'e'}),
               (v3:Tool {name: 'v3', endpoint: 'e'}), (v3)-[:SUPERSEDES]->(v2), (v2)-[:SUPERSEDES]->(v1),
               (one:DataModel {name: 'Order'}), (twin:DataModel {name: 'Order'}), (third:DataModel {name: 'Order'}),
               (find)-[:PRODUCES]->(one), (bill)-[:REQUIRES]->(twin), (bill)-[:REQUIRES]->(third),
               (v1)-[:REQUIRES]->(one), (bill)-[:DEPENDS_ON]->(bill),
               (a:Class {name: 'A'}), (b:Class {name: 'B'}), (a)-[:IS_A]->(b), (b)-[:IS_A]->(a),
               (find)-[:OPERATES_ON]->(b), (v1)-[:OPERATES_ON]->(a)""")
    with ToolRegistry(backend) as registry:
        assert registry.get_prerequisites("bill") == ["Order"]
        assert registry.next_tools("find") == [{"name": "bill", "description": "", "via": "Order"}]
        assert registry.executable_tools([]) == ["find", "v3"]
        assert registry.tools_for_class("A") == ["find"]
        assert registry.replacement("v1") == "v3"
        assert [step.tool for step in registry.plan("bill").steps] == ["find", "bill"]
        assert [match.name for match in registry.search("billing")] == ["bill", "find"]
