"""What only a curator may do: see faults and findings, and write tools."""

import datetime as dt
import json
import time
from collections import Counter
from collections.abc import Sequence
from operator import itemgetter
from typing import Any

from ontology_tools.catalog.snapshot import Finding
from ontology_tools.execution.record import calls_log
from ontology_tools.operations.authoring import Start
from ontology_tools.server.console.browsing import as_typed, inputs, shown_result
from ontology_tools.server.console.pictures import cluster_colours
from ontology_tools.server.console.viewer import Viewer

_LISTED = 100
"""Of each kind of finding. The commands print them all."""
_CHECKED_UNASKED = 200
_NAMES_IN_GUIDE = 60


def check(viewer: Viewer, name: str | None = None, whole: bool = False) -> dict[str, Any]:
    """Of one tool, or of all. Until `whole` is asked for, a large catalog gets only what reading it found."""
    catalog = viewer.view.catalog
    is_whole = name is not None or whole or len(catalog.tools) <= _CHECKED_UNASKED
    findings = viewer.registry.check(*[name] if name else []) if is_whole else catalog.findings
    return _findings(findings) | {"whole": is_whole, "tools": len(catalog.tools)}


def analyze(viewer: Viewer) -> dict[str, Any]:
    catalog = viewer.view.catalog
    report = viewer.registry.analyze().as_dict()
    gaps: dict[str, list[dict[str, Any]]] = {}
    for gap in report["gaps"]:
        gaps.setdefault(gap["kind"], []).append(gap | {"is_tool": gap["subject"] in catalog.tools})
    colours = cluster_colours(catalog)
    clusters = [
        {"name": name, "colour": colours[name], "size": len(tools), "tools": tools[:4]}
        for name, tools in map(itemgetter("name", "tools"), report["clusters"])
    ]
    return {
        "counts": {part: len(entries) for part, entries in report.items()},
        "gaps": [{"kind": kind, "count": len(each), "listed": each[:_LISTED]} for kind, each in gaps.items()],
        "clusters": clusters[:_LISTED],
        "hubs": report["hubs"][:_LISTED],
        "surprises": report["surprises"][:_LISTED],
    }


def guide(viewer: Viewer) -> dict[str, Any]:
    """The labels, properties and relationships that a query can use."""
    return viewer.registry.authoring.guide(_NAMES_IN_GUIDE)


def open_tool(viewer: Viewer, name: str) -> dict[str, Any]:
    opened = viewer.registry.authoring.open(name)
    start = Start(opened.tool.name if opened.tool else name, opened.revision)
    return {"config": opened.config, "start": start._asdict(), "origin": opened.origin, "rivals": opened.rivals}


def review(viewer: Viewer, config: dict[str, Any]) -> dict[str, Any]:
    authoring = viewer.registry.authoring
    tool = authoring.drafted(config)
    obstacle = authoring.rehearsal_obstacle(tool)
    return _findings(authoring.review(tool)) | inputs(viewer, tool) | {"obstacle": obstacle}


def rehearse(
    viewer: Viewer, config: dict[str, Any], arguments: dict[str, Any], context: dict[str, Any]
) -> dict[str, Any]:
    """Also gives the trial in the form of a test, which the curator may keep."""
    authoring, arguments, context = viewer.registry.authoring, as_typed(arguments), as_typed(context)
    tool = authoring.drafted(config)
    _record(viewer, "tried", tool.name)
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
    _record(viewer, "saved", tool.name)
    return {"name": tool.name}


def delete(viewer: Viewer, start: Start) -> None:
    viewer.registry.authoring.delete(start)
    _record(viewer, "deleted", start.name)


def _findings(findings: Sequence[Finding]) -> dict[str, Any]:
    counts: Counter[str] = Counter()
    listed = []
    for finding in findings:
        counts[finding.severity] += 1
        if counts[finding.severity] <= _LISTED:
            listed.append(finding._asdict())
    return {"findings": listed, "counts": counts}


def _record(viewer: Viewer, outcome: str, name: str) -> None:
    now = dt.datetime.now(dt.UTC).isoformat(timespec="milliseconds")
    calls_log.info(json.dumps({"time": now, "caller": viewer.identity.subject, "tool": name, "outcome": outcome}))


ACTIONS = (check, analyze, guide, open_tool, review, rehearse, save, delete)
