import os
import subprocess
import sys

import pytest

from ontology_tools.catalog.access import visible_to
from ontology_tools.catalog.parameter import Parameter
from ontology_tools.catalog.tool import Derived
from ontology_tools.discovery.embeddings import Embedder
from ontology_tools.discovery.search import search
from ontology_tools.errors import ToolCallError
from tests.discovery.support import Topics, catalog_of, names, tool

SHOP = catalog_of(
    tool("refund_order", "Pay an order back.", requires=["Order"], depends_on=["sign_in", "audit"]),
    tool("sign_in", "Open a session.", depends_on=["check_network"]),
    tool("check_network", "Test the connection.", depends_on=["sign_in"]),
    tool("audit", "Keep a record.", roles=["admin"]),
    tool("latest", "The newest purchase.", produces=["Order"]),
    tool("by_barcode", "Scan a parcel label.", produces=["Order"], cost_per_call=5),
    tool("get_weather", "The forecast for a city."),
)


def test_a_hit_is_followed_depth_first_by_what_it_needs():
    found = search(SHOP, "Could I have a refund?")
    assert [(match.name, match.why) for match in found] == [
        ("refund_order", "matches 'refund'"),
        ("sign_in", "needed by refund_order"),
        ("check_network", "needed by sign_in"),
        ("audit", "needed by refund_order"),
        ("latest", "produces Order, which refund_order requires"),
    ]
    scores = [match.score for match in found]
    assert scores == sorted(set(scores), reverse=True)
    assert (scores[0], found[0].confidence) == (1, "INFERRED")
    assert search(SHOP, "Could I have a refund?", 2) == found[:2]


def test_the_producer_that_the_request_suits_comes_before_the_cheapest():
    found = names(search(SHOP, "refund the order in this parcel"))
    assert "by_barcode" in found
    assert "latest" not in found


def test_a_producer_that_requires_its_own_product_is_passed_over():
    catalog = catalog_of(
        tool("ship", requires=["Order"]),
        tool("amend", requires=["Order"], produces=["Order"], cost_per_call=0),
        tool("latest", produces=["Order"]),
    )
    assert names(search(catalog, "shipping")) == ["ship", "latest"]


@pytest.mark.parametrize(
    ("fields", "asked"),
    [
        ({"name": "listArtists"}, "artist"),
        ({"name": "login"}, "how do I log in?"),
        ({"name": "open_AllRecipes"}, "allrecipes"),
        ({"description": "Paintings by year"}, "who painted it?"),
        ({"description": "Deletes a note"}, "remove it"),
        ({"description": "Cafés à Zürich"}, "ZURICH"),
        ({"description": "查询城市天气"}, "明天天气怎么样"),
        ({"description": "Погода в городе"}, "погода"),
        ({"aliases": ["old_ledger"]}, "ledger"),
        ({"examples": ["Who made Water Lilies?"]}, "lilies"),
        ({"capabilities": ["geo_coding"]}, "postcode"),
        ({"declared": [Parameter("isbn")]}, "isbn"),
        ({"declared": [Parameter("x", description="A shelf mark")]}, "shelf"),
        ({"declared": [Parameter("x", enum=("gouache", 2))]}, "gouache"),
        ({"cypher_query": "MATCH (b {id: $bookTitle}) RETURN b"}, "title"),
    ],
)
def test_what_is_searched(fields, asked):
    wanted = tool(**{"name": "wanted", **fields})
    catalog = catalog_of(wanted, tool("other", "Unrelated."), descriptions={("Capability", "geo_coding"): "Postcodes"})
    assert names(search(catalog, asked)) == [wanted.name]


def test_a_bound_parameter_is_not_searched():
    hidden = tool("a", declared=[Parameter("tenant", bind="org")], cypher_query="RETURN $tenant")
    assert search(catalog_of(hidden), "tenant") == []


def test_a_name_or_alias_finds_its_tool_first():
    catalog = catalog_of(tool("it"), tool("orders_list", "list orders"), tool("list_orders"), aliases={"lo": "it"})
    assert [search(catalog, asked)[0].name for asked in ("list_orders", " it ", "lo")] == ["list_orders", "it", "it"]


@pytest.mark.parametrize("asked", ["", "  ", "?!", "zzzz qqqq", "what is it?", "Can you help me get this?", "citrus"])
def test_a_request_that_matches_nothing_gives_nothing(asked):
    assert search(SHOP, asked) == []


