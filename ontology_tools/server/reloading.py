"""Loading tool files while the server runs: once the graph is up, and under `--watch` whenever they are saved."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from pathlib import Path

from ontology_tools.errors import BackendError, OntologyToolsError, UnreachableError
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


def reloading(registry: ToolRegistry, paths: Sequence[Path], loaded: Stamps) -> AbstractContextManager[None]:
    """`loaded` is how the files stood before they were first loaded, so that no save is missed."""
    return _meanwhile(partial(_watch, registry, paths, loaded))


@contextmanager
def opening_when_up(registry: ToolRegistry, paths: Sequence[Path]) -> Iterator[None]:
    """For a registry whose graph is not up yet: reads it once it is, after loading these files, if there are any."""
    has_begun = threading.Event()
    with _meanwhile(partial(_open_when_up, registry, paths, has_begun)):
        has_begun.wait()
        yield


@contextmanager
def _meanwhile(work: Callable[[threading.Event], None]) -> Iterator[None]:
    """`work` must end when its event is set."""
    stop = threading.Event()
    thread = threading.Thread(target=work, args=[stop], name="files", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _open_when_up(
    registry: ToolRegistry, paths: Sequence[Path], has_begun: threading.Event, stop: threading.Event
) -> None:
    with registry.host.preparing():
        has_begun.set()
        is_over = _try_opening(registry, paths)
    while not (is_over or stop.wait(_INTERVAL)):
        is_over = _try_opening(registry, paths)


def _try_opening(registry: ToolRegistry, paths: Sequence[Path]) -> bool:
    """False if the graph is still out of reach."""
    if registry.host.freshness.failure:  # the watcher will be the first to know
        return False
    try:
        if paths:
            log.info("Loaded: %s.", _load(registry, paths, scripts=True))
        registry.refresh()
    except UnreachableError:
        return False
    except OntologyToolsError as error:
        log.error("The graph cannot be opened, or the files cannot be loaded into it.\n%s", error)
    return True


def _load(registry: ToolRegistry, paths: Sequence[Path], *, scripts: bool) -> str:
    report = registry.load(*paths, scripts=scripts)
    registry.refresh()  # here, so that no call has to wait for it
    return ", ".join(f"{len(names)} {what}" for what, names in report.as_dict().items())


def _watch(registry: ToolRegistry, paths: Sequence[Path], loaded: Stamps, stop: threading.Event) -> None:
    seen = loaded
    while not stop.wait(_INTERVAL):
        # Only files that have stood still for a moment: a half-saved one would lose its last tools.
        seen_before, seen = seen, stamps(paths)
        if seen != seen_before or seen == loaded:
            continue
        try:
            log.info("Reloaded: %s.", _load(registry, paths, scripts=False))
        except BackendError as error:
            log.warning("The saved files cannot be loaded yet. %s", error)
            stop.wait(_RETRY_AFTER)
            continue
        except OntologyToolsError as error:
            log.error("The saved files were not loaded, so the tools stay as they were.\n%s", error)
        loaded = seen
