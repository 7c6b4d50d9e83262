"""MERGE of a node, for which the engine reads the properties of all nodes once for each node with the label."""

from typing import Any

import graphforge
import pyarrow as pa

from ontology_tools.backends.embedded.clauses import WRITING, Clause, in_patterns, joined, spelt
from ontology_tools.backends.embedded.engine import Row, read
from ontology_tools.backends.embedded.snapshot import NODES, Snapshot
from ontology_tools.errors import QueryError
from ontology_tools.syntax.patterns import patterns_of
from ontology_tools.syntax.tokens import tokenize

# Seconds, measured on one core of a server.
_PER_PAIR_OF_NODES = 2.2e-7
_PER_PAIR_OF_ROWS = 7e-7
_WORTH_AVOIDING = 0.05
_TOO_LONG = 60
_EXACTLY_COMPARED = {pa.string(): str, pa.int64(): int}


def affordable(engine: graphforge.GraphForge, clauses: list[Clause], parameters: Row, graph: Snapshot) -> list[Clause]:
    """The same statement, made cheaper where that is exact. Refuses one that would take minutes."""
    for index, clause in enumerate(clauses):
        is_slow = _seconds_a_row(clause, graph) > _WORTH_AVOIDING
        if is_slow and _is_one_lookup(engine, clauses[: index + 1], parameters, graph):
            return affordable(engine, _decided(engine, clauses, index, parameters), parameters, graph)
        if clause.keyword in WRITING:
            break
    merges = [index for index, clause in enumerate(clauses) if _merged_labels(clause) is not None]
    if merges:
        rows = _rows(engine, clauses[: merges[-1]], parameters)
        seconds = sum(rows * (_seconds_a_row(clauses[index], graph) + rows * _PER_PAIR_OF_ROWS) for index in merges)
        if seconds > _TOO_LONG:
            raise QueryError(
                f"This MERGE of {rows:,} row(s) would take about {seconds / 60:,.0f} minute(s) on the embedded engine, "
                "whose MERGE slows with the square of the number of nodes. Nothing was written. Use CREATE for new "
                "nodes and MATCH ... SET for existing ones, `ontology-tools import FILE.csv --key COLUMN` for a table, "
                "or Neo4j. MERGE of a relationship between matched nodes is fast."
            )
    return clauses


def _merged_labels(clause: Clause) -> tuple[str, ...] | None:
    """None unless the clause merges one node."""
    if clause.keyword != "MERGE":
        return None
    found = patterns_of(clause.text)
    return found.nodes[0].names if found.nodes and not found.hops else None


def _seconds_a_row(clause: Clause, graph: Snapshot) -> float:
    if (labels := _merged_labels(clause)) is None:
        return 0
    counts = graph.label_counts()
    candidates = min((counts.get(label, 0) for label in labels), default=len(graph.nodes))
    return candidates * len(graph.properties(NODES)) * _PER_PAIR_OF_NODES


def _rows(engine: graphforge.GraphForge, clauses: list[Clause], parameters: Row) -> int:
    """How many rows come out of these clauses: counted up to the first write, and guessed beyond it."""
    keywords = [clause.keyword for clause in clauses]
    reading = next((index for index, keyword in enumerate(keywords) if keyword in WRITING), len(clauses))
    rows = 1
    if reading:
        try:
            rows = read(engine, f"{joined(clauses[:reading])} RETURN count(*) AS rows", parameters, 1)[0]["rows"]
        except QueryError:
            return 1  # the statement will fail in the same way, and say so
    return max(rows, _items_in(parameters)) if "UNWIND" in keywords[reading:] else rows


def _items_in(value: Any) -> int:
    """The most rows that unwinding it, level by level, can give."""
    if isinstance(value, dict):
        return max(map(_items_in, value.values()), default=1)
    return sum(map(_items_in, value)) if isinstance(value, list) else 1


def _is_one_lookup(engine: graphforge.GraphForge, clauses: list[Clause], parameters: Row, graph: Snapshot) -> bool:
    """Whether the MERGE that ends these runs once, and on values of the types that their columns have."""
    entries = list(in_patterns(patterns_of(clauses[-1].text)))
    columns = "".join(f", {spelt(entry.expression)} AS ot_{number}" for number, entry in enumerate(entries))
    try:
        rows = read(engine, f"{joined(clauses[:-1])} RETURN 1 AS ot_one{columns}", parameters, 2)
    except QueryError:
        return False
    held = {field.name: _EXACTLY_COMPARED.get(field.type) for field in graph.properties(NODES).schema}
    return len(rows) == 1 and all(type(rows[0][f"ot_{n}"]) is held.get(entry.key) for n, entry in enumerate(entries))


def _decided(engine: graphforge.GraphForge, clauses: list[Clause], index: int, parameters: Row) -> list[Clause]:
    """With that MERGE as the MATCH or the CREATE that it amounts to."""
    reading, pattern, rest = clauses[:index], clauses[index].text[len("MERGE") :], clauses[index + 1 :]
    verb = "MATCH" if read(engine, f"{joined(reading)} MATCH {pattern} RETURN 1 AS ot_one", parameters, 1) else "CREATE"
    actions = []
    while rest and rest[0].keyword == "ON":
        action = rest.pop(0).text
        if (tokens := tokenize(action))[1].tag == verb:
            actions.append(Clause("SET", action[tokens[2].start :]))
    return [*reading, Clause(verb, f"{verb} {pattern}"), *actions, *rest]
