"""Finding the one server of a Neo4j home, or starting it. To start or stop one, hold the folder's writers' lock."""

import json
import os
import secrets
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from filelock import FileLock, Timeout

from ontology_tools.backends.local import jars, server
from ontology_tools.backends.local.keeper import ADDRESS, LEASES, LOCK
from ontology_tools.backends.local.layout import folder_of
from ontology_tools.backends.processes import python_running
from ontology_tools.errors import BackendError

IDLE_VARIABLE = "ONTOLOGY_TOOLS_NEO4J_IDLE"
_IDLE_LIMIT = 300
_MEMORY = "memory"
_LONGEST_WAIT = 600
if sys.platform == "win32":
    _DETACHED: dict[str, Any] = {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    _DETACHED: dict[str, Any] = {"start_new_session": True}


def address_of(home: Path) -> bytes:
    """Differs for each start of the server, and is empty once it has stopped. It may be left over from a crash."""
    try:
        return (home / ADDRESS).read_bytes()
    except FileNotFoundError:
        return b""


def running_url(home: Path) -> str | None:
    """Only of a server that is alive, has a keeper, and is this very home's: the folder may be a copy."""
    with suppress(ValueError, KeyError, TypeError, psutil.Error):
        address = json.loads(address_of(home))
        if server.is_of(home, psutil.Process(address["pid"])) and _has_keeper(home):
            return str(address["url"])
    return None


def ensure_running(home: Path, memory: int | None = None) -> str:
    """Gives the server's URL. `memory` counts only if it must be started."""
    if not (home / "password").is_file():
        raise BackendError(
            f"The graph in {folder_of(home)} is damaged: {home} is incomplete. Restore it from a backup."
        )
    keeper, deadline = None, time.monotonic() + _LONGEST_WAIT
    while time.monotonic() < deadline:
        if url := running_url(home):
            return url
        if keeper and keeper.poll():
            said = (home / "keeper.log").read_text(encoding="utf-8", errors="replace").strip()
            raise BackendError(said.rpartition("\n")[2] or "The private Neo4j was stopped while it started.")
        if (keeper is None or keeper.returncode == 0) and not _has_keeper(home):
            keeper = _start_keeper(home, memory)
        time.sleep(0.02)
    raise BackendError(f"A Neo4j that we cannot reach has the graph in {folder_of(home)}. Is it on another machine?")


def stop(home: Path) -> bool:
    """Whether there was a server to stop."""
    (home / ADDRESS).unlink(missing_ok=True)
    was_running = server.stop_all(home)
    while _has_keeper(home):  # it may only now be starting its server
        was_running |= server.stop_all(home)
        time.sleep(0.02)
    return was_running


def take_lease(home: Path) -> FileLock:
    """The server is not stopped for idleness while anyone holds one."""
    (home / LEASES).mkdir(exist_ok=True)
    while True:
        path = home / LEASES / secrets.token_hex(8)
        lease = FileLock(path, thread_local=False)
        lease.acquire()
        if path.exists():  # else the keeper took it for an abandoned one, between its making and its locking
            return lease
        lease.release()


def memory_of(home: Path) -> int:
    with suppress(OSError, ValueError):
        return int((home / _MEMORY).read_text(encoding="utf-8"))
    return server.DEFAULT_MEMORY


def set_memory(home: Path, memory: int) -> None:
    """In bytes, for every later start."""
    (home / _MEMORY).write_text(str(memory), encoding="utf-8")


def _has_keeper(home: Path) -> bool:
    try:
        with FileLock(home / LOCK, blocking=False):
            return False
    except Timeout:
        return True


def _start_keeper(home: Path, memory: int | None) -> subprocess.Popen[bytes]:
    jars.fetch()
    arguments = [str(home), str(memory or memory_of(home)), str(_idle_limit())]
    with (home / "keeper.log").open("wb") as log:
        keeper = subprocess.Popen(
            python_running("ontology_tools.backends.local.keeper", *arguments),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd=home.anchor,
            **_DETACHED,
        )
    threading.Thread(target=keeper.wait, name="keeper", daemon=True).start()  # or it would end as a zombie
    return keeper


def _idle_limit() -> float:
    try:
        return float(os.environ.get(IDLE_VARIABLE) or _IDLE_LIMIT)
    except ValueError:
        raise BackendError(f"{IDLE_VARIABLE} must be a number of seconds, like {_IDLE_LIMIT}.") from None
