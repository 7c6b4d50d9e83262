"""Ranking by shared words: BM25 over weighted fields."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ontology_tools.discovery.texts import Texts
from ontology_tools.discovery.words import COURTESY_STEMS, STOP_WORDS, SYNONYM_STEMS, questions_and_context, stem
from ontology_tools.language.words import tokens_of, words_in

Scores = NDArray[np.float64]

_SATURATION, _LENGTH_PENALTY = 2.0, 0.5
"""BM25's k1 and b."""
_NAME_WEIGHT, _PARAMETER_WEIGHT = 2.0, 0.5
_CONTEXT_WEIGHT, _SYNONYM_WEIGHT, _COURTESY_WEIGHT = 0.7, 0.5, 0.3
_PREFIX_LETTERS = 4
"""A word also counts by its start, which relates what a stemmer does not, such as `analyze` and `analysis`."""


class Term(NamedTuple):
    """One thing to look for, and the request's word that it comes from."""

    word: str
    weight: float
    whole: bool
    telling: bool
    """Whether a match on this alone shows that a tool has to do with the request."""


Terms = dict[int, Term]
"""By the hash of a stem or prefix. With hashes as keys, one tool's postings fit into any index."""


def terms_of(request: str) -> Terms:
    terms: Terms = {}
    for text, emphasis in zip(questions_and_context(request), (1, _CONTEXT_WEIGHT), strict=True):
        for key, term in _terms(tokens_of(text), emphasis):
            if key not in terms or terms[key].weight < term.weight:
                terms[key] = term
    return terms


def _terms(tokens: list[str], emphasis: float) -> Iterator[tuple[int, Term]]:
    split = [words_in(token) for token in tokens]
    words = [word for parts in split for word in parts]
    for word in (word for word in words if word not in STOP_WORDS):
        root = stem(word)
        telling = len(words) == 1 or root not in COURTESY_STEMS
        for each in (root, *SYNONYM_STEMS.get(root, ())):
            weight = emphasis * (1 if telling else _COURTESY_WEIGHT) * (1 if each == root else _SYNONYM_WEIGHT)
            yield hash(each), Term(word, weight, whole=True, telling=telling)
            yield _prefix_key(each), Term(word, weight, whole=False, telling=False)
    pairs = [pair for pair in pairwise(words) if min(map(len, pair)) > 1 and not STOP_WORDS.issuperset(pair)]
    for parts in (*pairs, *(parts for parts in split if len(parts) > 2)):
        yield _compound_key(parts), Term(" ".join(parts), emphasis, whole=True, telling=True)


def _prefix_key(root: str) -> int:
    return hash(root[:_PREFIX_LETTERS] + "*")


def _compound_key(words: Sequence[str]) -> int:
    """Makes `log in`, `LogIn` and `login` meet."""
    return hash(stem("".join(words)))


@lru_cache(maxsize=2**16)
def _keys_of(token: str) -> tuple[int, ...]:
    words = words_in(token)
    roots = [stem(word) for word in words if word not in STOP_WORDS]
    compounds = [parts for part in {token, *token.split("_")} if len(parts := words_in(part)) > 1]
    return *map(hash, roots), *map(_prefix_key, roots), *map(_compound_key, compounds)


@lru_cache(maxsize=2**15)
def _postings(texts: Texts) -> tuple[NDArray[np.int64], Scores]:
    """Outlives the snapshot, so that a reload, or another role's index, reads only the texts that are new."""
    counts: dict[int, float] = {}
    body = " ".join([texts.aliases, texts.description, texts.capabilities, *texts.examples])
    for text, weight in ((texts.name, _NAME_WEIGHT), (body, 1), (texts.parameters, _PARAMETER_WEIGHT)):
        for token in tokens_of(text):
            for key in _keys_of(token):
                counts[key] = counts.get(key, 0) + weight
    return np.fromiter(counts, np.int64), np.fromiter(counts.values(), np.float64)


class WordIndex:
    """Tools are known by their places in `texts`, which is not empty."""

    def __init__(self, texts: Sequence[Texts]) -> None:
        self._keys_by_tool, counts_by_tool = zip(*map(_postings, texts), strict=True)
        self._size = len(texts)
        keys, counts = np.concatenate(self._keys_by_tool), np.concatenate(counts_by_tool)
        tools = np.repeat(np.arange(self._size), list(map(len, self._keys_by_tool)))
        lengths = np.bincount(tools, counts)[tools] * self._size / max(counts.sum(), 1)
        strengths = counts / (counts + _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * lengths))
        order = np.argsort(keys)
        self._keys, self._tools, self._strengths = keys[order], tools[order], strengths[order]

    def scores(self, terms: Terms) -> Scores:
        """Each tool's score, in units of a word that only one tool has."""
        keys = np.fromiter(terms, np.int64)
        spans = zip(
            self._keys.searchsorted(keys).tolist(), self._keys.searchsorted(keys, "right").tolist(), strict=True
        )
        scores = np.zeros(self._size)
        for term, (start, end) in zip(terms.values(), spans, strict=True):
            if start < end:
                weight = term.weight * self._rarity(end - start)
                np.add.at(scores, self._tools[start:end], weight * self._strengths[start:end])
        return scores / self._rarity(1)

    def shared(self, terms: Terms, tool: int) -> list[Term]:
        own = set(self._keys_by_tool[tool].tolist())
        return [term for key, term in terms.items() if key in own]

    def _rarity(self, tools_with_term: int) -> float:
        return math.log(1 + (self._size - tools_with_term + 0.5) / (tools_with_term + 0.5))
