"""Tools with a `cypher_query`."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from ontology_tools.backends.protocol import AsyncRead, Cancellation
from ontology_tools.backends.values import Temporal
from ontology_tools.catalog.tool import Tool
from ontology_tools.execution.call import Call
from ontology_tools.execution.policy import Policy
from ontology_tools.execution.result import Result
from ontology_tools.execution.runners.runner import Reach, Runner
from ontology_tools.store import CatalogStore


class CypherRunner(Runner):
    def __init__(self, store: CatalogStore, policy: Policy) -> None:
        super().__init__(store, policy)
        self._readers: dict[asyncio.AbstractEventLoop | None, AsyncRead | None] = {}

    async def run(self, call: Call) -> Result:
        read = self._readers.get(call.wait.loop)
        if read and not call.tool.writes:
            rows = await call.wait.on_loop(read(call.tool.action.target, call.typed_values(Temporal), call.bounds()))
            if rows is not None:
                return call.result(rows)
        return await call.wait.on_graph(partial(self._query, call))

    def _query(self, call: Call, cancellation: Cancellation) -> Result:
        query, values, bounds = call.tool.action.target, call.typed_values(Temporal), call.bounds(cancellation)
        if call.tool.writes:
            return call.result(self.store.write_data(query, values, bounds, keep=not call.is_rehearsal))
        return call.result(self.store.data.run(query, values, bounds))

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
