"""Nodes, relationships and paths in a compact result, where each shows its direction and reads like a pattern."""

from collections.abc import Iterator, Mapping
from typing import Any

from ontology_tools.backends.protocol import Rows
from ontology_tools.backends.values import Edge, Node, Path
from ontology_tools.catalog.json_values import Drawn, json_value
from ontology_tools.execution.call import Call
from ontology_tools.execution.ends import ends_of
from ontology_tools.execution.rendering import inline
from ontology_tools.execution.result import plain_rows
from ontology_tools.store import CatalogStore


def needs_drawing(answer: Rows, call: Call) -> bool:
    """A rehearsal's rows are compared with a tool's tests, which must pass with or without --compact."""
    return call.compact and not call.is_rehearsal and any(_entities(answer.rows))


def drawn(answer: Rows, call: Call, store: CatalogStore) -> Rows:
    """The answer, ready for `Call.result`. It may read the graph."""
    if not needs_drawing(answer, call):
        return answer
    fitting, was_cut = plain_rows(answer.rows, call.limits.max_bytes)
    rows = answer.rows[: len(fitting)]
    entities = list(_entities(rows))
    nodes = [each for each in entities if isinstance(each, Node)]
    edges = [each for each in entities if isinstance(each, Edge)]
    ends = ends_of(edges, nodes, call, store)
    return Rows(_drawn(rows, ends), answer.truncated or was_cut, answer.notes).with_counts(answer.counts)


def _entities(value: object) -> Iterator[Node | Edge]:
    match value:
        case Node() | Edge():
            yield value
        case Path():
            yield from value.nodes
            yield from value.edges
        case list() | dict():
            for item in value.values() if isinstance(value, dict) else value:
                yield from _entities(item)


def _drawn(value: Any, ends: Mapping[str, Node]) -> Any:
    match value:
        case Node():
            return _node(value)
        case Edge():
            return _edge(value, ends)
        case Path():
            return _path(value, ends)
        case list():
            return [_drawn(item, ends) for item in value]
        case dict():
            return {key: _drawn(item, ends) for key, item in value.items()}
    return value


def _node(node: Node) -> Drawn:
    return Drawn(json_value(node), f"({_content(node.labels, node.properties)})")


def _edge(edge: Edge, ends: Mapping[str, Node]) -> Drawn:
    start, end = _node(ends[edge.start]), _node(ends[edge.end])
    return Drawn(json_value(edge) | {"start": start, "end": end}, start.pattern + _arrow(edge, True) + end.pattern)


def _path(path: Path, ends: Mapping[str, Node]) -> Drawn:
    nodes, relationships = list(map(_node, path.nodes)), []
    pattern = nodes[0].pattern
    for edge, before, after in zip(path.edges, path.nodes, nodes[1:], strict=False):
        is_forward = edge.start == before.id
        relationships.append(_edge(edge, ends) | {"arrow": "->" if is_forward else "<-"})
        pattern += _arrow(edge, is_forward) + after.pattern
    return Drawn({"nodes": nodes, "relationships": relationships}, pattern)


def _arrow(edge: Edge, is_forward: bool) -> str:
    line = f"-[{_content((edge.type,), edge.properties)}]-"
    return f"{line}>" if is_forward else f"<{line}"


def _content(labels: tuple[str, ...], properties: dict[str, Any]) -> str:
    named = "".join(f":{_name(label)}" for label in labels if label)  # Neo4j gives a deleted relationship no type
    entries = ", ".join(f"{_name(key)}: {inline(value)}" for key, value in json_value(properties).items())
    return f"{named} {{{entries}}}".lstrip() if entries else named


def _name(name: str) -> str:
    return name if name.isidentifier() else inline(name)
