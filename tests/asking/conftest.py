import pytest

from ontology_tools import ToolRegistry
from tests.support.firm import set_up


@pytest.fixture
def firm(registry, tmp_path):
    """On each engine."""
    return set_up(registry, tmp_path)


@pytest.fixture(scope="module")
def unchanging(tmp_path_factory):
    """Embedded, and shared by tests that write nothing."""
    with ToolRegistry() as registry:
        yield set_up(registry, tmp_path_factory.mktemp("firm"))
