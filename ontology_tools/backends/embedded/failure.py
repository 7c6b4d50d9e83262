"""The one error that the parent tells apart. It lives here so that the parent need not import the engine."""

from ontology_tools.errors import QueryError


class EngineError(QueryError):
    """The engine's own words, which the dialect may be able to improve."""
