"""Ranking by meaning: the cosine between a request's vector and each tool's."""

import math
from collections.abc import Sequence

import numpy as np

from ontology_tools.discovery.embeddings import Embedder, at_unit_length
from ontology_tools.discovery.texts import Texts
from ontology_tools.discovery.vector_cache import Vectors
from ontology_tools.discovery.word_index import Scores
from ontology_tools.discovery.words import questions_and_context
from ontology_tools.language.words import spaced

_NAME_WEIGHT, _DESCRIPTION_WEIGHT, _WHOLE_WEIGHT, _EXAMPLE_WEIGHT = 0.5, 1.0, 2.0, 1.0
_QUESTION_SHARE = 0.4
_CHANCE, _CHANCE_PER_DOUBLING = 0.15, 0.015
_DECOY_MARGIN = 0.01


class VectorIndex:
    def __init__(self, texts: Sequence[Texts], embedder: Embedder) -> None:
        self._embedder = embedder
        passages = [_passages(each) for each in texts]
        embedder.prepare([text for each in passages for text, _ in each])
        self._vectors = at_unit_length(
            [np.add.reduce([weight * embedder.prepared(text) for text, weight in each]) for each in passages]
        )
        self._unrelated = min(float(np.median(self._vectors @ embedder.probe)), 0.9)

    def scores(self, request: str) -> tuple[Scores, float]:
        """Each tool's closeness to the request, and the closeness that is more than chance.

        Closeness is 1 for the same meaning and 0 for an unrelated one, whose cosine is 0.7 with some models.
        """
        direction = self._embedder.direction(request)
        questions, context = questions_and_context(request)
        if context.strip():
            mixed = (1 - _QUESTION_SHARE) * direction + _QUESTION_SHARE * self._embedder.direction(questions)
            direction = at_unit_length([mixed]).ravel()
        # The more tools there are, the closer one of them comes to anything.
        chance = _CHANCE + _CHANCE_PER_DOUBLING * math.log2(len(self._vectors))
        decoy = self._closeness(self._embedder.decoys, direction).max()
        return self._closeness(self._vectors, direction), max(chance, decoy + _DECOY_MARGIN)

    def _closeness(self, vectors: Vectors, direction: Vectors) -> Scores:
        return ((vectors @ direction).astype(np.float64) - self._unrelated) / (1 - self._unrelated)


def _passages(texts: Texts) -> list[tuple[str, float]]:
    """A tool's vector is the weighted mean of several, so that no long field drowns the others."""
    name = spaced(texts.name).strip() or texts.name
    whole = " ".join(filter(None, [f"{name}:", texts.description, texts.capabilities, texts.parameters]))
    passages = [(name, _NAME_WEIGHT), (texts.description, _DESCRIPTION_WEIGHT), (whole, _WHOLE_WEIGHT)]
    passages += [(example, _EXAMPLE_WEIGHT) for example in texts.examples]
    return [(text, weight) for text, weight in passages if text.strip()]
