"""The tools that answer a request, with the tools that those need."""

from collections.abc import Callable
from dataclasses import dataclass

from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import Confidence, Tool
from ontology_tools.discovery.embeddings import Embedder


@dataclass(frozen=True)
class Match:
    name: str
    score: float
    why: str
    confidence: Confidence = "INFERRED"


def search(
    catalog: Catalog,
    request: str,
    k: int = 10,
    *,
    embedder: Embedder | None = None,
    only: Callable[[Tool], bool] | None = None,
) -> list[Match]:
    words = set(request.lower().split())
    shared = {
        name: words.intersection(f"{name.replace('_', ' ')} {tool.description}".lower().split())
        for name, tool in catalog.live.items()
        if only is None or only(tool)
    }
    matches = [
        Match(name, len(hit) / len(words), f"matches {', '.join(sorted(hit))}") for name, hit in shared.items() if hit
    ]
    return sorted(matches, key=lambda match: -match.score)[:k]
