import pytest

from ontology_tools.asking.names import NameIndex

NAMES = ["AC/DC", "Conan O'Brien", "Bjørn Straße", "C++", "C", "1.5", "15", "2024-01-02", "Miles Davis", "कि", "?"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("acdc", ["AC/DC"]),
        ("dc ac", ["AC/DC"]),
        ("obrien, CONAN", ["Conan O'Brien"]),
        ("Conan O\u2019Brien", ["Conan O'Brien"]),
        ("bjorn strasse", ["Bjørn Straße"]),
        ("c", ["C"]),
        ("c++", ["C++"]),
        ("1 5", ["15"]),
        ("2024-02-01", []),
        ("Slime Davis", []),
        ("का", []),
        ("!", []),
    ],
)
def test_what_fits(typed, meant):
    assert [NAMES[place] for place in NameIndex(NAMES).fitting(typed)] == meant


@pytest.mark.parametrize("typed", ["mile davis", "milesdavsi", "davis miels", "dav", "Myles Daviss"])
def test_a_slip_is_found_but_does_not_fit(typed):
    index = NameIndex(NAMES)
    assert (index.fitting(typed), NAMES[index.resembling(typed, 3)[0]]) == ([], "Miles Davis")
