"""The live tools as an undirected graph.

A data model, class or capability that tools share stays a node of its own. Joining its tools to one another instead
would take an edge for every pair of them.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ontology_tools.catalog.hierarchy import lineage
from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import Confidence, Tool
from ontology_tools.discovery.links import current, derived_edge, tools_by

Network = Mapping[str, Mapping[str, float]]
"""A node to its neighbours, each with a weight. A tool goes by its name, and a shared node by `kind:name`."""

# A class and a data model of one name are about the same thing. Roles say who may call a tool, not what it is about.
_KINDS = {
    "domain": "domain",
    "capabilities": "capability",
    "for_class": "data",
    "requires": "data",
    "produces": "data",
    "returns": "output",
}
_TRUST: dict[Confidence, float] = {"EXTRACTED": 1, "INFERRED": 0.8, "AMBIGUOUS": 0.4}


class Tie(NamedTuple):
    """One edge of a tool."""

    key: str
    target: str
    node: str
    """The target as the network knows it."""
    confidence: Confidence


def ties_of(catalog: Catalog, tool: Tool) -> Iterator[Tie]:
    for key in (*_KINDS, "depends_on", "similar_to"):
        for target in getattr(tool, key):
            derived = derived_edge(tool, key, target)
            confidence = derived.confidence if derived else "EXTRACTED"
            if key in _KINDS:
                yield Tie(key, target, f"{_KINDS[key]}:{target}", confidence)
                continue
            other = current(catalog, target)
            if other and other is not tool:
                yield Tie(key, target, other.name, confidence)


def is_shared(node: str) -> bool:
    return ":" in node


def network_of(catalog: Catalog) -> Network:
    """Holds every live tool, and the nodes that two or more of them share."""
    return catalog.memo("network", lambda: _network(catalog))


def _network(catalog: Catalog) -> Network:
    own = {name: _weights(catalog, tool) for name, tool in catalog.live.items()}
    users = Counter(node for weights in own.values() for node in weights if is_shared(node))
    network: dict[str, dict[str, float]] = defaultdict(dict, {name: {} for name in own})
    for name, weights in own.items():
        for node, weight in weights.items():
            if is_shared(node):
                if users[node] < 2:
                    continue
                # The more tools share a node, the less it says about any two of them.
                weight *= math.log((len(own) + 1) / users[node]) / math.log((len(own) + 1) / 2)
            network[name][node] = network[node][name] = max(weight, network[name].get(node, 0))
    return dict(network)


def _weights(catalog: Catalog, tool: Tool) -> dict[str, float]:
    weights = {f"data:{name}": _TRUST["AMBIGUOUS"] for name in lineage(tool.for_class, catalog.class_parents)}
    for tie in ties_of(catalog, tool):
        producers = tools_by(catalog, "produces").get(tie.target, []) if tie.key == "requires" else []
        # To need what only one tool gives is to depend on that tool.
        is_only_source = len(producers) == 1 and producers[0] is not tool
        for node in (tie.node, producers[0].name) if is_only_source else (tie.node,):
            weights[node] = max(_TRUST[tie.confidence], weights.get(node, 0))
    return weights
