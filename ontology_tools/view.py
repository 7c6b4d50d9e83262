"""What one caller can do with the tools: list, search, plan and run."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import Tool
from ontology_tools.coroutines import finish
from ontology_tools.discovery import planning, questions
from ontology_tools.discovery.embeddings import Embedder
from ontology_tools.discovery.search import Match, search
from ontology_tools.errors import BackendError, ToolCallError, did_you_mean
from ontology_tools.execution.caller import Caller, FrontEnd
from ontology_tools.execution.inputs import input_schema
from ontology_tools.execution.pipeline import Pipeline
from ontology_tools.execution.result import Result
from ontology_tools.execution.runners.function import Function, FunctionRunner
from ontology_tools.execution.schemas import api_schemas
from ontology_tools.execution.waiting import BlockingWaiter, LoopWaiter
from ontology_tools.host import Host


class ToolView:
    """The tools as one caller may know them, always from the current snapshot. Safe to use from many threads.

    `ToolRegistry.for_caller` makes one. Nothing on a view can widen it.
    """

    def __init__(self, pipeline: Pipeline, host: Host, embedder: Embedder | None, caller: Caller) -> None:
        self._pipeline, self._embedder = pipeline, embedder
        self._host, self._caller = host, caller

    @property
    def host(self) -> Host:
        return self._host

    @property
    def caller(self) -> Caller:
        return self._caller

    @property
    def catalog(self) -> Catalog:
        """The current snapshot, without the tools that are hidden from this caller."""
        return self._pipeline.resolver.catalog_for(self._caller)

    def refresh(self) -> bool:
        """Pick up other people's changes, and say whether there were any. Cheap when there are none."""
        return self._pipeline.store.live.refresh()

    def narrowed(
        self,
        *,
        roles: Iterable[str] | None = None,
        context: Mapping[str, Any] | None = None,
        front_end: FrontEnd | None = None,
    ) -> "ToolView":
        """This view for a caller with these roles and this context, or for calls that come through a server."""
        caller = replace(self._caller, front_end=front_end or self._caller.front_end)
        if roles is not None or context is not None:
            if caller.roles is not None:
                raise BackendError("Only the owner's view can be given roles or a context. Start from the registry.")
            caller = replace(caller, roles=frozenset(as_names(roles or ())), context=dict(context or {}))
        return self._as(caller)

    def in_domain(self, domain: str) -> "ToolView":
        """A narrower view: the toolset of one Domain."""
        if self._host.freshness.was_ever_read:
            known = {name for tool in self.catalog.tools.values() for name in tool.domain}
            if domain not in known:
                raise ToolCallError(f"No tool belongs to the domain '{domain}'.{did_you_mean(domain, known)}")
        return self._as(replace(self._caller, domains=(*self._caller.domains, domain)))

    def tools(self, *, deprecated: bool = False) -> list[Tool]:
        """Sorted by name. Some may not be `runnable` on this host."""
        return list((self.catalog.tools if deprecated else self.catalog.live).values())

    def offered(self) -> list[Tool]:
        """The tools to hand to a model: not deprecated, and runnable."""
        return list(filter(self.runnable, self.tools()))

    def tool(self, name: str) -> Tool:
        """By name or alias. A forbidden tool raises the same `UnknownToolError` as one that does not exist."""
        return self._pipeline.resolver.find(self._caller, name).tool

    def runnable(self, tool: Tool | str) -> bool:
        """False for a write tool while writes are off, an endpoint with no handler, and the like."""
        return self._host.obstacle(self._record(tool)) is None

    def input_schema(self, tool: Tool | str) -> dict[str, Any]:
        """The JSON Schema of the arguments. Bound parameters are not in it."""
        return input_schema(self._host.parameters(self._record(tool)))

    def schemas(self, format: str) -> list[dict[str, Any]]:
        """The offered tools, as a model API takes them: `openai`, `openai-strict`, `anthropic` or `gemini`."""
        return api_schemas(format, [(tool, self.input_schema(tool)) for tool in self.offered()])

    def run(self, name: str, arguments: Mapping[str, Any] | str | None = None) -> Result:
        """`arguments` may be JSON text. Raises `ToolCallError` for what the model could fix, else `BackendError`."""
        return finish(self._pipeline.call(self._caller, name, arguments, BlockingWaiter()))

    async def arun(self, name: str, arguments: Mapping[str, Any] | str | None = None) -> Result:
        """As `run`. Cancelling the task stops the query."""
        return await self._pipeline.call(self._caller, name, arguments, LoopWaiter())

    async def arun_own(self, tool: Tool, arguments: object, function: Function) -> Result:
        """As `arun`, for a tool that is in no graph. `function` gets its validated values, on a thread."""
        runner = FunctionRunner(self._pipeline.store, self._pipeline.policy, function)
        return await self._pipeline.call(self._caller, tool.name, arguments, LoopWaiter(), own=(tool, runner))

    def search(self, request: str, k: int = 10, *, runnable: bool = False) -> list[Match]:
        """The best tools for a user's sentence, with those that they depend on. `runnable` leaves out the rest."""
        return search(self.catalog, request, k, embedder=self._embedder, only=self.runnable if runnable else None)

    def plan(self, goal: str, have: Iterable[str] = (), *, runnable: bool = False) -> planning.Plan:
        """The cheapest chain that yields a data model, or ends in a tool. `runnable` uses only such tools."""
        catalog = self.catalog
        usable = catalog.memo("runnable", lambda: catalog.narrowed(self.runnable)) if runnable else catalog
        return planning.plan(usable, goal, as_names(have))

    def find_by_capability(self, capability: str, limit: int = 5) -> list[dict[str, Any]]:
        """The tools whose description or capabilities hold this text, the fastest first."""
        return questions.find_by_capability(self.catalog, capability, limit)

    def get_prerequisites(self, tool_name: str) -> list[str]:
        """The data models that the tool requires."""
        return questions.get_prerequisites(self.catalog, tool_name)

    def next_tools(self, tool_name: str) -> list[dict[str, Any]]:
        """The tools that require what this one produces, the cheapest first."""
        return questions.next_tools(self.catalog, tool_name)

    def authorized_tools(self, role: str) -> list[str]:
        """The tools that a role may call, open and inherited ones included."""
        return questions.authorized_tools(self.catalog, role, self._pipeline.policy.require_roles)

    def substitutes(self, tool_name: str, top_k: int = 3) -> list[dict[str, Any]]:
        """The tools most like this one."""
        return questions.substitutes(self.catalog, tool_name, top_k)

    def executable_tools(self, available: Iterable[str]) -> list[str]:
        """The tools whose required data models are all available."""
        return questions.executable_tools(self.catalog, as_names(available))

    def tools_for_class(self, class_name: str) -> list[str]:
        """The tools that operate on a class or on any of its ancestors."""
        return questions.tools_for_class(self.catalog, class_name)

    def replacement(self, tool_name: str) -> str | None:
        """The newest tool that supersedes this one."""
        return questions.replacement(self.catalog, tool_name)

    def _as(self, caller: Caller) -> "ToolView":
        return ToolView(self._pipeline, self._host, self._embedder, caller)

    def _record(self, tool: Tool | str) -> Tool:
        return self.tool(tool) if isinstance(tool, str) else tool


def as_names(names: Iterable[str]) -> list[str]:
    """One name is one name, not its letters."""
    return [names] if isinstance(names, str) else list(names)
