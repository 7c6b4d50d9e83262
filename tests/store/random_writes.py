"""A graph in which catalog and data are hard to tell apart, and random writes on it."""

import random

GRAPH = """
CREATE (t:Tool {name: 'secret', cypher_query: 'RETURN 1', k: 1})-[:REQUIRES_PERMISSION]->(admin:Role {name: 'admin'}),
       (admin)-[:IS_A]->(:Role {name: 'staff', k: 1}),
       (both:Tool:Both {name: 'both', cypher_query: 'RETURN 2'})-[:REQUIRES]->(:DataModel:Also {name: 'model', k: 1}),
       (hammer:Tool {name: 'hammer', k: 1}), (cook:Role {name: 'cook'})-[:IS_A]->(:Role {name: 'job'}),
       (a:A {name: 'a', k: 1}), (a2:A:B {name: 'secret'}), (b:B {name: 'b', k: 1}), (:B {name: 'alone'}), (bare {k: 1}),
       (a)-[:R]->(b), (b)-[:R]->(a2), (a)-[:REQUIRES]->(b), (a2)-[:IS_A]->(a), (b)-[:R]->(hammer), (bare)-[:R]->(cook),
       (a)-[:CAN_USE]->(t), (t)-[:PRODUCES]->(b), (t)-[:REQUIRES]->(a2), (a)-[:R]->(t), (both)-[:R]->(b)
"""
PARAMETERS = {"label": "Tool", "type": "CAN_USE", "key": "name", "props": {"cypher_query": "RETURN 3"}}

# By the first language that has them: the embedded engine's (0), Cypher 5 and Cypher 25.
# `{n}` and `{r}` stand for a node and a relationship that are in scope, and `{x}`, `{y}` and `{e}` for any name of one.
# `{L}` and `{T}` are labels and types to match, and `{l}` and `{t}` one to create.
_LABELS = {
    0: [*[":A", ":B"] * 4, "", "", "", ":A:B", ":A|B", ":Both", ":Also", ":Tool", ":Role", ":A|Role"],
    5: [":!A", ":%", ":A|!B", ":$($label)", ":A&!B"],
}
_TYPES = {0: [":R", ":R", "", "", ":REQUIRES", ":CAN_USE", ":IS_A", ":R|PRODUCES"], 5: [":!R", ":$($type)"]}
_NEW_LABELS, _NEW_TYPES = ["A", "B", "Both", "Tool", "Role"], ["R", "CAN_USE", "REQUIRES", "IS_A"]
_READS = {
    0: [
        *("MATCH ({x}{L})", "MATCH ({x}{L})-[{e}{T}]-({y}{L})", "OPTIONAL MATCH ({x}{L})-[{e}{T}]->({y}{L})"),
        *("WITH {n}", "WITH {n} AS {x}", "WITH 1 AS one MATCH ({x}{L})", "WITH * WHERE NOT ({n}{L})-[:S]-()"),
        *("WITH collect({n}) AS l UNWIND l AS {x}", "MATCH ({n})-[*1..2]-({x}{L})"),
    ],
    5: [
        "CALL {{ MATCH ({x}{L}) RETURN {x} AS z }} WITH z AS {x}",
        "CALL () {{ MATCH (z:A) RETURN z UNION MATCH (z{L}) RETURN z }} WITH z AS {x}",
        "MATCH ({n})-[{e}{T}]-{{1,2}}({x}{L})",
    ],
    25: ["RETURN {n} AS {x} NEXT", "LET z = {n} WITH z AS {x}"],
}
_WRITES = {
    0: [
        *("SET {n}.k = 2", "SET {n}.name = 'admin'", "SET {n} += $props", "SET {n} = $props", "REMOVE {n}.k"),
        *("SET {n}:C", "SET {n}:Tool", "REMOVE {n}:Role", "REMOVE {n}:A", "DELETE {n}", "DETACH DELETE {n}"),
        *("SET {r}.k = 2", "SET {r}.k = 2", "DELETE {r}", "DELETE {r}", "CREATE (:{l} $props)"),
        *("CREATE ({n})-[:{t}]->({n})", "CREATE (:{l})-[:{t}]->({n})", "MERGE ({n})-[:{t}]->({n})"),
        "MERGE (m:{l} {{k: 1}}) ON MATCH SET m.name = 'merged'",
    ],
    5: [
        *("SET {n}[$key] = 'new'", "SET {n}:$($label)", "CREATE (:$($label) $props)", "SET (endNode({r})).k = 2"),
        *("CREATE ({n})-[:$($type)]->({n})", "FOREACH ({x} IN [{n}] | SET {x}.k = 2)", "MERGE ({n})-[:{t}]-(:{l})"),
        *("CALL {{ MATCH ({x}) SET {x}.k = 2 }}", "CALL (*) {{ WITH 1 AS w MATCH ({n}) SET {n}.k = 2 }}"),
        "CALL {{ WITH a WITH 1 AS w MATCH (a) SET a.k = 2 }}",
        "CALL (a) {{ WITH 1 AS w MATCH (a) SET a.k = 2 }}",
        "CALL (a) {{ WITH 1 AS w CALL {{ WITH * MATCH (a) SET a.k = 2 }} }}",
        "CALL (a) {{ WITH 1 AS w CREATE (a)-[:{t}]->(:A) }}",
        "CALL db.create.setNodeVectorProperty({n}, 'v', [1.0])",
    ],
    25: [
        "CALL (*) {{ WHEN false THEN MATCH (w:A) SET w.k = 2 ELSE MATCH (w{L}) SET w.k = 2 }}",
        "RETURN 1 AS one NEXT MATCH ({x}{L}) SET {x}.k = 2",
        "RETURN {n} AS a NEXT {{ WITH 1 AS w MATCH (a) SET a.k = 2 }}",
        "RETURN {n} AS a NEXT WHEN true THEN WITH 1 AS w MATCH (a) SET a.k = 2",
    ],
}


