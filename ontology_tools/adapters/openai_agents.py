"""The OpenAI Agents SDK."""

from typing import Any

from ontology_tools.adapters._calls import acall
from ontology_tools.adapters._choosing import achoose, start
from ontology_tools.adapters._extras import needs
from ontology_tools.catalog.tool import Tool
from ontology_tools.errors import ToolCallError
from ontology_tools.execution.schemas import strict_schema
from ontology_tools.view import ToolView

with needs("openai-agents", "The OpenAI Agents adapter"):
    from agents import FunctionTool, RunContextWrapper
    from agents import Tool as AgentTool
    from agents.mcp import MCPServer
    from mcp import types

__all__ = ["selector", "tools"]


def tools(registry: ToolView) -> list[AgentTool]:
    """Every tool that this registry or view offers, in strict mode."""
    return [_tool(registry, tool) for tool in registry.offered()]


def selector(registry: ToolView, k: int = 5) -> MCPServer:
    """An entry for `mcp_servers` that lists the best `k` tools at each step. It runs in this process."""
    start(registry, k)
    return _Selector(registry, k)


def _tool(view: ToolView, tool: Tool) -> FunctionTool:
    name = tool.name

    async def run(_: object, arguments: str) -> str:
        return (await acall(view, name, arguments or None)).text

    return FunctionTool(name, tool.description, strict_schema(view.input_schema(tool)), run)


class _Selector(MCPServer):
    """`is_enabled` could only hide tools: the SDK fails concurrent runs of an agent whose `tools` gain one."""

    def __init__(self, view: ToolView, k: int) -> None:
        super().__init__()
        self._view, self._k = view, k

    @property
    def name(self) -> str:
        return "ontology-tools"

    async def list_tools(
        self, run_context: RunContextWrapper[Any] | None = None, agent: Any = None
    ) -> list[types.Tool]:
        items: list[Any] = run_context.turn_input if run_context else []
        requests = [_text(item["content"]) for item in items if item.get("role") == "user"]
        return [
            types.Tool.model_validate(
                {"name": tool.name, "description": tool.description, "inputSchema": self._view.input_schema(tool)}
            )
            for tool in await achoose(self._view, requests, self._k)
        ]

    async def call_tool(self, tool_name: str, arguments: Any, meta: Any = None) -> types.CallToolResult:
        reply = await acall(self._view, tool_name, arguments)
        content = [{"type": "text", "text": reply.text}]
        return types.CallToolResult.model_validate({"content": content, "isError": reply.result is None})

    async def list_prompts(self) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[])

    async def get_prompt(self, name: str, arguments: Any = None) -> types.GetPromptResult:
        raise ToolCallError(f"There is no prompt named '{name}'.")

    # The registry owns the connection.
    async def connect(self) -> None: ...
    async def cleanup(self) -> None: ...


def _text(content: str | list[dict[str, Any]]) -> str:
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)
