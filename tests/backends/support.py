import time

_BILLIONS_OF_ROWS = "UNWIND range(1, 2000) AS a UNWIND range(1, 2000) AS b UNWIND range(1, 2000) AS c"
RUNAWAY = f"{_BILLIONS_OF_ROWS} RETURN max(a + b + c) AS most"
RUNAWAY_WRITE = f"{_BILLIONS_OF_ROWS} WITH max(a + b + c) AS most CREATE (:A {{most: most}})"
CROWD = "UNWIND range(1, 400) AS i CREATE (:Crowd {s: toString(i)})"
CROWDED = "MATCH (a:Crowd), (b:Crowd), (c:Crowd), (d:Crowd) WHERE a.s + b.s < c.s + d.s RETURN count(*) AS n"
"""Endless on `CROWD`. Unlike `RUNAWAY`, it does not soon reach the embedded engine's memory limit."""


def count(reader):
    return reader.run("MATCH (n) RETURN count(*) AS n").rows[0]["n"]


def contents(backend):
    """Every node and edge, by id."""
    patterns = ["(x)", *(f"()-[x:`{name}`]->()" for name in backend.names()[1])]
    return {row["x"].id: row["x"] for pattern in patterns for row in backend.run(f"MATCH {pattern} RETURN x").rows}


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
