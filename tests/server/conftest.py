import os

import pytest


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture
def credentials(graph):
    """For a server that a client starts, which inherits next to no environment."""
    return {name: value for name, value in os.environ.items() if name.startswith("NEO4J_")}
