"""CrewAI."""

from collections.abc import Callable
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, PrivateAttr

from ontology_tools.adapters._calls import Reply, acall, call
from ontology_tools.adapters._choosing import choose, start
from ontology_tools.adapters._extras import needs
from ontology_tools.catalog.tool import Tool
from ontology_tools.execution.schemas import strict_schema
from ontology_tools.view import ToolView

with needs("crewai", "The CrewAI adapter"):
    from crewai.tools import BaseTool
    from crewai.tools.tool_failure import ToolFailure

__all__ = ["selector", "tools"]


def tools(registry: ToolView) -> list[BaseTool]:
    """Every tool that this registry or view offers."""
    return [_tool(registry, tool) for tool in registry.offered()]


def selector(registry: ToolView, k: int = 5) -> Callable[[str], list[BaseTool]]:
    """A function from a task's description to the best `k` tools for it. CrewAI has no hook for each step."""
    start(registry, k)
    return lambda description: [_tool(registry, tool) for tool in choose(registry, [description], k)]


class _Arguments(BaseModel):
    """Shows a tool's schema and lets all values through, since the call path checks them."""

    model_config = ConfigDict(extra="allow", defer_build=True)
    shown: ClassVar[dict[str, Any]]

    @classmethod
    def model_json_schema(cls, *_: Any, **__: Any) -> dict[str, Any]:
        return strict_schema(cls.shown)  # CrewAI always asks the model for strict mode


class _GraphTool(BaseTool):
    """The values travel as one dict, because CrewAI's `run` cannot take a keyword named `self`."""

    _call: Callable[[Any], Reply] = PrivateAttr()
    _acall: Callable[[Any], Any] = PrivateAttr()

    def run(self, arguments: Any = None, /, **named: Any) -> Any:
        return super().run(named or arguments)

    async def arun(self, arguments: Any = None, /, **named: Any) -> Any:
        return await super().arun(named or arguments)

    def _run(self, arguments: Any = None, /, **named: Any) -> Any:
        return _output(self._call(named or arguments))

    async def _arun(self, arguments: Any = None, /, **named: Any) -> Any:
        return _output(await self._acall(named or arguments))


def _tool(view: ToolView, tool: Tool) -> BaseTool:
    name = tool.name
    arguments = type("Arguments", (_Arguments,), {"shown": view.input_schema(tool), "__module__": __name__})
    made = _GraphTool(name=name, description=tool.description, args_schema=arguments, cache_function=_never)
    made._call = lambda values: call(view, name, values)
    made._acall = lambda values: acall(view, name, values)
    return made


def _never(*_: object) -> bool:
    """A crew's cache would skip a repeated write, and answer one caller with another's rows."""
    return False


def _output(reply: Reply) -> str | ToolFailure:
    return reply.text if reply.result else ToolFailure(message=reply.text)
