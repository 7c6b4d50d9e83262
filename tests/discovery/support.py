from langchain_core.embeddings import Embeddings

from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import Tool


def tool(name, description="", **fields):
    """A Tool whose lists may be given as lists."""
    return Tool(name, description, **{key: tuple(v) if isinstance(v, list) else v for key, v in fields.items()})


def catalog_of(*tools, **fields):
    return Catalog({each.name: each for each in sorted(tools, key=lambda each: each.name)}, **fields)


def names(matches):
    return [match.name for match in matches]


class Topics(Embeddings):
    """A host's own model: one dimension a topic. `floor` makes all texts alike, as some hosted models do."""

    def __init__(self, *topics, floor=0.01):
        self.topics = [topic.split() for topic in topics]
        self.floor = floor
        self.embedded = []

    def embed_query(self, text):
        return [self.floor] + [float(any(word in text for word in topic)) for topic in self.topics]

    def embed_documents(self, texts):
        self.embedded += texts
        return [self.embed_query(text) for text in texts]
