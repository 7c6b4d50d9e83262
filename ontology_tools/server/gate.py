"""The way in to the tools for MCP and the console alike: who is calling, whether there is room, and the record."""

import asyncio
import datetime as dt
import json
import logging
import math
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from opentelemetry import propagate, trace
from starlette.requests import HTTPConnection

from ontology_tools.errors import BackendError, QueryError, QueryTimeoutError, ToolCallError, UnknownToolError
from ontology_tools.execution.result import Result
from ontology_tools.server.auth import Unauthenticated, Verifier
from ontology_tools.server.startup import calls_log
from ontology_tools.view import ToolView, caller_of, with_caller

__all__ = ["MAX_CALLS", "Busy", "Gate", "Identity", "Unauthenticated"]

MAX_CALLS = 64
_NAME_LOGGED = 100
_tracer = trace.get_tracer("ontology_tools")


class Busy(ToolCallError):
    """As many calls are under way as the server allows."""


_OUTCOMES = {
    asyncio.CancelledError: "cancelled",
    Busy: "busy",
    UnknownToolError: "unknown_tool",
    QueryTimeoutError: "timeout",
    QueryError: "query_failed",
    ToolCallError: "refused",
    BackendError: "backend_error",
    BaseException: "internal_error",
}
"""The first that fits names a failed call in the log."""


@dataclass(frozen=True)
class Identity:
    view: ToolView
    subject: str | None = None
    roles: frozenset[str] = frozenset()
    """As the token or `--role` gave them, without those that they inherit. The owner has none and needs none."""
    expires: float = math.inf
    """In Unix time."""


class Gate:
    """Without `verify`, every caller is whoever `base` stands for: the owner, if it is the registry."""

    def __init__(
        self, base: ToolView, verify: Verifier | None = None, *, max_calls: int = MAX_CALLS, log_arguments: bool = False
    ) -> None:
        caller = caller_of(base)
        if verify and (caller.roles is not None or caller.context):
            raise BackendError(
                "Tokens give each caller their roles and context, so the server cannot have its own as well. "
                "Drop --role and --context, or pass the registry instead of one caller's view."
            )
        self.base, self.authenticates = base, verify is not None
        self._verify, self._max_calls, self._log_arguments = verify, max_calls, log_arguments
        self._anyone = Identity(base, roles=caller.roles or frozenset())
        self._under_way = 0

    async def identify(self, request: HTTPConnection | None) -> Identity:
        """`request` is None on stdio. Raises `BackendError` if the issuer's keys are out of reach."""
        if self._verify is None:
            return self._anyone
        scheme, _, token = (request.headers.get("authorization", "") if request else "").partition(" ")
        if scheme.lower() != "bearer" or not token.strip():
            raise Unauthenticated("This server needs a token. Send the header `Authorization: Bearer TOKEN`.")
        bearer = await self._verify(token.strip())
        view = with_caller(self.base, replace(caller_of(self.base), roles=bearer.roles, context=bearer.claims))
        return Identity(view, bearer.claims.get("sub"), bearer.roles, bearer.expires)

    async def call(
        self,
        identity: Identity,
        name: str,
        arguments: Any,
        *,
        run: Callable[[ToolView, str, Any], Awaitable[Result]] = ToolView.arun,
        trace_context: Mapping[str, Any] | None = None,
    ) -> Result:
        """Raises as `ToolView.arun` does, and `Busy`."""
        record: dict[str, Any] = {"caller": identity.subject, "tool": name[:_NAME_LOGGED], "rows": None}
        if isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider):  # even an idle span has its price
            return await self._recorded(record, arguments, lambda: run(identity.view, name, arguments))
        carrier = {key: value for key, value in (trace_context or {}).items() if isinstance(value, str)}
        # An exception's text can hold argument values, so the span gets only the outcome.
        with _tracer.start_as_current_span(
            f"execute_tool {record['tool']}",
            propagate.extract(carrier) if "traceparent" in carrier else None,
            record_exception=False,
            set_status_on_exception=False,
        ) as span:
            try:
                return await self._recorded(record, arguments, lambda: run(identity.view, name, arguments))
            finally:
                _describe(span, record)

    async def _recorded(self, record: dict[str, Any], arguments: Any, run: Callable[[], Awaitable[Result]]) -> Result:
        start = time.perf_counter()
        self._under_way += 1
        try:
            if self._under_way > self._max_calls:
                raise Busy(f"The server is busy with {self._max_calls} calls, and did not run this one. Retry shortly.")
            result = await run()
            record |= {"rows": len(result.rows), "outcome": "ok"}
            return result
        except BaseException as error:
            record["outcome"] = next(outcome for kind, outcome in _OUTCOMES.items() if isinstance(error, kind))
            if isinstance(error, BackendError):  # the text of any other could quote an argument
                record["error"] = str(error)
            raise
        finally:
            self._under_way -= 1
            if calls_log.isEnabledFor(logging.INFO):
                now = dt.datetime.now(dt.UTC).isoformat(timespec="milliseconds")
                line = {"time": now, **record, "ms": round((time.perf_counter() - start) * 1000, 1)}
                calls_log.info(json.dumps(line | {"arguments": arguments} if self._log_arguments else line))


def _describe(span: trace.Span, record: Mapping[str, Any]) -> None:
    attributes = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": record["tool"],
        "enduser.id": record["caller"],
        "db.response.returned_rows": record["rows"],
    }
    if record["outcome"] != "ok":
        attributes["error.type"] = record["outcome"]
        span.set_status(trace.StatusCode.ERROR)
    span.set_attributes({key: value for key, value in attributes.items() if value is not None})
