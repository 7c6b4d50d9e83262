"""What the host allows, whatever a tool says of itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ontology_tools.catalog.parameter import Parameter
from ontology_tools.catalog.tool import DEFAULT_MAX_ROWS, DEFAULT_TIMEOUT, Tool
from ontology_tools.errors import BackendError

Handler = Callable[[dict[str, Any]], Any]


class Limits(NamedTuple):
    timeout: float
    max_rows: int
    max_bytes: int


@dataclass(frozen=True)
class Policy:
    allow_writes: bool = False
    allow_external: bool = False
    require_roles: bool = False
    bind: Mapping[str, str] = field(default_factory=dict)
    handlers: Mapping[str, Handler] = field(default_factory=dict)
    timeout: float | None = None
    max_rows: int | None = None
    max_bytes: int = 64 * 1024
    max_argument_bytes: int = 1024 * 1024
    max_argument_depth: int = 32
    compact: bool = False
    log_arguments: bool = False

    def __post_init__(self) -> None:
        for name in ("timeout", "max_rows", "max_bytes", "max_argument_bytes", "max_argument_depth"):
            limit = getattr(self, name)
            if limit is not None and not 0 < limit < 2**31:
                raise BackendError(f"The limit `{name}` must be above 0 and below 2**31, not {limit}.")

    def limits(self, tool: Tool) -> Limits:
        """A tool's own limit replaces the default, but never exceeds one that the host has set."""
        timeout = min(filter(None, (tool.timeout, self.timeout)), default=DEFAULT_TIMEOUT)
        max_rows = min(filter(None, (tool.max_rows, self.max_rows)), default=DEFAULT_MAX_ROWS)
        return Limits(timeout, max_rows, self.max_bytes)

    def bound(self, parameters: tuple[Parameter, ...], *, add_missing: bool = False) -> tuple[Parameter, ...]:
        """These parameters, with the host's bindings."""
        by_name = {parameter.name: parameter for parameter in parameters}
        for name, key in self.bind.items():
            if name in by_name or add_missing:
                unbound = by_name.get(name, Parameter(name, guessed=True))
                by_name[name] = replace(unbound, bind=key, required=True, default=None)
        return tuple(by_name.values())
