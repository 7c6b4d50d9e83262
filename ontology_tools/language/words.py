"""Text and identifiers as words."""

import re
import unicodedata

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
"""Thai, Japanese and Chinese put no spaces between words, so pairs of characters stand in for them."""
_TOKEN = re.compile(rf"[{_UNSPACED}]+|[^\W{_UNSPACED}]+(?:-[^\W{_UNSPACED}]+)*")
_TOKEN_CHARACTERS = 200
"""Tokens are cached, so their size is bounded."""
_UNSPACED_START = re.compile(f"[{_UNSPACED}]")
_JOINT = re.compile(r"[_-]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ACCENT = re.compile("[\u0300-\u036f]")


def tokens_of(text: str) -> list[str]:
    """Words and identifiers, without accents."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    return [token[:_TOKEN_CHARACTERS] for token in _TOKEN.findall(text)]


def words_in(token: str) -> list[str]:
    """`listOrders` and `list_orders` both give `list` and `orders`."""
    if _UNSPACED_START.match(token):
        return [token[at : at + 2] for at in range(max(1, len(token) - 1))]
    return spaced(token).casefold().split()


def spaced(name: str) -> str:
    return _JOINT.sub(" ", name)
