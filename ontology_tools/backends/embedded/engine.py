"""Statements on one GraphForge object, with its errors and values made ours."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import graphforge
import pyarrow as pa

from ontology_tools.backends.embedded.decode import decode_table
from ontology_tools.backends.embedded.replies import EngineError, unusable_files
from ontology_tools.errors import BackendError, OntologyToolsError, QueryError

Row = dict[str, Any]
_PAGE = 2000
_REFUSES_WRITES = "does not support writes"
_OF_THE_SYSTEM = re.compile(r"os error (\d{1,5})\)?$")


@contextmanager
def engine_errors() -> Iterator[None]:
    try:
        yield
    except OntologyToolsError:
        raise
    except BaseException as error:
        # A panic is a BaseException, of a class that cannot be imported.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        raise _ours(error) from None


def _ours(error: BaseException) -> OntologyToolsError:
    said = str(error)
    if number := _OF_THE_SYSTEM.search(said):
        return unusable_files(os.strerror(int(number[1])))
    if isinstance(error, graphforge.StorageError | graphforge.LifecycleError):
        return BackendError(f"The embedded engine cannot use the graph: {said}")
    if _REFUSES_WRITES in said:
        return QueryError("The query tried to write, but may only read. Nothing was changed.")
    return EngineError(said or type(error).__name__)


def read(engine: graphforge.GraphForge, query: str, parameters: Row, limit: int | None = None) -> list[Row]:
    """At most `limit` rows. A stream refuses to write, and works out only the batches that are taken from it."""
    rows: list[Row] = []
    with engine_errors(), engine.execute_stream(query, parameters) as batches:
        for batch in batches:
            rows += decode_table(batch if limit is None else batch.slice(0, limit - len(rows)))
            if len(rows) == limit:
                break
    return rows


def pages(engine: graphforge.GraphForge, query: str, parameters: Row) -> Iterator[list[Row]]:
    with engine_errors(), engine.execute_stream(query, parameters) as batches:
        for batch in batches:
            for first in range(0, len(batch), _PAGE):
                yield decode_table(batch.slice(first, _PAGE))


def result_types(engine: graphforge.GraphForge, query: str, parameters: Row) -> list[pa.DataType]:
    with engine_errors(), engine.execute_stream(query, parameters) as batches:
        return list(batches.schema.types)


def execute(engine: graphforge.GraphForge, query: str, parameters: Row | None = None) -> pa.Table:
    with engine_errors():
        return engine.execute(query, parameters)


def plan(query: str, parameters: Row, blank: graphforge.GraphForge) -> None:
    """Opens a stream on an empty graph and takes nothing from it. A write is parsed and bound, then turned away."""
    with engine_errors():
        try:
            blank.execute_stream(query, parameters).close()
        except graphforge.ValidationError as error:
            if _REFUSES_WRITES not in str(error):
                raise
