"""What a tool takes from the model: its JSON Schema, its Pydantic model, and the check of one call's values."""

import json
from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any

from ontology_tools.catalog.coercion import NUMBER_OR_STRING, Unquoted, from_json_text, shown, untyped
from ontology_tools.catalog.parameter import Parameter
from ontology_tools.errors import ToolCallError, did_you_mean
from ontology_tools.execution.policy import Policy

if TYPE_CHECKING:
    from pydantic import BaseModel

_PROBLEMS_SHOWN = 10
_SCHEMAS: dict[str, dict[str, Any]] = {
    "float": {"type": "number"},
    "date": {"type": "string", "format": "date"},
    "datetime": {"type": "string", "format": "date-time"},
    "localdatetime": {"type": "string", "description": "Written like 2025-09-04T14:30:00."},
    "map": {"type": "object"},
}
_UNIONS = {NUMBER_OR_STRING: ("number", "string"), "": ("string", "number", "boolean", "object")}


def input_schema(parameters: tuple[Parameter, ...]) -> dict[str, Any]:
    """Written directly, since a model for each of thousands of listed tools would take seconds."""
    offered = [parameter for parameter in parameters if not parameter.bind]
    return {
        "type": "object",
        "properties": {parameter.name: _parameter_schema(parameter) for parameter in offered},
        "required": [parameter.name for parameter in offered if parameter.required],
        "additionalProperties": False,
    }


def _parameter_schema(parameter: Parameter) -> dict[str, Any]:
    limits = _given({key: getattr(parameter, key) for key in ("minimum", "maximum", "pattern")})
    if parameter.enum:
        limits["enum"] = list(parameter.enum)
    if parameter.type == "list":
        schema = {"type": "array", "items": _type_schema(parameter.items or "") | limits}
    else:
        schema = _type_schema(parameter.type) | limits
    return schema | _given({"description": parameter.description or None, "default": untyped(parameter.default)})


def _type_schema(name: str) -> dict[str, Any]:
    if name == "list":
        return {"type": "array", "items": _type_schema("")}
    if name in _UNIONS:
        return {"anyOf": [{"type": each} for each in _UNIONS[name]]}
    return _SCHEMAS.get(name, {"type": name})


def _given(entries: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in entries.items() if value is not None}


@lru_cache(maxsize=4096)
def input_model(parameters: tuple[Parameter, ...]) -> "type[BaseModel]":
    """Fields are `p0`, `p1`, ... with the real names as aliases, as Pydantic reserves or drops names like `_id`."""
    from pydantic import ConfigDict, Field, PlainValidator, WithJsonSchema, create_model

    fields: dict[str, Any] = {}
    for index, parameter in enumerate(each for each in parameters if not each.bind):
        checked = Annotated[Any, PlainValidator(parameter.accept), WithJsonSchema(_parameter_schema(parameter))]
        fields[f"p{index}"] = (checked, Field(... if parameter.required else parameter.default, alias=parameter.name))
    return create_model("Arguments", __config__=ConfigDict(extra="forbid"), **fields)


def validate(tool: str, parameters: tuple[Parameter, ...], arguments: object, policy: Policy) -> dict[str, Any]:
    """The value of every parameter that is not bound. Null counts as omitted."""
    offered = [parameter for parameter in parameters if not parameter.bind]
    names = [parameter.name for parameter in offered]
    if not isinstance(arguments, Mapping):
        arguments = from_json_text(arguments)
    if not isinstance(arguments, Mapping):
        raise ToolCallError(
            f"The arguments of {tool} must be an object of names and values. {_takes(names)}",
            reason="arguments that are no object",
        )
    _refuse_oversized(tool, arguments, parameters, policy)
    unknown = [str(name) for name in arguments if name not in names]
    if unknown:
        problems = [f"There is no argument {shown(n)}.{did_you_mean(n, names)}" for n in unknown[:_PROBLEMS_SHOWN]]
        raise _wrong_arguments(tool, [*problems, _takes(names)], "unknown argument")
    values, faults = {}, {}
    for parameter in offered:
        try:
            values[parameter.name] = _value(parameter, arguments.get(parameter.name))
        except ValueError as error:
            faults[parameter.name] = f"'{parameter.name}' {error}"
    if faults:
        raise _wrong_arguments(tool, list(faults.values())[:_PROBLEMS_SHOWN], f"wrong or missing: {', '.join(faults)}")
    return values


def _value(parameter: Parameter, given: object) -> Any:
    if given is not None:
        return parameter.accept(given)
    if parameter.required:
        raise ValueError("is required.")
    return untyped(parameter.default)


def _wrong_arguments(tool: str, problems: list[str], reason: str) -> ToolCallError:
    return ToolCallError(f"Wrong arguments for {tool}. {' '.join(problems)}", reason=reason)


def bound_values(tool: str, parameters: tuple[Parameter, ...], context: Mapping[str, Any]) -> dict[str, Any]:
    values = {}
    for parameter in parameters:
        if not parameter.bind:
            continue
        value = context.get(parameter.bind)
        if value is None or value == "":
            raise ToolCallError(
                f"{tool} needs '{parameter.bind}' from the caller's context or token, which has none. "
                "It cannot be passed as an argument.",
                reason=f"the context lacks {parameter.bind}",
            )
        try:
            is_typed_already = parameter.guessed and not isinstance(value, Unquoted)
            values[parameter.name] = untyped(value) if is_typed_already else parameter.accept(value)
        except ValueError:  # its text would show the model the value
            raise ToolCallError(
                f"The caller's '{parameter.bind}' is not a {parameter.type} that {tool} accepts.",
                reason=f"the context has a wrong {parameter.bind}",
            ) from None
    return values


def _takes(names: list[str]) -> str:
    return f"It takes: {', '.join(names)}." if names else "It takes no arguments."


def _refuse_oversized(
    tool: str, arguments: Mapping[str, Any], parameters: tuple[Parameter, ...], policy: Policy
) -> None:
    too_large = f"The arguments of {tool} are over the limit of {policy.max_argument_bytes:,} bytes. Send less."
    if any(isinstance(value, str) and len(value) > policy.max_argument_bytes for value in arguments.values()):
        raise ToolCallError(too_large, reason="arguments too large")
    nested = {parameter.name for parameter in parameters if parameter.type in ("list", "map")}
    level = [from_json_text(value) if name in nested else value for name, value in arguments.items()]
    size = 0
    for _ in range(policy.max_argument_depth):
        deeper: list[Any] = []
        for value in level:
            if isinstance(value, str):
                size += _encoded_length(tool, value) + 3
            elif isinstance(value, list | tuple | Mapping):
                size += len(value) + 2
                if size <= policy.max_argument_bytes:
                    deeper += [*value, *value.values()] if isinstance(value, Mapping) else value
            else:
                size += value.bit_length() // 3 + 1 if isinstance(value, int) else 8
            if size > policy.max_argument_bytes:
                raise ToolCallError(too_large, reason="arguments too large")
        level = deeper
        if not level:
            return
    raise ToolCallError(
        f"The arguments of {tool} are nested over {policy.max_argument_depth} deep. Flatten them.",
        reason="arguments nested too deep",
    )


def _encoded_length(tool: str, text: str) -> int:
    try:
        return len(text.encode())
    except UnicodeEncodeError:
        raise ToolCallError(
            f"An argument of {tool} is not valid Unicode: {json.dumps(text[:60])}.", reason="invalid Unicode"
        ) from None
