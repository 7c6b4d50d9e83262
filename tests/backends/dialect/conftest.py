import neo4j as driver
import pytest

from ontology_tools.backends import open_backend


@pytest.fixture(scope="module")
def engines(neo4j_server):
    """Neo4j and the embedded engine, for a whole module. `load` gives both the same graph and nothing else."""
    with driver.GraphDatabase.driver(neo4j_server.uri, auth=neo4j_server.auth) as connection:
        pair = Engines(open_backend(connection))
        yield pair
        pair.embedded.close()


class Engines:
    def __init__(self, neo4j):
        self.neo4j, self.embedded = neo4j, open_backend(":memory:")

    def load(self, script):
        self.embedded.close()
        self.embedded = open_backend(":memory:")
        self.neo4j.write("MATCH (n) DETACH DELETE n")
        for backend in (self.neo4j, self.embedded):
            backend.write(script)
