"""What a model is told of a call that failed."""

import logging

from ontology_tools.errors import BackendError, OntologyToolsError
from ontology_tools.execution.record import LONGEST_NAME

log = logging.getLogger("ontology_tools")


def for_model(name: str, error: OntologyToolsError) -> str:
    """A `BackendError` may name hosts and paths, which are for the operator alone. So it goes to the log instead."""
    if not isinstance(error, BackendError):
        return str(error)
    log.error("%r failed. %s", name[:LONGEST_NAME], error)
    return f"{name[:LONGEST_NAME]} failed because {error.for_model}."
