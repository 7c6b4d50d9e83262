import json
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from ontology_tools.backends.values import Edge, Node, Point, Temporal
from ontology_tools.data import upserts
from ontology_tools.errors import BackendError, DefinitionError, OntologyToolsError, QueryError
from ontology_tools.formats.graph_file import read_graph
from tests.operations.graphs import backend_of, content, put
from tests.support.tools import cli, define

VALUES = {
    "nan": float("nan"),
    "infinite": [float("inf"), float("-inf"), -0.0, 5e-324],
    "largest": 2**63 - 1,
    "smallest": -(2**63),
    "text": 'a\n"b"\\\0\u2028😀',
    "blank": "",
    "looks_like_a_date": "2020-01-01",
    "flags": [True, False],
    "tags": ["a", ""],
    "a `name`.é": 1,
    "day": Temporal("date", "0001-01-01"),
    "days": [Temporal("date", "2020-02-29")],
    "clock": Temporal("localtime", "01:02:03.123456789"),
    "clock_east": Temporal("time", "01:02:03.000000001+05:30"),
    "local": Temporal("localdatetime", "2020-01-01T01:02:03.123456789"),
    "west": Temporal("datetime", "2020-01-01T01:02:03-03:30"),
    "zoned": Temporal("datetime", "2020-07-01T01:02:03.123456789+02:00", "Europe/Berlin"),
    "span": Temporal("duration", "P1Y2M-3DT4H5M6.000000007S"),
}
NODES = [
    Node("all", ("A", "B c", "é"), VALUES),
    Node("integer", ("A",), {"one": 1, "tags": []}),
    Node("float", ("A",), {"one": 1.0}),
    Node("true", ("A",), {"one": True}),
    Node("quoted", ("a`b",), {}),
    Node("bare", (), {}),
    Node("twin", (), {}),
]
EDGES = [
    Edge("", "R", "all", "all", VALUES),
    Edge("", "R", "integer", "float", {}),
    Edge("", "R", "integer", "float", {}),
    Edge("", "is `of`", "bare", "true", {"tags": 1}),
]
HEADER = '{"format": "ontology-tools-graph", "version": 1}'
TOOL = {"name": "count_a", "cypher_query": "MATCH (a:A) RETURN count(*) AS n", "roles": ["staff"]}


def graph_file(folder, *records):
    nodes = sum("node" in each for each in records)
    lines = [HEADER, *map(json.dumps, records), json.dumps({"nodes": nodes, "edges": len(records) - nodes})]
    (folder / "graph.jsonl").write_text("\n".join(lines) + "\n")
    return folder / "graph.jsonl"


def node(number=0, **properties):
    return {"node": number, "labels": ["A"], "properties": properties}


def test_a_graph_goes_to_neo4j_and_back_whole(neo4j_graph, open_registry, tmp_path, monkeypatch):
    monkeypatch.setattr(upserts, "_BATCH", 3)
    first, neo4j, last = open_registry(), open_registry(neo4j_graph), open_registry()
    put(first, NODES, EDGES)
    define(first, TOOL)
    for step, (source, target) in enumerate([(first, neo4j), (neo4j, last)]):
        source.export(tmp_path / f"{step}.jsonl", data=True)
        assert target.load(tmp_path / f"{step}.jsonl").added == ["count_a"]
        assert content(target) == content(first)
        assert target.run("count_a", {}).rows == [{"n": 4}]
        assert target.for_caller().tools() == []
        assert define(target, TOOL).unchanged == ["count_a"]
    assert repr((NODES[0].labels, sorted(VALUES.items()))) in content(last)


@pytest.mark.parametrize(
    "value",
    [
        b"\0\xff",
        Point(4979, (1.0, 2.5, 3.0)),
        [Point(7203, (1.0, 2.0))],
        [],
        Temporal("datetime", "2020-10-25T02:30:00+01:00", "Europe/Berlin"),  # the hour that comes twice
        Temporal("duration", "PT2562047788H0.000000001S"),
    ],
    ids=repr,
)
def test_a_hard_value_is_kept_by_neo4j_and_kept_or_named_by_the_embedded_engine(
    value, neo4j_graph, open_registry, tmp_path
):
    neo4j, embedded, path = open_registry(neo4j_graph), open_registry(), tmp_path / "graph.jsonl"
    put(neo4j, [Node("a", ("A",), {"hard": value})])
    neo4j.export(path, data=True)
    neo4j.query("MATCH (n) DELETE n")
    neo4j.load(path)
    assert list(content(neo4j)) == [repr((("A",), [("hard", value)]))]
    try:
        embedded.load(path)
        assert content(embedded) == content(neo4j)
    except QueryError as refusal:
        assert "'hard'" in str(refusal)
        assert not content(embedded)


