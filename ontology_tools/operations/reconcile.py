"""Which tools a load adds, updates and removes, and the writes that do it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ontology_tools.backends.protocol import Changes
from ontology_tools.backends.values import Node
from ontology_tools.catalog.links import HIERARCHIES
from ontology_tools.catalog.tool import Tool
from ontology_tools.catalog.widening import Widening
from ontology_tools.operations.reconcile_ontology import OntologyReconciliation
from ontology_tools.operations.sources import Source, Sources, refuse
from ontology_tools.store.drift import file_of, from_file, roles_added
from ontology_tools.store.stored import StoredCatalog, digest_when_loaded, name_of, origin_of
from ontology_tools.store.writing import Draft, Form, form_of, has_drifted

if TYPE_CHECKING:
    from ontology_tools.operations.diff import FieldChange


@dataclass
class LoadReport:
    """The names of the tools, by what became of them."""

    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    scripts: list[str] = field(default_factory=list)
    """The origins of the scripts that ran."""
    notes: list[str] = field(default_factory=list)
    ontology: dict[str, int] = field(default_factory=dict)
    """How many classes and links were written and removed."""
    widened: list[Widening] = field(default_factory=list)
    fields: "dict[str, list[FieldChange]]" = field(default_factory=dict)
    """By name: what changes in each tool, class, link or role."""

    def as_dict(self) -> dict[str, list[str]]:
        return {key: getattr(self, key) for key in ("added", "updated", "removed", "unchanged")}


@dataclass(frozen=True)
class Wanted:
    source: Source
    line: int
    tool: Tool

    @cached_property
    def form(self) -> Form:
        return form_of(self.tool)

    def fault(self, problem: str) -> str:
        return self.source.fault(self.line, f"Tool '{self.tool.name}': {problem}")


class Reconciliation:
    """Raises a DefinitionError if the load would overwrite what is not its own."""

    def __init__(self, stored: StoredCatalog, sources: Sources, *, prune: bool, replace: bool) -> None:
        self.report = LoadReport()
        self.wanted = wanted = [
            Wanted(each, line, tool) for each in sources.files for line, tool in each.document.tools
        ]
        self.to_write: list[tuple[Wanted, Node | None]] = []
        self._stored, self._sources, self._prune, self._replace = stored, sources, prune, replace
        self._given = {source.origin for source in sources.files}
        self._locations = {source.location for source in sources.files}
        self._blank = {source.origin: source.path for source in sources.files if source.document.blank}
        self._to_remove: list[Node] = []
        self._moves: dict[str, str] = {}
        self._conflicts: list[str] = []
        names = {each.tool.name for each in wanted}
        self._unwanted = {name: nodes for name, nodes in stored.tools.items() if name not in names}
        self._orphans = {
            node.id: node
            for nodes in self._unwanted.values()
            for node in nodes
            if origin_of(node) in self._given or self._was_in_a_folder(origin_of(node))
        }
        self._edited_names = {digest_when_loaded(node): node for node in self._orphans.values()}
        for each in wanted:
            self._place(each)
        for node in self._orphans.values():
            if self._speaks_for(origin_of(node)):
                self._drop(node)
        self.ontology = OntologyReconciliation(stored, sources.files, self._speaks_for, replace=replace)
        declared = {name for source in sources.files for label, name in source.document.declared if label == "Class"}
        added = declared.difference(map(name_of, stored.labelled("Class")))
        counts = {"classes added": len(added)} | self.ontology.counts(but=added)
        self.report.ontology = {what: count for what, count in counts.items() if count}
        refuse([*self._conflicts, *self.ontology.conflicts, *self._emptied_ontologies()])
        for outcome in self.report.as_dict().values():
            outcome.sort()

    def changes(self, draft: Draft) -> Changes:
        for wanted, onto in self.to_write:
            draft.put(wanted.form, wanted.source.origin, onto)
            draft.set_properties(draft.node("Tool", wanted.tool.name), from_file(wanted.source.location))
            for granted in roles_added(self._stored, onto) if onto and self._replace else ():
                draft.unlink(granted.edge)
        for node in self._to_remove:
            draft.remove(node)
        for key, origin in self._moves.items():
            draft.move(key, origin)
        self._declare(draft)
        self.ontology.draw(draft)
        return draft.finish()

    def _speaks_for(self, origin: str) -> bool:
        return origin in self._given or (self._prune and self._was_in_a_folder(origin))

    def _was_in_a_folder(self, origin: str) -> bool:
        return origin.startswith(self._sources.folders) and origin not in self._sources.skipped

    def _place(self, wanted: Wanted) -> None:
        name, source = wanted.tool.name, wanted.source
        holders = sorted(self._stored.tools.get(name, ()), key=lambda node: not _is_from(node, source))
        node = holders[0] if holders else self._predecessor(wanted)
        if node is None:
            self.report.added.append(name)
            self.to_write.append((wanted, None))
            return
        file_changed = digest_when_loaded(node) != wanted.form.digest or not _is_from(node, source)
        granted = [
            name_of(each.far) for each in roles_added(self._stored, node) if name_of(each.far) not in wanted.tool.roles
        ]
        if granted and not self._replace:
            problem = f"The graph also gives it to {', '.join(granted)}, by a hand edit that stays."
            self.report.notes.append(wanted.fault(f"{problem} Add that to its `roles`, or undo it with --replace."))
        if not (file_changed or (self._replace and (holders[1:] or granted or has_drifted(self._stored, node)))):
            if origin_of(node) == source.origin:
                self.report.unchanged.append(name)
            else:
                self.report.updated.append(name)
                self._moves[node.id] = source.origin
            return
        if not self._replace:
            if stranger := next((each for each in holders if not _is_from(each, source)), None):
                holder = f"a tool from {origin_of(stranger)}" if origin_of(stranger) else "a hand-written tool"
                self._conflicts.append(wanted.fault(f"The name is held by {holder}. Rename it, or pass --replace."))
            elif has_drifted(self._stored, node):
                problem = "It was edited in the graph, and its file has changed too. Pass --replace to drop that edit"
                self._conflicts.append(wanted.fault(f"{problem}; `show {name_of(node)}` prints it."))
        self.report.updated.append(name)
        self.to_write.append((wanted, node))
        self._to_remove += holders[1:]

    def _predecessor(self, wanted: Wanted) -> Node | None:
        """The node of a tool that was renamed: in its file, through `aliases`, or by hand in the graph."""
        source = wanted.source
        former = [node for alias in wanted.tool.aliases for node in self._unwanted.get(alias, ())]
        if self._edited_names and wanted.form.digest in self._edited_names:
            former.insert(0, self._edited_names[wanted.form.digest])
        for node in former:
            if _is_from(node, source) and (node.id in self._orphans or source.has_lost(origin_of(node))):
                self._orphans.pop(node.id, None)
                if self._unwanted.pop(name_of(node), None):
                    return node
        return None

    def _drop(self, node: Node) -> None:
        if not self._prune and origin_of(node) in self._blank:
            self._conflicts.append(
                f"{self._blank[origin_of(node)]} is empty, as a failed save would leave it, but held the tool "
                f"'{name_of(node)}'. Restore it, or load its folder with --prune to remove the tool."
            )
        if not (self._replace or self._sources.library) and self._is_from_a_namesake(node):
            self._conflicts.append(
                f"Tool '{name_of(node)}' would be removed, but it came from {file_of(node)}, which is still there. "
                "Folders of one name are one library. To keep both, give this one its own --library. To put it in "
                "the other's place, pass --replace."
            )
        if not self._replace and has_drifted(self._stored, node):
            self._conflicts.append(
                f"Tool '{name_of(node)}' is gone from {origin_of(node)}, but was edited in the graph. "
                "Pass --replace to remove it all the same."
            )
        self.report.removed.append(name_of(node))
        self._to_remove.append(node)

    def _is_from_a_namesake(self, node: Node) -> bool:
        """A folder that has moved, or a checkout on another machine, is the same library."""
        return file_of(node) not in self._locations and Path(file_of(node)).is_file()

    def _emptied_ontologies(self) -> Iterator[str]:
        for node in () if self._prune else self._stored.labelled("Class"):
            if digest_when_loaded(node) and origin_of(node) in self._blank:
                yield (
                    f"{self._blank[origin_of(node)]} is empty, as a failed save would leave it, but held the class "
                    f"'{name_of(node)}'. Restore it, or load its folder with --prune to remove the class."
                )

    def _describe(self, draft: Draft, name: str, description: str, origin: str) -> None:
        """The file that defines a class has the last word on it."""
        key = draft.node("Class", name)
        held = self._stored.members.get(key)
        is_changed = description != (held.properties.get("description", "") if held else "")
        if is_changed and (description or (held and origin_of(held) == origin)):
            draft.set_properties(key, {"description": description or None})

    def _declare(self, draft: Draft) -> None:
        """Make the classes and roles that these files once declared match what they declare now."""
        declared: set[str] = set()
        parents: dict[tuple[str, str, str, str], None] = {}
        for source in self._sources.files:
            for (label, name), declaration in source.document.declared.items():
                definer = self.ontology.definers.get(name) if label == "Class" else None
                if definer is None:
                    draft.declare(label, name, declaration.description, source.origin)
                elif definer == source.origin:
                    self._describe(draft, name, declaration.description, definer)
                declared.add(draft.node(label, name))
                parents |= dict.fromkeys((label, name, parent, source.origin) for parent in declaration.parents)
        present = set()
        for kind, child, parent, edge in self._stored.parentage():
            if self._speaks_for(origin_of(edge)):
                key = (kind, child, parent, origin_of(edge))
                present.add(key)
                if key not in parents:
                    draft.unlink(edge)
        for key in parents:
            if key not in present:
                draft.add_parent(*key)
        for label in HIERARCHIES:
            for node in self._stored.labelled(label):
                if self._speaks_for(origin_of(node)) and node.id not in declared:
                    draft.disown(node)


def _is_from(node: Node, source: Source) -> bool:
    """Whether the node belongs to the same library as the file."""
    origin = origin_of(node)
    return origin.partition("/")[0] == source.origin.partition("/")[0] or origin in source.names_when_loaded_alone()
