"""Which results get a chart, and which one."""

import pytest

from ontology_tools.server.console.charts import chart_of


def chart(**columns):
    rows = [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
    return chart_of(rows, list(columns))


@pytest.mark.parametrize(
    "columns",
    [
        {},
        {"city": ["Oslo"], "n": [1]},
        {"n": [1, 2]},
        {"city": ["Oslo", "Rome"], "n": [None, None]},
        {"city": ["Oslo", "Rome"], "open": [True, False]},
        {"city": ["Oslo", "Oslo"], "n": [1, 2]},
        {"city": ["Oslo", "Rome"], "n": [1, "NaN"]},
        {"name": ["Ann", "Bob"], "CustomerId": [1, 2]},
        {"name": ["Ann", "Bob"], "birth_year": [1980, 1990]},
        {"tags": [["a"], ["b"]], "n": [1, 2]},
        {"latitude": [1.5, 2.5], "longitude": [3.5, 4.5]},
        {"a": ["x", "y"], "b": ["x", "y"], "c": ["x", "y"], "n": [1, 2]},
    ],
)
def test_what_is_not_grouped_numbers_gets_none(columns):
    assert chart(**columns) is None


@pytest.mark.parametrize(
    ("columns", "groups", "series"),
    [
        ({"city": ["Oslo", None], "n": [-1.5, None], "count(id)": [1, 2]}, ["city"], None),
        ({"rating": [1, 2], "n": [7, 9]}, ["rating"], None),
        ({"id": [1, 2], "name": ["Ann", "Bob"], "orders_this_year": [3, 4]}, ["id", "name"], None),
        ({"city": ["Oslo", "Oslo", "Rome"], "paid": [True, False, True], "n": [1, 2, 3]}, ["city", "paid"], "paid"),
        ({"month": ["2025-03", "2025-01", "2025-02"], "n": [9, 8, 7]}, ["month"], None),  # a ranking
        ({"part": ["2025-77", "2025-78"], "n": [1, 2]}, ["part"], None),
    ],
)
def test_groups_are_bars(columns, groups, series):
    measures = [column for column in columns if column not in groups]
    assert chart(**columns) == {"kind": "bars", "groups": groups, "measures": measures, "series": series}


@pytest.mark.parametrize(
    "times",
    [
        [2021, 2022, 2025],
        ["2025-Q1", "2025-Q2", "2026-Q1"],
        ["2025-01", "2025-02", "2025-05"],
        ["2025-01-01", "2025-01-02", "2025-01-05"],
        ["2025-01-01T00:00:00", "2025-01-01T02:00:00+01:00[Europe/Oslo]", "2025-01-01T04:00:00Z"],
    ],
)
def test_times_are_a_line_that_keeps_their_distances(times):
    drawn = chart(**{"shop": ["a", "a", "b", "b"], "year(at)": [*times, None], "n": [1, 3, 2, 4]})
    assert (drawn["kind"], drawn["along"], drawn["series"]) == ("line", "year(at)", "shop")
    assert drawn["places"] == pytest.approx([0, 0.25, 1, None], abs=0.01)
