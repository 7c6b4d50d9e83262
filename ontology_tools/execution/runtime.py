"""The call path: resolve the name, authorise, validate, run under limits, render."""

import asyncio
import datetime as dt
import hashlib
import threading
from collections.abc import AsyncIterator, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from ontology_tools.backends.protocol import AsyncRead, Bounds, Cancellation, Rows
from ontology_tools.backends.values import Temporal
from ontology_tools.catalog.access import is_open, visible_to
from ontology_tools.catalog.coercion import NUMBER_OR_STRING, TEMPORAL_TYPES
from ontology_tools.catalog.parameter import Parameter
from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import Confidence, Tool
from ontology_tools.errors import BackendError, ToolCallError
from ontology_tools.execution.cache import ResultCache
from ontology_tools.execution.handlers import acall_handler, call_handler
from ontology_tools.execution.inputs import bound_values, validate
from ontology_tools.execution.policy import Limits, Policy
from ontology_tools.execution.result import Result, plain_rows
from ontology_tools.store import CatalogStore

_THREADS = 64
"""Async calls that can wait on the graph at once. Below the Neo4j driver's pool of 100 connections."""


@dataclass(frozen=True)
class Caller:
    roles: frozenset[str] | None = None
    """None is the owner, who sees everything."""
    context: Mapping[str, Any] = field(default_factory=dict)
    domains: tuple[str, ...] = ()


class Call(NamedTuple):
    """Authorised and validated. It holds all that it needs, so a new snapshot does not disturb it."""

    tool: Tool
    parameters: tuple[Parameter, ...]
    values: dict[str, Any]
    limits: Limits
    notes: tuple[str, ...] = ()


