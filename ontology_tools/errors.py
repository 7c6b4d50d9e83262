"""Our errors, sorted by who can fix them."""

from collections.abc import Iterable
from difflib import get_close_matches


class OntologyToolsError(Exception):
    """The root of every error that this package raises."""


class ToolCallError(OntologyToolsError):
    """A call went wrong in a way that the model may be able to fix, so it is shown the message."""


class UnknownToolError(ToolCallError):
    """No such tool exists, or the caller may not know of it."""


class QueryError(ToolCallError):
    """A statement is not valid Cypher, or the engine refused it or failed while running it."""


class QueryTimeoutError(QueryError):
    """A statement was stopped at its time limit."""


class DefinitionError(OntologyToolsError):
    """A tool or a file is faulty. Its author can fix it."""


class BackendError(OntologyToolsError):
    """The graph cannot be reached or used, or the host is set up wrongly. The operator can fix it."""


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
