"""A small firm, with an ontology that has each kind of rule."""

DATA = """
CREATE (ann:Employee {id: 1, first: 'Ann', last: 'Lée', wage: 90, address: 'Elm St', hired: date('2020-01-06')}),
  (bob:Employee {id: 2, first: 'Bob', last: "O'Neil", wage: 50, hired: date('2019-05-01')})-[:UNDER]->(ann),
  (cy:Employee {id: 3, first: 'Cy', last: 'Ng', wage: 40})-[:UNDER]->(bob),
  (acme:Customer {code: 'ACME', name: 'Acme Süd GmbH', city: 'São Paulo', zip: '01234', tags: ['Key account']}),
  (bolt:Customer {code: 'BOLT', name: 'Bolt & Nut', city: 'Oslo', zip: '5003', since: '2021-03-04'}),
  (nord:Customer {code: 'NORD', name: 'Acme Nord GmbH', city: 'Oslo'}),
  (acme)-[:SERVED_BY]->(bob), (bolt)-[:SERVED_BY]->(cy), (nord)-[:SERVED_BY]->(cy),
  (tent:Product {sku: 'T', name: 'Tent', price: 0.1}), (rope:Product {sku: 'R', name: 'Rope', price: 0.2}),
  (:Product {sku: 'L', name: 'Lamp'}),
  (one:Order {id: 1, at: localdatetime('2025-03-31T18:30:00'), freight: 10})-[:PLACED_BY]->(acme),
  (two:Order {id: 2, at: localdatetime('2025-04-01T00:00:00'), freight: 7})-[:PLACED_BY]->(bolt),
  (one)-[:HOLDS {quantity: 1, cost: 3}]->(tent), (one)-[:HOLDS {quantity: 1, cost: 4}]->(rope),
  (two)-[:HOLDS {quantity: 3, cost: 5}]->(tent)
"""
ONTOLOGY = """\
roles: {manager: [sales]}
classes:
  Employee:
    key: id
    title: [first, last]
    properties: {"*": {}, wage: {roles: [manager]}, address: {hidden: true}}
  Customer:
    description: Who buys from us.
    key: code
    title: name
    properties: [city, zip, tags, since]
    roles: [sales]
    scope: {path: rep.id, bind: sub, except: [manager]}
  Order:
    key: id
    properties: [at, freight]
    roles: [sales]
    scope: {path: customer.rep.id, bind: sub, except: [manager]}
  Product: {key: sku, title: name, properties: [price]}
  Line:
    properties: {quantity: {}, cost: {roles: [manager]}}
    measures: {revenue: sum(quantity * product.price), margin: revenue - sum(cost)}
links:
  - {from: Employee, type: UNDER, to: Employee, name: boss, inverse: team}
  - {from: Customer, type: SERVED_BY, to: Employee, name: rep, inverse: customers}
  - {from: Order, type: PLACED_BY, to: Customer, name: customer, inverse: orders}
  - {from: Order, type: HOLDS, to: Product, name: products, inverse: orders, as: Line}
tools:
  - {name: describe, builtin: describe}
  - {name: find, builtin: find}
  - {name: ask, builtin: ask}
  - {name: read_cypher, builtin: read_cypher, roles: [sales]}
"""


def edited(*changes, text=ONTOLOGY):
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text, old
        text = text.replace(old, new, 1)
    return text


def write_ontology(folder, text=ONTOLOGY):
    (folder / "firm").mkdir(exist_ok=True)
    (folder / "firm" / "ontology.yaml").write_text(text, encoding="utf-8")
    return folder / "firm"


def set_up(registry, folder, text=ONTOLOGY):
    registry.query(DATA)
    registry.load(write_ontology(folder, text))
    return registry


def asked(view, root, *select, **more):
    """The rows, as tuples. `having` and `lacking` stand for `with` and `without`."""
    more = {{"having": "with", "lacking": "without"}.get(key, key): value for key, value in more.items()}
    return [tuple(row.values()) for row in view.run("ask", {"from": root, "select": list(select), **more}).rows]
