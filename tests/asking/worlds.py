"""Small random graphs, random requests, and a naive way to answer them. It imports nothing of the compiler.

A request is made as nested tuples. `text` writes one out for `ask`, and `Naive` works on the tuples themselves.
"""

import datetime as dt
import itertools
from dataclasses import dataclass, field

ONTOLOGY = """
classes:
  Staff:
    key: id
    title: name
    properties: {"*": {}, wage: {roles: [boss]}, secret: {hidden: true}}
  Buyer:
    key: id
    title: [name, city]
    properties: [size, day, wage]
    scope: {path: rep.id, bind: sub, except: [boss]}
  Order:
    key: id
    properties: [size, price, day]
    scope: {path: buyer.rep.id, bind: sub, except: [boss]}
  Item: {key: id, title: name, properties: [size, price, city]}
  Maker: {key: id, title: name, properties: [size], roles: [boss]}
  Line:
    properties: {size: {}, price: {}, wage: {roles: [boss]}}
    measures: {worth: sum(size * price), cost: sum(wage)}
links:
  - {from: Staff, type: UNDER, to: Staff, name: chief, inverse: team}
  - {from: Buyer, type: SERVED_BY, to: Staff, name: rep, inverse: buyers}
  - {from: Order, type: PLACED_BY, to: Buyer, name: buyer, inverse: orders}
  - {from: Order, type: HOLDS, to: Item, name: items, inverse: orders, as: Line}
  - {from: Item, type: MADE_BY, to: Maker, name: makers, inverse: items}
tools:
  - {name: ask, builtin: ask}
  - {name: find, builtin: find}
  - {name: describe, builtin: describe}
"""
EDGES = {
    "UNDER": ("Staff", "Staff"),
    "SERVED_BY": ("Buyer", "Staff"),
    "PLACED_BY": ("Order", "Buyer"),
    "HOLDS": ("Order", "Item"),
    "MADE_BY": ("Item", "Maker"),
}
PROPERTIES = {
    "Staff": ["name", "size", "wage"],
    "Buyer": ["name", "city", "size", "day", "wage"],
    "Order": ["size", "price", "day"],
    "Item": ["name", "size", "price", "city"],
    "Maker": ["name", "size"],
    "Line": ["size", "price", "wage"],
}
TITLES = {"Staff": ["name"], "Buyer": ["name", "city"], "Item": ["name"], "Maker": ["name"], "Order": []}
# By class and name: the target, the type, and what the step does.
STEPS = {
    "Staff": {
        "chief": ("Staff", "UNDER", "out"),
        "team": ("Staff", "UNDER", "in"),
        "all_chief": ("Staff", "UNDER", "out*"),
        "all_team": ("Staff", "UNDER", "in*"),
        "buyers": ("Buyer", "SERVED_BY", "in"),
    },
    "Buyer": {"rep": ("Staff", "SERVED_BY", "out"), "orders": ("Order", "PLACED_BY", "in")},
    "Order": {"buyer": ("Buyer", "PLACED_BY", "out"), "lines": ("Line", "HOLDS", "edges out")},
    "Item": {"lines": ("Line", "HOLDS", "edges in"), "makers": ("Maker", "MADE_BY", "out")},
    "Maker": {"items": ("Item", "MADE_BY", "in")},
    "Line": {"order": ("Order", "HOLDS", "start"), "item": ("Item", "HOLDS", "end")},
}
OPPOSITE = {"out": "in", "out*": "in*", "edges out": "start", "edges in": "end"}
OPPOSITE |= {back: way for way, back in OPPOSITE.items()}
VALUES = {
    "name": ["ash", "birch", "cedar", "damson"],
    "city": ["oslo", "lima"],
    "size": [0, 1, 2, 3, 5],
    "price": [0.5, 1.25, 4.0],
    "wage": [10, 20, 30],
    "secret": ["x", "y"],
    "day": [dt.date(2024, 12, 31), dt.date(2025, 1, 1), dt.date(2025, 3, 9)],
}


