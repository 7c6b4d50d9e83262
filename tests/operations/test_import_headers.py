"""Files that were written for `neo4j-admin import` or for Neptune."""

import pytest

from ontology_tools.errors import DefinitionError
from tests.support.exports import write_files

ADMIN = {
    "people.csv": "personId:ID(P),name,born:int,tags:string[],note:IGNORE,:LABEL\n"
    "1,007,1964,a;b,x,Person;Actor\n2,8,,,x,Person\n",
    "films.csv": ":ID(F),title,out:date,:LABEL\n1,Matrix,1999-03-31,Film\n",
    "roles.csv": ":START_ID(P),role,:END_ID(F),:TYPE\n1,Neo,1,ACTED_IN\n2,,1,DIRECTED\n",
    "import.yaml": "nodes: [{file: people.csv}, {file: films.csv}]\nrelationships: [{file: roles.csv}]\n",
}
NEPTUNE = {
    "v.csv": "~id,~label,code:String,runways:Int\n1,airport,200,2\n2,airport,LHR,3\n3,country,UK,\n",
    "e.csv": "~id,~from,~to,~label,dist:Double\ne1,1,2,route,809\ne2,3,2,contains,\n",
    "import.yaml": "nodes: [{file: v.csv}]\nrelationships: [{file: e.csv}]\n",
}


def values(registry, query):
    return [tuple(row.values()) for row in registry.query(query).rows]


def test_neo4j_admin_files(registry, tmp_path):
    manifest = write_files(tmp_path, ADMIN) / "import.yaml"
    registry.import_manifest(manifest)
    ((actor,),) = values(registry, "MATCH (p:Actor) RETURN p")
    assert sorted(actor["labels"]) == ["Actor", "Person"]
    assert actor["properties"] == {"personId": "1", "name": "007", "born": 1964, "tags": ["a", "b"]}
    edges = "MATCH (p)-[r]->(f:Film) RETURN p.name, type(r), r.role, f.out.year ORDER BY p.name"
    assert values(registry, edges) == [("007", "ACTED_IN", "Neo", 1999), ("8", "DIRECTED", None, 1999)]

    write_files(tmp_path, {"people.csv": ADMIN["people.csv"].replace("Person;Actor", "Person;Retired")})
    assert registry.import_manifest(manifest, sync=True).updated == 1
    assert values(registry, "MATCH (p:Retired) RETURN p.name, p:Actor") == [("007", False)]


def test_neptune_files(registry, tmp_path):
    registry.import_manifest(write_files(tmp_path, NEPTUNE) / "import.yaml")
    edges = "MATCH (a)-[r]->(b:airport) RETURN a.code, type(r), r.dist, b.runways ORDER BY a.code"
    assert values(registry, edges) == [("200", "route", 809.0, 3), ("UK", "contains", None, 3)]


def test_types_that_only_a_header_gives(open_registry, neo4j_graph, tmp_path):
    header = "id:ID,at:point{crs:WGS-84},lasts:duration,opens:localtime,since:datetime{timezone:Europe/Oslo}\n"
    (tmp_path / "n.csv").write_text(header + '1,"{latitude:55.6, longitude:12.9}",P1DT2H,09:30,2024-07-01T12:00\n')
    registry = open_registry(neo4j_graph)
    registry.import_csv(tmp_path / "n.csv", label="Place")
    query = "MATCH (p:Place) RETURN p.at.latitude, p.lasts.hours, p.opens.minute, toString(p.since)"
    assert values(registry, query) == [(55.6, 2, 30, "2024-07-01T12:00:00+02:00[Europe/Oslo]")]
    assert registry.import_csv(tmp_path / "n.csv", label="Place").unchanged == 1


def test_a_literal_name_that_the_nodes_hold_is_kept(registry, tmp_path):
    registry.query("CREATE (:Port {id: 1, `berths:int`: 5})")
    (tmp_path / "n.csv").write_text("id,berths:int,Customer:Type\n1,6,big\n")
    registry.import_csv(tmp_path / "n.csv", label="Port", key="id")
    ((port,),) = values(registry, "MATCH (p:Port) RETURN p")
    assert port["properties"] == {"id": 1, "berths:int": 6, "Customer:Type": "big"}


def test_a_cell_must_fit_its_header(open_registry, tmp_path):
    (tmp_path / "n.csv").write_text("id:ID,berths:int\n1,6\n2,many\n")
    with pytest.raises(DefinitionError, match=r'n.csv:3: "many" .* is not an integer'):
        open_registry().import_csv(tmp_path / "n.csv", label="Port")
