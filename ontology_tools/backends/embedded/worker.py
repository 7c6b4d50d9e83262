"""The worker process: runs each pickled request on its `Session`, and ends with its parent."""

import gc
import os
import pickle
import select
import shutil
import sys
import threading
from contextlib import suppress
from pathlib import Path

from ontology_tools.errors import OntologyToolsError


def main() -> None:
    graph, parent, home = Path(sys.argv[1]), int(sys.argv[2]), Path.cwd()
    # Whatever a library prints must not get among the replies.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    threading.Thread(target=_end_with_parent, args=(requests.fileno(), parent, home), daemon=True).start()
    # pyarrow would import these for nothing, which takes longer than all the rest of our start-up.
    sys.modules["numpy"] = sys.modules["pandas"] = None  # type: ignore[assignment]

    from ontology_tools.backends.embedded.folder import Folder
    from ontology_tools.backends.embedded.replies import ONE_CPU, unusable_files
    from ontology_tools.backends.embedded.session import Session

    if ONE_CPU:
        _count_one_cpu()
    session = Session(Folder(graph), home)
    gc.set_threshold(1_000_000)  # large results and batches hold no cycles, and looking for them doubles their cost
    reply = None
    while True:
        try:
            replies.write(pickle.dumps(reply, pickle.HIGHEST_PROTOCOL))
            replies.flush()
            method, arguments = pickle.load(requests)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            _end(home)
        try:
            reply = getattr(session, method)(*arguments)
        except OntologyToolsError as error:
            reply = error
        except OSError as error:
            reply = unusable_files(error.strerror or str(error))


def _count_one_cpu() -> None:
    """The engine splits a query among the CPUs that it counts at its first one, which shuffles an ordered `collect`."""
    import graphforge

    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {sorted(allowed)[os.getpid() % len(allowed)]})
    graphforge.GraphForge().execute("RETURN 1")
    for thread in Path("/proc/self/task").iterdir():
        with suppress(ProcessLookupError):
            os.sched_setaffinity(int(thread.name), allowed)


def _end_with_parent(requests: int, parent: int, home: Path) -> None:
    if sys.platform == "linux":
        hang_up = select.poll()
        hang_up.register(requests, select.POLLHUP)
        hang_up.poll()
    else:
        import psutil

        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
    _end(home)


def _end(home: Path) -> None:
    """A parent that lives kills its workers. So it is gone, and all its scratch files can go."""
    shutil.rmtree(home.parent, ignore_errors=True)
    os._exit(0)
