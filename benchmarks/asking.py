"""`ask` beside hand-written Cypher on Neo4j, and how quickly and how well names are matched among 100,000."""

import random
import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.measure import report, seconds, side_by_side
from ontology_tools import ToolCallError, ToolRegistry
from ontology_tools.language.spelling import unaccented
from tests.support.exports import write_files
from tests.support.neo4j_server import LTS, running_neo4j
from tests.support.tools import define

REPS, CUSTOMERS, PRODUCTS, ORDERS, NAMES = 50, 20_000, 5_000, 75_000, 100_000
MANIFEST = """
nodes:
  - {file: reps.csv, label: Rep, key: id}
  - {file: customers.csv, label: Customer, key: id, links: ["rep:SERVED_BY:Rep.id"]}
  - {file: products.csv, label: Product, key: id}
  - {file: orders.csv, label: Order, key: id, links: ["customer:PLACED_BY:Customer.id"]}
  - {file: people.csv, label: Person, key: id}
relationships:
  - {file: lines.csv, type: HOLDS, from: "order:Order.id", to: "product:Product.id"}
"""
ONTOLOGY = """
classes:
  Rep: {key: id, title: name}
  Customer: {key: id, title: name, properties: [country], scope: {path: rep.id, bind: sub}}
  Order: {key: id, properties: [day, total], scope: {path: customer.rep.id, bind: sub}}
  Product: {key: id, title: name, properties: [category]}
  Line: {properties: [quantity, price], measures: {revenue: sum(quantity * price)}}
  Person: {key: id, title: name}
links:
  - {from: Customer, type: SERVED_BY, to: Rep, name: rep, inverse: customers}
  - {from: Order, type: PLACED_BY, to: Customer, name: customer, inverse: orders}
  - {from: Order, type: HOLDS, to: Product, name: products, inverse: orders, as: Line}
tools: [{name: ask, builtin: ask}, {name: find, builtin: find}]
"""
# Each question as a request and as hand-written Cypher. One with $sub is asked under that scope.
QUESTIONS = {
    "a total": (
        {"from": "Line", "where": ["year(order.day) = 2024"], "select": ["revenue"]},
        "MATCH (o:Order)-[l:HOLDS]->(:Product) WHERE o.day.year = 2024 RETURN sum(l.quantity * l.price)",
    ),
    "a ranking of nodes": (
        {"from": "Order", "select": ["customer", "sum(total) AS s"], "order_by": ["s DESC"], "limit": 5},
        "MATCH (o:Order)-[:PLACED_BY]->(c:Customer) WITH c, sum(o.total) AS s RETURN c.name, s ORDER BY s DESC LIMIT 5",
    ),
    "groups two hops away": (
        {"from": "Line", "select": ["order.customer.country AS c", "revenue"], "order_by": ["c"]},
        "MATCH (c:Customer)<-[:PLACED_BY]-(:Order)-[l:HOLDS]->(:Product) "
        "RETURN c.country AS c, sum(l.quantity * l.price) ORDER BY c",
    ),
    "a trend": (
        {
            "from": "Order",
            "where": ["day >= '2024-01-01'"],
            "select": ["year(day) AS y", "count(*)"],
            "order_by": ["y"],
        },
        "MATCH (o:Order) WHERE o.day >= date('2024-01-01') RETURN o.day.year AS y, count(*) ORDER BY y",
    ),
    "two grains": (
        {"from": "Order", "select": ["customer.rep AS r", "sum(total)", "count(lines)"], "order_by": ["r"]},
        "MATCH (r:Rep)<-[:SERVED_BY]-(:Customer)<-[:PLACED_BY]-(o:Order) "
        "WITH r, sum(o.total) AS s, sum(COUNT { (o)-[:HOLDS]->(:Product) }) AS n RETURN r.name AS r, s, n ORDER BY r",
    ),
    "who never": (
        {"from": "Customer", "without": ["year(orders.day) = 2025"], "select": ["count(*)"]},
        "MATCH (c:Customer) WHERE NOT EXISTS { (c)<-[:PLACED_BY]-(o:Order) WHERE o.day.year = 2025 } RETURN count(*)",
    ),
    "a condition on a count": (
        {"from": "Customer", "where": ["count(orders) > 8"], "select": ["count(*)"]},
        "MATCH (c:Customer)<-[:PLACED_BY]-(:Order) WITH c, count(*) AS n WHERE n > 8 RETURN count(*)",
    ),
    "who bought a product": (
        {"from": "Customer", "with": ["orders.products = 'product 77'"], "select": ["count(*)"]},
        "MATCH (:Product {name: 'Product 77'})<-[:HOLDS]-(:Order)-[:PLACED_BY]->(c:Customer) RETURN count(DISTINCT c)",
    ),
    "a lookup by name": (
        {"from": "Customer", "where": ["this = 'customer 77'"], "select": ["sum(orders.total)"]},
        "MATCH (:Customer {name: 'Customer 77'})<-[:PLACED_BY]-(o:Order) RETURN sum(o.total)",
    ),
    "a total under a scope": (
        {"from": "Line", "select": ["product.category AS c", "revenue"], "order_by": ["c"]},
        "MATCH (:Rep {id: $sub})<-[:SERVED_BY]-(:Customer)<-[:PLACED_BY]-(:Order)-[l:HOLDS]->(p:Product) "
        "RETURN p.category AS c, sum(l.quantity * l.price) ORDER BY c",
    ),
}
SYLLABLES = [
    "an",
    "bé",
    "cor",
    "da",
    "el",
    "fi",
    "gü",
    "ha",
    "is",
    "jo",
    "ka",
    "lu",
    "mi",
    "nø",
    "or",
    "pa",
    "qui",
    "ra",
    "sa",
    "te",
    "ul",
    "vi",
    "wen",
    "xa",
    "yo",
    "zé",
    "ber",
    "ton",
    "ski",
    "son",
]


