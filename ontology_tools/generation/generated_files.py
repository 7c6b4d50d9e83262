"""Files that we may write again for as long as nobody has edited them. Each one's first line holds its checksum."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from ontology_tools.errors import DefinitionError
from ontology_tools.formats import read_file

_COMMENT_MARKS = {".cypher": "//", ".yaml": "#"}


def write_unless_edited(folder: Path, texts: Mapping[str, str], scope: str | None) -> dict[str, list[Path]]:
    """The files that were `written`, `unchanged` or `kept`, and those of earlier runs: `stale` or `removed`."""
    outcomes: dict[str, list[Path]] = {key: [] for key in ("written", "unchanged", "kept", "stale", "removed")}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in texts.items():
            path = folder / name
            if path.exists() and _content(path) == _stamped(path, text):
                outcomes["unchanged"].append(path)
            else:
                outcomes["kept" if path.exists() and _is_edited(path) else "written"].append(path)
        for path in sorted(folder.iterdir()):
            is_other = path.name not in texts and path.suffix in _COMMENT_MARKS and path.is_file()
            if is_other and _content(path).startswith(_opening(path)):
                outcomes["removed" if _escapes(path, scope) and not _is_edited(path) else "stale"].append(path)
        if loose := [str(path) for path in outcomes["kept"] + outcomes["stale"] if _escapes(path, scope)]:
            raise DefinitionError(
                f"Nothing was written, as edited files hold tools that `{scope}` does not limit: {', '.join(loose)}. "
                "Move them away, or choose another --out."
            )
        for path in outcomes["written"]:
            path.write_bytes(_stamped(path, texts[path.name]).encode())
        for path in outcomes["removed"]:
            path.unlink()
    except OSError as error:
        raise DefinitionError(f"Cannot write to {error.filename}: {error.strerror}. Choose another --out.") from None
    return outcomes


def _is_edited(path: Path) -> bool:
    held = _content(path)
    return held != _stamped(path, held.partition("\n\n")[2])


def _escapes(path: Path, scope: str | None) -> bool:
    tools = read_file(path).tools if scope else []
    return any(all(parameter.bind != scope for parameter in tool.declared) for _, tool in tools)


def _content(path: Path) -> str:
    """Line endings that git has changed are no edit."""
    return path.read_text(encoding="utf-8-sig", errors="replace")


def _opening(path: Path) -> str:
    return f"{_COMMENT_MARKS[path.suffix]} Written by `ontology-tools generate`"


def _stamped(path: Path, text: str) -> str:
    checksum = hashlib.sha256(text.encode()).hexdigest()[:12]
    return f"{_opening(path)}, which leaves this file alone once you edit it ({checksum}).\n\n{text}"
