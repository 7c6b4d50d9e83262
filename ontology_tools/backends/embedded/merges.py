"""MERGE of a node, for which the engine reads the properties of all nodes once for each node with the label."""

from typing import Any

import graphforge
import pyarrow as pa

from ontology_tools.backends.embedded.advice import SWITCH
from ontology_tools.backends.embedded.clauses import Passage, clauses_of, in_patterns, joined
from ontology_tools.backends.embedded.engine import Row, read
from ontology_tools.backends.embedded.snapshot import NODES, Snapshot
from ontology_tools.errors import QueryError
from ontology_tools.syntax.tree import WRITES

# Seconds, measured on one core of a server.
_PER_PAIR_OF_NODES = 2.2e-7
_PER_PAIR_OF_ROWS = 7e-7
_WORTH_AVOIDING = 0.05
_TOO_LONG = 60
_EXACTLY_COMPARED = {pa.string(): str, pa.int64(): int}


def affordable(
    engine: graphforge.GraphForge, passages: list[Passage], parameters: Row, graph: Snapshot
) -> list[Passage]:
    """The same statement, made cheaper where that is exact. Refuses one that would take minutes."""
    while (index := _avoidable_merge(engine, passages, parameters, graph)) is not None:
        passages = _decided(engine, passages, index, parameters)
    merges = [index for index, passage in enumerate(passages) if _merged_labels(passage) is not None]
    if merges:
        rows = _rows(engine, passages[: merges[-1]], parameters)
        seconds = sum(rows * (_seconds_a_row(passages[index], graph) + rows * _PER_PAIR_OF_ROWS) for index in merges)
        if seconds > _TOO_LONG:
            raise QueryError(
                f"This MERGE of {rows:,} row(s) would take about {seconds / 60:,.0f} minute(s) on the embedded engine, "
                "whose MERGE slows with the square of the number of nodes. Nothing was written. Use CREATE for new "
                "nodes and MATCH ... SET for existing ones, or `ontology-tools import FILE.csv --key COLUMN` for a "
                f"table. MERGE of a relationship between matched nodes is fast. {SWITCH}"
            )
    return passages


def _avoidable_merge(
    engine: graphforge.GraphForge, passages: list[Passage], parameters: Row, graph: Snapshot
) -> int | None:
    """The index of the first write, if that is a slow MERGE which one lookup can decide."""
    index = next((index for index, passage in enumerate(passages) if passage.keyword in WRITES), None)
    if index is None or _seconds_a_row(passages[index], graph) <= _WORTH_AVOIDING:
        return None
    return index if _is_one_lookup(engine, passages[: index + 1], parameters, graph) else None


def _merged_labels(passage: Passage) -> tuple[str, ...] | None:
    """None unless the clause merges one node."""
    elements = passage.clause.elements
    return elements[0].value.names if passage.keyword == "MERGE" and len(elements) == 1 else None


def _seconds_a_row(passage: Passage, graph: Snapshot) -> float:
    labels = _merged_labels(passage)
    if labels is None:
        return 0
    counts = graph.label_counts()
    candidates = min((counts.get(label, 0) for label in labels), default=len(graph.nodes))
    return candidates * len(graph.properties(NODES)) * _PER_PAIR_OF_NODES


def _rows(engine: graphforge.GraphForge, passages: list[Passage], parameters: Row) -> int:
    """How many rows come out of these clauses: counted up to the first write, and guessed beyond it."""
    keywords = [passage.keyword for passage in passages]
    reading = next((index for index, keyword in enumerate(keywords) if keyword in WRITES), len(passages))
    rows = 1
    if reading:
        try:
            rows = read(engine, f"{joined(passages[:reading])} RETURN count(*) AS rows", parameters, 1)[0]["rows"]
        except QueryError:
            return 1  # the statement will fail in the same way, and say so
    return max(rows, _items_in(parameters)) if "UNWIND" in keywords[reading:] else rows


def _items_in(value: Any) -> int:
    """The most rows that unwinding it, level by level, can give."""
    if isinstance(value, dict):
        return max(map(_items_in, value.values()), default=1)
    return sum(map(_items_in, value)) if isinstance(value, list) else 1


def _is_one_lookup(engine: graphforge.GraphForge, passages: list[Passage], parameters: Row, graph: Snapshot) -> bool:
    """Whether the MERGE that ends these runs once, and on values of the types that their columns have."""
    merge = passages[-1]
    entries = list(in_patterns(merge.clause))
    columns = "".join(f", {merge.text_of(entry.value)} AS ot_{number}" for number, entry in enumerate(entries))
    try:
        rows = read(engine, f"{joined(passages[:-1])} RETURN 1 AS ot_one{columns}", parameters, 2)
    except QueryError:
        return False
    held = {field.name: _EXACTLY_COMPARED.get(field.type) for field in graph.properties(NODES).schema}
    return len(rows) == 1 and all(type(rows[0][f"ot_{n}"]) is held.get(entry.key) for n, entry in enumerate(entries))


def _decided(engine: graphforge.GraphForge, passages: list[Passage], index: int, parameters: Row) -> list[Passage]:
    """With that MERGE as the MATCH or the CREATE that it amounts to."""
    merge, reading, rest = passages[index], joined(passages[:index]), joined(passages[index + 1 :])
    pattern = merge.text_of(merge.clause.parts[0])
    is_found = read(engine, f"{reading} MATCH {pattern} RETURN 1 AS ot_one", parameters, 1)
    verb, actions = ("MATCH", merge.clause.on_match) if is_found else ("CREATE", merge.clause.on_create)
    setting = f"SET {', '.join(map(merge.text_of, actions))}" if actions else ""
    return clauses_of(f"{reading} {verb} {pattern} {setting} {rest}")
