"""Which classes and links a load adds, updates and removes, and the writes that do it."""

from collections.abc import Callable, Iterator

from ontology_tools.backends.values import Edge, Node
from ontology_tools.catalog.ontology import ClassDefinition, LinkDefinition
from ontology_tools.errors import did_you_mean
from ontology_tools.operations.sources import Source
from ontology_tools.store.ontology_nodes import (
    StoredClass,
    class_digest,
    clear_class,
    put_class,
    put_link,
    stored_classes,
    stored_links,
)
from ontology_tools.store.stored import StoredCatalog, digest_when_loaded, name_of, origin_of
from ontology_tools.store.writing import Draft


class OntologyReconciliation:
    """As for tools: what people wrote, and what other files gave, is not overwritten without `replace`."""

    def __init__(
        self, stored: StoredCatalog, files: list[Source], speaks_for: Callable[[str], bool], *, replace: bool
    ) -> None:
        self.conflicts: list[str] = []
        self.to_write: list[tuple[Source, int, ClassDefinition]] = []
        self.definers: dict[str, str] = {}
        """By class: the origin of the file that defines it, once this load is done."""
        self._stored, self._speaks_for, self._replace = stored, speaks_for, replace
        self._to_clear: list[Node] = []
        held = stored_classes(stored)
        for source in files:
            for line, definition in source.document.classes:
                self._place(source, line, definition, held.get(definition.name, []))
        for name in held.keys() - self.definers.keys():
            self._drop_or_keep(name, held[name])

        wanted = {(link, source.origin): None for source in files for _, link in source.document.links}
        present = {edge.id: (link, origin_of(edge)) for edge, link in stored_links(stored)}
        self._links_to_add: list[tuple[LinkDefinition, str]] = [each for each in wanted if each not in present.values()]
        self._links_to_drop: list[Edge] = [
            edge for edge in stored.link_edges if speaks_for(origin_of(edge)) and present.get(edge.id) not in wanted
        ]
        self.conflicts += _unknown_ends(stored, files)

    def counts(self, but: set[str]) -> dict[str, int]:
        """How much changes, besides these classes."""
        written = {definition.name for _, _, definition in self.to_write}
        return {
            "classes updated": len(written - but),
            "classes removed": len({name_of(node) for node in self._to_clear} - written),
            "links added": len(self._links_to_add),
            "links removed": len(self._links_to_drop),
        }

    def draw(self, draft: Draft) -> None:
        for node in self._to_clear:
            clear_class(draft, self._stored, node)
        for source, _, definition in self.to_write:
            put_class(draft, definition, source.origin)
        for edge in self._links_to_drop:
            draft.unlink(edge)
        for link, origin in self._links_to_add:
            put_link(draft, link, origin)

    def _place(self, source: Source, line: int, definition: ClassDefinition, held: list[StoredClass]) -> None:
        def conflict(problem: str) -> None:
            self.conflicts.append(source.fault(line, f"Class '{definition.name}': {problem}"))

        if self.definers.setdefault(definition.name, source.origin) != source.origin:
            return conflict(f"It is defined in {self.definers[definition.name]} too. Keep one.")
        is_as_loaded = [(origin_of(each.node), digest_when_loaded(each.node)) for each in held] == [
            (source.origin, class_digest(definition))
        ]
        if is_as_loaded and not (self._replace and held[0].has_drifted):
            return None
        for each in () if self._replace else held:
            origin = origin_of(each.node) if digest_when_loaded(each.node) else ""
            if not (self._speaks_for(origin) or (origin and source.is_heir_of(origin))):
                conflict(
                    f"It is defined {f'in {origin}' if origin else 'by hand'} already. Pass --replace to take it over."
                )
            elif each.has_drifted:
                conflict("It was edited in the graph, and its file has changed too. Pass --replace to drop that edit.")
        self._to_clear += [each.node for each in held]
        self.to_write.append((source, line, definition))
        return None

    def _drop_or_keep(self, name: str, held: list[StoredClass]) -> None:
        for each in held:
            origin = origin_of(each.node)
            if not (digest_when_loaded(each.node) and self._speaks_for(origin)):
                self.definers[name] = origin
                continue
            if each.has_drifted and not self._replace:
                problem = f"Class '{name}' is gone from {origin}, but was edited in the graph."
                self.conflicts.append(f"{problem} Pass --replace to remove it all the same.")
            self._to_clear.append(each.node)


def _unknown_ends(stored: StoredCatalog, files: list[Source]) -> Iterator[str]:
    known = {name for source in files for label, name in source.document.declared if label == "Class"}
    known |= set(map(name_of, stored.labelled("Class")))
    for source in files:
        for line, link in source.document.links:
            for end in sorted({link.start, link.end} - known):
                yield source.fault(
                    line, f"There is no class '{end}'.{did_you_mean(end, known)} List it under `classes`."
                )
