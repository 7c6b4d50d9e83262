from contextlib import suppress

import pytest

from ontology_tools import BackendError
from ontology_tools.backends.local.switching import Engines


@pytest.fixture
def folder(tmp_path):
    """Its name is one that a Java command line or a properties file could trip over."""
    path = tmp_path / "gräph dir #1"
    yield path
    with suppress(BackendError):  # some tests leave a folder that we refuse
        Engines(str(path)).stop()
