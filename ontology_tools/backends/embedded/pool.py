"""The worker processes, as their parent sees them: started when needed, and killed at a limit."""

import importlib.util
import os
import pickle
import shutil
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

from ontology_tools.backends.embedded.advice import SWITCH
from ontology_tools.backends.embedded.countdown import Countdown
from ontology_tools.backends.embedded.folder import Folder
from ontology_tools.backends.processes import python_running
from ontology_tools.backends.protocol import UNBOUNDED
from ontology_tools.errors import BackendError, OntologyToolsError, QueryError

_MOST_WORKERS = 8
_RESERVED_WORKERS = 2
"""Further ones that no call may take, so that the catalog can be read however many slow calls there are."""
_PATIENCE = 0.05
"""Seconds to wait for a busy worker before starting another, which takes longer than most calls."""
_SPARE_LIFETIME = 60
_WATCH_INTERVAL = 0.025


def engine_is_installed() -> bool:
    return importlib.util.find_spec("graphforge") is not None


def require_engine() -> None:
    if not engine_is_installed():
        raise BackendError(
            "The embedded engine, GraphForge, is not installed. It is built only for Linux x86-64, macOS arm64 and "
            "Windows amd64: there, run `pip install graphforge==0.5.2`. Elsewhere, use Neo4j: a server of your own "
            f"(--graph bolt://localhost:7687), or a private one. {SWITCH}"
        )


