"""The process that owns a folder's Neo4j. It outlives whoever started it, and stops the server when nobody needs it.

It holds `keeper.lock` for as long as it lives, and the file `address` exists for as long as the server answers.
"""

import json
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ontology_tools.backends.local import server
from ontology_tools.backends.local.layout import folder_of
from ontology_tools.errors import BackendError

ADDRESS, LEASES, LOCK = "address", "leases", "keeper.lock"
_LOOK_EVERY = 0.2


def main() -> None:
    home, memory, idle_limit = Path(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3])
    asked_to_stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: asked_to_stop.set())
    try:
        with FileLock(home / LOCK, blocking=False):
            _keep(home, memory, idle_limit, asked_to_stop)
    except Timeout:
        pass  # another keeper is starting or stopping, and our starter will wait for it
    except BackendError as error:
        sys.exit(str(error))


def _keep(home: Path, memory: int, idle_limit: float, asked_to_stop: threading.Event) -> None:
    (home / ADDRESS).unlink(missing_ok=True)
    server.stop_all(home)  # one whose keeper was killed
    (folder_of(home) / "import").mkdir(exist_ok=True)
    port = server.free_port()
    process = server.start(home, port, root=folder_of(home), memory=memory)
    try:
        draft = home / f"{ADDRESS}.new"
        draft.write_text(json.dumps({"url": f"bolt://127.0.0.1:{port}", "pid": process.pid}), encoding="utf-8")
        draft.replace(home / ADDRESS)
        _wait_until_idle(home, process, idle_limit, asked_to_stop)
    finally:
        (home / ADDRESS).unlink(missing_ok=True)
        if not home.exists():  # deleted or moved: an orderly stop would make the folder anew
            process.kill()
        server.stop_all(home)
        process.wait()


def _wait_until_idle(home: Path, process: subprocess.Popen[bytes], limit: float, stop: threading.Event) -> None:
    last_used = time.monotonic()
    while not stop.wait(_LOOK_EVERY) and process.poll() is None and (home / ADDRESS).exists():
        if _is_leased(home):
            last_used = time.monotonic()
        elif time.monotonic() - last_used > limit:
            return


def _is_leased(home: Path) -> bool:
    """Each user holds a lock on a file of their own, which the system frees however they end."""
    for lease in (home / LEASES).glob("*"):
        try:
            with FileLock(lease, blocking=False), suppress(OSError):
                lease.unlink()
        except Timeout:
            return True
    return False
