"""The question before a write. The server asks it, since only the server knows what the tool is by now."""

import secrets
from collections import deque
from typing import Any, NamedTuple

from ontology_tools.catalog.tool import digest_of
from ontology_tools.errors import ToolCallError
from ontology_tools.server.gate import Identity

_used: deque[str] = deque(maxlen=1024)
"""A browser sends a request again, unasked, if its connection is reset. So each confirmation works once."""


class PendingWrite(NamedTuple):
    values: dict[str, Any]
    fingerprint: str
    """Of the caller, the tool's definition and the values. A yes to one write is no yes to another."""

    def question(self) -> dict[str, Any]:
        """The values are pairs, since a browser reorders keys that look like numbers."""
        return {"values": list(self.values.items()), "confirmation": f"{self.fingerprint}.{secrets.token_hex(8)}"}

    def use(self, confirmation: str | None) -> bool:
        """Whether it is the yes to this write. Call it on the event loop, where no other request can come between."""
        if confirmation is None or confirmation.partition(".")[0] != self.fingerprint:
            return False
        if confirmation in _used:
            raise ToolCallError(
                "This write was sent twice, and did not run again. It may have been applied, "
                "so check before you repeat it."
            )
        _used.append(confirmation)
        return True


def pending_write(identity: Identity, name: str, arguments: dict[str, Any]) -> PendingWrite | None:
    """None if the call would write nothing. Wrong arguments are refused here, so that nobody is asked in vain."""
    view = identity.view
    tool = view.tool(name)
    if tool.read_only or not view.runnable(tool):
        return None
    values = view.host.accepted(tool, arguments, view.caller.context)
    return PendingWrite(values, digest_of([identity.subject, tool.digest, values]))