class Worker:
    """One process, for one thread at a time. `call` runs a method of its `Session`."""

    def __init__(self, graph: Path, scratch: Path, memory_limit: int) -> None:
        self.home = Path(tempfile.mkdtemp(dir=scratch))
        self.idle_since = 0.0
        self.bloated = False
        """It holds memory that it may never give back, for which a later, small query would be stopped."""
        self._memory_limit = memory_limit
        self._stopped_for: str | None = None
        self._deadline: float | None = None
        """None between calls."""
        self._watch_lock = threading.Lock()
        self._in_use = threading.Event()
        with (self.home / "log").open("wb") as log:
            self._process = subprocess.Popen(
                python_running("ontology_tools.backends.embedded.worker", str(graph), str(os.getpid())),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=self.home,
                env=os.environ | dict.fromkeys(("TMPDIR", "TMP", "TEMP"), str(self.home)) | {"RUST_BACKTRACE": "0"},
                start_new_session=True,  # Ctrl-C is for the parent to act on
            )
        self._requests, self._replies = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)
        try:
            pickle.load(self._replies)
        except BaseException as error:
            last_words = self.stop()
            if isinstance(error, EOFError | pickle.UnpicklingError):
                raise BackendError(f"The embedded engine could not start: {last_words}") from None
            raise
        threading.Thread(target=self._watch, name="ontology-tools worker watch", daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._stopped_for is None and self._process.poll() is None

    def call(self, countdown: Countdown, method: str, *arguments: Any) -> Any:
        countdown.check()
        request = pickle.dumps((method, arguments), pickle.HIGHEST_PROTOCOL)
        if countdown.cancellation is None:
            result = self._exchange(request, countdown)
        else:
            with countdown.cancellation.stopping_with(lambda: self.kill("cancellation")):
                result = self._exchange(request, countdown)
        if isinstance(result, OntologyToolsError):
            raise result
        return result

    def kill(self, reason: str) -> None:
        self._stopped_for = self._stopped_for or reason
        self._process.kill()
        self._in_use.set()

    def stop(self) -> str:
        """End the process and remove its files. Returns the last thing that it said."""
        self.kill("exit")
        status = self._process.wait()
        for pipe in (self._requests, self._replies):
            with suppress(OSError):
                pipe.close()
        said = []
        with suppress(OSError):
            said = (self.home / "log").read_text(errors="replace").splitlines()
        shutil.rmtree(self.home, ignore_errors=True)
        return next((line for line in reversed(said) if line and not line.startswith("note:")), f"status {status}")

    def _exchange(self, request: bytes, countdown: Countdown) -> Any:
        self._deadline = countdown.deadline
        if not self._in_use.is_set():
            self._in_use.set()
        try:
            self._requests.write(request)
            self._requests.flush()
            return pickle.load(self._replies)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            raise self._failure(countdown) from None
        except BaseException:  # such as Ctrl-C: the reply would be taken for that of the next call
            self.stop()
            raise
        finally:
            with self._watch_lock:
                self._deadline = None

    def _failure(self, countdown: Countdown) -> OntologyToolsError:
        last_words = self.stop()
        if self._stopped_for == "time":
            return countdown.timed_out()
        if self._stopped_for == "cancellation":
            return QueryError(f"The call was cancelled.{countdown.outcome}")
        if self._stopped_for == "closing":
            return BackendError(f"The graph was closed while the query ran.{countdown.outcome}")
        if self._stopped_for == "memory" or "memory allocation" in last_words:
            return QueryError(
                f"The query was stopped at the embedded engine's memory limit of {self._memory_limit / 2**20:,.0f} MB."
                f"{countdown.outcome} Ask for less, and give each variable-length pattern an upper bound, as in *1..3."
            )
        return QueryError(f"The embedded engine stopped while it ran the query ({last_words}).{countdown.outcome}")

    def _watch(self) -> None:
        """Polling costs a call nothing, and measures the memory really in use, alike on every system."""
        quiet_rounds = 0
        while self._stopped_for is None:
            time.sleep(_WATCH_INTERVAL)
            if self._deadline is not None:
                quiet_rounds, memory = 0, self._memory_in_use()
                too_large, self.bloated = memory > self._memory_limit, memory > self._memory_limit * 0.75
                with self._watch_lock:
                    if self._deadline is not None and (too_large or time.monotonic() > self._deadline):
                        self.kill("memory" if too_large else "time")
            elif quiet_rounds < 1 / _WATCH_INTERVAL:
                quiet_rounds += 1
            else:
                self._in_use.clear()
                if self._deadline is None and self._stopped_for is None:
                    self._in_use.wait()
                quiet_rounds = 0

    def _memory_in_use(self) -> int:
        import psutil

        try:
            return int(psutil.Process(self._process.pid).memory_info().rss)
        except psutil.Error:
            return 0


class Pool:
    def __init__(self, graph: Folder, scratch: Path, memory_limit: int) -> None:
        self.graph = graph
        self._settings = graph.path, scratch, memory_limit
        self._changed = threading.Condition()
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self._starting = 0
        self._closed = False
        self.owner = os.getpid()

    def take(self, countdown: Countdown) -> Worker:
        """A worker for the caller alone, until it is given back."""
        is_call = countdown.cancellation is not None
        most = _MOST_WORKERS if is_call else _MOST_WORKERS + _RESERVED_WORKERS
        with self._changed:
            asked = time.monotonic()
            while True:
                others = len(self._busy) + self._starting
                if others < most and (worker := self._take_idle()):
                    return worker
                impatient = time.monotonic() - asked >= _PATIENCE and not self._starting
                if not others or (impatient and others < most):
                    break
                self._changed.wait(_PATIENCE)
                if others >= most:
                    countdown.check_wait("other queries to end")
            self._starting += 1
        try:
            worker = Worker(*self._settings)
            with self._changed:
                self._busy.add(worker)
        finally:
            with self._changed:
                self._starting -= 1
        countdown.deadline += time.monotonic() - asked  # our start-up is not the query's time
        return worker

    def _take_idle(self) -> Worker | None:
        while self._idle:
            worker = self._idle.pop()
            if worker.alive:
                self._busy.add(worker)
                return worker
            worker.stop()
        return None

    def give_back(self, worker: Worker, *last_call: Any) -> None:
        if last_call and worker.alive:
            with suppress(OntologyToolsError):
                worker.call(Countdown(UNBOUNDED), *last_call)
        if worker.bloated:
            worker.stop()
        worker.idle_since = time.monotonic()
        with self._changed:
            self._busy.discard(worker)
            self._idle.append(worker)
            self._changed.notify()
            if self._closed or worker.idle_since - self._idle[0].idle_since > _SPARE_LIFETIME:
                self._idle.pop(0).stop()

    def close(self) -> None:
        if self.owner != os.getpid():  # a forked child must leave its parent's workers alone
            return
        with self._changed:
            self._closed = True
            for worker in self._busy:
                worker.kill("closing")
            while self._idle:
                self._idle.pop().stop()
