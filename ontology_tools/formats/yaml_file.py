"""Tool files in YAML."""

from ontology_tools.formats import toolbox
from ontology_tools.formats.document import Document, FileFault, content_of, document_of
from ontology_tools.formats.yaml_text import dump_yaml, line_in, parse_yaml


def read(text: str) -> Document:
    documents = parse_yaml(text)
    if toolbox.recognises(documents):
        return toolbox.read(documents)
    if len(documents) > 1:
        second = min(getattr(documents[1], "lines", {}).values(), default=1)
        raise FileFault(second, "A second YAML document starts here. Put all tools in one list under `tools`.")
    return document_of(documents[0], lambda path: line_in(documents[0], path)) if documents else Document()


def write(document: Document) -> str:
    return dump_yaml(content_of(document))
