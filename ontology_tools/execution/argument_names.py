"""The names under which arguments travel: those that model APIs accept, and those that clients add."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from ontology_tools.catalog.tool import digest_of
from ontology_tools.language.spelling import one_slip_from, unaccented

FOR_ANY_API = re.compile(r"[A-Za-z0-9_.-]{1,64}")
"""Anthropic refuses a whole request for one other key, and an MCP client may hand it our schemas as they are."""
FOR_GEMINI = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,63}")
_LONGEST_STEM = 56
_MOST_ADDITIONS = 32
_OF_A_CLIENT = re.compile(
    r"""(tool)?(call|use)id
    | (session|request|trace|correlation|conversation|chat|thread|run|execution|workflow)id | traceparent
    | tool | toolname | action | chatinput  # n8n
    | waitforprevious  # Gemini CLI
    | securitycontext  # CrewAI
    | randomstring | dummy | noop  # stand-ins for an empty list of parameters
    """,
    re.VERBOSE,
)
_RESERVED = re.compile(r"_[a-z]|x-", re.IGNORECASE)


def stand_ins(names: Collection[str], legal: re.Pattern[str]) -> dict[str, str]:
    """For each name, one that is `legal`: itself if it is, and else `ano` for `año` or `first_name`."""
    taken = {name for name in names if legal.fullmatch(name)}
    shown = {}
    for name in names:
        stand_in = name
        if not legal.fullmatch(name):
            stand_in = _plain(name)
            if not legal.fullmatch(stand_in):  # a word that is reserved
                stand_in += "_"
            if stand_in in taken:
                stand_in += f"_{digest_of(name)[:6]}"
        taken.add(stand_in)
        shown[name] = stand_in
    return shown


def _plain(name: str) -> str:
    stem = re.sub(r"[^a-z0-9]+", "_", unaccented(name)).strip("_")
    if not stem or len(stem) > _LONGEST_STEM:  # such as a name in another script
        return f"p_{stem[:40]}{digest_of(name)[:6]}"
    return f"p_{stem}" if stem[0].isdigit() else stem


def real_names(names: Collection[str]) -> dict[str, str]:
    """From each name that some schema shows for a parameter, to its own."""
    shown = stand_ins(names, FOR_ANY_API)
    for_gemini = stand_ins(shown.values(), FOR_GEMINI)
    return {spelling: name for name in names for spelling in (name, shown[name], for_gemini[shown[name]])}


def without_additions(arguments: Mapping[Any, Any], names: Collection[str]) -> dict[Any, Any]:
    """Drops what a client adds to every call. Any other stranger stays to be refused, as it may be meant as a filter.

    `names` are all that the tool knows, bound ones too.
    """
    if len(arguments) > len(names) + _MOST_ADDITIONS:  # judging each would take long
        return dict(arguments)
    omitted = [name for name in names if name not in arguments]
    return {key: value for key, value in arguments.items() if key in names or not _is_addition(str(key), omitted)}


def _is_addition(key: str, omitted: list[str]) -> bool:
    letters = _letters(key)
    if not (_OF_A_CLIENT.fullmatch(letters) or _RESERVED.match(key)):
        return False
    # `sessionId` is no addition where it may be a try at `session_id` or `session`.
    tries = {letters, letters.removesuffix("id"), _letters(key.removeprefix("x-"))}
    return not any(name in tries or letters in one_slip_from(name, letters) for name in map(_letters, omitted))


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name[:100].lower())
