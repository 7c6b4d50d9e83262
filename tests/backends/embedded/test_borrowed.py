"""A caller's own GraphForge object. The behaviour that it shares with the others is in test_behaviour.py."""

import pytest
from uuid_utils import uuid7

from ontology_tools.backends import open_backend
from ontology_tools.backends.protocol import Selection
from ontology_tools.errors import BackendError, QueryError
from tests.backends.support import count

graphforge = pytest.importorskip("graphforge")


def test_its_owner_and_we_see_each_others_writes(tmp_path):
    own = graphforge.GraphForge(str(tmp_path))
    backend, marked = open_backend(own), Selection({"A": ("x",)}, ())
    backend.write("CREATE (:A {x: 1})")
    own.add_node("A", x=2)
    own.add_nodes("A", [{"x": 3}], operation_uuid=str(uuid7()))
    assert len(backend.scan(marked).nodes) == 3
    backend.write("MATCH (a:A) SET a.x = a.x + 10")
    backend.close()
    assert own.execute("MATCH (a:A) RETURN a.x AS x ORDER BY x")["x"].to_pylist() == [11, 12, 13]


def test_a_write_by_its_owner_fails_a_transaction_under_way():
    own = graphforge.GraphForge()
    backend = open_backend(own)
    with pytest.raises(QueryError, match="meanwhile"), backend.transaction() as transaction:
        transaction.run("CREATE (:Ours)")
        own.execute("CREATE (:Theirs)")
    assert backend.names() == (["Theirs"], [])


def test_a_closed_object():
    own = graphforge.GraphForge()
    own.close()
    with pytest.raises(BackendError):
        count(open_backend(own))
