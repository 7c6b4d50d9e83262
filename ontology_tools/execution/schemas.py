"""Tools as each model API takes them."""

from collections.abc import Callable, Iterable
from typing import Any

from ontology_tools.catalog.tool import Tool
from ontology_tools.errors import BackendError

JsonSchema = dict[str, Any]


def _openai(tool: Tool, schema: JsonSchema) -> dict[str, Any]:
    return {"type": "function", "function": {"name": tool.name, "description": tool.description, "parameters": schema}}


def _anthropic(tool: Tool, schema: JsonSchema) -> dict[str, Any]:
    return {"name": tool.name, "description": tool.description, "input_schema": schema}


FORMATS: dict[str, Callable[[Tool, JsonSchema], dict[str, Any]]] = {"openai": _openai, "anthropic": _anthropic}


def api_schemas(format: str, tools: Iterable[tuple[Tool, JsonSchema]]) -> list[dict[str, Any]]:
    if format not in FORMATS:
        raise BackendError(f"There is no schema format '{format}'. Use one of: {', '.join(FORMATS)}.")
    return [FORMATS[format](tool, schema) for tool, schema in tools]
