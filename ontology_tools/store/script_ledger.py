"""The graph's record of the scripts that have run in it, each by its origin and the digest of its text."""

import uuid
from collections.abc import Callable

from ontology_tools.backends.protocol import Rows
from ontology_tools.store import vocabulary as v
from ontology_tools.store.stored import StoredCatalog, digest_when_loaded, origin_of

Run = Callable[..., Rows]
UNFINISHED = "unfinished"
"""In place of a digest: the script was started, and not seen to end."""
_ENTRY = f"(s:{v.SCRIPT} {{{v.ORIGIN}: $origin}})"


def entries(stored: StoredCatalog) -> dict[str, str | None]:
    return {origin_of(node): digest_when_loaded(node) for node in stored.labelled(v.SCRIPT)}


def record(run: Run, origin: str, digest: str) -> None:
    run(f"MERGE {_ENTRY} SET s.{v.OWNED} = true, s.{v.HASH} = $digest", {"origin": origin, "digest": digest})


def claim(run: Run, origin: str) -> bool:
    """Record the script as unfinished. False if it has an entry already, so that two loads cannot both run it."""
    found = run(
        f"MERGE {_ENTRY} ON CREATE SET s.{v.OWNED} = true, s.{v.HASH} = $digest, s.{v.CLAIM} = $claim"
        f" RETURN s.{v.CLAIM} = $claim AS ours",
        {"origin": origin, "digest": UNFINISHED, "claim": uuid.uuid4().hex},
    )
    return bool(found.rows[0]["ours"])


def forget(run: Run, origin: str) -> None:
    run(f"MATCH {_ENTRY} DELETE s", {"origin": origin})
