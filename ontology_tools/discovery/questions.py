"""Exact questions to a catalog. Answers never name a deprecated tool, and ties go by name."""

import heapq
import math
from collections.abc import Iterable
from itertools import islice
from typing import Any

from ontology_tools.catalog.access import visible_to
from ontology_tools.catalog.hierarchy import lineage
from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import Tool
from ontology_tools.discovery.links import check_count, cost_of, current, derived_edge, tools_by

_SIMILARITY_OF_DECLARED_EDGE = 1.0
_SIMILARITY_OF_DERIVED_EDGE = 0.5


def find_by_capability(catalog: Catalog, capability: str, limit: int = 5) -> list[dict[str, Any]]:
    """The tools whose description, or a capability's name or description, contains the text. Fastest first."""
    check_count("limit", limit)
    wanted = capability.casefold()
    texts = catalog.memo("capability texts", lambda: _texts_fastest_first(catalog))
    return [
        {"name": tool.name, "description": tool.description, "endpoint": tool.endpoint, "latency_ms": tool.latency_ms}
        for tool in islice((tool for text, tool in texts if wanted in text), min(limit, len(texts)))
    ]


def _texts_fastest_first(catalog: Catalog) -> list[tuple[str, Tool]]:
    def text(tool: Tool) -> str:
        described = (catalog.descriptions.get(("Capability", name), "") for name in tool.capabilities)
        return "\0".join((tool.description, *tool.capabilities, *described)).casefold()

    def speed(tool: Tool) -> tuple[float, str]:
        return math.inf if tool.latency_ms is None else tool.latency_ms, tool.name

    return [(text(tool), tool) for tool in sorted(catalog.live.values(), key=speed)]


def get_prerequisites(catalog: Catalog, tool_name: str) -> list[str]:
    return sorted(set(catalog.resolve(tool_name).requires))


def next_tools(catalog: Catalog, tool_name: str) -> list[dict[str, Any]]:
    """The other tools that require what this one produces, each once. Cheapest first."""
    tool = catalog.resolve(tool_name)
    consumers = tools_by(catalog, "requires")
    found: dict[str, tuple[Tool, str]] = {}
    for model in sorted(tool.produces):
        for consumer in consumers.get(model, ()):
            found.setdefault(consumer.name, (consumer, model))
    found.pop(tool.name, None)
    return [
        {"name": consumer.name, "description": consumer.description, "via": model}
        for consumer, model in sorted(found.values(), key=lambda pair: (cost_of(pair[0]), pair[0].name))
    ]


def authorized_tools(catalog: Catalog, role: str, require_roles: bool = False) -> list[str]:
    return sorted(visible_to(catalog, [role], require_roles=require_roles).live)


def substitutes(catalog: Catalog, tool_name: str, top_k: int = 3) -> list[dict[str, Any]]:
    """The most similar tools, by the Jaccard index of capabilities or by a SIMILAR_TO edge in either direction."""
    check_count("top_k", top_k)
    tool = catalog.resolve(tool_name)
    own = frozenset(tool.capabilities)
    similarity: dict[str, float] = {}
    for theirs, names in catalog.memo("capability sets", lambda: _names_by_capabilities(catalog)).items():
        if not own.isdisjoint(theirs):
            similarity.update(dict.fromkeys(names, len(own & theirs) / len(own | theirs)))

    for name, least in catalog.memo("similar", lambda: _similar_by_edge(catalog)).get(tool.name, ()):
        similarity[name] = max(least, similarity.get(name, 0))
    similarity.pop(tool.name, None)
    best = heapq.nsmallest(top_k, [(-value, name) for name, value in similarity.items()])
    return [{"name": name, "similarity": -negated} for negated, name in best]


def _similar_by_edge(catalog: Catalog) -> dict[str, list[tuple[str, float]]]:
    similar: dict[str, list[tuple[str, float]]] = {}
    for tool in catalog.tools.values():
        for name in tool.similar_to:
            derived = derived_edge(tool, "similar_to", name)
            similarity = _SIMILARITY_OF_DERIVED_EDGE if derived else _SIMILARITY_OF_DECLARED_EDGE
            for one, other in ((tool.name, name), (name, tool.name)):
                if offered := current(catalog, other):
                    for asked in {one, catalog.replacement(one) or one}:
                        similar.setdefault(asked, []).append((offered.name, similarity))
    return similar


def _names_by_capabilities(catalog: Catalog) -> dict[frozenset[str], list[str]]:
    names: dict[frozenset[str], list[str]] = {}
    for tool in catalog.live.values():
        names.setdefault(frozenset(tool.capabilities), []).append(tool.name)
    return names


def executable_tools(catalog: Catalog, available: Iterable[str]) -> list[str]:
    at_hand = frozenset(available)
    return sorted(name for name, tool in catalog.live.items() if at_hand.issuperset(tool.requires))


def tools_for_class(catalog: Catalog, class_name: str) -> list[str]:
    by_class = tools_by(catalog, "for_class")
    return sorted(
        {tool.name for name in lineage([class_name], catalog.class_parents) for tool in by_class.get(name, ())}
    )


def replacement(catalog: Catalog, tool_name: str) -> str | None:
    return catalog.replacement(catalog.resolve(tool_name).name)
