"""An index of texts, to find them as people type them. It answers with places in the list that it was given."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import cached_property
from heapq import nsmallest
from itertools import islice, takewhile

from ontology_tools.language.spelling import likeness, one_slip_from, plain_words, unaccented

LONGEST_NAME = 300
"""A longer text is only ever matched exactly."""
_SHORTEST_TO_MEND = 3
_LETTERS_TRIED = 60
_SMALL_VOCABULARY = 3000
_COMPLETIONS = 50
_COMPARED = 40
_MOST_ORDERS_TRIED = 2000
_ALIKE = 0.8


class NameIndex:
    """Each part is built when it is first needed."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts

    def exactly(self, text: str) -> list[int]:
        return self._by_text.get(text, [])

    def fitting(self, text: str) -> list[int]:
        """The same but for case, accents, punctuation, spacing and the order of words."""
        letters = "".join(_words(text))
        alike = self._by_letters.get("".join(sorted(letters)), []) if letters else []
        return [place for place in alike if _spells(self._words[place], letters)]

    def holding(self, text: str) -> list[int]:
        """Those that have each of its words."""
        return sorted(_common(set(self._by_word.get(word, ())) for word in _words(text)))

    def resembling(self, text: str, most: int) -> list[int]:
        """Those that someone may have meant, the likeliest first."""
        return [place for score, place in self.ranked(text, most) if score >= _ALIKE]

    def ranked(self, text: str, most: int) -> list[tuple[float, int]]:
        """All that have anything in common with it, each after a score that can be compared between indexes."""
        typed = _words(text)
        letters = "".join(typed)
        having = [self._having_a_word_like(word) for word in dict.fromkeys(typed)]
        tiers = {
            6: self.exactly(text),
            5: self.fitting(text),
            4: self.holding(text),
            3: [place for slip in self._slips(letters) for place in self._by_spelling.get(slip, ())],
            2: _common(having),
            0: _most_in_common(having),
        }

        def closeness(place: int) -> float:
            words = self._words[place]
            return max(likeness(letters, "".join(words)), likeness(" ".join(sorted(typed)), " ".join(sorted(words))))

        scores: dict[int, float] = {}
        for tier, places in tiers.items():
            if len(scores) < most:
                nearest = nsmallest(
                    _COMPARED, places, key=lambda place: (abs(len(self.texts[place]) - len(text)), place)
                )
                scores = {place: tier + 0.99 * closeness(place) for place in nearest} | scores
        return sorted(((score, place) for place, score in scores.items()), key=lambda each: (-each[0], each[1]))[:most]

    def missed_for_its_case(self, part: str, *, is_lowered: bool) -> str | None:
        """A text that holds this only in another case, or with other accents."""
        plain = unaccented(part)
        found = (text for text, lower in zip(self.texts, self._lowered, strict=True) if plain in lower)
        return next((text for text in found if part not in (text.lower() if is_lowered else text)), None)

    def _having_a_word_like(self, word: str) -> set[int]:
        alike = {word, *self._slips(word)}
        if len(word) >= _SHORTEST_TO_MEND:
            start = bisect_left(self._vocabulary, word)
            alike.update(takewhile(lambda each: each.startswith(word), self._vocabulary[start : start + _COMPLETIONS]))
        if self._by_word.keys().isdisjoint(alike) and len(self._vocabulary) <= _SMALL_VOCABULARY:
            alike.update(get_close_matches(word, self._vocabulary, cutoff=0.75))
        return {place for each in alike for place in self._by_word.get(each, ())}

    def _slips(self, word: str) -> set[str]:
        return set(one_slip_from(word, self._alphabet)) if len(word) >= _SHORTEST_TO_MEND else set()

    @cached_property
    def _words(self) -> list[list[str]]:
        return list(map(_words, self.texts))

    @cached_property
    def _lowered(self) -> list[str]:
        return list(map(unaccented, self.texts))

    @cached_property
    def _by_text(self) -> dict[str, list[int]]:
        return _places([text] for text in self.texts)

    @cached_property
    def _by_letters(self) -> dict[str, list[int]]:
        return _places(["".join(sorted("".join(words)))] for words in self._words)

    @cached_property
    def _by_spelling(self) -> dict[str, list[int]]:
        return _places(["".join(words)] for words in self._words)

    @cached_property
    def _by_word(self) -> dict[str, list[int]]:
        return _places(map(set, self._words))

    @cached_property
    def _vocabulary(self) -> list[str]:
        return sorted(self._by_word)

    @cached_property
    def _alphabet(self) -> str:
        return "".join(letter for letter, _ in Counter("".join(self._vocabulary)).most_common(_LETTERS_TRIED))


def _words(text: str) -> list[str]:
    return plain_words(text) if len(text) <= LONGEST_NAME else []


def _places(keys_of_each: Iterable[Iterable[str]]) -> dict[str, list[int]]:
    places = defaultdict(list)
    for place, keys in enumerate(keys_of_each):
        for key in keys:
            places[key].append(place)
    return dict(places)


def _common(sets: Iterable[set[int]]) -> set[int]:
    by_size = sorted(sets, key=len)
    return by_size[0].intersection(*by_size[1:]) if by_size else set()


def _most_in_common(sets: list[set[int]]) -> set[int]:
    """Starting from the rarest word, and passing over any word that would leave nothing."""
    common: set[int] = set()
    for each in sorted(filter(None, sets), key=len):
        common = (common & each or common) if common else each
    return common


def _spells(words: list[str], letters: str) -> bool:
    """Whether the words, in some order, come to these letters. Digits keep theirs: 2024-01-02 is not 2024-02-01."""
    if "".join(words) == letters:
        return True
    if list(filter(str.isdigit, "".join(words))) != list(filter(str.isdigit, letters)):
        return False
    unfinished = [(letters, words)]
    for rest, unused in islice(unfinished, _MOST_ORDERS_TRIED):
        if not unused:
            return True
        for word in {word for word in unused if rest.startswith(word)}:
            place = unused.index(word)
            unfinished.append((rest[len(word) :], unused[:place] + unused[place + 1 :]))
    return False