def test_only_an_empty_graph_takes_a_load(registry, tmp_path):
    registry.migrate()
    path = graph_file(tmp_path, node())
    registry.load(path)
    with pytest.raises(DefinitionError, match=r"is not empty \(nodes: 1\)"):
        registry.load(path)
    assert content(registry).total() == 1


def test_two_loads_at_once_do_not_double_the_graph(graph, open_registry, tmp_path):
    path, both_checked = graph_file(tmp_path, node()), threading.Barrier(2, timeout=60)

    def wait(task, done, total):
        if task.startswith("Checking") and done == total:
            both_checked.wait()

    registries = [open_registry(graph, progress=wait) for _ in range(2)]
    with ThreadPoolExecutor() as pool:
        failures = [job.exception() for job in [pool.submit(each.load, path) for each in registries]]
    assert sorted(isinstance(each, OntologyToolsError) for each in failures) == [False, True]
    assert registries[0].query("MATCH (a:A) RETURN count(*) AS n").rows == [{"n": 1}]


def test_a_failure_midway_leaves_no_data(graph, open_registry, tmp_path, monkeypatch):
    def interrupt(task, done, total):
        if task.startswith("Loading") and done:
            raise KeyboardInterrupt

    monkeypatch.setattr(upserts, "_BATCH", 2)
    registry = open_registry(graph, progress=interrupt)
    with pytest.raises(KeyboardInterrupt):
        registry.load(graph_file(tmp_path, *map(node, range(5))))
    assert registry.query("MATCH (a:A) RETURN count(*) AS n").rows == [{"n": 0}]


def test_a_dry_run_writes_nothing_but_meets_the_refusals(open_registry, tmp_path):
    registry = open_registry(tmp_path / "new")
    assert "1 nodes" in registry.load(graph_file(tmp_path, node()), dry_run=True).notes[0]
    with pytest.raises(QueryError, match="'tags'"):
        registry.load(graph_file(tmp_path, node(tags=[])), dry_run=True)
    assert not (tmp_path / "new").exists()


def test_indexes_and_constraints_are_listed_and_only_ours_are_made(neo4j_graph, open_registry, tmp_path):
    registry = open_registry(neo4j_graph)
    define(registry, TOOL)
    registry.query("CREATE CONSTRAINT one_name FOR (a:A) REQUIRE a.name IS UNIQUE")
    registry.query("CREATE INDEX by_age FOR (a:A) ON (a.age)")
    registry.export(tmp_path / "graph.jsonl", data=True)
    registry.query("MATCH (n) DETACH DELETE n")
    for name in ("CONSTRAINT one_name", "INDEX by_age", "CONSTRAINT ontology_tools_script"):
        registry.query(f"DROP {name}")
    heading, constraint, index = registry.load(tmp_path / "graph.jsonl").notes[1].splitlines()
    assert ("not carried" in heading, "one_name" in constraint, "by_age" in index) == (True, True, True)
    made = {row["name"] for row in registry.query("SHOW CONSTRAINTS YIELD name").rows}
    assert made == {"ontology_tools_migration", "ontology_tools_script"}


def test_a_write_during_an_export_fails_it_and_spares_the_last_backup(graph, open_registry, tmp_path):
    writer, path = open_registry(graph), tmp_path / "backups" / "graph.jsonl"
    writer.query("CREATE (:A {n: 0})")
    writer.export(path, data=True)
    backup = path.read_bytes()
    reader = open_registry(graph, progress=lambda *_: backend_of(writer).write("MATCH (a:A) SET a.n = a.n + 1"))
    with pytest.raises(DefinitionError, match="--force"):
        reader.export(path, data=True)
    with pytest.raises(BackendError, match="written to during the export"):
        reader.export(path, data=True, force=True)
    assert [each.read_bytes() for each in path.parent.iterdir()] == [backup]


