import random
from pathlib import Path

import pytest

from ontology_tools import DefinitionError
from ontology_tools.catalog.definition import tool_from_config
from ontology_tools.formats import read_file, text_for
from ontology_tools.formats.document import Document
from tests.support.awkward_text import families, read_repeated
from tests.support.tools import SHOP

CLEAN = """\
// tool: films
// description: Films of a year
// parameters:
//   year: {type: integer, default: 1999}
MATCH (m:Movie {released: $year})
RETURN m.title AS title
"""
FILMS = {
    "name": "films",
    "description": "Films of a year",
    "cypher_query": "MATCH (m:Movie {released: $year})\nRETURN m.title AS title",
    "parameters": {"year": {"type": "integer", "default": 1999}},
}


@pytest.fixture
def read(tmp_path):
    def read(content, suffix=".cypher"):
        path = tmp_path / f"tools{suffix}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_file(path)

    return read


def configs(document):
    assert document.faults == []
    return [tool.as_config() for _, tool in document.tools]


def with_header(*lines):
    return CLEAN.replace("// parameters:", "".join(f"// {line}\n" for line in lines) + "// parameters:")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip() + ";  // done\n\n",
        CLEAN.replace("tool:", "Tool:").replace("description", "DESCRIPTION").replace("type", "Type"),
        CLEAN.replace("// ", "//"),
        CLEAN.replace("//   ", "// \t"),
        CLEAN.replace("tool: ", "tool:"),
        "// A library of films.\n" + CLEAN,
        "/*\n// tool: disabled\nRETURN 1\n*/\n" + CLEAN,
        with_header("x-owner: {team: films}", "# a remark"),
        CLEAN.replace("//   year: {", "//   - {name: year, "),
    ],
)
def test_files_as_people_save_them(read, text):
    assert configs(read(text)) == [FILMS]


def test_a_parameter_may_be_called_tool(read):
    (config,) = configs(read(CLEAN.replace("year:", "tool:").replace("$year", "$tool")))
    assert list(config["parameters"]) == ["tool"]


def test_a_comment_inside_a_query_is_no_key(read):
    (config,) = configs(read(CLEAN.replace("RETURN", "// timeout: keep it small\nRETURN")))
    assert "timeout" not in config


@pytest.mark.parametrize("query", ["RETURN 'a\r\nb'", "RETURN 1,\n// tool: other\n2"])
def test_a_query_that_a_cypher_file_would_change_is_not_written(query):
    with pytest.raises(DefinitionError, match=r"Use \.yaml"):
        text_for(Path("t.cypher"), Document([(0, tool_from_config({"name": "t", "cypher_query": query}))]))


def test_text_is_kept_as_typed(read):
    header = with_header("version: 2.10").replace("Films of a year", "Use it: it's good")
    header = header.replace("{type: integer, default: 1999}", "{enum: [yes, no, 007], default: no}")
    (config,) = configs(read(header.replace("m.title", "'; $x\n// tool: y'")))
    assert (config["version"], config["description"]) == ("2.10", "Use it: it's good")
    assert config["parameters"] == {"year": {"type": "string", "default": "no", "enum": ["yes", "no", "007"]}}
    assert "'; $x\n// tool: y'" in config["cypher_query"]
    assert (
        configs(read('{"tools": [{"name": "t", "endpoint": "e", "version": 2.10}]}', ".json"))[0]["version"] == "2.10"
    )


