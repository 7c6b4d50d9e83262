"""What a file holds, whatever its format."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ontology_tools.catalog.coercion import shown
from ontology_tools.catalog.config import Fault, Reader, plain_key, read_keys, read_names, read_trimmed
from ontology_tools.catalog.definition import tool_from_config
from ontology_tools.catalog.ontology import ClassDefinition, LinkDefinition
from ontology_tools.catalog.ontology_config import (
    CLASS_KEYS,
    class_config,
    class_from_config,
    link_config,
    link_from_config,
)
from ontology_tools.catalog.tool import Tool
from ontology_tools.errors import DefinitionError
from ontology_tools.syntax.scripts import ScriptStatement

KeyPath = Sequence[str | int]


class FileFault(DefinitionError):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(line, problem)
        self.line, self.problem = line, problem

    def __str__(self) -> str:
        return f"line {self.line}: {self.problem}"


def read_text(path: Path, max_bytes: int, remedy: str, encoding: str | None = None) -> str:
    """`remedy` says what to do about a file in another encoding. Without one, it is UTF-8."""
    try:
        size = path.stat().st_size
        if size > max_bytes:
            raise DefinitionError(f"{path} has {size:,} bytes, over the limit of {max_bytes:,}. Split it.")
        return path.read_text(encoding=encoding or "utf-8-sig")
    except OSError as error:
        raise DefinitionError(f"Cannot read {path}: {error.strerror}.") from None
    except LookupError:
        raise DefinitionError(f"'{encoding}' is no encoding. Give one like cp1252, latin-1 or utf-16.") from None
    except UnicodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1 if isinstance(error, UnicodeDecodeError) else 1
        raise FileFault(line, f"This is not {encoding or 'UTF-8'} text. {remedy}") from None


class Declaration(NamedTuple):
    """A class or role that a file declares."""

    parents: tuple[str, ...] = ()
    description: str = ""


@dataclass
class Document:
    tools: list[tuple[int, Tool]] = field(default_factory=list)
    """Each with the line that it starts on."""
    declared: dict[tuple[str, str], Declaration] = field(default_factory=dict)
    """By label (Class or Role) and name."""
    script: list[ScriptStatement] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What the reader left out, or otherwise wants the user to know."""
    faults: list[FileFault] = field(default_factory=list)
    blank: bool = False
    """Nothing but white space, as a failed save leaves a file."""
    classes: list[tuple[int, ClassDefinition]] = field(default_factory=list)
    """Those of the declared ones that are part of the ontology."""
    links: list[tuple[int, LinkDefinition]] = field(default_factory=list)

    def add_tool(self, config: object, line_at: Callable[[KeyPath], int]) -> None:
        """Check a tool's keys, and keep the tool or its fault. `line_at` finds the line of a path of keys."""
        try:
            self.tools.append((line_at(()), tool_from_config(config)))
        except Fault as fault:
            names = [v for k, v in config.items() if plain_key(k) == "name"] if isinstance(config, Mapping) else []
            subject = f"Tool '{str(names[0])[:80]}': " if names else ""
            self.faults.append(FileFault(line_at(fault.path), f"{subject}{fault}"))


def document_of(content: object, line_at: Callable[[KeyPath], int]) -> Document:
    """From the top level of a JSON or YAML file."""
    document = Document()
    if not isinstance(content, Mapping) or "name" in content:
        raise FileFault(1, "A tool file holds a list of tools under the key `tools`. Put the tools there.")
    try:
        readers: dict[str, Reader] = {"tools": _entries, "classes": _classes, "links": _links, "roles": _roles}
        top = read_keys(content, readers, "A tool file")
    except Fault as fault:
        raise FileFault(line_at(fault.path), str(fault)) from None
    for key, config in top.get("tools", ()):
        document.add_tool(config, lambda path, key=key: line_at(("tools", key, *path)))  # type: ignore[misc]
    for name, (declaration, definition) in top.get("classes", {}).items():
        document.declared["Class", name] = declaration
        document.classes += [(line_at(("classes", name)), definition)] if definition else []
    document.declared |= {("Role", name): declaration for name, declaration in top.get("roles", {}).items()}
    document.links = [(line_at(("links", index)), link) for index, link in enumerate(top.get("links", ()))]
    return document


def _entries(tools: object) -> list[tuple[int, Any]]:
    if not isinstance(tools, list):
        raise ValueError(f"must be a list of tools, each with its `name`, not {shown(tools)}.")
    return list(enumerate(tools))


def _roles(value: object) -> dict[str, Declaration]:
    if not isinstance(value, Mapping):
        raise ValueError("must map each name to its parents here, like {admin: [staff]}.")
    return {str(name): Declaration(read_names(parents) if parents else ()) for name, parents in value.items()}


def _classes(value: object) -> dict[str, tuple[Declaration, ClassDefinition | None]]:
    if not isinstance(value, Mapping):
        raise ValueError("must map each name to its keys or its parents, like {Painter: {key: id, parents: [Artist]}}.")
    classes = {}
    for name, config in value.items():
        try:
            classes[str(name)] = _class(str(name), config)
        except Fault as fault:
            raise Fault(f"Class '{name}': {fault}", name, *fault.path) from None
    return classes


def _class(name: str, config: object) -> tuple[Declaration, ClassDefinition | None]:
    if not isinstance(config, Mapping):
        return Declaration(read_names(config) if config else ()), None
    declaring: dict[str, Reader] = {"parents": read_names, "description": read_trimmed}
    keys = read_keys(config, declaring | CLASS_KEYS, "A class")
    declaration = Declaration(**{key: keys.pop(key) for key in declaring if key in keys})
    defining = {key: value for key, value in config.items() if plain_key(key) in keys}
    return declaration, class_from_config(name, defining) if defining else None


def _links(value: object) -> list[LinkDefinition]:
    if not isinstance(value, list):
        raise ValueError(f"must be a list of links, each with `from`, `type` and `to`, not {shown(value)}.")
    links = []
    for index, config in enumerate(value):
        try:
            links.append(link_from_config(config))
        except Fault as fault:
            raise Fault(str(fault), index, *fault.path) from None
    return links


def content_of(document: Document) -> dict[str, Any]:
    """The top level of a JSON or YAML file."""
    definitions = {definition.name: class_config(definition) for _, definition in document.classes}
    content: dict[str, Any] = {"classes": {}, "roles": {}, "links": [link_config(link) for _, link in document.links]}
    for (label, name), (parents, description) in document.declared.items():
        if label == "Class" and (name in definitions or (description and definitions)):
            declaration = {"description": description, "parents": list(parents)}
            config = {key: value for key, value in declaration.items() if value} | definitions.get(name, {})
            content["classes"][name] = config
        else:
            content["classes" if label == "Class" else "roles"][name] = list(parents)
    tools = [tool.as_config() for _, tool in document.tools]
    return {key: value for key, value in content.items() if value} | {"tools": tools}
