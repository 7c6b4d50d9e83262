"""Groups of tools that belong together: communities, with the hubs muted."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.errors import ToolCallError
from ontology_tools.insight.network import Network, is_shared, network_of

HUB_PERCENTILE = 80
UNGROUPED = "ungrouped"
"""The cluster of the tools that share nothing with any other."""
_LEAST_HUB_DEGREE = 3


class Grouping(NamedTuple):
    cluster_of: Mapping[str, str]
    """By the name of every live tool, the largest cluster's tools first."""
    hubs: tuple[str, ...]
    """The highest degree first."""


def cluster_of(catalog: Catalog) -> Mapping[str, str]:
    """The name of each live tool's cluster."""
    return grouping_of(catalog).cluster_of


def grouping_of(catalog: Catalog, hub_percentile: float = HUB_PERCENTILE) -> Grouping:
    if not 0 <= hub_percentile <= 100:
        raise ToolCallError(f"The hub percentile must be from 0 to 100, not {hub_percentile}. 100 sets no hub aside.")
    return catalog.memo(("grouping", hub_percentile), lambda: _grouping(network_of(catalog), hub_percentile))


def _grouping(network: Network, hub_percentile: float) -> Grouping:
    linked = [node for node in network if network[node] and not is_shared(node)]
    degrees = {tool: len(network[tool]) for tool in linked}
    bar = max(float(np.percentile([*degrees.values()] or [0], hub_percentile)), _LEAST_HUB_DEGREE - 1)
    hubs = sorted((tool for tool in linked if degrees[tool] > bar), key=lambda tool: (-degrees[tool], tool))
    community = _communities(network, linked, {hub: bar / degrees[hub] for hub in hubs})
    members: dict[int, list[str]] = defaultdict(list)
    for tool in linked:
        members[community[tool]].append(tool)
    clusters: dict[str, str] = {}
    taken = {UNGROUPED}
    for tools in sorted(members.values(), key=lambda tools: (-len(tools), tools)):
        name = next(name for name in _names_for(network, tools) if name not in taken)
        taken.add(name)
        clusters |= dict.fromkeys(tools, name)
    return Grouping(clusters | {tool: UNGROUPED for tool in network if not network[tool]}, tuple(hubs))


def _communities(network: Network, tools: list[str], hubs: Mapping[str, float]) -> dict[str, int]:
    """`hubs` scales the edges of each. Without those edges, a cluster around a hub would fall into pieces."""
    from ontology_tools.insight.communities import communities  # loads networkx

    found = communities(
        (node, other, weight * hubs.get(node, 1) * hubs.get(other, 1))
        for node, neighbours in network.items()
        for other, weight in neighbours.items()
        if node < other
    )
    sizes = Counter(found[tool] for tool in tools if tool not in hubs)
    community = {node: number for node, number in found.items() if sizes[number] > 1 and node not in hubs}
    _rejoin(network, community, [*reversed(list(hubs)), *tools])
    return community


def _rejoin(network: Network, community: dict[str, int], tools: Iterable[str]) -> None:
    """Put each tool that has no community where most of its neighbours are. A hub of loose tools starts its own."""
    fresh = itertools.count(-1, -1)
    for tool in tools:
        if tool in community:
            continue
        # Among equals, a neighbour with few neighbours of its own says the most.
        neighbours = sorted(network[tool], key=lambda node: (len(network[node]), node))
        votes = Counter(community[node] for node in neighbours if node in community)
        followers = sum(len(network[node]) == 1 for node in neighbours)
        is_outvoted = not votes or followers > max(votes.values())
        community[tool] = next(fresh) if is_outvoted else votes.most_common(1)[0][0]
        for node in filter(is_shared, neighbours):
            community.setdefault(node, community[tool])


def _names_for(network: Network, tools: list[str]) -> Iterable[str]:
    """The best first: what most of these tools share and few others do, else the tool in their middle."""
    shared = Counter(node for tool in tools for node in network[tool] if is_shared(node))
    ranked = sorted(shared, key=lambda node: (-(shared[node] ** 2) / len(network[node]), node))
    yield from (node.partition(":")[2] for node in ranked if shared[node] > 1)
    inside = set(tools)
    centre = max(tools, key=lambda tool: len(inside.intersection(network[tool])) ** 2 / len(network[tool]))
    yield centre
    yield from (f"{centre} {number}" for number in itertools.count(2))