@dataclass(eq=False)
class Thing:
    labels: list
    properties: dict
    start: "Thing" = None
    end: "Thing" = None


@dataclass
class World:
    nodes: list = field(default_factory=list)
    edges: list = field(default_factory=list)

    def of(self, label):
        return [
            each
            for each in (self.edges if label == "Line" else self.nodes)
            if {"Line": "HOLDS"}.get(label, label) in each.labels
        ]

    def step(self, thing, type, way):
        if way in ("start", "end"):
            return [getattr(thing, way)]
        near, far = ("start", "end") if "out" in way else ("end", "start")
        edges = [each for each in self.edges if type in each.labels and getattr(each, near) is thing]
        if way.startswith("edges"):
            return edges
        found = list(dict.fromkeys(getattr(each, far) for each in edges))
        for each in found if way.endswith("*") else ():
            found += [further for further in self.step(each, type, way[:-1]) if further not in found]
        return found


def random_properties(chance, label):
    return {name: chance.choice(VALUES[name]) for name in PROPERTIES[label] if chance.random() < 0.85}


def random_world(chance):
    """Links are to-one in some worlds and not in others. There are gaps, parallel edges, cycles and second labels."""
    world, ids = World(), itertools.count(1)
    for label in TITLES:
        for _ in range(chance.randint(3, 6)):
            secret = {"secret": "x"} if label == "Staff" else {}
            world.nodes.append(Thing([label], random_properties(chance, label) | secret | {"id": next(ids)}))
    world.of("Staff")[0].properties["wage"] = 10
    for first, second in (("Item", "Maker"), ("Staff", "Buyer")):
        if chance.random() < 0.5:
            world.of(first)[-1].labels.append(second)
    for type, (start, end) in EDGES.items():
        most = 3 if type == "HOLDS" else chance.choice([1, 1, 2])
        for thing in world.of(start):
            for _ in range(chance.choice([0, *[most] * 3, 1])):
                properties = random_properties(chance, "Line") if type == "HOLDS" else {}
                world.edges.append(Thing([type], properties, thing, chance.choice(world.of(end))))
    return world


def class_at(root, path):
    for name in path:
        root = STEPS[root][name][0]
    return root


class Requests:
    def __init__(self, chance):
        self.chance = chance

    def make(self):
        chance = self.chance
        self.root = chance.choice(list(STEPS))
        self.paths = [(), *(self._path() for _ in range(chance.randint(1, 3)))]
        is_grouped = chance.random() < 0.7
        select = self._some(self._key, 0 if is_grouped else 1, 2) + self._some(
            self._aggregate, is_grouped, 3 * is_grouped
        )
        where = self._some(self._condition, 0, 2) + self._some(self._having, 0, chance.random() < 0.3)
        return {
            "from": self.root,
            "select": select,
            "where": where,
            "with": self._some(self._related, 0, chance.random() < 0.4),
            "without": self._some(self._related, 0, chance.random() < 0.4),
            "order_by": [(place, chance.random() < 0.5) for place in range(len(select))][: chance.randint(0, 2)],
        }

    def _some(self, make, least, most):
        return [make() for _ in range(self.chance.randint(least, most))]

    def _path(self):
        path = ()
        for _ in range(self.chance.choice([1, 1, 2, 2, 3])):
            path += (self.chance.choice(list(STEPS[class_at(self.root, path)])),)
        return path

    def _read(self, *names):
        path = self.chance.choice(self.paths)
        options = [each for each in PROPERTIES[class_at(self.root, path)] if not names or each in names]
        return ("read", path, self.chance.choice(options or ["size"]))

    def _number(self):
        read = self._read("size", "price", "wage")
        roll = self.chance.random()
        if roll < 0.25:
            return (self.chance.choice("+*/"), read, self._read("size", "price"))
        return ("coalesce", read, ("value", 7)) if roll < 0.35 else read

    def _key(self):
        path, read = self.chance.choice(self.paths), self._read()
        if self.chance.random() < 0.4 and class_at(self.root, path) != "Line":
            return ("node", path)
        return ("year", read) if read[2] == "day" and self.chance.random() < 0.5 else read

    def _aggregate(self):
        function = self.chance.choice(["count", "count", "sum", "sum", "avg", "min", "max", "count distinct"])
        if function == "count" and self.chance.random() < 0.7:
            return ("count", ("node", self.chance.choice(self.paths)))
        return (function, self._read() if function.startswith("count") else self._number())

    def _having(self):
        return (self.chance.choice(["<", ">="]), self._aggregate(), ("value", self.chance.choice([1, 2, 3])))

    def _condition(self):
        read, roll = self._read(), self.chance.random()
        if roll < 0.2:
            return (self.chance.choice(["OR", "AND"]), self._condition(), self._condition())
        if roll < 0.3:
            return ("NOT", self._condition())
        if roll < 0.4:
            return (self.chance.choice(["IS NULL", "IS NOT NULL"]), read)
        if roll < 0.5:
            return ("<", self._number(), self._number())
        return (self.chance.choice(["=", "<>", "<", ">="]), read, ("value", self.chance.choice(VALUES[read[2]])))

    def _related(self):
        roll = self.chance.random()
        return (
            ("node", self.chance.choice(self.paths[1:]))
            if roll < 0.3
            else self._having()
            if roll < 0.4
            else self._condition()
        )


