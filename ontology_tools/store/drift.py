"""How the graph stands to the files: what people have granted beside them, and where they lay."""

from collections.abc import Iterator

from ontology_tools.backends.values import Node
from ontology_tools.store import vocabulary as v
from ontology_tools.store.stored import Attachment, StoredCatalog, name_of, origin_of


def roles_added(stored: StoredCatalog, tool: Node) -> list[Attachment]:
    """To a tool that came from a file, on its node or on one that stands for it."""
    nodes = [tool, *stored.stand_ins.get(name_of(tool), ())] if origin_of(tool) else []
    roles = [each for node in nodes for each in stored.attachments.get(node.id, ()) if each.key == "roles"]
    loaded = {name_of(each.far) for each in roles if v.OWNED in each.edge.properties}
    return [each for each in roles if name_of(each.far) not in loaded]


def inheritance_added(stored: StoredCatalog) -> Iterator[tuple[str, str]]:
    """Each role and parent that no file joins, where the parent is a role that a file gave."""
    for kind, child, parent, edge in stored.parentage():
        if kind == "Role" and not origin_of(edge) and v.OWNED in stored.scanned.nodes[edge.end].properties:
            yield child, parent


def file_of(tool: Node) -> str:
    """Where on its machine the file lay that it was loaded from, if that was recorded."""
    return str(tool.properties.get(v.FILE, ""))


def from_file(path: str) -> dict[str, str]:
    return {v.FILE: path}
