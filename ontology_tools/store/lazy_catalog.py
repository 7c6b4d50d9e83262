"""A catalog whose tools are built when they are first needed."""

import threading

from ontology_tools.backends.protocol import Backend
from ontology_tools.catalog.links import TOOL_LINKS
from ontology_tools.catalog.schema import Schema
from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import Tool
from ontology_tools.collector import collector_paused
from ontology_tools.store import vocabulary as v
from ontology_tools.store.assembly import assemble
from ontology_tools.store.reading import read_tools
from ontology_tools.store.stored import StoredCatalog, name_of, value_of


class LazyCatalog:
    """A process that opens 10,000 tools to call one need not build the other 9,999."""

    def __init__(self, stored: StoredCatalog, sample: Schema, data: Backend) -> None:
        self._source: StoredCatalog | Catalog = stored
        self._sample, self._data = sample, data
        self._parts: dict[str, Catalog] = {}
        self._lock = threading.Lock()

    def whole(self) -> Catalog:
        with self._lock:
            if isinstance(self._source, StoredCatalog):
                with collector_paused():
                    self._source = assemble(self._source, self._sample, self._data)
            return self._source

    def part_with(self, name: str) -> Catalog:
        """A catalog that says of this tool just what the whole one would. It may lack the other tools."""
        stored = self._source
        if isinstance(stored, Catalog):
            return stored
        # Whoever asks for a second tool is likely to ask for many.
        if not self._parts and name in stored.tools:
            self._parts[name] = assemble(stored, self._sample, self._data, only=_bearing_on(stored, name))
        return self._parts.get(name) or self.whole()


def _bearing_on(stored: StoredCatalog, name: str) -> set[str]:
    """The tool, those that it names, and all that could rename or supersede one."""
    names = {name}
    for tool in read_tools(stored, only={name}):
        names.update(each for key in TOOL_LINKS if isinstance(tool, Tool) for each in getattr(tool, key))
    for other, nodes in stored.tools.items():
        if any(value_of(node, "aliases") or value_of(node, "supersedes") for node in nodes):
            names.add(other)
    superseding = (edge.start for edge in stored.scanned.edges.values() if edge.type == v.TYPE_OF_KEY["supersedes"])
    return names | {name_of(stored.scanned.nodes[key]) for key in superseding}
