"""Pydantic AI."""

from typing import Any

from ontology_tools.adapters._calls import acall
from ontology_tools.adapters._choosing import achoose, start
from ontology_tools.adapters._extras import needs
from ontology_tools.catalog.tool import Tool
from ontology_tools.view import ToolView

with needs("pydantic-ai", "The Pydantic AI adapter"):
    from pydantic_ai import RunContext, ToolFailed
    from pydantic_ai import Tool as PydanticTool
    from pydantic_ai.messages import TextContent, UserPromptPart
    from pydantic_ai.toolsets import AbstractToolset, DynamicToolset, FunctionToolset

__all__ = ["selector", "tools"]


def tools(registry: ToolView) -> list[PydanticTool[Any]]:
    """Every tool that this registry or view offers."""
    return [_tool(registry, tool) for tool in registry.offered()]


def selector(registry: ToolView, k: int = 5) -> AbstractToolset[Any]:
    """A toolset that holds the best `k` tools at each step."""
    start(registry, k)

    async def chosen(context: RunContext[Any]) -> AbstractToolset[Any]:
        return FunctionToolset([_tool(registry, tool) for tool in await achoose(registry, _requests(context), k)])

    return DynamicToolset(chosen, id="ontology-tools")


def _requests(context: RunContext[Any]) -> list[str]:
    parts = [part for message in context.messages for part in message.parts]
    prompts = [part.content for part in parts if isinstance(part, UserPromptPart)]
    if context.prompt and prompts[-1:] != [context.prompt]:  # a run's first step comes before its first message
        prompts.append(context.prompt)
    return [prompt if isinstance(prompt, str) else "\n".join(map(_text, prompt)) for prompt in prompts]


def _text(content: object) -> str:
    return content.content if isinstance(content, TextContent) else content if isinstance(content, str) else ""


def _tool(view: ToolView, tool: Tool) -> PydanticTool[Any]:
    name = tool.name

    async def run(**arguments: Any) -> str:
        reply = await acall(view, name, arguments)
        if reply.result is None:
            raise ToolFailed(reply.text)  # a second ModelRetry would end the run
        return reply.text

    return PydanticTool.from_schema(run, name, tool.description, view.input_schema(tool))
