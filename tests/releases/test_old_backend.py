"""A backend written against 0.1.0 has no traits, counts no changes and knows of three bounds."""

from contextlib import closing, contextmanager

import pytest

from ontology_tools.backends import open_backend
from ontology_tools.backends.protocol import UNBOUNDED, Bounds, Rows
from tests.support.tools import SHOP, define


def as_of_old(run):
    def old_run(query, parameters=None, bounds=UNBOUNDED):
        timeout, max_rows, cancellation = bounds
        rows, truncated, notes = run(query, parameters, Bounds(timeout, max_rows, cancellation))
        return Rows(rows, truncated, notes)

    return old_run


class OldTransaction:
    def __init__(self, real):
        self.run, self.scan, self.apply, self.rollback = as_of_old(real.run), real.scan, real.apply, real.rollback


class OldBackend:
    location = "my own"

    def __init__(self, real, engine):
        self._real, self.engine = real, engine
        self.run, self.write = as_of_old(real.run), as_of_old(real.write)
        self.scan, self.check, self.stream = real.scan, real.check, real.stream
        self.names, self.version, self.close = real.names, real.version, real.close

    @contextmanager
    def transaction(self, bounds=UNBOUNDED):
        with self._real.transaction(bounds) as transaction:
            yield OldTransaction(transaction)


@pytest.fixture
def registry(graph, open_registry):
    with closing(open_backend(graph)) as real:
        yield open_registry(OldBackend(real, "neo4j" if real.engine == "neo4j" else "homemade"), allow_writes=True)


def test_it_loads_runs_writes_imports_and_exports(registry, tmp_path):
    registry.load(SHOP)
    assert registry.run("check_stock", {"sku": "TENT-2"}).rows[0]["city"] == "Leeds"
    assert [each for each in registry.check() if each.severity == "error"] == []

    define(registry, {"name": "add", "writes": True, "cypher_query": "CREATE (:Peak {name: 'Snowdon'})"})
    written = registry.run("add")
    assert written.changes is None and "changed only what it matched" in written.text

    (tmp_path / "peaks.csv").write_text("name\nSnowdon\nScafell\n")
    assert registry.import_csv(tmp_path / "peaks.csv", label="Peak", key="name").added == 1
    assert registry.infer().added
    assert registry.export(tmp_path / "graph.jsonl", data=True)[0].read_text().count('["Peak"]') == 2
