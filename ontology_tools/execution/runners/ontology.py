"""The built-in tools that read the data through the ontology: `describe`, `find` and `ask`."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ontology_tools.asking.answering import Answered, ask
from ontology_tools.asking.describing import describe
from ontology_tools.asking.finding import find
from ontology_tools.asking.request import AskError
from ontology_tools.asking.terms import Term, constant
from ontology_tools.asking.visible import VisibleData
from ontology_tools.backends.protocol import Cancellation, Rows
from ontology_tools.backends.values import Temporal
from ontology_tools.catalog.builtins import REQUEST_COUNTS
from ontology_tools.catalog.json_values import json_value
from ontology_tools.catalog.parameter import Parameter
from ontology_tools.catalog.tool import Tool
from ontology_tools.execution.call import Call
from ontology_tools.execution.expression_list import ExpressionList
from ontology_tools.execution.result import Result
from ontology_tools.execution.runners.runner import Runner
from ontology_tools.execution.seeing import visible_data


def _items(name: str, description: str) -> Parameter:
    return ExpressionList(name, "list", description, required=False, items="string")


class _OntologyRunner(Runner):
    async def run(self, call: Call) -> Result:
        return await call.wait.on_graph(lambda cancellation: self._result(call, cancellation))

    @abstractmethod
    def answer(self, call: Call, data: VisibleData) -> Answered: ...

    def _result(self, call: Call, cancellation: Cancellation) -> Result:
        with visible_data(self.store, call, cancellation) as data:
            rows, truncated, notes, statements = self.answer(call, data)
        most = call.limits.max_rows
        result = call.result(Rows(rows[:most], truncated or len(rows) > most))
        provenance = result.provenance
        if statements and call.sees_statements:
            shown = [{"cypher": text, "parameters": json_value(parameters)} for text, parameters in statements]
            provenance = provenance | {"statements": shown}
        return replace(result, notes=(*result.notes, *notes), provenance=provenance)


class DescribeRunner(_OntologyRunner):
    def parameters(self, tool: Tool) -> tuple[Parameter, ...]:
        return (Parameter("class", description="One class to see in detail.", required=False),)

    def answer(self, call: Call, data: VisibleData) -> Answered:
        return describe(data, call.values["class"])


class FindRunner(_OntologyRunner):
    def parameters(self, tool: Tool) -> tuple[Parameter, ...]:
        return (
            Parameter("text", description="A name, or a part of one."),
            Parameter("class", description="Only look in this class.", required=False),
        )

    def answer(self, call: Call, data: VisibleData) -> Answered:
        return find(data, call.values["text"], call.values["class"])


class AskRunner(_OntologyRunner):
    _PARAMETERS = (
        Parameter("from", description="The class that the question is about."),
        _items("select", "The columns, each perhaps with AS name. If left out, the properties of `from`."),
        _items(
            "where",
            "Conditions that must all hold. A path means the same nodes here as in `select`, so it narrows the "
            "aggregates. One on an aggregate applies to each group or, with no groups, to each node of `from`.",
        ),
        _items(
            "with",
            "Keep the nodes of `from` that have some such related node. Each item is a path or a condition, with "
            "nodes of its own, so it narrows no aggregate. Join with AND what one related node must meet at once.",
        ),
        _items("without", "As `with`, but keep those that have none."),
        _items("order_by", "Expressions or column names, each perhaps with DESC. Missing values come last."),
        Parameter("limit", "integer", "The most rows to return.", required=False, minimum=0),
        Parameter("offset", "integer", "Rows to skip.", required=False, minimum=0),
    )

    def parameters(self, tool: Tool) -> tuple[Parameter, ...]:
        return super().parameters(tool) if tool.request else self._PARAMETERS

    def answer(self, call: Call, data: VisibleData) -> Answered:
        request, parameters = call.values, {}
        if call.tool.request:
            request, parameters = _filled_in(call.tool.request, call.values), _constants(call)
        return ask(request, data, max_rows=call.limits.max_rows, max_bytes=call.most_bytes_sent, parameters=parameters)


def _filled_in(request: Mapping[str, Any], values: Mapping[str, Any]) -> dict[str, Any]:
    counts = {key: request[key] for key in REQUEST_COUNTS if isinstance(request.get(key), str)}
    return {**request, **{key: values[name.removeprefix("$")] for key, name in counts.items()}}


def _constants(call: Call) -> dict[str, Term | list[Term]]:
    """A bound value, or the outcome of a `match`, is no name to be matched once more."""
    constants: dict[str, Term | list[Term]] = {}
    values = call.typed_values(Temporal)
    for parameter in call.parameters:
        value, is_exact = values[parameter.name], bool(parameter.bind or parameter.match)
        if isinstance(value, list):
            constants[parameter.name] = [_scalar(item, is_exact=is_exact) for item in value]
        else:
            constants[parameter.name] = _scalar(value, is_exact=is_exact)
    return constants


def _scalar(value: object, *, is_exact: bool) -> Term:
    if isinstance(value, list | dict):
        raise AskError("A stored request takes single values, and lists of them.")
    return constant(value, is_exact=is_exact)
