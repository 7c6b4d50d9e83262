"""IS_A, between classes or between roles."""

from collections.abc import Iterable, Mapping

Hierarchy = Mapping[str, tuple[str, ...]]
"""A name to its parents."""


def lineage(names: Iterable[str], parents: Hierarchy) -> list[str]:
    """These names and all their ancestors, the nearest first. Cycles do no harm."""
    found = list(dict.fromkeys(names))
    seen = set(found)
    for name in found:
        fresh = [parent for parent in parents.get(name, ()) if parent not in seen]
        seen.update(fresh)
        found += fresh
    return found
