"""The record in which every call ends, and the log line and the span that are made from it."""

import asyncio
import datetime as dt
import json
import logging
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import Tool
from ontology_tools.errors import (
    BackendError,
    BusyError,
    OntologyToolsError,
    QueryError,
    QueryTimeoutError,
    ToolCallError,
    UnknownToolError,
)

SEARCH_TOOL = "search_tools"
calls_log = logging.getLogger("ontology_tools.calls")
LONGEST_NAME = 100
_OUTCOMES = {
    asyncio.CancelledError: "cancelled",
    KeyboardInterrupt: "cancelled",
    BusyError: "busy",
    UnknownToolError: "unknown_tool",
    QueryTimeoutError: "timeout",
    QueryError: "query_failed",
    ToolCallError: "refused",
    BackendError: "backend_error",
    BaseException: "internal_error",
}
"""The first that fits."""


class Asked(NamedTuple):
    """A call in which the caller wrote the query themselves. Only its shape is ever kept."""

    tool: Tool
    values: Mapping[str, Any]
    catalog: Catalog


class CallRecord(NamedTuple):
    time: dt.datetime
    """When the call ended."""
    caller: str | None
    tool: str
    """Its real name or, if there is none, the name that was asked for."""
    outcome: str
    reason: str | None
    """Why it failed, where the outcome does not say it all. It quotes no argument."""
    rows: int | None
    ms: float
    arguments: Any = None
    """None unless the operator has asked for them."""
    asked: Asked | None = None
    is_own: bool = False
    """The tool is the front end's own, and in no graph."""
    found: tuple[str, ...] | None = None
    """For a search: the names of the tools that it gave."""


def outcome_of(error: BaseException) -> tuple[str, str | None]:
    """And its reason."""
    outcome = next(outcome for kind, outcome in _OUTCOMES.items() if isinstance(error, kind))
    if isinstance(error, BackendError):  # the text of any other could quote an argument
        return outcome, str(error)
    if isinstance(error, OntologyToolsError):
        return outcome, error.reason
    return outcome, type(error).__name__ if outcome == "internal_error" else None


def log_line(record: CallRecord) -> None:
    if not calls_log.isEnabledFor(logging.INFO):
        return
    line = {
        "time": record.time.isoformat(timespec="milliseconds"),
        "caller": record.caller,
        "tool": record.tool,
        "rows": record.rows,
        "outcome": record.outcome,
        "ms": round(record.ms, 1),
    }
    if record.reason:
        line["reason"] = record.reason
    if record.outcome == "backend_error":
        line["error"] = record.reason
    if record.arguments is not None:
        line["arguments"] = record.arguments
    calls_log.info(json.dumps(line, default=str))


@contextmanager
def span_for(name: str) -> Iterator[Any]:
    """A current span, or None unless the process has set OpenTelemetry up. Even an idle span has its price."""
    trace = sys.modules.get("opentelemetry.trace")
    if trace is None or isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider):
        yield None
        return
    # An exception's text can hold argument values, so the span gets only what the record has.
    with trace.get_tracer("ontology_tools").start_as_current_span(
        f"execute_tool {name[:LONGEST_NAME]}", record_exception=False, set_status_on_exception=False
    ) as span:
        yield span


def describe_span(span: Any, record: CallRecord) -> None:
    attributes = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": record.tool,
        "enduser.id": record.caller,
        "db.response.returned_rows": record.rows,
    }
    if record.outcome != "ok":
        attributes["error.type"] = record.outcome
        span.set_status(sys.modules["opentelemetry.trace"].StatusCode.ERROR)
    span.set_attributes({key: value for key, value in attributes.items() if value is not None})
