"""A CSV file's rows as nodes and edges. Only what differs from the graph is written."""

import datetime as dt
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from ontology_tools.backends.protocol import Backend
from ontology_tools.data.sampling import sample_schema
from ontology_tools.errors import DefinitionError, QueryError, did_you_mean
from ontology_tools.formats import MAX_FILE_BYTES
from ontology_tools.formats.csv_file import Table, no_column, read_table
from ontology_tools.formats.csv_types import TYPES, Column, Spelling
from ontology_tools.formats.document import FileFault
from ontology_tools.operations.upsert import ImportReport, Link, Sheet, Upsert
from ontology_tools.progress import Progress, silent
from ontology_tools.store import CatalogStore
from ontology_tools.store.footprint import is_reserved_label, is_reserved_property
from ontology_tools.syntax.tokens import quote_name

_LINK = re.compile(r"(.+):([^:]+):([^:.]+)\.([^:]+)", re.DOTALL)
_SPELLINGS = {"str": "string", "text": "string", "int": "integer", "number": "float", "bool": "boolean"}


def import_csv(
    store: CatalogStore,
    path: Path,
    *,
    label: str,
    key: str,
    links: Iterable[str] = (),
    types: Mapping[str, str] | None = None,
    rename: Mapping[str, str] | None = None,
    decimal: str | None = None,
    date_format: str | None = None,
    prune_links: bool = False,
    dry_run: bool = False,
    max_file_bytes: int = MAX_FILE_BYTES,
    progress: Progress = silent,
) -> ImportReport:
    """Upsert a node for each value of `key`, all or nothing. A link is written `COLUMN:TYPE:Label.key`."""
    rename, spelling = {old: str(new).strip() for old, new in (rename or {}).items()}, _spelling(decimal, date_format)
    parsed = [_link(each) for each in dict.fromkeys([links] if isinstance(links, str) else links)]
    try:
        progress(f"Reading {path.name}", 0, None)
        table = read_table(path, [key, *(old for old, new in rename.items() if new == key)], max_file_bytes)
        sheet = _sheet(table, label, key, parsed, types or {}, rename, spelling)
        if dry_run:
            report = Upsert(store.data, sheet, prune_links, progress).report
        else:
            report = _write(store, sheet, prune_links, progress)
        if not store.data.traits.mixes_types and (report.added or report.updated):
            report.notes += _shared_names(store.data, label, report.types)
        return report
    except FileFault as fault:
        raise DefinitionError(f"{path}:{fault.line}: {fault.problem} Nothing was written.") from None
    finally:
        progress("Importing", 1, 1)


def _write(store: CatalogStore, sheet: Sheet, prune_links: bool, progress: Progress) -> ImportReport:
    try:
        with store.data.transaction() as transaction:
            upsert = Upsert(transaction, sheet, prune_links, progress)
            upsert.apply(transaction)
            progress("Committing", 0, None)
    except QueryError as error:
        if store.data.traits.mixes_types:
            raise
        remedy = (
            "In an import, --rename OLD=NEW gives a column another name, and --type COLUMN=string keeps it as text."
        )
        raise QueryError(f"{error} {remedy}") from None
    return upsert.report


def _shared_names(graph: Backend, label: str, types: Mapping[str, str]) -> Iterator[str]:
    """The embedded engine keeps one column for each property name, whatever the label."""
    others = sample_schema(graph, (set(graph.names()[0]) - {label}).__contains__).labels
    for name, kind in types.items():
        for other, held in others.items():
            if differing := held.get(name, frozenset()) - {kind}:
                yield (
                    f"'{name}' is of the type {kind} here, and {min(differing)} on :{other}. The embedded engine "
                    "cannot calculate with a name that holds two types. --type or --rename avoids that."
                )
                break


def _spelling(decimal: str | None, date_format: str | None) -> Spelling:
    if decimal not in (None, ".", ","):
        raise DefinitionError(f"The decimal mark is . or , and not '{decimal}'.")
    if date_format is not None:
        day = dt.datetime(2001, 11, 23, 1, 2, 3)
        try:
            is_whole = dt.datetime.strptime(day.strftime(date_format), date_format) == dt.datetime(2001, 11, 23)
        except (ValueError, re.error):
            is_whole = False
        if not is_whole:
            raise DefinitionError(
                f"'{date_format}' is no date format. Give the day, month and year, and no time, like '%d/%m/%Y'."
            )
    return Spelling(decimal, date_format)


def _link(text: str) -> Link:
    parts = _LINK.fullmatch(text)
    if not parts or not all(map(str.strip, parts.groups())):
        raise DefinitionError(f"Write the link '{text}' as COLUMN:TYPE:Label.key, like employer:WORKS_AT:Company.id.")
    return Link(*map(str.strip, parts.groups()))


def _type(name: str) -> str:
    kind = _SPELLINGS.get(name.lower(), name.lower())
    if kind not in TYPES:
        raise DefinitionError(f"'{name}' is no type.{did_you_mean(name, TYPES)} The types are: {', '.join(TYPES)}.")
    return kind


def _sheet(
    table: Table,
    label: str,
    key: str,
    links: list[Link],
    types: Mapping[str, str],
    rename: Mapping[str, str],
    spelling: Spelling,
) -> Sheet:
    """Options may call a column by its name in the file or by its new one."""
    renamed = {new: old for old, new in rename.items()}

    def column(name: str) -> str:
        found = name if name in table.columns else renamed.get(name, name)
        if found not in table.columns:
            raise DefinitionError(no_column(found, table.columns))
        return found

    rename = {column(old): new for old, new in rename.items()}
    key, links = column(key), [link._replace(column=column(link.column)) for link in links]
    linking = {link.column for link in links} - {key}
    properties: dict[str, str] = {}
    for name in (each for each in table.columns if each not in linking):
        other = properties.setdefault(rename.get(name, name), name)
        if other != name:
            raise DefinitionError(f"The columns '{other}' and '{name}' would be one property. Change the --rename.")
    _refuse_reserved(label, properties, links)
    return Sheet(
        label=label,
        key=rename.get(key, key),
        properties=properties,
        links=links,
        columns={name: Column(table, name, spelling) for name in table.columns},
        types={column(name): _type(kind) for name, kind in types.items()},
        lines=table.lines,
        notes=table.notes,
    )


def _refuse_reserved(label: str, properties: Mapping[str, str], links: list[Link]) -> None:
    if not label.strip() or label != label.strip() or label.startswith(":") or is_reserved_label(label):
        raise DefinitionError(f"'{label}' cannot be the label. Give a name of your own, without a colon, like Person.")
    for name, column in properties.items():
        if not name or is_reserved_property(label, name):
            raise DefinitionError(
                f"The property name '{name}' is {'reserved for the tool catalog' if name else 'empty'}. "
                f"Give the column another with --rename {column}=NEW."
            )
    for name in (label, *properties, *(name for link in links for name in link[1:])):
        quote_name(name)
