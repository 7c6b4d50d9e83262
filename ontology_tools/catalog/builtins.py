"""What the catalog knows of built-in tools: how they are described, and what a stored request takes."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ontology_tools.catalog.coercion import NUMBER_OR_STRING, coerce, from_json_text
from ontology_tools.catalog.config import Fault, Reader, read_items, read_keys, read_name, read_trimmed
from ontology_tools.catalog.parameter import Parameter
from ontology_tools.syntax.tokens import parameters_in, scan

Config = dict[str, Any]
REQUEST_LISTS = ("select", "where", "with", "without", "order_by")
REQUEST_COUNTS = ("limit", "offset")
_PARAMETER = re.compile(r"\$\w+")

DESCRIPTIONS = {
    "describe": (
        "See what `ask` can be asked: every class with its properties, links and measures. Call it once, first. "
        "With `class`, also the range or the common values of each property."
    ),
    "find": (
        "Look up things by a name that is partial or misspelt. Gives each one's class, key and title, the best first. "
        "You need not call it before `ask`, which forgives case and accents, and lists the nearest names for a typo."
    ),
    "ask": """\
Answer a question from the data: lookups, lists, totals, rankings, trends, "who never". `describe` gives the names.
Each item is a Cypher expression over paths from the class in `from`: a property (Total), links and then a property \
(customer.rep.City), a link (customer: that node, shown by its title), a measure (lines.revenue), or `this`.
Think of SQL that left-joins each distinct path once, filters by `where`, and groups by the selected items that are \
no aggregates. Nothing is counted twice. count(*) counts the nodes of `from`; count(albums) counts those at a path.
Under =, <> and IN, write a name as the user did: case, accents, punctuation and word order do not matter. Compare a \
node directly, as in customer = 'ann lee', or with its key. Write dates as '2025-03-31'.
Aggregates: count, sum, avg, min, max, median, collect, each also with DISTINCT. Functions: year (2025), quarter \
('2025-Q1'), month ('2025-03'), day, weekday ('Monday'), today(), days_between(a, b), round(x, digits), abs, floor, \
ceil, coalesce, toLower, toUpper, trim, size, left, right, substring, toString, toInteger, toFloat. Also CASE, \
IS NULL, and CONTAINS, STARTS WITH, ENDS WITH, which mind case: toLower(Name) CONTAINS 'love'.
For a share of a total, the top few of each group or an aggregate of aggregates, ask for the parts and combine them.
Examples, for made-up classes:
{"from": "Order", "where": ["year(date) = 2025"], "select": ["buyer", "sum(total) AS spent"], \
"order_by": ["spent DESC"], "limit": 5}
{"from": "Buyer", "with": ["orders.items = 'tent'"], "without": ["year(orders.date) = 2025"], \
"select": ["this", "email"]}
{"from": "Buyer", "where": ["count(orders) > 3"], "select": ["count(*)"]}""",
    "read_cypher": (
        "Run one Cypher statement that only reads. It names the graph's own labels and relationship types. Prefer "
        "`ask` where there is one: it matches names, and cannot count anything twice."
    ),
}


def read_request(value: object) -> Config:
    """A stored request. What its items mean is left to the compiler."""
    readers: dict[str, Reader] = {"from": read_name}
    readers |= dict.fromkeys(REQUEST_LISTS, lambda items: list(map(read_trimmed, read_items(items))))
    readers |= dict.fromkeys(REQUEST_COUNTS, _count)
    request = read_keys(from_json_text(value), readers, "A request")
    if "from" not in request or request["from"].startswith("$"):
        raise Fault("A request needs `from`, with the name of a class.")
    _parameters_used(request)
    return request


def request_parameters(request: Mapping[str, Any], declared: tuple[Parameter, ...]) -> tuple[Parameter, ...]:
    """The declared ones, each with a type, and then the others. A text becomes whatever it is compared with."""
    used = _parameters_used(request)
    typed = [each if each.type else replace(each, type=used.get(each.name, "string")) for each in declared]
    names = {each.name for each in declared}
    return (*typed, *(Parameter(name, kind) for name, kind in used.items() if name not in names))


def _parameters_used(request: Mapping[str, Any]) -> dict[str, str]:
    used: dict[str, str] = {}
    for item in (item for key in REQUEST_LISTS for item in request.get(key, ())):
        for name in parameters_in(scan(item)):
            is_list = re.search(rf"\bIN\s*\${re.escape(name)}\b", item, re.IGNORECASE)
            used[name] = "list" if is_list else used.get(name, NUMBER_OR_STRING)
    counts = (request.get(key) for key in REQUEST_COUNTS)
    return used | {count[1:]: "integer" for count in counts if isinstance(count, str)}


def _count(value: object) -> object:
    return str(value) if _PARAMETER.fullmatch(str(value)) else coerce("integer", value)
