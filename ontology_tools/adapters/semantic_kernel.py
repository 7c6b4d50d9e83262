"""Semantic Kernel."""

import re
from collections.abc import Awaitable, Callable
from typing import Any

from pydantic import Field, PrivateAttr

from ontology_tools.adapters._calls import acall
from ontology_tools.adapters._choosing import achoose, start
from ontology_tools.adapters._extras import needs
from ontology_tools.catalog.tool import Tool, digest_of
from ontology_tools.execution.argument_names import stand_ins
from ontology_tools.view import ToolView

with needs("semantic-kernel", "The Semantic Kernel adapter"):
    from semantic_kernel import Kernel
    from semantic_kernel.connectors.ai import FunctionChoiceBehavior
    from semantic_kernel.contents import AuthorRole, ChatHistory
    from semantic_kernel.filters import AutoFunctionInvocationContext, FilterTypes
    from semantic_kernel.functions import (
        KernelFunction,
        KernelFunctionFromMethod,
        KernelParameterMetadata,
        KernelPlugin,
        kernel_function,
    )

__all__ = ["selector", "tools"]
_PLUGIN = "graph"
_LONGEST_NAME = 64 - len(f"{_PLUGIN}-")
"""A model is shown `plugin-function`, and model APIs take 64 characters."""
_CARRIED = re.compile(r"(?!(self|settings)$)[0-9A-Za-z_-]+")
"""The names of parameters that Semantic Kernel can carry. The constructor of KernelArguments swallows those two."""

Selector = Callable[[Kernel, ChatHistory | str], Awaitable[tuple[Kernel, FunctionChoiceBehavior]]]


def tools(registry: ToolView) -> list[KernelFunction]:
    """Every tool that this registry or view offers, for `kernel.add_functions("graph", ...)`."""
    return [_function(registry, tool) for tool in registry.offered()]


def selector(registry: ToolView, k: int = 5) -> Selector:
    """An async function from a kernel and a conversation to the kernel and the behavior for one run.

    That kernel is a copy, whose plugin `graph` holds the best `k` tools at each step. So runs for different callers
    can share the original.
    """
    start(registry, k)

    async def for_run(kernel: Kernel, history: ChatHistory | str) -> tuple[Kernel, FunctionChoiceBehavior]:
        requests = [history] if isinstance(history, str) else [m.content for m in history if m.role == AuthorRole.USER]

        async def stock(kernel: Kernel) -> None:
            functions = [_function(registry, tool) for tool in await achoose(registry, requests, k)]
            kernel.plugins[_PLUGIN] = KernelPlugin(name=_PLUGIN, functions=functions)

        filters = [each for each in kernel.auto_function_invocation_filters if each[1] is not _choose_again]
        copy = kernel.model_copy(update={"plugins": dict(kernel.plugins), "auto_function_invocation_filters": filters})
        copy.add_filter(FilterTypes.AUTO_FUNCTION_INVOCATION, _choose_again)
        await stock(copy)
        return copy, _Behavior.Auto(stock=stock)

    return for_run


class _Behavior(FunctionChoiceBehavior):
    """A service lists the functions once a run. This keeps the service's way of doing so, to do it at each step."""

    stock: Callable[[Kernel], Awaitable[None]] = Field(exclude=True)
    _update: Callable[..., None] = PrivateAttr()

    def configure(self, kernel: Kernel, update_settings_callback: Callable[..., None], settings: Any) -> None:
        self._update = update_settings_callback
        super().configure(kernel, update_settings_callback, settings)

    async def configure_again(self, kernel: Kernel, settings: Any) -> None:
        await self.stock(kernel)
        if hasattr(settings, "tools") and hasattr(settings, "tool_choice"):
            settings.tools = settings.tool_choice = None  # the service leaves them be when no function is left
        self.configure(kernel, self._update, settings)


async def _choose_again(context: AutoFunctionInvocationContext, next: Callable[..., Awaitable[None]]) -> None:
    await next(context)
    settings = context.execution_settings
    if settings and isinstance(settings.function_choice_behavior, _Behavior):
        await settings.function_choice_behavior.configure_again(context.kernel, settings)


class _Function(KernelFunctionFromMethod):
    def gather_function_parameters(self, context: Any) -> dict[str, Any]:
        """As the model gave them. The kernel would put its own objects in `kernel`, `service` and `arguments`."""
        return {each.name: context.arguments[each.name] for each in self.parameters if each.name in context.arguments}


def _function(view: ToolView, tool: Tool) -> KernelFunction:
    name, schema = tool.name, view.input_schema(tool)
    real_names = {shown: real for real, shown in stand_ins(schema["properties"], _CARRIED).items()}
    shown_name = name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 8]}{digest_of(name)[:8]}"

    @kernel_function(name=shown_name, description=tool.description)
    async def run(**arguments: Any) -> str:
        return (await acall(view, name, {real_names[shown]: value for shown, value in arguments.items()})).text

    parameters = [
        KernelParameterMetadata(
            name=shown, is_required=real in schema["required"], schema_data=schema["properties"][real]
        )
        for shown, real in real_names.items()
    ]
    return _Function(run, parameters=parameters)
