"""What a name means on a class, for one caller: a link, a property or a measure. What is hidden has no name."""

from collections.abc import Callable, Iterable, Iterator
from difflib import get_close_matches

from ontology_tools.asking.request import AskError
from ontology_tools.asking.visible import VisibleData
from ontology_tools.catalog.ontology import ALL_OTHERS
from ontology_tools.catalog.sight import Sight
from ontology_tools.language.english import folded, listed, singular, words

_NAMES_SHOWN = 40
_FURTHEST_HINT = 3


class UnknownNameError(AskError):
    pass


def meant(written: str, names: Iterable[str]) -> str | None:
    """The name itself, or the only one that differs from it in nothing but case and separators."""
    names = list(names)
    if written in names:
        return written
    alike = [name for name in names if folded(name) == folded(written)]
    return alike[0] if len(alike) == 1 else None


def class_named(sight: Sight, written: str) -> str:
    name = meant(written, sight.classes) or meant(singular(words(written[:100])), sight.classes)
    if name:
        return name
    if not sight.classes:
        raise UnknownNameError("There is no class that you may ask about.", "an unknown class")
    problem = f"There is no class '{written[:100]}'.{_nearest(written, sight.classes)}"
    raise UnknownNameError(f"{problem} There are: {_some(sight.classes)}.", "an unknown class")


def unknown_member(data: VisibleData, name: str, written: str, measures: Callable[[str], list[str]]) -> AskError:
    members = {"properties": data.properties(name), "links": list(data.sight.routes(name)), "measures": measures(name)}
    elsewhere = list(_paths_to(data.sight, name, written, measures))[:3]
    hint = f" Did you mean {listed(elsewhere, 'or')}?" if elsewhere else ""
    hint = hint or _nearest(written, [each for names in members.values() for each in names])
    has = " ".join(f"Its {what}: {_some(names)}." for what, names in members.items() if names)
    return UnknownNameError(f"{name} has no '{written[:100]}'.{hint} {has}", "an unknown name")


def _paths_to(sight: Sight, start: str, written: str, measures: Callable[[str], list[str]]) -> Iterator[str]:
    """The shortest paths to other classes that have this name."""
    level, seen = {start: ""}, {start}
    for _ in range(_FURTHEST_HINT):
        further: dict[str, str] = {}
        for name, path in level.items():
            for word, route in sight.routes(name).items():
                if route[-1].target not in seen:
                    further.setdefault(route[-1].target, f"{path}{word}.")
        level, seen = further, seen | further.keys()
        found = {}
        for name, path in level.items():
            names = [each for each in sight.listed(name) if each != ALL_OTHERS] + list(sight.routes(name))
            names += measures(name) if meant(written, sight.measures(name)) else []
            found[path] = meant(written, names)
        if any(found.values()):
            yield from (path + member for path, member in found.items() if member)
            return


def _nearest(written: str, names: list[str]) -> str:
    by_lower_case = {name.lower(): name for name in names}
    close = get_close_matches(written[:100].lower(), by_lower_case, n=3)
    close = close or [name for name in by_lower_case if written.lower() in name][:3]
    return f" Did you mean {listed([by_lower_case[name] for name in close], 'or')}?" if close else ""


def _some(names: list[str]) -> str:
    return ", ".join(names[:_NAMES_SHOWN]) + (", ..." if len(names) > _NAMES_SHOWN else "")
