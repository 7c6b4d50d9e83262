"""One reading of the graph, whose tools are built when they are first needed."""

import threading

from ontology_tools.backends.schema import Schema
from ontology_tools.catalog.assembly import assemble
from ontology_tools.catalog.inference import needs_inference
from ontology_tools.catalog.reading import read_tools
from ontology_tools.catalog.snapshot import TOOL_LINKS, Catalog
from ontology_tools.catalog.stored import StoredCatalog, name_of, value_of
from ontology_tools.catalog.tool import Tool
from ontology_tools.collector import collector_paused


class Edition:
    """A process that opens 10,000 tools to call one need not build the other 9,999."""

    def __init__(self, stored: StoredCatalog, sample: Schema) -> None:
        self._source: StoredCatalog | Catalog = stored
        self._sample = sample
        self._first: tuple[str, Catalog] | None = None
        self._lock = threading.Lock()

    def whole(self) -> Catalog:
        with self._lock:
            if isinstance(self._source, StoredCatalog):
                with collector_paused():
                    self._source = assemble(self._source, self._sample)
            return self._source

    def enough_for(self, name: str) -> Catalog:
        """A catalog that says of this tool just what the whole one would. Only the first name is served by a part."""
        stored = self._source
        if isinstance(stored, Catalog):
            return stored
        if self._first is None and name in stored.tools:
            self._first = name, assemble(stored, self._sample, only=_bearing_on(stored, name))
        return self._first[1] if self._first and self._first[0] == name else self.whole()


def _bearing_on(stored: StoredCatalog, name: str) -> set[str]:
    """The tool, those that it names, and all that could rename or supersede one."""
    names = {name}
    for tool in read_tools(stored, only={name}):
        names.update(each for key in TOOL_LINKS if isinstance(tool, Tool) for each in getattr(tool, key))
    for other, nodes in stored.tools.items():
        if any(value_of(node, "aliases") or value_of(node, "supersedes") for node in nodes):
            names.add(other)
    superseding = (edge.start for edge in stored.scanned.edges.values() if edge.type == "SUPERSEDES")
    return names | {name_of(stored.scanned.nodes[key]) for key in superseding}


def untyped_queries(stored: StoredCatalog) -> str:
    """The text of the queries that may have a parameter to type from the data."""
    queries = []
    for node in (node for nodes in stored.tools.values() for node in nodes):
        query = str(node.properties.get("cypher_query", ""))
        attached = stored.attachments.get(node.id, ())
        typed = {name_of(far) for key, _, far in attached if key == "parameters" and value_of(far, "type")}
        if needs_inference(query, typed):
            queries.append(query)
    return "\n".join(queries)
