"""The owner's console: any one statement."""

from collections.abc import Mapping
from typing import Any

from ontology_tools.backends.protocol import Bounds
from ontology_tools.backends.values import from_python
from ontology_tools.catalog.tool import DEFAULT_TIMEOUT, Confidence
from ontology_tools.coroutines import finish
from ontology_tools.errors import QueryTimeoutError
from ontology_tools.execution.pipeline import Pipeline
from ontology_tools.execution.result import Result, changes_of, plain_rows
from ontology_tools.execution.runners.runner import no_answer
from ontology_tools.execution.waiting import BlockingWaiter, Overdue
from ontology_tools.syntax.effects import effects_of
from ontology_tools.syntax.statements import single_statement


def query(
    pipeline: Pipeline, cypher: str, parameters: Mapping[str, Any], timeout: float | None, max_rows: int | None
) -> Result:
    statement, values = single_statement(cypher), from_python(dict(parameters))
    effects = effects_of(statement)
    may_write = bool(effects.writes or effects.external)  # a procedure that we do not know may write
    graph, limit = pipeline.store.data, timeout or pipeline.policy.timeout or DEFAULT_TIMEOUT
    run = graph.write if may_write else graph.run

    wait = BlockingWaiter()
    wait.allow(limit)
    try:
        answer = finish(wait.on_graph(lambda stop: run(statement, values, Bounds(limit, max_rows, stop))))
    except Overdue:
        raise QueryTimeoutError(no_answer(limit, writes=may_write)) from None

    rows, _ = plain_rows(answer.rows)
    confidence: Confidence = "INFERRED" if effects.ranked else "EXTRACTED"
    changes = changes_of(answer) if effects.writes and not effects.schema else None
    return Result(rows, answer.truncated, confidence, {"graph": graph.location}, notes=answer.notes, changes=changes)