@pytest.mark.parametrize(
    ("suffix", "content", "line", "words"),
    [
        (".cypher", with_header("role: [admin]"), 3, "Did you mean 'roles'"),
        (".cypher", with_header("roles: []"), 3, "is empty"),
        (".cypher", with_header("roles:"), 3, "is empty"),
        (".cypher", with_header("roles: a, b"), 3, "Write [a, b]"),
        (".cypher", with_header("Description: again"), 3, "given twice"),
        (".cypher", with_header("examples:", "  - Who is #1?"), 4, "cut this text at the #"),
        (".cypher", CLEAN.replace("of a year", "of é # the year"), 2, "cut this text at the #"),
        (".cypher", CLEAN.replace("Films of", "&Films of"), 2, "in quotes"),
        (".cypher", CLEAN.replace("default: 1999", "description: One, two"), 4, "holds a comma"),
        (".cypher", CLEAN.replace("year: {type: integer, default: 1999", "yr: {bind: y"), 4, "would fill $year"),
        (".cypher", CLEAN + ";\n// roles: [admin]\n", 8, "outside any header"),
        (".cypher", CLEAN.replace("1999", "soon"), 4, "`default` must be an integer"),
        (".cypher", CLEAN.replace("integer", "integr"), 4, "Did you mean 'integer'"),
        (".cypher", CLEAN.replace("MATCH", "\n// roles: [admin]\nMATCH"), 6, "outside any header"),
        (".cypher", CLEAN.replace("tool:", "tools:"), 1, "`// tool: NAME`"),
        (".cypher", CLEAN.replace("tool:", "tool"), 1, "`// tool: NAME`"),
        (".cypher", CLEAN + ";\nRETURN 2", 8, "second statement"),
        (".cypher", CLEAN + "SET m.a = 1", 5, "`writes: true`"),
        (".cypher", CLEAN + "LIMIT 'a", 7, "never ends"),
        (".cypher", "RETURN 1;\n" + CLEAN, 1, "no `// tool:` header"),
        (".cypher", "// tool: t\n", 1, "neither a query nor an `endpoint`"),
        (".cypher", "\nRETURN $x", 2, "no value for $x"),
        (".cypher", CLEAN.replace("Films", "Café").encode("cp1252"), 2, "Save the file as UTF-8"),
        (".cypher", CLEAN.encode("utf-16"), 1, "Save the file as UTF-8"),
        (".yaml", "tools:\n- name: t\n  description: a: b\n", 3, "in quotes"),
        (".yaml", "tools:\n- name: t\n  endpoint:\xa0e\n  version: 1\n", 3, "no-break space"),
        (".yaml", "```yaml\ntools: []\n```\n", 1, "code fence"),
        (".yaml", "tools:\n- name: t\n  query: RETURN 1\n", 3, "Did you mean 'cypher_query'"),
        (".yaml", "tools:\n- name: t\n  endpoint: e\n  endpoint: f\n", 4, "given twice"),
        (".yaml", "tools: " + "[" * 100_000, 1, "Flatten it"),
        (".yaml", "x-0: &0 [a]\n" + "".join(f"x-{n + 1}: &{n + 1} [*{n}, *{n}]\n" for n in range(40)), 12, "too much"),
        (".json", '{"tools": [\n{"name": "t",}]}', 2, "no comma"),
        (".json", '{"tools": [\n\t{"name": "t",\n"endpont": "\\ud83d\\ude00"}]}', 3, "Did you mean 'endpoint'"),
        (".json", '{"tools": [{"name": "t",\n"name": "u"}]}', 2, "given twice"),
        (".json", "[" * 100_000, 1, "nested over"),
        (".json", '{"name": "t"}', 1, "under the key `tools`"),
    ],
    ids=lambda value: ascii(value)[-25:],
)
def test_a_fault_names_its_line_and_remedy(read, suffix, content, line, words):
    fault = min(read(content, suffix).faults, key=lambda fault: fault.line)
    assert (fault.line, words in fault.problem) == (line, True), fault


def test_a_file_over_the_limit_is_not_read():
    with pytest.raises(DefinitionError, match="over the limit of 10"):
        read_file(SHOP / "orders.cypher", max_bytes=10)


@pytest.mark.parametrize("suffix", [".cypher", ".yaml", ".json"])
def test_any_text_survives_writing_and_reading(read, suffix):
    chance = random.Random(2)
    pieces = [
        *"#:,'\"\\[]{}&*!|>%@` \n\t\r-é\x85\u2028😀",
        "null",
        "yes",
        "1e3",
        "007",
        "// tool: x",
        "tool: y",
        "word " * 9,
    ]

    def text():
        return "".join(chance.choices(pieces, k=chance.randrange(1, 6)))

    tools = [
        tool_from_config(
            FILMS
            | {"name": chance.choice(["null", "007", "no", "t"]), "description": text(), "examples": [text()]}
            | {"parameters": {"year": {"type": "string", "description": text(), "default": text()}}}
            | {"tests": [{"arguments": {"year": text()}, "rows": [{"a": [text(), 1.5, None]}]}]}
        )
        for _ in range(300)
    ]
    written = text_for(Path(f"tools{suffix}"), Document([(0, tool) for tool in tools]))
    assert configs(read(written, suffix)) == [tool.as_config() for tool in tools]


@pytest.mark.parametrize("suffix", [".cypher", ".yaml", ".json"])
def test_any_damage_gives_tools_or_faults(read, suffix):
    chance, outcomes = random.Random(3), set()
    clean = text_for(Path(f"tools{suffix}"), read_file(SHOP / "stock.cypher"))
    pieces = [
        *"#:,'\"\\[]{}&*!|>` \n\t-\0é$;?",
        "//",
        "null",
        "[]",
        "{}",
        "1e999",
        "<<: ",
        "\n---\n",
        "\\ud800",
        "kind: ",
    ]
    for _ in range(1000):
        text = clean
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(text))
            text = text[:at] + chance.choice(pieces) + text[at + chance.choice([0, 1, 5, 40]) :]
        outcomes.add(bool(read(text, suffix).faults))
    assert outcomes == {True, False}


def test_long_awkward_text_gives_tools_or_faults(tmp_path):
    """benchmarks/text.py times the same texts."""
    documents = [read_repeated(tmp_path, *family, size=10_000) for family in families(seed=4)]
    assert {bool(document.faults) for document in documents} == {True, False}
