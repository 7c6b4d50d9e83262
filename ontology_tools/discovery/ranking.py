"""The tools whose own text answers a request."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import Tool
from ontology_tools.discovery.embeddings import Embedder
from ontology_tools.discovery.texts import texts_of
from ontology_tools.discovery.vector_index import VectorIndex
from ontology_tools.discovery.word_index import Scores, Term, WordIndex, terms_of

_WORD_WEIGHT = 0.1
"""What a word score of 1 adds to closeness in meaning."""
_RELATED = 0.1
"""The closeness at which a tool that shares no word is listed, once some tool has matched beyond doubt."""
_WORDS_SHOWN = 5


class Hit(NamedTuple):
    tool: Tool
    relevance: float
    """As a share of the best hit's."""
    why: str


def best_hits(
    catalog: Catalog, request: str, count: int, embedder: Embedder | None, only: Callable[[Tool], bool]
) -> list[Hit]:
    tools = catalog.memo("live tools", lambda: list(catalog.live.values()))
    words = catalog.memo("word index", lambda: WordIndex(texts_of(catalog)))
    terms = terms_of(request)
    scores = words.scores(terms)
    closeness, close = np.zeros(len(tools)), 1.0
    if embedder:
        closeness, close = catalog.memo(embedder, lambda: VectorIndex(texts_of(catalog), embedder)).scores(request)
        scores = np.where((scores > 0) | (closeness >= _RELATED), closeness.clip(0) + _WORD_WEIGHT * scores, 0)

    offered = (index for index in _best_first(scores, count) if only(tools[index]))
    best = {index: words.shared(terms, index) for index in islice(offered, count)}
    if not any(closeness[index] > close or any(term.telling for term in shared) for index, shared in best.items()):
        best = {}
    top = max((scores[index] for index in best), default=1)
    hits = [
        Hit(tools[index], float(scores[index] / top), _why(shared, closeness[index], close))
        for index, shared in best.items()
    ]
    named = catalog.live.get(catalog.aliases.get(request, request))
    if named and only(named):
        return [Hit(named, 1.0, "has this name"), *(hit for hit in hits if hit.tool is not named)]
    return hits


def _best_first(scores: Scores, expected: int) -> Iterator[int]:
    """The places of the positive scores. Those beyond the expected number are sorted only if they are asked for."""
    cut = np.partition(scores, -expected)[-expected] if expected < len(scores) else 0
    for band in (scores >= cut, scores < cut):
        places = np.flatnonzero(band & (scores > 0))
        yield from places[np.argsort(-scores[places], kind="stable")].tolist()


def _why(shared: list[Term], closeness: float, close: float) -> str:
    shared = sorted(shared, key=lambda term: -term.weight)
    exact = [term.word for term in shared if term.whole]
    quoted = ", ".join(f"'{word}'" for word in list(dict.fromkeys(exact or [t.word for t in shared]))[:_WORDS_SHOWN])
    reasons = [f"matches {quoted}" if exact else f"has words that begin like {quoted}"] if shared else []
    if closeness >= _RELATED:
        reasons.append("close in meaning" if closeness > close else "loosely related in meaning")
    return "; ".join(reasons)
