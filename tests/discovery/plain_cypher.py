"""A made-up catalog, and the plain Cypher for five questions to it. The tests and the benchmark share them."""

import random

from ontology_tools.backends.protocol import Changes
from ontology_tools.backends.values import Edge, Node

CAPABILITIES = [f"skill_{letter}" for letter in "abcdefghijklmnopqrst"]
MODELS = [f"Model{letter}" for letter in "ABCDEFGHIJKL"]
ROLES = ["admin", "analyst", "guest", "support"]

QUERIES = {
    "find_by_capability": """
        MATCH (t:Tool)-[:CAN_DO]->(c:Capability)
        WHERE NOT coalesce(t.deprecated, false)
          AND (toLower(t.description) CONTAINS toLower($asked) OR toLower(c.name) CONTAINS toLower($asked))
        RETURN DISTINCT t.name AS name, t.description AS description, t.endpoint AS endpoint, t.latency_ms AS latency_ms
        ORDER BY latency_ms, name LIMIT 5""",
    "get_prerequisites": """
        MATCH (:Tool {name: $asked})-[:REQUIRES]->(d:DataModel)
        RETURN DISTINCT d.name AS name ORDER BY name""",
    "next_tools": """
        MATCH (:Tool {name: $asked})-[:PRODUCES]->(d:DataModel)<-[:REQUIRES]-(t:Tool)
        WHERE t.name <> $asked AND NOT coalesce(t.deprecated, false)
        WITH t.name AS name, t.description AS description, coalesce(t.cost_per_call, 1.0) AS cost, min(d.name) AS via
        RETURN name, description, via ORDER BY cost, name""",
    "authorized_tools": """
        MATCH (t:Tool) WHERE NOT coalesce(t.deprecated, false)
        OPTIONAL MATCH (t)-[:REQUIRES_PERMISSION]->(r:Role)
        WITH t.name AS name, collect(r.name) AS roles
        WHERE size(roles) = 0 OR $asked IN roles
        RETURN name ORDER BY name""",
    "substitutes": """
        MATCH (:Tool {name: $asked})-[:CAN_DO]->(c:Capability)
        WITH collect(c.name) AS own
        MATCH (t:Tool)-[:CAN_DO]->(c:Capability)
        WHERE t.name <> $asked AND NOT coalesce(t.deprecated, false)
        WITH t.name AS name, size(own) AS mine, count(c) AS theirs,
             sum(CASE WHEN c.name IN own THEN 1 ELSE 0 END) AS shared
        WHERE shared > 0
        RETURN name, toFloat(shared) / (mine + theirs - shared) AS similarity
        ORDER BY similarity DESC, name LIMIT 3""",
}
_TOOLS = [f"tool_{number}" for number in range(0, 1000, 200)]
ASKED = {
    "find_by_capability": ["SKILL_C", "number 77", "skill", "nothing"],
    "get_prerequisites": _TOOLS,
    "next_tools": _TOOLS,
    "authorized_tools": [*ROLES, "stranger"],
    "substitutes": _TOOLS,
}


def made_up_tools(count):
    chance = random.Random(1)
    for number in range(count):
        tool = {
            "name": f"tool_{number}",
            "description": f"Does job number {number}.",
            "endpoint": f"job/{number}",
            "capabilities": chance.sample(CAPABILITIES, chance.randint(1, 3)),
            "requires": chance.sample(MODELS, chance.randint(1, 3)),
            "produces": chance.sample(MODELS, chance.randint(1, 2)),
            "roles": chance.sample(ROLES, chance.randint(0, 2)),
            "latency_ms": chance.randint(1, 500) if number % 20 else None,
            "cost_per_call": chance.randint(1, 50) / 10 if number % 10 else None,
            "deprecated": number % 25 == 1,
        }
        yield {key: value for key, value in tool.items() if value}


def write_by_hand(backend, tools):
    """Plain property names, as a person would write them and as the plain queries expect."""
    edges = {
        "capabilities": ("CAN_DO", "Capability", CAPABILITIES),
        "requires": ("REQUIRES", "DataModel", MODELS),
        "produces": ("PRODUCES", "DataModel", MODELS),
        "roles": ("REQUIRES_PERMISSION", "Role", ROLES),
    }
    shared = {name: label for _, label, names in edges.values() for name in names}
    changes = Changes(create_nodes=[Node(name, (label,), {"name": name}) for name, label in shared.items()])
    for tool in tools:
        properties = {key: value for key, value in tool.items() if key not in edges}
        changes.create_nodes.append(Node(tool["name"], ("Tool",), properties))
        for key, (edge_type, _, _) in edges.items():
            changes.create_edges += [Edge("", edge_type, tool["name"], name, {}) for name in tool.get(key, ())]
    with backend.transaction() as transaction:
        transaction.apply(changes)


def ask_in_cypher(backend, question, asked):
    """The answer in the shape that the registry's method gives."""
    rows = backend.run(QUERIES[question], {"asked": asked}).rows
    return [row["name"] if len(row) == 1 else row for row in rows]
