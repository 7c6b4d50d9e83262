"""Texts that a careless reader would take quadratic time over: a start, a piece to repeat, and an end."""

import random
from contextlib import suppress

from ontology_tools import OntologyToolsError
from ontology_tools.catalog.parameter_types import infer_parameters
from ontology_tools.catalog.schema import NO_DATA
from ontology_tools.formats import read_file
from ontology_tools.syntax.effects import effects_of

HEADER = "// tool: t\n// description: d\n"
PIECES = [
    "(",
    "[",
    "{",
    "'",
    "`",
    "/*",
    " ",
    "\n",
    "a",
    "a.",
    ". ",
    "1",
    "$a ",
    ";",
    "(a)-",
    "(a:A|",
    "\\",
    ": ",
    "- ",
    "#",
]
STARTS = {
    ".cypher": ["", "//", HEADER + "RETURN ", HEADER + "// examples: ", HEADER + "// description:"],
    ".yaml": ["", "tools:\n- name: t\n  cypher_query: ", "tools:\n- name: t\n  description: "],
    ".json": ["", '{"tools": [{"name": "t", "cypher_query": "'],
}
CLAUSES = [
    "WITH a AS a WHERE a.k = $k ",
    "WITH collect(a) AS l UNWIND l AS a SET a.k = $k ",
    "MATCH (a)-->({k: $k}) WITH * ",
    "CALL (*) { SET a.k = [x IN $l | a.k] } ",
    "RETURN a NEXT ",
    ", (a {k: s'{$k}'})",
]
MANY = [
    (".cypher", "", HEADER + "RETURN 1;\n"),
    (".cypher", "", "// tool: t\n"),
    (".cypher", "", "// roles: a\n\n"),
    (".cypher", "", "RETURN $a;\n"),
    *((".cypher", HEADER + "MATCH (a:A) ", clause) for clause in CLAUSES),
    (".cypher", HEADER + "RETURN $a", " AND $a"),
    (".cypher", HEADER, "// x-a: b: c\n"),
    (".yaml", "tools:\n", "- {name: t, endpont: e}\n"),
    (".yaml", "tools:\n", "- {name: t, description: &a b}\n"),
    (".yaml", "", "{kind: tool, name: t}\n---\n"),
    (".json", '{"tools": [', '{"name": "t"},\n'),
]


def families(seed):
    chance = random.Random(seed)
    yield from MANY
    for suffix, starts in STARTS.items():
        for start in starts:
            for piece in [*PIECES, *("".join(chance.choices(PIECES, k=3)) for _ in range(4))]:
                yield suffix, start, piece


def read_repeated(folder, suffix, start, piece, size):
    text = start + piece * (size // len(piece)) + ("{}]}" if start.endswith("[") else '"}]}' if '"' in start else "")
    path = folder / f"awkward{suffix}"
    path.write_text(text)
    with suppress(OntologyToolsError):
        effects_of.__wrapped__(text)
        infer_parameters(text, NO_DATA)
    return read_file(path)
