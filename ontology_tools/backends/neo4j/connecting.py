"""From a URL to drivers."""

import os
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

import neo4j
from neo4j.exceptions import ConfigurationError

from ontology_tools.errors import BackendError

_CONNECT_WITHIN = 10
_OPTIONS: dict[str, Any] = {
    "connection_timeout": _CONNECT_WITHIN,
    "notifications_min_severity": "OFF",
    "telemetry_disabled": True,
}
# The cause may quote the URL, password and all.
_INVALID = "The Neo4j URL is not valid. Write it like bolt://localhost:7687."


class Address(NamedTuple):
    url: str
    """Without any credentials that it was given with."""
    auth: Any

    @classmethod
    def of(cls, url: str, auth: Any) -> "Address":
        try:
            parts = urlsplit(url)
            _ = (
                parts.port,
                (parts.hostname or "").encode("idna"),
            )  # the driver would find these faults only on first use
        except ValueError:
            raise BackendError(_INVALID) from None
        if auth is None and parts.username:
            auth = unquote(parts.username), unquote(parts.password or "")
        elif auth is None and "NEO4J_PASSWORD" in os.environ:
            user = os.environ.get("NEO4J_USERNAME") or os.environ.get("NEO4J_USER") or "neo4j"
            auth = user, os.environ["NEO4J_PASSWORD"]
        return cls(parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl(), auth)

    def driver(self) -> neo4j.Driver:
        try:
            # The second limit also covers a server that accepts a connection and then says nothing.
            return neo4j.GraphDatabase.driver(
                self.url, auth=self.auth, **_OPTIONS, connection_acquisition_timeout=_CONNECT_WITHIN
            )
        except (ValueError, ConfigurationError):
            raise BackendError(_INVALID) from None

    def async_driver(self) -> neo4j.AsyncDriver:
        return neo4j.AsyncGraphDatabase.driver(self.url, auth=self.auth, **_OPTIONS)
