"""YAML read as people mean it: `no` and `2.10` stay as typed until we know the type wanted, and nothing is cut."""

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from ontology_tools.catalog.coercion import Unquoted
from ontology_tools.catalog.config import plain_key
from ontology_tools.formats.document import FileFault, KeyPath

_BARE = re.compile(r"[A-Za-z_][\w./-]*")
MAX_DEPTH = 64
_ALIAS_GROWTH = 20
"""Aliases may repeat at most this many values for each character of the file."""
_PROSE_KEYS = {"description", "examples", "cypher_query", "statement", "pattern", "error", "endpoint"}
_COMMENT = re.compile(r"[ \t]+#(.?)")
_ADVICE = {
    "mapping values are not allowed": "Put a text that holds ': ' in quotes, and check the indentation.",
    "cannot start any token": "Indent with spaces, not tabs, and quote a text that starts with @, ` or %.",
    "nesting depth": "Flatten it.",
    "tab character": "Indent with spaces, not tabs.",
    "unknown escape": "Use single quotes around a text that holds a backslash.",
}
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class _Map(dict[str, Any]):
    lines: dict[Any, int]


class _List(list[Any]):
    lines: dict[Any, int]


def parse_yaml(text: str, first_line: int = 1) -> list[Any]:
    """The documents of a text that starts on `first_line` of its file."""
    try:
        return _Builder(text, first_line).documents()
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark if "expected ':'" in str(error.problem) else error.problem_mark
        advice = next((advice for sign, advice in _ADVICE.items() if sign in str(error.problem)), None)
        if mark and "\xa0" in "".join(text.split("\n")[max(mark.line - 1, 0) : mark.line + 1]):
            advice = "There is a no-break space here, as in text from a web page. Type a plain space instead."
        advice = advice or "Check the indentation and brackets, and put text with punctuation in quotes."
        raise FileFault(first_line + (mark.line if mark else 0), f"Not valid YAML: {error.problem}. {advice}") from None
    except (yaml.YAMLError, UnicodeError) as error:
        raise FileFault(first_line, f"Not valid YAML: {str(error).splitlines()[0]}. Remove that character.") from None


def line_in(content: Any, path: KeyPath, line: int = 1) -> int:
    """The line of the deepest part of `path` that `content` has."""
    for step in path:
        lines = getattr(content, "lines", {})
        key = step if step in lines else next((key for key in lines if plain_key(key) == step), None)
        if key is None:
            break
        line, content = lines[key], content[key]
    return line


class _Builder:
    def __init__(self, text: str, first_line: int) -> None:
        self.text, self.first_line = text, first_line
        self.events: Iterator[Any] = yaml.parse(text, _LOADER)
        self.anchors: dict[str, tuple[Any, int, int]] = {}
        self.values = self.deepest = 0

    def documents(self) -> list[Any]:
        starts = (event for event in self.events if isinstance(event, yaml.DocumentStartEvent))
        values = [self.value(next(self.events), "", 0) for _ in starts]
        return [value for value in values if value != ""]

    def value(self, event: Any, key: str, depth: int) -> Any:
        values_before = self.values
        self.values += 1
        if isinstance(event, yaml.AliasEvent):
            return self.repeat(event, depth)
        if getattr(event, "tag", None) not in (None, "tag:yaml.org,2002:str"):
            raise self.fault(event, "A text that starts with ! is a tag to YAML. Put it in quotes.")
        if isinstance(event, yaml.ScalarEvent):
            value: Any = self.scalar(event, key)
        else:
            self.descend(event, depth)
            value = (self.mapping if isinstance(event, yaml.MappingStartEvent) else self.sequence)(key, depth + 1)
        if event.anchor:
            if key in _PROSE_KEYS and isinstance(value, Unquoted) and f"*{event.anchor}" not in self.text:
                raise self.fault(event, "A text that starts with & is an anchor to YAML. Put it in quotes.")
            self.anchors[event.anchor] = value, self.values - values_before, self.deepest - depth
        return value

    def descend(self, event: Any, depth: int) -> None:
        self.deepest = max(self.deepest, depth)
        if depth > MAX_DEPTH:
            raise self.fault(event, f"This is nested over {MAX_DEPTH} deep. Flatten it.")

    def repeat(self, event: Any, depth: int) -> Any:
        if event.anchor not in self.anchors:
            raise self.fault(event, "A text that starts with * is an alias to YAML. Put it in quotes.")
        value, size, height = self.anchors[event.anchor]
        self.descend(event, depth + height)
        self.values += size
        if self.values > _ALIAS_GROWTH * len(self.text):
            raise self.fault(event, "These aliases repeat too much. Write the values out.")
        return value

    def scalar(self, event: Any, key: str) -> str:
        if event.style or event.tag:
            return str(event.value)
        # `Top #1` and `#fff` are surely text. `10  # the most` is surely a comment, but not after prose.
        comment = _COMMENT.match(self.text, event.end_mark.index)
        if comment and (key in _PROSE_KEYS or comment[1].strip()) and (event.value or key != "examples"):
            raise self.fault(
                event, "YAML would cut this text at the #. Put it in quotes, or the comment on its own line."
            )
        return Unquoted(event.value)

    def sequence(self, key: str, depth: int) -> _List:
        items = _List()
        items.lines = {}
        while not isinstance(event := next(self.events), yaml.SequenceEndEvent):
            items.lines[len(items)] = self.line(event)
            items.append(self.value(event, key, depth))
        return items

    def mapping(self, _: str, depth: int) -> _Map:
        entries, inherited = _Map(), dict[str, Any]()
        entries.lines = {}
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise self.fault(event, "A key must be plain text. Put a text that starts with [ or { in quotes.")
            if event.value in entries:
                raise self.fault(event, f"The key '{event.value}' is given twice. Keep one.")
            value = self.value(next(self.events), event.value.lower(), depth)
            if event.value == "<<" and isinstance(value, dict):
                inherited |= value
            else:
                entries[event.value], entries.lines[event.value] = value, self.line(event)
        entries.update({key: value for key, value in inherited.items() if key not in entries})
        return entries

    def line(self, event: Any) -> int:
        return self.first_line + int(event.start_mark.line)

    def fault(self, event: Any, problem: str) -> FileFault:
        return FileFault(self.line(event), problem)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        style = None
        if not text.replace("\n", "").isprintable():
            style = '"'
        elif "\n" in text:
            style = "|"
        elif Unquoted(text).meaning != text:  # YAML 1.1 leaves `1e3` bare, which we would read as a number
            style = "'"
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def in_one_line(value: object) -> str:
    """For a file that is written line by line, as it has comments."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(in_one_line, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{in_one_line(key)}: {in_one_line(each)}' for key, each in value.items())}}}"
    if isinstance(value, str) and _BARE.fullmatch(value) and value.lower() not in ("null", "true", "false"):
        return value
    return json.dumps(value, ensure_ascii=not str(value).isprintable())


def as_comment(text: str) -> str:
    """A line break in a name would end the comment, and make the rest a part of the file."""
    return "".join(character if character.isprintable() else " " for character in text)


def dump_yaml(content: dict[str, Any]) -> str:
    """Block style at the top, and one line for each innermost list or map."""
    flat = not any(isinstance(value, list | dict) for value in content.values())
    style = False if flat else None
    return yaml.dump(content, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=110, default_flow_style=style)
