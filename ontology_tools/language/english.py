"""Labels, types and property names as English words."""

import re

from ontology_tools.language.words import spaced, tokens_of

_IRREGULAR = {"person": "people", "child": "children", "man": "men", "woman": "women", "series": "series"}
_UNCOUNTED = {"data", "equipment", "information", "media", "news", "people", "software", "staff", "stock"}
_PREPOSITIONS = {"at", "by", "for", "from", "in", "near", "of", "on", "to", "under", "with", "within"}
_ACTIVE = {
    *("acted", "appeared", "applied", "arrived", "belonged", "commented", "contributed", "died", "graduated", "lived"),
    *("moved", "participated", "performed", "played", "replied", "starred", "studied", "voted", "worked"),
}
"""Before a preposition, any other verb in the past is taken as passive: `treated at` is `is treated at`."""
_PLURAL_VERBS = {"has": "have", "is": "are", "was": "were", "does": "do"}


def words(name: str) -> str:
    """`ACTED_IN` and `actedIn` both give `acted in`."""
    return " ".join(re.findall(r"[^\W_]+", spaced(name))).lower() or name


def folded(name: str) -> str:
    """Without case, accents and separators, so that `hasStyle` and `HAS_STYLE` are equal."""
    return "".join(tokens_of(words(name))).casefold() + re.sub(r"[^+#]", "", name) or name


def slug(text: str) -> str:
    """Only what a tool's name may hold. Empty for a script that has no Latin letters."""
    return "_".join(re.findall(r"[a-z0-9]+", " ".join(tokens_of(words(text).casefold()))))


def plural(noun: str) -> str:
    head, space, last = noun.rpartition(" ")
    if last in _IRREGULAR:
        last = _IRREGULAR[last]
    elif re.search(r"(ss|us|x|z|ch|sh)$", last):
        last += "es"
    elif re.search(r"[^aeiou]y$", last):
        last = last[:-1] + "ies"
    elif last not in _UNCOUNTED and re.search(r"[a-rt-zé]$", last):
        last += "s"
    return head + space + last


def singular(noun: str) -> str:
    """Only where `plural` would give the noun back, so `status` and `series` stay as they are."""
    head, space, last = noun.rpartition(" ")
    irregular = {many: single for single, many in _IRREGULAR.items()}
    guesses = [
        irregular.get(last),
        re.sub("ies$", "y", last),
        re.sub("(?<=ss|us|ch|sh)es$|(?<=[xz])es$", "", last),
        last[:-1],
    ]
    if last in _UNCOUNTED or last.endswith(("ss", "us", "is")):
        guesses = guesses[:1]
    if last.endswith(("ovies", "ookies", "ouses", "aches")):
        guesses = guesses[-1:]
    return next((head + space + guess for guess in guesses if guess and plural(guess) == last and guess != last), noun)


def one(noun: str) -> str:
    return f"{'an' if re.match(r'[aeioé]|u(?!ni|s[ae])', noun) else 'a'} {noun}"


def verb(relationship: str, target: str) -> str:
    """What the start does to the target: `HAS_STYLE` to a style is `has`, and `PART_OF` is `is part of`."""
    parts = words(relationship).removesuffix(f" {target}").split() or [relationship]
    if parts == target.split():
        return "has"
    is_passive = parts[0].endswith("ed") and parts[0] not in _ACTIVE and parts[-1] in (*_PREPOSITIONS, "as")
    is_state = is_passive or parts[0] in _PREPOSITIONS or (parts[-1] in ("of", "by") and not parts[0].endswith("s"))
    return " ".join(["is", *parts] if is_state else parts)


def plural_verb(phrase: str) -> str:
    first, space, rest = phrase.partition(" ")
    first = _PLURAL_VERBS.get(first) or re.sub(r"(?<=ss|ch|sh)es$|(?<=[^su])s$", "", re.sub(r"(?<=..)ies$", "y", first))
    return first + space + rest


def doers(phrase: str) -> str | None:
    """The people who did this: `acted in` gives `actors`. None unless it starts with a verb in the past."""
    first = phrase.partition(" ")[0]
    root = {"wrote": "writ", "drove": "driv", "taught": "teach", "sang": "sing"}.get(first)
    if root is None and re.fullmatch(r"[a-z]+[^eir]ed", first):
        root = first.removesuffix("ed")
    return root and root + ("ors" if re.search(r"(ct|at|[ds]it)$", root) else "ers")


def listed(items: list[str], conjunction: str = "and") -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