class Runtime:
    """What a registry and all its views share."""

    def __init__(
        self, store: CatalogStore, policy: Policy, embed: Callable[[str], list[float]] | None, cache_bytes: int
    ) -> None:
        self.store, self.live, self.data, self.policy = store, store.live, store.data, policy
        self._embed = embed
        self._cache = ResultCache(cache_bytes)
        self._loop_readers: dict[asyncio.AbstractEventLoop, AsyncRead | None] = {}
        self._threads = ThreadPoolExecutor(_THREADS, thread_name_prefix="tool")

    def catalog_for(self, caller: Caller, about: str | None = None) -> Catalog:
        """With `about`, only that name is sure to be answered for."""
        narrow = partial(
            visible_to, roles=caller.roles, require_roles=self.policy.require_roles, domains=caller.domains
        )
        edition = self.live.snapshot()
        if about is not None and about in (part := narrow(edition.part_with(about))).tools:
            return part
        return narrow(edition.whole())

    def obstacle(self, tool: Tool) -> str | None:
        if self._embed is None and any(parameter.embed for parameter in tool.declared):
            return "it needs embeddings (the operator can pass --semantic)"
        return self.policy.obstacle(tool)

    def prepare(self, caller: Caller, name: str, arguments: object) -> Call:
        catalog = self.catalog_for(caller, about=name)
        tool = catalog.resolve(name)
        if any(parameter.guessed for parameter in tool.parameters):
            self.live.snapshot(retyped=True)
            catalog = self.catalog_for(caller, about=name)
            tool = catalog.resolve(name)
        if not self.live.freshness.roles_are_trusted and not is_open(tool, self.policy.require_roles):
            raise BackendError(
                f"{tool.name} is restricted, and its roles cannot be confirmed: the catalog is unreadable."
            )
        call = self.prepare_tool(tool, arguments, caller.context)
        if not tool.deprecated:
            return call
        newer = catalog.replacement(tool.name)
        return call._replace(notes=(f"Note: {tool.name} is deprecated." + (f" Use {newer} instead." if newer else ""),))

    def prepare_tool(self, tool: Tool, arguments: object, context: Mapping[str, Any]) -> Call:
        """For a tool that the caller is known to be allowed."""
        if obstacle := self.obstacle(tool):
            raise ToolCallError(f"{tool.name} cannot run here: {obstacle}.")
        parameters = self.policy.parameters(tool)
        bound = bound_values(tool.name, parameters, context)
        values = validate(tool.name, parameters, {} if arguments is None else arguments, self.policy)
        return Call(tool, parameters, values | bound, self.policy.limits(tool))

    def execute(self, call: Call, cancellation: Cancellation | None = None, *, rehearse: bool = False) -> Result:
        """With `rehearse`, a query's write is rolled back and the cache is passed by."""
        tool = call.tool
        if tool.endpoint is not None:
            try:
                handler = self.policy.handlers[tool.endpoint]
                return self._result(call, call_handler(handler, self._values(call, _as_python), call.limits))
            finally:
                self._after_handler(tool)
        if tool.writes or rehearse or not tool.cache_ttl:
            return self._result(call, self._query(call, cancellation, keep=not rehearse))
        key = hashlib.sha256(repr((tool.digest, *call[1:])).encode()).digest()
        generation = self.live.generation
        if (result := self._cache.get(key, generation, tool.cache_ttl)) is None:
            result = self._result(call, self._query(call, cancellation))
            self._cache.put(key, generation, result)
        return result

    async def aexecute(self, call: Call) -> Result:
        """Cancelling the task stops the query."""
        loop = asyncio.get_running_loop()
        if call.tool.endpoint is not None:
            values = await loop.run_in_executor(self._threads, self._values, call, _as_python)
            try:
                handler = self.policy.handlers[call.tool.endpoint]
                return self._result(call, await acall_handler(handler, values, call.limits))
            finally:
                self._after_handler(call.tool)
        tool = call.tool
        is_plain_read = not (tool.writes or tool.cache_ttl or any(parameter.embed for parameter in call.parameters))
        if is_plain_read and (read := self._loop_readers.get(loop)):
            bounds = Bounds(call.limits.timeout, call.limits.max_rows)
            if (rows := await read(tool.cypher_query or "", self._values(call, Temporal), bounds)) is not None:
                return self._result(call, rows)
        cancellation = Cancellation()
        try:
            return await loop.run_in_executor(self._threads, self.execute, call, cancellation)
        except asyncio.CancelledError:
            threading.Thread(target=cancellation.request, name="cancel").start()  # it talks to the engine
            raise

    @asynccontextmanager
    async def reading_on_loop(self) -> AsyncIterator[None]:
        """For one who owns the event loop, as `serve` does: meanwhile, plain reads on it need no thread."""
        loop = asyncio.get_running_loop()
        async with self.data.reading_on_loop() as read:
            self._loop_readers[loop] = read
            try:
                yield
            finally:
                del self._loop_readers[loop]

    def close(self) -> None:
        self.live.close()
        self._threads.shutdown(wait=False)

    def _query(self, call: Call, cancellation: Cancellation | None, *, keep: bool = True) -> Rows:
        query, values = call.tool.cypher_query or "", self._values(call, Temporal)
        bounds = Bounds(call.limits.timeout, call.limits.max_rows, cancellation)
        if not call.tool.writes:
            return self.data.run(query, values, bounds)
        return self.store.write_data(query, values, bounds, keep=keep)

    def _after_handler(self, tool: Tool) -> None:
        if not tool.read_only:
            self.live.note_write(to_catalog=False)

    def _values(self, call: Call, temporal: Callable[[Any, str], object]) -> dict[str, Any]:
        """The JSON values, with dates made dates and `embed` texts made vectors."""
        values = dict(call.values)
        for parameter in call.parameters:
            value = values[parameter.name]
            if value is None:
                continue
            if parameter.embed and self._embed:
                values[parameter.name] = self._embed(value)
            elif parameter.type in TEMPORAL_TYPES:
                values[parameter.name] = temporal(parameter.type, value)
            elif parameter.items in TEMPORAL_TYPES:
                values[parameter.name] = [temporal(parameter.items, item) for item in value]
        return values

    def _result(self, call: Call, answer: Rows | str) -> Result:
        tool, prose = call.tool, None
        if isinstance(answer, str):
            prose = answer.encode(errors="replace")[: call.limits.max_bytes].decode(errors="ignore")
            rows, truncated = [{"text": prose}], len(prose) < len(answer)
        else:
            rows, truncated = plain_rows(answer.rows, call.limits.max_bytes)
            truncated |= answer.truncated
            if tool.writes and not answer.rows:
                prose = "No results found. The write ran without error, and changed only what it matched."
        provenance = {
            "tool": tool.name,
            "version": tool.version or tool.digest,
            "hash": tool.digest,
            "origin": tool.origin,
            "graph": self.data.location,
        }
        confidence = _confidence(call, is_empty=not (rows or truncated))
        return Result(rows, truncated, confidence, provenance, tool.name, call.notes, prose, wrote=bool(tool.writes))


def _as_python(kind: str, iso: str) -> dt.date:
    return (dt.date if kind == "date" else dt.datetime).fromisoformat(iso)


def _confidence(call: Call, *, is_empty: bool) -> Confidence:
    """A value of the wrong type matches nothing, so an empty answer may be down to any guess."""
    guesses = [parameter for parameter in call.parameters if parameter.guessed]
    if any(guess.type == NUMBER_OR_STRING or (is_empty and not guess.bind) for guess in guesses):
        return "AMBIGUOUS"
    return "INFERRED" if call.tool.effects.ranked or any(each.embed for each in call.parameters) else "EXTRACTED"
