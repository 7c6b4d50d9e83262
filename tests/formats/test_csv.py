import csv
import io
import random

import pytest

from ontology_tools.backends.values import Temporal
from ontology_tools.formats.csv_file import parse_table, read_table
from ontology_tools.formats.csv_types import TYPES, Column, Spelling
from ontology_tools.formats.document import FileFault

CLEAN = 'id,name,price\n1,"Ann, B",10.5\n2,Bob,7\n'


def typed(*cells, kind=None, delimiter=",", is_key=False, **spelling):
    """The type and the values of a column with these cells, dates as their ISO text; and its note."""
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows([("id", "v"), *enumerate(cells)])
    column = Column(parse_table(text.getvalue(), ["id"]), "v", Spelling(**spelling))
    found = column.read_as(kind) if kind else column.inferred(is_key=is_key)
    return found._replace(values=[each.iso if isinstance(each, Temporal) else each for each in found.values])


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r").rstrip(),
        "id;name;price\n1;Ann, B;10,5\n2;Bob;7\n",
        "sep=;\nid;name;price\n1;Ann, B;10,5\n2;Bob;7\n",
        "id\tname\tprice\n1\tAnn, B\t10.5\n2\tBob\t7\n",
        'Price list, "2025" edition,,\n\nid\n' + CLEAN,
        '\n,,\nid,name,price\n\n1,"Ann, B",10.5\n , ,\n2,Bob,7\n\n',
        ' id , name , price \n 1 , "Ann, B", 10.5 \n2 , Bob , 7\n',
        ',id,name,price,,\n,1,"Ann, B",10.5,,\n,2,Bob,7\n',
        'id,name,price\n1,"Ann, B",10.5\nid,name,price\n2,Bob,7\n',
        CLEAN.replace("\n1,", "\n1.0,").replace("\n2,", "\n2.0,"),
    ],
)
def test_a_file_as_spreadsheets_save_it_gives_the_clean_result(saved, tmp_path):
    (tmp_path / "rows.csv").write_bytes(saved.encode())
    table = read_table(tmp_path / "rows.csv", ["id"], 1000)
    values = {name: Column(table, name, Spelling()).inferred(is_key=name == "id").values for name in table.columns}
    assert repr(values) == repr({"id": [1, 2], "name": ["Ann, B", "Bob"], "price": [10.5, 7.0]})


@pytest.mark.parametrize(
    ("saved", "problem"),
    [
        (b"", "empty"),
        (b"ID,name\n1,a", "line 1: There is no column 'id'. Did you mean 'ID'"),
        (b"id,a,a\n1,2,3", "2 columns are named 'a'"),
        (b",id\n0,1", "Column 1 has values but no name"),
        (b'id,a\n1,"x\ny"\n2,b,c', "line 4: This row has more cells"),
        (b"id,a\n1,b\nExported today", "line 3: The header has 2 cells, and this row has 1"),
        (b"id,a\n1,5\n2,6\nTotal,11", "line 4: The last row looks like a total"),
        (b"id,a\n1,5\n2,6\nTotal,11\nExported today,", "line 4: The last row looks like a total"),
        (b"ID,by\n1,id\n2,mail", "line 1: There is no column 'id'. Did you mean 'ID'"),
        (b'id,a\n1,"open\n2,b', "line 2: This row is not valid CSV"),
        ("id,a\n1,é".encode("cp1252"), "line 2: This is not UTF-8"),
        ("id,a\n1,b".encode("utf-16-le"), "not UTF-8"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused_with_its_line(saved, problem, tmp_path):
    (tmp_path / "rows.csv").write_bytes(saved)
    with pytest.raises(FileFault, match=problem):
        read_table(tmp_path / "rows.csv", ["id"], 1000)


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["10", "", "-3"], "integer", [10, None, -3]),
        (["10", "10.5", ".5", "1e-3", "\u22122"], "float", [10.0, 10.5, 0.5, 0.001, -2.0]),
        (["1.234", "2.500"], "float", [1.234, 2.5]),
        (["1,234.50", "7"], "float", [1234.5, 7.0]),
        (["1,234,567", "1,000"], "integer", [1234567, 1000]),
        (["1\u202f234"], "integer", [1234]),
        (["TRUE", "false"], "boolean", [True, False]),
        (["5", "N/A"], "integer", [5, None]),
        (["2024-02-29", ""], "date", ["2024-02-29", None]),
        (["25/12/2024", "01/02/2024"], "date", ["2024-12-25", "2024-02-01"]),
        (["12/25/2024", "1/2/2024"], "date", ["2024-12-25", "2024-01-02"]),
        (["01.02.2024", "2024-03-04"], "date", ["2024-02-01", "2024-03-04"]),
        (["March 4th, 2024", "May 1, 2024"], "date", ["2024-03-04", "2024-05-01"]),
        (["04-Sep-2024"], "date", ["2024-09-04"]),
        (["12/25/2024 12:05 AM", "1/2/2024"], "localdatetime", ["2024-12-25T00:05:00", "2024-01-02T00:00:00"]),
        (["2024-01-02T03:04:05.123456789-0330"], "datetime", ["2024-01-02T03:04:05.123456789-03:30"]),
    ],
)
def test_a_column_has_one_type(cells, kind, values):
    assert repr(typed(*cells)[:2]) == repr((kind, values))


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "8"],
        ["+4930123"],
        ["12E3"],
        ["10", "ten"],
        ["yes", "no"],
        ["NA", "DE"],
        ["9" * 20],
        [str(2**53 + 1), "0.5"],
        ["12345678901234567890.12"],
        ["1e+999"],
        ["1.2.3", "10.0.0.1"],
        ["2024-02-30"],
        ["x" * 200_000],
    ],
    ids=lambda cells: cells[0][:20],
)
def test_what_another_type_would_change_stays_text(cells):
    assert typed(*cells)[:2] == ("string", cells)


