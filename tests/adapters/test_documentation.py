"""The examples in docs/frameworks.md, run as they are written."""

import re

import pytest

from tests.adapters.agents import require
from tests.support.model_stub import Call
from tests.support.tools import ROOT

PAGE = (ROOT / "docs" / "frameworks.md").read_text()
EXAMPLES = dict(re.findall(r"^#+ ([^\n]+)\n(?:(?!^#).)*?^```python\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL))
START = EXAMPLES.pop("Agent frameworks")
NEEDS = {
    "Without a registry": "langchain_core",
    "LlamaIndex": "llama_index",
    "Haystack": "haystack",
    "AutoGen": "autogen_core",
    "OpenAI Agents": "agents",
    "Pydantic AI": "pydantic_ai",
    "Semantic Kernel": "semantic_kernel",
    "CrewAI": "crewai",
}


@pytest.fixture(scope="module")
def started():
    names = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(ROOT)
        exec(START, names)
    with names["registry"]:
        yield names


def test_no_example_is_missed():
    assert len(EXAMPLES) + 1 == PAGE.count("```python")


@pytest.mark.parametrize("heading", EXAMPLES)
def test_example(heading, started, model, tmp_path, monkeypatch, capsys):
    framework = require(NEEDS.get(heading, "langchain"))
    if heading == "OpenAI Agents":
        framework.set_default_openai_api("chat_completions")  # the only API that the scripted model speaks
    (tmp_path / "cypher").symlink_to(ROOT / "cypher")
    monkeypatch.chdir(tmp_path)
    model.will(Call("get_artist_works", {"input": "Claude Monet"}), lambda request: request.said("tool")[0])

    exec(EXAMPLES[heading], dict(started))

    printed = capsys.readouterr().out
    assert "Water Lilies" in printed
    assert "Error" not in printed
