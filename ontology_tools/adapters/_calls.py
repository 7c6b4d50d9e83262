"""A model's call, answered with text whatever happens, so that no fault ends an agent's run."""

import logging
from typing import Any, NamedTuple

from ontology_tools.errors import OntologyToolsError
from ontology_tools.execution.replies import for_model
from ontology_tools.execution.result import Result
from ontology_tools.view import ToolView

log = logging.getLogger("ontology_tools")


class Reply(NamedTuple):
    text: str
    result: Result | None = None
    """None if the call failed."""


def call(view: ToolView, name: str, arguments: Any) -> Reply:
    try:
        result = view.run(name, arguments)
    except OntologyToolsError as error:
        return refusal(name, error)
    return Reply(result.text, result)


async def acall(view: ToolView, name: str, arguments: Any) -> Reply:
    try:
        result = await view.arun(name, arguments)
    except OntologyToolsError as error:
        return refusal(name, error)
    return Reply(result.text, result)


def refusal(name: str, error: OntologyToolsError) -> Reply:
    return Reply(f"Error: {for_model(name, error)}")
