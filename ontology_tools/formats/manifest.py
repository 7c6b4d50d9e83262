"""What to import: one `Entry` for each CSV file, from a manifest or from the options of one command."""

import datetime as dt
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ontology_tools.catalog.coercion import Unquoted, shown
from ontology_tools.catalog.config import Fault, Reader, read_flag, read_keys, read_text_value
from ontology_tools.errors import DefinitionError, did_you_mean
from ontology_tools.formats.csv_types import ALL_TYPES
from ontology_tools.formats.document import FileFault, read_text
from ontology_tools.formats.yaml_text import line_in, parse_yaml

SUFFIXES = (".yaml", ".yml", ".json")
_END = re.compile(r"(?:(.+):)?([^:.]+)\.(.+)", re.DOTALL)
_LINK = re.compile(r"(.+):([^:]+):([^:.]+)\.(.+)", re.DOTALL)
_SPELLINGS = {"str": "string", "text": "string", "int": "integer", "number": "float", "bool": "boolean"}
_LARGEST = 10 * 2**20


class End(NamedTuple):
    """A column that names a node. Several columns, and as many keys, are joined with `+`."""

    column: str
    label: str
    key: str


class Link(NamedTuple):
    type: str
    to: End


@dataclass(frozen=True)
class Entry:
    file: Path
    is_relationships: bool = False
    name: str | None = None
    """The label or the relationship type. None leaves it to the file's header."""
    key: tuple[str, ...] = ()
    links: tuple[Link, ...] = ()
    start: End | None = None
    end: End | None = None
    types: Mapping[str, str] = field(default_factory=dict)
    rename: Mapping[str, str] = field(default_factory=dict)
    missing: tuple[str, ...] = ()
    encoding: str | None = None
    decimal: str | None = None
    date_format: str | None = None
    prune_links: bool = False
    unique: bool = False
    place: str = ""
    """The manifest and line where it stands, if it has any."""


def entry_of(file: Path, options: Mapping[str, Any], place: str = "") -> Entry:
    """`options` are under their names in a manifest. A `Fault` has the key of the one that is wrong."""
    is_relationships = any(options.get(key) is not None for key in ("type", "from", "to"))
    if is_relationships and (stray := [key for key in ("label", "links", "prune_links") if options.get(key)]):
        raise Fault(f"`{stray[0]}` is for a file of nodes, and this is one of relationships. Leave it out.", stray[0])
    given = {key: value for key, value in options.items() if value is not None}
    read = read_keys(given, _NODE_KEYS | _RELATIONSHIP_KEYS, "An entry")
    return _entry(file, read, is_relationships, place)


def read_manifest(path: Path, overrides: Mapping[str, Any] = {}) -> list[Entry]:
    """`overrides` take the place of the settings at the top."""
    try:
        documents = parse_yaml(read_text(path, _LARGEST, "Save the file as UTF-8."))
        if len(documents) != 1:
            raise FileFault(1, "A manifest is one document, with the files listed under `nodes` and `relationships`.")
        try:
            return _entries(path, documents[0], read_keys(overrides, _SETTINGS, "The options"))
        except Fault as fault:
            raise FileFault(line_in(documents[0], fault.path), str(fault)) from None
    except FileFault as fault:
        raise DefinitionError(f"{path}:{fault.line}: {fault.problem}") from None


def _entries(path: Path, content: Any, overrides: Mapping[str, Any]) -> list[Entry]:
    top = read_keys(content, {"nodes": _list, "relationships": _list, **_SETTINGS}, "A manifest")
    shared = {key: value for key, value in top.items() if key in _SETTINGS} | dict(overrides)
    entries = []
    for section, readers in (("nodes", _NODE_KEYS), ("relationships", _RELATIONSHIP_KEYS)):
        for index, config in enumerate(top.get(section, ())):
            try:
                read = read_keys(config, {"file": read_text_value, **readers}, "An entry")
                if "file" not in read:
                    raise Fault("An entry needs a `file`.")
            except Fault as fault:
                raise Fault(str(fault), section, index, *fault.path) from None
            file = path.parent / Path(read.pop("file").replace("\\", "/")).expanduser()
            place = f"{path}:{line_in(content, (section, index))}"
            entries.append(_entry(file, shared | read, section == "relationships", place))
    if not entries:
        raise Fault("This manifest names no file. List them under `nodes` and `relationships`.")
    return entries