def made_up_names(chance):
    """As with real ones, a few given names are common, and some family names are shared."""

    def word(syllables):
        return "".join(chance.choices(SYLLABLES, k=syllables)).capitalize()

    given, family = (
        [word(chance.randint(2, 3)) for _ in range(800)],
        [word(chance.randint(2, 4)) for _ in range(30_000)],
    )
    names = set()
    while len(names) < NAMES:
        prefix = chance.choices(["", "O'", f"{word(2)}-"], [90, 5, 5])[0]
        names.add(f"{chance.choice(given)} {prefix}{chance.choice(family)}")
    return sorted(names)


def exports(chance, names):
    def table(header, rows):
        return "\n".join([header, *(",".join(map(str, row)) for row in rows)])

    def day():
        return f"{chance.randint(2022, 2025)}-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"

    customers = ((n, f"Customer {n}", f"Land {n % 30}", chance.randrange(REPS)) for n in range(CUSTOMERS))
    orders = ((n, day(), chance.randrange(10**5) / 100, chance.randrange(CUSTOMERS)) for n in range(ORDERS))
    lines = (
        (n, each, chance.randint(1, 5), each / 4) for n in range(ORDERS) for each in chance.sample(range(PRODUCTS), 3)
    )
    return {
        "reps.csv": table("id,name", ((n, f"Rep {n}") for n in range(REPS))),
        "customers.csv": table("id,name,country,rep", customers),
        "products.csv": table("id,name,category", ((n, f"Product {n}", f"Kind {n % 12}") for n in range(PRODUCTS))),
        "orders.csv": table("id,day,total,customer", orders),
        "lines.csv": table("order,product,quantity,price", lines),
        "people.csv": table("id,name", enumerate(names)),
        "import.yaml": MANIFEST,
        "ontology.yaml": ONTOLOGY,
    }


