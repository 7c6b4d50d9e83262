import json
import subprocess
import sys
from pathlib import Path

import pytest

from ontology_tools.backends.local.server import free_port
from tests.support.tools import ART, SHOP, cli


def printed(*arguments):
    done = cli(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def one_line_of_error(*arguments, **options):
    done = cli(*arguments, **options)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1), done.stderr
    return done.stderr


def test_the_main_job(graph, monkeypatch, tmp_path):
    monkeypatch.setenv("ONTOLOGY_TOOLS_GRAPH", graph)
    loaded = cli("load", SHOP, "--json")
    assert loaded.stderr.startswith(f"Writing to {graph}")
    assert list(json.loads(loaded.stdout)) == ["added", "updated", "removed", "unchanged"]
    listed = printed("list", "--role", "warehouse", "--domain", "stock")
    assert [(tool["name"], tool["writes"], tool["runnable"]) for tool in listed] == [
        ("check_stock", False, True),
        ("low_stock", False, True),
        ("restock", True, False),
    ]
    shown = printed("show", "find_customer")
    assert (shown["origin"], shown["roles"]) == ("shop/orders.cypher", ["support"])
    assert shown["next_tools"] == ["customer_orders"]
    result = printed("run", "my_orders", "--role", "customer", "--context", "sub=c2")
    assert list(result) == ["tool", "rows", "truncated", "confidence", "provenance"]
    assert result["rows"] == [{"order_id": 1002, "placed": "2025-05-17", "status": "shipped"}]
    restocked = printed("run", "restock", "sku=HELM-C", "units=4", "--args", '{"warehouse": "LYS"}', "--allow-writes")
    assert restocked["rows"] == [{"quantity": 4}]
    assert printed("query", "RETURN $n AS n;", "--args", '{"n": 1}') == {"rows": [{"n": 1}], "truncated": False}
    checked = cli("check", "--json")
    assert (checked.returncode, json.loads(checked.stdout)[0]["tool"]) == (1, "low_stock")
    assert cli("remove", "low_stock").returncode == cli("export", tmp_path / "out.json").returncode == 0
    assert len(json.loads((tmp_path / "out.json").read_text())["tools"]) == 14
    assert "Did you mean 'check_stock'?" in one_line_of_error("run", "chek_stock")


def test_the_default_graph_is_made_by_the_first_write(tmp_path):
    assert "no graph at .ontology-tools" in one_line_of_error("list", cwd=tmp_path)
    assert list(tmp_path.iterdir()) == []
    done = cli("run", "get_artist_works", "input=hokusai", "--load", ART, cwd=tmp_path)
    assert done.stdout == "artist: Katsushika Hokusai, title: The Great Wave off Kanagawa, year: 1831, style: Ukiyo-e\n"
    assert (tmp_path / ".ontology-tools").is_dir()


def test_a_wrong_password(neo4j_graph, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "not-the-password")
    message = one_line_of_error("list", "--graph", neo4j_graph)
    assert "NEO4J_PASSWORD" in message and "not-the-password" not in message


@pytest.mark.parametrize(
    ("scheme", "words"), [("bolt", "Cannot reach"), ("neo4j", "Cannot reach"), ("http", "bolt://")]
)
def test_an_unreachable_server(scheme, words):
    message = one_line_of_error("list", "--graph", f"{scheme}://user:hunter2@127.0.0.1:{free_port()}")
    assert words in message and "hunter2" not in message


@pytest.mark.parametrize("arguments", [["t", "novalue"], ["t", "--args", "[1]"], ["t", "--timeout", "0"]])
def test_wrong_usage(arguments):
    assert cli("run", *arguments, "--graph", ":memory:").returncode == 2


def test_stored_text_cannot_drive_the_terminal():
    done = cli("query", "RETURN $t AS t", "--args", '{"t": "\\u001b[2J\\u009b[red]"}', "--graph", ":memory:")
    assert done.stdout == 't: "\\u001b[2J\\u009b[red]"\n'


def test_help_loads_no_engine_and_no_framework():
    command = [sys.executable, "-X", "importtime", "-m", "ontology_tools", "--help"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "typer" in imported
    assert not imported & {"neo4j", "graphforge", "pyarrow", "numpy", "pydantic", "langchain_core", "mcp"}


def test_redirected_output_is_utf8_whatever_the_code_page(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert "Dvořák" in cli("query", "RETURN 'Dvořák' AS name", "--graph", ":memory:", encoding="utf-8").stdout
    assert "Dvořák" in one_line_of_error("run", "Dvořák", "--graph", ":memory:", encoding="utf-8")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("arguments", [["--help"], ["list", "--json", "--graph", ":memory:"]])
def test_a_full_disk_under_stdout_is_one_line(arguments):
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "ontology_tools", *arguments]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert "No space left" in done.stderr
