"""Comparisons, in which a text becomes whatever it stands beside: a node, a stored text, a date or a number."""

import re
from contextlib import suppress
from typing import Any

from ontology_tools.asking.matching import Matcher
from ontology_tools.asking.request import AskError
from ontology_tools.asking.terms import (
    MOMENTS,
    NULL,
    NUMBERS,
    Computed,
    Constant,
    NodeAt,
    Read,
    Term,
    constant,
    joined,
)
from ontology_tools.asking.visible import VisibleData
from ontology_tools.backends.values import Temporal
from ontology_tools.catalog.coercion import coerce, shown
from ontology_tools.catalog.json_values import json_value

_FLIPPED = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "=": "=", "<>": "<>"}
_IN_WORDS = {"string": "text", "integer": "a number", "float": "a number", "boolean": "true or false", "null": "empty"}
_IN_WORDS |= {"date": "a date", "localdatetime": "a date and time", "datetime": "a date and time with a zone"}
_IN_WORDS |= {"list": "a list", "node": "a node", "other": "of no one simple type"}
FORMS: dict[str, tuple[str, str]] = {}
"""By the template of a function that gives a text of one form: its pattern, and an example."""


def in_words(term: Term) -> str:
    return _IN_WORDS.get(term.kind, _IN_WORDS["other"])


def negated(condition: Term) -> Term:
    return Computed("(NOT {0})", (condition,), "boolean")


class Comparer:
    def __init__(self, data: VisibleData, matcher: Matcher) -> None:
        self._data, self._matcher = data, matcher

    def compare(self, operator: str, left: Term, right: Term) -> Term:
        if isinstance(left, Constant) and not isinstance(right, Constant):
            return self.compare(_FLIPPED[operator], right, left)
        if isinstance(right, Constant) and operator in ("=", "<>"):
            equal = self.among(left, [right])
            return equal if operator == "=" else negated(equal)
        if isinstance(left, NodeAt) and isinstance(right, NodeAt) and operator in ("=", "<>"):
            return Computed(f"({{0}} {operator} {{1}})", (left, right), "boolean")
        return self._plainly(operator, self._shown(left), self._shown(right))

    def among(self, left: Term, choices: list[Term]) -> Term:
        """`left IN choices`."""
        values = [each for each in choices if isinstance(each, Constant) and each != NULL]
        others = [NULL if each == NULL else self.compare("=", left, each) for each in choices if each not in values]
        if isinstance(left, NodeAt):
            return joined("OR", [self._is(left, value) for value in values] + others)
        by_kind: dict[Term, list[Any]] = {}
        for value in values:
            subject, converted = self._alike(left, value, "=")
            by_kind.setdefault(subject, []).extend(self._spellings(left, converted))
        return joined("OR", [_one_of(subject, found) for subject, found in by_kind.items()] + others)

    def holds(self, items: Term, wanted: Term) -> Term:
        """`wanted IN items`, for a list in the data."""
        if items.kind not in ("list", "null"):
            raise AskError("IN needs a list after it, as in Country IN ['Peru', 'Chile'].")
        found = [wanted]
        if isinstance(items, Read) and items.kind == "list" and _is_typed_text(wanted):
            assert isinstance(wanted, Constant)
            texts = self._matcher.texts(items.node.of_class, items.property, wanted.value, is_list=True)
            found = list(map(constant, texts)) or found
        return joined("OR", [Computed("({0} IN {1})", (each, items), "boolean", is_strict=False) for each in found])

    def _plainly(self, operator: str, left: Term, right: Term) -> Term:
        left, right = self._alike(left, right, operator)
        return Computed(f"({{0}} {operator} {{1}})", (left, right), "boolean")

    def _shown(self, term: Term) -> Term:
        return self._data.title(term) if isinstance(term, NodeAt) else term

    def _spellings(self, left: Term, value: Term) -> list[Any]:
        assert isinstance(value, Constant)
        if isinstance(left, Read) and left.kind in ("string", "other") and _is_typed_text(value):
            return self._matcher.texts(left.node.of_class, left.property, value.value) or [value.value]
        return [value.value]

    def _is(self, node: NodeAt, value: Constant) -> Term:
        """By its title or its key."""
        title, key = self._data.title(node), self._data.key(node)
        if not key and not self._data.ontology.title(node.of_class):
            raise AskError(f"A {node.of_class} has no name or key. Compare one of its properties or its ends.")
        if not _is_typed_text(value):
            return self._plainly("=", key[0] if len(key) == 1 else title, value)
        named = self._matcher.node(node.of_class, value.value)
        # The key lets the engine use an index. The title tells apart nodes that lack a key, or share one.
        pairs = [*zip(key, named.key, strict=True), (title, named.title)] if named else [(title, value.value)]
        known = [(part, each) for part, each in pairs if each is not None and part.kind != "list"]
        return (
            joined("AND", [_one_of(part, [each if named else str(each)]) for part, each in known])
            if named
            else _never(node)
        )

    def _alike(self, left: Term, right: Term, operator: str) -> tuple[Term, Term]:
        """The two in types that can be compared."""
        if isinstance(right, Constant):
            _refuse_other_form(left, right)
            right = _beside(left, right, operator)
        kinds = {left.kind, right.kind}
        if "date" in kinds and kinds <= {*MOMENTS, "string"}:
            return self.as_date(left), self.as_date(right)
        if len(kinds) == 1 or kinds == set(NUMBERS) or kinds & {"null", "other"}:
            return left, right
        advice = " Test it with 'item' IN the list." if "list" in kinds else " Convert one, as with toString or day."
        raise AskError(f"One side is {in_words(left)}, and the other is {in_words(right)}.{advice}")

    def as_date(self, term: Term) -> Term:
        if term.kind in ("date", "null"):
            return term
        if isinstance(term, Constant) and term.kind in ("string", *MOMENTS):
            return constant(Temporal("date", _moment(json_value(term.value), "date").iso[:10]))
        if term.kind in MOMENTS:
            return Computed("date({0})", (term,), "date")
        if isinstance(term, Read) and self._data.sampled(term.node.of_class, term.property).is_dates_as_text:
            return Computed(
                "CASE WHEN {0} =~ '[0-9]{{4}}-[0-9][0-9]-[0-9][0-9].*' THEN date(left({0}, 10)) END", (term,), "date"
            )
        raise AskError(f"A date is needed here, but this is {in_words(term)}.")


