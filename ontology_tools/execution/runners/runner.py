"""What the pipeline asks of each kind of tool."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

from ontology_tools.catalog.parameter import Parameter
from ontology_tools.catalog.tool import Tool
from ontology_tools.execution.call import Call
from ontology_tools.execution.policy import Policy
from ontology_tools.execution.result import Result
from ontology_tools.store import CatalogStore


class Reach(NamedTuple):
    """What a call may do at worst. MCP clients get it as hints."""

    writes: bool = False
    destroys: bool = False
    outside: bool = False
    """It can read or change things beyond the graph."""


class Runner(ABC):
    """The defaults suit a kind that only reads the graph."""

    sees_only_the_graph = True
    """So the store learns of its writes and can roll them back, and its results hold until the graph changes."""

    def __init__(self, store: CatalogStore, policy: Policy) -> None:
        self.store, self.policy = store, policy

    @abstractmethod
    async def run(self, call: Call) -> Result:
        """Whatever may take long goes through `call.wait`, which raises `Overdue` at the deadline."""

    def parameters(self, tool: Tool) -> tuple[Parameter, ...]:
        return self.policy.bound(tool.parameters)

    def obstacle(self, tool: Tool) -> str | None:
        """Why this host cannot run the tool, for a cause that is particular to its kind."""
        return None

    def reach(self, tool: Tool) -> Reach:
        return Reach()

    def overdue(self, call: Call) -> str:
        """What to tell the caller of a call that we gave up on."""
        return no_answer(call.limits.timeout, writes=not call.tool.read_only)

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        """Lasts for as long as a server owns the running event loop."""
        yield


def no_answer(limit: float, *, writes: bool) -> str:
    problem = f"The graph did not answer within the time limit of {limit:g} s"
    if writes:
        return f"{problem}. The write may have been applied, so check before you repeat it."
    return f"{problem}, so the query was stopped. Ask for less, or try again."
