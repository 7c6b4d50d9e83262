"""A throw-away Neo4j, started from the jars that Maven resolves.

`python -m tests.support.neo4j_server [VERSION]` runs one in the foreground.
"""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import neo4j
from filelock import FileLock

LTS, LATEST = "5.26.30", "2026.08.1"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "ontology-tools-tests"
POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>local</groupId><artifactId>neo4j-jars</artifactId><version>1</version>
<dependencies><dependency>
<groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{version}</version>
</dependency></dependencies></project>"""
CONFIG = """server.bolt.listen_address=127.0.0.1:{port}
server.bolt.advertised_address=127.0.0.1:{port}
server.http.enabled=false
server.memory.pagecache.size=256m
dbms.usage_report.enabled=false
dbms.security.auth_max_failed_attempts=1000
db.tx_log.preallocate=false
db.transaction.monitor.check.interval=200ms
server.config.strict_validation.enabled=false
dbms.fleet_manager.enabled=false
server.fleet_discovery.enabled=false
"""


def java():
    home = os.environ.get("JAVA_HOME")
    return shutil.which("java", path=f"{home}/bin" if home else None)


def available():
    return bool(java() and shutil.which("mvn"))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def jars(version):
    folder = CACHE / f"neo4j-{version}"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "lib").exists():
            (folder / "pom.xml").write_text(POM.format(version=version))
            resolve = ["mvn", "-q", "-B", "dependency:copy-dependencies", "-DoutputDirectory=partial"]
            subprocess.run(resolve, cwd=folder, check=True, stdout=sys.__stderr__)
            (folder / "partial").rename(folder / "lib")
    return folder / "lib"


class Neo4jServer:
    """`stop()` and `start()` keep the data and the port, as a restart does."""

    def __init__(self, home, version, quick):
        self.home, self.version, self.quick = home, version, quick
        port = free_port()
        self.uri = f"bolt://127.0.0.1:{port}"
        self.auth = ("neo4j", secrets.token_hex(12))
        self._password_is_set = False
        (home / "neo4j.conf").write_text(CONFIG.format(port=port))

    def start(self):
        command = [java(), "-Xmx2g", "--add-opens=java.base/java.nio=ALL-UNNAMED"]
        if self.quick:  # starts in half the time and runs slower: for tests, not benchmarks
            command += ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
        entry_point = "CommunityEntryPoint" if self.version.startswith("5.") else "Neo4jCommunity"
        command += ["-cp", f"{jars(self.version)}/*", f"org.neo4j.server.{entry_point}"]
        command += [f"--home-dir={self.home}", f"--config-dir={self.home}"]
        with (self.home / "console.log").open("w") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, stdin=subprocess.DEVNULL)
        deadline = time.monotonic() + 300
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(neo4j.exceptions.DriverError, neo4j.exceptions.TransientError):
                return self._sign_in()
            time.sleep(0.3)
        raise RuntimeError(f"Neo4j did not start:\n{(self.home / 'console.log').read_text()}")

    def _sign_in(self):
        if not self._password_is_set:
            change = "ALTER CURRENT USER SET PASSWORD FROM 'neo4j' TO $new"
            self._run(("neo4j", "neo4j"), "system", change)
            self._password_is_set = True
        self._run(self.auth, "neo4j", "RETURN 1")

    def _run(self, auth, database, query):
        with neo4j.GraphDatabase.driver(self.uri, auth=auth) as driver, driver.session(database=database) as session:
            session.run(query, new=self.auth[1]).consume()

    def stop(self):
        self.process.kill()
        self.process.wait()


@contextmanager
def running_neo4j(version=LTS, quick=True):
    with tempfile.TemporaryDirectory(prefix="neo4j-") as home:
        server = Neo4jServer(Path(home), LATEST if version == "latest" else version, quick)
        try:
            server.start()
            yield server
        finally:
            if hasattr(server, "process"):
                server.stop()


if __name__ == "__main__":
    if not available():
        sys.exit("Neo4j needs Java 17 or later and Maven on the PATH.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), running_neo4j(*sys.argv[1:2]) as server:
        print(f"NEO4J_URI={server.uri}\nNEO4J_USERNAME={server.auth[0]}\nNEO4J_PASSWORD={server.auth[1]}", flush=True)
        server.process.wait()
