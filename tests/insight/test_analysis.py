import json

import pytest

from ontology_tools.catalog.access import visible_to
from ontology_tools.catalog.tool import Derived
from ontology_tools.errors import ToolCallError
from ontology_tools.insight.analysis import analyze
from ontology_tools.insight.clusters import UNGROUPED, cluster_of, grouping_of
from ontology_tools.insight.communities import communities
from tests.discovery.support import catalog_of, tool
from tests.insight.support import agreement, planted
from tests.support.tools import SHOP, cli, define


def planted_catalog(*arguments, **options):
    tools, truth = planted(*arguments, **options)
    return catalog_of(*(tool(**config) for config in tools)), truth


def handled(name, **keys):
    return {"name": name, "endpoint": name, "domain": "all"} | keys


def test_a_clean_catalog_has_no_gaps(registry):
    registry.load(SHOP)
    assert registry.analyze().gaps == []


def test_each_planted_gap_is_found_and_no_other(registry):
    registry.load(SHOP)
    registry.query("MATCH (p:Product {sku: 'TENT-2'}) CREATE (:Supplier {name: 'Acme'})-[:SUPPLIES]->(p)")
    copy = "MATCH (x:Product) WHERE x.sku = $code RETURN x.price AS cost"
    define(
        registry,
        handled("refund", requires=["Receipt"], produces=["Receipt"]),
        handled("chicken", depends_on=["egg"]),
        handled("egg", depends_on=["chicken"]),
        handled("lock", requires=["Key"], produces=["Lock"]),
        handled("key", requires=["Lock"], produces=["Key"]),
        handled("old_habit", depends_on=["find_product"]),
        handled("nosy", roles=["support"], depends_on=["low_stock"]),
        handled("open_door", depends_on=["low_stock"]),
        handled("boss", roles=["manager"], depends_on=["low_stock"]),
        {
            "name": "price",
            "domain": "all",
            "cypher_query": "match (p:Product)\nwhere p.sku=$sku return p.price as price",
        },
        {"name": "price_again", "domain": "all", "cypher_query": copy},
        handled("mail", description="Send an email message to one customer about a late delivery."),
        handled("mailer", description="Sends an email message to a customer about a late delivery."),
        {"name": "hermit", "endpoint": "hermit", "capabilities": ["solitude"]},
        handled("lower", produces=["product"]),
    )
    registry.query("MATCH (t:Tool {name: 'boss'}) CREATE (t)-[:CAN_DO]->(:Capability {name: 'stock levels'})")
    gaps = registry.analyze().gaps
    assert sorted((gap.kind, gap.subject) for gap in gaps) == [
        ("dependency_cycle", "chicken"),
        ("dependency_cycle", "key"),
        ("deprecated_dependency", "old_habit"),
        ("duplicate_nodes", "Product"),
        ("duplicate_nodes", "stock levels"),
        ("duplicate_tools", "mail"),
        ("duplicate_tools", "price"),
        ("forbidden_dependency", "nosy"),
        ("forbidden_dependency", "open_door"),
        ("isolated_tool", "hermit"),
        ("unproduced_data", "Receipt"),
        ("unreached_class", "Supplier"),
        ("unreached_relationship", "SUPPLIES"),
    ]
    assert "Depend on 'search_products' instead" in next(gap.message for gap in gaps if gap.subject == "old_habit")


def test_data_under_a_catalog_label_counts_and_an_unlabelled_end_is_reached(registry):
    registry.query("CREATE (:Shed {name: 's'})-[:HOLDS]->(:Box {name: 'b'}), (:Tool {name: 'hammer', kg: 1})")
    define(registry, {"name": "boxes", "domain": "d", "cypher_query": "MATCH (:Shed)-[:HOLDS]->(b) RETURN b.name AS n"})
    assert [(gap.kind, gap.subject) for gap in registry.analyze().gaps] == [("unreached_class", "Tool")]


@pytest.mark.parametrize(
    ("first", "second", "alike"),
    [
        ("Category", "categories", True),
        ("order_line", "OrderLines", True),
        ("Café", "cafe", True),
        ("Address", "Addresses", True),
        ("Movie", "movies", True),
        ("Contact", "Contract", False),
        ("Model1", "Model2", False),
        ("C++", "C#", False),
    ],
)
def test_near_duplicate_names(first, second, alike):
    catalog = catalog_of(descriptions={("DataModel", first): "", ("DataModel", second): ""})
    assert bool(analyze(catalog).gaps) is alike


