"""A tool as LangChain's `StructuredTool`. Needs only langchain-core."""

import weakref
from collections.abc import Callable
from typing import Any

from langchain_core.tools import StructuredTool, ToolException

from ontology_tools.adapters._calls import Reply, acall, call
from ontology_tools.catalog.coercion import from_json_text
from ontology_tools.catalog.tool import Tool
from ontology_tools.host import Host
from ontology_tools.view import ToolView

ViewOfContext = Callable[[Any], ToolView]
"""From a run's context to the view of the user whom the run is for."""
_Output = tuple[str, dict[str, Any]]


class GraphTool(StructuredTool):
    _source: weakref.ref[Host] | None = None

    def _to_args_and_kwargs(self, tool_input: Any, tool_call_id: str | None) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """The arguments as one value. As keywords, `config` and `run_manager` would be lost and `self` would clash."""
        return (self._named(tool_input) if isinstance(tool_input, str) else tool_input,), {}

    def _named(self, text: str) -> dict[str, Any] | str:
        """Plain text is the value of the only parameter, or of the only required one. Other text is read as JSON."""
        assert isinstance(self.args_schema, dict)
        names, required = list(self.args), self.args_schema["required"]
        as_json = from_json_text(text)
        if isinstance(as_json, dict) and list(as_json) == names:
            return as_json
        if len(names) == 1:
            return {names[0]: text}
        if len(required) == 1 and not text.lstrip().startswith("{"):
            return {required[0]: text}
        return text.strip() or {}


def structured_tool(view: ToolView, tool: Tool, caller: ViewOfContext | None = None) -> StructuredTool:
    name = tool.name

    def run(arguments: Any = None, /, **named: Any) -> _Output:
        return _output(call(view_of_run(view, caller), name, named or arguments))

    async def arun(arguments: Any = None, /, **named: Any) -> _Output:
        return _output(await acall(view_of_run(view, caller), name, named or arguments))

    made = GraphTool(
        name=name,
        description=tool.description,
        args_schema=view.input_schema(tool),
        func=run,
        coroutine=arun,
        response_format="content_and_artifact",
        handle_tool_error=True,
    )
    made._source = weakref.ref(view.host)
    return made


def comes_from(view: ToolView, tool: object) -> bool:
    """Whether the tool was made from any view of the same registry."""
    return isinstance(tool, GraphTool) and tool._source == weakref.ref(view.host)


def view_of_run(view: ToolView, caller: ViewOfContext | None) -> ToolView:
    if caller is None:
        return view
    from langgraph.runtime import get_runtime

    found = caller(get_runtime().context)
    if not isinstance(found, ToolView):
        raise TypeError(f"`caller` must return a view, such as registry.for_caller(...), not {type(found).__name__}.")
    return found


def _output(reply: Reply) -> _Output:
    if reply.result is None:
        raise ToolException(reply.text)
    return reply.text, reply.result.as_dict()
