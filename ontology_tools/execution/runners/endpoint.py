"""Tools with an `endpoint`, which names a function of the host's own."""

import datetime as dt
import inspect
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from ontology_tools.backends.protocol import Rows
from ontology_tools.catalog.json_values import json_value
from ontology_tools.catalog.parameter import Parameter
from ontology_tools.catalog.tool import Tool
from ontology_tools.errors import OntologyToolsError, ToolCallError
from ontology_tools.execution.call import Call
from ontology_tools.execution.policy import Limits
from ontology_tools.execution.result import Result
from ontology_tools.execution.runners.runner import Reach, Runner
from ontology_tools.execution.waiting import Overdue


class EndpointRunner(Runner):
    sees_only_the_graph = False

    async def run(self, call: Call) -> Result:
        handler, values = self.policy.handlers[call.tool.action.target], call.typed_values(_as_python)
        call.wait.end_within(call.limits.timeout)  # a function does not stop itself, so it needs no grace
        try:
            returned = await call.wait.on_thread(lambda: handler(values))
            if inspect.isawaitable(returned):
                returned = await call.wait.on_loop(returned)
            return await call.wait.on_thread(lambda: call.result(_answer(returned, call.limits)))
        except (OntologyToolsError, Overdue):
            raise
        except Exception as error:
            kind = type(error).__name__
            raise ToolCallError(f"The tool failed with {kind}: {error}", reason=f"handler raised {kind}") from error

    def parameters(self, tool: Tool) -> tuple[Parameter, ...]:
        """A handler gets every binding of the host, as a query may use any."""
        return self.policy.bound(tool.parameters, add_missing=True)

    def obstacle(self, tool: Tool) -> str | None:
        return None if tool.action.target in self.policy.handlers else "this host has no handler for its endpoint"

    def reach(self, tool: Tool) -> Reach:
        return Reach(writes=not tool.read_only, destroys=not tool.read_only, outside=True)

    def overdue(self, call: Call) -> str:
        return f"The tool did not answer within {call.limits.timeout:g} s. It may still take effect."


def _as_python(kind: str, iso: str) -> dt.date:
    return (dt.date if kind == "date" else dt.datetime).fromisoformat(iso)


def _answer(returned: Any, limits: Limits) -> Rows | str:
    if isinstance(returned, str):
        return returned
    if returned is None:
        return Rows([])
    is_one_row = isinstance(returned, Mapping | bytes) or hasattr(returned, "model_dump")
    items = returned if isinstance(returned, Iterable) and not is_one_row else [returned]
    rows = [_row(item) for item in islice(items, limits.max_rows + 1)]
    return Rows(rows[: limits.max_rows], truncated=len(rows) > limits.max_rows)


def _row(item: object) -> dict[str, Any]:
    row = item if isinstance(item, Mapping) else json_value(item)
    return {str(key): value for key, value in row.items()} if isinstance(row, Mapping) else {"value": row}
