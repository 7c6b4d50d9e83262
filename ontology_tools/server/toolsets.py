"""What an MCP client is offered, in the protocol's own shapes: every tool, or the three that find the rest."""

import hashlib
import logging
from bisect import bisect_right
from collections.abc import Awaitable, Mapping
from typing import Any

from pydantic_core import to_json

from ontology_tools.catalog.parameter import Parameter
from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import Tool
from ontology_tools.discovery.planning import Plan
from ontology_tools.errors import OntologyToolsError, ToolCallError
from ontology_tools.execution.argument_names import without_additions
from ontology_tools.execution.inputs import input_schema
from ontology_tools.execution.replies import for_model
from ontology_tools.execution.result import Result
from ontology_tools.execution.runners.runner import Reach
from ontology_tools.execution.schemas import with_lone_unions
from ontology_tools.view import ToolView

log = logging.getLogger("ontology_tools")
Json = dict[str, Any]
_META = "ontology-tools/result"
PAGE_SIZE = 1000
"""Large, as some clients read only the first page."""
_OUTPUT_SCHEMA = {
    "type": "object",
    "properties": {
        "rows": {"type": "array", "items": {"type": "object"}},
        "truncated": {"type": "boolean"},
        "notes": {"type": "array", "items": {"type": "string"}},
    },
    "required": ["rows", "truncated"],
}
"""Only what compact and full results have in common, as every tool in a list repeats it."""


class AllTools:
    instructions: str | None = None

    def page(self, view: ToolView, after: str) -> tuple[list[Json], bool]:
        """The tools whose names follow `after`, and whether there are more. Slow enough to need a thread."""
        tools = _offered(view, view.catalog)
        start = bisect_right(tools, after, key=lambda tool: tool.name)
        return [_described(view, tool) for tool in tools[start : start + PAGE_SIZE]], start + PAGE_SIZE < len(tools)

    def fingerprint(self, view: ToolView) -> str:
        """Changes when this caller's tools do, and is the same on every replica. Needs a thread too."""
        catalog = view.catalog
        return catalog.memo("mcp fingerprint", lambda: _fingerprint(_offered(view, catalog)))

    async def call(self, view: ToolView, name: str, arguments: Any) -> Json:
        try:
            return _success(await self._run(view, name, arguments))
        except OntologyToolsError as error:
            return _failure(for_model(name, error))
        except Exception:
            log.exception("A call of %r failed unexpectedly.", name[:100])
            return _failure("The call failed inside the server, whose log says why.")

    def _run(self, view: ToolView, name: str, arguments: Any) -> Awaitable[Result]:
        return view.arun(name, arguments)


_SEARCH = Tool(
    "search_tools",
    "Find the tools for a task, the best first, each with its input schema. Run one with call_tool.",
    declared=(
        Parameter("request", description="What you want to know or do, in plain words."),
        Parameter("k", "integer", "How many tools to return.", required=False, default=5, minimum=1, maximum=25),
    ),
)
_PLAN = Tool(
    "plan_tools",
    "Get the cheapest chain of tools that reaches a goal, in order, each with its input schema.",
    declared=(
        Parameter("goal", description="A tool's name, or a kind of data that search_tools lists under `produces`."),
        Parameter("have", "list", "The kinds of data that you have already.", required=False, items="string"),
    ),
)
_CALL = Tool(
    "call_tool",
    "Run a tool that search_tools or plan_tools returned.",
    declared=(
        Parameter("name", description="The tool's name."),
        Parameter("arguments", "map", "Its arguments, as its input schema describes them.", required=False),
    ),
)


class SearchTools(AllTools):
    instructions = "This server has more tools than it lists. Find them with search_tools; run them with call_tool."

    def page(self, view: ToolView, after: str) -> tuple[list[Json], bool]:
        reaches = {_SEARCH: Reach(), _PLAN: Reach(), _CALL: view.host.reach()}
        return [_entry(tool, input_schema(tool.declared), reach) for tool, reach in reaches.items()], False

    def fingerprint(self, view: ToolView) -> str:
        return "search"

    def _run(self, view: ToolView, name: str, arguments: Any) -> Awaitable[Result]:
        if name == _SEARCH.name:
            return view.arun_own(_SEARCH, arguments, lambda values: _search(view, **values))
        if name == _PLAN.name:
            return view.arun_own(_PLAN, arguments, lambda values: _plan(view, **values))
        if name != _CALL.name:
            return view.arun(name, arguments)
        if _is_well_formed_call(arguments):
            return view.arun(arguments["name"], arguments.get("arguments"))
        return view.arun_own(_CALL, arguments, _refuse_call)


