"""Short ways for a test to get tools into a registry, and to run the command line."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
ART, SHOP = ROOT / "cypher" / "art", ROOT / "cypher" / "shop"


def define(registry, *tools, **top_level):
    """Load tools, given as dicts with the keys of a tool file. A second call replaces those of the first."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "tools.json")
        path.write_text(json.dumps({"tools": [{"description": "A tool."} | tool for tool in tools], **top_level}))
        return registry.load(path, library="test")


def cli(*arguments, **options):
    """The real command, in a process of its own."""
    command = [sys.executable, "-m", "ontology_tools", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