def beside_cypher(registry):
    def rows(result):
        return [[round(cell, 2) if isinstance(cell, float) else cell for cell in row.values()] for row in result.rows]

    ratios = []
    for what, (request, cypher) in QUESTIONS.items():
        is_scoped = "$sub" in cypher
        define(
            registry, {"name": "by_hand", "cypher_query": cypher, "parameters": {"sub": "integer"} if is_scoped else {}}
        )
        view = registry.for_caller(context={"sub": 7}) if is_scoped else registry
        asked, by_hand = (
            partial(view.run, "ask", request),
            partial(view.run, "by_hand", {"sub": 7} if is_scoped else {}),
        )
        if rows(asked()) != rows(by_hand()):
            sys.exit(f"The two answers differ for {what}.")
        side_by_side(asked, by_hand, rounds=10)
        ours, theirs = side_by_side(asked, by_hand, rounds=15)
        ratios.append(ours / theirs)
        detail = f"{ours * 1000:.1f} ms against {theirs * 1000:.1f} ms"
        report(f"ask over hand-written Cypher: {what}", ours / theirs, at_most=1.5, detail=detail)
    report("The geometric mean of those", statistics.geometric_mean(ratios), at_most=1.5)


def retyped(name, chance):
    words = chance.choice([str.lower, str.upper, str])(chance.choice([unaccented, str])(name))
    words = words.replace("'", chance.choice(["", " ", "'"])).replace("-", chance.choice(["", " ", "-"])).split()
    return " ".join(chance.sample(words, len(words)))


def with_a_typo(name, chance):
    place, letter = chance.randrange(len(name) - 1), chance.choice("abcdefghijklmnopqrstuvwxyz")
    before, here, following, after = name[:place], name[place], name[place + 1], name[place + 2 :]
    return before + chance.choice([following, letter + following, letter + here + following, following + here]) + after


def names_matched(registry, names, chance):
    def outcome(key):
        request = {"from": "Person", "where": [f'this = "{retyped(names[key], chance)}"'], "select": ["id"]}
        try:
            found = [row["id"] for row in registry.run("ask", request).rows]
        except ToolCallError as error:
            return "listed" if f"(id {key})" in str(error) else "missed"
        return "matched" if found == [key] else "wrong" if found else "missed"

    def is_found(key):
        found = registry.run("find", {"class": "Person", "text": with_a_typo(names[key], chance)})
        return key in [row["key"] for row in found.rows[:3]]

    keys, outcomes, found = chance.sample(range(NAMES), 1000), [], []
    report("Seconds for the first name, which builds the index", seconds(lambda: (outcome(0), is_found(0))))
    matching = sorted(seconds(lambda key=key: outcomes.append(outcome(key))) for key in keys)
    finding = sorted(seconds(lambda key=key: found.append(is_found(key))) for key in keys)
    report("Milliseconds for a call that matches a name, 95th percentile", matching[950] * 1000, at_most=50)
    report("Milliseconds for `find` with a typo, 95th percentile", finding[950] * 1000, at_most=50)
    share = (outcomes.count("matched") + outcomes.count("listed")) / len(keys)
    report(
        "Retyped names that are matched or listed", share, at_least=0.99, detail=f"{outcomes.count('listed')} listed"
    )
    report("Retyped names that are taken for another", outcomes.count("wrong"), at_most=0)
    report("Names with a typo that `find` has in its first three", statistics.mean(found), at_least=0.95)


def main():
    chance = random.Random(1)
    names = made_up_names(chance)
    with running_neo4j(LTS, quick=False) as server, tempfile.TemporaryDirectory() as name:
        folder = write_files(Path(name), exports(chance, names))
        with ToolRegistry(server.uri, auth=server.auth) as registry:
            registry.import_manifest(folder / "import.yaml")
            registry.load(folder / "ontology.yaml")
            beside_cypher(registry)
            names_matched(registry, names, chance)


if __name__ == "__main__":
    main()
