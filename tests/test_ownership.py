"""Rules of ownership that import-linter cannot see. docs/architecture.md states them."""

import ast
import re
from collections import defaultdict

import pytest

from tests.support.tools import ROOT

PACKAGE = ROOT / "ontology_tools"
SOURCES = {path.relative_to(PACKAGE).as_posix(): path.read_text() for path in PACKAGE.rglob("*.py")}


@pytest.mark.parametrize(
    ("pattern", "owners"),
    [
        (r"\.engine\b *(==|!=|in |not in )|\(\w+\.engine,", ("backends/",)),
        (r"note_write", ("store/",)),
        (r"\bot_", ("store/", "backends/embedded/")),  # the latter, for names of its own within one statement
        (r"\._pipeline\b", ("registry.py", "view.py", "host.py", "operations/authoring.py")),
    ],
)
def test_only_its_owner_says_it(pattern, owners):
    speakers = [name for name, source in SOURCES.items() if re.search(pattern, source)]
    assert speakers and [name for name in speakers if not name.startswith(owners)] == []


def test_a_class_name_has_one_meaning():
    homes = defaultdict(list)
    for name, source in SOURCES.items():
        for node in ast.parse(source).body:
            if isinstance(node, ast.ClassDef) and node.name[0] != "_" and not name.startswith("adapters/"):
                homes[node.name].append(name)
    assert {name: files for name, files in homes.items() if len(files) > 1} == {}
