"""What search reads of a tool."""

from functools import lru_cache
from typing import NamedTuple

from ontology_tools.catalog.inference import parameter_names
from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import Tool
from ontology_tools.discovery.words import spaced

TOOLS_REMEMBERED = 2**15
"""Work on a tool's text outlives the snapshot, so a reload or another role's index repeats little of it."""


class Texts(NamedTuple):
    name: str
    aliases: str
    description: str
    capabilities: str
    parameters: str
    examples: tuple[str, ...]


def texts_of(catalog: Catalog) -> list[Texts]:
    """In the order of `catalog.live`."""
    return catalog.memo("texts", lambda: [_texts(catalog, tool) for tool in catalog.live.values()])


def _texts(catalog: Catalog, tool: Tool) -> Texts:
    capabilities = [_entry(name, catalog.descriptions.get(("Capability", name), "")) for name in tool.capabilities]
    parameters = [
        _entry(each.name, " ".join([each.description, *map(str, each.enum)])) for each in tool.declared if not each.bind
    ]
    if tool.cypher_query:
        declared = {each.name for each in tool.declared}
        parameters += [spaced(name) for name in _parameter_names(tool.cypher_query) if name not in declared]
    return Texts(
        tool.name, " ".join(tool.aliases), tool.description, " ".join(capabilities), " ".join(parameters), tool.examples
    )


def _entry(name: str, description: str) -> str:
    return f"{spaced(name)}: {description}" if description else spaced(name)


@lru_cache(maxsize=TOOLS_REMEMBERED)
def _parameter_names(query: str) -> tuple[str, ...]:
    return tuple(parameter_names(query))
