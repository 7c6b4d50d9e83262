"""Every tool against the engine, the data and its own tests."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from ontology_tools.backends import check_portable
from ontology_tools.catalog.coercion import NUMBER_OR_STRING, shown
from ontology_tools.catalog.definition import unused_by
from ontology_tools.catalog.snapshot import Catalog, Finding
from ontology_tools.catalog.tool import Tool
from ontology_tools.errors import ToolCallError
from ontology_tools.execution.data_check import DataCheck, unlabelled
from ontology_tools.execution.pipeline import Pipeline
from ontology_tools.execution.runners import missing_runner
from ontology_tools.operations.engine_check import EngineCheck
from ontology_tools.operations.ontology_check import class_findings, tool_findings
from ontology_tools.progress import Progress, silent
from ontology_tools.store import CatalogStore
from ontology_tools.store.drift import inheritance_added, roles_added
from ontology_tools.store.stored import name_of
from ontology_tools.store.writing import has_drifted
from ontology_tools.syntax.analysis import is_ordered

_SEVERITIES = ("error", "warning", "note")


def check(
    pipeline: Pipeline, names: Iterable[str] = (), *, portable: bool = False, progress: Progress = silent
) -> list[Finding]:
    """What is wrong with these tools, or with all. Errors come first."""
    catalog = pipeline.store.catalog
    faulty = {*(finding.tool for finding in catalog.findings), *catalog.sight.ontology.classes}
    chosen = {name if name in faulty else catalog.resolve(name).name for name in names}
    tools = [tool for tool in catalog.tools.values() if not chosen or tool.name in chosen]
    findings = [finding for finding in catalog.findings if not chosen or finding.tool in chosen]
    stored = pipeline.store.stored()
    for tool in tools:
        if any(has_drifted(stored, node) for node in stored.tools.get(tool.name, ())):
            remedy = "Copy the edit there, or undo it with `load --replace`."
            findings.append(
                Finding(tool.name, "warning", f"It has drifted from {tool.origin} by a hand edit. {remedy}")
            )
        for granted in (each for node in stored.tools.get(tool.name, ()) for each in roles_added(stored, node)):
            problem = f"It has drifted from {tool.origin}: the graph also gives it to the role {name_of(granted.far)}."
            findings.append(
                Finding(tool.name, "warning", f"{problem} Add that there, or undo it with `load --replace`.")
            )
    if not chosen or chosen - catalog.tools.keys():
        findings += (each for each in class_findings(pipeline.store, catalog) if not chosen or each.tool in chosen)
    if not chosen:
        findings += _misspelt_queries(pipeline.store)
        for role, parent in inheritance_added(stored):
            problem = f"The role has drifted from the files: the graph gives it the tools of {parent}."
            findings.append(
                Finding(role, "warning", f"{problem} Add that under `roles` in a file, or delete the edge.")
            )
    findings += examine(pipeline, tools, portable=portable, progress=progress)
    return sorted(findings, key=lambda finding: (_SEVERITIES.index(finding.severity), finding.tool))


def _misspelt_queries(store: CatalogStore) -> Iterator[Finding]:
    for node, key in store.misnamed_tools():
        yield Finding(name_of(node), "warning", f"It is not served, as it has `{key}`. Did you mean `cypher_query`?")


def examine(
    pipeline: Pipeline, tools: list[Tool], *, portable: bool = False, progress: Progress = silent
) -> Iterator[Finding]:
    """The part of `check` that needs only the tools themselves, so it serves for one that is not saved yet."""
    engine, embedded = EngineCheck(pipeline.store.data.check), EngineCheck(check_portable)
    data = DataCheck(pipeline.store.data, "\n".join(tool.cypher_query or "" for tool in tools))
    catalog = pipeline.store.catalog
    for done, tool in enumerate(tools, 1):
        warnings = list(_parameter_warnings(pipeline, tool))
        if objection := missing_runner(tool) or engine.of_tool(tool):
            yield Finding(tool.name, "error", objection)
        else:
            if portable and (objection := embedded.of_tool(tool)):
                yield Finding(tool.name, "error", f"It would not run on the embedded engine. {objection}")
            warnings += data.problems(tool)
            warnings += () if pipeline.store.is_apart else unlabelled(tool)
            warnings += _endpoint_warnings(pipeline, tool)
            yield from tool_findings(pipeline, catalog, tool)
            yield from test_findings(pipeline, tool, catalog)
        if tool.effects.external and not pipeline.policy.allow_external:
            warnings.append(f"It uses {tool.effects.external}, so it runs only under --allow-external.")
        yield from (Finding(tool.name, "warning", warning) for warning in warnings)
        progress("Checking tools", done, len(tools))


def _parameter_warnings(pipeline: Pipeline, tool: Tool) -> Iterator[str]:
    unused = unused_by(tool, tool.declared)
    yield from (f"It declares '{name}', but the query has no ${name}." for name in unused)
    parameters = pipeline.parameters(tool)
    used = {parameter.name for parameter in parameters}.difference(unused)
    for name in pipeline.policy.bind.keys() - used if tool.builtin != "read_cypher" else ():
        remedy = " Give the ontology's classes a `scope`." if tool.builtin else ""
        yield f"It does not use ${name}, so --bind does not limit it.{remedy}"
    for parameter in parameters:
        if parameter.guessed and not parameter.bind:
            likely = "float" if parameter.type == NUMBER_OR_STRING else parameter.type
            yield (
                f"Nothing tells the type of ${parameter.name}, so it is taken as a {parameter.type}. "
                f"Declare it: parameters: {{{parameter.name}: {{type: {likely}}}}}"
            )


def _endpoint_warnings(pipeline: Pipeline, tool: Tool) -> Iterator[str]:
    if tool.endpoint and tool.endpoint not in pipeline.policy.handlers:
        yield f"It has no handler '{tool.endpoint}' here, so it cannot run. Pass --handlers module:name."
    if tool.endpoint and tool.writes is None:
        yield "It does not say `writes`, so it runs without --allow-writes though it may write. Add true or false."


def test_findings(pipeline: Pipeline, tool: Tool, catalog: Catalog) -> Iterator[Finding]:
    if tool.tests and (obstacle := pipeline.rehearsal_obstacle(tool)):
        yield Finding(tool.name, "note", f"Its tests were skipped: {obstacle}.")
        return
    for number, test in enumerate(tool.tests, 1):
        if failure := _failure(pipeline, tool, test, catalog):
            yield Finding(tool.name, "error", f"Test {number}, with {shown(test.get('arguments', {}))}, {failure}")


def _failure(pipeline: Pipeline, tool: Tool, test: dict[str, Any], catalog: Catalog) -> str | None:
    expected_error = test.get("error")
    try:
        _, result = pipeline.rehearse(tool, test.get("arguments"), test.get("context", {}), catalog)
    except ToolCallError as error:
        if expected_error is True or (expected_error and expected_error.lower() in str(error).lower()):
            return None
        return f"failed{f' without the words {expected_error!r}' if expected_error else ''}: {error}"
    if expected_error:
        return f"should have failed, but returned {_excerpt(result.rows)}."
    if "min_rows" in test:
        return None if len(result.rows) >= test["min_rows"] else f"returned {len(result.rows)} rows, too few."
    if result.truncated:
        return "returned more than the limits allow, so `rows` cannot be the whole result. Use `min_rows`."
    request = tool.request or (test.get("arguments", {}) if tool.builtin == "ask" else {})
    arrange: Any = list if request.get("order_by") or is_ordered(tool.cypher_query or "") else Counter
    if arrange(map(_comparable, result.rows)) == arrange(map(_comparable, test["rows"])):
        return None
    return f"returned {_excerpt(result.rows)}, not {_excerpt(test['rows'])}."


def _comparable(value: Any) -> Any:
    """Hashable. 1 equals 1.0 but not true, and floats are rounded, as engines add in different orders."""
    if isinstance(value, dict):
        return frozenset((key, _comparable(item)) for key, item in value.items())
    if isinstance(value, list):
        return tuple(map(_comparable, value))
    if isinstance(value, float) and not value.is_integer():
        return float(f"{value:.12g}")
    return (bool, value) if isinstance(value, bool) else value


def _excerpt(rows: list[dict[str, Any]]) -> str:
    text = json.dumps(rows, ensure_ascii=False)
    return text if len(text) <= 300 else f"{text[:300]}... ({len(rows)} rows)"
