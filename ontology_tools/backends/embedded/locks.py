"""What processes agree on through file locks, which the system frees however a process ends."""

import os
import secrets
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from ontology_tools.backends.embedded.countdown import Countdown
from ontology_tools.backends.embedded.folder import EMPTY, Folder

_PREFIX = "ontology-tools-scratch-"


@contextmanager
def writing_to(folder: Folder, countdown: Countdown) -> Iterator[None]:
    """Wait for our turn among the writers. A folder that is made for this, and not written to, goes again."""
    folder.head()  # leave no lock in a folder that is not a graph
    locks = folder.path.resolve() / "locks"
    made = [path for path in (locks, *locks.parents) if not path.exists()]
    with ExitStack() as held:
        with folder.explaining("write to"):
            # Only the next in line holds `queue`, so a busy writer cannot take turn after turn.
            queue = _acquire(locks / "queue.lock", countdown)
            try:
                # The engine's own lock: it also keeps out a program that opens the folder directly.
                held.callback(_acquire(locks / "writer.lock", countdown).release)
            finally:
                queue.release()
        try:
            yield
        finally:
            if made and folder.head() == EMPTY:
                _unmake(locks, made)


def _acquire(path: Path, countdown: Countdown) -> BaseFileLock:
    lock = FileLock(path, thread_local=False)
    while True:
        with suppress(Timeout, FileNotFoundError):  # the latter: `_unmake` came between
            path.parent.mkdir(parents=True, exist_ok=True)
            lock.acquire(timeout=0.05, poll_interval=0.004)
            return lock
        countdown.check_wait("another write to end")


def _unmake(locks: Path, made: list[Path]) -> None:
    """Only while nobody waits, which we know by holding `queue`."""
    with suppress(OSError), FileLock(locks / "queue.lock", blocking=False):
        (locks / "writer.lock").unlink()
        (locks / "queue.lock").unlink()
        for path in made:
            path.rmdir()


class Scratch:
    """A private temp folder. If its process is killed, the next process to make one removes it."""

    def __init__(self) -> None:
        parent = Path(tempfile.gettempdir())
        _sweep(parent)
        while True:
            self.path = parent / f"{_PREFIX}{secrets.token_hex(8)}"
            lock = FileLock(self.path.with_suffix(".lock"), thread_local=False, blocking=False)
            with suppress(Timeout):  # a sweep came between the making of the file and its locking
                lock.acquire()
                break
        self.path.mkdir(mode=0o700)
        self.remove = weakref.finalize(self, _give_up, self.path, lock, os.getpid())


def _give_up(path: Path, lock: BaseFileLock, owner: int) -> None:
    if owner == os.getpid():  # not in a forked child
        shutil.rmtree(path, ignore_errors=True)
        with suppress(OSError):
            path.with_suffix(".lock").unlink()
        lock.release()


def _sweep(parent: Path) -> None:
    for marker in parent.glob(f"{_PREFIX}*.lock"):
        lock = FileLock(marker, blocking=False)
        with suppress(OSError):  # in use, or another user's
            lock.acquire()
            _give_up(marker.with_suffix(""), lock, os.getpid())
