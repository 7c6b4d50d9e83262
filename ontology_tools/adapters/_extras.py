"""Importing a framework that may not be installed."""

from collections.abc import Iterator
from contextlib import contextmanager

from ontology_tools.errors import BackendError, missing_extra


class MissingExtraError(BackendError, ImportError):
    """Also an ImportError, which is what code that probes for an optional module catches."""


@contextmanager
def needs(extra: str, purpose: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise MissingExtraError(str(missing_extra(extra, purpose))) from error
