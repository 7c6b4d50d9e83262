"""Two catalogs, from graphs or from files, compared field by field."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ontology_tools.backends import MEMORY, is_graph_folder, is_url, open_backend
from ontology_tools.backends.memory import MemoryBackend
from ontology_tools.catalog.links import LINKS
from ontology_tools.catalog.ontology_config import class_config, link_config, property_config
from ontology_tools.catalog.schema import NO_DATA
from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.widening import Widening, widenings
from ontology_tools.formats import MAX_FILE_BYTES
from ontology_tools.operations import moving
from ontology_tools.operations.reconcile import Reconciliation
from ontology_tools.operations.sources import gather
from ontology_tools.progress import silent
from ontology_tools.store import CatalogStore, migrations
from ontology_tools.store.assembly import assemble
from ontology_tools.store.stored import StoredCatalog
from ontology_tools.store.writing import Draft

_UNORDERED = {*LINKS, "aliases", "parents", "except"} - {"depends_on"}


class FieldChange(NamedTuple):
    field: str
    """Its keys, with dots between them: `parameters.who.bind`."""
    old: Any
    new: Any


@dataclass(frozen=True)
class CatalogDiff:
    """By name, of tools, classes, roles and links."""

    added: list[str]
    removed: list[str]
    changed: list[str]
    fields: dict[str, list[FieldChange]]
    """Of each changed one."""
    widened: list[Widening]

    def as_dict(self) -> dict[str, Any]:
        fields = {name: [each._asdict() for each in changes] for name, changes in self.fields.items()}
        return vars(self) | {"fields": fields, "widened": [each._asdict() for each in self.widened]}


def difference(old: Catalog, new: Catalog, widened: list[Widening] | None = None) -> CatalogDiff:
    before, after = dict(_configs(old)), dict(_configs(new))
    fields: dict[str, list[FieldChange]] = {}
    for key in sorted(after.keys() & before.keys()):
        for change in _changes("", before[key], after[key]):
            fields.setdefault(key[0], []).append(change)
    added, removed = (
        sorted(name for name, _ in one.keys() - other.keys()) for one, other in ((after, before), (before, after))
    )
    return CatalogDiff(added, removed, list(fields), fields, widenings(old, new) if widened is None else widened)


def catalog_at(place: str, database: str | None = None) -> Catalog:
    """Of a graph, an export of one, or tool files. Nothing is written, and no script is run."""
    if is_url(place) or is_graph_folder(place):
        with closing(open_backend(place, database=database)) as graph:
            stored = StoredCatalog.read(graph)
    elif Path(place).suffix.lower() == ".jsonl":
        with closing(open_backend(MEMORY)) as graph:
            moving.load_graph(CatalogStore(graph, graph), [Path(place)], dry_run=False, progress=silent)
            stored = StoredCatalog.read(graph)
    else:
        empty = StoredCatalog.read(MemoryBackend())
        sources = gather([Path(place)], set(), None, prune=False, max_bytes=MAX_FILE_BYTES, progress=silent)
        stored = empty.after(Reconciliation(empty, sources, prune=False, replace=False).changes(Draft(empty)))
    migrations.refuse_newer_format(stored)
    return assemble(stored, NO_DATA)


def _configs(catalog: Catalog) -> Iterator[tuple[tuple[str, str], dict[str, Any]]]:
    """Each after its name and its kind."""
    ontology = catalog.sight.ontology
    for name, tool in catalog.definitions.items():
        yield (name, "tool"), tool.as_config() | {"restricted": tool.restricted and not tool.roles}
    for finding in catalog.findings:
        if finding.severity == "error":
            yield (finding.tool, "tool"), {"fault": finding.message}
    for name in {*ontology.classes, *catalog.class_parents}:
        said = {"description": ontology.descriptions.get(name), "parents": list(catalog.class_parents.get(name, ()))}
        definition = ontology.definition(name)
        rules = {rule.name: {"listed": True} | property_config(rule) for rule in definition.properties}
        yield (
            (name, "class"),
            class_config(definition) | said | {"properties": rules, "fault": ontology.faults.get(name)},
        )
    for link in ontology.links:
        yield (str(link), "link"), link_config(link)
    for name, parents in catalog.role_parents.items():
        yield (name, "role"), {"parents": list(parents)}


def _changes(field: str, old: Any, new: Any) -> Iterator[FieldChange]:
    if isinstance(old or new, Mapping) and all(isinstance(each or {}, Mapping) for each in (old, new)):
        old, new = old or {}, new or {}
        for key in dict.fromkeys([*old, *new]):
            yield from _changes(f"{field}.{key}".removeprefix("."), old.get(key), new.get(key))
    elif _comparable(field, old) != _comparable(field, new):
        yield FieldChange(field, old, new)


def _comparable(field: str, value: Any) -> str:
    key = field.rpartition(".")[2]
    if value == [] or (value is False and key == "restricted") or (value == "" and key == "description"):
        return repr(None)
    if key in _UNORDERED and isinstance(value, list):
        return repr(sorted(value, key=str))
    return repr(int(value) if isinstance(value, float) and value.is_integer() else value)