def test_wrong_uses_are_refused_with_the_way_that_works(open_registry, tmp_path):
    path, apart = graph_file(tmp_path, node()), open_registry(catalog=":memory:")
    for refused in (lambda: apart.load(path), lambda: apart.export(tmp_path / "out.jsonl", data=True)):
        with pytest.raises(BackendError, match="Leave out --catalog"):
            refused()
    with pytest.raises(DefinitionError, match="Load it by itself"):
        open_registry().load(path, tmp_path / "tools.yaml")
    with pytest.raises(DefinitionError, match=r"one \.jsonl file"):
        open_registry().export(tmp_path / "graph.json", data=True)


def test_a_newer_catalog_is_refused_before_it_is_written(open_registry, tmp_path):
    record = {"node": 0, "labels": ["OntologyToolsMigration"], "properties": {"ot_number": 99}}
    with pytest.raises(BackendError, match="Upgrade"):
        open_registry(tmp_path / "new").load(graph_file(tmp_path, record))
    assert not (tmp_path / "new").exists()


def test_the_commands_restore_a_backup_that_is_over_the_file_limit(tmp_path):
    path = graph_file(tmp_path, node(text="x" * 2**21))
    loaded = cli("load", path, "--graph", tmp_path / "graph", "--max-file-size", 1)
    assert (loaded.returncode, "1 nodes and 0 relationships" in loaded.stderr) == (0, True)
    assert cli("export", "--data", tmp_path / "again.jsonl", "--graph", tmp_path / "graph").returncode == 0
    assert list(read_graph(tmp_path / "again.jsonl")) == list(read_graph(path))


@pytest.mark.parametrize(
    ("records", "problem"),
    [
        ([node(), node()], ":3: Node 0 is given twice"),
        ([node(), {"edge": "R", "from": 0, "to": 1, "properties": {}}], "Node 1 is not given"),
        ([node() | {"label": "B"}], "is not a node"),
        ([node() | {"labels": [""]}], "cannot name a label"),
        ([node(v=2**63)], "'v' .* 64 bits"),
        ([node(v=[1, 2.5])], "'v' .* one type"),
        ([node(v=None)], "'v' cannot hold null"),
        ([node(v=[[1]])], "'v' cannot hold"),
        ([node(v={"a": 1})], "'v' cannot hold"),
        ([node(v={"date": "2021-02-29"})], "'v' .* out of range"),
        ([node(v={"datetime": "2021-02-01T00:00:00"})], "full ISO 8601"),
        ([node(v={"point": [1], "srid": 7203})], "'v' cannot hold"),
        ([node(v="\ud800")], "surrogate"),
    ],
)
def test_a_faulty_line_is_named(records, problem, tmp_path):
    with pytest.raises(DefinitionError, match=problem):
        list(read_graph(graph_file(tmp_path, *records)))


@pytest.mark.parametrize(
    ("edit", "problem"),
    [
        (lambda lines: lines[1:], "not the first line of a graph"),
        (lambda lines: [lines[0].replace("1", "2"), *lines[1:]], "version 2, .* Upgrade"),
        (lambda lines: lines[:1] + lines[2:], "Lines were lost"),
        (lambda lines: lines * 2, "more after the closing line"),
    ],
)
def test_a_file_that_is_not_one_whole_graph_is_refused(edit, problem, tmp_path):
    path = graph_file(tmp_path, node(0), node(1))
    path.write_text("".join(edit(path.read_text().splitlines(keepends=True))))
    with pytest.raises(DefinitionError, match=problem):
        list(read_graph(path))


def test_every_cut_is_noticed_and_any_damage_gives_a_graph_or_our_error(open_registry, tmp_path):
    registry, path, chance = open_registry(), tmp_path / "graph.jsonl", random.Random(3)
    put(registry, NODES, EDGES)
    registry.export(path, data=True)
    whole, refused = path.read_bytes(), 0
    for length in range(len(whole) - 1):
        path.write_bytes(whole[:length])
        with pytest.raises(DefinitionError):
            list(read_graph(path))
    for _ in range(500):
        at, damage = chance.randrange(len(whole)), chance.choice([*'0e-"{}[],:\n\\', "", "[" * 9000, "9" * 9000])
        path.write_bytes(whole[:at] + damage.encode() + whole[at + chance.choice([0, 1, 5]) :])
        try:
            list(read_graph(path))
        except DefinitionError:
            refused += 1
    assert 0 < refused < 500
