"""docs/discovery.md, run from its own text."""

import json
import re
import shlex

import pytest

from ontology_tools.discovery.solver import BUDGET
from tests.support.tools import ROOT, cli

PAGE = (ROOT / "docs" / "discovery.md").read_text(encoding="utf-8")
PLOTS = {
    "Jaws": "A great white shark hunts swimmers off a seaside town.",
    "Alien": "The crew of a spaceship is stalked by a creature.",
    "Rocky": "A boxer gets a shot at the title.",
}


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)


@pytest.fixture
def orders(tmp_path):
    """Runs a command on the page's catalog."""
    (tmp_path / "orders.yaml").write_text(blocks("yaml")[0])
    return lambda *words: cli(*words, "--catalog", ":memory:", "--load", "orders.yaml", cwd=tmp_path)


@pytest.mark.parametrize("session", blocks("console"))
def test_the_commands_print_what_the_page_shows(session, orders):
    command, *shown = session.splitlines()
    words = shlex.split(command.removeprefix("$ ontology-tools").removesuffix("--load orders.yaml"))
    printed = orders(*words).stdout.splitlines()
    assert [line.split() for line in printed] == [line.split() for line in shown]


def test_search_as_json_and_with_no_match(orders):
    assert json.loads(orders("search", "a", "refund", "-k", 1, "--json").stdout) == [
        {"name": "refund_order", "score": 1, "why": "matches 'refund'", "confidence": "INFERRED"}
    ]
    nothing = orders("search", "zebra")
    assert (nothing.returncode, nothing.stdout) == (0, "")
    assert "No tool matches." in nothing.stderr


def test_plan_as_json_as_a_diagram_and_with_no_plan(orders):
    found = json.loads(orders("plan", "Refund", "--have", "Order, sign_in", "--json").stdout)
    assert ([step["tool"] for step in found["steps"]], found["cost"]) == (["refund_order"], 1)
    assert orders("plan", "Order", "--mermaid").stdout.startswith('flowchart LR\n    step1["scan_archive"]')
    refused = orders("plan", "Customer")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "no available tool produces: Customer" in refused.stderr


def test_the_budget_is_as_stated():
    assert f"{BUDGET:,} looks" in PAGE


@pytest.fixture
def films(neo4j_graph, neo4j_driver, open_registry, tmp_path):
    (tmp_path / "films" / "setup").mkdir(parents=True)
    for name, text in zip(re.findall(r"`(films/\S+\.cypher)`", PAGE), blocks("cypher"), strict=True):
        (tmp_path / name).write_text(text)
    for title, plot in PLOTS.items():
        neo4j_driver.execute_query("CREATE (:Film {title: $title, plot: $plot})", title=title, plot=plot)

    def opened(**options):
        registry = open_registry(neo4j_graph, **options)
        registry.load(tmp_path / "films")
        neo4j_driver.execute_query("CALL db.awaitIndexes()")
        return registry

    return opened


def test_the_full_text_tool(films):
    registry = films()
    for words in ("spaceship", 'SPACESHIP AND "(crew\\', "NOT title:x/ +spaceship~ -[crew]^ && {||}!?"):
        result = registry.run("films_with_words", {"words": words})
        assert (result.rows[0]["title"], result.confidence) == ("Alien", "INFERRED")
    assert registry.run("films_with_words", {"words": "*:*"}).rows == []


def test_the_vector_tool(films, neo4j_graph, tmp_path):
    pytest.importorskip("onnxruntime")
    registry = films(semantic=True, allow_writes=True)
    for title, plot in PLOTS.items():
        registry.run("index_plot", {"title": title, "plot": plot})
    (command,) = blocks("sh")
    result = json.loads(cli(*shlex.split(command)[1:], "--graph", neo4j_graph, "--json", cwd=tmp_path).stdout)
    assert (result["rows"][0]["title"], len(result["rows"]), result["confidence"]) == ("Jaws", 3, "INFERRED")
