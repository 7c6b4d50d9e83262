"""The edges that most deserve a second look."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import Confidence
from ontology_tools.insight.clusters import Grouping
from ontology_tools.insight.network import Tie, network_of, ties_of
from ontology_tools.store.derived import edge_type

LEAST_TOOLS = 10
"""In a smaller catalog every edge is unusual."""
_SHOWN = 10
_FRINGE_DEGREE = 2
_AT_HOME = 2 / 3
_DOUBT = {"AMBIGUOUS": (2.0, "it rests on a guess"), "INFERRED": (0.5, "it was derived, not declared")}


class Surprise(NamedTuple):
    source: str
    target: str
    type: str
    confidence: Confidence
    score: float
    reasons: list[str]


def surprises_in(catalog: Catalog, grouping: Grouping) -> list[Surprise]:
    if len(catalog.live) < LEAST_TOOLS:
        return []
    network, clusters, hubs = network_of(catalog), grouping.cluster_of, set(grouping.hubs)

    @cache
    def home(node: str) -> tuple[str, float]:
        """Its cluster, and the share of the tools around it that are there too."""
        around = Counter(clusters[other] for other in network.get(node, ()) if other in clusters)
        cluster = clusters.get(node) or max(around, key=around.__getitem__, default="")
        return cluster, (around[cluster] + (node in clusters)) / (around.total() + (node in clusters) or 1)

    def signs(source: str, tie: Tie) -> Iterator[tuple[float, str]]:
        if tie.confidence in _DOUBT:
            yield _DOUBT[tie.confidence]
        cluster, loyalty = home(tie.node)
        if cluster != clusters[source] and loyalty >= _AT_HOME:  # every cluster uses a utility, which surprises no one
            yield 1 + loyalty, f"it crosses from the cluster '{clusters[source]}' to '{cluster}'"
        for fringe, hub in ((source, tie.node), (tie.node, source)):
            if hub in hubs and fringe in clusters and len(network[fringe]) <= _FRINGE_DEGREE:
                yield 1, f"it joins the fringe tool '{fringe}' to the hub '{hub}'"

    def candidates() -> Iterator[Surprise]:
        for name, tool in catalog.live.items():
            for tie in ties_of(catalog, tool):
                found = list(signs(name, tie))
                score = round(sum(points for points, _ in found), 2)
                if score >= 1:
                    reasons = [reason for _, reason in found]
                    yield Surprise(name, tie.target, edge_type(tie.key), tie.confidence, score, reasons)

    by_pair: dict[frozenset[str], Surprise] = {}
    for surprise in sorted(candidates(), key=lambda surprise: -surprise.score):
        by_pair.setdefault(frozenset((surprise.source, surprise.target)), surprise)
    return list(by_pair.values())[:_SHOWN]
