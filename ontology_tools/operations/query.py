"""The owner's console: any one statement."""

from collections.abc import Mapping
from typing import Any

from ontology_tools.backends.protocol import Bounds
from ontology_tools.backends.values import from_python
from ontology_tools.catalog.tool import Confidence
from ontology_tools.execution.policy import DEFAULT_TIMEOUT
from ontology_tools.execution.result import Result, plain_rows
from ontology_tools.execution.runtime import Runtime
from ontology_tools.syntax.effects import effects_of
from ontology_tools.syntax.statements import single_statement


def query(
    runtime: Runtime, cypher: str, parameters: Mapping[str, Any], timeout: float | None, max_rows: int | None
) -> Result:
    statement = single_statement(cypher)
    effects = effects_of(statement)
    bounds = Bounds(timeout or runtime.policy.timeout or DEFAULT_TIMEOUT, max_rows)
    values = from_python(dict(parameters))
    if effects.writes or effects.external:  # a procedure that we do not know may write
        answer = runtime.data.write(statement, values, bounds)
    else:
        answer = runtime.data.run(statement, values, bounds)
    confidence: Confidence = "INFERRED" if effects.ranked else "EXTRACTED"
    provenance = {"graph": runtime.data.location}
    return Result(plain_rows(answer.rows)[0], answer.truncated, confidence, provenance, notes=answer.notes)
