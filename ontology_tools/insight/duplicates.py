"""Tools, and shared nodes, that say the same thing twice."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import NamedTuple

from ontology_tools.catalog.links import CONCEPTS
from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import Tool
from ontology_tools.insight.similarity import overlapping, stems_of
from ontology_tools.language.english import folded
from ontology_tools.language.words import tokens_of
from ontology_tools.syntax.analysis import understand
from ontology_tools.syntax.patterns import Patterns, patterns_in
from ontology_tools.syntax.tree import Clause, Element, Part, Query, Variable, children, everything_in

_NEARLY_THE_SAME = 0.7
_LEAST_WORDS = 3
_PLURAL = re.compile(r"(?<=[^aeiou])(ies|y|ie)$|(?<=[sxzh])es?$|(?<!s)s$")


class Sketch(NamedTuple):
    """What is kept of a tool's query. The trees of 10,000 would keep the garbage collector busy."""

    patterns: Patterns
    essence: Hashable


def sketch_of(tool: Tool) -> Sketch:
    query = understand(tool.cypher_query) if tool.cypher_query else None
    if query is None:
        return Sketch(Patterns(), None)
    return Sketch(patterns_in(query.clauses), _essence(tool, query))


def alike_tools(catalog: Catalog, queries: Mapping[str, Sketch]) -> Iterator[tuple[list[str], str]]:
    """Groups of live tools, each with what they have in common. No tool is in two groups."""
    tools = catalog.live
    stems = {name: stems_of(tool.description) for name, tool in tools.items()}
    stems = {name: found for name, found in stems.items() if len(found) >= _LEAST_WORDS}
    essences = ((name, query.essence) for name, query in queries.items() if query.patterns.nodes)
    texts = ((name, tuple(tokens_of(tools[name].description.casefold()))) for name in stems)
    nearly = (
        [name, *(other for other, _ in close)]
        for group in _groups((name, _outline(tools[name], queries[name].patterns)) for name in stems)
        for name, close in overlapping({name: frozenset(stems[name]) for name in group}, _NEARLY_THE_SAME)
    )
    reported: set[str] = set()
    for groups, common in (
        (_groups(essences), "the same query"),
        (_groups(texts), "the same description"),
        (nearly, "nearly the same description, and read the same part of the graph"),
    ):
        for group in groups:
            fresh = sorted(name for name in group if name not in reported)
            if len(fresh) > 1:
                reported.update(fresh)
                yield fresh, common


def alike_nodes(catalog: Catalog) -> Iterator[tuple[str, list[str]]]:
    """A label, and names under it that differ only in case, accents, separators or a plural ending."""
    for label in CONCEPTS:
        names = (name for each, name in catalog.descriptions if each == label)
        yield from ((label, group) for group in _groups((name, _PLURAL.sub("", folded(name))) for name in names))


def _groups(keyed: Iterable[tuple[str, Hashable]]) -> list[list[str]]:
    groups: dict[Hashable, list[str]] = defaultdict(list)
    for name, key in keyed:
        groups[key].append(name)
    return [group for group in groups.values() if len(group) > 1]


def _essence(tool: Tool, query: Query) -> Hashable:
    """The query, whatever its layout and whatever it calls its variables, columns and parameters."""
    bound = {parameter.name: parameter.bind for parameter in tool.declared}
    numbers: dict[Variable | str, int] = {}

    def numbered(named: Variable | str) -> int:
        return numbers.setdefault(named, len(numbers))

    def nameless(part: Part) -> Hashable:
        if isinstance(part, Clause):
            items = tuple(numbered(item.variable) for item in part.items)
            directions = tuple(sort.descending for sort in part.order)
            flags = part.distinct, part.star, part.detach, part.skip is None, len(part.on_create)
            return part.kind, items, directions, flags
        match part.value:
            case Variable():
                return part.op, numbered(part.value)
            case Element():
                return part.op, part.value._replace(variable=numbered(part.value.variable))
            case Query():
                return _branching(part.value)
            case name if part.op == "parameter":
                return part.op, numbered(name), bound.get(name)
        return part.op, part.value, part.type.kind

    parts = everything_in(query.clauses)
    return _branching(query), *((nameless(part), len(children(part))) for part in parts)


def _branching(query: Query) -> Hashable:
    return query.joiner, tuple(map(len, query.branches)), tuple(query.prefixes)


def _outline(tool: Tool, patterns: Patterns) -> Hashable:
    """What it takes and gives, and the labels and relationships on its way."""
    first = patterns.nodes[0].variable if patterns.nodes else None
    hops = tuple((hop.edge.names, hop.start.variable is first) for hop in patterns.hops)
    labels = frozenset(label for node in patterns.nodes for label in node.names)
    return frozenset(tool.requires), frozenset(tool.produces), tool.read_only, labels, hops
