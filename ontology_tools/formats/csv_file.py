"""A CSV file as spreadsheets save it, read into columns of text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple

from ontology_tools.catalog.coercion import shown
from ontology_tools.errors import did_you_mean
from ontology_tools.formats.csv_headers import header_of
from ontology_tools.formats.document import FileFault, read_text

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 50
"""Rows that are not empty."""
_NAMES_SHOWN = 20
_BOM = "\ufeff"
_OTHER_ENCODING = (
    'Save the sheet as "CSV UTF-8", or name its encoding, as in --encoding cp1252. '
    "That holds for all files, so among others that are UTF-8, put `encoding` in this one's entry of the manifest."
)
_TAKEN_FOR_A_ROW = "It was taken for a row. If it is none, delete it."
_AMOUNT = re.compile(r"-?\d{1,18}([.,]\d{1,9})?", re.ASCII)
_TOTALS = ("total", "totals", "grand total", "subtotal", "sum")


class Table(NamedTuple):
    columns: dict[str, list[str]]
    """By header cell: a cell for each row, without the spaces around it. A missing value is an empty cell."""
    lines: list[int]
    """Where each row starts."""
    delimiter: str
    notes: list[str]

    def only(self, rows: list[int]) -> "Table":
        columns = {name: [cells[row] for row in rows] for name, cells in self.columns.items()}
        return self._replace(columns=columns, lines=[self.lines[row] for row in rows])

    def without(self, missing: Collection[str]) -> "Table":
        """With these texts taken for no value."""
        if not missing:
            return self
        absent = set(missing)
        return self._replace(
            columns={name: ["" if cell in absent else cell for cell in cells] for name, cells in self.columns.items()}
        )


class _Row(NamedTuple):
    line: int
    cells: list[str]


def read_table(path: Path, key_names: Collection[str], max_bytes: int, encoding: str | None = None) -> Table:
    """The header is the first row to hold one of `key_names` or, if there are none, the first full row.

    Raises a FileFault.
    """
    return parse_table(read_text(path, max_bytes, _OTHER_ENCODING, encoding), key_names)


def parse_table(text: str, key_names: Collection[str]) -> Table:
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise FileFault(line, f"This holds NUL bytes, so it is not UTF-8 text. {_OTHER_ENCODING}")
    text = _unjoined(text)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    delimiter, above, header = _find_header(text, key_names)
    _, *rows = _rows(text, delimiter, header.line, strict=True)
    rows = _without_repeated_headers(header, rows)
    names = _names(header, rows)
    notes = [f"What stands above the header on line {header.line} was passed over."] if above else []
    columns = {name: [row.cells[place] for row in rows] for place, name in enumerate(names) if name}
    return Table(columns, [row.line for row in rows], delimiter, notes + (_footers(rows) or _totals(rows)))


def _unjoined(text: str) -> str:
    """Files that were joined each bring their BOM, and one may not end its last line."""
    first, *others = text.removeprefix(_BOM).split(_BOM)
    header = first.partition("\n")[0] + "\n"
    parts = [first]
    for part in others:
        if part.startswith(header):
            parts.append("\n" + part.removeprefix(header))
        else:
            parts.append(part if parts[-1].endswith("\n") else _BOM + part)
    return "".join(parts)


def _without_repeated_headers(header: _Row, rows: list[_Row]) -> list[_Row]:
    names = set(filter(None, header.cells))
    if len(names) < 2:
        return rows
    repeats = [row for row in rows if names.issubset(row.cells)]
    for line, cells in repeats:
        if list(filter(None, cells)) != list(filter(None, header.cells)):
            raise FileFault(line, "Another header starts here, with other columns. Import the two parts as two files.")
    return [row for row in rows if not names.issubset(row.cells)] if repeats else rows


def _footers(rows: list[_Row]) -> list[str]:
    """A note on last rows of one cell each, under rows that all have more."""
    lone = list(takewhile(lambda row: sum(map(bool, row.cells)) == 1, reversed(rows)))
    above = rows[: len(rows) - len(lone)]
    if not lone or len(above) < 2 or any(sum(map(bool, row.cells)) == 1 for row in above):
        return []
    text = shown(next(filter(None, lone[-1].cells)))
    return [f"Line {lone[-1].line}: {text} stands alone, as a footer would. {_TAKEN_FOR_A_ROW}"]


def _totals(rows: list[_Row]) -> list[str]:
    """A note on a last row whose numbers are the sums of those above, whatever it calls itself."""
    if len(rows) < 4:
        return []
    *above, last = rows
    places = [place for place, cell in enumerate(last.cells) if _amount(cell)]
    for place in places:
        if sum(_amount(row.cells[place]) or 0 for row in above if row.cells[place:]) != _amount(last.cells[place]):
            return []
    text = shown(next(filter(None, last.cells)))
    return [f"Line {last.line}: {text} holds the sums of the rows above. {_TAKEN_FOR_A_ROW}"] if places else []


def _amount(cell: str) -> Decimal | None:
    return Decimal(cell.replace(",", ".")) if _AMOUNT.fullmatch(cell) else None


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
    if not key_names:
        return _likeliest_header(seen)
    _, _, widest = max(seen, key=lambda each: (sum(map(bool, each[2].cells)), -each[2].line))
    # In any case, so that a header with `ID` is not passed over for a row of data that holds `id`.
    sought = {name.lower() for name in key_names}
    if found := [each for each in seen if not sought.isdisjoint(map(str.lower, _spellings(each[2])))]:
        # A title may be the very word that names the key, but it stands alone.
        best = min(found, key=lambda each: (sum(map(bool, each[2].cells)) == 1, each[2].line, -len(each[2].cells)))
        if not _spellings(best[2]).isdisjoint(key_names):
            return best
        widest = best[2]
    raise FileFault(widest.line, no_column(next(iter(key_names)), widest.cells))


def _spellings(row: _Row) -> set[str]:
    """Each name by which the user may call a column of this header."""
    return {*row.cells, *(header_of(cell).name for cell in row.cells)}


def _likeliest_header(seen: list[tuple[str, int, _Row]]) -> tuple[str, int, _Row]:
    """Under the delimiter that splits most rows alike: the first row that fills over half of that width."""
    shapes = Counter((delimiter, len(row.cells)) for delimiter, _, row in seen)
    candidates = []
    for delimiter in _DELIMITERS:
        rows = [each for each in seen if each[0] == delimiter]
        widest = max((sum(map(bool, row.cells)) for _, _, row in rows), default=0)
        for _, above, row in rows:
            if 2 * sum(map(bool, row.cells)) > widest and not row.cells[0].lower().startswith("sep="):
                alike = shapes[delimiter, len(row.cells)]
                candidates.append(
                    ((len(row.cells) > 1 and 2 * alike > len(rows) - above, -row.line, widest), (delimiter, above, row))
                )
                break
    return max(candidates, key=lambda candidate: candidate[0])[1] if candidates else seen[0]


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
