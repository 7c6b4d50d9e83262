"""The built-in tool that runs a caller's own Cypher. Whoever has it reads the whole graph."""

from dataclasses import replace

from ontology_tools.backends.protocol import Cancellation
from ontology_tools.catalog.parameter import Parameter
from ontology_tools.catalog.tool import Tool
from ontology_tools.errors import QueryError, ToolCallError
from ontology_tools.execution.call import Call
from ontology_tools.execution.data_check import DataCheck
from ontology_tools.execution.graph_values import drawn
from ontology_tools.execution.result import Result
from ontology_tools.execution.runners.runner import Reach, Runner
from ontology_tools.syntax.effects import effects_of
from ontology_tools.syntax.statements import single_statement
from ontology_tools.syntax.tokens import parameters_in, scan

_LONGEST_QUERY = 20_000
_NOTES_SHOWN = 10


class ReadCypherRunner(Runner):
    def parameters(self, tool: Tool) -> tuple[Parameter, ...]:
        return (Parameter("query", description="One statement, with its values written out."),)

    def obstacle(self, tool: Tool) -> str | None:
        return "free Cypher cannot be held to --bind" if self.policy.bind else None

    def reach(self, tool: Tool) -> Reach:
        return Reach(outside=self.policy.allow_external)

    async def run(self, call: Call) -> Result:
        return await call.wait.on_graph(lambda cancellation: self._read(call, cancellation))

    def _read(self, call: Call, cancellation: Cancellation) -> Result:
        query, graph = self._checked(call.values["query"]), self.store.data
        result = call.result(drawn(graph.run(query, {}, call.bounds(cancellation)), call, self.store))
        absent = DataCheck(graph, query).problems(Tool(call.tool.name, cypher_query=query))
        return replace(result, notes=(*result.notes, *absent[:_NOTES_SHOWN]))

    def _checked(self, text: str) -> str:
        """The engine itself refuses any write that we miss."""
        if len(text) > _LONGEST_QUERY:
            raise ToolCallError(f"The query is over {_LONGEST_QUERY:,} characters. Shorten it.", reason="too long")
        query = single_statement(text)
        effects = effects_of(query)
        if effects.writes or effects.schema:
            raise ToolCallError(
                f"This tool only reads, so it cannot run {effects.writes or effects.schema}.", reason="a write"
            )
        if effects.external and not self.policy.allow_external:
            raise ToolCallError(f"{effects.external} can reach beyond the graph, which is off.", reason="external")
        for name in parameters_in(scan(query)):
            raise QueryError(f"There is no parameter ${name}. Write its value into the query.")
        return query
