"""One process's hold on a folder's private Neo4j."""

from pathlib import Path

from ontology_tools.backends.local import server, sharing
from ontology_tools.backends.neo4j.backend import Neo4jBackend


class Connection:
    """Starts the server if need be, so hold the folder's writers' lock to make one."""

    def __init__(self, home: Path, location: str, memory: int | None = None) -> None:
        self.home = home
        self._url = sharing.ensure_running(home, memory)
        self._lease = sharing.take_lease(home)
        self._address = sharing.address_of(home)
        self.backend = Neo4jBackend(self._url, auth=server.credentials(home), location=location)

    @property
    def seems_current(self) -> bool:
        """Quick enough to ask before every statement. It misses a server that was killed with its keeper."""
        return bool(self._address) and sharing.address_of(self.home) == self._address

    def is_current(self) -> bool:
        return self.seems_current and sharing.running_url(self.home) == self._url

    def close(self) -> None:
        self.backend.close()
        self._lease.release()
