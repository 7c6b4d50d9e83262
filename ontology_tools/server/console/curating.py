"""What only a curator may do: see faults, findings and usage, and write tools."""

import datetime as dt
import json
import time
from collections import Counter
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ontology_tools.catalog.tool import digest_of
from ontology_tools.errors import DefinitionError
from ontology_tools.execution.record import calls_log
from ontology_tools.language.english import plural, slug, words
from ontology_tools.operations.authoring import Start
from ontology_tools.operations.merging import Side
from ontology_tools.server.console import advice
from ontology_tools.server.console.browsing import as_typed, inputs, shown_result
from ontology_tools.server.console.pictures import cluster_colours
from ontology_tools.server.console.viewer import Viewer
from ontology_tools.syntax.tokens import quote_name
from ontology_tools.usage.report import read_timeline

if TYPE_CHECKING:
    from ontology_tools.store.single_tool import Opened

_LISTED = 100
"""Of each kind of finding, until `every` one is asked for."""
_CHECKED_UNASKED = 200
_NAMES_IN_GUIDE = 60


def check(viewer: Viewer, name: str | None = None, whole: bool = False, every: bool = False) -> dict[str, Any]:
    """Of one tool, or of all. Until `whole` is asked for, a large catalog gets only what reading it found."""
    catalog = viewer.view.catalog
    is_whole = name is not None or whole or len(catalog.tools) <= _CHECKED_UNASKED
    findings = viewer.registry.check(*[name] if name else []) if is_whole else catalog.findings
    counts: Counter[str] = Counter()
    listed = []
    for tool, severity, message in findings:
        counts[severity] += 1
        if every or counts[severity] <= _LISTED:
            said = advice.finding(severity, advice.reworded(message))
            listed.append(said | _subject(viewer, tool, message))
    return {"findings": listed, "counts": counts, "whole": is_whole, "tools": len(catalog.tools)}


def analyze(viewer: Viewer, every: bool = False) -> dict[str, Any]:
    catalog, most = viewer.view.catalog, None if every else _LISTED
    report = viewer.registry.analyze().as_dict()
    gaps: dict[str, list[dict[str, Any]]] = {}
    for gap in report["gaps"]:
        offered = {"message": advice.reworded(gap["message"]), "draft": _tool_for(viewer, gap["kind"], gap["subject"])}
        gaps.setdefault(gap["kind"], []).append(gap | offered | {"is_tool": gap["subject"] in catalog.tools})
    colours = cluster_colours(catalog)
    clusters = [
        {"name": name, "colour": colours[name], "size": len(tools), "tools": tools[:4]}
        for name, tools in map(itemgetter("name", "tools"), report["clusters"])
    ]
    return {
        "counts": {part: len(entries) for part, entries in report.items()},
        "gaps": [{"kind": kind, "count": len(each), "listed": each[:most]} for kind, each in gaps.items()],
        "clusters": clusters[:most],
        "hubs": report["hubs"][:most],
        "surprises": report["surprises"][:most],
    }


def infer(viewer: Viewer) -> dict[str, int]:
    """How many edges were `added`, `removed` and left `unchanged`."""
    inference = viewer.registry.infer()
    _log(viewer, "inferred", None)
    return {outcome: len(edges) for outcome, edges in inference.as_dict().items()}


def usage(viewer: Viewer, since: str | None = None) -> dict[str, Any] | None:
    """None if the server keeps no record. A question's `made` is the tool that asks just that, if there is one."""
    if viewer.registry.record is None:
        return None
    tools = viewer.view.catalog.tools
    report = viewer.registry.usage(since=since).as_dict()
    made = {digest_of(tool.request or tool.cypher_query): name for name, tool in tools.items()}
    questions = [
        each | {"made": made.get(digest_of(each.get("request") or each["cypher_query"]))}
        for each in report["questions"]
        if each["calls"] > 1
    ]
    named = {each["name"] for each in report["tools"]} | {each["tool"] for each in report["failures"]}
    named.update(*(each["found"] for each in report["unanswered"]))
    return report | {"questions": questions, "without_a_page": sorted(named - tools.keys())}


def timeline(viewer: Viewer, since: str | None = None, tool: str | None = None) -> list[dict[str, Any]]:
    return read_timeline(_record_file(viewer), since, tool)


def tool_for_question(viewer: Viewer, question: str) -> dict[str, Any]:
    """A first draft, under the keys of a tool file."""
    config = viewer.registry.authoring.drafted_from(_record_file(viewer), question)
    return {"name": slug(config["description"].partition(", given")[0])[:64]} | config


def accept(viewer: Viewer, suggestion: str, dismiss: bool = False) -> None:
    (chosen,) = viewer.registry.accept(suggestion, record=_record_file(viewer), dismiss=dismiss)
    _log(viewer, "dismissed" if dismiss else "accepted", chosen["tool"])


def guide(viewer: Viewer) -> dict[str, Any]:
    """The labels, properties and relationships that a query can use."""
    return viewer.registry.authoring.guide(_NAMES_IN_GUIDE)


def open_tool(viewer: Viewer, name: str) -> dict[str, Any]:
    return _shown(viewer.registry.authoring.open(name))


def open_config(viewer: Viewer, config: dict[str, Any]) -> dict[str, Any]:
    """A new tool that starts from these keys of a tool file."""
    return {"config": viewer.registry.authoring.editable(config)}


def open_saved(viewer: Viewer, config: dict[str, Any]) -> dict[str, Any] | None:
    """The tool that a save of `config` made, if there was one and nobody has changed it since."""
    opened = viewer.registry.authoring.saved_as(config)
    return opened and _shown(opened)


