"""Which words search takes for the same, and which it passes over."""

import re
import threading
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


def questions_and_context(request: str) -> tuple[str, str]:
    """People explain first and then ask. A request with no question mark is all question."""
    sentences = _SENTENCE_END.split(request)
    questions = " ".join(each for each in sentences if each.endswith("?"))
    context = " ".join(each for each in sentences if not each.endswith("?"))
    return (questions, context) if questions else (request, "")
