"""One input of a tool, and the values that it accepts."""

import json
from dataclasses import dataclass, field, fields
from functools import lru_cache
from typing import Any

from ontology_tools.catalog.coercion import coerce, from_json_text, shown, untyped
from ontology_tools.errors import did_you_mean

_CHOICES_SHOWN = 30


@dataclass(frozen=True)
class Parameter:
    """Values (`default`, `enum`) are held as JSON values, so a date is ISO text."""

    name: str
    type: str = "string"
    """A key of `coercion.TYPES`. In `Tool.declared` it is empty if the author left it to inference."""
    description: str = ""
    required: bool = True
    default: Any = field(default=None, hash=False)
    enum: tuple[Any, ...] = field(default=(), hash=False)
    minimum: float | None = None
    maximum: float | None = None
    pattern: str | None = None
    items: str | None = None
    bind: str | None = None
    embed: bool = False
    guessed: bool = False
    """Nothing in the query or the data told us the type."""
    match: str | None = None
    """`Class` or `Class.property`: the model passes a name, and the query gets the key or the stored text."""
    page: bool = False
    """It is the size of a page of rows."""
    plain_text: bool = False
    """A full-text index is to take it as words, and none of it as Lucene syntax."""

    def accept(self, value: object) -> Any:
        """The value as this parameter's type, or a ValueError that says what is wanted instead."""
        if self.guessed and isinstance(value, int | float):
            return untyped(value)  # the caller knows more than our guess: 250 must not be stored as '250'
        accepted = coerce(self.type, value)
        if self.type != "list":
            return self._within_limits(accepted)
        try:
            return [self._within_limits(coerce(self.items or "", item)) for item in accepted]
        except ValueError as error:
            raise ValueError(f"has an item that {error}") from None

    def as_list(self, given: object) -> object:
        """What a caller gave for a list. One bare item is a list of one, unless it may be a try at several."""
        items = from_json_text(given)
        if isinstance(items, str):
            return items if "," in items or items.lstrip().startswith("[") else [items]
        return [items] if isinstance(items, int | float | dict) else items

    def _within_limits(self, value: Any) -> Any:
        if self.enum and value not in self.enum:
            choices = ", ".join(json.dumps(each, ensure_ascii=False) for each in self.enum[:_CHOICES_SHOWN])
            more = ", ..." if len(self.enum) > _CHOICES_SHOWN else ""
            hint = did_you_mean(value, map(str, self.enum)) if isinstance(value, str) else ""
            raise ValueError(f"must be one of {choices}{more}, not {shown(value)}.{hint}")
        if isinstance(value, int | float):
            if self.minimum is not None and value < self.minimum:
                raise ValueError(f"must be at least {self.minimum}, not {value}.")
            if self.maximum is not None and value > self.maximum:
                raise ValueError(f"must be at most {self.maximum}, not {value}.")
        if self.pattern and isinstance(value, str) and not matcher(self.pattern).isinstance_python(value):
            raise ValueError(f"must match the pattern {self.pattern}, which {shown(value)} does not.")
        return value

    def as_config(self) -> dict[str, Any]:
        """The declaration as a tool file gives it, without the name."""
        config: dict[str, Any] = {"type": self.type} if self.type else {}
        for key, unset in _OPTIONAL_KEYS.items():
            value = getattr(self, key)
            if value != unset:
                config[key] = list(value) if isinstance(value, tuple) else value
        if self.default is not None:
            config.pop("required", None)
        return config


_OPTIONAL_KEYS = {each.name: each.default for each in fields(Parameter) if each.name not in ("name", "type", "guessed")}


@lru_cache(maxsize=1024)
def matcher(pattern: str) -> Any:
    """Pydantic's regex engine takes linear time, so no argument can stall us, as one could with `re`."""
    from pydantic_core import SchemaError, SchemaValidator, core_schema

    try:
        return SchemaValidator(core_schema.str_schema(pattern=pattern))
    except SchemaError as error:
        raise ValueError(f"is not a pattern that can be used ({str(error).splitlines()[-1].strip()}).") from None
