"""The tools that answer a request, with the tools that those need."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import Confidence, Derived, Tool
from ontology_tools.discovery.embeddings import Embedder
from ontology_tools.discovery.links import check_count, dependencies, derived_edge, is_blocked, tools_by, weakest
from ontology_tools.errors import ToolCallError

_REQUEST_CHARACTERS = 4000
_HITS_FOLLOWED = 5
_LEAST_WEIGHED = 10
"""So many hits, and needs of each, are weighed even for a smaller `k`, which then only cuts the same list."""
_STEP_SHARE = 0.997
"""Each further tool that a hit needs keeps this share of its score, so only a near tie comes between them."""
_NORM = 20
"""A tool's scores from several hits combine as this p-norm: the best of them, and a little more for close rivals."""


@dataclass(frozen=True)
class Match:
    name: str
    score: float
    """1 for the best match. Scores from different requests do not compare."""
    why: str
    confidence: Confidence = "INFERRED"


class _Need(NamedTuple):
    tool: Tool
    why: str
    derived: tuple[Derived, ...] = ()
    """The derived edges on the way from the hit."""
    wanted: frozenset[str] = frozenset()
    """The data that this tool is meant to lead to, and so must not itself require."""


def search(
    catalog: Catalog,
    request: str,
    k: int = 10,
    *,
    embedder: Embedder | None = None,
    only: Callable[[Tool], bool] | None = None,
) -> list[Match]:
    """At most `k` matches, the best first. `only` says which tools may be among them."""
    from ontology_tools.discovery.ranking import best_hits  # loads numpy

    check_count("k", k)
    request = _shortened(request)
    if not (k and request and catalog.live):
        return []
    only = only or (lambda _: True)
    count = min(max(k, _LEAST_WEIGHED), len(catalog.live))
    hits = best_hits(catalog, request, count, embedder, only)
    followed = [hit.tool for hit in hits[:_HITS_FOLLOWED]]

    shares: dict[str, list[tuple[float, _Need]]] = {}
    for place, hit in enumerate(hits):
        needs = _depth_first(catalog, _Need(hit.tool, hit.why), followed, only)
        for step, need in enumerate(islice(needs, count if place < _HITS_FOLLOWED else 1)):
            shares.setdefault(need.tool.name, []).append((hit.relevance * _STEP_SHARE**step, need))

    scores = {name: sum(share**_NORM for share, _ in each) ** (1 / _NORM) for name, each in shares.items()}
    ranked = sorted(scores, key=lambda name: (name != hits[0].tool.name, -scores[name]))[:k]
    own_reasons = {hit.tool.name: hit.why for hit in hits}
    return [_match(name, scores[name], shares[name], own_reasons) for name in ranked]


def _shortened(request: str) -> str:
    """What a long message asks for is at its start or its end."""
    if not isinstance(request, str):
        raise ToolCallError(f"The request must be text, not {type(request).__name__}.")
    half = _REQUEST_CHARACTERS // 2
    return (request if len(request) <= _REQUEST_CHARACTERS else f"{request[:half]}\n{request[-half:]}").strip()


def _depth_first(catalog: Catalog, hit: _Need, hits: Sequence[Tool], only: Callable[[Tool], bool]) -> Iterator[_Need]:
    """The hit, then each tool that it needs, directly or not, once."""
    seen: set[str] = set()
    supplied: set[str] = set()

    def needs_of(parent: _Need) -> Iterator[_Need]:
        tool, _, derived, wanted = parent
        for needed, edge in dependencies(catalog, tool):
            if only(needed):
                yield _Need(needed, f"needed by {tool.name}", _with(derived, edge), wanted)
        for model in tool.requires:
            if model not in supplied and (producer := _producer(catalog, model, wanted | {model}, hits, only)):
                edges = _with(derived, derived_edge(tool, "requires", model), derived_edge(producer, "produces", model))
                supplied.update(producer.produces)
                yield _Need(producer, f"produces {model}, which {tool.name} requires", edges, wanted | {model})

    stack = [iter([hit])]
    while stack:
        need = next(stack[-1], None)
        if need is None:
            stack.pop()
        elif need.tool.name not in seen:
            seen.add(need.tool.name)
            if need is not hit:
                supplied.update(need.tool.produces)
            yield need
            stack.append(needs_of(need))


def _producer(
    catalog: Catalog, model: str, wanted: frozenset[str], hits: Sequence[Tool], only: Callable[[Tool], bool]
) -> Tool | None:
    """One is enough: the one that best matches the request, else the cheapest."""
    candidates = chain((tool for tool in hits if model in tool.produces), tools_by(catalog, "produces").get(model, ()))
    usable = (tool for tool in candidates if wanted.isdisjoint(tool.requires) and not is_blocked(catalog, tool))
    return next(filter(only, usable), None)


def _with(derived: tuple[Derived, ...], *edges: Derived | None) -> tuple[Derived, ...]:
    return tuple(dict.fromkeys([*derived, *filter(None, edges)]))


def _match(name: str, score: float, shares: list[tuple[float, _Need]], own_reasons: Mapping[str, str]) -> Match:
    """Gives the strongest reason first, then the tool's own match with the request."""
    _, need = max(shares, key=lambda share: share[0])
    why = need.why + (" (by an inferred edge)" if need.derived else "")
    if own_reasons.get(name, need.why) != need.why:
        why += f"; {own_reasons[name]}"
    confidence = weakest(["INFERRED", *(edge.confidence for edge in need.derived)])
    return Match(name, round(min(score, 1.0), 4), why, confidence)
