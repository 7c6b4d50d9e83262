"""The cases of the rules for writes."""

from tests.backends.dialect.cases import CAST, P, refused, same

COUNTER = "MERGE (p:P {name: $name}) ON CREATE SET p.age = 1 ON MATCH SET p.age = p.age + 1 RETURN p.age"
WRITE_CASES = {
    "set_reads_its_own_result": [
        refused(P + "SET p.age = 1, p.old = p.age", "second SET"),
        same(P + "SET p.old = p.age, p.age = 1"),
    ],
    "on_match_reads_the_node": [
        same("MERGE (p:P {name: 'Ann'}) ON MATCH SET p.old = p.age, p.score = p.score + 1 RETURN p"),
        same(COUNTER, name="Ann"),
        same(COUNTER, name="Cé"),
        same(COUNTER, name="New"),
        same("MERGE (x:X {k: 1}) ON CREATE SET x.n = 1 ON MATCH SET x.n = x.n + 1 RETURN x"),
        refused("MERGE (p:P {age: 30}) ON MATCH SET p.old = p.name", "finds several"),
    ],
    "merge_limits": [
        refused("UNWIND ['Ann'] AS n MERGE (p:P {name: n}) ON MATCH SET p.old = p.age", "plain SET"),
        refused("MERGE (:X)-[:R]->(:X)", "MERGE each node"),
    ],
    "merge_points_right": [
        same("MATCH (p:Q), (m:M) MERGE (m)<-[r:A]-(p) ON CREATE SET r.w = 0 RETURN startNode(r).name, r.w"),
        same("MERGE (p:P {name: 'Dan'}) MERGE (x:X) MERGE (p)<-[:K {w: 1}]-(x)"),
        refused("MATCH (p:Q), (m:M) MERGE t = (m)<-[:A]-(p) RETURN t", "from its other end"),
    ],
    "patterns_after_writes": [
        refused("MATCH (p:Q) CREATE (p)-[:A]->(:M) RETURN COUNT { (p)-[:A]->() }", "two statements"),
        refused("CREATE (:M) WITH 1 AS one MATCH (m:M) RETURN count(*)", "two statements"),
        refused("MATCH (p:Q) DETACH DELETE p WITH 1 AS one MATCH (q:P) RETURN count(*)", "two statements"),
        refused("MATCH (p:Q) SET p:Z WITH p MATCH (z:Z) RETURN count(*)", "two statements"),
    ],
    "properties_after_writes": [
        refused("UNWIND [1, 2] AS i MATCH (p:Q) SET p.age = p.age + i", "several rows hold the same `p`"),
        refused("UNWIND ['a', 'a'] AS w MERGE (x:X {w: w}) SET x.n = coalesce(x.n, 0) + 1", "several rows"),
        refused("UNWIND [2, 2] AS i MERGE (x:X {i: i}) ON CREATE SET x.n = 10 SET x.k = x.n + 1", "several rows"),
        refused("UNWIND [2, 2] AS i MERGE (x:X {i: i}) ON CREATE SET x.n = 1 CREATE (:Y {n: x.n})", "several rows"),
        same("UNWIND [1, 2] AS i MERGE (x:X {i: i}) ON CREATE SET x.n = 10 SET x.k = x.n + 1"),
        same("UNWIND [2, 2] AS i MERGE (x:X {i: i}) ON CREATE SET x.n = 10 RETURN x.i"),
        same("UNWIND ['a', 'b'] AS w MERGE (x:X {w: w}) SET x.n = coalesce(x.n, 0) + 1"),
        refused("MATCH (a:Q), (b:P {name: $b}) SET a.age = a.age - 1, b.age = b.age + 1", "same one", b="Bob"),
        same("MATCH (a:Q), (b:P {name: $b}) SET a.age = a.age - 1, b.age = b.age + 1", b="Ann"),
        refused("MATCH (a:Q), (b:P) SET a:Z RETURN labels(b)", "same one"),
        refused("MATCH (a:Q) WITH a, collect(a) AS l SET a.age = 1 RETURN head(l).age", "same one"),
        refused("MATCH (a:Q) SET a.name = 'N' MERGE (b:P {name: 'N'})", "same one"),
        same("MERGE (a:P {age: 25}) SET a.name = 'N' MERGE (b:X {name: 'N'}) MERGE (a)-[:R]->(b)"),
        same(
            "CREATE (o:X) WITH o UNWIND $items AS i MATCH (p:P {name: i.name}) CREATE (o)-[:R {w: i.n}]->(p) "
            "SET p.age = p.age - i.n RETURN count(*) AS lines",
            items=[{"name": "Ann", "n": 1}, {"name": "Bob", "n": 2}],
        ),
    ],
    "label_moved_to_itself": [
        refused("MATCH (a:Q), (b:P {name: $to}) REMOVE a:Q SET b:Q", "the same node", to="Bob"),
        same("MATCH (a:Q), (b:P {name: $to}) REMOVE a:Q SET b:Q", to="Ann"),
    ],
    "keys_after_writes": [refused("MERGE (p:P {name: 'Ann'}) RETURN keys(p)", "all the properties of `p`")],
    "merge_on_numbers": [
        refused("MERGE (p:P {score: 1})", "stored as a float"),
        refused("MERGE (p:P {age: $age})", "stored as an integer", age=25.0),
        same("MERGE (p:P {score: $score}) RETURN p.name", score=2.5),
    ],
    "set_on_null": [same(CAST + "SET m.year = 1, m:Z SET p.v = m.year RETURN p.name, m.year, m:Z, labels(m), m")],
    "widened_integers": [
        refused(P + "RETURN CASE WHEN p.ok THEN 1 ELSE 0.5 END / 2", "write 0.0"),
        refused(P + "WITH coalesce(p.age, p.score, 0.0) AS x RETURN (x + 1) / 4", "write 0.0"),
        refused(P + "RETURN toString(coalesce(p.score, 0))", "write 0.0"),
        refused(P + "SET p.v = coalesce(p.score, 0)", "write 0.0"),
        same(P + "SET p.v = coalesce(p.score, 0.0), p.u = coalesce(p.age, 0) / 4 RETURN toString(coalesce(p.age, 0))"),
    ],
    "one_rand_for_all_rows": [
        refused("CREATE (x:X) WITH x MATCH (m:M) CREATE (:Y {id: randomUUID()})", "of several rows"),
        same("CREATE (x:X) WITH x MATCH (q:Q) CREATE (:Y {long: size(randomUUID())})"),
    ],
    "values_before_the_write": [
        same(P + "SET p.v = coalesce(p.v, 0) + 1, p.score = p.score + 1 RETURN p.v"),
        same("MATCH (p:Q) CREATE (:X {v: p.age * 1.5 - $n})", n=2),
    ],
}
