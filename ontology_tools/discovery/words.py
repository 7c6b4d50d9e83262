"""Text as the words that search compares."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

_GRAMMAR = """
a about after again all also am an and any are as at be because been before being both but by can could d did do does
doing during each for from had has have having he her here hers him his how i if in into is it its just ll m me might
mine must my myself of or our ours please re s shall she should so some such t than that the their theirs them then
there these they this those through to too us ve very was we were what when where which while who whom whose why will
with would you your yours
"""
_COURTESY = """
able curious find get give hello help hey hi interested know let like looking need provide sure tell thanks trying
want wondering
"""
_SYNONYMS = """
create make generate build
delete remove erase
update change modify edit
show display view see
find search lookup locate
start launch open begin
enable activate
disable deactivate
calculate compute
login signin logon
buy purchase shop
book reserve
price cost
image photo picture
movie film
website webpage site
"""
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
"""Thai, Japanese and Chinese put no spaces between words, so pairs of characters stand in for them."""
_TOKEN = re.compile(rf"[{_UNSPACED}]+|[^\W{_UNSPACED}]+(?:-[^\W{_UNSPACED}]+)*")
_TOKEN_CHARACTERS = 200
"""Tokens are cached, so their size is bounded."""
_UNSPACED_START = re.compile(f"[{_UNSPACED}]")
_JOINT = re.compile(r"[_-]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ACCENT = re.compile("[\u0300-\u036f]")
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|\n+")
_stemmer = Stemmer.Stemmer("english")
_stemming = threading.Lock()


@lru_cache(maxsize=2**16)
def stem(word: str) -> str:
    with _stemming:
        return str(_stemmer.stemWord(word))


STOP_WORDS = frozenset(_GRAMMAR.split())
COURTESY_STEMS = frozenset(map(stem, _COURTESY.split()))
"""People use these in asking for anything at all."""
_GROUPS = [[stem(word) for word in line.split()] for line in _SYNONYMS.splitlines()]
SYNONYM_STEMS = {word: [other for other in group if other != word] for group in _GROUPS for word in group}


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


def questions_and_context(request: str) -> tuple[str, str]:
    """People explain first and then ask. A request with no question mark is all question."""
    sentences = _SENTENCE_END.split(request)
    questions = " ".join(each for each in sentences if each.endswith("?"))
    context = " ".join(each for each in sentences if not each.endswith("?"))
    return (questions, context) if questions else (request, "")
