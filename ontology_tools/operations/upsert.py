"""The writes that make a graph hold a sheet's rows. MERGE would do, but takes quadratic time without an index."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from ontology_tools.backends.protocol import Changes, Reader, Selection, Transaction
from ontology_tools.backends.schema import type_name
from ontology_tools.backends.values import Edge, Node
from ontology_tools.catalog import vocabulary as v
from ontology_tools.catalog.coercion import shown
from ontology_tools.catalog.stored import StoredCatalog
from ontology_tools.errors import DefinitionError
from ontology_tools.formats.csv_types import TYPES, Column, Misfit, Typed
from ontology_tools.formats.document import FileFault
from ontology_tools.progress import Progress
from ontology_tools.syntax.tokens import quote_name

_BATCH = 10_000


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
        self._catalog = StoredCatalog.read(graph)
        self._graph = graph.scan(_selection(sheet))
        self._nodes = dict(self._graph.nodes)
        """As they will be."""
        held = self._holding(sheet.label, sheet.key)
        keys = self._keys(held)
        matches = _by_value(held, sheet.key)
        named = set(keys)
        others = [node for node in held if _identity(node.properties[sheet.key]) not in named]
        values = {}
        for done, name in enumerate(sheet.properties):
            progress("Reading columns", done, len(sheet.properties))
            values[name] = [key[1] for key in keys] if name == sheet.key else self._values(name, held, others)
        self.report.types = {name: self.report.types[name] for name in values if name in self.report.types}
        self._link(self._place(keys, matches, values), prune_links)

    def apply(self, transaction: Transaction) -> None:
        changes, real = self._changes, dict[str, str]()
        updates = list(changes.update_nodes.items())
        total, done = len(updates) + len(changes.create_nodes) + len(changes.create_edges), 0

        def in_batches(items: list[Any]) -> Iterator[list[Any]]:
            nonlocal done
            for first in range(0, len(items), _BATCH):
                self._progress("Writing", done, total)
                yield (batch := items[first : first + _BATCH])
                done += len(batch)

        if changes.delete_edges:
            transaction.apply(Changes(delete_edges=changes.delete_edges))
        for batch in in_batches(updates):
            transaction.apply(Changes(update_nodes=dict(batch)))
        for batch in in_batches(changes.create_nodes):
            real |= transaction.apply(Changes(create_nodes=batch))
        for batch in in_batches(changes.create_edges):
            for edge in batch:
                edge.start, edge.end = real.get(edge.start, edge.start), real.get(edge.end, edge.end)
            transaction.apply(Changes(create_edges=batch))
        self._refuse_change_to_catalog(transaction)

    def _refuse_change_to_catalog(self, graph: Reader) -> None:
        """No catalog node was written to. But a node can join it, as a `Tool` does that gains a query."""
        labels = {label for node in self._nodes.values() for label in node.labels}
        if labels & v.LABELS and StoredCatalog.read(graph).content() != self._catalog.content():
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
        kinds, given = _kinds(held, sheet.key), sheet.types.get(column.name)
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
        kinds = _kinds(held, name)
        if given := self._sheet.types.get(column.name):
            typed = column.read_as(given)
        elif len(kinds) == 1 and (kind := min(kinds)) in TYPES:
            try:
                typed = column.read_as(kind, loose=False)
            except Misfit as misfit:
                typed = column.inferred()
                if _kinds(others, name):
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
        if changed := {name: new for name, new in properties.items() if _identity(held.get(name)) != _identity(new)}:
            self._changes.update_nodes[node.id] = changed
            self._nodes[node.id] = Node(node.id, node.labels, _present(held | changed))
            self.report.updated += 1
        else:
            self.report.unchanged += 1
        return node.id

    def _only(self, nodes: list[Node], row: int, column: str) -> Node:
        if len(nodes) > 1:
            problem = f"names {len(nodes)} nodes. Delete all but one, or choose a key that is unique."
        elif nodes[0].id in self._catalog.members:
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
            and edge.end not in self._catalog.members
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
        kinds, by_value = _kinds(candidates, link.key), _by_value(candidates, link.key)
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
        lost = [row for row, value in enumerate(values) if value is not None and _identity(value) not in by_value]
        if lost:
            more = f" Rows like it: {len(lost):,}." if len(lost) > 1 else ""
            problem = f"{shown(column.cells[lost[0]])} in column '{link.column}' links to nothing: there is no {far}."
            raise FileFault(self._sheet.lines[lost[0]], f"{problem}{more} {remedy}")
        for row, value in enumerate(values):
            if value is not None:
                yield row, self._only(by_value[_identity(value)], row, link.column).id


def _selection(sheet: Sheet) -> Selection:
    marked: dict[str, tuple[str, ...]] = {}
    for label, key in [(sheet.label, sheet.key), *((link.label, link.key) for link in sheet.links)]:
        marked[label] = (*marked.get(label, ()), key)
    return Selection(marked, tuple((sheet.label, link.type, link.label) for link in sheet.links))


def _identity(value: Any) -> tuple[str, Any]:
    """Python takes 1, 1.0 and True for equal."""
    return type_name(value), value


def _by_value(nodes: Iterable[Node], key: str) -> dict[Any, list[Node]]:
    found = defaultdict(list)
    for node in nodes:
        if not isinstance(value := node.properties[key], list):
            found[_identity(value)].append(node)
    return found


def _kinds(nodes: Iterable[Node], name: str) -> set[str]:
    return {type_name(node.properties[name]) for node in nodes if name in node.properties}


def _present(properties: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in properties.items() if value is not None}
