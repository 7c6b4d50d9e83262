"""Java's regular expressions, which Neo4j uses, as Rust's, which the engine uses."""

import re

from ontology_tools.backends.embedded.advice import SWITCH
from ontology_tools.backends.embedded.dialect.building import UnfitValueError

_PIECE = re.compile(
    r"""\\Q(?P<quoted>.*?)(?:\\E|\Z)
    | (?P<same>\\(?:[pP]\{(?:[LNPSZM][a-z]?)\}|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|[tnrfa]))
    | \\(?P<escaped>.)
    | (?P<repeat>(?:[*+?]|\{\d++(?:,\d*+)?\})[?+]?)
    | \(\?(?P<flags>[a-zA-Z-]*+)(?P<scope>[:)])
    | (?P<group>\(\?<[a-zA-Z][a-zA-Z0-9]*+>|\((?!\?))
    | (?P<other>\(\?.?|\[\^?\]?|&&|.)""",
    re.VERBOSE | re.DOTALL,
)
# In Java these stop at ASCII.
_CLASSES = {"d": "0-9", "w": "a-zA-Z0-9_", "s": r" \t\n\x0B\f\r"}
_ANCHORS = {"b": r"(?-u:\b)", "B": r"(?-u:\B)", "A": r"\A", "z": r"\z"}
_ANY_BUT_LINE_END = r"[^\n\r\x{85}\x{2028}\x{2029}]"


def whole_match(pattern: str) -> str:
    """A pattern that is found in just the strings that `pattern` matches from end to end."""
    translator = _Translator()
    body = "".join(map(translator.piece, _PIECE.finditer(pattern)))
    if translator.depth or translator.in_class:
        raise _unfit("a bracket that is never closed")
    return rf"\A(?:{body})\z"


def _unfit(what: str) -> UnfitValueError:
    return UnfitValueError(
        f"The embedded engine cannot run =~ with {what} in the pattern. Use a plainer pattern, or CONTAINS, "
        f"STARTS WITH and NOT; if the pattern is valid, it works on Neo4j. {SWITCH}",
        "",
    )


class _Translator:
    def __init__(self) -> None:
        self.depth, self.in_class, self._flags = 0, False, ""

    def piece(self, found: re.Match[str]) -> str:
        written = found[0]
        if found["quoted"] is not None:
            return "".join(map(self._character, found["quoted"]))
        if found["same"]:
            return written
        if found["escaped"]:
            return self._escape(found["escaped"])
        if self.in_class:
            return self._in_class(written)
        if found["repeat"]:
            if len(written) > 1 and written.endswith("+"):
                raise _unfit(f"the possessive {written}")
            return written
        if found["scope"]:
            return self._flagged(found)
        if found["group"] or written == ")":
            self.depth += 1 if found["group"] else -1
            if self.depth < 0:
                raise _unfit("a ) that closes nothing")
            return "(?:" if found["group"] else ")"
        return self._plain(written)

    def _plain(self, written: str) -> str:
        if written.startswith("(?") or written in ("{", "\\", "[]", "[^]"):
            raise _unfit(written)
        if written == ".":
            return "(?s:.)" if "s" in self._flags else _ANY_BUT_LINE_END
        self.in_class = written[0] == "["
        return written if written[0] in "[^$|" else "".join(map(self._character, written))

    def _in_class(self, written: str) -> str:
        if written[0] == "[" or written == "&&":
            raise _unfit("one character class inside another")
        self.in_class = written != "]"
        return "".join(each if each in "-]" else self._character(each) for each in written)

    def _flagged(self, found: re.Match[str]) -> str:
        flags = found["flags"]
        if not flags and found["scope"] == ":":
            self.depth += 1
            return "(?:"
        if found.start() or found["scope"] == ":" or set(flags) - set("isu"):
            raise _unfit(f"{found[0]} (only (?i), (?s) and (?u) are known, and only at the start)")
        self._flags = flags
        return "(?i)" if "i" in flags else ""

    def _escape(self, letter: str) -> str:
        if members := _CLASSES.get(letter.lower()):
            return f"[{'^' * letter.isupper()}{members}]"
        if letter in _ANCHORS and not self.in_class:
            return _ANCHORS[letter]
        if letter.isascii() and letter.isalnum():
            raise _unfit(f"\\{letter}")
        return self._character(letter)

    def _character(self, character: str) -> str:
        spelt = character if character.isascii() and character.isalnum() else rf"\x{{{ord(character):x}}}"
        has_case = not character.isascii() and character.lower() != character.upper()
        if not (has_case and "i" in self._flags and "u" not in self._flags):
            return spelt
        if self.in_class:
            raise _unfit(f"(?i) and {character} in a character class (write (?iu))")
        return f"(?-i:{spelt})"  # Java ignores the case of ASCII letters only
