"""Small random graphs, and random queries over them whose answers Cypher fixes."""

import random
import re

NAMES = ["Ann", "ann", "Bob", "Cé", " Dan\t", "", "it's", "a%b", "東京", "12"]
PROPERTIES = {
    "integer": ("age", [0, 1, 2, 3, -7, 30]),
    "float": ("score", [0.5, 1.5, -2.5, 2.0, 0.285, 10.25]),
    "string": ("name", NAMES),
    "boolean": ("ok", [True, False]),
    "list": ("tags", [["x"], ["x", "y"], ["y", "Cé", "y"]]),
}
DATES = ["date('2020-01-31')", "date('1999-12-01')", "date('2020-02-29')"]
# `{i}` stands for an integer, and so on: float, string, boolean, list of strings, date, node.
FORMS = {
    "integer": [
        *("({i} + {i})", "({i} - {i})", "({i} * {i})", "({i} / 2)", "({i} % 3)", "-({i})", "abs({i})", "sign({f})"),
        *("size({s})", "size({l})", "toInteger({f})", "toInteger({s})", "coalesce({i}, {i})", "({d}).year"),
        *("CASE WHEN {b} THEN {i} ELSE {i} END", "CASE {s} WHEN 'Ann' THEN 1 WHEN {s} THEN {i} END", "[{i}, 5][0]"),
        *("COUNT {{ ({n})-[:R]->() }}", "COUNT {{ ({n})-[e]-(z:A) WHERE z.age > 1 }}", "size(labels({n}))"),
        "size(keys({n}))",
    ],
    "float": [
        *("({f} + {i})", "({f} * {f})", "({i} / 4.0)", "round({f})", "round({f}, 2)", "floor({f})", "toFloat({i})"),
        *("coalesce({f}, {f})", "CASE WHEN {b} THEN {f} END", "ceil({i})", "toFloat({s})"),
    ],
    "string": [
        *("({s} + {s})", "toLower({s})", "toUpper({s})", "trim({s})", "substring({s}, 1, 2)", "left({s}, 2)"),
        *("right({s}, 2)", "replace({s}, 'n', {s})", "toString({i})", "toString({f})", "toString({d})", "({l})[0]"),
        *("('#' + {i})", "coalesce({s}, {s})", "CASE WHEN {b} THEN {s} ELSE {s} END", "last({l})", "({l})[{i}]"),
    ],
    "boolean": [
        *("({i} > {i})", "({i} = {f})", "({f} <= {f})", "({s} < {s})", "({s} = {s})", "({s} <> {i})", "({d} < {d})"),
        *("({b} AND {b})", "({b} OR {b})", "({b} XOR {b})", "(NOT {b})", "({i} IS NULL)", "({l} IS NOT NULL)"),
        *("({s} CONTAINS {s})", "({s} STARTS WITH {s})", "({s} IN {l})", "({i} IN [1, 2.0, null])", "({l} = {l})"),
        *(r"({s} =~ '(?i)a\\w*')", "({s} =~ 'n|.é')", "any(t IN {l} WHERE t = {s})", "all(t IN {l} WHERE t < {s})"),
        *("single(t IN {l} WHERE size(t) * 1.5 > {i})", "none(t IN {l} WHERE coalesce({s}, t) = t)"),
        *("EXISTS {{ ({n})-[:R]->(:B) }}", "(NOT EXISTS {{ MATCH ({n})<-[e]-(z) WHERE e.w > 1 }})", "({n}:A)"),
        *("({n} = {n})", "({n} IS NULL)", "({n} IN [{n}, {n}])", "exists(({n})-[:S]-())", "isEmpty({s})"),
    ],
    "list": [
        *("({l} + {l})", "({l} + ['z'])", "({l})[1..]", "({l})[..-1]", "tail({l})", "split({s}, 'n')", "[{s}, {s}]"),
        *("[t IN {l} WHERE t <> {s} | toUpper(t)]", "coalesce({l}, [])", "CASE WHEN {b} THEN {l} ELSE ['q'] END"),
    ],
    "date": ["({d} + duration('P1M'))", "coalesce({d}, {d})", "CASE WHEN {b} THEN {d} END"],
}
RESULTS = [
    *("coalesce({i}, {s})", "coalesce({f}, 0)", "CASE WHEN {b} THEN {i} ELSE {s} END", "[{i}, {f}, {s}]", "{n}"),
    *("{{k: {i}, n: {n}}}", "{n} {{.name, k: {b}}}", "{n} {{.*}}", "properties({n})", "CASE WHEN {b} THEN {n} END"),
]
AGGREGATES = [
    *("count(*)", "count({n})", "count(DISTINCT {n})", "count({s})", "count(DISTINCT {i})", "sum({i})", "avg({i})"),
    *("min({s})", "max({i})", "max({d})", "min({f})", "size(collect({n}))", "size(collect(DISTINCT {s}))"),
    "sum({i}) * 2 + count(*)",
]
# `{x}` and `{y}` are nodes, `{e}` is a relationship, and `{z}` is a new name.
NODE_WRITES = [
    *("SET {x}.age = 7", "SET {x}.name = 'new', {x}.extra = 1", "SET {x} += {{score: 0.5, age: null}}", "SET {x}:C"),
    *("SET {x}.age = coalesce({x}.age, 0) + 1", "SET {x}.copy = {x}.name + '!'", "SET {x}.id = {x}.id"),
    *("SET {x}.created_at = 1, {x}.labels = 'x'", "SET {x} = {{id: {x}.id, updated_at: 2}}", "REMOVE {x}:A"),
    *("REMOVE {x}.age, {x}.created_at", "CREATE (:C {{id: {x}.id, age: {i}, name: {s}}})", "MERGE (:A {{age: 1}})"),
    "MERGE ({z}:C {{id: {x}.id}}) ON CREATE SET {z}.age = 1, {z}.ok = true ON MATCH SET {z}.ok = true",
]
EDGE_WRITES = ["SET {e}.w = 1", "SET {e} += {{w: 2, created_at: 1}}", "REMOVE {e}.w", "DELETE {e}"]
# Each `<-` with its `->` becomes one direction or the other.
LINKS = [
    *("CREATE ({x})<-[:S {{w: {i}}}]->({y})", "CREATE ({x})<-[:T]->(:C {{id: {x}.id}})<-[:R {{src_id: 1}}]->({y})"),
    *("MERGE ({x})<-[:T]->({y})", "MERGE ({x})<-[:R]->({y})", "MERGE ({x})<-[:R {{w: 1}}]->({y})"),
    "MERGE ({x})<-[{z}:S]->({y}) ON CREATE SET {z}.w = 9 ON MATCH SET {z}.seen = true",
    "MERGE ({z}:C {{id: 0}}) MERGE ({x})<-[:T]->({z})",
    "MERGE ({z}:C {{id: 0}}) MERGE ({x})-[:T]-({z})",
]
_WIDE_VALUES = ["1", "0.5", "'x'", "true", "[1, 2]", "['x']", DATES[0]]
_KINDS = dict(zip("ifsbld", ("integer", "float", "string", "boolean", "list", "date"), strict=True))