def _is_typed_text(term: Term) -> bool:
    return isinstance(term, Constant) and term.kind == "string" and not term.is_exact


def _one_of(subject: Term, values: list[Any]) -> Term:
    if len(values) == 1:
        return Computed("({0} = {1})", (subject, constant(values[0])), "boolean")
    return Computed("({0} IN {1})", (subject, constant(tuple(values))), "boolean")


def _never(node: NodeAt) -> Term:
    return Computed("CASE WHEN {0} IS NOT NULL THEN false END", (node,), "boolean")


def _refuse_other_form(left: Term, right: Constant) -> None:
    """`month(d) = 3` would quietly match nothing."""
    form = FORMS.get(left.template) if isinstance(left, Computed) else None
    if form and right != NULL and not re.fullmatch(form[0], str(right.value)):
        raise AskError(f"That gives a text like '{form[1]}', which {shown(json_value(right.value))} is not.")


def _beside(other: Term, value: Constant, operator: str) -> Constant:
    """The value in the type of what it is compared with, where nothing is lost."""
    if value.kind in ("string", *MOMENTS) and other.kind in MOMENTS and value.kind != other.kind:
        return constant(_moment(json_value(value.value), other.kind))
    with suppress(ValueError):
        if value.kind == "string" and other.kind in (*NUMBERS, "boolean"):
            is_whole = other.kind != "boolean" and value.value.strip().lstrip("-").isdigit()
            return constant(coerce("integer" if is_whole else other.kind.replace("integer", "float"), value.value))
        if value.kind == "integer" and other.kind == "string" and operator in ("=", "<>"):
            return constant(str(value.value), is_exact=True)
    return value


def _moment(text: str, kind: str) -> Temporal:
    """A date stays one, so that it is compared by day."""
    kinds: list[Any] = ["date", "localdatetime", "datetime"] if kind == "date" else ["date", kind]
    for each in kinds:
        with suppress(ValueError):
            return Temporal(each, coerce(each, text))
    raise AskError(
        f"{shown(text)} is no date like '2025-03-31', or time like '2025-03-31T14:30'. For a whole year or month, "
        "write year(x) = 2025 or month(x) = '2025-03'."
    )
