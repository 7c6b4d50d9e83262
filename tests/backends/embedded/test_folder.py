"""Folders as people have them."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from ontology_tools.backends import open_backend
from ontology_tools.backends.protocol import Bounds, Selection
from ontology_tools.errors import BackendError, QueryError, QueryTimeoutError
from tests.backends.support import count


@pytest.fixture
def folder(embedded_graph):
    return Path(embedded_graph)


def files_in(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def test_only_a_write_makes_the_folder(tmp_path):
    backend = open_backend(tmp_path / "a" / "é b")
    assert count(backend) == 0
    with backend.transaction() as transaction:
        transaction.run("CREATE (:A)")
        transaction.rollback()
    with pytest.raises(QueryError):
        backend.write("CREATE (:A {tags: []})")
    assert list(tmp_path.iterdir()) == []
    backend.write("CREATE (:A)")
    backend.close()
    assert count(open_backend(tmp_path / "a" / "é b")) == 1


def test_hidden_files_and_a_symlink(folder, tmp_path):
    folder.mkdir()
    (folder / ".gitkeep").touch()
    (tmp_path / "link").symlink_to(folder)
    backend = open_backend(tmp_path / "link")
    backend.write("CREATE (:A)")
    for inner in (folder / "generations", *folder.glob("generations/*")):
        (inner / ".DS_Store").touch()
    backend.close()
    backend.write("CREATE (:A)")
    assert (count(backend), (folder / ".gitkeep").exists()) == (2, True)


@pytest.mark.parametrize(("inside", "message"), [("notes.txt", r"not a graph.*notes\.txt"), ("", "a file is there")])
def test_what_is_no_graph_is_left_alone(embedded, folder, tmp_path, inside, message):
    (folder / inside).parent.mkdir(exist_ok=True)
    (folder / inside).write_text("mine")
    for use in (embedded.names, lambda: count(embedded), lambda: embedded.write("CREATE (:A)")):
        with pytest.raises(BackendError, match=message):
            use()
    assert files_in(tmp_path) == [folder / inside]


@pytest.mark.parametrize(
    ("pattern", "content", "message"),
    [
        ("FORMAT", b"graphforge-project/v2\n", "another version.*export"),
        ("CURRENT", None, "damaged"),
        ("CURRENT", b"", "damaged"),
        ("CURRENT", b"<<<<<<< HEAD", "damaged"),
        ("generations/*/participants/graph/snapshot.arrow", b"cut short", "damaged"),
        ("generations/*/participants/graph/snapshot.arrow", None, "damaged"),
    ],
)
def test_a_spoilt_store_is_never_taken_for_an_empty_one(embedded, folder, pattern, content, message):
    embedded.write("CREATE (:A)")
    (spoilt,) = folder.glob(pattern)
    spoilt.unlink() if content is None else spoilt.write_bytes(content)
    before, again = files_in(folder), open_backend(folder)
    for use in (again.names, lambda: count(again), lambda: again.write("CREATE (:A)")):
        with pytest.raises(BackendError, match=message):
            use()
    assert files_in(folder) == before


def test_reading_needs_no_write_permission(embedded, folder):
    embedded.write("CREATE (:A)")
    shutil.rmtree(folder / "locks")
    before = [(path, path.stat().st_mtime_ns) for path in (folder, *folder.rglob("*"))]
    assert count(open_backend(folder)) == 1
    assert [(path, path.stat().st_mtime_ns) for path in (folder, *folder.rglob("*"))] == before


def test_a_folder_that_cannot_be_written_says_so(embedded, folder):
    embedded.write("CREATE (:A)")
    shutil.rmtree(folder / "locks")
    if os.geteuid():
        folder.chmod(0o555)
    else:  # permissions do not bind root
        (folder / "locks" / "queue.lock").mkdir(parents=True)
    with pytest.raises(BackendError, match=r"Cannot write to the graph.*permissions"):
        embedded.write("CREATE (:A)")
    folder.chmod(0o755)


@pytest.mark.skipif(sys.platform != "linux", reason="sets a limit on another process")
def test_a_write_without_room_says_so(embedded):
    import psutil

    others = set(psutil.Process().children())
    embedded.write("CREATE (:A {n: 0})")
    (worker,) = set(psutil.Process().children()) - others
    worker.rlimit(psutil.RLIMIT_FSIZE, (100_000, 100_000))
    with pytest.raises(BackendError, match=r"File too large\. Nothing was written\. Free some space"):
        embedded.write("UNWIND range(1, 20000) AS i CREATE (:A {n: i})")
    assert count(embedded) == 1


def test_the_engine_itself_reads_and_writes_the_folder(embedded, folder):
    graphforge = pytest.importorskip("graphforge")
    embedded.write("CREATE (:A)")
    graphforge.GraphForge(str(folder)).execute("CREATE (:B)")
    embedded.write("CREATE (:C)")
    assert sorted(graphforge.GraphForge(str(folder)).labels()) == ["A", "B", "C"]


def test_disk_use_does_not_follow_the_number_of_writes(embedded, folder):
    embedded.write("CREATE (:A {n: 0})")
    first = len(files_in(folder))
    for number in range(1, 6):
        embedded.write("MATCH (a:A) SET a.n = $n", {"n": number})
    assert len(files_in(folder)) == first


def test_writers_queue_and_readers_follow(embedded, folder):
    other = open_backend(folder)
    with embedded.transaction() as transaction:
        transaction.run("CREATE (:A)")
        assert count(other) == 0
        with pytest.raises(QueryTimeoutError, match=r"waited for another write.*Nothing was written"):
            other.write("CREATE (:B)", None, Bounds(timeout=0.2))
        with pytest.raises(BackendError, match="in a transaction"):
            embedded.write("CREATE (:B)")
    other.write("CREATE (:C)")
    assert embedded.names() == other.names() == (["A", "C"], [])
    assert count(embedded) == count(other) == 2


def test_without_the_engine(embedded, monkeypatch):
    monkeypatch.setitem(sys.modules, "graphforge", None)
    assert (embedded.names(), embedded.scan(Selection({}, ()))) == (([], []), ({}, {}))
    embedded.check("RETURN $x", {"x": 1})
    with pytest.raises(QueryError, match=r"\$x"):
        embedded.check("RETURN $x", {})
    with pytest.raises(BackendError, match=r"only for Linux x86-64.*`ontology-tools engine neo4j`"):
        count(embedded)
