"""The tools and the ontology, as files that `load` reads."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import Tool
from ontology_tools.errors import DefinitionError
from ontology_tools.formats import text_for
from ontology_tools.formats.document import Declaration, Document


def export_tools(catalog: Catalog, path: Path, *, force: bool = False) -> list[Path]:
    """One file in the format of its suffix or, with no suffix, a folder with a `.cypher` file for each tool."""
    tools = list(catalog.definitions.values())
    parents = {"Class": catalog.class_parents, "Role": catalog.role_parents}
    implied = {name for tool in catalog.tools.values() for name in tool.for_class}
    ontology = catalog.sight.ontology
    if ontology.faults:
        name, problem = min(ontology.faults.items())
        raise DefinitionError(
            f"The class '{name}' is faulty, and a file would lose its rules. Mend it first. {problem}"
        )
    classes, links = [(0, each) for each in ontology.classes.values()], [(0, each) for each in ontology.links]
    implied -= {*ontology.classes, *(end for link in ontology.links for end in (link.start, link.end))}
    declared = {
        (label, name): Declaration(parents[label].get(name, ()), text)
        for (label, name), text in catalog.descriptions.items()
        if name in parents.get(label, ()) or (label == "Class" and (text or name not in implied))
    }
    if path.suffix and not path.is_dir():
        documents = {path: Document([(0, tool) for tool in tools], declared, classes=classes, links=links)}
    else:
        documents = {path / name: Document([(0, tool) for tool in group]) for name, group in _by_file(tools).items()}
        if declared:
            name = "ontology.yaml" if ontology else "hierarchy.yaml"
            documents[path / name] = Document(declared=declared, classes=classes, links=links)
    return write_documents(documents, force=force)


def write_documents(documents: Mapping[Path, Document], *, force: bool) -> list[Path]:
    texts = {file: text_for(file, document) for file, document in documents.items()}
    try:
        for file, text in texts.items():
            if file.exists() and not force and file.read_bytes() not in (b"", text.encode()):
                raise DefinitionError(f"{file} exists and differs. Choose another place, or pass --force.")
        for file, text in texts.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(text.encode())
    except OSError as error:
        raise DefinitionError(f"Cannot write {error.filename}: {error.strerror}.") from None
    return list(texts)


def _by_file(tools: Iterable[Tool]) -> dict[str, list[Tool]]:
    """Names that differ only in case share a file, as many disks would take them for one."""
    files: dict[str, list[Tool]] = {}
    for tool in tools:
        files.setdefault(f"{tool.name.lower()}.cypher", []).append(tool)
    return files
