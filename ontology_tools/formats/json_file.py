"""Tool files in JSON."""

import json
import re
from functools import cache
from typing import Any

from ontology_tools.catalog.coercion import Unquoted
from ontology_tools.formats.document import Document, FileFault, KeyPath, content_of, document_of
from ontology_tools.formats.yaml_text import MAX_DEPTH, line_in, parse_yaml

_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def read(text: str) -> Document:
    @cache
    def outline() -> Any:
        """JSON is YAML, but for tabs and surrogates, and that parser knows lines and repeated keys."""
        return parse_yaml(_SURROGATE.sub(r"\\u00", text.replace("\t", " ")))[0]

    def line_at(path: KeyPath) -> int:
        try:
            return line_in(outline(), path)
        except FileFault:
            return 1

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        entries = dict(pairs)
        if len(entries) < len(pairs):
            outline()
            raise FileFault(1, "A key is given twice in one object. Keep one.")
        return entries

    try:
        # Numbers stay as written, so that "version": 2.10 is not 2.1.
        content = json.loads(text, object_pairs_hook=without_repeats, parse_float=Unquoted, parse_int=Unquoted)
    except json.JSONDecodeError as error:
        advice = "JSON takes double quotes only, no comments and no comma before a closing bracket."
        raise FileFault(error.lineno, f"Not valid JSON: {error.msg}, column {error.colno}. {advice}") from None
    except RecursionError:
        content = None
    if _depth(content) > MAX_DEPTH or (content is None and text.strip() != "null"):
        raise FileFault(1, f"This is nested over {MAX_DEPTH} deep. Flatten it.")
    return document_of(content, line_at)


def _depth(content: object) -> int:
    depth = 0
    level: list[Any] = [content]
    while level := [each for each in level if isinstance(each, list | dict)]:
        level = [inner for each in level for inner in (each.values() if isinstance(each, dict) else each)]
        depth += 1
    return depth


def write(document: Document) -> str:
    return json.dumps(content_of(document), indent=2, ensure_ascii=False) + "\n"
