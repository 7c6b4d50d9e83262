"""Hand-written queries that cannot run. `load` and the editor ask the engine first, but a bare CREATE does not."""

from functools import lru_cache

from ontology_tools.backends.protocol import Backend
from ontology_tools.catalog.snapshot import Finding
from ontology_tools.catalog.tool import Tool
from ontology_tools.errors import BackendError, QueryError, QueryTimeoutError
from ontology_tools.store.stored import StoredCatalog
from ontology_tools.store.writing import has_drifted
from ontology_tools.syntax.analysis import understand


def vetted(data: Backend, stored: StoredCatalog, read: Tool | Finding) -> Tool | Finding:
    """An error in place of a tool whose query neither we nor the engine can read.

    Our parser only picks the suspects, so that a sound catalog costs no query. The engine has the last word, as it
    may know syntax that we do not.
    """
    if isinstance(read, Finding) or read.cypher_query is None:
        return read
    is_as_loaded = read.origin and not any(has_drifted(stored, node) for node in stored.tools[read.name])
    if is_as_loaded or _is_understood(read.cypher_query):
        return read
    try:
        data.check(read.cypher_query, {})
    except (BackendError, QueryTimeoutError):
        return read  # we could not tell, so we claim nothing
    except QueryError as error:
        return Finding(read.name, "error", str(error))
    return read


@lru_cache(maxsize=16_384)
def _is_understood(query: str) -> bool:
    try:
        return understand(query) is not None
    except QueryError:
        return False
