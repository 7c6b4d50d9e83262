"""A report on a catalog: its clusters, hubs, gaps and surprises."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.data.survey import Survey
from ontology_tools.insight.clusters import HUB_PERCENTILE, grouping_of
from ontology_tools.insight.gaps import Gap, gaps_in
from ontology_tools.insight.network import network_of
from ontology_tools.insight.surprises import Surprise, surprises_in
from ontology_tools.store import CatalogStore
from ontology_tools.store.footprint import Footprint


class Cluster(NamedTuple):
    name: str
    tools: list[str]


class Hub(NamedTuple):
    name: str
    degree: int
    cluster: str


@dataclass(frozen=True)
class Analysis:
    clusters: list[Cluster]
    hubs: list[Hub]
    gaps: list[Gap]
    surprises: list[Surprise]

    def as_dict(self) -> dict[str, list[dict[str, Any]]]:
        return {part: [entry._asdict() for entry in entries] for part, entries in vars(self).items()}


def analyze(catalog: Catalog, store: CatalogStore | None = None, *, hub_percentile: float = HUB_PERCENTILE) -> Analysis:
    """`store` adds the data that no tool reaches, and the concepts that are stored twice. Both are for the owner."""
    grouping = grouping_of(catalog, hub_percentile)
    members: dict[str, list[str]] = defaultdict(list)
    for tool, cluster in grouping.cluster_of.items():
        members[cluster].append(tool)
    survey, stored = None, None
    if store:
        footprint = Footprint(store.data)
        survey = Survey(store.data, footprint)
        stored = store.stored() if store.is_apart else footprint.stored
    return Analysis(
        [Cluster(name, tools) for name, tools in members.items()],
        [Hub(name, len(network_of(catalog)[name]), grouping.cluster_of[name]) for name in grouping.hubs],
        list(gaps_in(catalog, survey, stored)),
        surprises_in(catalog, grouping),
    )
