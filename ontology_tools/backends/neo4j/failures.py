"""The driver's errors as ours."""

import re
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from neo4j import exceptions

from ontology_tools.backends.protocol import Bounds
from ontology_tools.errors import (
    BackendError,
    ForbiddenError,
    OntologyToolsError,
    QueryError,
    QueryTimeoutError,
    SearchSyntaxError,
    UnconfirmedWriteError,
    UnreachableError,
)

DriverFailure = exceptions.Neo4jError | exceptions.DriverError
DRIVER_FAILURES = (exceptions.Neo4jError, exceptions.DriverError)
_OUTAGES = ("DatabaseUnavailable", "NotALeader", "NoLeaderAvailable", "BookmarkTimeout", "InvalidBookmark")
_ROLLING_BACK = (
    ".Statement.",
    ".Schema.",
    "Deadlock",
    "Lock",
    "Memory",
    "Bookmark",
    "Outdated",
    "Terminated",
    "TimedOut",
)
_LUCENE = re.compile(r"lucene\.|IllegalArgumentException")
"""The second is for what it takes for a /regular expression/."""


@contextmanager
def resolving() -> Iterator[None]:
    """For a host name that does not resolve, the 5.x driver raises a ValueError. This raises what 6.x does."""
    try:
        yield
    except ValueError as error:
        if isinstance(error.__cause__, socket.gaierror):
            raise exceptions.ServiceUnavailable(str(error)) from error
        raise


def translated(failure: DriverFailure, location: str, bounds: Bounds, *, committing: bool) -> OntologyToolsError:
    """`committing` says that the server may have been asked to commit."""
    if isinstance(failure, exceptions.BrokenRecordError):
        return QueryError(f"The driver cannot read a returned value ({failure.__cause__}). Use toString().")
    if committing and not _was_rolled_back(failure):
        return UnconfirmedWriteError(
            f"{_cannot_reach(failure, location)} If that began during the write, it may have been applied."
        )
    if bounds.cancellation and bounds.cancellation.requested:
        return QueryError("The call was cancelled.")
    if isinstance(failure, exceptions.DriverError) or any(name in _code(failure) for name in _OUTAGES):
        is_passing = isinstance(failure, exceptions.Neo4jError) or failure.is_retryable()
        return UnreachableError(_cannot_reach(failure, location), may_retry=is_passing)
    return _refusal(failure, location, bounds)


def _was_rolled_back(failure: DriverFailure) -> bool:
    """A cluster can fail a commit that it then completes, so only a plain refusal is certain."""
    if isinstance(failure, exceptions.ClientError):
        return True
    return any(name in _code(failure) for name in _ROLLING_BACK)


def _refusal(failure: exceptions.Neo4jError, location: str, bounds: Bounds) -> OntologyToolsError:
    code, message = _code(failure), _message(failure)
    if isinstance(failure, exceptions.AuthError):
        return BackendError(
            f"Neo4j at {location} refused the user name or password. Check NEO4J_USERNAME and NEO4J_PASSWORD."
        )
    if "TransactionTimedOut" in code or ("LockClientStopped" in code and bounds.timeout):
        limit = f"its time limit of {bounds.timeout:g} s" if bounds.timeout else "the server's time limit"
        return QueryTimeoutError(f"The query was stopped at {limit} and rolled back. Ask for less.")
    if code.endswith("Statement.AccessMode"):
        return QueryError("The query tried to write, but may only read. Nothing was changed.", reason=code)
    if ".Security." in code or ".Database." in code:
        kind = ForbiddenError if code.endswith(".Forbidden") else BackendError
        return kind(f"Neo4j at {location} refused: {message.splitlines()[0]}")
    if "Memory" in code:
        return QueryError(
            f"Neo4j ran out of memory, and rolled back: {message.splitlines()[0].rstrip('.')}. Do less at once, "
            "or give it more. For a folder, that is: ontology-tools engine neo4j --memory-limit MB",
            reason=code,
        )
    if code.endswith("ProcedureCallFailed") and "`db.index.fulltext.query" in message and _LUCENE.search(message):
        return SearchSyntaxError(message, reason=code)
    return QueryError(message, reason=code, may_retry=failure.is_retryable())


def _cannot_reach(failure: DriverFailure, location: str) -> str:
    cause = _message(failure).partition("\n")[0].rstrip(":. ")
    return f"Cannot reach Neo4j at {location}: {cause}. Check the address and that it is running."


def _code(failure: DriverFailure) -> str:
    return getattr(failure, "code", None) or ""


def _message(failure: DriverFailure) -> str:
    return (getattr(failure, "message", None) or str(failure)).strip()
