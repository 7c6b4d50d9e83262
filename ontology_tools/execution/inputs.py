"""What a tool takes from the model: its JSON Schema, its Pydantic model, and the check of one call's values."""

import json
from collections.abc import Mapping
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Annotated, Any

from ontology_tools.catalog.coercion import NUMBER_OR_STRING, Unquoted, from_json_text, shown, untyped
from ontology_tools.catalog.parameter import Parameter
from ontology_tools.errors import ToolCallError, did_you_mean
from ontology_tools.execution.argument_names import FOR_ANY_API, real_names, stand_ins, without_additions
from ontology_tools.execution.policy import Policy

if TYPE_CHECKING:
    from pydantic import BaseModel

_PROBLEMS_SHOWN = 10
_NO_VALUE = ("", "null")
"""What forms and models send for a parameter that they mean to leave out."""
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
    offered = _offered(parameters)
    return {
        "type": "object",
        "properties": {name: _parameter_schema(parameter) for name, parameter in offered.items()},
        "required": [name for name, parameter in offered.items() if parameter.required],
        "additionalProperties": False,
    }


def _offered(parameters: tuple[Parameter, ...]) -> dict[str, Parameter]:
    """Those that a caller fills, by the name that a schema shows."""
    shown_as = stand_ins([parameter.name for parameter in parameters], FOR_ANY_API)
    return {shown_as[parameter.name]: parameter for parameter in parameters if not parameter.bind}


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
    for index, (name, parameter) in enumerate(_offered(parameters).items()):
        schema = WithJsonSchema(_parameter_schema(parameter))
        checked = Annotated[Any, PlainValidator(partial(_value, parameter)), schema]
        fields[f"p{index}"] = (checked, Field(... if parameter.required else parameter.default, alias=name))
    return create_model("Arguments", __config__=ConfigDict(extra="forbid"), **fields)


def validate(tool: str, parameters: tuple[Parameter, ...], arguments: object, policy: Policy) -> dict[str, Any]:
    """The value of every parameter that is not bound, under its own name."""
    given = _by_parameter(tool, parameters, arguments)
    _refuse_oversized(tool, given, parameters, policy)
    values, faults = {}, {}
    for name, parameter in _offered(parameters).items():
        try:
            values[parameter.name] = _value(parameter, given.get(parameter.name))
        except ValueError as error:
            faults[name] = f"'{name}' {error}"
    if faults:
        raise _wrong_arguments(tool, list(faults.values())[:_PROBLEMS_SHOWN], f"wrong or missing: {', '.join(faults)}")
    return values


def _by_parameter(tool: str, parameters: tuple[Parameter, ...], arguments: object) -> Mapping[str, Any]:
    """The arguments under their parameters' own names. One that is bound or unknown is refused."""
    unbound = {parameter.name for parameter in parameters if not parameter.bind}
    arguments = {} if _says_nothing(arguments) else from_json_text(arguments)
    if isinstance(arguments, Mapping) and unbound.issuperset(arguments):
        return arguments
    names = list(_offered(parameters))
    if not isinstance(arguments, Mapping):
        raise ToolCallError(
            f"The arguments of {tool} must be an object of names and values. {_takes(names)}",
            reason="arguments that are no object",
        )
    real = real_names([parameter.name for parameter in parameters])
    arguments = without_additions(arguments, real)
    unknown = [str(name) for name in arguments if real.get(name) not in unbound]
    if unknown:
        problems = [f"There is no argument {shown(n)}.{did_you_mean(n, names)}" for n in unknown[:_PROBLEMS_SHOWN]]
        raise _wrong_arguments(tool, [*problems, _takes(names)], "unknown argument")
    given = {real[name]: value for name, value in arguments.items()}
    if len(given) < len(arguments):
        raise _wrong_arguments(tool, ["One is given under two names.", _takes(names)], "an argument given twice")
    return given


def _value(parameter: Parameter, given: object) -> Any:
    if _is_left_out(parameter, given):
        if parameter.required:
            raise ValueError("is required.")
        return untyped(parameter.default)
    return parameter.accept(parameter.as_list(given) if parameter.type == "list" else given)


def _is_left_out(parameter: Parameter, given: object) -> bool:
    """Null always is. An empty text, or the word null, is wherever it cannot be the value itself."""
    if not _says_nothing(given):
        return given is None
    if parameter.type != "string":
        return parameter.type == "list" or not parameter.required
    if parameter.required:
        return False
    if parameter.match or parameter.plain_text:
        return not str(given).strip()
    try:
        parameter.accept(given)
    except ValueError:
        return True
    return False


def _says_nothing(given: object) -> bool:
    return isinstance(given, str) and given.strip() in _NO_VALUE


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
