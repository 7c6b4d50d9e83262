"""A CSV file as spreadsheets save it, read into columns of text."""

import csv
import io
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ontology_tools.errors import did_you_mean
from ontology_tools.formats.document import FileFault, read_text

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 50
"""Rows that are not empty."""
_NAMES_SHOWN = 20
_TOTALS = ("total", "totals", "grand total", "subtotal", "sum")


class Table(NamedTuple):
    columns: dict[str, list[str]]
    """By name: a cell for each row, without the spaces around it."""
    lines: list[int]
    """Where each row starts."""
    delimiter: str
    notes: list[str]


class _Row(NamedTuple):
    line: int
    cells: list[str]


def read_table(path: Path, key_names: Collection[str], max_bytes: int) -> Table:
    """The header is the first row to hold one of `key_names`, which also shows the delimiter. Raises a FileFault."""
    return parse_table(read_text(path, max_bytes, 'Save the sheet as "CSV UTF-8".'), key_names)


def parse_table(text: str, key_names: Collection[str]) -> Table:
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise FileFault(line, 'This holds NUL bytes, so it is not UTF-8 text. Save the sheet as "CSV UTF-8".')
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    delimiter, above, header = _find_header(text, key_names)
    _, *rows = _rows(text, delimiter, header.line, strict=True)
    if len(header.cells) > 1:  # files that were joined repeat their header
        rows = [row for row in rows if row.cells != header.cells]
    names = _names(header, rows)
    notes = [f"What stands above the header on line {header.line} was passed over."] if above else []
    columns = {name: [row.cells[place] for row in rows] for place, name in enumerate(names) if name}
    return Table(columns, [row.line for row in rows], delimiter, notes)


def _rows(text: str, delimiter: str, first_line: int = 1, *, strict: bool = False) -> Iterator[_Row]:
    """Those with something in them, from `first_line` on."""
    lines, line = islice(io.StringIO(text), first_line - 1, None), first_line
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    try:
        for written in reader:
            cells = [cell.strip() for cell in written]
            if any(cells):
                yield _Row(line, cells)
            line = first_line + reader.line_num
    except csv.Error as error:
        remedy = 'Close each quoted cell, and write a quote inside one twice: "a ""b"" c".'
        raise FileFault(line, f"This row is not valid CSV ({error}). {remedy}") from None


def _find_header(text: str, key_names: Collection[str]) -> tuple[str, int, _Row]:
    """The delimiter, the number of rows above the header, and the header."""
    seen: list[tuple[str, int, _Row]] = []
    for delimiter in _DELIMITERS:
        with suppress(FileFault):
            for above, row in enumerate(islice(_rows(text, delimiter), _HEADER_WITHIN)):
                seen.append((delimiter, above, row))
    if not seen:
        raise FileFault(1, "The file is empty. It needs a header that names its columns.")
    _, _, widest = max(seen, key=lambda each: (sum(map(bool, each[2].cells)), -each[2].line))
    # In any case, so that a header with `ID` is not passed over for a row of data that holds `id`.
    sought = {name.lower() for name in key_names}
    if found := [each for each in seen if not sought.isdisjoint(map(str.lower, each[2].cells))]:
        # A title may be the very word that names the key, but it stands alone.
        best = min(found, key=lambda each: (sum(map(bool, each[2].cells)) == 1, each[2].line, -len(each[2].cells)))
        if any(name in best[2].cells for name in key_names):
            return best
        widest = best[2]
    raise FileFault(widest.line, no_column(next(iter(key_names)), widest.cells))


def no_column(name: str, names: Collection[str]) -> str:
    known = [each[:40] for each in names if each]
    listed = ", ".join(known[:_NAMES_SHOWN]) + (", ..." if len(known) > _NAMES_SHOWN else "")
    return f"There is no column '{name}'.{did_you_mean(name, known)} The header has: {listed}."


def _names(header: _Row, rows: list[_Row]) -> list[str]:
    """The header's cells, once it is sure that each row's cells stand under the right ones."""
    names = header.cells
    width = max(place for place, name in enumerate(names, 1) if name)
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise FileFault(header.line, f"{count} columns are named '{name}'. Give each its own name in the file.")
    unnamed = [place for place, name in enumerate(names[:width]) if not name]
    for line, cells in rows:
        if len(cells) < width:
            remedy = "Give it all its cells or, if it is a remark or the file is cut short, mend that."
            raise FileFault(line, f"The header has {width} cells, and this row has {len(cells)}. {remedy}")
        if any(cells[width:]):
            remedy = "Put a cell that holds the delimiter in quotes, or name the last column."
            raise FileFault(line, f"This row has more cells than the header's {width}. {remedy}")
        for place in unnamed:
            if cells[place]:
                raise FileFault(header.line, f"Column {place + 1} has values but no name. Name it, or delete it.")
    last = max((place for place, row in enumerate(rows) if sum(map(bool, row.cells)) > 1), default=len(rows) - 1)
    for line, cells in rows[max(last, 1) :]:  # the last row, and any footer of single cells under it
        if next(filter(None, cells)).lower().rstrip(":") in _TOTALS:
            raise FileFault(line, "The last row looks like a total. Delete it or, if it is data, move it up.")
    return names[:width]
