"""The docs run, and leave nothing out."""

import inspect
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

import ontology_tools
from ontology_tools import ToolRegistry
from ontology_tools.catalog.definition import PARAMETER_KEYS, TEST_KEYS, TOOL_KEYS
from ontology_tools.catalog.ontology_config import CLASS_KEYS, LINK_KEYS
from ontology_tools.cli import app
from ontology_tools.formats import FORMATS
from tests.support.tools import ART, ROOT, SHOP

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES[1:])


def blocks(page, *languages):
    """The language and the code of each fenced block, in order."""
    found = re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)
    return [(language, code) for language, code in found if language in languages]


def run(language, code, folder):
    command = ["bash", "-e", "-c", code] if language == "sh" else [sys.executable, "-c", code]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(command, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert done.returncode == 0, f"{code}\n{done.stderr}"
    return done.stdout


def test_the_readme_from_top_to_bottom(tmp_path, request):
    printed = ""
    for language, code in blocks("README.md", "sh", "python", "text"):
        if language == "text":
            assert printed.endswith(code)
            continue
        if "bolt://" in code:
            code = code.replace("bolt://localhost:7687", request.getfixturevalue("neo4j_graph"))
        printed = run(language, code, tmp_path)


def test_the_python_page(tmp_path):
    run("sh", "ontology-tools init shop", tmp_path)
    examples = blocks("docs/python.md", "python")
    assert [run(*example, tmp_path) for example in examples] == ["", ""]


@pytest.mark.parametrize("page", ["docs/ontology.md", "docs/usage.md"])
def test_the_commands_of_a_page(page, tmp_path):
    run("sh", "ontology-tools init shop && ontology-tools load cypher/shop/setup/data.cypher", tmp_path)
    assert run(*blocks(page, "sh")[0], tmp_path)


def test_the_ontology_page_is_enough_for_the_requests_of_the_ask_page(open_registry, tmp_path):
    for name in ("ontology", "ask"):
        ((_, text),) = blocks(f"docs/{name}.md", "yaml")
        (tmp_path / f"{name}.yaml").write_text(text)
    registry = open_registry()
    registry.load(SHOP / "setup/data.cypher", tmp_path)
    ((_, requests),) = blocks("docs/ask.md", "json")
    assert all(registry.run("ask", json.loads(line)).rows for line in requests.splitlines())
    assert len(registry.run("orders_of", {"customer": "c2"}).rows) == 1


def test_the_tools_page(registry, tmp_path):
    (_, header), (_, listed), (_, by_hand) = blocks("docs/tools.md", "cypher", "yaml")
    (tmp_path / "a.cypher").write_text(header)
    (tmp_path / "b.yaml").write_text(listed)
    registry.load(ART, tmp_path / "a.cypher", tmp_path / "b.yaml")
    registry.query(by_hand)
    assert registry.check() == []
    curator = registry.for_caller(["curator"])
    assert curator.run("count_works").rows[0]["works"] > 30
    assert {"name": "Claude Monet"} in curator.run("artists_of", {"nationality": "French"}).rows


def test_every_command_and_option_is_documented():
    commands = get_command(app).commands
    options = {name for command in commands.values() for each in command.params for name in each.opts if name[0] == "-"}
    assert len(options) > 40
    assert [name for name in commands if f"`{name}" not in (ROOT / "docs/commands.md").read_text()] == []
    assert [name for name in options if not re.search(rf"(?<![\w-]){name}(?![\w-])", MANUAL)] == []


def test_every_file_key_and_format_is_documented():
    page = (ROOT / "docs/tools.md").read_text()
    assert [key for key in (*TOOL_KEYS, *PARAMETER_KEYS, *TEST_KEYS) if f"`{key}`" not in page] == []
    assert [suffix for suffix in FORMATS if f"`{suffix}`" not in MANUAL] == []


def test_every_key_of_the_ontology_is_documented():
    page = (ROOT / "docs/ontology.md").read_text()
    assert [key for key in (*CLASS_KEYS, *LINK_KEYS) if f"`{key}`" not in page] == []


def test_every_public_name_is_documented():
    methods = [name for name in dir(ToolRegistry) if not name.startswith("_")]
    names = [*ontology_tools.__all__, *methods, *inspect.signature(ToolRegistry).parameters]
    assert [name for name in names if not re.search(rf"[`. ]{name}[`(=]", MANUAL)] == []


def test_every_environment_variable_is_documented():
    source = "\n".join(path.read_text() for path in (ROOT / "ontology_tools").rglob("*.py"))
    assert [name for name in set(re.findall(r"\b(?:ONTOLOGY_TOOLS|NEO4J)_[A-Z_]+", source)) if name not in MANUAL] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def anchors(path):
        headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists() and (not anchor or anchor in anchors(path)), f"{target}#{anchor}"