def _entry(file: Path, read: dict[str, Any], is_relationships: bool, place: str) -> Entry:
    fields = {_FIELDS.get(key, key): value for key, value in read.items()}
    return Entry(file, is_relationships, place=place, **fields)


def _list(value: object) -> list[Any]:
    if not isinstance(value, list):
        raise ValueError(f"must be a list of entries, each starting with a dash, not {shown(value)}.")
    return value


def _texts(value: object) -> tuple[str, ...]:
    """Exactly as they are written, so that `NULL` and `-` are texts too."""
    if type(value) is Unquoted and "," in value:
        raise ValueError(f"holds a comma. Write [{value}] for a list, or put one text in quotes.")
    items = [value] if isinstance(value, str) or not isinstance(value, Iterable) else value
    return tuple(read_text_value(item).strip() for item in items)


def _columns(value: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_texts(value)))


def _end(value: object) -> End:
    parts = _END.fullmatch(read_text_value(value))
    if parts is None or not all(map(str.strip, parts.groups()[1:])):
        raise ValueError(f"is {shown(value)}. Write it as COLUMN:Label.key, like buyer:Customer.id.")
    return End(*(part.strip() for part in parts.groups("")))


def _links(value: object) -> tuple[Link, ...]:
    links = []
    for text in dict.fromkeys(_texts(value)):
        parts = _LINK.fullmatch(text)
        if parts is None or not all(map(str.strip, parts.groups())):
            raise ValueError(f"has '{text}'. Write a link as COLUMN:TYPE:Label.key, like employer:WORKS_AT:Company.id.")
        column, name, label, key = map(str.strip, parts.groups())
        links.append(Link(name, End(column, label, key)))
    return tuple(links)


def _by_column(value: object) -> dict[str, str]:
    if not isinstance(value, Mapping):
        raise ValueError(f"must map each column to a value, like {{zip: string}}, not {shown(value)}.")
    return {str(column): read_text_value(each).strip() for column, each in value.items()}


def _types(value: object) -> dict[str, str]:
    types = {}
    for column, name in _by_column(value).items():
        item = name.lower().removesuffix("[]")
        kind = _SPELLINGS.get(item, item)
        if kind not in ALL_TYPES:
            raise ValueError(
                f"has '{name}', which is no type.{did_you_mean(name, ALL_TYPES)} The types are: {', '.join(ALL_TYPES)}."
            )
        types[column] = kind + "[]" * name.endswith("[]")
    return types


def _decimal(value: object) -> str:
    if value not in (".", ","):
        raise ValueError(f"is the decimal mark, which is . or , and not '{value}'.")
    return str(value)


def _date_format(value: object) -> str:
    form, day = read_text_value(value), dt.datetime(2001, 11, 23, 1, 2, 3)
    try:
        is_whole = dt.datetime.strptime(day.strftime(form), form) == dt.datetime(2001, 11, 23)
    except (ValueError, re.error):
        is_whole = False
    if not is_whole:
        raise ValueError(f"is '{form}'. Give the day, month and year, and no time, like '%d/%m/%Y'.")
    return form


_SETTINGS: dict[str, Reader] = {
    "missing": _texts,
    "encoding": read_text_value,
    "decimal": _decimal,
    "date_format": _date_format,
    "unique": read_flag,
}
_OF_ANY_FILE: dict[str, Reader] = {"key": _columns, "types": _types, "rename": _by_column, **_SETTINGS}
_NODE_KEYS = {"label": read_text_value, "links": _links, "prune_links": read_flag, **_OF_ANY_FILE}
_RELATIONSHIP_KEYS = {"type": read_text_value, "from": _end, "to": _end, **_OF_ANY_FILE}
_FIELDS = {"label": "name", "type": "name", "from": "start", "to": "end"}