def test_a_long_cycle_is_one_gap():
    ring = [tool(f"t{n:04}", depends_on=[f"t{(n + 1) % 3000:04}"]) for n in range(3000)]
    (gap,) = analyze(catalog_of(*ring)).gaps
    assert (gap.kind, gap.subject) == ("dependency_cycle", "t0000")
    assert "2992 more" in gap.message


def test_planted_clusters_are_recovered_and_setting_hubs_aside_helps():
    scores = {80: [], 100: []}
    for seed in range(5):
        catalog, truth = planted_catalog(10, 10, 8, stray=0.3, seed=seed)
        assert {f"utility_{number}" for number in range(8)} == set(grouping_of(catalog).hubs[:8])
        for percentile, found in scores.items():
            found.append(agreement(truth, grouping_of(catalog, percentile).cluster_of))
    assert sum(scores[80]) / 5 >= 0.9
    assert sum(scores[80]) > sum(scores[100])


def test_shared_nodes_cluster_and_name_the_tools_despite_one_that_all_need():
    tools = [
        tool(f"{topic}_{number}", capabilities=[topic], requires=["Token"], domain=["company"])
        for topic, size in (("billing", 9), ("hiring", 6), ("travel", 4))
        for number in range(size)
    ]
    found = analyze(catalog_of(*tools, tool("login", produces=["Token"]), tool("alone")))
    assert [(name, len(members)) for name, members in found.clusters] == [
        ("billing", 10),
        ("hiring", 6),
        ("travel", 4),
        (UNGROUPED, 1),
    ]
    assert found.hubs == [("login", 20, "billing")]


def test_a_hub_keeps_the_tools_that_have_nothing_else():
    stars = [tool(f"{hub}_{number}", depends_on=[hub]) for hub in "ab" for number in range(6)]
    clusters = cluster_of(catalog_of(*stars, tool("a"), tool("b", depends_on=["a"])))
    assert all(cluster == name[0] for name, cluster in clusters.items())


def test_a_graph_with_ties_is_clustered():
    """NetworkX 3.6 never returns from this one if its weights are equal."""
    edges = ["01", "02", "04", "06", "16", "23", "25", "26", "36", "56"]
    found = communities((start, end, 1.0) for start, end in edges)
    assert found["0"] == found["4"] != found["2"] == found["3"]


def test_the_answer_is_the_same_each_time():
    assert analyze(planted_catalog(6, 12, 5)[0]) == analyze(planted_catalog(6, 12, 5)[0])


def test_a_callers_report_names_no_hidden_tool():
    tools = [tool(f"t{number}", depends_on=["secret"], domain=["d"]) for number in range(12)]
    catalog = catalog_of(*tools, tool("secret", roles=["admin"]))
    assert "secret" in json.dumps(analyze(catalog).as_dict())
    assert "secret" not in json.dumps(analyze(visible_to(catalog, ["guest"])).as_dict())


def test_surprises_are_ranked_with_their_reasons():
    tools = [tool(f"{topic}{n}", capabilities=[topic], domain=[topic]) for topic in "ab" for n in range(7)]
    guess = Derived("similar_to", "b0", "AMBIGUOUS", "")
    tools[0] = tool("a0", capabilities=["a"], domain=["a"], similar_to=["b0"], derived=[guess])
    tools[7] = tool("b0", capabilities=["b"], domain=["b"], similar_to=["a0"])
    tools.append(tool("fringe", depends_on=["b0"]))
    first, second = analyze(catalog_of(*tools)).surprises
    assert (first.source, first.type, first.target) == ("a0", "SIMILAR_TO", "b0")
    assert first.reasons == ["it rests on a guess", "it crosses from the cluster 'a' to 'b'"]
    assert second.reasons == ["it joins the fringe tool 'fringe' to the hub 'b0'"]
    assert analyze(catalog_of(*tools[:4], *tools[7:11])).surprises == []


def test_an_empty_catalog_and_a_bad_percentile():
    assert analyze(catalog_of()).as_dict() == {"clusters": [], "hubs": [], "gaps": [], "surprises": []}
    with pytest.raises(ToolCallError, match="from 0 to 100"):
        analyze(catalog_of(), hub_percentile=101)


def test_the_command(embedded_graph):
    report = cli("analyze", "--graph", embedded_graph, "--load", SHOP).stdout
    assert "Gaps: none" in report
    assert "check_stock, low_stock, restock" in report
    found = json.loads(cli("analyze", "--graph", embedded_graph, "--json", "--hub-percentile", "100").stdout)
    assert list(found) == ["clusters", "hubs", "gaps", "surprises"]
    assert found["hubs"] == []
