"""Whether a write stored what it was given, judged from the graph before and after it.

The engine keeps one column for each property name. Booleans, numbers and text can share one. Any
other mixture makes it turn the whole column into text, without a word.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ontology_tools.backends.embedded import storable
from ontology_tools.backends.embedded.batches import Batch
from ontology_tools.backends.embedded.snapshot import Snapshot, ids_of
from ontology_tools.backends.values import Temporal
from ontology_tools.syntax.patterns import Patterns, matching_brackets, patterns_of
from ontology_tools.syntax.tokens import Kind, Token

# What a list, and what a date, time or duration, looks like once the engine has made text of it.
_ONCE_A_LIST = r"(?s)^\[.*\]$"
_ONCE_TEMPORAL = r"^(-?\d+|(-?\d+d)?\d+ns([-+]\d+s.*)?|-?\d+mo-?\d+d-?\d+s-?\d+ns)$"
_TEMPORAL_FUNCTIONS = {"date", "datetime", "localdatetime", "time", "localtime", "duration"}
_LIST_FUNCTIONS = {"collect", "split", "range", "keys", "labels", "tail", "nodes", "relationships"}
_TEXT_FUNCTIONS = {"tostring", "tolower", "toupper", "trim", "ltrim", "rtrim", "replace", "substring", "left", "right"}
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f"}


def check_batch(batch: Batch, before: Snapshot, after: Snapshot) -> None:
    """Exact, since we know every value that was written."""
    written: dict[tuple[str, str], dict[str, Any]] = {}
    for owner, holder, properties in batch.writes():
        for key, value in properties.items():
            written.setdefault((owner, key), {})[holder] = value
    for owner in after.changed_owners(before):
        for key, now, was in _columns(owner, before, after):
            values = written.get((owner, key), {})
            if pa.types.is_list(now.type):
                _check_some_have_items(owner, key, now)
            elif now.type == pa.string():
                complex_values = [value for value in values.values() if isinstance(value, list | Temporal)]
                if complex_values and all(value == [] for value in complex_values) and was.type != pa.string():
                    raise storable.only_empty_lists(owner, key)
                kept = after.properties(owner).column(0).filter(pc.and_(now.is_valid(), was.is_valid()))
                if complex_values or (_is_complex(was.type) and not values.keys() >= set(ids_of(kept))):
                    raise storable.clash(owner, key)


def check_statement(query: str, parameters: dict[str, Any], before: Snapshot, after: Snapshot) -> None:
    """A statement's values are not known, so new text that looks like a mangled value must be accounted for."""
    sources = _Sources(query, parameters, before)
    for owner in after.changed_owners(before):
        for key, now, was in _columns(owner, before, after):
            if now.type == was.type and now.equals(was):
                continue
            storable.check_key(owner, key)
            if pa.types.is_list(now.type):
                _check_some_have_items(owner, key, now)
                if (items := pc.list_flatten(now)).null_count or pa.types.is_list(items.type):
                    storable.check_value(owner, key, [None] if items.null_count else [[]])
            elif now.type == pa.string():
                fresh = now.filter(pc.not_equal(now, was).fill_null(True)) if was.type == now.type else now
                lost_its_type = _is_complex(was.type) and pc.any(pc.and_(now.is_valid(), was.is_valid())).as_py()
                if lost_its_type or sources.may_have_mangled(key, fresh):
                    all_empty = pc.unique(now.drop_null()).to_pylist() == ["[]"]
                    raise (storable.only_empty_lists if all_empty else storable.clash)(owner, key)


def _columns(owner: str, before: Snapshot, after: Snapshot) -> Iterator[tuple[str, pa.ChunkedArray, pa.ChunkedArray]]:
    """Each property's values now, and row for row what the same holders had before."""
    old, new = before.properties(owner), after.properties(owner)
    places = pc.index_in(new.column(0), old.column(0))
    earlier = dict(zip(old.schema.names[1:], old.columns[1:], strict=True))
    for key, now in zip(new.schema.names[1:], new.columns[1:], strict=True):
        yield key, now, earlier[key].take(places) if key in earlier else pa.chunked_array([pa.nulls(len(now))])


def _check_some_have_items(owner: str, key: str, lists: pa.ChunkedArray) -> None:
    """After a DELETE the empty ones still look right. It is the next write that would ruin them."""
    if pc.max(pc.list_value_length(lists)).as_py() == 0:
        raise storable.only_empty_lists(owner, key)


def _is_complex(kind: pa.DataType) -> bool:
    return bool(pa.types.is_list(kind)) or _is_temporal(kind)


def _is_temporal(kind: pa.DataType) -> bool:
    if pa.types.is_list(kind):
        return _is_temporal(kind.value_type)
    return bool(pa.types.is_temporal(kind) or (pa.types.is_struct(kind) and kind.get_field_index("__het_tag") < 0))


