"""A mapping with the keys of a tool file, checked and made into a Tool. Files and graphs both come through here."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ontology_tools.backends.values import type_name
from ontology_tools.catalog.builtins import DESCRIPTIONS, read_request, request_parameters
from ontology_tools.catalog.coercion import TYPES, Unquoted, coerce, from_json_text, shown, untyped
from ontology_tools.catalog.config import (
    Fault,
    Reader,
    read_flag,
    read_items,
    read_keys,
    read_name,
    read_names,
    read_roles,
    read_text_value,
    read_trimmed,
)
from ontology_tools.catalog.links import LINKS, TOOL_LINKS
from ontology_tools.catalog.parameter import Parameter, matcher
from ontology_tools.catalog.parameter_types import unused_parameters
from ontology_tools.catalog.schema import NO_DATA, Schema
from ontology_tools.catalog.tool import ACTION_KEYS, Derived, Tool
from ontology_tools.errors import QueryError, did_you_mean
from ontology_tools.syntax.statements import single_statement

TOOL_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
ALIAS = re.compile(r"[A-Za-z0-9_.-]{1,128}")
"""No model API is shown one, so it may be any name that MCP allows."""
_SPELLINGS = {name: name for name in TYPES} | {
    "str": "string",
    "text": "string",
    "int": "integer",
    "long": "integer",
    "number": "float",
    "double": "float",
    "bool": "boolean",
    "array": "list",
    "object": "map",
    "dict": "map",
}
_ACTION_NAMES = {"cypher_query": "a query", "endpoint": "an `endpoint`", "builtin": "a `builtin`"}


def tool_from_config(
    config: object, *, origin: str | None = None, derived: tuple[Derived, ...] = (), sample: Schema = NO_DATA
) -> Tool:
    values = read_keys(config, TOOL_KEYS, "A tool")
    if "name" not in values:
        raise Fault("A tool needs a `name`.")
    actions = [key for key in ACTION_KEYS if key in values]
    if not actions:
        raise Fault("It has neither a query nor an `endpoint`. Give one.")
    if len(actions) > 1:
        first, second = (_ACTION_NAMES[key] for key in actions[:2])
        raise Fault(f"It has both {first} and {second}. Give one.")
    tool = Tool(declared=values.pop("parameters", ()), origin=origin, derived=derived, sample=sample, **values)
    try:
        effects = tool.effects
    except QueryError as error:
        raise Fault(str(error), "cypher_query") from None
    if effects.schema:
        raise Fault(f"A tool cannot run {effects.schema}. Put that in a script.", "cypher_query")
    if effects.writes and not tool.writes:
        raise Fault(f"The query writes ({effects.writes}). If that is meant, add `writes: true`.", "cypher_query")
    _refuse_idle_keys(tool)
    _refuse_misspelt_binding(tool)
    return replace(tool, tests=tuple(_typed_test(test, tool) for test in tool.tests)) if tool.tests else tool


def _refuse_idle_keys(tool: Tool) -> None:
    if tool.request and tool.builtin != "ask":
        raise Fault("A `request` is for a tool with `builtin: ask`. Add that, or remove it.", "request")
    if tool.cypher_query is None and any(parameter.plain_text for parameter in tool.declared):
        raise Fault("`plain_text` is for a query that searches a full-text index. Remove it.", "parameters")
    if tool.builtin in DESCRIPTIONS and tool.writes:
        raise Fault(f"The builtin `{tool.builtin}` only reads. Remove `writes`.", "writes")
    if tool.builtin in DESCRIPTIONS and tool.declared and not tool.request:
        raise Fault(f"The builtin `{tool.builtin}` has parameters of its own. Remove `parameters`.", "parameters")


def unused_by(tool: Tool, declared: Sequence[Parameter]) -> list[str]:
    """The names of those that its query or its request does not mention."""
    if tool.request:
        used = {parameter.name for parameter in request_parameters(tool.request, ())}
        return [parameter.name for parameter in declared if parameter.name not in used]
    return unused_parameters(tool.cypher_query, declared)


def _refuse_misspelt_binding(tool: Tool) -> None:
    """Binding `tenant_id` while the query says `$tenant` would hand the tenant to the model."""
    for name in unused_by(tool, [each for each in tool.declared if each.bind]):
        if undeclared := tool.parameters[len(tool.declared) :]:
            problem = (
                f"'{name}' is bound, but the query has no ${name}, and the model would fill ${undeclared[0].name}."
            )
            raise Fault(f"{problem} Make the names agree.", "parameters", name)


def _tool_name(value: object) -> str:
    name = read_text_value(value)
    if TOOL_NAME.fullmatch(name):
        return name
    raise ValueError(f"must be 1 to 64 letters, digits, _ or -, which {shown(name)} is not.")


def _alias(value: object) -> str:
    name = read_text_value(value)
    if ALIAS.fullmatch(name):
        return name
    raise ValueError(f"must be 1 to 128 letters, digits, _, - or dots, which {shown(name)} is not.")


def _query(value: object) -> str:
    query = read_trimmed(value)
    return single_statement(query) if ";" in query or query[:1] in "/" else query


def _number(value: object) -> float:
    with suppress(ValueError):
        return int(coerce("integer", value))
    return float(coerce("float", value))


def _at_least(least: float, read: Reader) -> Reader:
    def checked(value: object) -> Any:
        number = read(value)
        if number < least:
            raise ValueError(f"must be at least {least}, not {number}.")
        return number

    return checked


def _integer(value: object) -> Any:
    return coerce("integer", value)


def _tool_names(value: object) -> tuple[str, ...]:
    return read_names(value, _tool_name)


def _type(value: object) -> str:
    if isinstance(value, Mapping) and "type" in value:  # `items: {type: string}`, as JSON Schema has it
        value = read_keys(value, dict.fromkeys(("type", "name", "description"), read_text_value), "`items`")["type"]
    name = read_trimmed(value).lower()
    if name in _SPELLINGS:
        return _SPELLINGS[name]
    raise ValueError(f"must be one of {', '.join(list(TYPES)[:-1])}, not {shown(name)}.{did_you_mean(name, TYPES)}")


def _pattern(value: object) -> str:
    pattern = read_text_value(value)
    matcher(pattern)
    return pattern


def _as_given(value: object) -> object:
    return value


def _parameters(value: object) -> tuple[Parameter, ...]:
    value = from_json_text(value)
    if not isinstance(value, Mapping | list | tuple):
        raise ValueError(f"must map each name to its declaration, like `id: {{type: string}}`, not {shown(value)}.")
    parameters: dict[str, Parameter] = {}
    for key, declaration in value.items() if isinstance(value, Mapping) else enumerate(value):
        try:
            parameter = _parameter(key, declaration)
            if parameter.name in parameters:
                raise Fault("It is declared twice. Keep one.")
        except Fault as fault:
            name = key if isinstance(key, str) or not isinstance(declaration, Mapping) else declaration.get("name", key)
            raise Fault(f"Parameter {shown(name)}: {fault}", key, *fault.path) from None
        parameters[parameter.name] = parameter
    return tuple(parameters.values())


def _parameter(key: str | int, declaration: object) -> Parameter:
    if declaration is None or isinstance(declaration, str):
        declaration = {"type" if isinstance(key, str) else "name": declaration}
    values = read_keys(declaration, PARAMETER_KEYS, "Its declaration")
    if isinstance(key, str) and values.setdefault("name", str(key)) != key:
        raise Fault(f"It also says `name: {values['name']}`. Keep one name.")
    name = values.pop("name", "").removeprefix("$")
    if not name:
        raise Fault("It needs a `name`.")
    default, enum = values.pop("default", None), values.pop("enum", None)
    if values.get("embed"):  # the model passes text, whatever the query takes
        values |= {"type": "string", "items": None}
    if values.get("match"):  # and text here too
        if values.get("bind") or values.get("embed"):
            raise Fault("`match` cannot go with `bind` or `embed`. Keep one.", "match")
        is_list = values.get("type") == "list" or "items" in values
        values |= {"type": "list", "items": "string"} if is_list else {"type": "string"}
    if "type" not in values:
        values["type"] = "list" if "items" in values else _type_of(enum or [default], "pattern" in values)
    parameter = Parameter(name, **values)
    _refuse_idle_limits(parameter)
    if parameter.bind and (default is not None or not parameter.required):
        raise Fault("A bound parameter is always required. Remove its `default` or `required: false`.", "bind")
    try:
        if enum is not None:
            key, choices = "enum", (parameter.items or "") if parameter.type == "list" else parameter.type
            parameter = replace(parameter, enum=tuple(coerce(choices, choice) for choice in enum))
        if default is not None:
            key = "default"
            parameter = replace(parameter, default=parameter.accept(default), required=False)
    except ValueError as error:
        raise Fault(f"`{key}` {error}", key) from None
    return parameter


def _enum(value: object) -> list[Any]:
    if choices := coerce("list", value):
        return list(choices)
    raise ValueError("is empty, so no value could be passed. List the choices, or remove it.")


def _type_of(examples: list[Any], is_text: bool) -> str:
    """The type that a default or the choices imply. Empty if there are none."""
    if is_text:
        return "string"
    meanings = (each.meaning if isinstance(each, Unquoted) else each for each in examples if each is not None)
    names = {"map" if isinstance(each, Mapping) else type_name(each) for each in meanings}
    if len(names) > 1:
        return "float" if names == {"integer", "float"} else "string"
    return _SPELLINGS.get(names.pop(), "string") if names else ""


def _refuse_idle_limits(parameter: Parameter) -> None:
    """A limit that would silently not be enforced is a fault."""
    kind = parameter.items if parameter.type == "list" else parameter.type
    low, high = parameter.minimum, parameter.maximum
    if (low, high) != (None, None) and kind not in ("integer", "float"):
        raise Fault("`minimum` and `maximum` apply to numbers. Give it the type integer or float, or remove them.")
    if low is not None and high is not None and low > high:
        raise Fault(f"`minimum` ({low}) is above `maximum` ({high}). Swap them.", "minimum")
    if parameter.pattern and kind != "string":
        raise Fault("`pattern` applies to strings. Change the type, or remove it.", "pattern")
    if parameter.page and (parameter.type != "integer" or not parameter.minimum or parameter.minimum < 1):
        raise Fault("`page` applies to an integer with a `minimum` of at least 1. Declare it so.", "page")
    if parameter.plain_text and (parameter.embed or kind not in ("string", "", None)):
        raise Fault("`plain_text` applies to strings that stay text. Change the type, or remove it.", "plain_text")
    if parameter.items and parameter.type != "list":
        raise Fault("`items` applies to lists. Give it the type list, or remove it.", "items")


def _mapping(value: object) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise ValueError(f"must be a mapping, like {{name: value}}, not {shown(value)}.")
    untyped(value)
    return value


def _tests(value: object) -> tuple[dict[str, Any], ...]:
    tests = []
    for index, entry in enumerate(read_items(value)):
        try:
            tests.append(read_keys(entry, TEST_KEYS, "A test"))
            if len(tests[-1].keys() & {"rows", "min_rows", "error"}) != 1:
                raise Fault("It must expect exactly one of `rows`, `min_rows` and `error`.")
        except Fault as fault:
            raise Fault(f"Test {index + 1}: {fault}", index, *fault.path) from None
    return tuple(tests)


def _typed_test(test: dict[str, Any], tool: Tool) -> dict[str, Any]:
    """Gives `zip: 01234` or `version: 2.10` the type of its parameter. A wrong value stays, for an `error` test."""

    def typed(value: object, parameter: Parameter | None) -> Any:
        meaning = untyped(value)
        with suppress(ValueError):
            return parameter.accept(value) if parameter and meaning is not None and meaning != value else meaning
        return meaning

    declared = {"arguments": {p.name: p for p in tool.declared}, "context": {p.bind or "": p for p in tool.declared}}
    return test | {
        key: {str(name): typed(value, parameters.get(name)) for name, value in test[key].items()}
        for key, parameters in declared.items()
        if key in test
    }


PARAMETER_KEYS: dict[str, Reader] = {
    "name": read_name,
    "type": _type,
    "description": read_trimmed,
    "required": read_flag,
    "default": _as_given,
    "enum": _enum,
    "minimum": _number,
    "maximum": _number,
    "pattern": _pattern,
    "items": _type,
    "bind": read_name,
    "embed": read_flag,
    "match": read_name,
    "page": read_flag,
    "plain_text": read_flag,
}
TEST_KEYS: dict[str, Reader] = {
    "arguments": _mapping,
    "context": _mapping,
    "rows": lambda rows: [untyped(_mapping(row)) for row in coerce("list", rows)],
    "min_rows": _at_least(0, _integer),
    "error": lambda text: True if str(text).lower() == "true" else read_text_value(text),
}
TOOL_KEYS: dict[str, Reader] = {
    "name": _tool_name,
    "description": read_trimmed,
    "cypher_query": _query,
    "endpoint": read_name,
    "builtin": read_name,
    "request": read_request,
    "parameters": _parameters,
    "writes": read_flag,
    "restricted": read_flag,
    "deprecated": read_flag,
    "version": read_trimmed,
    "cost_per_call": _at_least(0, _number),
    "latency_ms": _at_least(0, _number),
    "timeout": _at_least(0.001, _number),
    "max_rows": _at_least(1, _integer),
    "cache_ttl": _at_least(0, _number),
    "aliases": lambda value: read_names(value, _alias),
    "examples": lambda value: tuple(map(read_trimmed, read_items(value))),
    "tests": _tests,
    **{key: _tool_names if key in TOOL_LINKS else read_names for key in LINKS},
    "roles": read_roles,
}
