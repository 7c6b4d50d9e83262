"""Tools with a `cypher_query`."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ontology_tools.backends.protocol import AsyncRead, Cancellation, Rows
from ontology_tools.backends.values import Temporal
from ontology_tools.catalog.tool import Tool
from ontology_tools.errors import SearchSyntaxError
from ontology_tools.execution.call import Call
from ontology_tools.execution.full_text import FilledQuery, searched_parameters, with_plain_text
from ontology_tools.execution.graph_values import drawn, needs_drawing
from ontology_tools.execution.policy import Policy
from ontology_tools.execution.result import Result
from ontology_tools.execution.runners.runner import Reach, Runner
from ontology_tools.store import CatalogStore


class CypherRunner(Runner):
    def __init__(self, store: CatalogStore, policy: Policy) -> None:
        super().__init__(store, policy)
        self._readers: dict[asyncio.AbstractEventLoop | None, AsyncRead | None] = {}

    async def run(self, call: Call) -> Result:
        declared = [parameter.name for parameter in call.parameters if parameter.plain_text]
        try:
            return await self._run(call, declared)
        except SearchSyntaxError:
            suspects = _may_be_plain_text(call)
            if not suspects:
                raise
        call.notes += ("The text is not valid Lucene syntax, so it was searched for as plain words.",)
        return await self._run(call, declared + suspects)

    async def _run(self, call: Call, plain: list[str]) -> Result:
        statement = with_plain_text(FilledQuery(call.tool.action.target, call.typed_values(Temporal)), plain)
        read, answer = self._readers.get(call.wait.loop), None
        if read and not call.tool.writes:
            answer = await call.wait.on_loop(read(*statement, call.bounds()))
        if answer is not None and not needs_drawing(answer, call):
            return call.result(answer)

        def finish(cancellation: Cancellation) -> Result:
            rows = self._query(call, statement, cancellation) if answer is None else answer
            return call.result(drawn(rows, call, self.store))

        return await call.wait.on_graph(finish)

    def _query(self, call: Call, statement: FilledQuery, cancellation: Cancellation) -> Rows:
        if call.tool.writes:
            return self.store.write_data(*statement, call.bounds(cancellation), keep=not call.is_rehearsal)
        return self.store.data.run(*statement, call.bounds(cancellation))

    def obstacle(self, tool: Tool) -> str | None:
        if tool.effects.external and not self.policy.allow_external:
            return f"{tool.effects.external} can reach beyond the graph (the operator can pass --allow-external)"
        return None

    def reach(self, tool: Tool) -> Reach:
        writes, outside = bool(tool.writes), bool(tool.effects.external)
        return Reach(writes, destroys=writes and (outside or bool(tool.effects.destroys)), outside=outside)

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        """Meanwhile, reads on this loop need no thread."""
        loop = asyncio.get_running_loop()
        async with self.store.data.reading_on_loop() as self._readers[loop]:
            try:
                yield
            finally:
                del self._readers[loop]


def _may_be_plain_text(call: Call) -> list[str]:
    """The arguments to escape for a second try. A write must not store escaped text, nor repeat a part of itself."""
    if call.tool.effects.commits_in_parts:
        return []
    searched = searched_parameters(call.tool.action.target, through_variables=not call.tool.writes)
    return [each.name for each in call.parameters if each.name in searched and not (each.bind or each.plain_text)]
