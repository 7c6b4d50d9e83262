"""From what someone typed to the names of tools and data."""

import itertools
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.language.english import folded

_LONGEST, _SUGGESTED = 200, 3
_MOST_GUESSES = 10
"""Each reads every name."""


def matches(catalog: Catalog, texts: list[str]) -> list[list[dict[str, Any]]]:
    """For each text, one entry for each name in it. `name` is None unless just one fits; `close` may then be meant."""
    real_names, guesses = _real_names(catalog), itertools.count()

    def match(typed: str) -> dict[str, Any]:
        fitting = sorted({real_names[name] for name in _fitting(catalog, typed)})
        if len(fitting) == 1:
            return {"typed": typed, "name": fitting[0], "close": []}
        if not fitting and next(guesses) < _MOST_GUESSES:
            fitting = close_names(typed, set(real_names.values()))
        return {"typed": typed, "name": None, "close": fitting}

    def names_in(text: str) -> list[str]:
        parts = [text] if text.strip() in real_names else text.split(",")
        return [part.strip() for part in parts if part.strip()]

    return [[match(typed) for typed in names_in(text)] for text in texts]


def close_names(typed: str, known: Iterable[str]) -> list[str]:
    """The closest first, whatever their case."""
    by_lower_case = {name.lower(): name for name in sorted(known)}
    return [by_lower_case[name] for name in get_close_matches(typed[:_LONGEST].lower(), by_lower_case, _SUGGESTED)]


def _fitting(catalog: Catalog, typed: str) -> list[str]:
    """The name itself or else those that differ from it only in case, accents and separators."""
    real_names = _real_names(catalog)
    if typed in real_names:
        return [typed]
    return catalog.memo("folded names", lambda: _by_folded(real_names)).get(folded(typed[:_LONGEST]), [])


def _real_names(catalog: Catalog) -> dict[str, str]:
    def build() -> dict[str, str]:
        models = (model for tool in catalog.live.values() for model in (*tool.requires, *tool.produces))
        return dict(catalog.aliases) | {name: name for name in (*catalog.tools, *models)}

    return catalog.memo("real names", build)


def _by_folded(names: Iterable[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name in names:
        found.setdefault(folded(name), []).append(name)
    return found
