"""Which tools, data models and dependencies a picture shows. It is always few enough to read."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import Derived, Tool
from ontology_tools.discovery.links import dependencies, derived_edge
from ontology_tools.discovery.planning import Plan
from ontology_tools.errors import UnknownToolError
from ontology_tools.server.console.drawing import drawing, shortened
from ontology_tools.server.console.viewer import Viewer
from ontology_tools.server.toolsets import plan_for_agent

_MAX_TOOLS, _MAX_ARROWS, _MAX_WIDTH = 40, 100, 1800
"""More than this is drawn as clusters."""
_CLUSTERS, _TOOLS_OF_CLUSTER, _MODELS_OF_CLUSTER = 24, 14, 20
_NEIGHBOURS = 10
"""At each distance, on each side of the focus."""


class Box(NamedTuple):
    kind: Literal["tool", "data", "more"]
    name: str
    step: int = 0
    """Lets one thing be drawn on both sides of another, so that no arrow has to turn back."""
    by: str = ""
    """For `more`: the key under which the tools that are left out name this data model."""
    left_out: int = 0


class Arrow(NamedTuple):
    """Points the way that work flows."""

    start: Box
    end: Box
    key: str
    derived: Derived | None = None


def picture(
    viewer: Viewer, tool: str | None = None, data: str | None = None, cluster: str | None = None
) -> dict[str, Any]:
    """The neighbourhood of a tool or a data model, one cluster or, with none of these, everything."""
    catalog = viewer.view.catalog
    if tool is None and data is not None and data in catalog.tools and Box("data", data) not in _touching(catalog):
        tool = data  # the search box takes either
    if tool is not None:
        if tool not in catalog.tools:
            raise UnknownToolError(f"There is no tool named '{tool[:100]}'.")
        return _neighbourhood(catalog, Box("tool", tool))
    if data is not None:
        if Box("data", data) not in _touching(catalog):
            raise UnknownToolError(f"There is no tool or data model named '{data[:100]}'.")
        return _neighbourhood(catalog, Box("data", data))
    if cluster is not None:
        return _one_cluster(catalog, cluster)
    if len(catalog.live) <= _MAX_TOOLS and len(_arrows(catalog)) <= _MAX_ARROWS:
        whole = _drawn(catalog, [Box("tool", name) for name in catalog.live], _arrows(catalog))
        if whole["width"] <= _MAX_WIDTH or len(cluster_colours(catalog)) == 1:
            return whole
    return _overview(catalog)


def plan(viewer: Viewer, goal: str, have: list[str], room: int | None = None) -> dict[str, Any]:
    """The plan that an agent gets. If its picture is wider than `room`, it runs from top to bottom instead."""
    found = plan_for_agent(viewer.view, goal, have)
    catalog = viewer.view.catalog
    tools = {step.tool: catalog.resolve(step.tool) for step in found.steps}
    arrows = list(dict.fromkeys(_chain(catalog, found, tools)))
    nodes = [Box("tool", name) for name in tools]
    goal_node = Box("tool" if found.goal in tools else "data", found.goal)
    drawn = _drawn(catalog, nodes, arrows, goal_node, room) if nodes and len(arrows) <= _MAX_ARROWS else None
    return found.as_dict() | {
        "cost": f"{found.cost:.12g}",
        "descriptions": [tool.description for tool in tools.values()],
        "obstacles": [viewer.view.host.obstacle(tool) for tool in tools.values()],
        "picture": drawn,
    }


def _chain(catalog: Catalog, found: Plan, tools: Mapping[str, Tool]) -> Iterator[Arrow]:
    for step in found.steps:
        for arrow in _arrows_of(catalog, tools[step.tool]):
            is_awaited = arrow.key == "depends_on" and arrow.start.name in step.after
            reaches_goal = step is found.steps[-1] and arrow.end == Box("data", found.goal)
            if arrow.key == "requires" or is_awaited or reaches_goal:
                yield arrow
        for earlier, models in step.after.items():
            made = (arrow for arrow in _arrows_of(catalog, tools[earlier]) if arrow.key == "produces")
            yield from (arrow for arrow in made if arrow.end.name in models)


def _arrows_of(catalog: Catalog, tool: Tool) -> Iterator[Arrow]:
    node = Box("tool", tool.name)
    for needed, derived in dependencies(catalog, tool):
        yield Arrow(Box("tool", needed.name), node, "depends_on", derived)
    for model in tool.requires:
        yield Arrow(Box("data", model), node, "requires", derived_edge(tool, "requires", model))
    for model in tool.produces:
        yield Arrow(node, Box("data", model), "produces", derived_edge(tool, "produces", model))


def _arrows(catalog: Catalog) -> list[Arrow]:
    return catalog.memo("arrows", lambda: [a for tool in catalog.live.values() for a in _arrows_of(catalog, tool)])


def _touching(catalog: Catalog) -> Mapping[Box, list[Arrow]]:
    def build() -> dict[Box, list[Arrow]]:
        touching: dict[Box, list[Arrow]] = {}
        for arrow in _arrows(catalog):
            for node in (arrow.start, arrow.end):
                touching.setdefault(node, []).append(arrow)
        return touching

    return catalog.memo("arrows by node", build)


def _neighbourhood(catalog: Catalog, focus: Box) -> dict[str, Any]:
    """What leads to the focus and what it leads to, two steps each way."""
    touching = _touching(catalog)
    own = touching.get(focus) or list(_arrows_of(catalog, catalog.tools[focus.name]))  # it may be deprecated
    arrows: list[Arrow] = []
    left_out = 0
    for direction in (-1, 1):
        frontier = [focus]
        for _ in range(2):
            added: list[Arrow] = []
            for node in frontier:
                around = own if node == focus else touching.get(node._replace(step=0), [])
                shown, rest = _step_from(node, direction, around, room=max(1, _NEIGHBOURS // len(frontier)))
                added += shown
                left_out += rest
            arrows += added
            frontier = list(dict.fromkeys(arrow.end if direction > 0 else arrow.start for arrow in added))
    return _drawn(catalog, [focus], arrows, focus) | {"focus": focus._asdict(), "left_out": left_out}


def _step_from(node: Box, direction: int, around: list[Arrow], room: int) -> tuple[list[Arrow], int]:
    """The arrows that fit on one side of a node, and how many more there are that no `more` box stands for."""
    near, far = ("start", "end") if direction > 0 else ("end", "start")
    onward = [arrow for arrow in around if getattr(arrow, near) == node._replace(step=0)]
    pairs = [(arrow, getattr(arrow, far)) for arrow in onward[:room]]
    rest = len(onward) - len(pairs)
    if rest and node.kind == "data":
        pairs.append((onward[0]._replace(derived=None), Box("more", node.name, by=onward[0].key, left_out=rest)))
        rest = 0
    step = node.step + direction
    return [arrow._replace(**{near: node, far: other._replace(step=step)}) for arrow, other in pairs], rest


def _one_cluster(catalog: Catalog, cluster: str) -> dict[str, Any]:
    """Its best connected tools, between the data that most of them need and the data that most of them produce."""
    touching = _touching(catalog)
    members = [Box("tool", name) for name, its in _cluster_of(catalog).items() if its == cluster]
    if not members:
        raise UnknownToolError(f"There is no cluster named '{cluster[:100]}'. Clusters change with the tools.")
    tools = sorted(members, key=lambda node: -len(touching.get(node, ())))[:_TOOLS_OF_CLUSTER]
    near = [
        arrow._replace(end=arrow.end._replace(step=1)) if arrow.key == "produces" else arrow
        for arrow in dict.fromkeys(arrow for node in tools for arrow in touching.get(node, ()))
    ]
    models = Counter(node for arrow in near for node in (arrow.start, arrow.end) if node.kind == "data")
    shown = {*tools, *(node for node, _ in models.most_common(_MODELS_OF_CLUSTER))}
    arrows = [arrow for arrow in near if arrow.start in shown and arrow.end in shown][:_MAX_ARROWS]
    counts = {"shown": len(tools), "size": len(members), "left_out": len(near) - len(arrows)}
    return _drawn(catalog, tools, arrows) | counts


def _overview(catalog: Catalog) -> dict[str, Any]:
    """The largest clusters, and the pairs of them between which the most work flows."""
    cluster_of, colours = _cluster_of(catalog), cluster_colours(catalog)
    sizes = Counter(cluster_of.values())
    places = {name: place for place, (name, _) in enumerate(sizes.most_common(_CLUSTERS))}
    flows: Counter[tuple[int, int]] = Counter()
    makers: dict[str, Counter[int]] = defaultdict(Counter)
    users: dict[str, Counter[int]] = defaultdict(Counter)
    for start, end, key, _ in _arrows(catalog):
        first, second = (places.get(cluster_of[n.name], -1) if n.kind == "tool" else -1 for n in (start, end))
        if key == "produces":
            makers[end.name][first] += 1
        elif key == "requires":
            users[start.name][second] += 1
        else:
            flows[min(first, second), max(first, second)] += 1
    for model, making in makers.items():
        for first, second in itertools.product(making, users[model]):
            flows[min(first, second), max(first, second)] += min(making[first], users[model][second])
    links = [pair for pair, _ in flows.most_common() if 0 <= pair[0] != pair[1]]
    return {
        "overview": [{"name": name, "size": sizes[name], "colour": colours[name]} for name in places],
        "links": links[:_CLUSTERS],
        "tools": len(cluster_of),
        "cluster_count": len(sizes),
    }


def _cluster_of(catalog: Catalog) -> Mapping[str, str]:
    from ontology_tools.insight.clusters import cluster_of  # loads numpy

    return cluster_of(catalog)


def cluster_colours(catalog: Catalog) -> Mapping[str, int | None]:
    """Each cluster's place by size, which is its colour on every page."""
    from ontology_tools.insight.clusters import UNGROUPED

    names = dict.fromkeys(_cluster_of(catalog).values())
    return {name: None if name == UNGROUPED else place for place, name in enumerate(names)}


def _drawn(
    catalog: Catalog, first: list[Box], arrows: list[Arrow], focus: Box | None = None, room: int | None = None
) -> dict[str, Any]:
    nodes = list(dict.fromkeys([*first, *(node for arrow in arrows for node in (arrow.start, arrow.end))]))
    index = {node: place for place, node in enumerate(nodes)}
    cluster_of, colours = _cluster_of(catalog), cluster_colours(catalog)
    clusters = [cluster_of.get(node.name) if node.kind == "tool" else None for node in nodes]
    boxes = [
        node._asdict() | {"label": _label(node), "focus": node == focus, "colour": colours.get(cluster or "")}
        for node, cluster in zip(nodes, clusters, strict=True)
    ]
    lines = [
        {"start": index[start], "end": index[end], "key": key}
        | {"derived": derived and (derived.reason or derived.confidence)}
        for start, end, key, derived in arrows
    ]
    shown = [{"name": name, "colour": colour} for name, colour in colours.items() if name in clusters]
    return drawing(boxes, lines, room) | {"clusters": shown}


def _label(node: Box) -> str:
    return f"{node.left_out:,} more" if node.kind == "more" else shortened(node.name)


ACTIONS = (picture, plan)
