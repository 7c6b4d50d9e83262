"""How a catalog's live tools lead to one another."""

from collections.abc import Iterable, Iterator, Mapping
from typing import get_args

from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import Confidence, Derived, Tool
from ontology_tools.errors import ToolCallError

_STRONGEST_FIRST: tuple[Confidence, ...] = get_args(Confidence)


def cost_of(tool: Tool) -> float:
    return 1 if tool.cost_per_call is None else tool.cost_per_call


def tools_by(catalog: Catalog, key: str) -> Mapping[str, list[Tool]]:
    """The live tools under each name in their field `key`, such as `produces`, the cheapest first."""

    def build() -> dict[str, list[Tool]]:
        found: dict[str, list[Tool]] = {}
        for tool in sorted(catalog.live.values(), key=lambda tool: (cost_of(tool), tool.name)):
            for name in set(getattr(tool, key)):
                found.setdefault(name, []).append(tool)
        return found

    return catalog.memo(("tools by", key), build)


def current(catalog: Catalog, name: str) -> Tool | None:
    """The live tool that an edge to this name leads to: a deprecated tool stands for its replacement."""
    return catalog.live.get(name) or catalog.live.get(catalog.replacement(name) or "")


def dependencies(catalog: Catalog, tool: Tool) -> Iterator[tuple[Tool, Derived | None]]:
    """The other live tools that it DEPENDS_ON, in order, each with its edge if that was derived."""
    for name in tool.depends_on:
        needed = current(catalog, name)
        if needed and needed.name != tool.name:
            yield needed, derived_edge(tool, "depends_on", name)


def is_blocked(catalog: Catalog, tool: Tool) -> bool:
    """Whether it depends on a tool that is missing, hidden, or deprecated with nothing in its place."""
    return tool.name in catalog.blocked or (
        bool(tool.depends_on) and not all(current(catalog, name) for name in tool.depends_on)
    )


def derived_edge(tool: Tool, key: str, target: str) -> Derived | None:
    return next((edge for edge in tool.derived if edge.key == key and edge.target == target), None)


def weakest(confidences: Iterable[Confidence]) -> Confidence:
    return max(confidences, key=_STRONGEST_FIRST.index, default="EXTRACTED")


def check_count(name: str, value: int) -> None:
    if isinstance(value, bool) or not isinstance(value, int) or value < 0:
        raise ToolCallError(f"'{name}' must be a whole number, 0 or more, not {value!r:.40}.")
