"""MERGE of a node, for which the engine reads the properties of all nodes once for each node with the label."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import graphforge
import pyarrow as pa

from ontology_tools.backends.embedded.engine import Row, read
from ontology_tools.backends.embedded.snapshot import NODES, Snapshot
from ontology_tools.errors import QueryError
from ontology_tools.syntax.effects import effects_of
from ontology_tools.syntax.patterns import matching_brackets, patterns_of
from ontology_tools.syntax.tokens import Kind, Token, tokenize

# Seconds, measured on one core of a server.
_PER_PAIR_OF_NODES = 2.2e-7
_PER_PAIR_OF_ROWS = 7e-7
_WORTH_AVOIDING = 0.05
_TOO_LONG = 60
_CLAUSES = {"MATCH", "OPTIONAL", "UNWIND", "WITH", "RETURN", "CALL", "UNION", "ON"}
_WRITING = {"CREATE", "MERGE", "SET", "REMOVE", "DELETE", "DETACH"}


def affordable(engine: graphforge.GraphForge, query: str, parameters: Row, graph: Snapshot) -> str | None:
    """A statement to run for `query`, or None if it has nothing to do. Refuses one that would take minutes."""
    if "MERGE" not in query.upper():
        return query
    clauses = list(_clauses(query))
    if _seconds_a_row(clauses[0], graph) > _WORTH_AVOIDING and _is_plain_lookup(clauses[0], parameters, graph):
        clauses = _decided(engine, clauses, parameters)
        query = " ".join(clauses)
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
    return query if effects_of(query).writes or tokenize(clauses[-1])[0].tag == "RETURN" else None


def _clauses(query: str) -> Iterator[str]:
    """`ON CREATE SET ...` counts as one, and so do `OPTIONAL MATCH ...` and `DETACH DELETE ...`."""
    tokens = tokenize(query)
    partner, starts, index = matching_brackets(tokens), [0], 1
    while index < len(tokens):
        continues = tokens[index - 1].tag in ("ON", "OPTIONAL", "DETACH", "STARTS", "ENDS") or (
            tokens[index].tag == "SET" and tokens[index - 2].tag == "ON"
        )
        if tokens[index].tag in _CLAUSES | _WRITING and not continues:
            starts.append(index)
        index = partner.get(index, index) + 1
    for first, end in pairwise([*starts, len(tokens)]):
        yield query[tokens[first].start : tokens[end - 1].end]


def _merged_labels(clause: str) -> tuple[str, ...] | None:
    """None unless the clause merges one node."""
    if not clause.upper().startswith("MERGE"):
        return None
    found = patterns_of(clause)
    return found.nodes[0].names if found.nodes and not found.hops else None


def _seconds_a_row(clause: str, graph: Snapshot) -> float:
    if (labels := _merged_labels(clause)) is None:
        return 0
    counts = graph.label_counts()
    candidates = min((counts.get(label, 0) for label in labels), default=len(graph.nodes))
    return candidates * len(graph.properties(NODES)) * _PER_PAIR_OF_NODES


def _rows(engine: graphforge.GraphForge, clauses: list[str], parameters: Row) -> int:
    """How many rows come out of these clauses: counted up to the first write, and guessed beyond it."""
    keywords = [tokenize(clause)[0].tag for clause in clauses]
    reading = next((index for index, keyword in enumerate(keywords) if keyword in _WRITING), len(clauses))
    rows = 1
    if reading:
        try:
            rows = read(engine, f"{' '.join(clauses[:reading])} RETURN count(*) AS rows", parameters, 1)[0]["rows"]
        except QueryError:
            return 0  # the statement will fail in the same way, and say so
    return max(rows, _items_in(parameters)) if "UNWIND" in keywords[reading:] else rows


def _items_in(value: Any) -> int:
    """The most rows that unwinding it, level by level, can give."""
    if isinstance(value, dict):
        return max(map(_items_in, value.values()), default=1)
    return sum(map(_items_in, value)) if isinstance(value, list) else 1


def _is_plain_lookup(clause: str, parameters: Row, graph: Snapshot) -> bool:
    """Whether MATCH surely finds what this MERGE would: each value is text or an integer, as its column is."""
    found, schema = patterns_of(clause), graph.properties(NODES).schema
    return found.at(1).tag == "(" and all(
        found.at(use.last + 2).tag in (",", "}")
        and use.key in schema.names
        and schema.field(use.key).type == _type_of(found.at(use.last + 1), parameters)
        for use in found.properties
    )


def _type_of(token: Token, parameters: Row) -> pa.DataType | None:
    given = type(parameters.get(token.name)) if token.kind is Kind.PARAMETER else None
    if token.kind is Kind.STRING or given is str:
        return pa.string()
    return pa.int64() if token.text.isdigit() or given is int else None


def _decided(engine: graphforge.GraphForge, clauses: list[str], parameters: Row) -> list[str]:
    """An opening MERGE runs once, so one lookup tells whether it is a MATCH or a CREATE."""
    pattern, rest = clauses[0][len("MERGE") :], clauses[1:]
    exists = read(engine, f"MATCH {pattern} RETURN 1 AS one", parameters, 1)
    verb = "MATCH" if exists else "CREATE"
    actions = []
    while rest and (tokens := tokenize(rest[0]))[0].tag == "ON":
        action = rest.pop(0)
        if tokens[1].tag == verb:
            actions.append(action[tokens[2].start :])
    return [f"{verb} {pattern}", *actions, *rest]
