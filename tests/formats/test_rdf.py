import json
import random
import socket
import subprocess
import sys

import pytest
from rdflib import Graph

from ontology_tools.catalog.definition import tool_from_config
from ontology_tools.errors import DefinitionError
from ontology_tools.formats import rdf_file, read_file
from ontology_tools.formats.document import Declaration, Document, FileFault
from ontology_tools.formats.rdf_graph import local_name, parse_rdf
from tests.support.tools import SHOP

PREFIXES = """@prefix : <http://example.org/art#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix tool: <http://neo4j.com/vocs/Tool/> .
@prefix ot: <urn:ontology-tools:vocabulary#> .
"""
ART = f"""{PREFIXES}
:Person a owl:Class ; rdfs:subClassOf owl:Thing .
:Artist a rdfs:Class ; rdfs:subClassOf :Person, [ a owl:Restriction ] ; rdfs:comment "Kunst."@de, "Makes art."@en .
:Painter a owl:Class ; owl:equivalentClass [ owl:intersectionOf ( :Artist [ a owl:Restriction ] ) ] .
tool:ToolDefinition a owl:Class .
:works a tool:ToolDefinition ;
  tool:name "works" ;
  rdfs:label "Works" ;
  tool:description "An artist's works." ;
  tool:query "MATCH (a:Artist {{name: $input}}) RETURN a.name AS name" ;
  tool:forClass :Artist .
"""
CLASSES = {
    ("Class", "Artist"): Declaration(("Person",), "Makes art."),
    ("Class", "Painter"): Declaration(("Artist",)),
    ("Class", "Person"): Declaration(),
}
SUFFIXES = (".ttl", ".rdf", ".jsonld")
TOOL = ':t a tool:ToolDefinition ; tool:name "t" ; tool:query "RETURN 1 AS one"'


def art_as(suffix):
    return Graph().parse(data=ART).serialize(format={".ttl": "turtle", ".rdf": "xml", ".jsonld": "json-ld"}[suffix])


def xml(doctype, comment="", about="http://example.org/A"):
    return f"""<?xml version="1.0"?>{doctype}
    <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:s="http://www.w3.org/2000/01/rdf-schema#">
    <s:Class rdf:about="{about}"><s:comment>{comment}</s:comment></s:Class></rdf:RDF>"""


@pytest.fixture
def listener():
    """The address of a socket of our own, at which no connection may arrive."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"http://127.0.0.1:{server.getsockname()[1]}/x"
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_each_syntax_gives_the_classes_and_the_tools(suffix):
    document = rdf_file.read(art_as(suffix), suffix=suffix)
    ((_, tool),) = document.tools
    assert (tool.name, tool.description, tool.for_class) == ("works", "An artist's works.", ("Artist",))
    assert (document.declared, document.faults, document.notes) == (CLASSES, [], [])


@pytest.mark.parametrize("saved_as", [".ttl", ".rdf"])
def test_an_owl_file_may_hold_either_syntax(saved_as):
    assert rdf_file.read("\n" + art_as(saved_as), suffix=".owl").declared == CLASSES


def test_load_writes_classes_and_tools_once(registry, tmp_path):
    (tmp_path / "art.ttl").write_text(ART)
    assert registry.load(tmp_path / "art.ttl").added == ["works"]
    registry.query("CREATE (:Artist {name: 'Monet'})")
    assert registry.run("works", {"input": "Monet"}).rows == [{"name": "Monet"}]
    edges = registry.query("MATCH (a:Class)-[:IS_A]->(b:Class) RETURN a.name AS a, b.name AS b ORDER BY a").rows
    assert edges == [{"a": "Artist", "b": "Person"}, {"a": "Painter", "b": "Artist"}]
    assert registry.load(tmp_path / "art.ttl").unchanged == ["works"]
    registry.export(tmp_path / "tools.ttl")
    exported = read_file(tmp_path / "tools.ttl")
    assert exported.tools[0][1] == registry.tool("works")
    assert exported.declared["Class", "Artist"] == CLASSES["Class", "Artist"]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_writing_keeps_every_key_and_the_role_hierarchy(suffix):
    tools = {tool.name: tool for path in SHOP.glob("*.cypher") for _, tool in read_file(path).tools}
    roles = read_file(SHOP / "roles.yaml").declared
    text = rdf_file.write(Document([(0, tool) for tool in tools.values()], roles), suffix=suffix)
    back = rdf_file.read(text, suffix=suffix)
    assert any(tool.roles for tool in tools.values())
    assert {tool.name: tool for _, tool in back.tools} == tools
    assert back.declared == roles != {}


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_odd_values_survive_writing(suffix):
    config = {
        "name": "odd",
        "description": 'Quotes """, <tags> & \\ and\r\nlines "',
        "endpoint": "e",
        "writes": False,
        "version": "2.10",
        "timeout": 0.123456789012,
        "cost_per_call": 1e-9,
        "for_class": ["Œuvre d'art/#1", "A"],
        "depends_on": ["z", "a"],
        "examples": ['["a", "b"]'],
        "parameters": {"tenant": {"type": "string", "bind": "org"}},
    }
    document = Document([(0, tool_from_config(config))], {("Class", "Œuvre d'art/#1"): Declaration(("A b",), "Art.")})
    back = rdf_file.read(rdf_file.write(document, suffix=suffix), suffix=suffix)
    assert (back.tools[0][1], back.declared) == (document.tools[0][1], document.declared)


