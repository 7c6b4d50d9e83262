"""What anyone may do in the console, within their own view: list, read and run tools."""

import time
from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeInt
from starlette.concurrency import run_in_threadpool

from ontology_tools.catalog.access import roles_named
from ontology_tools.catalog.coercion import Unquoted
from ontology_tools.catalog.links import LINKS
from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import Tool
from ontology_tools.discovery.links import derived_edge
from ontology_tools.errors import UnknownToolError
from ontology_tools.execution.result import Result
from ontology_tools.server.console.advice import reworded
from ontology_tools.server.console.charts import chart_of
from ontology_tools.server.console.classes import shown_classes
from ontology_tools.server.console.confirming import pending_write
from ontology_tools.server.console.naming import matches
from ontology_tools.server.console.viewer import Viewer
from ontology_tools.syntax.tokens import tokenize

PAGE_SIZE = 50
_CHOICES, _RELATED = 200, 8
_Texts = Annotated[list[Annotated[str, Field(max_length=2000)]], Field(max_length=200)]
Shared = Literal["domain", "capabilities", "requires", "produces", "roles", "for_class", "returns"]
"""The edges that tools can have in common."""


def session(viewer: Viewer) -> dict[str, Any]:
    catalog, host = viewer.view.catalog, viewer.view.host
    about = {
        "subject": viewer.identity.subject,
        "authenticates": viewer.gate.authenticates,
        "curates": viewer.curates,
        "has_ontology": bool(shown_classes(viewer)),
        "stale": host.freshness.failure is not None,
    }
    if not viewer.curates:
        return about
    roles = sorted({*roles_named(catalog), *catalog.role_parents})
    return about | {"roles": roles[:_CHOICES], "store": host.catalog_location}


def tools(
    viewer: Viewer,
    search: str = "",
    by: Shared | Literal["cluster"] = "domain",
    value: str = "",
    page: NonNegativeInt = 0,
) -> dict[str, Any]:
    """One page of the tools that match `search`, of those that have `value` under the key `by`."""
    catalog = viewer.view.catalog
    faults = _faults(viewer)
    names, why = [*faults, *catalog.tools], {}
    if search := search.strip():
        why = {match.name: match.why for match in viewer.view.search(search, len(catalog.tools))}
        part = search.lower().replace(" ", "_")
        names = list(dict.fromkeys([*sorted((name for name in names if part in name.lower()), key=len), *why]))
    if value:
        names = list(filter(_having(catalog, by, value).__contains__, names))

    def row(name: str) -> dict[str, Any]:
        if name in faults:
            return {"name": name, "description": faults[name], "marks": ["faulty"], "domain": []}
        return _summary(viewer, catalog.tools[name]) | {"why": why.get(name)}

    names = [name for name in names if name in faults or name in catalog.tools]  # search may have seen a newer catalog
    return {
        "tools": [row(name) for name in names[page * PAGE_SIZE : (page + 1) * PAGE_SIZE]],
        "matching": len(names),
        "page_size": PAGE_SIZE,
        "total": len(catalog.tools) + len(faults),
        "domains": sorted(_counts(catalog, "domain").most_common(_CHOICES)),
    }


def tool(viewer: Viewer, name: str) -> dict[str, Any]:
    view = viewer.view
    if fault := _faults(viewer).get(name) or _misnamed(viewer, name):
        return {"name": name, "fault": fault}
    if not viewer.curates and name not in view.catalog.tools and name not in view.catalog.aliases:
        raise UnknownToolError(f"There is no tool named '{name[:100]}'.")  # the owner's view would tell of a fault
    found = view.tool(name)
    obstacle = view.host.obstacle(found)
    if found.name not in viewer.identity.view.catalog.tools:
        obstacle = "your own roles do not include it. View as one of its roles to run it"
    config = found.as_config()
    settings = (
        "endpoint",
        "builtin",
        "version",
        "aliases",
        "cost_per_call",
        "latency_ms",
        "timeout",
        "max_rows",
        "cache_ttl",
    )
    return (
        _summary(viewer, found)
        | inputs(viewer, found)
        | {
            "query": list(_highlighted(found.cypher_query or "")),
            "request": found.request if viewer.is_owner else None,  # it may name what is closed to others
            "origin": found.origin,
            "digest": found.digest,
            "obstacle": obstacle,
            "examples": found.examples,
            "settings": {key: config[key] for key in settings if key in config},
            "edges": {key: [_edge(found, key, target) for target in getattr(found, key)] for key in LINKS},
            "replacement": view.replacement(found.name),
            "next": [each["name"] for each in view.next_tools(found.name)[:_RELATED]],
            "substitutes": [each["name"] for each in view.substitutes(found.name)],
        }
    )


def suggest(viewer: Viewer, keys: list[Shared | Literal["tools"]], text: str = "") -> list[str]:
    """Names to complete a field with."""
    catalog = viewer.view.catalog
    names = {name for key in keys for name in (catalog.live if key == "tools" else _counts(catalog, key))}
    if viewer.curates and "roles" in keys:
        names |= viewer.registry.authoring.roles()
    text = text.lower()
    found = [name for name in names if text in name.lower()]
    return sorted(found, key=lambda name: (not name.lower().startswith(text), name))[:20]


