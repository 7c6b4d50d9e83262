"""Tool nodes with their query under a wrong property, such as `query`. They count as data until someone names one."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ontology_tools.backends.protocol import Backend, Changes, Reader, Subgraph
from ontology_tools.backends.values import Node
from ontology_tools.store import vocabulary as v
from ontology_tools.store.editing import Edit
from ontology_tools.store.reading import UNNAMED
from ontology_tools.store.stored import StoredCatalog, is_tool, name_of

_MISNOMERS = ("cypher", "query", "cypherQuery", "statement")
_SELECTION = v.SELECTION._replace(marked={**v.SELECTION.marked, "Tool": (*v.SELECTION.marked["Tool"], *_MISNOMERS)})
_MOST_LISTED = 20


def misnamed_tools(graph: Backend) -> list[tuple[Node, str]]:
    """Each with the property that was probably meant as its query."""
    suspects = " OR ".join(f"t.{key} IS NOT NULL" for key in _MISNOMERS)
    is_data = " AND ".join(f"t.{key} IS NULL" for key in v.MAKES_A_TOOL)
    found = graph.run(f"MATCH (t:Tool) WHERE {is_data} AND ({suspects}) RETURN t LIMIT {_MOST_LISTED}")
    return [(row["t"], _misnomers(row["t"])[0]) for row in found.rows]


def as_meant(graph: Reader, stored: StoredCatalog, names: Iterable[str]) -> StoredCatalog:
    """The catalog as it would be after `correct`. Nothing is written."""
    missing = _missing(stored, names)
    if not missing:
        return stored
    content = graph.scan(_SELECTION)
    nodes = dict(content.nodes)
    for key, correction in _corrections(content, missing).items():
        properties = nodes[key].properties | correction
        nodes[key] = replace(nodes[key], properties={k: value for k, value in properties.items() if value is not None})
    return StoredCatalog(Subgraph(nodes, content.edges))


def correct(edit: Edit, names: Iterable[str]) -> None:
    """Make tools of the misnamed nodes with these names, so that the edit can change or remove them like any other."""
    missing = _missing(edit.stored, names)
    if missing:
        edit.apply(Changes(update_nodes=_corrections(edit.transaction.scan(_SELECTION), missing)))
        edit.reread()


def _missing(stored: StoredCatalog, names: Iterable[str]) -> set[str]:
    return {"" if name == UNNAMED else name for name in names} - stored.tools.keys()


def _corrections(content: Subgraph, names: set[str]) -> dict[str, dict[str, Any]]:
    corrections = {}
    for node in content.nodes.values():
        if "Tool" in node.labels and name_of(node) in names and not is_tool(node) and _misnomers(node):
            wrong = _misnomers(node)[0]
            corrections[node.id] = {"cypher_query": str(node.properties[wrong]), wrong: None}
    return corrections


def _misnomers(node: Node) -> list[str]:
    return [key for key in _MISNOMERS if key in node.properties]