def text(term):
    match term:
        case ("value", value):
            return repr(str(value)) if isinstance(value, str | dt.date) else str(value)
        case ("node", path):
            return ".".join(path) or "this"
        case ("read", path, name):
            return ".".join([*path, name])
        case ("count", ("node", ())):
            return "count(*)"
        case ("count distinct", inner):
            return f"count(DISTINCT {text(inner)})"
        case ("IS NULL" | "IS NOT NULL" as test, inner):
            return f"({text(inner)} {test})"
        case (name, *args) if name.islower() or name == "NOT":
            return f"({name}({', '.join(map(text, args))}))"
        case (operator, left, right):
            return f"({text(left)} {operator} {text(right)})"


def as_arguments(request):
    lists = {key: list(map(text, request[key])) for key in ("where", "with", "without")}
    select = [f"{text(term)} AS c{place}" for place, term in enumerate(request["select"])]
    order = [f"c{place}{' DESC' * descending}" for place, descending in request["order_by"]]
    return {"from": request["from"], "select": select, "order_by": order, **lists}


class NoSingleAnswerError(Exception):
    pass


AGGREGATES = {
    "count": len,
    "count distinct": lambda values: len(set(values)),
    "sum": sum,
    "avg": lambda values: sum(values) / len(values) if values else None,
    "min": lambda values: min(values, default=None),
    "max": lambda values: max(values, default=None),
}
OPERATORS = {
    "+": lambda a, b: a + b,
    "*": lambda a, b: a * b,
    "/": lambda a, b: a / b if b else None,
    "=": lambda a, b: a == b,
    "<>": lambda a, b: a != b,
    "<": lambda a, b: a < b,
    ">=": lambda a, b: a >= b,
    "year": lambda day: day.year,
    "NOT": lambda holds: not holds,
}


def parts(term):
    yield term
    if term[0] not in ("value", "node", "read"):
        for inner in term[1:]:
            yield from parts(inner)


def paths_in(terms):
    return list(dict.fromkeys(part[1] for term in terms for part in parts(term) if part[0] in ("node", "read")))


def aggregates(term):
    return any(part[0] in AGGREGATES for part in parts(term))


