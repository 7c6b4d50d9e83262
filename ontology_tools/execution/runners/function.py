"""Tools that a front end offers of its own accord, such as `search_tools`. They are in no graph."""

from collections.abc import Callable
from typing import Any

from ontology_tools.catalog.parameter import Parameter
from ontology_tools.catalog.tool import Tool
from ontology_tools.execution.call import Call
from ontology_tools.execution.policy import Policy
from ontology_tools.execution.result import Result
from ontology_tools.execution.runners.runner import Runner
from ontology_tools.store import CatalogStore

Function = Callable[[dict[str, Any]], Result]


class FunctionRunner(Runner):
    def __init__(self, store: CatalogStore, policy: Policy, function: Function) -> None:
        super().__init__(store, policy)
        self._function = function

    async def run(self, call: Call) -> Result:
        return await call.wait.on_thread(lambda: self._function(call.values))

    def parameters(self, tool: Tool) -> tuple[Parameter, ...]:
        return tool.declared

    def overdue(self, call: Call) -> str:
        return f"{call.tool.name} did not answer within {call.limits.timeout:g} s. Try again shortly."
