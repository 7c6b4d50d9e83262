"""`--watch`: loading the tool files again when they are saved."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ontology_tools.errors import BackendError, OntologyToolsError
from ontology_tools.operations.sources import files_in
from ontology_tools.registry import ToolRegistry

log = logging.getLogger("ontology_tools")
_INTERVAL = 0.3
_RETRY_AFTER = 5
Stamps = dict[Path, tuple[int, int]]


def stamps(paths: Sequence[Path]) -> Stamps:
    """When each tool file was saved, and its size."""
    found = {}
    for path in paths:
        with suppress(OntologyToolsError):  # an unreadable folder counts as a change, and loading then names it
            for file in files_in(path) if path.is_dir() else [path]:
                with suppress(OSError):
                    status = file.stat()
                    found[file] = status.st_mtime_ns, status.st_size
    return found


@contextmanager
def reloading(registry: ToolRegistry, paths: Sequence[Path], loaded: Stamps) -> Iterator[None]:
    """`loaded` is how the files stood before they were first loaded, so that no save is missed."""
    stop = threading.Event()
    watcher = threading.Thread(target=_watch, args=(registry, paths, loaded, stop), name="files", daemon=True)
    watcher.start()
    try:
        yield
    finally:
        stop.set()
        watcher.join()


def _watch(registry: ToolRegistry, paths: Sequence[Path], loaded: Stamps, stop: threading.Event) -> None:
    seen = loaded
    while not stop.wait(_INTERVAL):
        # Only files that have stood still for a moment: a half-saved one would lose its last tools.
        if seen != (seen := stamps(paths)) or seen == loaded:
            continue
        try:
            report = registry.load(*paths, scripts=False)
            registry.refresh()  # here, or the next call would wait for it on the event loop
            log.info("Reloaded: %s.", ", ".join(f"{len(names)} {what}" for what, names in report.as_dict().items()))
        except BackendError as error:
            log.warning("The saved files cannot be loaded yet. %s", error)
            stop.wait(_RETRY_AFTER)
            continue
        except OntologyToolsError as error:
            log.error("The saved files were not loaded, so the tools stay as they were.\n%s", error)
        loaded = seen