def test_small_words_do_not_join_into_a_real_one():
    assert search(catalog_of(tool("form"), tool("init")), "put that in it for me") == []


def test_catalogs_with_nothing_to_index():
    assert search(catalog_of(), "anything") == search(catalog_of(tool("_")), "anything") == []


def test_hidden_tools_leave_no_trace():
    guest = visible_to(SHOP, ["guest"])
    assert "audit" not in repr(search(guest, "refund and audit the record"))
    assert search(guest, "audit") == []


def test_a_deprecated_tool_is_never_named_and_its_replacement_stands_in():
    catalog = catalog_of(
        tool("ship", depends_on=["legacy", "gone"]),
        tool("legacy", "ship", deprecated=True),
        tool("gone", "ship", deprecated=True),
        tool("modern"),
        successors={"legacy": ("modern",)},
    )
    assert [(m.name, m.why) for m in search(catalog, "ship")] == [
        ("ship", "has this name"),
        ("modern", "needed by ship"),
    ]
    assert search(catalog, "legacy") == []


def test_only_keeps_tools_out_of_hits_needs_and_reasons():
    found = search(SHOP, "refund", only=lambda each: each.name not in ("sign_in", "latest"))
    assert names(found) == ["refund_order", "audit", "by_barcode"]
    many = catalog_of(*(tool(f"t{n:02}", "parcel " + "padding " * n) for n in range(40)))
    assert names(search(many, "parcel", 1, only=lambda each: each.name == "t39")) == ["t39"]
    assert len(search(many, "parcel", 10**30)) == 40


def test_a_match_by_an_inferred_edge_says_so():
    guess = Derived("produces", "Order", "AMBIGUOUS", "returns o")
    catalog = catalog_of(tool("ship", requires=["Order"]), tool("latest", produces=["Order"], derived=[guess]))
    _, match = search(catalog, "shipping")
    assert (match.why, match.confidence) == ("produces Order, which ship requires (by an inferred edge)", "AMBIGUOUS")


def test_both_ends_of_a_long_request_are_read():
    assert {"get_weather", "audit"} == set(names(search(SHOP, "forecast " + "blah " * 10**6 + "audit")))


@pytest.mark.parametrize(("asked", "k"), [(None, 1), ("refund", -1), ("refund", "5"), ("refund", True)])
def test_bad_arguments_are_refused(asked, k):
    with pytest.raises(ToolCallError, match="must be"):
        search(SHOP, asked, k)


@pytest.mark.parametrize("floor", [0.01, 2])
def test_a_hosts_embeddings_find_by_meaning_however_alike_their_vectors_are(floor):
    embedder = Embedder(Topics("weather forecast umbrella", "refund money", "order purchase parcel", floor=floor))
    found = search(SHOP, "Do I need an umbrella?", embedder=embedder)
    assert (found[0].name, found[0].why) == ("get_weather", "close in meaning")
    assert search(SHOP, "Who won the cup?", embedder=embedder) == []


def test_the_local_model_finds_by_meaning_and_ignores_noise():
    pytest.importorskip("onnxruntime")
    embedder = Embedder()
    assert search(SHOP, "Will it rain tomorrow?") == []
    assert names(search(SHOP, "Will it rain tomorrow?", 1, embedder=embedder)) == ["get_weather"]
    assert names(search(SHOP, "It came broken. Can I have my money returned?", 1, embedder=embedder)) == [
        "refund_order"
    ]
    for noise in ("xyzzy plugh", "thanks!", "how do I bake sourdough bread", "\ud83d", "gluon " * 5000):
        assert search(SHOP, noise, embedder=embedder) == []


def test_the_local_model_starts_no_telemetry(tmp_path):
    """Before ONNX Runtime reports anything, it stores a device id and a queue of events in the user's cache."""
    hub = pytest.importorskip("huggingface_hub.constants")
    a_user = {name: value for name, value in os.environ.items() if name not in ("CI", "ORT_DISABLE_TELEMETRY")}
    a_user |= {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path), "HF_HOME": hub.HF_HOME}
    program = "from ontology_tools.discovery.local_model import LocalModel; LocalModel(print).embed_query('rain')"
    subprocess.run([sys.executable, "-c", program], env=a_user, check=True)
    assert list(tmp_path.rglob("*onnxruntime*")) == []
