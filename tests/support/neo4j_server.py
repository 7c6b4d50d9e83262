"""A throw-away Neo4j, fetched and started as the product does for a folder.

`python -m tests.support.neo4j_server [latest]` runs one in the foreground.
"""

import signal
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from ontology_tools.backends.local import jars, server

LTS = jars.PINNED.version
RELEASES = {LTS: jars.PINNED, "latest": jars.Release("2026.08.1", Path(__file__).with_name("latest_jars.txt"))}
CACHE = user_cache_path("ontology-tools-tests")
QUICK = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
"""Java then starts in half the time and runs slower: for tests, not benchmarks."""


class Neo4jServer:
    """`stop()` and `start()` keep the data and the port, as a restart does."""

    def __init__(self, home, release, quick):
        self.home, self._release, self._options = home, release, QUICK if quick else []
        self._port = server.free_port()
        self.uri = f"bolt://127.0.0.1:{self._port}"
        jars.fetch(release)
        server.create_home(home)
        self.auth = server.credentials(home)

    def start(self):
        self.process = server.start(
            self.home, self._port, root=self.home, release=self._release, java_options=self._options
        )

    def stop(self):
        self.process.kill()
        self.process.wait()


@contextmanager
def running_neo4j(version=LTS, quick=True):
    with tempfile.TemporaryDirectory(prefix="neo4j-") as folder:
        neo4j = Neo4jServer(Path(folder, "home"), RELEASES[version], quick)
        neo4j.start()
        try:
            yield neo4j
        finally:
            neo4j.stop()


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), running_neo4j(*sys.argv[1:2]) as neo4j:
        print(f"NEO4J_URI={neo4j.uri}\nNEO4J_USERNAME={neo4j.auth[0]}\nNEO4J_PASSWORD={neo4j.auth[1]}", flush=True)
        neo4j.process.wait()
