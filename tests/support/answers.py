"""Whether one engine's answer is one that Cypher allows, given the other's."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from ontology_tools.backends.values import Edge, Node, Path
from ontology_tools.syntax.analysis import understand
from ontology_tools.syntax.patterns import patterns_in
from ontology_tools.syntax.tokens import matching_brackets, quote_name, tokenize

_CLAUSES = {"MATCH", "OPTIONAL", "WITH", "RETURN", "UNWIND", "WHERE", "UNION", "CREATE", "MERGE", "SET", "DELETE"}
# Lists whose order Cypher leaves open: these, and a collect() that does not directly follow an ORDER BY.
_UNORDERED = re.compile(r"(?i)\b(labels|keys)\(|\[\s*\(.*\||collect\s*\{")
_COLLECT = re.compile(r"(?is)(^|\bMATCH\b|\bUNWIND\b)((?!ORDER BY).)*collect\s*\(")


def canonical(value, ordered=True):
    """Hashable, without ids, and with 1 unlike 1.0. Sums of floats may differ in their last digits."""
    match value:
        case float():
            return f"{value + 0.0:.12g} as a float"
        case Node():
            return "node", value.labels, canonical(value.properties)
        case Edge():
            return "edge", value.type, canonical(value.properties)
        case Path():
            return "path", canonical(value.nodes), canonical(value.edges)
        case dict():
            return "map", *((key, canonical(value[key], ordered)) for key in sorted(value))
        case list():
            items = [canonical(item, ordered) for item in value]
            return "list", *(items if ordered else sorted(items, key=repr))
    return repr(value)


class Projection(NamedTuple):
    items: list[str]
    end_of_order: int
    """Where a further sort key would go."""
    is_ordered: bool
    skip: str
    is_cut: bool


def projections(query):
    tokens = tokenize(query)
    partner, outer, index = matching_brackets(tokens), [], 0
    while index < len(tokens):
        outer.append(tokens[index])
        index = partner.get(index, index) + 1
    starts = [
        t for before, t in pairwise([outer[-1], *outer]) if t.tag in _CLAUSES and before.tag not in ("STARTS", "ENDS")
    ]
    for first, end in zip(starts, [*(token.start for token in starts[1:]), len(query)], strict=True):
        if first.tag in ("WITH", "RETURN"):
            inside = [token for token in outer if first.end <= token.start < end]
            at = {token.tag: token.start for token in inside}
            cut = min(at.get("SKIP", end), at.get("LIMIT", end))
            listed = at.get("ORDER", cut)
            commas = [token.start for token in inside if token.tag == "," and token.start < listed]
            opening = inside[0].end if inside[0].tag == "DISTINCT" else first.end
            items = [query[a + 1 : b].strip() for a, b in pairwise([opening, *commas, listed])]
            skip = query[at["SKIP"] + 4 : at.get("LIMIT", end)] if "SKIP" in at else "0"
            yield Projection(items, cut, "ORDER" in at, skip, cut < end)


def is_allowed(rows, expected, query, on_neo4j):
    """Order counts only under ORDER BY, and of tied rows a LIMIT may keep any."""
    if len(rows) != len(expected) or any(list(row) != list(expected[0]) for row in rows):
        return False
    ordered = not (_UNORDERED.search(query) or _COLLECT.search(query))

    def plain(table):
        return [canonical(row, ordered) for row in table]

    found = plain(rows)
    if found == plain(expected):
        return True
    last = list(projections(query))[-1]
    if not (last.is_ordered or last.is_cut) or re.search(r"(?i)\bUNION\b", query):
        return Counter(found) == Counter(plain(expected))
    # Rows are tied where settling the ties upwards and downwards gives different orders.
    start = query[: last.end_of_order] + (", " if last.is_ordered else " ORDER BY ")
    up, down = (plain(on_neo4j(start + ", ".join(quote_name(c) + way for c in rows[0]))) for way in ("", " DESC"))
    skip = on_neo4j(f"RETURN {last.skip} AS n")[0]["n"]
    first, balance = 0, Counter()
    for position, (one, other) in enumerate(zip(up, down, strict=True), 1):
        balance[one] += 1
        balance[other] -= 1
        if not any(balance.values()):
            if Counter(found[max(first - skip, 0) : max(position - skip, 0)]) - Counter(up[first:position]):
                return False
            first, balance = position, Counter()
    return True


def with_ties_broken(query, keys):
    """The query with every sort and cut made total, by its columns, and for a node by these properties."""
    found = patterns_in(understand(query).clauses)
    nodes, edges = ({variable.name for variable in each} for each in (found.labels, found.types))
    for projection in reversed(list(projections(query))):
        names = [re.split(r"(?i)\sAS\s", item)[-1] for item in projection.items if "collect" not in item.lower()]
        by = [f"{name}.{key}" if name in nodes else name for name in names for key in keys]
        by = [name for name in dict.fromkeys(by) if name not in edges and name != "*"]
        if by and (projection.is_ordered or projection.is_cut):
            added = (", " if projection.is_ordered else " ORDER BY ") + ", ".join(by) + " "
            query = query[: projection.end_of_order] + added + query[projection.end_of_order :]
    return query
