"""Which engine keeps a folder, and where a private Neo4j's files lie in it.

`CURRENT` names the live generation for either engine, so replacing that one file is what commits a switch. An
older release takes ours for a format that it does not know, and leaves the folder alone.
"""

import json
import secrets
from functools import lru_cache
from pathlib import Path

from ontology_tools.backends.embedded.folder import Folder
from ontology_tools.errors import BackendError

SERVER_VERSION = "5.26.30"
_FORMAT, _FORMAT_VERSION = "ontology-tools-neo4j", 1
_PREFIX = "neo4j-"


def neo4j_home(folder: Folder) -> Path | None:
    """None if GraphForge keeps the folder, or nothing does yet."""
    head = folder.head()
    return _home_in(folder.path, head) if _FORMAT.encode() in head else None


@lru_cache(maxsize=64)
def _home_in(folder: Path, head: bytes) -> Path:
    try:
        fields = json.loads(head)
        found = fields["format_version"], fields["engine_version"]
        name = Path(fields["generation_uuid"]).name
    except (ValueError, KeyError, TypeError):
        raise BackendError(
            f"The graph in {folder} is damaged: CURRENT cannot be read. Restore it from a backup."
        ) from None
    if found != (_FORMAT_VERSION, SERVER_VERSION):
        raise BackendError(
            f"The graph in {folder} is kept by Neo4j {found[1]} in format {found[0]}, and this release runs Neo4j "
            f"{SERVER_VERSION} with format {_FORMAT_VERSION}. Upgrade ontology-tools. Nothing was changed."
        )
    return folder.resolve() / "generations" / name


def new_home(folder: Folder) -> Path:
    return folder.path.resolve() / "generations" / f"{_PREFIX}{secrets.token_hex(8)}"


def all_homes(folder: Folder) -> list[Path]:
    """The live one, and any that an interrupted switch has left."""
    return sorted((folder.path.resolve() / "generations").glob(f"{_PREFIX}*"))


def head_naming(home: Path) -> bytes:
    fields = {"format": _FORMAT, "format_version": _FORMAT_VERSION, "engine": "neo4j", "engine_version": SERVER_VERSION}
    return json.dumps(fields | {"generation_uuid": home.name}).encode() + b"\n"


def folder_of(home: Path) -> Path:
    return home.parents[1]
