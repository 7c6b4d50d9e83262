"""Tool files from the data's own schema, or from an ontology."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ontology_tools.catalog.definition import tool_from_config
from ontology_tools.catalog.ontology import Ontology
from ontology_tools.catalog.ontology_faults import with_faults
from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import Tool
from ontology_tools.data.survey import Survey
from ontology_tools.errors import DefinitionError
from ontology_tools.formats import read_file, text_for
from ontology_tools.formats.document import Declaration, Document
from ontology_tools.generation.filling import Sampler
from ontology_tools.generation.following import Follower
from ontology_tools.generation.generated_files import write_unless_edited
from ontology_tools.generation.ontology_draft import draft_of
from ontology_tools.generation.ontology_gaps import gaps
from ontology_tools.generation.outline import Choice, Outline, Relation
from ontology_tools.generation.recipes import name_part, tools_for, unused
from ontology_tools.progress import Progress, silent
from ontology_tools.store import CatalogStore
from ontology_tools.store.footprint import Footprint

ONTOLOGY_FILE = "ontology.yaml"
MOST_TOOLS = 10_000
_NAME_LENGTH = 60
"""Leaves room for a number, within the 64 characters of a tool's name."""


@dataclass(frozen=True)
class Generation:
    tools: list[str]
    """Those in the files that were written or unchanged."""
    written: list[Path]
    unchanged: list[Path]
    kept: list[Path]
    """Not overwritten, as someone has edited or written them."""
    stale: list[Path]
    """From an earlier run, for classes that this one did not cover."""
    removed: list[Path]
    """From an earlier run, unedited, and not held to this one's scope."""
    taken_over: list[str]
    """Tools that the graph has from a file of the same name in another library. Loading needs `replace`."""
    keys: dict[str, str]
    """By class: the property that its tools look a node up by."""
    notes: list[str]

    def as_dict(self) -> dict[str, object]:
        return {key: list(map(str, entries)) for key, entries in vars(self).items()} | {"keys": self.keys}


def generate(
    store: CatalogStore,
    out: str | os.PathLike[str],
    *,
    ontology: str | os.PathLike[str] | None = None,
    include: Iterable[str] = (),
    exclude: Iterable[str] = (),
    keys: Mapping[str, str] | None = None,
    scope: str | None = None,
    ask: bool = False,
    progress: Progress = silent,
) -> Generation:
    """Write a file of tools for each class or, with `ask`, an ontology. Nothing is written to the graph."""
    if scope is not None and not scope.strip():
        raise DefinitionError("--scope is empty. Name the property that holds the tenant, or leave the option out.")
    notes: list[str] = []
    footprint = Footprint(store.data)
    survey, choice = Survey(store.data, footprint), Choice(include, exclude)
    sampler = Sampler(survey, choice, keys or {}, scope, notes, progress)
    path = Path(out, ONTOLOGY_FILE)
    written = _ontology_in(path, store.catalog) if path.exists() else None
    if ask and written is not None:
        notes = [
            f"{path} exists, and is left as it is.",
            *(f"{each.tool}: {each.message}" for each in gaps(written, survey)),
        ]
        return Generation([], [], [path], [], [], [], [], {}, notes)
    followed = None if ask else written or store.catalog.sight.ontology
    follower = Follower(followed, store.catalog.role_parents, notes) if followed else None
    if follower and ontology:
        raise DefinitionError("The tools follow the ontology that you have, so --ontology goes only with --ask.")
    if follower:
        outline = follower.bare_outline()
    elif ontology is None:
        outline = sampler.bare_outline()
    else:
        from ontology_tools.generation.owl import outline_of

        outline = outline_of(Path(ontology), survey, notes)
    outline = choice.narrow(outline)
    count = 4 * len(outline.kinds) + 2 * len(outline.relations)
    if count > MOST_TOOLS and not ask:
        raise DefinitionError(f"That would be up to {count:,} tools, over the limit of {MOST_TOOLS:,}. Use --include.")
    outline = sampler.filled(outline, partial(footprint.marks, is_home=not store.is_apart))
    choice.refuse_unused()
    if not outline.kinds:
        problem = "There is nothing to write tools for. Load or import some labelled nodes, or give --ontology."
        raise DefinitionError(" ".join([problem, *notes]))
    if ask:
        return _drafted(outline, survey, path, notes)

    outline = follower.narrowed(outline) if follower else outline
    files = _tools_by_file(outline, store.catalog, progress)
    texts = {name: text_for(Path(name), Document([(0, tool) for tool in tools])) for name, tools in files.items()}
    hierarchy = {name: outline.parents.get(name, ()) for name in outline.kinds}
    if declared := {("Class", name): Declaration(parents) for name, parents in hierarchy.items() if parents}:
        texts["classes.yaml"] = text_for(Path("classes.yaml"), Document(declared=declared))
    outcomes = write_unless_edited(Path(out), texts, scope)
    kept = {path.name for path in outcomes["kept"]}
    names = [tool.name for file, tools in files.items() if file not in kept for tool in tools]
    loaded, library = store.catalog.tools, f"{Path(out).resolve().name}/"
    return Generation(
        names,
        taken_over=[name for name in names if name in loaded and not (loaded[name].origin or "").startswith(library)],
        keys={name: kind.key for name, kind in outline.kinds.items() if kind.key},
        notes=list(dict.fromkeys(notes)),
        **outcomes,
    )