def graph(seed):
    """One CREATE. It has self-loops, parallel edges, nodes with two labels or none, and missing properties.

    With an odd seed its schema is wide, which changes the engine's plans.
    """
    chance, parts = random.Random(seed), []
    size = chance.randint(4, 8)
    for number in range(size):
        held = [f"{key}: {chance.choice(values)!r}" for key, values in PROPERTIES.values() if chance.random() < 0.7]
        held += [f"day: {chance.choice(DATES)}"] * (chance.random() < 0.6)
        labels = chance.choice([":A", ":A", ":B", ":B", ":A:B", ""])
        if seed % 2:
            held += _wide(chance, 40)
            labels += f":Wide{number}" * (chance.random() < 0.5)
        parts.append(f"(n{number}{labels} {{{', '.join([f'id: {number}', *held])}}})")
    for number in range(chance.randint(size, 2 * size)):
        weight = f", w: {chance.randint(0, 3)}" * (chance.random() < 0.7)
        start, end = chance.randrange(size), chance.randrange(size)
        parts.append(f"(n{start})-[:{chance.choice('RRS')} {{id: {number}{weight}}}]->(n{end})")
    for number in range(6 * (seed % 2)):
        held = ", ".join([f"id: {100 + number}", *_wide(chance, 10)])
        parts.append(f"(n{chance.randrange(size)})-[:WIDE{number} {{{held}}}]->(n{chance.randrange(size)})")
    return "CREATE " + ", ".join(parts)


