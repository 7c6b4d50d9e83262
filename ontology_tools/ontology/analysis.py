"""A report on a catalog: its clusters, hubs, gaps and surprises."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

from ontology_tools.backends.protocol import Backend
from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.stored import StoredCatalog
from ontology_tools.ontology.clusters import HUB_PERCENTILE, grouping_of
from ontology_tools.ontology.gaps import Gap, gaps_in
from ontology_tools.ontology.network import network_of
from ontology_tools.ontology.surprises import Surprise, surprises_in
from ontology_tools.ontology.survey import Survey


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


def analyze(
    catalog: Catalog,
    data: Backend | None = None,
    *,
    store: Backend | None = None,
    hub_percentile: float = HUB_PERCENTILE,
) -> Analysis:
    """`data` adds what no tool reaches, and `store` the shared nodes that it holds twice. Both are for the owner."""
    grouping = grouping_of(catalog, hub_percentile)
    members: dict[str, list[str]] = defaultdict(list)
    for tool, cluster in grouping.cluster_of.items():
        members[cluster].append(tool)
    survey = Survey(data) if data else None
    stored = None
    if store:
        stored = survey.catalog if survey and store is data else StoredCatalog.read(store)
    return Analysis(
        [Cluster(name, tools) for name, tools in members.items()],
        [Hub(name, len(network_of(catalog)[name]), grouping.cluster_of[name]) for name in grouping.hubs],
        list(gaps_in(catalog, survey, stored)),
        surprises_in(catalog, grouping),
    )