def _ontology_in(path: Path, catalog: Catalog) -> Ontology:
    """The graph's, with this file in place of what it defines."""
    document, loaded = read_file(path), catalog.sight.ontology
    if document.faults:
        raise DefinitionError("\n".join(f"{path}:{fault.line}: {fault.problem}" for fault in document.faults))
    classes = {definition.name: definition for _, definition in document.classes}
    links = {str(link): link for link in (*loaded.links, *(link for _, link in document.links))}
    declared = {name: each for (label, name), each in document.declared.items() if label == "Class"}
    parents = {name: each.parents for name, each in declared.items() if each.parents}
    descriptions = {name: each.description for name, each in declared.items()}
    faults = {name: problem for name, problem in loaded.faults.items() if name not in classes}
    return with_faults(
        Ontology(
            {**loaded.classes, **classes},
            tuple(links.values()),
            {**loaded.parents, **parents},
            {**loaded.descriptions, **descriptions},
            faults,
        )
    )


def _drafted(outline: Outline, survey: Survey, path: Path, notes: list[str]) -> Generation:
    text = draft_of(outline, survey, notes)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    except OSError as error:
        raise DefinitionError(f"Cannot write to {error.filename}: {error.strerror}. Choose another --out.") from None
    keys = {name: kind.key for name, kind in outline.kinds.items() if kind.key}
    return Generation(["describe", "find", "ask"], [path], [], [], [], [], [], keys, list(dict.fromkeys(notes)))


def _tools_by_file(outline: Outline, catalog: Catalog, progress: Progress) -> dict[str, list[Tool]]:
    relations: dict[str, list[Relation]] = defaultdict(list)
    for relation in outline.relations:
        for end in {relation.start, relation.end}:
            relations[end].append(relation)
    # `load` would refuse a name that a tool from some other file holds.
    loaded_from: dict[str, set[str]] = defaultdict(set)
    for name, tool in catalog.tools.items():
        loaded_from[(tool.origin or "").rpartition("/")[2]].add(name)
    stems: set[str] = set()
    files: dict[str, list[Tool]] = {}
    taken = set(catalog.tools)
    for done, kind in enumerate(outline.kinds.values(), 1):
        stem = unused(name_part(kind.name)[:_NAME_LENGTH], stems)
        stems.add(stem)
        file = f"{stem}.cypher"
        tools = files[file] = []
        taken -= loaded_from[file]
        for config in tools_for(kind, outline, relations[kind.name]):
            name = unused(config["name"][:_NAME_LENGTH], taken)
            taken.add(name)
            tools.append(tool_from_config(config | {"name": name}))
        progress("Writing tools", done, len(outline.kinds))
    return files