def review(viewer: Viewer, config: dict[str, Any]) -> dict[str, Any]:
    authoring = viewer.registry.authoring
    tool = authoring.drafted(config)
    edited = authoring.editable(config)
    findings = [
        advice.finding(severity, advice.reworded(message), advice.fix_for(message, edited)) | {"tool": name}
        for name, severity, message in authoring.review(tool)
    ]
    counts = Counter(each["severity"] for each in findings)
    obstacle = authoring.rehearsal_obstacle(tool)
    return {"findings": findings, "counts": counts, "obstacle": obstacle} | inputs(viewer, tool)


def review_names(viewer: Viewer, config: dict[str, Any], start: Start | None) -> list[dict[str, Any]]:
    authoring = viewer.registry.authoring
    return list(advice.on_names(authoring, viewer.view.catalog, authoring.editable(config), start))


def rehearse(
    viewer: Viewer, config: dict[str, Any], arguments: dict[str, Any], context: dict[str, Any]
) -> dict[str, Any]:
    """Also gives the trial in the form of a test, which the curator may keep."""
    authoring, arguments, context = viewer.registry.authoring, as_typed(arguments), as_typed(context)
    tool = authoring.drafted(config)
    _log(viewer, "tried", tool.name)
    start = time.perf_counter()
    call, result = authoring.rehearse(tool, arguments, context)
    shown = shown_result(result, start)
    given = {
        "arguments": {name: call.values[name] for name in arguments},
        "context": {each.bind: call.values[each.name] for each in call.parameters if each.bind},
    }
    test = {key: values for key, values in given.items() if values} | {"min_rows": 1}
    return shown | {"rolled_back": bool(tool.writes), "test": test if result.rows else None}


def save(
    viewer: Viewer, config: dict[str, Any], start: Start | None, arguments: dict[str, Any], context: dict[str, Any]
) -> dict[str, Any]:
    authoring = viewer.registry.authoring
    tool = authoring.drafted(config)
    authoring.save(tool, start, as_typed(arguments), as_typed(context))
    _log(viewer, "saved", tool.name)
    return {"name": tool.name}


def combine(
    viewer: Viewer, start: Start, base: dict[str, Any], config: dict[str, Any], choices: dict[str, Side]
) -> dict[str, Any]:
    """Merge `config` with what others have saved since the tool was opened as `base`. Nothing is written.

    `saved` is the tool as it is now, or None if it is gone.
    """
    authoring = viewer.registry.authoring
    saved = authoring.successor(start, base)
    if saved is None:
        return {"saved": None}
    merged = authoring.combined(base, config, saved, choices)
    return {
        "saved": _shown(saved),
        "config": merged.config,
        "conflicts": [each._asdict() for each in merged.conflicts],
        "mine": [each._asdict() for each in merged.mine],
        "theirs": [each._asdict() for each in merged.theirs],
    }


def dependents(viewer: Viewer, name: str) -> list[str]:
    return viewer.registry.authoring.dependents(name)


def delete(viewer: Viewer, start: Start) -> None:
    viewer.registry.authoring.delete(start)
    _log(viewer, "deleted", start.name)


def _shown(opened: "Opened") -> dict[str, Any]:
    start = Start(opened.name, opened.revision, opened.node)
    return {"config": opened.config, "start": start._asdict(), "origin": opened.origin, "rivals": opened.rivals}


def _subject(viewer: Viewer, name: str, message: str) -> dict[str, Any]:
    """A finding's `tool` may also name a class, a label or a role. `page` is the one that shows it, if any does."""
    catalog = viewer.view.catalog
    is_role = message.startswith("The role has drifted")
    may_be_tool = not (is_role or message.startswith("The class "))  # a tool may have the same name
    is_tool = may_be_tool and (name in catalog.tools or name in catalog.faulty or advice.is_misnomer(message))
    is_class = name in catalog.sight.classes and not is_role
    is_from_a_file = name in catalog.tools and catalog.tools[name].origin is not None
    page = "tool" if is_tool else "ontology" if is_class else None
    return {"tool": name, "page": page, "editable": is_tool and not is_from_a_file}


def _tool_for(viewer: Viewer, gap: str, subject: str) -> dict[str, Any] | None:
    """A first draft of a tool that would close the gap."""
    if viewer.registry.authoring.reaches_catalog(subject):
        return None
    if gap == "unreached_class":
        things, query = plural(words(subject)), f"MATCH (n:{quote_name(subject)})\nRETURN n"
    elif gap == "unreached_relationship":
        things, query = f"{words(subject)} links", f"MATCH (a)-[:{quote_name(subject)}]->(b)\nRETURN a, b"
    else:
        return None
    return {"name": f"list_{slug(things)}"[:64], "description": f"Lists {things}.", "cypher_query": query}


def _record_file(viewer: Viewer) -> Path:
    path = viewer.registry.record
    if path is None:
        raise DefinitionError("This server keeps no record. Start it with --record FILE.")
    return path


def _log(viewer: Viewer, outcome: str, name: str | None) -> None:
    now = dt.datetime.now(dt.UTC).isoformat(timespec="milliseconds")
    calls_log.info(json.dumps({"time": now, "caller": viewer.identity.subject, "tool": name, "outcome": outcome}))


ACTIONS = (
    *(check, analyze, infer, guide),
    *(usage, timeline, tool_for_question, accept),
    *(open_tool, open_config, open_saved, review, review_names, rehearse, save, combine, dependents, delete),
)
