"""Examples that a curator has accepted from real searches.

They lie beside a tool's own, so that accepting one is no drift from its file, and a load does not undo it.
"""

import json
from collections.abc import Iterable

from ontology_tools.backends.protocol import Changes
from ontology_tools.backends.values import Node
from ontology_tools.catalog.config import read_items
from ontology_tools.store import vocabulary as v
from ontology_tools.store.stored import StoredCatalog


def learned_examples(node: Node) -> list[str]:
    return list(map(str, read_items(node.properties.get(v.LEARNED, []))))


def add_examples(stored: StoredCatalog, examples: Iterable[tuple[str, str]]) -> Changes:
    """Each comes after the name of its tool."""
    learned: dict[str, list[str]] = {}
    for name, example in examples:
        for node in stored.tools.get(name, ()):
            learned.setdefault(node.id, learned_examples(node)).append(example)
    return Changes(
        update_nodes={key: {v.LEARNED: json.dumps(each, ensure_ascii=False)} for key, each in learned.items()}
    )
