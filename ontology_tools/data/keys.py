"""Which properties tell a label's nodes apart."""

import re
from collections.abc import Iterable, Sequence

from ontology_tools.data.survey import Properties
from ontology_tools.language.english import words

_CODES = {"id", "key", "code", "sku", "slug", "uuid", "guid", "uri", "iri", "isbn", "number", "no", "ref", "identifier"}
_NAMES = {"name", "title", "label", "username", "email"}
_SHARED = {"zip", "postal", "post", "area", "country", "currency", "phone"}
"""Before `code` or `number`, these name something that many nodes may have."""
_CODED = re.compile(r"\D*\d\S*")
_CONVINCING = 20
"""Among fewer nodes than this, any property may be unique by chance."""
_LONGEST, _PROSE = 200, 40
_UNTELLING = 5


def rank(label: str, key: str) -> int:
    """How much the name of a property sounds like this label's key. 0 is the most."""
    parts, own = words(key).split() or [key], words(label).split()
    if _SHARED.intersection(parts) - set(own):
        return _UNTELLING + 1
    is_own = parts[:-1] in ([], own, own[-1:])
    if parts[-1] in _CODES or "".join(parts) == "".join([*own, "id"]):
        return (0 if parts[-1].endswith("id") else 1) if is_own else 4
    if parts[-1] in _NAMES:
        return 2 if is_own and parts[-1] in ("name", "title") else 3
    return _UNTELLING


def sounds_like_key(label: str, key: str) -> bool:
    return rank(label, key) <= 3


def is_name(key: str) -> bool:
    return not _NAMES.isdisjoint(words(key).split()[-1:])


def is_code(key: str) -> bool:
    return not _CODES.isdisjoint(words(key).split()[-1:])


def distinctness(nodes: Sequence[Properties], key: str, within: str | None = None) -> float:
    """1 if every node has a value of its own, among the nodes that agree on `within`. Only texts and integers count."""
    held = [node for node in nodes if key in node]
    if {type(node[key]) for node in held} not in ({str}, {int}):
        return 0
    values = {(node[key], repr(node.get(within or ""))) for node in held if len(str(node[key])) <= _LONGEST}
    return len(values) / len(nodes)


def identifies(label: str, nodes: Sequence[Properties], key: str) -> bool:
    return (sounds_like_key(label, key) or len(nodes) >= _CONVINCING) and distinctness(nodes, key) == 1


def candidates(label: str, nodes: Sequence[Properties], keys: Iterable[str], within: str | None = None) -> list[str]:
    """The properties to look a node up by, the best first. With no nodes to go by, only names count."""
    ranked = []
    for key in keys:
        share, is_telling = distinctness(nodes, key, within), sounds_like_key(label, key)
        texts = [node[key] for node in nodes if isinstance(node.get(key), str)]
        if share == 1 or (is_telling and (share or not nodes)):
            is_prose = not is_telling and any(len(text) > _PROSE for text in texts)
            is_coded = bool(texts) and all(map(_CODED.fullmatch, texts))
            ranked.append((is_prose, share < 1, rank(label, key), not texts, not is_coded, key))
    return [each[-1] for each in sorted(ranked)]
