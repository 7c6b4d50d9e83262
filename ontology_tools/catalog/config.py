"""Reading the keys and values that people write, in a file or on a node."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from ontology_tools.catalog.coercion import Unquoted, from_json_text, shown
from ontology_tools.errors import DefinitionError, QueryError, did_you_mean

Reader = Callable[[Any], Any]
_MISNOMERS = {"query": "cypher_query", "cypher": "cypher_query", "statement": "cypher_query", "params": "parameters"}
_PROTECTIONS = ("roles", "bind", "restricted", "hidden", "scope")
"""Left empty, these would protect nothing."""
_NO_VALUE = {"missing": ("",)}
"""Under this key of a manifest, `null` is a text like any other."""
_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Fault(DefinitionError):
    """What is wrong, and the keys that lead to it, from which a file format finds the line."""

    def __init__(self, problem: str, *path: str | int) -> None:
        super().__init__(problem)
        self.path = path


def plain_key(key: object) -> str:
    return str(key).strip().lower().replace("-", "_").replace(" ", "_")


def read_keys(config: object, readers: Mapping[str, Reader], what: str) -> dict[str, Any]:
    """Each key's value as its reader gives it. Keys may come in any case; those without a value are left out."""
    if not isinstance(config, Mapping):
        raise Fault(f"{what} must be a mapping of keys to values, not {shown(config)}.")
    values: dict[str, Any] = {}
    for written, value in config.items():
        key = written if written in readers else plain_key(written)
        if key not in readers:
            if str(written).lower().startswith("x-"):
                continue
            raise Fault(f"Unknown key '{written}'.{_advice(key, value, readers)}", written)
        if key in values:
            raise Fault(f"The key '{key}' is given twice. Keep one.", written)
        try:
            is_absent = value is None or (type(value) is Unquoted and value in _NO_VALUE.get(key, ("", "~", "null")))
            if is_absent and key in _PROTECTIONS:
                raise ValueError("is empty. Give it a value, or remove the key.")
            values[key] = None if is_absent else readers[key](value)
        except Fault as fault:
            raise Fault(str(fault), written, *fault.path) from None
        except (ValueError, QueryError) as error:
            raise Fault(f"`{key}` {error}" if isinstance(error, ValueError) else str(error), written) from None
    return {key: value for key, value in values.items() if value is not None}


def _advice(key: str, value: object, readers: Mapping[str, Reader]) -> str:
    if _MISNOMERS.get(key) in readers:
        return f" Did you mean '{_MISNOMERS[key]}'?"
    if hint := did_you_mean(key, readers):
        return hint
    if value == "":
        return " If it is the end of a text that holds a comma, put that text in quotes."
    return f" The keys are: {', '.join(readers)}. Start a key of your own with x-."


def read_text_value(value: object) -> str:
    if type(value) is not str:
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            raise ValueError(f"must be text, not {shown(value)}. Put it in quotes.")
        value = str(value)
    if not value.isascii() and re.search("[\ud800-\udfff]", value):
        raise ValueError("holds half of a surrogate pair, which is no character. Remove it.")
    return value


def read_trimmed(value: object) -> str:
    return read_text_value(value).strip()


def read_name(value: object) -> str:
    if name := read_trimmed(value):
        return name
    raise ValueError("holds an empty name. Fill it in, or remove it.")


def read_flag(value: object) -> bool:
    flag = _FLAGS.get(str(value).strip().lower())
    if flag is None:
        raise ValueError(f"must be true or false, not {shown(value)}.")
    return flag


def read_items(value: object) -> list[Any]:
    items = from_json_text(value)
    return list(items) if isinstance(items, list | tuple) else [value]


def read_names(value: object, read: Reader = read_name) -> tuple[str, ...]:
    """One name, or a list of them."""
    if type(value) is Unquoted and "," in value:
        raise ValueError(f"holds a comma. Write [{value}] for a list, or put one name in quotes.")
    return tuple(dict.fromkeys(map(read, value if type(value) is list else read_items(value))))


def read_roles(value: object) -> tuple[str, ...]:
    if roles := read_names(value):
        return roles
    raise ValueError("is empty. Remove it to open this to all, or write `restricted: true` to close it.")
