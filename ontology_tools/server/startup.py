"""The start of a server process. It imports no SDK, so that the graph can be read while that loads."""

import gc
import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module

from ontology_tools.collector import collector_paused
from ontology_tools.execution.record import calls_log


def log_to_stderr(level: str) -> None:
    """Calls are logged as bare JSON lines. The Neo4j driver stays quiet, as its debug lines hold argument values."""
    prose = logging.StreamHandler()
    prose.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    for name in ("ontology_tools", "mcp", "uvicorn"):
        logger = logging.getLogger(name)
        logger.setLevel(level.upper() if name == "ontology_tools" or level != "info" else logging.WARNING)
        logger.addHandler(prose)
    calls_log.addHandler(logging.StreamHandler())
    calls_log.propagate = False


@contextmanager
def starting() -> Iterator[None]:
    """While the block waits for the graph, a thread imports the SDK. What both build stays, so it is not collected."""
    with collector_paused():
        with ThreadPoolExecutor(1) as importer:
            importer.submit(import_module, "ontology_tools.server.app")
            yield
        gc.freeze()