class _Sources:
    """Where the values that a statement stores can have come from."""

    def __init__(self, query: str, parameters: dict[str, Any], before: Snapshot) -> None:
        self._query, self._parameters, self._before = query, parameters, before

    def may_have_mangled(self, key: str, fresh: pa.ChunkedArray) -> bool:
        lists, temporals = (
            set(pc.unique(fresh.filter(pc.match_substring_regex(fresh, shape))).to_pylist())
            for shape in (_ONCE_A_LIST, _ONCE_TEMPORAL)
        )
        suspects = lists if lists and self._has_lists else set()
        suspects |= temporals if temporals and self._has_temporals else set()
        if not suspects:
            return False
        assigned = self._assigned.get(key, set())
        if assigned == {"text"} and not self._copies_maps:
            return False
        if "complex" in assigned or suspects & self._given_lists:
            return True
        suspects -= self._given_texts
        return bool(suspects and suspects.difference(self._read_texts))

    @cached_property
    def _patterns(self) -> Patterns:
        return patterns_of(self._query)

    @cached_property
    def _partner(self) -> dict[int, int]:
        return matching_brackets(self._patterns.tokens)

    @cached_property
    def _words(self) -> set[str]:
        """The functions that are called, and their namespaces."""
        at = self._patterns.at
        return {
            token.text.lower() for index, token in enumerate(self._patterns.tokens) if at(index + 1).tag in ("(", ".")
        }

    @cached_property
    def _copies_maps(self) -> bool:
        """As `SET n = m` and `SET n += $map` do, which name no property."""
        at = self._patterns.at
        return any(
            token.tag in ("=", "+=") and at(index - 2).tag in ("SET", ",")
            for index, token in enumerate(self._patterns.tokens)
        )

    @cached_property
    def _read_columns(self) -> list[pa.ChunkedArray]:
        at, tokens = self._patterns.at, self._patterns.tokens
        names = {
            at(index + 1).name for index, token in enumerate(tokens) if token.tag == "." and at(index + 2).tag != "="
        }
        subscripts = any(token.tag == "[" and at(index - 1).kind is Kind.NAME for index, token in enumerate(tokens))
        any_name = self._copies_maps or subscripts
        tables = map(self._before.properties, self._before.owners)
        return [
            column
            for table in tables
            for name, column in zip(table.schema.names[1:], table.columns[1:], strict=True)
            if any_name or name in names
        ]

    @cached_property
    def _read_texts(self) -> set[str]:
        columns = [column for column in self._read_columns if column.type == pa.string()]
        return {text for column in columns for text in pc.unique(column).to_pylist()}

    @cached_property
    def _has_lists(self) -> bool:
        at = self._patterns.at
        return bool(
            any(token.tag == "[" and at(index - 1).tag != "-" for index, token in enumerate(self._patterns.tokens))
            or self._words & _LIST_FUNCTIONS
            or self._given_lists
            or any(pa.types.is_list(column.type) for column in self._read_columns)
        )

    @cached_property
    def _has_temporals(self) -> bool:
        return bool(self._words & _TEMPORAL_FUNCTIONS) or any(_is_temporal(each.type) for each in self._read_columns)

    @cached_property
    def _given_texts(self) -> set[str]:
        literals = {_unquoted(token) for token in self._patterns.tokens if token.kind is Kind.STRING}
        return literals | {value for value in _everything_in(self._parameters) if isinstance(value, str)}

    @cached_property
    def _given_lists(self) -> set[str]:
        """The lists among the parameters, as the engine would spell them."""
        lists = (value for value in _everything_in(self._parameters) if isinstance(value, list))
        return {
            f"[{','.join(map(str, items))}]" for items in lists if not any(isinstance(i, dict | list) for i in items)
        }

    @cached_property
    def _assigned(self) -> dict[str, set[str]]:
        """By property: what each `key: ...` or `x.key = ...` plainly gives it."""
        at, kinds = self._patterns.at, dict[str, set[str]]()
        for index, token in enumerate(self._patterns.tokens):
            in_map = token.tag == ":" and at(index - 2).tag in ("{", ",")
            if in_map or (token.tag == "=" and at(index - 2).tag == "." and at(index - 4).tag in ("SET", ",")):
                kinds.setdefault(at(index - 1).name, set()).add(self._kind_at(index + 1))
        return kinds

    def _kind_at(self, index: int) -> str:
        """Of the expression that starts here, if it is one literal, parameter or call."""
        at = self._patterns.at
        first, is_call = at(index), at(index + 1).tag == "("
        following = at(self._partner.get(index + is_call, index) + 1)
        if following.kind is Kind.SYMBOL and following.tag not in ("", ",", "}"):
            return "unknown"
        given = self._parameters.get(first.name) if first.kind is Kind.PARAMETER else None
        function = first.text.lower() if is_call else ""
        if first.kind is Kind.STRING or isinstance(given, str) or function in _TEXT_FUNCTIONS:
            return "text"
        if first.tag == "[" or isinstance(given, list) or function in _TEMPORAL_FUNCTIONS | _LIST_FUNCTIONS:
            return "complex"
        return "unknown"


def _everything_in(value: Any) -> Iterator[Any]:
    yield value
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _everything_in(item)


def _unquoted(literal: Token) -> str:
    def character(escape: re.Match[str]) -> str:
        return chr(int(escape[1][1:], 16)) if len(escape[1]) > 1 else _ESCAPES.get(escape[1], escape[1])

    return re.sub(r"\\(u[0-9a-fA-F]{4}|.)", character, literal.text[1:-1])