def test_what_xml_cannot_spell_is_refused():
    tool = tool_from_config({"name": "bell", "description": "a\x07b", "endpoint": "e"})
    with pytest.raises(DefinitionError, match=r"cannot hold .* Use \.yaml"):
        rdf_file.write(Document([(0, tool)]), suffix=".rdf")


def test_the_same_tools_give_the_same_text_in_every_process():
    script = f"""
from pathlib import Path
from ontology_tools.formats import read_file, text_for
for suffix in {SUFFIXES}:
    print(text_for(Path("x" + suffix), read_file(Path({str(SHOP / "orders.cypher")!r}))))"""
    first, second = (
        subprocess.check_output([sys.executable, "-c", script], env={"PYTHONHASHSEED": seed}) for seed in "12"
    )
    assert first == second


@pytest.mark.parametrize(
    ("statements", "problem"),
    [
        (f'{TOOL} ; tool:roles "admin" .', "Write <urn:ontology-tools:vocabulary#roles>"),
        (f'{TOOL} ; :roles "admin" .', "would be ignored"),
        (f'{TOOL} ; ot:rolls "admin" .', "Did you mean 'roles'"),
        (f"{TOOL} ; ot:roles () .", "`roles` is empty"),
        (f'{TOOL}, "RETURN 2" .', "2 values for `query`"),
        (f"{TOOL} ; tool:forClass [] .", "blank node"),
        (':t a tool:ToolDefinition ; tool:query "RETURN 1" .', "art#t>: It needs a <http://neo4j.com/vocs/Tool/name>"),
        (':t a tool:Tooldefinition ; tool:query "RETURN 1" .', "has a query but is no tool"),
        (':t a tool:ToolDefinition ; tool:name "t" ; tool:query "CREATE ()" .', "writes: true"),
    ],
)
def test_a_faulty_tool_is_named(statements, problem):
    document = rdf_file.read(PREFIXES + statements, suffix=".ttl")
    assert not document.tools
    assert problem in document.faults[0].problem


def test_a_json_ld_key_that_the_context_forgot_does_not_open_the_tool():
    content = {"@context": {"t": rdf_file.TOOL}, "@type": "t:ToolDefinition", "t:name": "t", "t:query": "RETURN 1"}
    document = rdf_file.read(json.dumps(content | {"roles": "admin"}), suffix=".jsonld")
    assert "would be ignored" in document.faults[0].problem


def test_faults_have_their_lines():
    assert rdf_file.read(ART.replace("MATCH", "CREATE"), suffix=".ttl").faults[0].line == 12
    with pytest.raises(FileFault, match=r'line 7: Not valid Turtle: Prefix "x:" not bound'):
        parse_rdf(ART.replace(":Person a", "x:Person a"), ".ttl")


