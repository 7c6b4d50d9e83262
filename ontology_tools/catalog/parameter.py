"""One input of a tool."""

from dataclasses import dataclass, field, fields
from typing import Any

NUMBER_OR_STRING = "number or string"


@dataclass(frozen=True)
class Parameter:
    """Values (`default`, `enum`) are held as JSON values, so a date is ISO text."""

    name: str
    type: str = "string"
    """string, integer, float, boolean, date, datetime, list or map. Inference may also give `number or string`."""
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

    def as_config(self) -> dict[str, Any]:
        """The declaration as a tool file gives it, without the name."""
        config: dict[str, Any] = {"type": self.type}
        for each in fields(self):
            value = getattr(self, each.name)
            if each.name not in ("name", "guessed") and value != each.default:
                config[each.name] = list(value) if isinstance(value, tuple) else value
        if self.default is not None:
            config.pop("required", None)
        return config
