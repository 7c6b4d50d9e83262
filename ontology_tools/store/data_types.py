"""Following the types in the data, from which undeclared parameters are typed."""

from collections.abc import Hashable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from ontology_tools.backends.protocol import Backend
from ontology_tools.catalog.parameter_types import needs_inference
from ontology_tools.catalog.schema import NO_DATA, Schema
from ontology_tools.data.sampling import sample_schema
from ontology_tools.errors import BackendError, QueryError
from ontology_tools.store.footprint import is_catalog_label, is_catalog_type
from ontology_tools.store.stored import StoredCatalog, name_of, value_of
from ontology_tools.syntax.analysis import understand
from ontology_tools.syntax.patterns import patterns_in
from ontology_tools.threads import in_background

_UNNAMED_SAMPLED = 20
_MOST_QUERIES_READ = 200
"""Reading more would take longer than the samples that it might spare."""


class Needs(NamedTuple):
    """What a catalog must know of the data."""

    untyped_queries: tuple[str, ...] = ()
    """The queries that may have a parameter to type from it."""
    caches: bool = False
    """Some tool keeps results, which a write makes stale."""

    @classmethod
    def of(cls, stored: StoredCatalog) -> "Needs":
        nodes = [node for twins in stored.tools.values() for node in twins]
        queries = []
        for node in nodes:
            query = str(node.properties.get("cypher_query", ""))
            attached = stored.attachments.get(node.id, ())
            typed = {name_of(far) for key, _, far in attached if key == "parameters" and value_of(far, "type")}
            if needs_inference(query, typed):
                queries.append(query)
        return cls(tuple(queries), any(value_of(node, "cache_ttl") for node in nodes))


class Look(NamedTuple):
    """What one look at the data found."""

    needs: Needs = Needs()
    version: Hashable = None
    sample: Schema = NO_DATA


class DataTypes:
    """Looks on a thread of its own, so that data which is slow or out of reach need not hold up a change of roles."""

    def __init__(self, data: Backend) -> None:
        self._data = data
        self.last = Look()
        self._under_way: Future[Look] | None = None

    def look(self, needs: Needs, version: Hashable, patience: float | None) -> None:
        """Bring `last` up to date. If that takes over `patience` seconds, a later call picks up the result.

        `version` is the data's own, or None if that is not known.
        """
        if self._under_way:
            with suppress(BackendError):  # this look will tell
                self._collect(patience)
        if self._under_way:
            return
        if not any(needs):
            self.last = Look()
        elif (needs, version) != (self.last.needs, self.last.version):
            self._under_way = in_background(lambda: self._look(needs, version))
            self._collect(patience)

    def _collect(self, patience: float | None) -> None:
        looking = self._under_way
        if looking and wait([looking], patience).done:
            self._under_way = None
            self.last = looking.result()

    def _look(self, needs: Needs, version: Hashable) -> Look:
        version = self._data.version() if version is None else version
        if (needs, version) == (self.last.needs, self.last.version):
            return self.last
        return Look(needs, version, sample_for(self._data, needs.untyped_queries))


def sample_for(data: Backend, queries: tuple[str, ...]) -> Schema:
    """Samples what these queries name. A few other names are added, for patterns that have no label."""
    text = "\n".join(queries).replace("``", "`")
    if not text:
        return NO_DATA
    needs_others = len(queries) > _MOST_QUERIES_READ or any(map(_has_unlabelled_pattern, queries))
    spare = _UNNAMED_SAMPLED if needs_others else 0

    def is_wanted(name: str) -> bool:
        nonlocal spare
        if name in text:
            return True
        if not spare or is_catalog_label(name) or is_catalog_type(name):
            return False
        spare -= 1
        return True

    return sample_schema(data, is_wanted)


@lru_cache(maxsize=1024)
def _has_unlabelled_pattern(text: str) -> bool:
    try:
        query = understand(text)
    except QueryError:  # its tool is faulty, and is reported as such
        return False
    patterns = patterns_in(query.clauses if query else [])
    return not all((patterns.labels | patterns.types).values())