class Naive:
    """Builds every row of the left joins, as the manual tells it."""

    def __init__(self, world, request):
        self.world, self.request, self.root = world, request, request["from"]

    def answer(self):
        request = self.request
        select, having = request["select"], list(filter(aggregates, request["where"]))
        everything = [*select, *request["where"], *request["with"], *request["without"]]
        self.grains = {part: self._grain(part) for term in everything for part in parts(term) if part[0] in AGGREGATES}
        roots = [
            root
            for root in self.world.of(self.root)
            if all(self._has(root, each) for each in request["with"])
            and not any(self._has(root, each) for each in request["without"])
        ]
        filters = [each for each in request["where"] if not aggregates(each)]
        rows = [row for root in roots for row in self._rows(root, [*select, *request["where"]])]
        rows = [row for row in rows if all(self._value(each, [row]) for each in filters)]

        keys = [each for each in select if not aggregates(each)]
        if not any(map(aggregates, [*select, *having])):
            groups = self._groups(rows, [("node", path) for path in [(), *paths_in(select)]])
        elif keys:
            groups = self._holding(having, self._groups(rows, keys))
        else:
            groups = [[row for group in self._holding(having, self._groups(rows, [("node", ())])) for row in group]]
        return [[self._shown(term, group) for term in select] for group in groups]

    def _holding(self, conditions, groups):
        return [group for group in groups if all(self._value(each, group) for each in conditions)]

    def _groups(self, rows, keys):
        groups = {}
        for row in rows:
            groups.setdefault(tuple(self._value(key, [row]) for key in keys), []).append(row)
        return list(groups.values())

    def _has(self, root, condition):
        rows = self._rows(root, [condition])
        if aggregates(condition):
            return self._value(condition, rows)
        return any(self._value(condition, [row], needs_the_node=True) for row in rows)

    def _rows(self, root, terms):
        rows = [{(): root}]
        for path in sorted({each[:n] for each in paths_in(terms) for n in range(1, len(each) + 1)}, key=len):
            _, type, way = STEPS[class_at(self.root, path[:-1])][path[-1]]
            rows = [
                row | {path: thing}
                for row in rows
                for thing in (row[path[:-1]] and self.world.step(row[path[:-1]], type, way)) or [None]
            ]
        return rows

    def _value(self, term, rows, needs_the_node=False):
        name, *args = term
        if name == "value":
            return args[0]
        if name in ("node", "read"):
            thing = rows[0][args[0]]
            return thing.properties.get(args[1]) if thing and name == "read" else thing
        if name in AGGREGATES:
            once = {row[self.grains[term]]: row for row in rows if row[self.grains[term]]}
            values = (self._value(args[0], [row]) for row in once.values())
            return AGGREGATES[name]([value for value in values if value is not None])
        values = [self._value(arg, rows, needs_the_node) for arg in args]
        if name == "IS NULL":
            return values[0] is None and not (needs_the_node and rows[0][args[0][1]] is None)
        if name == "IS NOT NULL":
            return values[0] is not None
        if name == "coalesce":
            return values[1] if values[0] is None else values[0]
        if name in ("AND", "OR"):
            deciding = name == "OR"
            return deciding if deciding in values else None if None in values else not deciding
        return None if None in values else OPERATORS[name](*values)

    def _shown(self, term, group):
        value = self._value(term, group)
        if not isinstance(value, Thing):
            return str(value) if isinstance(value, dt.date) else value
        names = TITLES[class_at(self.root, term[1])]
        title = " ".join(value.properties[name] for name in names if name in value.properties)
        return title or (str(value.properties["id"]) if names else value.properties["id"])

    def _grain(self, aggregate):
        paths = sorted(paths_in([aggregate]), key=len)
        for grain in paths:
            if all(self._is_to_one(grain, path) for path in paths):
                return grain
        raise NoSingleAnswerError

    def _is_to_one(self, start, end):
        if start == end:
            return True
        is_upward = end[: len(start)] != start
        deeper = start if is_upward else end[: len(start) + 1]
        target, type, way = STEPS[class_at(self.root, deeper[:-1])][deeper[-1]]
        sources = self.world.of(target if is_upward else class_at(self.root, deeper[:-1]))
        is_single = all(len(self.world.step(each, type, OPPOSITE[way] if is_upward else way)) <= 1 for each in sources)
        return is_single and self._is_to_one(start[:-1] if is_upward else deeper, end)
