"""What a front end may know of the registry behind a view."""

from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from typing import Any

from ontology_tools.catalog.access import is_open
from ontology_tools.catalog.parameter import Parameter
from ontology_tools.catalog.tool import Tool
from ontology_tools.execution.inputs import bound_values, validate
from ontology_tools.execution.pipeline import Pipeline
from ontology_tools.execution.runners.runner import Reach
from ontology_tools.store.refresh import Freshness


class Host:
    """All views of one registry share it. Nothing here names a tool, runs one or widens a view."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline, self._live = pipeline, pipeline.store.live
        self.graph_location = pipeline.store.data.location
        self.catalog_location = pipeline.store.graph.location
        self.keeps_catalog = pipeline.store.graph.traits.runs_cypher
        """False if the catalog is in memory, and so ends with the process."""

    @property
    def freshness(self) -> Freshness:
        return self._live.freshness

    def watch(self, interval: float) -> None:
        """Refresh in the background from now on, unless that is happening already."""
        self._live.watch(interval)

    def subscribe(self, listener: Callable[[], None]) -> Callable[[], None]:
        """Call `listener` after each new snapshot, on the thread that made it. Returns how to stop."""
        return self._live.subscribe(listener)

    def preparing(self) -> AbstractContextManager[object]:
        """For a thread that loads a catalog which has not been read yet. Calls and lists wait for the block to end."""
        return self._live.holding_back()

    def serving(self) -> AbstractAsyncContextManager[None]:
        """For a server that owns the running event loop. Meanwhile, calls on it are quicker."""
        return self._pipeline.serving()

    def obstacle(self, tool: Tool) -> str | None:
        """Why this host will not run the tool, if it will not."""
        return self._pipeline.obstacle(tool)

    def parameters(self, tool: Tool) -> tuple[Parameter, ...]:
        """As this host takes them, bound ones included."""
        return self._pipeline.parameters(tool)

    def accepted(self, tool: Tool, arguments: object, context: Mapping[str, Any]) -> dict[str, Any]:
        """The values that a call would run with, but for the bound ones. It is refused as the call would be."""
        parameters = self.parameters(tool)
        bound_values(tool.name, parameters, context)
        return validate(tool.name, parameters, arguments, self._pipeline.policy)

    def is_open(self, tool: Tool) -> bool:
        return is_open(tool, self._pipeline.policy.require_roles)

    def reach(self, tool: Tool | None = None) -> Reach:
        """Of a runnable tool or, without one, of any that may yet be added."""
        if tool:
            return self._pipeline.reach(tool)
        policy = self._pipeline.policy
        writes = policy.allow_writes or bool(policy.handlers)
        return Reach(writes, destroys=writes, outside=policy.allow_external or bool(policy.handlers))
