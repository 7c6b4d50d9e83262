"""A program written against any release works on this one. Each JSON file here is what one release offered."""

import json
from pathlib import Path

import pytest

from tests.releases.surface import surface

RELEASES = sorted(Path(__file__).parent.glob("*.json"))


@pytest.fixture(scope="module")
def today():
    return surface()


@pytest.fixture(params=RELEASES, ids=lambda path: path.stem)
def released(request):
    return json.loads(request.param.read_text())


def breaks(old, new):
    """The ways in which a call that fitted the old signature would not fit the new one."""
    old, new = ([parameter.split(" ", 2) for parameter in signature] for signature in (old, new))
    kinds = {name: kind for name, kind, _ in new}
    defaults = {name: default for name, _, default in new}
    for position, (name, kind, default) in enumerate(old):
        if name not in kinds:
            yield f"{name} is gone"
        elif kind == "POSITIONAL_OR_KEYWORD" and new[position][:2] != [name, kind]:
            yield f"{name} has moved"
        elif default not in ("required", defaults[name]):
            yield f"{name} has another default"
    for name in defaults.keys() - {name for name, _, _ in old}:
        if defaults[name] == "required":
            yield f"{name} is new and required"


def test_every_call_still_fits(released, today):
    assert released["signatures"].keys() - today["signatures"].keys() == set()
    broken = {name: list(breaks(old, today["signatures"][name])) for name, old in released["signatures"].items()}
    assert {name: ways for name, ways in broken.items() if ways} == {}


def test_every_name_flag_key_and_route_is_still_there(released, today):
    lost = {group: set(names) - set(today["names"].get(group, ())) for group, names in released["names"].items()}
    assert {group: names for group, names in lost.items() if names} == {}


def test_a_backend_needs_nothing_new(released, today):
    for protocol in ("Backend", "Transaction", "ReadsOnLoop"):
        assert today["names"][protocol] == released["names"][protocol]


def test_tuples_keep_their_length(released, today):
    for record in ("Bounds", "Rows", "Selection", "Subgraph", "Finding"):
        assert today["signatures"][record] == released["signatures"][record]


def test_digests_stay_the_same(released, today):
    assert today["digests"] == released["digests"]


@pytest.mark.parametrize(
    ("new", "way"),
    [
        (["a POSITIONAL_OR_KEYWORD required"], "b is gone"),
        (["a KEYWORD_ONLY required", "b KEYWORD_ONLY 1"], "a has moved"),
        (["a POSITIONAL_OR_KEYWORD required", "b KEYWORD_ONLY 2"], "b has another default"),
        (["a POSITIONAL_OR_KEYWORD 0", "b KEYWORD_ONLY 1", "c KEYWORD_ONLY required"], "c is new and required"),
    ],
)
def test_each_kind_of_break_is_seen(new, way):
    assert list(breaks(["a POSITIONAL_OR_KEYWORD required", "b KEYWORD_ONLY 1"], new)) == [way]
