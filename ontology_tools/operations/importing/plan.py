"""The writes that make a graph hold some sheets' rows."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ontology_tools.backends.protocol import Changes, Reader, Selection
from ontology_tools.backends.values import Edge, Node
from ontology_tools.data.moving import count_of
from ontology_tools.data.upserts import Identity, Properties, changed_properties, present
from ontology_tools.errors import DefinitionError
from ontology_tools.formats.csv_sheet import Reference, Sheet
from ontology_tools.formats.document import FileFault
from ontology_tools.operations.importing.matching import Matching, Part
from ontology_tools.operations.importing.references import References, Target, spellings_of, targets_of
from ontology_tools.operations.importing.report import Faults, ImportReport
from ontology_tools.progress import Progress
from ontology_tools.store.footprint import Footprint
from ontology_tools.syntax.tokens import quote_name

_EDGES_WORTH_DOUBTING = 100


class ImportPlan:
    """Raises a DefinitionError if the rows cannot be stored as they are meant."""

    def __init__(self, graph: Reader, sheets: list[Sheet], *, sync: bool, force: bool, progress: Progress) -> None:
        self.changes, self.report = Changes(), ImportReport()
        self.relabelled: list[tuple[Sheet, Node, set[str]]] = []
        """Nodes whose labels are to change: each as it will be, with the labels that it is to lose."""
        self.catalog = Footprint(graph)
        self._sheets, self._sync, self._force, self._progress = sheets, sync, force, progress
        self._faults = Faults()
        self._named: set[str] = set()
        """The ids of the nodes and edges that some row gives."""
        self._row_nodes: dict[int, list[str]] = {}
        """By the `id` of a sheet."""
        self._stale_nodes: list[Node] = []

        progress("Reading the graph", 0, None)
        self.catalog.read_now()
        self._held = graph.scan(self._selection())
        self.nodes = dict(self._held.nodes)
        """As they will be."""
        self._references = References(self.nodes, self.catalog, self.report)
        for sheet in sheets:
            for note in sheet.notes:
                self.report.note(sheet.entry, note)
        self._plan_nodes(graph)
        self._plan_edges()

    def _targets(self, sheet: Sheet, reference: Reference) -> list[Target]:
        with self._faults.of(sheet.entry):
            return targets_of(reference, self._sheets)
        return []

    def _selection(self) -> Selection:
        marked: dict[str, dict[str, None]] = defaultdict(dict)
        links: dict[tuple[str, str, str], None] = {}
        for sheet in self._sheets:
            own = [(sheet.name, sheet.key)]
            joins = [(own, name, self._targets(sheet, to)) for name, to in sheet.links]
            if sheet.ends:
                joins = [(self._targets(sheet, sheet.ends[0]), sheet.name, self._targets(sheet, sheet.ends[1]))]
            else:
                marked[sheet.name][sheet.key[0]] = None
            for starts, name, ends in joins:
                links |= dict.fromkeys((start, name, end) for start, _ in starts for end, _ in ends)
                for label, key in (*starts, *ends):
                    marked[label] |= dict.fromkeys(spellings_of(key[0]))
        self._faults.refuse()
        return Selection({label: tuple(names) for label, names in marked.items()}, tuple(links))

    def _plan_nodes(self, graph: Reader) -> None:
        by_label: dict[str, list[Sheet]] = defaultdict(list)
        for sheet in self._sheets:
            if not sheet.ends:
                by_label[sheet.name].append(sheet)
        held = {label: self._all_nodes(graph, label) for label in by_label}
        for done, (label, sheets) in enumerate(by_label.items()):
            self._progress("Comparing nodes", done, len(by_label))
            if other := next((sheet for sheet in sheets if sheet.key != sheets[0].key), None):
                problem = f"Another file gives :{label} the key {', '.join(sheets[0].key)}. Give all its files one key."
                self._faults.add(other.entry, DefinitionError(problem))
                continue
            parts = [Part(sheet, [()] * len(sheet.lines)) for sheet in sheets]
            matching = Matching(parts, held[label], self.report, self._faults, afresh=self._sync)
            if matching.is_sound:
                self.report.types_by_owner[label] = matching.types
                self._place_nodes(sheets, matching)
        self._faults.refuse()  # links to these nodes would only repeat the fault
        for label, nodes in held.items():
            self._find_stale_nodes(label, nodes)

    def _all_nodes(self, graph: Reader, label: str) -> list[Node]:
        """The scan has missed any that lack the key."""
        nodes = [node for node in self._held.nodes.values() if label in node.labels]
        pattern = f"(n:{quote_name(label)})"
        if "`" in label or count_of(graph, pattern) == len(nodes):  # not every engine can spell a backtick
            return nodes
        return [row["n"] for row in graph.run(f"MATCH {pattern} RETURN n").rows]

    def _place_nodes(self, sheets: list[Sheet], matching: Matching[Node]) -> None:
        labels: dict[Identity | None, dict[str, None]] = defaultdict(dict)
        for sheet, identities in zip(sheets, matching.identities, strict=True):
            for identity, names in zip(identities, sheet.labels or (), strict=False):
                labels[identity] |= dict.fromkeys(filter(None, [sheet.name, *names]))
        unlinked = self._former_properties(sheets, matching)
        ids: dict[Identity | None, str] = {}
        for sheet, identities in zip(sheets, matching.identities, strict=True):
            with self._faults.of(sheet.entry):
                for row, identity in enumerate(identities):
                    if identity in ids or identity not in matching.wanted:
                        continue
                    properties, own_labels = matching.wanted[identity], tuple(labels.get(identity, ()))
                    if identity in matching.found:
                        columns = [sheet.properties[name] for name in sheet.key]
                        node = self._references.only(matching.found[identity], sheet, columns, row)
                        ids[identity] = self._update_node(sheet, node, unlinked | properties, own_labels)
                    else:
                        ids[identity] = self._add_node(own_labels or (sheet.name,), properties)
                self._row_nodes[id(sheet)] = [ids.get(identity, "") for identity in identities]

    def _former_properties(self, sheets: list[Sheet], matching: Matching[Node]) -> Properties:
        """Columns that are now links, and that an earlier import stored: under `sync`, they are to be removed."""
        stored = {name for sheet in sheets for name in sheet.properties}
        former: Properties = {}
        for sheet in sheets:
            columns = {column for _, to in sheet.links for column in to.columns}
            for name in sorted({sheet.entry.rename.get(each, spellings_of(each)[-1]) for each in columns} - stored):
                if any(name in node.properties for nodes in matching.found.values() for node in nodes):
                    former[name] = None
                    if not self._sync:
                        note = f"'{name}' is now a link, but the old property of that name stays. --sync removes it."
                        self.report.note(sheet.entry, note)
        return former if self._sync else {}

    def _add_node(self, labels: tuple[str, ...], properties: Properties) -> str:
        node = Node(f"new {len(self.changes.create_nodes)}", labels, present(properties))
        self.changes.create_nodes.append(node)
        self.nodes[node.id] = node
        self.report.added += 1
        return node.id

    def _update_node(self, sheet: Sheet, node: Node, properties: Properties, labels: tuple[str, ...]) -> str:
        """`labels` is empty unless the file has a column of them."""
        node = self.nodes.get(node.id, node)  # a node with two labels may be in two files
        changed = changed_properties(node.properties, properties)
        lost = set(node.labels).difference(labels) if labels and self._sync else set()
        all_labels = tuple(label for label in dict.fromkeys((*node.labels, *labels)) if label not in lost)
        self.nodes[node.id] = Node(node.id, all_labels, present(node.properties | changed))
        self._named.add(node.id)
        if changed:
            self.changes.update_nodes.setdefault(node.id, {}).update(changed)
        if all_labels != node.labels:
            self.relabelled.append((sheet, self.nodes[node.id], lost))
        if changed or all_labels != node.labels:
            self.report.updated += 1
        else:
            self.report.unchanged += 1
        return node.id

    def _find_stale_nodes(self, label: str, nodes: list[Node]) -> None:
        data = [node for node in nodes if not self.catalog.holds(node.id)]
        stale = [node for node in data if node.id not in self._named]
        if tied := [node for node in stale if self.catalog.touches(node.id)]:
            note = (
                f":{label} nodes that the files lack, but that stay as an edge of a tool leads to them: {len(tied):,}."
            )
            self.report.notes.append(note)
            stale = [node for node in stale if not self.catalog.touches(node.id)]
        self._stale_nodes += stale
        if self._sync:
            self._refuse_cut_off(f":{label} nodes", len(stale), len(data))
            for node in stale:
                self.nodes.pop(node.id, None)

    def _plan_edges(self) -> None:
        groups: dict[tuple[str, tuple[str, ...]], list[Part]] = defaultdict(list)
        for done, sheet in enumerate(self._sheets):
            self._progress("Following links", done, len(self._sheets))
            for part in self._edge_parts(sheet):
                groups[part.sheet.name, part.sheet.key].append(part)
        by_type: dict[str, list[Edge]] = defaultdict(list)
        for edge in self._held.edges.values():
            by_type[edge.type].append(edge)
        for done, ((name, _), parts) in enumerate(groups.items()):
            self._progress("Comparing relationships", done, len(groups))
            matching = Matching(parts, by_type[name], self.report, self._faults, afresh=self._sync)
            if matching.types:
                self.report.types_by_owner.setdefault(name, {}).update(matching.types)
            for identity, properties in matching.wanted.items():
                self._place_edge(name, identity, properties, matching.found.get(identity, ()))
        self._faults.refuse()
        self._settle_stale()

    def _edge_parts(self, sheet: Sheet) -> Iterator[Part]:
        for name, to in sheet.links:
            with self._faults.of(sheet.entry):
                ends = self._references.resolve(sheet, to, self._targets(sheet, to))
                pairs = zip(self._row_nodes[id(sheet)], ends, strict=True)
                as_edges = replace(sheet, name=name, properties={}, key=())
                yield Part(as_edges, [None if end is None else (start, end) for start, end in pairs])
        columns: list[list[str]] = []
        for reference in sheet.ends:
            with self._faults.of(sheet.entry):
                ids = self._references.resolve(sheet, reference, self._targets(sheet, reference))
                if None in ids:
                    problem = f"This row has no '{'+'.join(reference.columns)}'. Fill it in, or delete the row."
                    raise FileFault(sheet.lines[ids.index(None)], problem)
                columns.append(list(filter(None, ids)))
        if len(columns) == 2:
            yield Part(sheet, list(zip(*columns, strict=True)))

    def _place_edge(self, name: str, identity: Identity, properties: Properties, found: Sequence[Edge]) -> None:
        if not found:
            self.changes.create_edges.append(Edge("", name, identity[0], identity[1], present(properties)))
            self.report.links_added += 1
            return
        edge = next((each for each in found if not changed_properties(each.properties, properties)), found[0])
        self._named.add(edge.id)
        if changed_properties(edge.properties, properties):  # `Changes` cannot alter an edge, so it is made anew
            self.changes.delete_edges.append(edge.id)
            self.changes.create_edges.append(replace(edge, properties=present(edge.properties | properties)))
            self.report.links_updated += 1

    def _settle_stale(self) -> None:
        nodes = list(dict.fromkeys(node.id for node in self._stale_nodes))
        edges = [
            edge
            for edge in self._held.edges.values()
            if edge.id not in self._named and not (self.catalog.holds(edge.start) or self.catalog.holds(edge.end))
        ]
        if self._sync:
            self._refuse_cut_off_edges(edges)
            self.changes.delete_nodes, self.report.removed = nodes, len(nodes)
            self._remove_edges(edges)
            return
        edges = self._prune_links(edges)
        if nodes or edges:
            self.report.notes.append(
                f"The graph has {len(nodes):,} node(s) and {len(edges):,} relationship(s) of these kinds "
                "that the files do not give. They were kept; --sync deletes them."
            )

    def _prune_links(self, stale: list[Edge]) -> list[Edge]:
        """Removes, or tells of, those that a link column of their start would have given. Returns the rest."""
        for sheet in self._sheets:
            rows, names = set(self._row_nodes.get(id(sheet), ())), {name for name, _ in sheet.links}
            own = {edge.id: edge for edge in stale if edge.type in names and edge.start in rows}
            if own and sheet.entry.prune_links:
                self._remove_edges(list(own.values()))
                stale = [edge for edge in stale if edge.id not in own]
            elif own:
                listed = ", ".join(sorted({edge.type for edge in own.values()}))
                note = f"These nodes have {listed} edges that the file does not give ({len(own):,})."
                self.report.note(sheet.entry, f"{note} They were kept; --prune-links removes them.")
        return stale

    def _remove_edges(self, edges: list[Edge]) -> None:
        self.changes.delete_edges += [edge.id for edge in edges]
        self.report.links_removed += len(edges)

    def _refuse_cut_off_edges(self, stale: list[Edge]) -> None:
        """Edges that have merely moved, or that go with their nodes, are no sign of a cut."""
        held = Counter(
            edge.type for edge in self._held.edges.values() if edge.start in self.nodes and edge.end in self.nodes
        )
        lost = Counter(edge.type for edge in stale if edge.start in self.nodes and edge.end in self.nodes)
        lost.subtract(edge.type for edge in self.changes.create_edges if not edge.id)
        for name in {sheet.name for sheet in self._sheets if sheet.ends}:
            if lost[name] >= _EDGES_WORTH_DOUBTING:
                self._refuse_cut_off(f":{name} relationships", lost[name], held[name])

    def _refuse_cut_off(self, what: str, lost: int, held: int) -> None:
        if 2 * lost > held and not self._force:
            raise DefinitionError(
                f"--sync would delete {lost:,} of the {held:,} {what}, and an export that was cut off looks the same. "
                "If that is meant, pass --force. Nothing was written."
            )