def test_a_key_is_never_a_float_and_has_no_absent_value():
    assert typed("1.1", "1.10", is_key=True).values == ["1.1", "1.10"]
    assert typed("1", "NA", is_key=True).values == ["1", "NA"]


@pytest.mark.parametrize(
    ("cells", "delimiter", "remedy", "given", "first"),
    [
        (["01/02/2024"], ",", "--date-format '%d/%m/%Y' or '%m/%d/%Y'", {"date_format": "%m/%d/%Y"}, "2024-01-02"),
        (["25/12/24"], ",", "century.* '%d/%m/%y'", {"date_format": "%d/%m/%y"}, "2024-12-25"),
        (["1,234"], ",", "--decimal", {"decimal": "."}, 1234),
        (["1,234"], ";", "--decimal", {"decimal": ","}, 1.234),
        (["1.234"], ";", "--decimal", {"decimal": ","}, 1234),
        (["1,5"], ",", "--decimal ,", {"decimal": ","}, 1.5),
        (["192.168.100.200"], ",", "--type v=string", {"kind": "string"}, "192.168.100.200"),
        (["555 123"], ",", "--type v=integer", {"kind": "integer"}, 555123),
        (
            ["2024-01-02 03:04", "2024-01-02 03:04Z"],
            ",",
            "v=datetime",
            {"kind": "datetime"},
            "2024-01-02T03:04:00+00:00",
        ),
    ],
)
def test_what_could_mean_two_things_is_refused_and_the_remedy_works(cells, delimiter, remedy, given, first):
    with pytest.raises(FileFault, match=f"line 2: .*{remedy}"):
        typed(*cells, delimiter=delimiter)
    assert repr(typed(*cells, delimiter=delimiter, **given).values[0]) == repr(first)


def test_a_surprising_type_is_explained():
    assert "3.1 and 3.10 were taken for one number" in typed("3.9", "3.10", "3.1").note
    assert "Line 4: \"$3\" in column 'v' is not a plain number" in typed("1", "2", "$3").note
    assert 'Line 3: "2024-02-30"' in typed("2024-02-28", "2024-02-30", "2024-03-01").note
    assert '"N/A" was taken for an empty cell' in typed("1", "N/A").note
    assert typed("007", "008").note is None


def test_a_given_type_converts_or_names_the_cell():
    assert typed("007", "8.0", kind="integer").values == [7, 8]
    assert typed("Yes", "0", kind="boolean").values == [True, False]
    assert typed("20240102", kind="date", date_format="%Y%m%d").values == ["2024-01-02"]
    for kind, cells in {
        "integer": ["1", "1.5"],
        "float": ["1", "x"],
        "date": ["1 May 2024", "1 May 2024 10:00"],
    }.items():
        with pytest.raises(FileFault, match=f"line 3: .* is not an? {kind}"):
            typed(*cells, kind=kind)


def test_any_text_gives_columns_or_a_fault():
    chance, read = random.Random(5), 0
    pieces = [
        *"0019.,-+eE/: \"';\t\n\r²٣",
        "id",
        "2024-01-02",
        "12/25/24",
        " 10:30",
        "pm",
        "Z",
        "+25:99",
        "N/A",
        "true",
    ]
    for _ in range(1500):
        cell = "".join(chance.choices(pieces, k=chance.randint(0, 5)))
        try:
            table = parse_table(chance.choice([f"id\n{cell}", f'id;v\n"{cell}";1\n2;{cell}', cell]), ["id"])
            column = Column(table, "id", Spelling(chance.choice([None, ".", ","])))
            kind = chance.choice([None, *TYPES])
            assert len((column.read_as(kind) if kind else column.inferred()).values) == len(table.lines)
            read += 1
        except FileFault:
            pass
    assert 100 < read < 1500
