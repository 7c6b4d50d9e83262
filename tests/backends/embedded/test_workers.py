"""Worker processes: what ends them, and what they leave behind."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress

import psutil
import pytest

from ontology_tools.backends import open_backend
from ontology_tools.backends.protocol import Bounds
from ontology_tools.errors import QueryError, QueryTimeoutError
from tests.backends.support import RUNAWAY, count, eventually

HOST = """
from ontology_tools.backends import open_backend
backend = open_backend(":memory:")
backend.write("CREATE (:A)")
print("ready", flush=True)
backend.run({query!r})
"""


@pytest.fixture
def temp(tmp_path, monkeypatch):
    """The temp folder, of this process and its children."""
    (folder := tmp_path / "temp").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def workers_in(temp):
    return [
        child
        for child in psutil.Process().children(recursive=True)
        if is_running(child) and child.cwd().startswith(str(temp))
    ]


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def start_host(query):
    host = subprocess.Popen([sys.executable, "-c", HOST.format(query=query)], stdout=subprocess.PIPE, text=True)
    with host.stdout:
        assert host.stdout.readline() == "ready\n"
    return host


def test_memory_survives_its_workers_and_they_leave_nothing(temp):
    backend = open_backend(":memory:", memory_limit=300 * 2**20)
    assert list(temp.iterdir()) == []
    backend.write("CREATE (:A)")
    with pytest.raises(QueryError, match="memory limit of 300 MB"):
        backend.run("UNWIND range(1, 500000000) AS x RETURN max(x)", None, Bounds(timeout=60))
    with pytest.raises(QueryTimeoutError):
        backend.run(RUNAWAY, None, Bounds(timeout=0.1))
    assert count(backend) == 1
    (worker,) = workers_in(temp)
    worker.kill()
    eventually(lambda: not is_running(worker) and worker.num_threads() == 1)
    assert count(backend) == 1
    assert len(list(temp.glob("*/*/log"))) == 1
    backend.close()
    assert (workers_in(temp), list(temp.iterdir())) == ([], [])


def test_a_worker_that_dies_in_a_transaction_publishes_nothing(temp, embedded):
    with pytest.raises(QueryError, match=r"stopped.*Nothing was written"), embedded.transaction() as transaction:
        transaction.run("CREATE (:A)")
        workers_in(temp)[0].kill()
    assert count(embedded) == 0


def test_a_panic_spoils_neither_the_next_write_nor_the_terminal(embedded, capfd):
    with pytest.raises(QueryError):
        embedded.write("CREATE (:A {x: log(1, 2, 3)})")
    embedded.write("CREATE (:B)")
    assert (embedded.names(), capfd.readouterr()) == ((["B"], []), ("", ""))


def test_a_busy_worker_ends_with_its_killed_parent(temp):
    host = start_host(RUNAWAY)
    (worker,) = workers_in(temp)
    host.kill()
    host.wait()
    eventually(lambda: not is_running(worker))
    assert [path for path in temp.iterdir() if path.is_dir()] == []


def test_the_litter_of_killed_processes_goes_with_the_next_start(temp):
    live = open_backend(":memory:")
    live.write("CREATE (:A)")
    ours = set(temp.iterdir())
    host = start_host(RUNAWAY)
    host_process = psutil.Process(host.pid)
    host_process.suspend()
    host_process.children()[0].kill()
    host.kill()
    host.wait()
    assert set(temp.iterdir()) > ours
    assert start_host("RETURN 1").wait() == 0
    assert (set(temp.iterdir()), count(live)) == (ours, 1)
    live.close()


def test_a_worker_imports_none_of_the_users_modules(tmp_path):
    for shadow in ("pyarrow", "uuid_utils", "pytz"):
        (tmp_path / f"{shadow}.py").write_text("raise SystemExit('imported')")
    (tmp_path / "main.py").write_text(HOST.format(query="RETURN 1"))
    done = subprocess.run([sys.executable, "main.py"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.stdout, done.stderr) == ("ready\n", "")


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_starts_workers_of_its_own(embedded):
    embedded.write("CREATE (:A)")
    if not (child := os.fork()):
        try:
            embedded.write("CREATE (:B)")
            embedded.close()
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    assert count(embedded) == 2
