"""GraphForge, embedded: a folder, `:memory:` or the caller's own engine.

The engine has no limits, no transactions and no locking between processes, and some writes damage
other values. So it runs in worker processes (`pool`), each on a private copy of the graph
(`session`). A write is checked there (`fidelity`), and only then published to the folder (`folder`).
"""

import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ontology_tools.backends.protocol import Backend


def open_embedded(graph: Any, *, memory_limit: int | None = None) -> "Backend":
    """`memory_limit` is in bytes, for each worker process."""
    if isinstance(graph, str | os.PathLike):
        from ontology_tools.backends.embedded.backend import EmbeddedBackend

        return EmbeddedBackend(os.fspath(graph), memory_limit)
    from ontology_tools.backends.embedded.borrowed import BorrowedBackend

    return BorrowedBackend(graph)
