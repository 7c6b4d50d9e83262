import pytest

from ontology_tools.catalog.access import visible_to
from ontology_tools.catalog.tool import Derived
from ontology_tools.discovery import questions
from ontology_tools.errors import ToolCallError, UnknownToolError
from tests.discovery.support import catalog_of, tool

CATALOG = catalog_of(
    tool("old", "Geocode", deprecated=True, capabilities=["geo"], requires=["Place"], for_class=["Thing"]),
    tool("geocode", capabilities=["geo", "maps"], produces=["Place", "Area"], latency_ms=30, endpoint="geo"),
    tool("route", capabilities=["maps"], requires=["Place", "Area"], cost_per_call=2, for_class=["City"]),
    tool("zoom", "STRASSE", requires=["Place"], produces=["Place"], latency_ms=0, similar_to=["old"]),
    tool("audit", capabilities=["maps"], roles=["staff"], latency_ms=5, for_class=["Thing"]),
    tool("guess", similar_to=["route"], derived=[Derived("similar_to", "route", "INFERRED", "")]),
    aliases={"locate": "geocode"},
    successors={"old": ("geocode",)},
    descriptions={("Capability", "maps"): "Straße atlas"},
    role_parents={"admin": ("staff",), "staff": ("admin",)},
    class_parents={"City": ("Thing",), "Thing": ("Root",), "Root": ("Thing",)},
)


def column(rows, key="name"):
    return [row[key] for row in rows]


def test_find_by_capability_is_fastest_first_in_any_case():
    assert column(questions.find_by_capability(CATALOG, "straße")) == ["zoom", "audit", "geocode", "route"]
    assert column(questions.find_by_capability(CATALOG, "MAP", 1)) == ["audit"]
    assert questions.find_by_capability(CATALOG, "geo") == [
        {"name": "geocode", "description": "", "endpoint": "geo", "latency_ms": 30}
    ]
    assert questions.find_by_capability(CATALOG, "geo maps") == []
    with pytest.raises(ToolCallError, match="'limit' must be a whole number"):
        questions.find_by_capability(CATALOG, "geo", -1)


def test_next_tools_names_each_other_tool_once():
    found = questions.next_tools(CATALOG, "locate")
    assert (column(found), column(found, "via")) == (["zoom", "route"], ["Place", "Area"])
    assert column(questions.next_tools(CATALOG, "zoom")) == ["route"]


def test_authorized_tools_inherits_and_never_widens():
    assert questions.authorized_tools(CATALOG, "admin") == ["audit", "geocode", "guess", "route", "zoom"]
    assert questions.authorized_tools(CATALOG, "admin", require_roles=True) == ["audit"]
    assert "audit" not in questions.authorized_tools(CATALOG, "nobody")
    assert "audit" not in questions.authorized_tools(visible_to(CATALOG, ["guest"]), "admin")


def test_substitutes():
    def similar(name):
        return [tuple(row.values()) for row in questions.substitutes(CATALOG, name)]

    assert similar("route") == [("audit", 1), ("geocode", 0.5), ("guess", 0.5)]
    assert similar("zoom") == [("geocode", 1)]
    assert similar("geocode") == [("zoom", 1), ("audit", 0.5), ("route", 0.5)]
    assert similar("old") == [("zoom", 1), ("geocode", 0.5)]


def test_the_other_questions():
    assert questions.get_prerequisites(CATALOG, "route") == ["Area", "Place"]
    assert questions.executable_tools(CATALOG, ["Place"]) == ["audit", "geocode", "guess", "zoom"]
    assert questions.tools_for_class(CATALOG, "City") == ["audit", "route"]
    assert questions.tools_for_class(CATALOG, "Root") == ["audit"]
    assert [questions.replacement(CATALOG, name) for name in ("old", "geocode")] == ["geocode", None]


@pytest.mark.parametrize("question", ["get_prerequisites", "next_tools", "substitutes", "replacement"])
def test_a_forbidden_tool_is_unknown(question):
    with pytest.raises(UnknownToolError, match=r"^There is no tool named 'audit'\.$"):
        getattr(questions, question)(visible_to(CATALOG, ["guest"]), "audit")
