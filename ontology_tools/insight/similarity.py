"""Finding sets that overlap, without comparing every pair."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from ontology_tools.discovery.words import STOP_WORDS, stem
from ontology_tools.language.words import tokens_of, words_in

_CANDIDATES = 40
_WINDOW = 8


def stems_of(text: str) -> list[str]:
    return [stem(word) for token in tokens_of(text) for word in words_in(token) if word not in STOP_WORDS]


def overlapping(features: Mapping[str, frozenset[str]], least: float) -> Iterator[tuple[str, list[tuple[str, float]]]]:
    """Each name, with the others whose Jaccard overlap with it is at least `least`, the closest first.

    A set is compared with a bounded number of those that share its rarest features. The overlap of a pair depends on
    nothing but the pair, so a new set changes the answer for few others.
    """
    holders: dict[str, list[str]] = defaultdict(list)
    places: dict[str, dict[str, int]] = {name: {} for name in features}
    for name in sorted(features):
        for feature in features[name]:
            places[name][feature] = len(holders[feature])
            holders[feature].append(name)
    for name, own in features.items():
        candidates: set[str] = set()
        for feature in sorted(own, key=lambda feature: (len(holders[feature]), feature)):
            place = places[name][feature]
            reach = _CANDIDATES if len(holders[feature]) <= _CANDIDATES else _WINDOW
            candidates.update(holders[feature][max(0, place - reach) : place + reach + 1])
            if len(candidates) > _CANDIDATES:
                break
        scored = [(other, _jaccard(own, features[other])) for other in candidates if other != name]
        yield name, sorted((each for each in scored if each[1] >= least), key=lambda each: (-each[1], each[0]))


def _jaccard(first: frozenset[str], second: frozenset[str]) -> float:
    common = len(first & second)
    return common / (len(first) + len(second) - common)
