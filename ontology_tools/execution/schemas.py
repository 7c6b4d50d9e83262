"""Tools as each model API takes them."""

import json
from collections.abc import Callable, Iterable
from typing import Any

from ontology_tools.catalog.tool import Tool
from ontology_tools.errors import BackendError
from ontology_tools.execution.argument_names import FOR_GEMINI, stand_ins

JsonSchema = dict[str, Any]
_OBJECT = {"type": "object"}


def _openai(tool: Tool, schema: JsonSchema) -> dict[str, Any]:
    return {"type": "function", "function": {"name": tool.name, "description": tool.description, "parameters": schema}}


def _anthropic(tool: Tool, schema: JsonSchema) -> dict[str, Any]:
    return {"name": tool.name, "description": tool.description, "input_schema": schema}


def _openai_strict(tool: Tool, schema: JsonSchema) -> dict[str, Any]:
    declaration = _openai(tool, strict_schema(schema))
    declaration["function"]["strict"] = True
    return declaration


def _gemini(tool: Tool, schema: JsonSchema) -> dict[str, Any]:
    names = stand_ins(schema["properties"], FOR_GEMINI)
    properties = {names[name]: _for_gemini(_closed(each)) for name, each in schema["properties"].items()}
    parameters = {"type": "object", "properties": properties, "required": [names[name] for name in schema["required"]]}
    return {"name": tool.name, "description": tool.description, "parameters": with_lone_unions(parameters)}


FORMATS: dict[str, Callable[[Tool, JsonSchema], dict[str, Any]]] = {
    "openai": _openai,
    "openai-strict": _openai_strict,
    "anthropic": _anthropic,
    "gemini": _gemini,
}


def api_schemas(format: str, tools: Iterable[tuple[Tool, JsonSchema]]) -> list[dict[str, Any]]:
    if format not in FORMATS:
        raise BackendError(f"There is no schema format '{format}'. Use one of: {', '.join(FORMATS)}.")
    return [FORMATS[format](tool, schema) for tool, schema in tools]


def strict_schema(schema: JsonSchema) -> JsonSchema:
    """For OpenAI's strict mode, where every property is required. The call path takes null for "omitted"."""
    properties = {}
    for name, parameter in schema["properties"].items():
        closed = _closed(parameter)
        if name not in schema["required"]:
            described = {"description": closed.pop("description")} if "description" in closed else {}
            closed = {"anyOf": [*(closed["anyOf"] if closed.keys() == {"anyOf"} else [closed]), {"type": "null"}]}
            closed |= described
        properties[name] = closed
    return schema | {"properties": properties, "required": list(properties)}


def with_lone_unions(schema: JsonSchema) -> JsonSchema:
    """Vertex AI refuses any key beside `anyOf`. Said in each alternative, such a key means the same."""
    if "properties" in schema:
        return schema | {"properties": {name: with_lone_unions(each) for name, each in schema["properties"].items()}}
    if "items" in schema:
        return schema | {"items": with_lone_unions(schema["items"])}
    if "anyOf" in schema:
        return {"anyOf": [with_lone_unions(each | _without(schema, "anyOf")) for each in schema["anyOf"]]}
    return schema


def _closed(schema: JsonSchema) -> JsonSchema:
    """A copy without open maps or `default`, which neither API takes. The call path reads a map from JSON text."""
    closed = dict(schema)
    default = closed.pop("default", None)
    if closed.get("type") == "object":
        closed = _noted(_choices_in_words(closed) | {"type": "string"}, "A JSON object, written as text.")
    elif "anyOf" in closed:
        closed["anyOf"] = [dict(each) for each in closed["anyOf"] if each != _OBJECT]
    elif "items" in closed:
        closed["items"] = _closed(schema["items"])
        if _OBJECT in schema["items"].get("anyOf", ()):  # items of any type, so text among them stays text
            as_list = {"type": closed.pop("type"), "items": closed.pop("items")}
            closed = _noted(closed | {"anyOf": [as_list, {"type": "string"}]}, "Write a list of objects as JSON text.")
    return closed if default is None else _noted(closed, f"Default: {_json(default)}.")


def _for_gemini(schema: JsonSchema) -> JsonSchema:
    """Gemini has no `date` format, and enums only of strings with text. The call path reads "1" as a number again."""
    if "items" in schema:
        return schema | {"items": _for_gemini(schema["items"])}
    if "anyOf" in schema:
        return _choices_in_words(schema) | {"anyOf": [_for_gemini(each) for each in schema["anyOf"]]}
    if schema.get("format") == "date":
        schema = _noted(_without(schema, "format"), "Written like 2025-09-04.")
    if "" in schema.get("enum", ()):
        return _choices_in_words(schema)
    if "enum" in schema and schema["type"] != "string":
        return _without(schema, "minimum", "maximum") | {"type": "string", "enum": list(map(_json, schema["enum"]))}
    return schema


def _choices_in_words(schema: JsonSchema) -> JsonSchema:
    return _noted(_without(schema, "enum"), f"One of {_json(schema['enum'])}.") if "enum" in schema else schema


def _noted(schema: JsonSchema, note: str) -> JsonSchema:
    description = schema.get("description", "")
    stop = "" if description.endswith((".", "?", "!")) else "."
    return schema | {"description": f"{description}{stop} {note}" if description else note}


def _without(schema: JsonSchema, *keys: str) -> JsonSchema:
    return {key: value for key, value in schema.items() if key not in keys}


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
