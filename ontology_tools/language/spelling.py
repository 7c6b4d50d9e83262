"""Names as people type them."""

import re
import unicodedata
from collections.abc import Iterator
from difflib import SequenceMatcher

_ACCENT = re.compile("[\u0300-\u036f]")
_WITHOUT_STROKES = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "\u0131": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)
"""Unicode does not take these for accented letters, but keyboards without them do."""
_ASCII_PUNCTUATION = r"\x00-\x2f\x3a-\x40\x5b-\x60\x7b-\x7f"
# C++ is not C, and 1.5 is not 15. But 20,000 is 20000.
_WORD = re.compile(rf"(?:[^{_ASCII_PUNCTUATION}]+|(?<=\d)[.,](?=\d)(?!\d{{3}}\b))+(?:[+#]+(?!\w))?")
_ALIKE = 0.75


def unaccented(text: str) -> str:
    """And in lower case."""
    if text.isascii():
        return text.lower()
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text)).casefold().translate(_WITHOUT_STROKES)


def plain_words(text: str) -> list[str]:
    """Without case, accents and punctuation."""
    text = unaccented(text)
    if not text.isascii():
        text = "".join(each if each.isascii() or unicodedata.category(each)[0] in "LMN" else " " for each in text)
    return _WORD.findall(text)


def one_slip_from(word: str, alphabet: str) -> Iterator[str]:
    """With a letter dropped, added, changed, or swapped with the next."""
    for place in range(len(word) + 1):
        before, after = word[:place], word[place:]
        yield before + after[1:]
        yield before + after[1:2] + after[:1] + after[2:]
        for letter in alphabet:
            yield before + letter + after
            yield before + letter + after[1:]


def likeness(one: str, other: str) -> float:
    """From 0 to 1."""
    return SequenceMatcher(None, one, other, autojunk=False).ratio()


def may_be_misspelt(written: str, meant: str) -> bool:
    """For the names of classes and properties."""
    one, other = ("".join(plain_words(name)) for name in (written, meant))
    if written == meant:
        return False
    return likeness(one, other) >= _ALIKE or (len(one) > 2 and other in one_slip_from(one, other))
