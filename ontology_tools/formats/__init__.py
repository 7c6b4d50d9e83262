"""Files to and from Tool records. A format is a module with `read(text)` and `write(document)`."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from ontology_tools.errors import DefinitionError
from ontology_tools.formats.document import Document, FileFault, read_text

MAX_FILE_BYTES = 100 * 1024 * 1024
_RDF = "rdf_file"
FORMATS = {
    ".cypher": "cypher_file",
    ".cql": "cypher_file",
    ".yaml": "yaml_file",
    ".yml": "yaml_file",
    ".json": "json_file",
    **dict.fromkeys((".ttl", ".rdf", ".owl", ".jsonld"), _RDF),
}
"""By suffix. Imported on use, as some need an extra."""
_OTHER_FORMATS = {".csv": "Use `import` for a CSV file.", ".jsonl": "Pass --data to export the whole graph."}


def read_file(path: Path, max_bytes: int = MAX_FILE_BYTES) -> Document:
    """Whatever is wrong inside the file is in the document's `faults`."""
    read = _function(path, "read")
    try:
        text = read_text(path, max_bytes, "Save the file as UTF-8.")
        if text.lstrip().startswith("```"):
            raise FileFault(1, "The file starts with a Markdown code fence. Remove the ``` lines.")
        document: Document = read(text) if text.strip() else Document(blank=True)
    except FileFault as fault:
        return Document(faults=[fault])
    return document


def text_for(path: Path, document: Document) -> str:
    """The document in the format that `path` names."""
    if (document.classes or document.links) and FORMATS.get(path.suffix.lower()) in ("cypher_file", _RDF):
        raise DefinitionError(
            f"A {path.suffix} file cannot hold an ontology, with its links and IS_A. Use .yaml, .json or a folder."
        )
    text: str = _function(path, "write")(document)
    return text


def _function(path: Path, name: str) -> Callable[..., Any]:
    suffix = path.suffix.lower()
    if suffix not in FORMATS:
        remedy = _OTHER_FORMATS.get(suffix, f"Use one of: {', '.join(FORMATS)}.")
        raise DefinitionError(f"{path} is in no format that holds tools. {remedy}")
    function = getattr(import_module(f"{__name__}.{FORMATS[suffix]}"), name)
    return partial(function, suffix=suffix) if FORMATS[suffix] == _RDF else function
