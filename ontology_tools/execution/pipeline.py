"""The one path of every call: admit, resolve, validate, run until the deadline, record."""

import datetime as dt
import hashlib
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from functools import partial
from typing import Any, Protocol

from ontology_tools.catalog.parameter import Parameter
from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import Tool
from ontology_tools.coroutines import finish
from ontology_tools.errors import QueryTimeoutError, ToolCallError
from ontology_tools.execution.cache import ResultCache
from ontology_tools.execution.call import Call
from ontology_tools.execution.caller import Caller
from ontology_tools.execution.inputs import bound_values, validate
from ontology_tools.execution.policy import Policy
from ontology_tools.execution.record import (
    LONGEST_NAME,
    SEARCH_TOOL,
    Asked,
    CallRecord,
    describe_span,
    log_line,
    outcome_of,
    span_for,
)
from ontology_tools.execution.resolving import Resolver
from ontology_tools.execution.result import Result
from ontology_tools.execution.runners import RUNNERS
from ontology_tools.execution.runners.runner import Reach, Runner
from ontology_tools.execution.seeing import match_names
from ontology_tools.execution.waiting import BlockingWaiter, Overdue, Waiter
from ontology_tools.store import CatalogStore

_NO_CATALOG = Catalog()


class Embeds(Protocol):
    def load_model(self) -> object: ...

    def embed_query(self, text: str) -> list[float]: ...


