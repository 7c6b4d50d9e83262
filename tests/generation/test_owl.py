import pytest

from ontology_tools.errors import DefinitionError
from tests.generation.test_generation import column, generate_and_load
from tests.support.tools import ART

PREFIXES = """
@prefix : <http://example.org/zoo#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
ZOO = """
:Animal a owl:Class ; rdfs:comment "A beast in our care."@en, "Ein Tier."@de .
:Bird rdfs:subClassOf :Animal, [ owl:onProperty :nestsIn ; owl:someValuesFrom :Pen ] .
:Pen a owl:Class .
:ringNumber a owl:DatatypeProperty, owl:InverseFunctionalProperty ; rdfs:domain :Animal ; rdfs:range xsd:string .
:hatched rdfs:domain :Bird ; rdfs:range xsd:date ; rdfs:comment "The day that it left the egg." .
:diet rdfs:domain :Animal ; rdfs:range [ owl:oneOf ( "seeds" "fish" ) ] .
:name rdfs:domain :Pen ; rdfs:range xsd:string .
:livesIn a owl:ObjectProperty ; rdfs:domain :Animal ; rdfs:range :Pen .
:houses a owl:ObjectProperty ; owl:inverseOf :livesIn ; rdfs:domain :Pen ; rdfs:range :Animal .
"""


@pytest.fixture
def zoo(tmp_path):
    (path := tmp_path / "zoo.ttl").write_text(PREFIXES + ZOO)
    return path


def test_the_art_ontology(registry, out):
    registry.load(ART)
    assert generate_and_load(registry, out, ontology=ART / "art.ttl").notes == []
    assert registry.analyze().gaps == []
    assert "artists_that_created_artwork" in [match.name for match in registry.search("who created Guernica?", k=3)]
    assert column(registry, "artists_that_created_artwork", "name", title="Guernica") == ["Pablo Picasso"]
    assert column(registry, "search_topics", "name", text="ro") == ["Baroque", "Romanticism"]
    assert column(registry, "count_topics", "total") == [11 + 17]


def test_classes_inherit_and_the_datas_spelling_is_used(registry, zoo, out):
    registry.query("""
        CREATE (b:Bird {ring_number: 'R1', hatched: date('2020-05-01'), diet: 'fish', vet_notes: 'private'}),
          (p:Pen {name: 'Pond'}), (b)-[:LIVES_IN]->(p), (b)-[:NESTS_IN]->(p)
    """)
    report = generate_and_load(registry, out, ontology=zoo)
    assert not any("house" in name for name in report.tools)
    bird = {"ring_number": "R1", "diet": "fish", "hatched": "2020-05-01"}
    assert registry.run("get_bird", {"ring_number": "R1"}).rows == [bird]
    assert column(registry, "animals_that_live_in_pen", "ring_number", name="Pond") == ["R1"]
    assert column(registry, "pens_that_bird_nests_in", "name", ring_number="R1") == ["Pond"]
    assert "A beast in our care." in registry.tool("search_animals").description
    assert registry.tool("search_birds").produces == ("Bird", "Animal")
    assert registry.catalog.class_parents == {"Bird": ("Animal",)}


def test_an_ontology_with_no_data_yet(embedded, zoo, out):
    report = embedded.generate(out, ontology=zoo)
    assert "The data has none of these yet" in report.notes[0]
    embedded.load(out)
    assert {finding.severity for finding in embedded.check()} == {"warning"}
    diet, since, *_ = embedded.tool("filter_birds").parameters
    assert (diet.enum, since.name, since.type) == (("seeds", "fish"), "hatched_from", "date")
    assert "left the egg" in since.description
    embedded.query("CREATE (:Bird {ringNumber: 'R1'})-[:livesIn]->(:Pen {name: 'Pond'})")
    assert column(embedded, "pens_that_animal_lives_in", "name", ring_number="R1") == ["Pond"]


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("zoo.ttl", PREFIXES + ":A a ", r"zoo.ttl:\d+: Not valid Turtle"),
        ("zoo.ttl", PREFIXES, "declares no owl:Class"),
        ("zoo.csv", "a,b", "Use one of: .ttl"),
        ("missing.ttl", None, "Cannot read"),
    ],
)
def test_a_file_that_is_no_ontology(embedded, tmp_path, out, name, text, problem):
    if text:
        (tmp_path / name).write_text(text)
    with pytest.raises(DefinitionError, match=problem):
        embedded.generate(out, ontology=tmp_path / name)


GARDEN = """
@prefix obo: <http://purl.obolibrary.org/obo/> .
:G_01 a owl:Class ; rdfs:label "orchard"@en, "Obstgarten"@de ; obo:IAO_0000115 "Land with fruit trees." ;
    rdfs:comment "Ask Ann about this term." .
:G_02 a owl:Class ; rdfs:label "bee hive" .
:G_03 a owl:Class ; rdfs:label "skep" ; rdfs:subClassOf :G_02 ; owl:deprecated true .
:G_04 a owl:Class ; rdfs:label "plot" .
:G_05 a owl:Class ; rdfs:label "plot" .
:G_10 a owl:ObjectProperty ; rdfs:label "pollinates" ; rdfs:domain :G_02 ; rdfs:range :G_01 .
:G_11 a owl:ObjectProperty ; rdfs:label "robs" ; rdfs:domain :G_02 ; rdfs:range :G_02 ; owl:deprecated true .
:G_20 a owl:DatatypeProperty ; rdfs:label "name" ; rdfs:domain :G_01, :G_02 ; rdfs:range xsd:string .
"""


@pytest.fixture
def garden(tmp_path):
    (path := tmp_path / "garden.ttl").write_text(PREFIXES + GARDEN)
    return path


def test_numbered_terms_are_named_by_their_labels(embedded, garden, out):
    embedded.query("CREATE (:BeeHive {name: 'Hum'})-[:POLLINATES]->(:Orchard {name: 'Pear'}), (:Skep {name: 'Old'})")
    report = embedded.generate(out, ontology=garden)
    embedded.load(out)
    assert column(embedded, "orchards_that_bee_hive_pollinates", "name", name="Hum") == ["Pear"]
    assert embedded.tool("search_orchards").description.count("Land with fruit trees.") == 1
    assert {"count_plot_g_04", "count_plot_g_05"} <= set(report.tools)
    assert not any("skep" in name or "rob" in name for name in report.tools)
    assert column(embedded, "count_bee_hives", "total") == [2]


def test_data_may_use_the_numbers(embedded, garden, out):
    embedded.query("CREATE (:G_02 {G_20: 'Hum'})-[:G_10]->(:G_01 {G_20: 'Pear'})")
    embedded.generate(out, ontology=garden)
    embedded.load(out)
    assert column(embedded, "search_orchards", "G_20", text="pear") == ["Pear"]
    (best,) = embedded.search("the orchards that this hive pollinates", k=1)
    assert "[:G_10]" in embedded.tool(best.name).cypher_query


def test_a_loaded_class_keeps_its_number_and_is_described_by_its_label(embedded, garden):
    assert "Left out as deprecated: G_03." in embedded.load(garden).notes[0]
    described = {name: text for (_, name), text in embedded.catalog.descriptions.items()}
    assert described == {"G_01": "orchard: Land with fruit trees.", "G_02": "bee hive", "G_04": "plot", "G_05": "plot"}
