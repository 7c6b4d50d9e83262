"""What search reads of a tool."""

import re
from typing import NamedTuple

from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import Tool
from ontology_tools.language.words import spaced

_PARAMETER = re.compile(r"\$([^\W\d]\w*)")
"""Much quicker than `Tool.parameters`, and a false find in a string is only one more word to search."""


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
        parameters += [
            spaced(name) for name in dict.fromkeys(_PARAMETER.findall(tool.cypher_query)) if name not in declared
        ]
    return Texts(
        tool.name, " ".join(tool.aliases), tool.description, " ".join(capabilities), " ".join(parameters), tool.examples
    )


def _entry(name: str, description: str) -> str:
    return f"{spaced(name)}: {description}" if description else spaced(name)
