"""The ontology's classes and links. A viewer is shown only what their own `describe` would tell them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from starlette.concurrency import run_in_threadpool

from ontology_tools.catalog.ontology import LinkDefinition
from ontology_tools.catalog.sight import Sight
from ontology_tools.catalog.tool import Tool
from ontology_tools.errors import UnknownToolError
from ontology_tools.server.console.drawing import Json, drawing, shortened
from ontology_tools.server.console.viewer import Viewer

_MAX_CLASSES, _MAX_LINKS = 30, 40
"""More than this is drawn one class at a time."""
_LINKS_OF_CLASS = 16
_DESCRIBE = Tool("describe", builtin="describe")


class _Tie(NamedTuple):
    """A link between two visible classes or, with no `link`, from a class to its parent."""

    start: str
    end: str
    link: LinkDefinition | None = None

    @property
    def classes(self) -> list[str]:
        edge_class = self.link and self.link.edge_class
        return [self.start, self.end, *([edge_class] if edge_class else [])]


_Names = dict[bool, str]
"""Of a link: with its arrow, and against it."""


def shown_classes(viewer: Viewer) -> list[str]:
    """None for a caller who has no `describe`, as the operator may have kept it from them."""
    return viewer.classes if viewer.curates or _own_describe(viewer) else []


def ontology(viewer: Viewer, name: str | None = None, room: int | None = None) -> dict[str, Any]:
    """Every class, and a picture of them all or of the one with this `name`. Too many get no picture."""
    sight = viewer.view.catalog.sight
    classes = [each for each in shown_classes(viewer) if each in sight.classes]  # a refresh may come between
    ties = _ties(sight, classes)
    listed = [{"name": each, "description": sight.ontology.descriptions.get(each, "")} for each in classes]
    answer = {"classes": listed, "ask": _own_builtin(viewer, "ask")}
    if name is None:
        fits = 0 < len(classes) <= _MAX_CLASSES and len(ties) <= _MAX_LINKS
        return answer | {"picture": _picture(classes, ties, None, room) if fits else None}
    _refuse_unknown(classes, name)
    own = [tie for tie in ties if name in tie.classes]
    picture = _picture([name], {tie: ties[tie] for tie in own[:_LINKS_OF_CLASS]}, name, room)
    rules = _rules(sight, name) if viewer.curates else None
    return answer | {"picture": picture, "left_out": len(own[_LINKS_OF_CLASS:]), "rules": rules}


async def members(viewer: Viewer, name: str) -> dict[str, Any]:
    """The rows of `describe` for one class, by what they are about."""
    _refuse_unknown(await run_in_threadpool(shown_classes, viewer), name)
    if viewer.curates:  # who sees it even if no tool offers it
        _, result = await run_in_threadpool(viewer.registry.authoring.rehearse, _DESCRIBE, {"class": name}, {})
    else:
        tool = await run_in_threadpool(_own_describe, viewer)
        result = await viewer.view.arun(tool or _DESCRIBE.name, {"class": name})
    rows = [{key: "" if text == "-" else text for key, text in row.items()} for row in result.rows]
    parts: dict[str, list[Json]] = {"properties": [], "links": [], "measures": []}
    for row in rows[1:]:  # the first is about the class itself
        if row["type"].startswith("link to "):
            parts["links"].append(row | {"to": row["type"].removeprefix("link to ")})
        else:
            parts["measures" if row["type"] == "measure" else "properties"].append(row)
    size = rows[0]["values"] if rows else None
    return parts | {"size": size, "notes": result.notes, "truncated": result.truncated}


def _own_describe(viewer: Viewer) -> str | None:
    return _own_builtin(viewer, "describe")


def _own_builtin(viewer: Viewer, builtin: str) -> str | None:
    """The name of a tool with which the viewer can call it."""
    tools = viewer.identity.view.catalog.live.values()
    return next((tool.name for tool in tools if tool.builtin == builtin and not tool.request), None)


def _refuse_unknown(classes: list[str], name: str) -> None:
    if name not in classes:
        raise UnknownToolError(f"There is no class named '{name[:100]}'.")


def _ties(sight: Sight, classes: list[str]) -> dict[_Tie, _Names]:
    ties: dict[_Tie, _Names] = {}
    for name in classes:
        parents = [each for each in sight.ontology.parents.get(name, ()) if each in classes]
        ties |= {_Tie(name, parent): {} for parent in parents}
        for word, route in sight.routes(name).items():
            step = route[0]
            is_inherited = any(sight.routes(parent).get(word) == route for parent in parents)
            if is_inherited or step.move in ("repeatedly", "off the edge"):
                continue
            ends = (name, step.far_class) if step.forward else (step.far_class, name)
            # The link's own name comes after that of the step onto its relationship, and so wins.
            ties.setdefault(_Tie(*ends, step.link), {})[step.forward] = word
    return ties


def _picture(first: list[str], ties: dict[_Tie, _Names], focus: str | None, room: int | None) -> Json:
    """A link's names are a box of their own between its ends, so that nothing is drawn over them."""
    classes = list(dict.fromkeys([*first, *(name for tie in ties for name in tie.classes)]))
    nodes = [
        {"kind": "class", "name": name, "label": shortened(name), "focus": name == focus, "colour": 0}
        for name in classes
    ]
    arrows: list[Json] = []
    for tie, names in ties.items():
        arrows += _arrows(tie, classes, middle=len(nodes))
        if tie.link:
            label = "\n".join(shortened(names.get(forward, "")) for forward in (True, False))
            nodes.append({"kind": "link", "name": _in_words(tie, names), "label": label})
    across, fitted = drawing(nodes, arrows), drawing(nodes, arrows, room)
    return min(across, fitted, key=lambda each: each["width"])


def _arrows(tie: _Tie, classes: list[str], middle: int) -> Iterator[Json]:
    start, end, *edge_class = map(classes.index, tie.classes)
    if tie.link is None:
        yield {"start": start, "end": end, "key": "kind_of"}
        return
    yield {"start": start, "end": middle, "key": "link_start"}
    yield {"start": middle, "end": end, "key": "link_end"}
    yield from ({"start": each, "end": middle, "key": "stands_for"} for each in edge_class)


def _in_words(tie: _Tie, names: _Names) -> str:
    ways = {True: (tie.start, tie.end), False: (tie.end, tie.start)}
    return ", ".join(f"{near}.{names[way]} leads to {far}" for way, (near, far) in ways.items() if way in names)


def _rules(sight: Sight, name: str) -> list[Json]:
    """Who is kept from what, by this class and those that govern it. For curators alone."""
    link = sight.ontology.edge_classes.get(name)
    rules: list[Json] = []
    for each in sight.governing(name):
        closed = [rule._asdict() for rule in each.properties if rule.closes]
        scope = each.scope and each.scope._asdict()
        roles = each.roles if each.roles or each.restricted else None
        rules.append({"of": each.name, "roles": roles, "scope": scope, "closed": closed})
    measures = [each._asdict() for each in sight.ontology.measures(name).values() if each.roles]
    if measures or link:
        rules.append({"of": name, "closed": measures, "ends": link and [link.start, link.end]})
    return rules


ACTIONS = (ontology, members)