def _is_well_formed_call(arguments: Any) -> bool:
    """The tool's own arguments are left to the call path, which knows their types."""
    keys = {"name", "arguments"}
    named = isinstance(arguments, Mapping) and isinstance(arguments.get("name"), str)
    return named and keys.issuperset(without_additions(arguments, keys))


def _refuse_call(values: Json) -> Result:
    """Validation has found any other fault."""
    raise ToolCallError("Wrong arguments for call_tool. 'name' must be text.")


def _search(view: ToolView, request: str, k: int) -> Result:
    rows = []
    for match in view.search(request, k, runnable=True):
        tool = view.tool(match.name)
        data = {key: list(names) for key in ("requires", "produces") if (names := getattr(tool, key))}
        rows.append(_found(view, tool) | data | {"score": round(match.score, 3), "why": match.why})
    return Result(rows, confidence="INFERRED", tool=_SEARCH.name)


def plan_for_agent(view: ToolView, goal: str, have: list[str]) -> Plan:
    try:
        return view.plan(goal, have, runnable=True)
    except ToolCallError:  # a chain with a step that cannot run here still tells the model what is missing
        return view.plan(goal, have)


def _plan(view: ToolView, goal: str, have: list[str] | None) -> Result:
    plan = plan_for_agent(view, goal, have or [])
    rows = []
    for step in plan.steps:
        tool = view.tool(step.tool)
        order = {"requires": step.requires, "produces": step.produces, "after": list(step.after), "cost": step.cost}
        rows.append(_found(view, tool) | order | {"runnable": view.runnable(tool)})
    notes = () if plan.exact else ("A cheaper plan may exist.",)
    prose = None if rows else "No tool is needed: you have that already."
    return Result(rows, confidence=plan.confidence, tool=_PLAN.name, notes=notes, prose=prose)


def _found(view: ToolView, tool: Tool) -> Json:
    schema = view.input_schema(tool)
    return {"name": tool.name, "description": tool.description, "input_schema": schema, "writes": not tool.read_only}


def _offered(view: ToolView, catalog: Catalog) -> list[Tool]:
    return catalog.memo("mcp offered", lambda: list(filter(view.runnable, catalog.live.values())))


def _fingerprint(tools: list[Tool]) -> str:
    """Parameters are inferred only where the data has a say in them, as inferring them all would take seconds."""
    digest = hashlib.sha256()
    for tool in tools:
        parameters = tool.parameters if tool.sample.labels or tool.sample.types else tool.declared
        seen = (tool.name, tool.description, tool.action, tool.writes, parameters)
        digest.update(repr(seen).encode())
    return digest.hexdigest()[:16]


def _described(view: ToolView, tool: Tool) -> Json:
    return _entry(tool, view.input_schema(tool), view.host.reach(tool))


def _entry(tool: Tool, schema: Json, reach: Reach) -> Json:
    hints = {
        "readOnlyHint": not reach.writes,
        "destructiveHint": reach.destroys,
        "idempotentHint": not reach.writes,
        "openWorldHint": reach.outside,
    }
    schemas = {"inputSchema": with_lone_unions(schema), "outputSchema": _OUTPUT_SCHEMA}
    return {"name": tool.name, "description": tool.description, **schemas, "annotations": hints}


def _success(result: Result) -> Json:
    """What the rows do not say is also there in words, which a model will not overlook."""
    content = result.as_dict()
    if result.remarks or result.compact:
        content["notes"] = result.remarks
    reply = {"structuredContent": content, "isError": False}
    if result.compact:
        reply["_meta"] = {_META: {key: content.pop(key) for key in ("tool", "confidence", "provenance")}}
    text = result.text if result.compact else to_json(content).decode()
    return {"content": [{"type": "text", "text": text}], **reply}


def _failure(message: str) -> Json:
    return {"content": [{"type": "text", "text": message}], "isError": True}
