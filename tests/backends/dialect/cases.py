"""Each rule's cases, under its name. All are valid on Neo4j unless they say that they fail on both engines."""

from typing import NamedTuple

from ontology_tools.backends.values import Temporal

GRAPH = """
CREATE (a:P {name: 'Ann', age: 30, score: 1.5, tags: ['x', 'y'], ok: true, born: date('1990-05-17'),
             seen: datetime('2020-01-02T03:04:05+01:00')}),
       (b:P:Q {name: 'Bob', age: 25, score: 2.5, tags: ['y'], ok: false, seen: datetime('2020-01-02T02:30Z')}),
       (c:P {name: 'Cé', score: -0.5}), (d:P {name: 'Dan', age: 30}),
       (m:M {title: 'One', year: 1999, created_at: 1, labels: 'a'}),
       (n:M {title: 'Two', year: 2003}), (:M {title: 'Three'}),
       (a)-[:A {w: 1, created_at: 2, updated_at: 3}]->(m),
       (a)-[:A {w: 2}]->(n), (b)-[:A {w: 3}]->(m), (a)-[:D]->(m),
       (a)-[:K]->(b), (b)-[:K]->(c), (c)-[:K]->(a), (b)-[:K]->(b)
"""
DAY = Temporal("date", "1992-01-01")
UNEVEN = [{"name": "Ann", "age": None, "tags": []}, {"tags": ["z"], "name": "Bob"}, {"name": "Dan", "age": 1}]


class Case(NamedTuple):
    query: str
    parameters: dict
    refusal: str | None = None
    is_valid: bool = True


def same(query, **parameters):
    return Case(query, parameters)


def refused(query, saying, **parameters):
    return Case(query, parameters, saying)


def fails(query, saying, **parameters):
    return Case(query, parameters, saying, is_valid=False)


