import pytest

from ontology_tools.backends import open_backend


@pytest.fixture
def embedded(embedded_graph):
    backend = open_backend(embedded_graph)
    yield backend
    backend.close()
