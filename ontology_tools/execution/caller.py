"""Who makes a call, and through what."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from ontology_tools.errors import BusyError


@dataclass
class FrontEnd:
    """What a server asks of all the calls that come through it. They come on one event loop."""

    max_calls: float = math.inf
    log_arguments: bool = False
    curator_role: str | None = None
    _under_way: int = field(default=0, init=False)

    @contextmanager
    def admitting(self) -> Iterator[None]:
        if self._under_way >= self.max_calls:
            raise BusyError(f"The server is busy with {self.max_calls} calls, and did not run this one. Retry shortly.")
        self._under_way += 1
        try:
            yield
        finally:
            self._under_way -= 1


@dataclass(frozen=True)
class Caller:
    roles: frozenset[str] | None = None
    """As they were given, without those that they inherit. None is the owner, who sees everything."""
    context: Mapping[str, Any] = field(default_factory=dict)
    """What fills bound parameters: a token's claims, or the host's own values."""
    domains: tuple[str, ...] = ()
    front_end: FrontEnd | None = None

    @property
    def subject(self) -> str | None:
        subject = self.context.get("sub")
        return None if subject is None else str(subject)
