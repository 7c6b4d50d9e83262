"""From the cells that name nodes to those nodes, as they will be after the import."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from ontology_tools.backends.values import Node
from ontology_tools.catalog.coercion import shown
from ontology_tools.data.upserts import by_identity, types_of
from ontology_tools.errors import DefinitionError
from ontology_tools.formats.csv_headers import header_of
from ontology_tools.formats.csv_sheet import Reference, Sheet
from ontology_tools.formats.csv_types import ALL_TYPES, Misfit, looks_missing
from ontology_tools.formats.document import FileFault
from ontology_tools.operations.importing.report import ImportReport
from ontology_tools.store.footprint import Footprint

Target = tuple[str, tuple[str, ...]]
"""A label, and the key by which its nodes are named."""


def targets_of(reference: Reference, sheets: Iterable[Sheet]) -> list[Target]:
    if reference.label is not None:
        return [(reference.label, reference.key)]
    found = dict.fromkeys(
        (sheet.name, sheet.key) for sheet in sheets if not sheet.ends and sheet.id_space == reference.id_space
    )
    if not found:
        raise DefinitionError(
            f"No file of this import has the ids that '{reference.columns[0]}' names. Put the files in one manifest, "
            "or say which nodes it means with --from Label.key and --to Label.key."
        )
    return list(found)


def spellings_of(name: str) -> tuple[str, ...]:
    """A key may be called by its header cell, such as `personId:ID`."""
    return tuple(dict.fromkeys((name, header_of(name).name)))


class References:
    def __init__(self, nodes: Mapping[str, Node], catalog: Footprint, report: ImportReport) -> None:
        self._nodes, self._catalog, self._report = nodes, catalog, report
        self._index = cache(self._indexed)

    def resolve(self, sheet: Sheet, reference: Reference, targets: Sequence[Target]) -> list[str | None]:
        """For each row, the id of the node that it names. None where its cells are empty."""
        kinds, index = self._index(tuple(targets))
        far = f":{' or :'.join(label for label, _ in targets)} node with that '{'+'.join(targets[0][1])}'"
        remedy = "Import those nodes first, or mend or empty the cell."
        if not index:
            label, key = targets[0]
            remedy = f"No :{label} node has a '{'+'.join(key)}' at all. Check the link, or import those nodes first."
        columns = []
        for name, kind in zip(reference.columns, kinds, strict=True):
            try:
                typed = sheet.columns[name].read_as(kind, loose=name in sheet.types)
            except Misfit as misfit:
                raise FileFault(misfit.line, f"{misfit.problem} So there is no {far}. {remedy}") from None
            self._report.note(sheet.entry, typed.note)
            columns.append(typed.values)

        keys = list(zip(*columns, strict=True))
        ids: dict[tuple[object, ...], str | None] = {(None,) * len(columns): None}
        lost = {key for key in set(keys) if key not in index and key not in ids}
        if lost:
            rows = [row for row, key in enumerate(keys) if key in lost]
            cell = sheet.columns[reference.columns[0]].cells[rows[0]]
            more = f" Rows like it: {len(rows):,}." if len(rows) > 1 else ""
            remedy = f"If it means no value, pass --missing {cell}." if looks_missing(cell) else remedy
            raise _fault(sheet, reference.columns, rows[0], f"links to nothing: there is no {far}.{more} {remedy}")
        for row, key in enumerate(keys):
            if key not in ids:
                ids[key] = self.only(index[key], sheet, reference.columns, row).id
        return [ids[key] for key in keys]

    def only(self, nodes: list[Node], sheet: Sheet, columns: Sequence[str], row: int) -> Node:
        if len(nodes) > 1:
            problem = f"names {len(nodes)} nodes. Delete all but one, or choose a key that is unique."
        elif self._catalog.holds(nodes[0].id):
            problem = "names a node of the tool catalog. Use another label, or keep the tools apart with --catalog."
        else:
            return nodes[0]
        raise _fault(sheet, columns, row, problem)

    def _indexed(self, targets: tuple[Target, ...]) -> tuple[list[str], dict[tuple[object, ...], list[Node]]]:
        """The type of each part of the key, and the nodes by it."""
        kinds: list[set[str]] = [set() for _ in targets[0][1]]
        index: dict[tuple[object, ...], list[Node]] = {}
        for label, written in targets:
            nodes = [node for node in self._nodes.values() if label in node.labels]
            key = [next((each for each in spellings_of(name) if types_of(nodes, each)), name) for name in written]
            for name, seen in zip(key, kinds, strict=True):
                seen |= types_of(nodes, name)
                if len(seen) > 1 or not seen <= set(ALL_TYPES):
                    problem = f"is of the type {' and '.join(sorted(seen))}. A link needs a key with one simple type."
                    raise DefinitionError(f"The '{name}' of :{label} nodes {problem}")
            for identity, twins in by_identity(nodes, key).items():
                known = index.setdefault(identity, [])
                known += [node for node in twins if node not in known]
        return [min(seen, default="string") for seen in kinds], index


def _fault(sheet: Sheet, columns: Sequence[str], row: int, problem: str) -> FileFault:
    cells = ", ".join(shown(sheet.columns[name].cells[row]) for name in columns)
    return FileFault(sheet.lines[row], f"{cells} in column '{'+'.join(columns)}' {problem}")
