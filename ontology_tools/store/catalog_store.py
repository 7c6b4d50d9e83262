"""CatalogStore: the one way to a registry's graphs, for reading the catalog and for every write."""

from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from typing import Any

from ontology_tools.backends.protocol import Backend, Bounds, Rows
from ontology_tools.backends.values import Node
from ontology_tools.catalog.config import Fault
from ontology_tools.catalog.schema import Schema
from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import Tool
from ontology_tools.data.survey import Survey
from ontology_tools.errors import UnknownToolError, did_you_mean
from ontology_tools.store import migrations, misnamed
from ontology_tools.store.data_types import sample_for
from ontology_tools.store.editing import Edit, editing
from ontology_tools.store.footprint import Footprint
from ontology_tools.store.guard import guarded_write
from ontology_tools.store.noticing import Noticing
from ontology_tools.store.refresh import LiveCatalog
from ontology_tools.store.stored import StoredCatalog
from ontology_tools.store.writing import form_of


def name_taken(name: str) -> Fault:
    return Fault(f"A tool named '{name}' exists already. Choose another name.", "name")


class CatalogStore:
    """`graph` holds the catalog, and `data` is what tools run on. A write through either shows in the next snapshot."""

    def __init__(self, graph: Backend, data: Backend) -> None:
        self.is_apart = graph is not data
        self.live = LiveCatalog(graph, data)
        self.graph = Noticing(graph, lambda was_reached: self.live.note_write(to_catalog=was_reached))
        self._data_alone = Noticing(data, lambda _: self.live.note_write(to_catalog=False))
        self.data = self._data_alone if self.is_apart else self.graph

    @property
    def catalog(self) -> Catalog:
        """The current snapshot, as the owner sees it."""
        return self.live.snapshot().whole()

    def stored(self) -> StoredCatalog:
        """The catalog's nodes and edges, read afresh."""
        return StoredCatalog.read(self.graph)

    def misnamed_tools(self) -> list[tuple[Node, str]]:
        """Tool nodes that are taken for data, each with the property that was probably meant as its query."""
        return misnamed.misnamed_tools(self.graph) if self.graph.traits.runs_cypher else []

    def survey(self) -> Survey:
        """Of the data, without any catalog that lies among it."""
        return Survey(self.data, Footprint(self.data))

    def sample_for(self, queries: tuple[str, ...]) -> Schema:
        return sample_for(self.data, queries)

    def write_data(self, query: str, values: Mapping[str, Any], bounds: Bounds, *, keep: bool = True) -> Rows:
        """Run a write that may not change the catalog. Without `keep`, it is rolled back."""
        return guarded_write(self._data_alone, query, values, bounds, keep=keep)

    def editing(self) -> AbstractContextManager[Edit]:
        return editing(self.graph)

    def add(self, tool: Tool) -> None:
        """Write a tool that comes from no file."""
        with self.editing() as edit:
            if tool.name in edit.stored.tools:
                raise name_taken(tool.name)
            draft = edit.draft(tool.for_class)
            draft.put(form_of(tool), origin=None)
            edit.apply(draft.finish())

    def remove(self, names: Iterable[str]) -> list[str]:
        """All of these tools, faulty ones too, or none. An alias is not enough to delete by."""
        names = list(dict.fromkeys(names))
        known = misnamed.as_meant(self.graph, self.stored(), names).tools
        for name in names:
            if name not in known:
                real = self.catalog.aliases.get(name)
                hint = f" It is an alias of '{real}'." if real else did_you_mean(name, known)
                raise UnknownToolError(f"There is no tool named '{name}'.{hint} Nothing was removed.")
        with self.editing() as edit:
            misnamed.correct(edit, names)
            draft = edit.draft()
            for name in names:
                for node in edit.stored.tools.get(name, ()):
                    draft.remove(node)
            edit.apply(draft.finish())
        return names

    def migrate(self, *, dry_run: bool = False) -> list[str]:
        """The names of the migrations that were pending."""
        pending = migrations.pending(self.stored()) if self.graph.traits.runs_cypher else []
        if pending and not dry_run:
            with self.editing():
                pass  # an edit begins by migrating
        if self.graph.traits.has_schema and not dry_run:
            migrations.create_names(self.graph)
        return [path.stem for path in pending]
