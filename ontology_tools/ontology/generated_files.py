"""Files that we may write again for as long as nobody has edited them. Each one's first line holds its checksum."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from ontology_tools.errors import DefinitionError

_COMMENT_MARKS = {".cypher": "//", ".yaml": "#"}


def write_unless_edited(folder: Path, texts: Mapping[str, str]) -> dict[str, list[Path]]:
    """The files that were `written`, `unchanged` or `kept`, and the `stale` ones from an earlier run."""
    outcomes: dict[str, list[Path]] = {"written": [], "unchanged": [], "kept": [], "stale": []}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in texts.items():
            path = folder / name
            fresh, held = _stamped(path, text), _content(path) if path.exists() else None
            if held == fresh:
                outcomes["unchanged"].append(path)
            elif held is None or held == _stamped(path, held.partition("\n\n")[2]):
                path.write_bytes(fresh.encode())
                outcomes["written"].append(path)
            else:
                outcomes["kept"].append(path)
        for path in sorted(folder.iterdir()):
            is_other = path.name not in texts and path.suffix in _COMMENT_MARKS and path.is_file()
            if is_other and _content(path).startswith(_opening(path)):
                outcomes["stale"].append(path)
    except OSError as error:
        raise DefinitionError(f"Cannot write to {error.filename}: {error.strerror}. Choose another --out.") from None
    return outcomes


def _content(path: Path) -> str:
    """Line endings that git has changed are no edit."""
    return path.read_text(encoding="utf-8-sig", errors="replace")


def _opening(path: Path) -> str:
    return f"{_COMMENT_MARKS[path.suffix]} Written by `ontology-tools generate`"


def _stamped(path: Path, text: str) -> str:
    checksum = hashlib.sha256(text.encode()).hexdigest()[:12]
    return f"{_opening(path)}, which leaves this file alone once you edit it ({checksum}).\n\n{text}"
