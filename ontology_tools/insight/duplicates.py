"""Tools, and shared nodes, that say the same thing twice."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import NamedTuple

from ontology_tools.catalog.links import CONCEPTS
from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import Tool
from ontology_tools.insight.similarity import overlapping, stems_of
from ontology_tools.insight.usage import bare
from ontology_tools.language.english import folded
from ontology_tools.language.words import tokens_of
from ontology_tools.syntax.patterns import Patterns, patterns_of
from ontology_tools.syntax.tokens import Kind

_NEARLY_THE_SAME = 0.7
_LEAST_WORDS = 3
_PLURAL = re.compile(r"(?<=[^aeiou])(ies|y|ie)$|(?<=[sxzh])es?$|(?<!s)s$")


class Query(NamedTuple):
    patterns: Patterns
    essence: Hashable


def query_of(tool: Tool) -> Query:
    patterns = patterns_of(tool.cypher_query or "")
    return Query(bare(patterns), _essence(tool, patterns))


def alike_tools(catalog: Catalog, queries: Mapping[str, Query]) -> Iterator[tuple[list[str], str]]:
    """Groups of live tools, each with what they have in common. No tool is in two groups."""
    tools = catalog.live
    stems = {name: found for name, tool in tools.items() if len(found := stems_of(tool.description)) >= _LEAST_WORDS}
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
            if len(fresh := sorted(name for name in group if name not in reported)) > 1:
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


def _essence(tool: Tool, patterns: Patterns) -> Hashable:
    """The query, whatever its layout and whatever it calls its variables, columns and parameters."""
    aliases = {patterns.at(index + 1).name for index, token in enumerate(patterns.tokens) if token.tag == "AS"}
    variables = {*patterns.labels, *patterns.types, *aliases}
    bound = {parameter.name: parameter.bind for parameter in tool.declared}
    numbers: dict[str, int] = {}
    essence: list[Hashable] = []
    for index, token in enumerate(patterns.tokens):
        before = patterns.at(index - 1).tag
        is_key = before == "." or (before in ("{", ",") and patterns.at(index + 1).tag == ":")
        if token.kind is Kind.PARAMETER:
            essence.append((numbers.setdefault(token.text, len(numbers)), bound.get(token.name)))
        elif token.kind is Kind.NAME and token.name in variables and not is_key:
            essence.append(numbers.setdefault(token.name, len(numbers)))
        else:
            essence.append(token.tag or token.name)
    return tuple(essence)


def _outline(tool: Tool, patterns: Patterns) -> Hashable:
    """What it takes and gives, and the labels and relationships on its way."""
    first = patterns.nodes[0].variable if patterns.nodes else None
    hops = tuple((hop.edge.names, hop.start.variable == first) for hop in patterns.hops)
    labels = frozenset(label for node in patterns.nodes for label in node.names)
    return frozenset(tool.requires), frozenset(tool.produces), tool.read_only, labels, hops