class Pipeline:
    """A registry and all its views share one."""

    def __init__(self, store: CatalogStore, policy: Policy, embedder: Embeds | None, cache_bytes: int) -> None:
        self.store, self.policy = store, policy
        self.resolver = Resolver(store, policy)
        self.recorders: list[Callable[[CallRecord], None]] = [log_line]
        """Each is given the record of every call, on the caller's thread. It must be quick, and must not raise."""
        self._embedder = embedder
        self._runners = {kind: runner(store, policy) for kind, runner in RUNNERS.items()}
        self._cache = ResultCache(cache_bytes)
        self._unseen_writes = 0
        """Calls that may have changed the graph without the store's knowing, and so outdate the cache."""

    def on(self, store: CatalogStore) -> "Pipeline":
        """With the same policy, for rehearsals on another graph."""
        return Pipeline(store, self.policy, self._embedder, cache_bytes=0)

    async def call(
        self, caller: Caller, name: str, arguments: object, wait: Waiter, own: tuple[Tool, Runner] | None = None
    ) -> Result:
        """`own` is a tool that the front end brings along, instead of one from the catalog."""
        start, front_end = time.perf_counter(), caller.front_end
        outcome, reason, rows, asked, found = "ok", None, None, None, None
        with span_for(name) as span:
            try:
                with front_end.admitting() if front_end else nullcontext():
                    tool, notes, catalog = (own[0], (), _NO_CATALOG) if own else await self._resolve(caller, name, wait)
                    name = tool.name
                    runner = own[1] if own else self._runner(tool)
                    call = self._prepare(runner, caller, tool, arguments, wait, catalog)
                    call.notes = notes
                    result = await self._run(runner, call)
                rows = len(result.rows)
                if tool.builtin in ("ask", "read_cypher") and not tool.request:
                    asked = Asked(tool, call.values, catalog)
                elif own and name == SEARCH_TOOL:
                    found = tuple(row["name"] for row in result.rows)
                return result
            except BaseException as error:
                outcome, reason = outcome_of(error)
                raise
            finally:
                ms = (time.perf_counter() - start) * 1000
                logged = (
                    (arguments or {}) if self.policy.log_arguments or (front_end and front_end.log_arguments) else None
                )
                now = dt.datetime.now(dt.UTC)
                self._record(
                    CallRecord(
                        now,
                        caller.subject,
                        name[:LONGEST_NAME],
                        outcome,
                        reason,
                        rows,
                        ms,
                        logged,
                        asked,
                        bool(own),
                        found,
                    ),
                    span,
                )

    def rehearse(
        self, tool: Tool, arguments: object, context: Mapping[str, Any], catalog: Catalog | None = None
    ) -> tuple[Call, Result]:
        """Try a tool that need not be saved, as its owner. It leaves no trace: no write, cached result or record."""
        runner = self._runner(tool)
        call = self._prepare(
            runner, Caller(context=context), tool, arguments, BlockingWaiter(), catalog or self.store.catalog
        )
        call.is_rehearsal = True
        return call, finish(self._run(runner, call))

    def obstacle(self, tool: Tool) -> str | None:
        """Why this host will not run the tool, if it will not."""
        if tool.action.kind not in self._runners:
            return f"this release has no builtin '{tool.action.target}'"
        if self._embedder is None and any(parameter.embed for parameter in tool.declared):
            return "it needs embeddings (the operator can pass --semantic)"
        if tool.writes and not self.policy.allow_writes:
            return "it writes, and writes are off (the operator can pass --allow-writes)"
        return self._runners[tool.action.kind].obstacle(tool)

    def rehearsal_obstacle(self, tool: Tool) -> str | None:
        """Why the tool cannot be tried without leaving a trace, if it cannot."""
        obstacle = self.obstacle(tool)
        if obstacle or tool.read_only or self._runner(tool).sees_only_the_graph:
            return obstacle
        return "what a handler writes cannot be rolled back"

    def parameters(self, tool: Tool) -> tuple[Parameter, ...]:
        """As this host takes them, bound ones included."""
        runner = self._runners.get(tool.action.kind)
        return runner.parameters(tool) if runner else ()

    def reach(self, tool: Tool) -> Reach:
        return self._runner(tool).reach(tool)

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        """For a server that owns the running event loop, so that runners may keep connections on it."""
        async with AsyncExitStack() as stack:
            for runner in self._runners.values():
                await stack.enter_async_context(runner.serving())
            yield

    async def _resolve(self, caller: Caller, name: str, wait: Waiter) -> tuple[Tool, tuple[str, ...], Catalog]:
        try:
            found = await self.resolver.resolve(caller, name, wait)
        except Overdue:
            raise _not_started(name) from None
        return found.tool, found.notes, found.catalog

    def _runner(self, tool: Tool) -> Runner:
        if obstacle := self.obstacle(tool):
            raise ToolCallError(f"{tool.name} cannot run here: {obstacle}.", reason=obstacle)
        return self._runners[tool.action.kind]

    def _prepare(
        self, runner: Runner, caller: Caller, tool: Tool, arguments: object, wait: Waiter, catalog: Catalog
    ) -> Call:
        parameters, limits = runner.parameters(tool), self.policy.limits(tool)
        bound = bound_values(tool.name, parameters, caller.context)
        values = validate(tool.name, parameters, {} if arguments is None else arguments, self.policy)
        wait.allow(limits.timeout)
        if not wait.seconds_left:
            raise _not_started(tool.name)
        location, compact = self.store.data.location, self.policy.compact or tool.builtin is not None
        return Call(caller, tool, parameters, values | bound, limits, wait, location, catalog, compact=compact)

    async def _run(self, runner: Runner, call: Call) -> Result:
        tool = call.tool
        if not (tool.cache_ttl and tool.read_only and runner.sees_only_the_graph) or call.is_rehearsal:
            return await self._run_afresh(runner, call)
        key = hashlib.sha256(repr(_all_that_decides(call)).encode()).digest()
        generation = self.store.live.generation + self._unseen_writes
        result = self._cache.get(key, generation, tool.cache_ttl)
        if result is None:
            result = await self._run_afresh(runner, call)
            self._cache.put(key, generation, result)
        return result

    async def _run_afresh(self, runner: Runner, call: Call) -> Result:
        try:
            await self._embed(call)
            if any(parameter.match for parameter in call.parameters):
                await call.wait.on_graph(partial(match_names, self.store, call))
            _ask_for_one_more(call)
            return await runner.run(call)
        except Overdue:
            reason = "no answer" if call.tool.read_only else "no answer, and it may have been applied"
            raise QueryTimeoutError(runner.overdue(call), reason=reason) from None
        finally:
            if not (call.tool.read_only or runner.sees_only_the_graph):
                self._unseen_writes += 1

    async def _embed(self, call: Call) -> None:
        texts = {each.name: call.values[each.name] for each in call.parameters if each.embed}
        embedder = self._embedder
        if not (texts and embedder):
            return
        with call.wait.clock_stopped():  # the first call may have to download the model
            await call.wait.on_thread(embedder.load_model)
        for name, text in texts.items():
            if text is not None:
                call.vectors[name] = await call.wait.on_thread(partial(embedder.embed_query, text))

    def _record(self, record: CallRecord, span: Any) -> None:
        if span is not None:
            describe_span(span, record)
        for recorder in self.recorders:
            recorder(record)


def _ask_for_one_more(call: Call) -> None:
    """Than a `page` parameter says, so that the result can tell whether rows follow."""
    for name in (each.name for each in call.parameters if each.page and call.values[each.name]):
        call.limits = call.limits._replace(max_rows=min(call.limits.max_rows, call.values[name]))
        call.values[name] += 1


def _all_that_decides(call: Call) -> tuple[object, ...]:
    """But for the graph."""
    given = (call.tool.digest, call.parameters, call.values, call.limits, call.notes)
    if not (call.compact or any(parameter.match for parameter in call.parameters)):
        return given
    sight = call.sight
    bound = [call.caller.context.get(each.scope.bind) for each in sight.scoped if each.scope]
    roles = None if sight.roles is None else sorted(sight.roles)
    return *given, sight.ontology.digest, roles, bound, call.sees_statements


def _not_started(name: str) -> QueryTimeoutError:
    problem = f"The time limit passed while the catalog was being read, so {name[:LONGEST_NAME]} did not run."
    return QueryTimeoutError(f"{problem} Try again.", reason="the catalog was slow to read")
