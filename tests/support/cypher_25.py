import pytest

from ontology_tools.errors import QueryError


def require_cypher_25(registry):
    """Skips the test on a Neo4j that has only Cypher 5. `make test-latest-neo4j` runs it."""
    try:
        registry.query("CYPHER 25 RETURN 1")
    except QueryError as error:
        assert "not a valid option for cypher version" in str(error)
        pytest.skip("needs a Neo4j with Cypher 25")
