"""Runs public queries over the Movies graph on both engines, and counts the answers that differ.

python -m benchmarks.differential FOLDER, where FOLDER holds movies.cypher and queries.jsonl.
"""

import json
import re
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

from benchmarks.measure import report
from ontology_tools.backends import open_backend
from ontology_tools.backends.protocol import Bounds
from ontology_tools.errors import QueryError
from ontology_tools.syntax.statements import single_statement, split_statements
from tests.support.answers import is_allowed, with_ties_broken
from tests.support.neo4j_server import running_neo4j

BOUNDS = Bounds(timeout=20)
# What tells the nodes of this graph apart.
KEYS = ("name", "title")
# The rows depend on how a tie before the last clause was settled, which Cypher leaves open.
EARLY_TIE = re.compile(r"\b(LIMIT|SKIP)\b.*\bRETURN\b|\bORDER BY\b.*\bcollect\s*\(", re.IGNORECASE | re.DOTALL)


def verdict(query, neo4j, embedded):
    def on_neo4j(text):
        return neo4j.run(text, {}, BOUNDS).rows

    try:
        query = single_statement(query)
        expected = on_neo4j(query)
    except QueryError:
        expected = None
    try:
        rows = embedded.run(query, {}, BOUNDS).rows
    except QueryError as error:
        return ("invalid", "") if expected is None else ("refused", str(error))
    if expected is None:
        return "different", "Neo4j rejects it"
    if is_allowed(rows, expected, query, on_neo4j):
        return "same", ""
    if EARLY_TIE.search(query):
        settled = with_ties_broken(query, KEYS)
        if is_allowed(embedded.run(settled, {}, BOUNDS).rows, on_neo4j(settled), settled, on_neo4j):
            return "tie", ""
    return "different", f"Neo4j: {expected[:3]}\n    embedded: {rows[:3]}"


def compare(folder, neo4j, embedded):
    for statement in split_statements((folder / "movies.cypher").read_text(encoding="utf-8")):
        neo4j.write(statement.text)
        embedded.write(statement.text)
    counts = Counter()
    for line in (folder / "queries.jsonl").read_text(encoding="utf-8").splitlines():
        query = json.loads(line)["cypher"]
        outcome, detail = verdict(query, neo4j, embedded)
        counts[outcome] += 1
        if detail:
            print(f"{outcome}: {' '.join(query.split())}\n    {detail}", file=sys.stderr)
    accepted = counts.total() - counts["invalid"]
    answered = accepted - counts["refused"]
    report("Silent differences", counts["different"], at_most=0, detail=f"{counts['tie']} more differ by an early tie")
    detail = f"{answered} of {accepted}; both engines reject {counts['invalid']} more"
    report("Answered embedded, % of what Neo4j accepts", 100 * answered / accepted, at_least=96, detail=detail)


def main(folder):
    with (
        running_neo4j() as server,
        closing(open_backend(server.uri, auth=server.auth)) as neo4j,
        closing(open_backend(":memory:")) as embedded,
    ):
        compare(Path(folder), neo4j, embedded)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
