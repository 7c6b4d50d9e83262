"""The communities of a weighted graph: NetworkX's Louvain method, with each level refined."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

import networkx as nx

Weights = Mapping[str, Mapping[str, int]]
_SEED = 42
_SCALE, _JITTER = 10**12, 10**6
_REFINING_ROUNDS = 2
_MOST_LEVELS = 20


def communities(edges: Iterable[tuple[str, str, float]]) -> dict[str, int]:
    """A number for each node. The same edges always give the same answer."""
    weights = _without_ties(edges)
    community = {node: number for number, node in enumerate(weights)}
    for _ in range(_MOST_LEVELS):
        level = _contracted(weights, community)
        groups = nx.community.louvain_communities(level, seed=_SEED, max_level=1)
        if len(groups) == len(level):
            break
        merged = {old: new for new, group in enumerate(groups) for old in group}
        community = {node: merged[old] for node, old in community.items()}
        _refine(weights, community)
    return community


def _without_ties(edges: Iterable[tuple[str, str, float]]) -> Weights:
    """Before NetworkX 3.7, rounding can move a node for ever between two communities that suit it equally."""
    chance = random.Random(_SEED)
    weights: dict[str, dict[str, int]] = defaultdict(dict)
    for node, other, weight in sorted(edges):
        weights[node][other] = weights[other][node] = round(weight * _SCALE) + chance.randrange(_JITTER)
    return weights


def _contracted(weights: Weights, community: Mapping[str, int]) -> nx.Graph:
    """One node for each community. The edges within one become a loop."""
    between: dict[tuple[int, int], int] = defaultdict(int)
    for node, neighbours in weights.items():
        for other, weight in neighbours.items():
            if (community[node], node) < (community[other], other):
                between[community[node], community[other]] += weight
    graph = nx.Graph()
    graph.add_weighted_edges_from((*ends, weight) for ends, weight in between.items())
    return graph


def _refine(weights: Weights, community: dict[str, int]) -> None:
    """Louvain never parts what it has merged. So each node now moves to where it adds the most modularity."""
    degree = {node: sum(neighbours.values()) for node, neighbours in weights.items()}
    total = sum(degree.values())
    volume = Counter[int]()
    for node, number in community.items():
        volume[number] += degree[node]
    for node in [*weights] * _REFINING_ROUNDS:
        volume[community[node]] -= degree[node]
        pull = defaultdict(int, {community[node]: 0})
        for other, weight in weights[node].items():
            pull[community[other]] += weight
        gains = {number: weight * total - volume[number] * degree[node] for number, weight in pull.items()}
        community[node] = max(gains, key=gains.__getitem__)
        volume[community[node]] += degree[node]
