"""Failures while a statement runs: those that we plant in it, and the engine's own, put into a user's words."""

import re

from ontology_tools.backends.embedded.advice import SWITCH
from ontology_tools.backends.embedded.dialect import idle_hops
from ontology_tools.backends.embedded.dialect.building import refusal, text
from ontology_tools.syntax.tree import Expr

_PLANTED = {
    "overflow": "An integer in a calculation is too large for 64 bits, or close to it. Use toFloat() on it.",
    "long": "The embedded engine's toInteger() is exact on text and floats only up to 2^53. Pass an integer.",
    "float": "The embedded engine's toFloat() does not read NaN, Infinity, 1f or 1d. Replace that text first.",
    "negative": "substring(), left() and right() take no negative position or length.",
    "separator": "The embedded engine cannot run split() with an empty separator. Use substring() over a range().",
    "spelling": "The embedded engine's toString() spells this value differently from Neo4j's: a list, a time on the "
    "minute, or a float from 10^7 up or below 10^-3. Return the value itself.",
    "temporal": "A value cannot be read as a date or time. Write it like 2024-05-17 or 2024-05-17T09:30:00Z.",
    "widened": "The embedded engine cannot divide, spell or store a CASE or coalesce() that has integers beside "
    "floats. Make them all floats: write 0.0 for 0, or use toFloat().",
    "types": "The embedded engine cannot go on with a CASE or coalesce() whose branches differ in type. "
    "Give them one type, or return it directly.",
    "zero": "A number was divided by zero. Test the divisor first, with CASE.",
    "zones": "The embedded engine cannot run min() or max() over durations, or over datetimes that are not in UTC. "
    "Use ORDER BY with LIMIT 1, for a duration on one of its parts.",
}
_ON_NEO4J_TOO = ("negative", "zero")
_MIXED = "a calculation on a value whose type differs from row to row, or from one label to another"
# What the engine says, what that means, and what to do about it.
_KNOWN = (
    (
        "invalid property type for SET value.*__het_value",
        "a SET from a CASE or coalesce() over a property that has another type, or that nothing holds yet",
        "Put toString(), toInteger() or the like around it.",
    ),
    ("__het_", _MIXED, "Convert it first with toFloat(), toInteger() or toString()."),
    (r"expression (\w*Utf8\w* \+|\w+ \+ \w*Utf8)", "+ between a string and another type", "Use toString() on it."),
    (
        "Invalid arithmetic operation|need to have the same data type",
        "this calculation inside a list comprehension, or in a write that follows a write and a MATCH",
        "Use toFloat() on both sides, or work it out earlier in a WITH.",
    ),
    (
        "bound as a value|requires a map or graph element|bound by a preceding MATCH",
        "this use of a node after a write and a WITH",
        "Put every MATCH before the first write.",
    ),
    (
        "could not encode entity property map",
        "this properties() of something that holds a date, `labels` or `src_uuid`",
        "Return it directly, or name each property.",
    ),
    ("dynamic value access", "n[key] with a computed key", "Name the property, or return properties(n)."),
    ("built-in function: (start|end)Node", "this startNode() or endNode()", "Name both ends in the pattern."),
    ("built-in function: duration", "duration() of a computed amount", "Pass the amount itself as a parameter."),
    ("built-in function: (local)?(date|time)", "this way of making a date or time", "Give it as ISO 8601 text."),
    ("toInteger.. cannot convert .* Boolean", "toInteger() of a boolean", "Write CASE WHEN x THEN 1 ELSE 0 END."),
    ("toBoolean.. cannot convert", "toBoolean() of a number", "Write x <> 0."),
    ("UNWIND expression must", "UNWIND of a value that is not a list", "Write UNWIND [x]."),
    ("IN requires a list", "IN with a value that is not a list", "Use CONTAINS to search a string."),
    ("'sum'|'avg'|SUM not|AVG ", "sum() or avg() of values that are not numbers", "Convert them with toFloat()."),
    (
        "Cannot cast|Cast error|coalesce.*coercion|Failed to coerce then",
        "one expression that gives values of different types",
        "Use toString() on them.",
    ),
    ("incompatible graph-value types", "maps whose values differ in type under one key", "Give each key one type."),
    (
        idle_hops.FAILURE.pattern,
        "a variable-length relationship whose start matches nothing, at this place in a statement",
        "Match it in a MATCH of its own, before any write.",
    ),
    ("DeletedEntityAccess", "a read of something deleted", "Take what you need in a WITH before the DELETE."),
)
_WRAPPING = re.compile(r"^((External|Arrow|[Ee]xecution) error: )+")
_ABOUT_TYPES = re.compile(
    r'Error during planning|[Ii]nvalid (argument type|arithmetic)|same data type|[Cc]oerc|No field named "'
)
# Faults of the query or the data, which Neo4j reports as well.
_PLAIN = re.compile("still has relationships|null property|timed? ?out|memory")


def passes(failing: Expr, reason: str) -> Expr:
    """True, but ends the statement in a row where `failing` is. Cypher cannot raise; a broken pattern does."""
    assert reason in _PLANTED
    return text(f"('' =~ CASE WHEN {{0}} THEN '(planted:{reason}' ELSE '' END)", failing)


def unless(failing: Expr, reason: str, value: Expr) -> Expr:
    return text("(CASE WHEN {0} THEN {1} END)", passes(failing, reason), value, type=value.type)


def is_about_types(message: str) -> bool:
    return bool(_ABOUT_TYPES.search(message))


def explain_failure(message: str) -> str:
    """What to tell the user when the engine fails or panics on a translated statement."""
    planted = re.search(r"(?m)^\s*\(planted:(\w+)", message)
    if planted and planted[1] in _PLANTED:
        return _PLANTED[planted[1]] if planted[1] in _ON_NEO4J_TOO else f"{_PLANTED[planted[1]]} {SWITCH}"
    said = " ".join(re.split("Valid fields are|This issue was likely", message)[0].split())
    said = _WRAPPING.sub("", said)[:300]
    for pattern, construct, remedy in _KNOWN:
        if re.search(pattern, said):
            return str(refusal(construct, remedy))
    if re.search("[Dd]ivide by zero", said):
        return _PLANTED["zero"]
    if _PLAIN.search(said):
        return said
    return str(refusal(f"this query ({said})", "If the query is right, it needs Neo4j."))