def match(viewer: Viewer, texts: _Texts) -> list[list[dict[str, Any]]]:
    """For each text, the tools and data models that it names."""
    return matches(viewer.view.catalog, texts)


async def run(
    viewer: Viewer, name: str, arguments: dict[str, Any], ask_first: bool = False, confirmation: str | None = None
) -> dict[str, Any]:
    """With `ask_first`, a write answers with a question, until it is called with that question's `confirmation`.

    Without it the call just runs, as the same caller's would over MCP: a program has nobody to ask.
    """
    arguments = as_typed(arguments)
    write = await run_in_threadpool(pending_write, viewer.identity, name, arguments) if ask_first else None
    if write and not write.use(confirmation):
        return {"question": write.question()}
    start = time.perf_counter()
    result = await viewer.identity.view.arun(name, arguments)
    return shown_result(result, start) | {"wrote": result.wrote or write is not None}


def as_typed(values: dict[str, Any]) -> dict[str, Any]:
    """What was typed into a form means what it would on the command line."""

    def unquoted(value: object) -> object:
        return Unquoted(value) if isinstance(value, str) else value

    return {
        key: list(map(unquoted, each)) if isinstance(each, list) else unquoted(each) for key, each in values.items()
    }


def shown_result(result: Result, start: float) -> dict[str, Any]:
    """With its columns listed, since a browser reorders keys that look like numbers."""
    columns = list(dict.fromkeys(column for row in result.rows for column in row))
    milliseconds = round((time.perf_counter() - start) * 1000)
    shown = result.as_dict()
    chart = None if result.wrote else chart_of(shown["rows"], columns)
    statements = [
        each | {"cypher": list(_highlighted(each["cypher"]))} for each in result.provenance.get("statements", ())
    ]
    more = {"columns": columns, "chart": chart, "statements": statements}
    return shown | more | {"text": result.text, "milliseconds": milliseconds} | _said(result)


def _said(result: Result) -> dict[str, Any]:
    """Beside rows, the page shows what a write did as a note. Without rows it shows the whole text."""
    if result.changes is None or not result.rows:
        return {}
    return {"notes": [result.remarks[0], *result.notes]}


def inputs(viewer: Viewer, tool: Tool) -> dict[str, Any]:
    """`builtin` is given if the parameters are that built-in's own, and `classes` are then the choices for one."""
    typed = {each.name for each in tool.declared if each.type}
    builtin = None if tool.request else tool.builtin
    parameters = [
        each.as_config()
        | {"name": each.name, "required": each.required}
        | {"match": each.match if viewer.is_owner else None}
        | {"source": "declared" if builtin or each.name in typed else "guessed" if each.guessed else "inferred"}
        for each in viewer.view.host.parameters(tool)
    ]
    classes = viewer.classes if builtin in ("describe", "find", "ask") else []
    schema = viewer.view.input_schema(tool)
    return {"parameters": parameters, "input_schema": schema, "builtin": builtin, "classes": classes}


def _faults(viewer: Viewer) -> dict[str, str]:
    findings = viewer.view.catalog.findings if viewer.curates else ()
    return {finding.tool: reworded(finding.message) for finding in findings if finding.severity == "error"}


def _misnamed(viewer: Viewer, name: str) -> str | None:
    catalog = viewer.view.catalog
    if not viewer.curates or name in catalog.tools or name in catalog.aliases:
        return None
    key = viewer.registry.authoring.misnomer(name)
    return key and f"Its query is under `{key}`, which nothing reads. Saving it puts the query where it belongs."


def _counts(catalog: Catalog, key: str) -> Counter[str]:
    return catalog.memo(("counts", key), lambda: Counter(n for t in catalog.tools.values() for n in getattr(t, key)))


def _having(catalog: Catalog, by: str, value: str) -> set[str]:
    if by == "cluster":
        from ontology_tools.insight.clusters import cluster_of

        return {name for name, cluster in cluster_of(catalog).items() if cluster == value}
    return {name for name, tool in catalog.tools.items() if value in getattr(tool, by)}


def _summary(viewer: Viewer, tool: Tool) -> dict[str, Any]:
    marks = {
        "writes": not tool.read_only,
        "restricted": not viewer.view.host.is_open(tool),
        "deprecated": tool.deprecated,
        "unavailable": not viewer.view.runnable(tool),
    }
    held = [mark for mark, holds in marks.items() if holds]
    return {"name": tool.name, "description": tool.description, "domain": tool.domain, "marks": held}


def _edge(tool: Tool, key: str, target: str) -> dict[str, Any]:
    derived = derived_edge(tool, key, target)
    return {"name": target, "derived": derived and (derived.reason or derived.confidence)}


def _highlighted(query: str) -> Iterator[tuple[str, str]]:
    """Pairs of a kind and a text, which together spell the query."""
    end = 0
    for token in tokenize(query):
        yield from (("gap", query[end : token.start]), (token.kind, token.text))
        end = token.end
    if query[end:]:
        yield "gap", query[end:]


ACTIONS = (session, tools, tool, suggest, match, run)