def _wide(chance, columns):
    """Some of so many further properties, and of those that are named like the engine's own columns."""
    values = {f"wide{number}": _WIDE_VALUES[number % len(_WIDE_VALUES)] for number in range(columns)}
    values |= {"created_at": chance.randint(0, 3), "updated_at": 1, "node_id": 2, "rel_type": "'x'"}
    return [f"{key}: {value}" for key, value in values.items() if chance.random() < 0.4]


class Query:
    """Has `.text`, `.parameters` and the number of its `.writes`."""

    def __init__(self, seed, writes=False):
        self._chance, self.parameters, self._scope, self._count = random.Random(seed), {}, {}, 0
        clauses = [self._match("MATCH")]
        for _ in range(self._chance.choice([0, 1, 1, 2])):
            clauses.append(self._chance.choice([self._further_match, self._with, self._with, self._unwind])())
        # Two of one family could change one property through two variables, and then the order of the rows decides.
        families = [NODE_WRITES, LINKS, EDGE_WRITES if self._of("edge") else LINKS]
        self.writes = self._chance.randint(1, 2) if writes else 0
        clauses += map(self._write, self._chance.sample(families, self.writes))
        ending = [] if writes and self._maybe(0.6) else [self._return()]
        self.text = " ".join([*clauses, *ending])

    def _maybe(self, share):
        return self._chance.random() < share

    def _new(self, kind):
        self._count += 1
        self._scope[name := f"v{self._count}"] = kind
        return name

    def _of(self, kind):
        return [name for name, held in self._scope.items() if held == kind]

    def _fill(self, form, depth=1, **fixed):
        query = self

        class Parts(dict):
            def __missing__(self, letter):
                return query._node() if letter == "n" else query._value(_KINDS[letter], depth)

        return form.format_map(Parts(fixed))

    def _node(self):
        return self._chance.choice(self._of("node"))

    def _value(self, kind, depth=2):
        if depth and self._maybe(0.6):
            return self._fill(self._chance.choice(FORMS[kind]), depth - 1)
        if self._of(kind) and self._maybe(0.5):
            return self._chance.choice(self._of(kind))
        if kind == "integer" and self._of("edge") and self._maybe(0.3):
            return self._chance.choice(self._of("edge")) + ".w"
        if kind == "integer" and self._maybe(0.1):
            return f"{self._chance.choice(self._of('node') + self._of('edge'))}.created_at"
        key, values = PROPERTIES.get(kind, ("day", None))
        if self._maybe(0.65):
            return f"{self._node()}.{'absent' if self._maybe(0.05) else key}"
        if kind == "date":
            return self._chance.choice(DATES)
        if self._maybe(0.5):
            return repr(self._chance.choice(values))
        self.parameters[name := f"p{len(self.parameters)}"] = None if self._maybe(0.15) else self._chance.choice(values)
        return f"${name}"

    def _chain(self, known):
        def node():
            name = self._chance.choice(known) if known and self._maybe(0.45) else self._new("node")
            return f"({name}{self._chance.choice(['', '', ':A', ':B'])})"

        chain = node()
        for _ in range(self._chance.choice([0, 1, 1, 1, 2])):
            length = self._chance.choice(["*1..2", "*0..1", "*2"]) if self._maybe(0.15) else ""
            name = self._new("edge") if not length and self._maybe(0.5) else ""
            left, right = self._chance.choice([("-", "->"), ("-", "->"), ("<-", "-"), ("-", "-")])
            chain += f"{left}[{name}{self._chance.choice([':R', ':R', ':S', ':R|S', ''])}{length}]{right}{node()}"
        return chain

    def _where(self, share=0.4):
        return f" WHERE {self._value('boolean')}" if self._maybe(share) else ""

    def _match(self, keyword):
        chains = [self._chain(self._of("node")) for _ in range(2 if self._maybe(0.15) else 1)]
        return f"{keyword} {', '.join(chains)}{self._where()}"

    def _further_match(self):
        return self._match(self._chance.choice(["MATCH", "OPTIONAL MATCH", "OPTIONAL MATCH"]))

    def _unwind(self):
        if self._maybe(0.3):
            node, self._scope = self._node(), {}
            return f"WITH collect({node}) AS nodes UNWIND nodes AS {self._new('node')}"
        if self._maybe(0.3):
            rows = [{"k": self._chance.choice([1, 2, None]), **self._chance.choice([{}, {"j": "x"}])} for _ in range(3)]
            self.parameters[name := f"p{len(self.parameters)}"] = rows
            row = self._new("row")
            return (
                f"UNWIND ${name} AS {row} WITH *, {row}.k AS {self._new('integer')}, {row}.j AS {self._new('string')}"
            )
        return f"UNWIND {self._value('list')} AS {self._new('string')}"

    def _with(self):
        kept = {name: kind for name, kind in self._scope.items() if kind in ("node", "edge") and self._maybe(0.5)}
        kept[self._node()] = "node"
        kind = self._chance.choice(["integer", "float", "string", "boolean"])
        value = self._value(kind)
        if self._maybe(0.4):
            kind, value = "integer", self._fill(self._chance.choice(AGGREGATES[:6]))
        self._scope = dict(kept)
        name = self._new(kind)
        cut = self._order([name, *(f"{each}.id" for each in kept)]) if self._maybe(0.4) else ""
        return f"WITH {'DISTINCT ' * self._maybe(0.2)}{', '.join(kept)}, {value} AS {name}{cut}{self._where(0.3)}"

    def _order(self, keys):
        """By all that tells the rows apart, so that a cut has no tie to settle."""
        order = " ORDER BY " + ", ".join(key + " DESC" * self._maybe(0.5) for key in keys)
        return order + " SKIP 1" * self._maybe(0.2) + f" LIMIT {self._chance.randint(1, 5)}" * self._maybe(0.5)

    def _write(self, family):
        nodes, edges = self._of("node"), self._of("edge")
        x, y = self._chance.sample(nodes, 2) if len(nodes) > 1 else nodes * 2
        form = self._chance.choice(family)
        edge = self._chance.choice(edges) if edges else None
        if form == "DELETE {e}":
            del self._scope[edge]
        form = re.sub(r"<(-\[.*?\]-)>", lambda hop: self._chance.choice([f"<{hop[1]}", f"{hop[1]}>"]), form)
        return self._fill(form, x=x, y=y, e=edge, z=self._new("written"))

    def _return(self):
        if self._maybe(0.1):
            key, way = self._value(self._chance.choice(["integer", "string"])), " DESC" * self._maybe(0.5)
            ordered = f"WITH {key} AS k, {self._node()}.id AS id ORDER BY k{way}, id"
            return f"{ordered} RETURN collect(id) AS ids, collect(k) AS ks"
        is_sortable = self._maybe(0.6)
        kinds = [kind for kind in FORMS if kind != "list" or not is_sortable]
        columns = [self._value(self._chance.choice(kinds)) for _ in range(self._chance.randint(1, 2))]
        if not is_sortable:
            columns.append(self._fill(self._chance.choice(RESULTS)))
        if self._maybe(0.35):
            columns.insert(self._chance.randint(0, 1), self._fill(self._chance.choice(AGGREGATES)))
        names = [f"c{number}" for number in range(len(columns))]
        listed = ", ".join(f"{column} AS {name}" for column, name in zip(columns, names, strict=True))
        order = self._order(names) if is_sortable and self._maybe(0.6) else ""
        return f"RETURN {'DISTINCT ' * self._maybe(0.15)}{listed}{order}"
