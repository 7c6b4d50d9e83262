"""One statement on both engines, leaving each graph as it was."""

from collections import Counter

from ontology_tools.errors import QueryError
from ontology_tools.syntax.effects import effects_of
from tests.support.answers import canonical, is_allowed

_EVERYTHING = ("MATCH (n) RETURN n", "MATCH (a)-[r]->(b) RETURN a, r, b")


def whole_graph(reader):
    return Counter(canonical(row) for each in _EVERYTHING for row in reader.run(each).rows)


def outcome(backend, query, parameters):
    """The rows and, after a write, the whole graph; or the error."""
    try:
        if not effects_of(query).writes:
            return backend.run(query, parameters).rows, None
        with backend.transaction() as transaction:
            transaction.rollback()
            rows = transaction.run(query, parameters).rows
            return rows, whole_graph(transaction)
    except QueryError as error:
        return error


def difference(neo4j, query, parameters, expected, found):
    """How two outcomes that are not errors differ, if they do."""
    if found[1] != expected[1]:
        return f"only Neo4j's graph has {expected[1] - found[1]}, and only the embedded one {found[1] - expected[1]}"

    def on_neo4j(text):
        return outcome(neo4j, text, parameters)[0]

    if is_allowed(found[0], expected[0], query, on_neo4j):
        return None
    return f"Neo4j gave {expected[0]}, and the embedded engine {found[0]}"