P = "MATCH (p:P) "
CAST = "MATCH (p:P) OPTIONAL MATCH (p)-[r:A]->(m) "
READ_CASES = {
    "uuids_of_one_row": [same("CREATE (x:X) SET x.v = 'a' =~ randomUUID()")],  # only a constant can be a pattern
    "uuids_from_rand": [same(P + "WITH randomUUID() AS a, randomUUID() AS b RETURN count(DISTINCT a), a = b, size(a)")],
    "counts_written_in": [
        same(P + "RETURN p.name ORDER BY p.name SKIP toInteger($a) LIMIT toInteger($b)", a="1", b=2.0),
        same(P + "RETURN p.name ORDER BY p.name SKIP $a LIMIT $b", a=1, b=2),
        same(P + "WITH p ORDER BY p.name SKIP ($page - 1) * $size LIMIT $size RETURN p.name", page=2, size=3),
        fails(P + "RETURN p LIMIT $n", "integer from 0 up", n=-1),
        fails(P + "RETURN p LIMIT $n", "integer from 0 up", n="1 UNION RETURN 1"),
    ],
    "property_maps_spread": [
        same("CREATE (n:X $m) RETURN n", m={"a": 1, "day": DAY, "none": None}),
        same("MATCH (p:Q) SET p += $m RETURN p", m={"age": None, "tags": ["z"]}),
        same("MATCH (p:Q) SET p += $m RETURN p", m={}),
    ],
    "unwound_rows": [
        same("UNWIND $rows AS r RETURN r.name, r.age, r.tags, r.absent", rows=UNEVEN),
        same(
            "UNWIND $rows AS r RETURN r, r.a.b + 1 AS c", rows=[{"a": {"b": 1}, "d": DAY}, {"d": None, "a": {"b": 2}}]
        ),
        same("UNWIND $rows AS r MATCH (p:P {name: r.name}) SET p += r", rows=UNEVEN),
        same("UNWIND [{k: 1}, {d: date('2020-01-01'), l: [duration('P1D')]}] AS r CREATE (n:X) SET n += r"),
        same("UNWIND [{d: date('2020-01-01'), l: [[1]]}] AS r RETURN r.d, r.l"),
        same("UNWIND [{d: datetime('2020-01-01T10:00[Europe/Paris]')}] AS r RETURN r.d"),
        same("UNWIND [{k: 1}, {k: 2, j: 'x'}] AS r CREATE (n:X) SET n = r"),
        same("UNWIND $rows AS r MERGE (n:P {name: r.name}) SET n.age = r.age", rows=[*UNEVEN, {"name": "New"}]),
        same("UNWIND $rows AS r MERGE (n:P {name: r.name}) SET n += r", rows=[]),
        same(
            "UNWIND $rows AS r MATCH (p:P {name: r.a}) MATCH (m:M {title: r.b}) CREATE (p)-[:D {w: r.w}]->(m)",
            rows=[{"a": "Dan", "b": "Two", "w": 1}, {"a": "Cé", "b": "One", "w": None}],
        ),
    ],
    "uneven_values_refused": [
        refused("UNWIND $rows AS r RETURN r", "differ in their keys", rows=UNEVEN),
        refused("UNWIND $rows AS r RETURN r.a", "several types", rows=[{"a": 1}, {"a": 2.5}]),
        refused("RETURN [{a: 1}, {b: 2}] AS x", "differ in their keys"),
    ],
    "lookalike_maps_refused": [refused("RETURN {epoch_day: 1} AS x", "epoch_day")],
    "union_parts_end_plainly": [
        same(P + "RETURN p.name AS n ORDER BY n LIMIT 1 UNION MATCH (m:M) RETURN m.title AS n"),
        same("RETURN 1 AS a, 2 AS b UNION ALL RETURN 3 AS b, 4 AS a"),
    ],
    "all_properties": [same(CAST + "RETURN properties(p), m {.*, year: 0}"), same(P + "RETURN collect(p {.*}) AS x")],
    "entities_read_again": [
        same("MATCH (a:Q), (b:Q) REMOVE a:P RETURN b"),
        same("MERGE (p:P {name: 'Ann'}) ON MATCH SET p.v = 1 RETURN p, properties(p)"),
        same("CREATE (x:X) WITH x MATCH (m:M {title: 'One'}) CREATE (x)-[:R]->(m) RETURN m"),
        same("MATCH t = (:P {name: 'Ann'})-[:K*1..2]->() RETURN t"),
    ],
    "self_loops_over_a_length": [
        refused("MATCH (a)-[:K*1..3]-(b) RETURN count(*)", "linked to itself"),
        same("MATCH (a)-[:A*1..3]-(b) RETURN count(*)"),
    ],
    "labels_along_a_path": [refused("MATCH t = ()-[:K*2]->() RETURN [n IN nodes(t) | labels(n)]", "has several")],
    "optional_match_sees_only_entities": [
        refused("UNWIND ['Ann'] AS n OPTIONAL MATCH (p {name: n}) RETURN p", "OPTIONAL MATCH that reads `n`"),
        same(CAST + "WHERE m.year > p.age + $n RETURN p.name, m.title", n=1970),
    ],
    "optional_match_sees_no_other_relationship": [
        refused("MATCH ()-[r]->() OPTIONAL MATCH (q:Q) WHERE r.w = 2 RETURN q.name", "relationship `r`"),
        refused("MATCH (p)-[r:A]->() OPTIONAL MATCH (p)-[:K]->(q) WHERE r.w = 2 RETURN q.name", "relationship `r`"),
        same("MATCH (p)-[r]->() OPTIONAL MATCH (p)-[s]->(q) WHERE s <> r AND type(r) = 'A' RETURN q.name, q.title"),
        same(CAST + "WITH DISTINCT p, r OPTIONAL MATCH (m:M)<-[r]-(c) WHERE r.w > 1 RETURN p.name, m.title, c.name"),
        same(
            CAST + "OPTIONAL MATCH (m)<-[s:A]-(q:P) WHERE q:Q AND EXISTS { (m)<-[:D]-() } AND EXISTS { (q)-->(:P) } "
            "RETURN p.name, r.w, s.w"
        ),
    ],
    "entities_in_nested_loops": [
        refused(
            "MATCH t = ()-[:K*2]->() WHERE all(x IN nodes(t) WHERE single(y IN nodes(t) WHERE x = y)) RETURN count(*)",
            "loop inside a loop",
        )
    ],
    "relationships_used_once": [
        same("MATCH (a)-[:A]->(m), (x)-[:A]->(m) RETURN a.name, x.name"),
        same(P + "OPTIONAL MATCH (p)-[:A]->(m), (x)-->(m) RETURN p.name, x.name"),
        refused("MATCH (a)-[:K*1..2]->(b), (c)-[:K]->(b) RETURN count(*)", "beside a comma"),
    ],
    "entities_matched_again": [
        same("MATCH (p:Q) WITH collect(p)[0] AS k MATCH (k)-[:A]->(m) RETURN m.title"),
        same(P + "WITH collect(p) AS ps UNWIND ps AS x SET x.v = 1"),
        same("MATCH ()-[r:A]->() WITH collect(r) AS rs UNWIND rs AS x DELETE x"),
    ],
    "null_node_matches_nothing": [same(CAST + "MATCH (m) RETURN p.name")],
    "several_types_over_a_length": [
        same("MATCH (a)-[:K|A*1..2]->(b) RETURN count(*)"),
        same(P + "RETURN p.name, COUNT { (p)-[:D|K*2]->() }"),
    ],
    "backticks_in_names": [same("MATCH (p) OPTIONAL MATCH (p)-[:`a``b`|A]->(m) RETURN p.`a``b` AS `c``d`, m:`a``b`")],
    "union_columns_keep_their_types": [
        same(P + "RETURN p.age AS n UNION " + P + "RETURN p.score AS n"),
        same(P + "RETURN p.name AS n, p.born AS d UNION MATCH (m:M) RETURN m.title AS n, null AS d"),
        refused(P + "RETURN p.age AS n UNION MATCH (m:M) RETURN m.title AS n", "different type"),
        refused("RETURN 1 AS n UNION RETURN 'x' AS n", "different type"),
    ],
    "returned_numbers_keep_their_type": [
        same(P + "RETURN coalesce(p.age, p.score), CASE WHEN p.ok THEN 1 ELSE 0.5 END"),
        same(P + "WHERE p.age > 99 RETURN sum(p.score)"),
    ],
    "aggregates_apart": [
        same(CAST + "RETURN p.name, count(m) AS n, sum(m.year) AS s ORDER BY n DESC, p.name LIMIT 1"),
        same(CAST + "RETURN p, p.age + count(m) AS n"),
        same(CAST + "WITH p, m RETURN p.name AS name, {n: count(m), titles: collect(m.title)} AS films"),
        same(CAST + "RETURN p, p {.name, films: collect(m.title)} AS person"),
    ],
    "no_groups_of_no_rows": [
        same(P + "WHERE p.age > 99 RETURN 'all' AS k, count(*)"),
        *(
            same(P + "WHERE p.age > $age SET p.v = 1 RETURN $age AS k, toInteger(p.no), sum(p.age)", age=age)
            for age in (1, 99)
        ),
    ],
    "filter_apart": [same(P + "WITH p ORDER BY p.name DESC LIMIT 2 WHERE p.age > 1 RETURN p.name")],
    "loops_in_sort_keys": [
        same(CAST + "RETURN p, count(m) ORDER BY size([t IN ['A', 'n'] WHERE p.name CONTAINS t]), p.name")
    ],
    "order_carried_on": [
        same(P + "WITH p ORDER BY p.name DESC MATCH (p)-[:K]->(x) RETURN p.name ORDER BY p.name DESC"),
        same(P + "WITH p ORDER BY p.name DESC OPTIONAL MATCH (p)-[:K]->(x) RETURN p.name LIMIT 2"),
        same(P + "WITH p ORDER BY p.name DESC RETURN collect(DISTINCT p.score), collect(p.name)"),
        same(P + "WITH p ORDER BY p.name DESC MATCH (p)-[:K]->() RETURN head(collect(p.name)), last(collect(p.name))"),
    ],
    "skip_needs_a_limit": [
        same(P + "WITH p ORDER BY p.name LIMIT 2 RETURN p.score AS s ORDER BY s DESC SKIP 1"),
        same(P + "WITH p.name AS n, count(*) AS c ORDER BY n DESC SKIP 1 RETURN n ORDER BY c, size(n), n"),
        same(P + "WITH p ORDER BY p.name DESC LIMIT 3 WITH p SKIP 1 RETURN p.name ORDER BY p.name"),
    ],
    "exists_with_other_nodes": [
        same("MATCH (p:P), (o:M) WHERE EXISTS { (p)-[:A]->(m) WHERE m.year > o.year } RETURN p.name, o.title")
    ],
    "empty_list_before_plus": [
        same(P + "SET p.more = coalesce(p.more, []) + $tag, p.tags = coalesce(p.tags, []) + [$tag]", tag="z")
    ],
    "checked_arithmetic": [
        fails("RETURN 9223372036854775807 + 1", "too large"),
        fails(P + "RETURN p.age + $n", "too large", n=2**63 - 1),
        fails(P + "RETURN p.age * $n * $n", "too large", n=2**30),
        same(P + "RETURN p.tags + 'z', p.tags + ['z'], p.score * 1e300, p.age * $n", n=2**40),
    ],
    "named_keys_escaped": [
        same(CAST + "RETURN m.created_at, m {.labels}, r.created_at, r.updated_at, {created_at: 1}.created_at"),
        same("MATCH (m:M) WITH properties(m) AS map, collect(m) AS l RETURN map, map.labels, [x IN l | x.labels]"),
        same(CAST + "SET p.node_id = 1, r.src_id = 2 REMOVE r.created_at"),
        refused(CAST + "WITH CASE WHEN p.ok THEN m ELSE r END AS x RETURN x.labels", "Read it from each"),
    ],
    "pattern_keys_escaped": [
        same("MATCH ()-[{created_at: 2}]->(m {created_at: 1}) RETURN m"),
        same("MERGE (m:M {created_at: 1}) CREATE (m)-[:R {rel_type: 'x'}]->(:X $map)", map={"type_id": 1}),
        refused("MERGE (m:M {created_at: 1.0})", "`created_at` with another type"),
    ],
    "set_keys_escaped": [
        same(CAST + "SET p += $map, r = $map", map={"updated_at": 1, "src_id": 2}),
        same("MATCH (m:M) WITH m, {updated_at: m.title, v: 1} AS map SET m += map"),
        same("UNWIND $rows AS row MATCH (m:M {title: 'One'}) SET m += row", rows=[{"labels": "b", "created_at": None}]),
        same("MATCH (m:M {title: 'One'}), (p:Q) SET p += properties(m)"),
        refused("MATCH ()-[r {w: 1}]->(m) SET m += properties(r)", "'updated_at' as one of all the properties"),
    ],
    "computed_keys_escaped": [same("MATCH (m:M) UNWIND ['labels', 'title'] AS key RETURN key, properties(m)[key]")],
    "keys_unescaped": [same(CAST + "RETURN keys(m), keys(r), 'labels' IN keys(m)")],
    "null_operand": [same(P + "RETURN [1] + $x, tail($x), split(p.name, $x), p.name =~ $x", x=None)],
    "loop_over_nothing": [
        same("RETURN [x IN $a | x], any(x IN $b WHERE toLower(x) = 'a'), [x IN $b | x.name + 'a']", a=None, b=[]),
        same(P + "WHERE all(x IN $b WHERE x IN p.tags) RETURN p.name, [x IN $b | toLower(x)] + ['a']", b=[]),
    ],
    "loops_fail_aloud": [
        same(P + "WHERE all(t IN p.tags WHERE t < coalesce($t, 'a')) RETURN p.name", t="z"),
        same(
            "UNWIND range(0, 4) AS a UNWIND range(a, 4) AS b WITH [1, 2, null, 2][a..b] AS l RETURN l, "
            "any(x IN l WHERE x > 1), all(x IN l WHERE x > 1), none(x IN l WHERE x > 1), single(x IN l WHERE x > 1)"
        ),
        same(P + "RETURN any(x IN p.absent WHERE x = 1), [x IN p.absent | x]"),
        fails("RETURN any(x IN [0] WHERE 1 / x > 0)", "zero"),
    ],
    "null_index": [same(CAST + "RETURN ['x', 'y'][r.w], $l[r.w]", l=["x", "y"])],
    "string_plus_number": [same("MATCH (m:M) RETURN m.title + ' (' + m.year + ')', 1 + 'a', 'a' + $x", x=1.5)],
    "division_by_zero": [
        fails(P + "RETURN 4.0 / (p.age - p.age)", "divided by zero"),
        same(P + "RETURN CASE WHEN p.age <> 30 THEN p.score / (p.age - 30) END, 1 / (p.score - p.score)"),
    ],
    "integer_beside_float": [same("RETURN [x IN [1, 2] | round(x * 1.5 + 1) + x * $n] AS x", n=2**40)],
    "to_string": [
        same(P + "RETURN toString(p.seen), toString(p.born), toString(p.score), toString(p.ok), toString(p.name)"),
        refused(P + "RETURN toString(p.score * 1e7)", "spells this value"),
    ],
    "conversions": [
        same("RETURN toFloat(' 1.5 '), toBoolean('TRUE'), toInteger(true), toInteger('1.9'), toInteger('x')"),
        refused("RETURN toInteger('9007199254740993')", "2^53"),
        refused("RETURN toFloat('NaN')", "does not read NaN"),
    ],
    "rounding": [
        same("UNWIND [-2.5, 2.5, -0.4, 1.005, 0.285, -1.25] AS x RETURN round(x), round(x, 2), round(x, $n)", n=1)
    ],
    "size_in_characters": [same(P + "RETURN size(p.name), size(p.tags), size('é😀'), isEmpty(p.name)")],
    "length_of_paths_only": [fails("RETURN length('abc')", "Use size()")],
    "trimming": [same("RETURN trim($s), ltrim($s), rtrim($s)", s="\t\u2003 a\u00a0\n")],
    "substrings": [
        same(P + "RETURN left(p.name, $n), right(p.name, $n), right(p.name, 9), substring(p.name, $n)", n=1),
        fails("RETURN substring('abc', -1)", "negative"),
    ],
    "splitting": [
        refused("RETURN split('abc', $by)", "empty separator", by=""),
        same(P + "RETURN split('a,b', p.absent), split(p.name, $by)", by="n"),
    ],
    "regex_matches_whole": [
        same(P + r"RETURN p.name =~ 'n', p.name =~ 'A|Bob', p.name =~ '\\w+', p.name =~ '(?i)cÉ', p.age =~ '30'"),
        same(P + "WHERE p.name =~ '(?i).*' + $q + '.*' RETURN p.name", q="AN"),
        refused(P + "WHERE p.name =~ '(?!A).*' RETURN p.name", "(?!"),
        refused(P + "WHERE p.name =~ $r RETURN p.name", "possessive", r="A.*+n"),
    ],
    "missing_synonyms": [same("RETURN pi(), e(), lower('A'), upper('a'), character_length('é')")],
    "temporal_constructors": [
        same(
            "RETURN datetime($d), localdatetime($d), date($d), duration($p), date($none)",
            d="2020-01-02",
            p="P1D",
            none=None,
        ),
        same(P + "RETURN datetime(p.seen), date(p.seen), datetime({epochSeconds: 1000}), duration({days: $n})", n=2),
        refused("UNWIND ['2020-01-01T10:00[Europe/Paris]'] AS s RETURN datetime(s)", "cannot be read"),
        fails("RETURN date('2020-02-30')", "cannot read"),
        fails(P + "RETURN date(p.name)", "cannot be read"),
        refused("RETURN datetime('2020-10-25T02:30+01:00[Europe/Paris]')", "would change"),
    ],
    "temporal_fields": [
        same(P + "RETURN p.born.year, p.born.dayOfWeek, p.seen.hour, p.seen.epochMillis, $d.month", d=DAY),
        same(P + "WHERE p.born.year < date().year RETURN duration.inDays(p.born, $d).days", d=DAY),
    ],
    "timestamp": [same("RETURN timestamp() > 1700000000000 AS x")],
    "extremes": [refused(P + "RETURN max(p.seen)", "not in UTC"), same("MATCH (p:Q) RETURN max(p.seen), min(p.tags)")],
    "branches_keep_their_types": [
        same(P + "RETURN CASE WHEN p.ok THEN p.age ELSE 'x' END, coalesce(p.age, 'none'), coalesce(p.tags, [])"),
        same(P + "RETURN CASE WHEN p.ok THEN p END, CASE WHEN p.age = 30 THEN 'x' ELSE 60 / (p.age - 30) END"),
        same(P + "WHERE NOT coalesce(p.hidden, false) UNWIND coalesce(p.more, ['a']) AS x RETURN count(x)"),
        same(P + "SET p.since = coalesce(p.since, $day), p.ok = coalesce(p.ok, true)", day=DAY),
        refused(P + "WITH CASE WHEN p.ok THEN p.name ELSE [1] END AS x RETURN x", "type"),
        same(P + "RETURN coalesce(p.born, p.absent) AS x ORDER BY x DESC"),
        refused(P + "RETURN coalesce(p.born, 'never') AS x ORDER BY x", "differ in type"),
        same(
            P + "RETURN p.name, coalesce(p.born, 'unknown') ORDER BY CASE WHEN $by THEN p.age ELSE 'x' END, p.name",
            by=True,
        ),
        same(P + "WITH CASE WHEN p.ok THEN 'x' ELSE p.age END AS k RETURN size(collect(k)), count(k)"),
    ],
    "subqueries_as_comprehensions": [
        same(P + "WHERE NOT EXISTS { (p)-[:A]->(m) WHERE m.year > $y } RETURN p.name", y=2000),
        same(P + "RETURN p.name, COUNT { MATCH (p)-[:K*1..2]->() }, EXISTS { MATCH (p)-->(m:M) RETURN m }"),
        same(P + "WHERE p.name = 'Dan' OR (p)-[:A]->()<-[:D]-() RETURN p.name"),
        refused(P + "UNWIND [1, 2] AS w RETURN COUNT { (p)-[r]->() WHERE r.w = w }", "reads `w`"),
        same(P + "RETURN p.name, exists((p)-[:A]->())"),
        refused("RETURN COUNT { (:P) }", "node from outside"),
    ],
    "entities_compared_by_id": [
        same("MATCH (:Q)-[:A]->(m) WITH collect(m) AS ms MATCH (x:M) RETURN x.title, x IN ms, x = ms[0]"),
        same("MATCH ()-[r:D]->() WITH collect(r) AS rs MATCH ()-[s]->() WHERE NOT s IN rs RETURN count(*)"),
        same("MATCH (a:P), (b:P) WHERE id(a) <> id(b) RETURN count(*)"),
        refused("MATCH (a:P), (b:P) WHERE a < b RETURN count(*)", "Compare a property"),
    ],
    "label_of_a_value": [same(P + "WITH collect(p) AS ps RETURN [x IN ps WHERE x:Q | x.name] AS names")],
    "count_skips_nulls": [same(CAST + "RETURN p.name, count(m), count(r), count(*) ORDER BY count(m) DESC, p.name")],
    "sum_of_nothing": [
        refused("UNWIND [$n, $n] AS x RETURN sum(x)", "too large", n=2**62),
        same(CAST + "WITH p, sum(r.w) AS w, sum(m.absent) AS none RETURN p.name, w, none"),
    ],
    "map_projection": [same(CAST + "WITH p, m, 1 AS one RETURN p {.name, one, k: p.age + 1}, m {.title}")],
    "ids_refused": [refused(P + "RETURN elementId(p)", "property that identifies")],
    "nulls_sort_last": [
        same(P + "RETURN DISTINCT p.age AS age ORDER BY age LIMIT 5"),
        refused(P + "RETURN [p.name] AS l ORDER BY l", "ORDER BY a list"),
        same(P + "RETURN p.name ORDER BY p.age DESC, p.name LIMIT 2"),
        same(CAST + "RETURN DISTINCT m.year AS year ORDER BY m.year DESC"),
    ],
    "entity_values_boxed": [
        same(P + "WITH collect(p) AS ps UNWIND ps AS x RETURN x, labels(x), x.name"),
        same("MATCH t = (:Q)-[:A]->() UNWIND relationships(t) AS x RETURN x, type(x)"),
        same("MATCH (p:Q) WITH head(collect(p)) AS x WHERE x.age > 1 RETURN x"),
    ],
    "outer_values_before_the_loop": [
        same(P + "WHERE any(w IN $l WHERE p.score * 2 > w) RETURN p.name", l=[4]),
        same(P + "WHERE all(t IN p.tags WHERE COUNT { (p)-->() } > 3) RETURN p.name"),
        same(CAST + "WHERE any(w IN $words WHERE m.title CONTAINS w) RETURN p.name, m.title", words=["O"]),
        same(P + "WHERE any(w IN $words WHERE toLower(p.name) CONTAINS w) RETURN p.name", words=["an", "zz"]),
        same(P + "RETURN [t IN p.tags WHERE t <> $t | t + p.name] AS x", t="x"),
    ],
    "typed_arguments": [
        same("MATCH (p:P {name: $m.name}) RETURN $m['n'] + p.age, $m.absent, $m", m={"name": "Ann", "n": 1}),
        same("WITH $m AS m RETURN m.a.b, $l[0].k", m={"a": {"b": "x"}}, l=[{"k": 1}]),
        same(
            P + "WHERE p.age IN $ages OR p.born < $d RETURN p.name, p.score - $n, $a + $a",
            ages=[25, 2.5],
            d=DAY,
            n=-1,
            a="a",
        ),
        same(P + "WHERE $q IS NULL OR toLower(p.name) CONTAINS toLower($q) RETURN p.name", q=None),
        same(
            "UNWIND $l AS x RETURN x + 1, $l + [3], $mixed, $nested", l=[1, 2], mixed=[1, "a", None], nested=[[], [1]]
        ),
        same("RETURN $a, $b", a=Temporal("datetime", "2020-07-02T03:04:05+02:00", "Europe/Paris"), b=float("inf")),
    ],
}