def test_imports_are_named_and_not_fetched(listener):
    (note,) = rdf_file.read(f"{ART} <> owl:imports <{listener}> .", suffix=".ttl").notes
    assert f"<{listener}>, which is never fetched" in note


@pytest.mark.parametrize(
    "context", ['"URL"', '[{}, ["URL"]]', '{"@import": "URL"}', '{"a": {"@id": "urn:a", "@context": "URL"}}']
)
def test_remote_contexts_are_not_fetched(context, listener):
    with pytest.raises(FileFault, match="never fetched"):
        parse_rdf(f'{{"@context": {context}, "a": {{"b": 1}}}}'.replace("URL", listener), ".jsonld")


@pytest.mark.parametrize("doctype", ['[<!ENTITY e SYSTEM "URL">]', '[<!ENTITY % p SYSTEM "URL"> %p;]', 'SYSTEM "URL"'])
def test_external_entities_are_not_fetched(doctype, listener):
    with pytest.raises(FileFault, match="never"):
        parse_rdf(xml(f"<!DOCTYPE r {doctype.replace('URL', listener)}>", "&e;"), ".rdf")


def test_entities_may_abbreviate_but_not_blow_up():
    short = '<!DOCTYPE r [<!ENTITY site "http://example.org/"><!ENTITY art "&site;art#">]>'
    document = rdf_file.read(xml(short, "a\n&amp; b", "&art;A"), suffix=".rdf")
    assert document.declared == {("Class", "A"): Declaration((), "a\n& b")}
    nested = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(9))
    with pytest.raises(FileFault, match="over 10,000 characters"):
        parse_rdf(xml(f'<!DOCTYPE r [<!ENTITY e0 "ha">{nested}]>', "&e9;"), ".rdf")
    with pytest.raises(FileFault, match="10 times as long"):
        parse_rdf(xml(f'<!DOCTYPE r [<!ENTITY e "{"a" * 9000}">]>', "&e;" * 1000), ".rdf")


def test_a_marked_up_comment_gives_its_text():
    text = xml("", "An <b>old <i>kind</i></b>.").replace("<s:comment>", '<s:comment rdf:parseType="Literal">')
    assert rdf_file.read(text, suffix=".rdf").declared["Class", "A"].description == "An old kind."


def test_owl_xml_is_told_from_rdf_xml():
    with pytest.raises(FileFault, match="Save the ontology as RDF/XML or Turtle"):
        parse_rdf('<Ontology xmlns="http://www.w3.org/2002/07/owl#"><Declaration/></Ontology>', ".owl")


def test_classes_of_one_name_become_one_that_is_not_its_own_parent():
    text = f"{PREFIXES} :Person rdfs:subClassOf <urn:x:Person> . <urn:x:Person> a owl:Class ."
    document = rdf_file.read(text, suffix=".ttl")
    assert document.declared == {("Class", "Person"): Declaration()}
    assert "became one: Person" in document.notes[0]


@pytest.mark.parametrize("iri", ["http://x.org/a#B c", "http://x.org/B%20c", "urn:x:B c", "http://x.org/B c/"])
def test_local_name(iri):
    assert local_name(iri) == "B c"


def test_without_rdflib_the_extra_is_named(tmp_path):
    script = "import sys; sys.modules['rdflib'] = None; import ontology_tools.formats.rdf_file"
    assert (
        "pip install '.[rdf]'" in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    )


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_any_damaged_text_gives_a_document_or_a_fault(suffix):
    chance, text, outcomes = random.Random(7), ART if suffix == ".ttl" else art_as(suffix), set()
    for _ in range(300):
        at = chance.randrange(len(text))
        damage = chance.choice(["", *"<>[]{}()\"'\\&;.:@#\0\n", "null", "[" * 2000])
        try:
            outcomes.add(type(rdf_file.read(text[:at] + damage + text[at + chance.choice([0, 1, 9]) :], suffix=suffix)))
        except FileFault:
            outcomes.add(FileFault)
    assert outcomes == {Document, FileFault}
