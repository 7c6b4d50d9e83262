"""MERGE of a node, for which the engine reads the properties of all nodes once for each node with the label."""

from typing import Any

import graphforge
import pyarrow as pa

from ontology_tools.backends.embedded.clauses import WRITING, Clause, joined
from ontology_tools.backends.embedded.engine import Row, read
from ontology_tools.backends.embedded.snapshot import NODES, Snapshot
from ontology_tools.errors import QueryError
from ontology_tools.syntax.patterns import patterns_of
from ontology_tools.syntax.tokens import Kind, Token, tokenize

# Seconds, measured on one core of a server.
_PER_PAIR_OF_NODES = 2.2e-7
_PER_PAIR_OF_ROWS = 7e-7
_WORTH_AVOIDING = 0.05
_TOO_LONG = 60


def affordable(engine: graphforge.GraphForge, clauses: list[Clause], parameters: Row, graph: Snapshot) -> list[Clause]:
    """The same statement, made cheaper where that is exact. Refuses one that would take minutes."""
    if _seconds_a_row(clauses[0], graph) > _WORTH_AVOIDING and _is_plain_lookup(clauses[0], parameters, graph):
        clauses = _decided(engine, clauses, parameters)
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
            return 0  # the statement will fail in the same way, and say so
    return max(rows, _items_in(parameters)) if "UNWIND" in keywords[reading:] else rows


def _items_in(value: Any) -> int:
    """The most rows that unwinding it, level by level, can give."""
    if isinstance(value, dict):
        return max(map(_items_in, value.values()), default=1)
    return sum(map(_items_in, value)) if isinstance(value, list) else 1


def _is_plain_lookup(clause: Clause, parameters: Row, graph: Snapshot) -> bool:
    """Whether MATCH surely finds what this MERGE would: each value is text or an integer, as its column is."""
    found, schema = patterns_of(clause.text), graph.properties(NODES).schema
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


def _decided(engine: graphforge.GraphForge, clauses: list[Clause], parameters: Row) -> list[Clause]:
    """An opening MERGE runs once, so one lookup tells whether it is a MATCH or a CREATE."""
    pattern, rest = clauses[0].text[len("MERGE") :], clauses[1:]
    exists = read(engine, f"MATCH {pattern} RETURN 1 AS one", parameters, 1)
    verb = "MATCH" if exists else "CREATE"
    actions = []
    while rest and rest[0].keyword == "ON":
        action = rest.pop(0).text
        if (tokens := tokenize(action))[1].tag == verb:
            actions.append(Clause("SET", action[tokens[2].start :]))
    return [Clause(verb, f"{verb} {pattern}"), *actions, *rest]