class _Writer(dict):
    """Fills in forms. It uses few names, again and again, so that scopes matter."""

    def __init__(self, seed, language):
        self.chance, self._language = random.Random(seed), language
        self.nodes, self.edges = ["a"], []

    def __missing__(self, letter):
        if letter in "LT":
            return self.pick(_LABELS if letter == "L" else _TYPES)
        return self.chance.choice({"n": self.nodes, "r": self.edges, "l": _NEW_LABELS, "t": _NEW_TYPES}[letter])

    def pick(self, table):
        known = [each for language, options in table.items() if language <= self._language for each in options]
        return self.chance.choice([each for each in known if self.edges or "{r}" not in each])

    def fill(self, form):
        self["x"], self["y"] = self.chance.sample("abc", 2)
        self["e"] = self.chance.choice("rs")
        return form.format_map(self)

    def read(self, form):
        text = self.fill(form)
        if form == "WITH {n}":
            self.nodes, self.edges = [text.split()[-1]], []
        elif " AS " in form:
            self.nodes, self.edges = [], []
        self.nodes += [self[letter] for letter in "xy" if f"{{{letter}}}" in form]
        self.edges += [self["e"]] if "{e}" in form else []
        return text


def random_write(seed, language):
    """Some of these are not valid."""
    writer = _Writer(seed, language)
    choice = writer.chance.choice
    clauses = [writer.read(choice(["MATCH (a{L})", "MATCH (a{L})-[{e}{T}]-({y}{L})"]))]
    clauses += [writer.read(writer.pick(_READS)) for _ in range(choice([0, 0, 1, 1, 2]))]
    clauses += [writer.fill(writer.pick(_WRITES)) for _ in range(choice([1, 1, 1, 2]))]
    return (f"CYPHER {language} " if language else "") + " ".join(clauses)
