"""Our errors, sorted by who can fix them."""

from collections.abc import Iterable
from difflib import get_close_matches


class OntologyToolsError(Exception):
    """The root of every error that this package raises."""

    def __init__(self, *args: object, reason: str | None = None, may_retry: bool = False) -> None:
        super().__init__(*args)
        self.reason = reason
        """The cause in a few words, for the record of a call. Unlike the message, it never quotes a value."""
        self.may_retry = may_retry
        """Nothing was written, and the same work may well succeed in a moment."""


class ToolCallError(OntologyToolsError):
    """A call went wrong in a way that the model may be able to fix, so it is shown the message."""


class UnknownToolError(ToolCallError):
    """No such tool exists, or the caller may not know of it."""


class BusyError(ToolCallError):
    """As many calls are under way as the server allows."""


class QueryError(ToolCallError):
    """A statement is not valid Cypher, or the engine refused it or failed while running it."""


class QueryTimeoutError(QueryError):
    """A statement was stopped at its time limit."""


class SearchSyntaxError(QueryError):
    """A full-text index could not read its text as a Lucene query."""


class DefinitionError(OntologyToolsError):
    """A tool or a file is faulty. Its author can fix it."""


class BackendError(OntologyToolsError):
    """The graph cannot be reached or used, or the host is set up wrongly. The operator can fix it."""

    for_model = "the graph is unavailable. The operator's log has the cause"
    """What a model is told instead of the message, which may name hosts and paths."""


class UnreachableError(BackendError):
    """The graph is down, or not up yet."""


class UnconfirmedWriteError(BackendError):
    """The graph was lost while it committed a write."""

    for_model = "the graph became unavailable during the write. It may have been applied, so check before you repeat it"


class StaleRolesError(BackendError):
    """The catalog has been unreadable for so long that we no longer know who may call a restricted tool."""

    for_model = "it is restricted, and its roles cannot be confirmed while the graph is unavailable"


class ForbiddenError(BackendError):
    """The database user lacks a right."""


class MissingExtraError(BackendError):
    """An optional dependency is not installed."""


def did_you_mean(wrong: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing when no known name is close."""
    by_lower_case = {name.lower(): name for name in known}
    close = get_close_matches(wrong[:200].lower(), by_lower_case, n=1)
    return f" Did you mean '{by_lower_case[close[0]]}'?" if close else ""


def missing_extra(extra: str, purpose: str) -> MissingExtraError:
    return MissingExtraError(
        f"{purpose} needs the '{extra}' extra. In a clone of ontology-tools, run: pip install '.[{extra}]'"
    )
