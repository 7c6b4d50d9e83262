"""Two edits of one tool, merged three ways and item by item. It works on any key, also one that it has never met."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

Config = dict[str, Any]
"""A tool as the editor holds it: the keys of a tool file, with `parameters` as a list."""
Side = Literal["mine", "theirs"]
Place = tuple[str, ...]
"""The keys that lead to an item, such as `("parameters", "who", "bind")`."""

_ABSENT: Any = object()
_EVERYONE = "everyone"
"""Stands for the roles of an open tool, so that opening a tool conflicts with giving it another role."""


class Difference(NamedTuple):
    """One item that an edit changed. None means that it is not there."""

    path: Place
    before: Any
    after: Any
    is_entry: bool = False
    """It was added to the list at `path`, or taken out of it."""


class Conflict(NamedTuple):
    """One item that both edits changed, each in its own way."""

    id: str
    path: Place
    mine: Any
    theirs: Any


class Merged(NamedTuple):
    config: Config
    """Where no side of a conflict was chosen, it has theirs."""
    conflicts: list[Conflict]
    mine: list[Difference]
    theirs: list[Difference]


def merge(base: Config, mine: Config, theirs: Config, choices: Mapping[str, Side]) -> Merged:
    """`base` is what both edits began from. `choices` settles conflicts, by their ids."""
    lists = {key for config in (base, mine, theirs) for key, value in config.items() if isinstance(value, list)}
    base, mine, theirs = (_unfolded(config, lists) for config in (base, mine, theirs))
    merger = _Merger(choices)
    config = _folded(merger.merged((), base, mine, theirs))
    return Merged(config, merger.conflicts, list(_differences((), base, mine)), list(_differences((), base, theirs)))


def _unfolded(config: Config, lists: set[str]) -> Config:
    """With an empty list for each that is left out, and with all that says who may use the tool under `roles`."""
    unfolded: Config = config | {key: config.get(key, []) for key in sorted(lists)}
    is_restricted = unfolded.pop("restricted", False)
    return unfolded | {"roles": config.get("roles") or ([] if is_restricted else _EVERYONE)}


def _folded(unfolded: Config) -> Config:
    config = {key: value for key, value in unfolded.items() if value != [] or key == "parameters"}
    if unfolded["roles"] == _EVERYONE:
        del config["roles"]
        return config
    return config | {"restricted": True}


class _Merger:
    def __init__(self, choices: Mapping[str, Side]) -> None:
        self._choices = choices
        self.conflicts: list[Conflict] = []

    def merged(self, path: Place, base: Any, mine: Any, theirs: Any) -> Any:
        if _same(base, theirs) or _same(mine, theirs):
            return mine
        if _same(base, mine):
            return theirs
        if not _have_items(path, mine, theirs):
            return self._chosen(path, mine, theirs)

        old, my, their = (_items(path, each) for each in (base, mine, theirs))
        if isinstance(mine, list) and len(path) > 1 and _lists_clash(old, my, their):
            return self._chosen(path, mine, theirs)
        items = {}
        for key in _order(old, my, their):
            item = self.merged((*path, key), *(each.get(key, _ABSENT) for each in (old, my, their)))
            if item is not _ABSENT:
                items[key] = item
        return list(items.values()) if isinstance(mine, list) else items

    def _chosen(self, path: Place, mine: Any, theirs: Any) -> Any:
        conflict = Conflict(json.dumps(path), path, _or_none(mine), _or_none(theirs))
        self.conflicts.append(conflict)
        return mine if self._choices.get(conflict.id) == "mine" else theirs


def _differences(path: Place, before: Any, after: Any) -> Iterator[Difference]:
    if _same(before, after):
        return
    if before is _ABSENT and len(path) == 2 and path[0] == "parameters":
        before = {"name": after.get("name")}  # it was inferred, so what is new is what is said of it
    if not _have_items(path, before, after):
        yield Difference(path, _or_none(before), _or_none(after))
        return
    old, new = _items(path, before), _items(path, after)
    for key in old | new:
        old_item, new_item = old.get(key, _ABSENT), new.get(key, _ABSENT)
        if isinstance(after, Mapping) or path == ("parameters",):
            yield from _differences((*path, key), old_item, new_item)
        elif not _same(old_item, new_item):
            yield Difference(path, _or_none(old_item), _or_none(new_item), is_entry=True)
    if isinstance(after, list) and _is_reordered(old, new):
        yield Difference(path, before, after)


def _have_items(path: Place, one: Any, other: Any) -> bool:
    """Half of one test, or of one default, means nothing with half of another."""
    is_test = len(path) == 2 and path[0] == "tests"
    is_default = len(path) == 3 and (path[0], path[2]) == ("parameters", "default")
    are_alike = any(isinstance(one, kind) and isinstance(other, kind) for kind in (Mapping, list))
    return are_alike and not (is_test or is_default)


def _items(path: Place, whole: Any) -> dict[str, Any]:
    """By what makes an item the same one in each version."""
    if isinstance(whole, Mapping):
        return dict(whole)
    items: dict[str, Any] = {}
    seen: Counter[str] = Counter()
    for entry in whole if isinstance(whole, list) else ():
        identity = _identity(path, entry)
        seen[identity] += 1
        items[identity if seen[identity] == 1 else f"{identity} ({seen[identity]})"] = entry
    return items


def _identity(path: Place, entry: Any) -> str:
    if path == ("parameters",):
        return str(entry.get("name"))
    if path == ("tests",) and isinstance(entry, Mapping):
        return _text([entry.get("arguments", {}), entry.get("context", {})])
    return _text(entry)


def _lists_clash(old: Config, mine: Config, theirs: Config) -> bool:
    """Both put the entries in an order of their own, or both replace one entry, as in rewording a condition."""
    if _is_reordered(old, mine) and _is_reordered(old, theirs) and _is_reordered(mine, theirs):
        return True
    dropped_by_both = old.keys() - mine.keys() - theirs.keys()
    my_new, their_new = mine.keys() - old.keys(), theirs.keys() - old.keys()
    return bool(dropped_by_both and my_new and their_new) and my_new != their_new


def _order(old: Config, mine: Config, theirs: Config) -> list[str]:
    """Their order, unless I changed it. Each of the other side's own keys comes after the one that it followed."""
    leading, other = (mine, theirs) if _is_reordered(old, mine) else (theirs, mine)
    order, place = list(leading), 0
    for key in other:
        if key not in order:
            order.insert(place, key)
        place = order.index(key) + 1
    return order


def _is_reordered(old: Config, new: Config) -> bool:
    return [key for key in old if key in new] != [key for key in new if key in old]


def _same(one: Any, other: Any) -> bool:
    """By their text, since to Python 1, 1.0 and true are equal."""
    if one is _ABSENT or other is _ABSENT:
        return one is other
    return _text(one) == _text(other)


def _text(value: Any) -> str:
    return json.dumps(value, sort_keys=True)


def _or_none(value: Any) -> Any:
    return None if value is _ABSENT else value
