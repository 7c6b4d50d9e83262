"""The writes that make a graph hold a sheet's rows. MERGE would do, but takes quadratic time without an index."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from ontology_tools.backends.protocol import Changes, Reader, Selection, Transaction
from ontology_tools.backends.values import Edge, Node
from ontology_tools.catalog.coercion import shown
from ontology_tools.data.upserts import BulkWriter, by_value, identity, types_of
from ontology_tools.errors import DefinitionError
from ontology_tools.formats.csv_types import TYPES, Column, Misfit, Typed
from ontology_tools.formats.document import FileFault
from ontology_tools.progress import Progress
from ontology_tools.store.footprint import Footprint
from ontology_tools.syntax.tokens import quote_name


class Link(NamedTuple):
    column: str
    type: str
    label: str
    key: str


class Sheet(NamedTuple):
    """A file's columns, and what each is to become."""

    label: str
    key: str
    """A property."""
    properties: dict[str, str]
    """The column of each."""
    links: list[Link]
    columns: dict[str, Column]
    types: dict[str, str]
    """By column, those that the user gave."""
    lines: list[int]
    notes: list[str]


@dataclass
class ImportReport:
    """How many nodes and edges an import wrote."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    links_added: int = 0
    links_removed: int = 0
    types: dict[str, str] = field(default_factory=dict)
    """Of each property that has a value."""
    notes: list[str] = field(default_factory=list)

    def as_dict(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if key != "notes"}


class Upsert:
    """Raises a FileFault or a DefinitionError if the rows cannot be stored as they are meant."""

    def __init__(self, graph: Reader, sheet: Sheet, prune_links: bool, progress: Progress) -> None:
        self._sheet, self._progress = sheet, progress
        self._changes = Changes()
        self.report = ImportReport(notes=list(sheet.notes))
        progress("Reading the graph", 0, None)
        self._catalog = Footprint(graph)
        self._catalog.read_now()
        self._graph = graph.scan(_selection(sheet))
        self._nodes = dict(self._graph.nodes)
        """As they will be."""
        held = self._holding(sheet.label, sheet.key)
        keys = self._keys(held)
        matches = by_value(held, sheet.key)
        named = set(keys)
        others = [node for node in held if identity(node.properties[sheet.key]) not in named]
        values = {}
        for done, name in enumerate(sheet.properties):
            progress("Reading columns", done, len(sheet.properties))
            values[name] = [key[1] for key in keys] if name == sheet.key else self._values(name, held, others)
        self.report.types = {name: self.report.types[name] for name in values if name in self.report.types}
        self._link(self._place(keys, matches, values), prune_links)

    def apply(self, transaction: Transaction) -> None:
        changes = self._changes
        total = len(changes.update_nodes) + len(changes.create_nodes) + len(changes.create_edges)
        writer = BulkWriter(transaction, lambda done: self._progress("Writing", done, total))
        if changes.delete_edges:
            transaction.apply(Changes(delete_edges=changes.delete_edges))
        writer.update(changes.update_nodes)
        writer.create([*changes.create_nodes, *changes.create_edges])
        if self._catalog.has_changed({label for node in self._nodes.values() for label in node.labels}):
            raise DefinitionError(
                f"Some of these :{self._sheet.label} nodes would become part of the tool catalog. Use another --label, "
                "or keep the tools apart with --catalog. Nothing was written."
            )

    def _holding(self, label: str, key: str) -> list[Node]:
        return [node for node in self._nodes.values() if label in node.labels and key in node.properties]

    def _keys(self, held: list[Node]) -> list[tuple[str, Any]]:
        """Read as the type of the keys in the graph, or `8` would not find the node that `007, 8` once made."""
        sheet = self._sheet
        column = sheet.columns[sheet.properties[sheet.key]]
        kinds, given = types_of(held, sheet.key), sheet.types.get(column.name)
        kind = given or next(iter(kinds), None)
        remedy = (
            f"The :{sheet.label} nodes have keys of the type {' and '.join(sorted(kinds))}, and a key has one type. "
            f'To make it text, run: query "MATCH (n:{quote_name(sheet.label)}) '
            f'SET n.{quote_name(sheet.key)} = toString(n.{quote_name(sheet.key)})"'
        )
        if kinds and (kinds != {kind} or kind not in TYPES):
            raise DefinitionError(f"{remedy}.")
        try:
            typed = column.read_as(kind, loose=bool(given)) if kind else column.inferred(is_key=True)
        except Misfit as misfit:
            raise FileFault(misfit.line, f"{misfit.problem} {f'{remedy}.' if kinds else ''}".strip()) from None
        if None in typed.values:
            problem = f"This row has no '{column.name}', which is the key. Fill it in, or delete the row."
            raise FileFault(sheet.lines[typed.values.index(None)], problem)
        self.report.types[sheet.key] = typed.type
        return [(typed.type, value) for value in typed.values]

    def _values(self, name: str, held: list[Node], others: list[Node]) -> list[Any]:
        """A property keeps its type in the graph, unless the file gives every node that holds it a new value."""
        column = self._sheet.columns[self._sheet.properties[name]]
        kinds = types_of(held, name)
        if given := self._sheet.types.get(column.name):
            typed = column.read_as(given)
        elif len(kinds) == 1 and (kind := min(kinds)) in TYPES:
            try:
                typed = column.read_as(kind, loose=False)
            except Misfit as misfit:
                typed = column.inferred()
                if types_of(others, name):
                    remedy = f"Mend the cell, or pass --type {column.name}={typed.type} to have both types."
                    problem = f"{misfit.problem} That is its type on other :{self._sheet.label} nodes. {remedy}"
                    raise FileFault(misfit.line, problem) from None
        else:
            typed = column.inferred()
        if any(value is not None for value in typed.values):
            self.report.types[name] = typed.type
        return self._noted(typed)

    def _noted(self, typed: Typed) -> list[Any]:
        self.report.notes += [typed.note] if typed.note else []
        return typed.values

    def _place(self, keys: list[Any], matches: dict[Any, list[Node]], values: dict[str, list[Any]]) -> list[str]:
        """The node of each row. Rows with one key are one node, so that each can add a link."""
        sheet, first_rows, ids = self._sheet, dict[Any, int](), list[str]()
        for row, (key, cells) in enumerate(zip(keys, zip(*values.values(), strict=True), strict=True)):
            properties, first = dict(zip(values, cells, strict=True)), first_rows.setdefault(key, row)
            if first != row:
                if name := next((name for name in values if values[name][first] != properties[name]), None):
                    problem = f"Line {sheet.lines[first]} has the same key, but differs in '{sheet.properties[name]}'"
                    raise FileFault(sheet.lines[row], f"{problem}. Keep one row, or choose a --key that is unique.")
                ids.append(ids[first])
            elif key in matches:
                ids.append(self._update(self._only(matches[key], row, sheet.properties[sheet.key]), properties))
            else:
                node = Node(f"row {row}", (sheet.label,), _present(properties))
                self._changes.create_nodes.append(node)
                self._nodes[node.id] = node
                self.report.added += 1
                ids.append(node.id)
        return ids

    def _update(self, node: Node, properties: dict[str, Any]) -> str:
        held = node.properties
        if changed := {name: new for name, new in properties.items() if identity(held.get(name)) != identity(new)}:
            self._changes.update_nodes[node.id] = changed
            self._nodes[node.id] = Node(node.id, node.labels, _present(held | changed))
            self.report.updated += 1
        else:
            self.report.unchanged += 1
        return node.id

    def _only(self, nodes: list[Node], row: int, column: str) -> Node:
        if len(nodes) > 1:
            problem = f"names {len(nodes)} nodes. Delete all but one, or choose a key that is unique."
        elif self._catalog.holds(nodes[0].id):
            problem = "names a node of the tool catalog. Use another label, or keep the tools apart with --catalog."
        else:
            return nodes[0]
        cell = self._sheet.columns[column].cells[row]
        raise FileFault(self._sheet.lines[row], f"{shown(cell)} in column '{column}' {problem}")

    def _link(self, ids: list[str], prune: bool) -> None:
        wanted = {
            (ids[row], link.type, target): None for link in self._sheet.links for row, target in self._targets(link)
        }
        present = {(edge.start, edge.type, edge.end) for edge in self._graph.edges.values()}
        new = [Edge("", name, start, end, {}) for start, name, end in wanted if (start, name, end) not in present]
        self._changes.create_edges, self.report.links_added = new, len(new)
        rows = set(ids)
        stale = [
            edge
            for edge in self._graph.edges.values()
            if edge.start in rows
            and (edge.start, edge.type, edge.end) not in wanted
            and not self._catalog.holds(edge.end)
        ]
        if prune:
            self._changes.delete_edges, self.report.links_removed = [edge.id for edge in stale], len(stale)
        elif stale:
            names = ", ".join(sorted({edge.type for edge in stale}))
            self.report.notes.append(
                f"These nodes have {names} edges that the file does not give ({len(stale):,}). "
                "They were kept; --prune-links removes them."
            )

    def _targets(self, link: Link) -> Iterator[tuple[int, str]]:
        column, candidates = self._sheet.columns[link.column], self._holding(link.label, link.key)
        kinds, targets = types_of(candidates, link.key), by_value(candidates, link.key)
        far = f":{link.label} node with that '{link.key}'"
        remedy = "Import those nodes first, or mend or empty the cell."
        if not candidates:
            remedy = f"No :{link.label} node has a '{link.key}' at all. Check the --link, or import those nodes first."
        if len(kinds) > 1 or not kinds <= set(TYPES):
            problem = f"is of the type {' and '.join(sorted(kinds))}. A link needs a key with one simple type."
            raise DefinitionError(f"The '{link.key}' of :{link.label} nodes {problem}")
        try:
            values = self._noted(column.read_as(min(kinds, default="string"), loose=link.column in self._sheet.types))
        except Misfit as misfit:
            raise FileFault(misfit.line, f"{misfit.problem} So there is no {far}. {remedy}") from None
        lost = [row for row, value in enumerate(values) if value is not None and identity(value) not in targets]
        if lost:
            more = f" Rows like it: {len(lost):,}." if len(lost) > 1 else ""
            problem = f"{shown(column.cells[lost[0]])} in column '{link.column}' links to nothing: there is no {far}."
            raise FileFault(self._sheet.lines[lost[0]], f"{problem}{more} {remedy}")
        for row, value in enumerate(values):
            if value is not None:
                yield row, self._only(targets[identity(value)], row, link.column).id


def _selection(sheet: Sheet) -> Selection:
    marked: dict[str, tuple[str, ...]] = {}
    for label, key in [(sheet.label, sheet.key), *((link.label, link.key) for link in sheet.links)]:
        marked[label] = (*marked.get(label, ()), key)
    return Selection(marked, tuple((sheet.label, link.type, link.label) for link in sheet.links))


def _present(properties: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in properties.items() if value is not None}
