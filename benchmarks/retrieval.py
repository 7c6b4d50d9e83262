"""How well `search` finds the right tools on two public data sets. docs/discovery.md gives the method.

python -m benchmarks.retrieval FOLDER

The folder holds toollinkos/ and toole/, each with tools.jsonl and queries.jsonl.
"""

import argparse
import json
import re
import tempfile
from pathlib import Path
from statistics import fmean

from benchmarks.measure import report
from ontology_tools import ToolRegistry


def lines_of(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]


def legal(name):
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)


def as_config(tool):
    """Search reads no types or defaults, so every parameter is declared as a string."""
    parameters = {
        each["name"]: {"type": "string", "description": each.get("description", "")}
        | ({"enum": [str(value) for value in each["enum"]]} if each.get("enum") else {})
        for each in tool["parameters"]
    }
    return {
        "name": legal(tool["name"]),
        "description": tool["description"],
        "endpoint": "none",
        "parameters": parameters,
        "depends_on": list(dict.fromkeys(each["name"] for each in tool["depends_on"] if each["name"] != tool["name"])),
    }


def answers(folder, k, semantic):
    """For each query: the names that `search` gave, and the right names."""
    with tempfile.TemporaryDirectory() as scratch, ToolRegistry(catalog=":memory:", semantic=semantic) as registry:
        library = Path(scratch, "tools.json")
        library.write_text(json.dumps({"tools": [as_config(tool) for tool in lines_of(folder / "tools.jsonl")]}))
        registry.load(library)
        return [
            ([match.name for match in registry.search(each["query"], k)], [legal(name) for name in each["relevant"]])
            for each in lines_of(folder / "queries.jsonl")
        ]


def average_precision(found, gold):
    ranks = [rank for rank, name in enumerate(found, 1) if name in gold]
    return sum(hits / rank for hits, rank in enumerate(ranks, 1)) / min(len(set(gold)), 10)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    for mode, semantic, targets in (("default", False, (0.86, None, 0.65)), ("semantic", True, (0.93, 0.85, 0.82))):
        linked, single = answers(folder / "toollinkos", 10, semantic), answers(folder / "toole", 5, semantic)
        figures = {
            "ToolLinkOS mAP@10": [average_precision(found, gold) for found, gold in linked],
            "ToolLinkOS main tool ranked first": [found[:1] == gold[:1] for found, gold in linked],
            "ToolE recall@5": [gold[0] in found for found, gold in single],
        }
        for (what, values), target in zip(figures.items(), targets, strict=True):
            report(f"{what}, {mode}", fmean(values), at_least=target, detail=f"{len(values)} queries")


if __name__ == "__main__":
    main()
