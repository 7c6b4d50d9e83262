"""`chat` in a real terminal, on a real graph. Only the model is scripted."""

import os
import shutil
import signal
import socket
import subprocess
import sys

import pexpect
import pytest
import typer

from ontology_tools import BackendError, ToolRegistry
from ontology_tools.cli.chat_model import chat_model
from tests.support.model_stub import Call, Failure, Stall, running_model
from tests.support.tools import cli, define

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs a pty")

TOOLS = [
    {
        "name": "notes",
        "description": "Lists notes.",
        "cypher_query": "MATCH (n:Note) RETURN n.text AS text ORDER BY text",
    },
    {"name": "add_note", "cypher_query": "CREATE (:Note {text: $text})", "writes": True, "aliases": ["jot"]},
]


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    for variable in list(os.environ):
        if variable.endswith("_API_KEY") or variable.startswith("OPENAI_"):
            monkeypatch.delenv(variable)
    monkeypatch.setenv("TERM", "dumb")


@pytest.fixture
def model():
    with running_model() as stub:
        yield stub


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chat") / "graph"
    with ToolRegistry(folder) as registry:
        define(registry, *TOOLS)
        registry.query("CREATE (:Note {text: 'a'}), (:Note {text: 'b'})")
    return folder


@pytest.fixture
def command(original, embedded_graph, model):
    shutil.copytree(original, embedded_graph)
    return ["chat", "--graph", embedded_graph, "--model", "qwen3:8b", "--base-url", model.url]


@pytest.fixture
def terminal(command):
    arguments = ["-m", "ontology_tools", *command, "--allow-writes"]
    # A test run in the background ignores SIGINT, and its children would too.
    options = {"encoding": "utf-8", "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with pexpect.spawn(sys.executable, arguments, timeout=60, dimensions=(40, 200), **options) as terminal:
        terminal.expect_exact("> ")
        yield terminal


def turn(terminal, line, until="\n> "):
    terminal.sendline(line)
    terminal.expect_exact(until)
    return terminal.before


def exit_code(terminal):
    terminal.expect(pexpect.EOF)
    assert "Traceback" not in terminal.before
    return terminal.wait()


def notes(request):
    return request.said("tool")[-1].replace("text: ", "").split()


def test_a_conversation(terminal, model, open_registry, embedded_graph):
    stall = Stall("There are two \x1b[2J")
    model.will(Call("notes"), stall)
    shown = turn(terminal, "What is there?", until="There are two \\u001b[2J")  # before the model has finished
    assert "notes {}" in shown
    assert "2 rows" in shown
    stall.resume.set()
    terminal.expect_exact("Done.\r\n> ")
    assert model.requests[0]["model"] == "qwen3:8b"

    open_registry(embedded_graph).query("CREATE (:Tool {name: 'one', description: 'One.', cypher_query: 'RETURN 1'})")
    model.will(Call("one", {"typo": 1}), Call("one"))
    turn(terminal, "")
    shown = turn(terminal, "And now?")
    assert "There is no argument" in shown
    assert "1 row\r" in shown
    assert model.requests[0].offered.keys() == {"notes", "add_note", "one"}
    assert model.requests[0].said("user") == ["What is there?", "And now?"]
    assert notes(model.requests[0]) == ["a", "b"]

    terminal.sendline("exit")
    assert exit_code(terminal) == 0


def test_a_write_runs_only_after_a_yes(terminal, model):
    model.will([Call("add_note", {"text": "c"}), Call("jot", {"text": "d"})], Call("notes"))
    assert '{"text": "c"}' in turn(terminal, "Add two.", until="[y/N] ")
    assert '{"text": "d"}' in turn(terminal, "y", until="[y/N] ")
    turn(terminal, "")
    assert "declined" in model.results[1]
    assert notes(model.requests[-1]) == ["a", "b", "c"]

    model.will([Call("add_note", {"text": text}) for text in "efg"])
    turn(terminal, "Add three.", until="[y/N] ")
    turn(terminal, "yes", until="[y/N] ")
    terminal.sendintr()
    terminal.expect_exact("Interrupted.\r\n> ")
    assert "[y/N]" not in terminal.before

    model.will(Call("notes"))
    turn(terminal, "What is there?")
    written, *unanswered = model.results[-4:-1]
    assert "The write ran" in written
    assert all("interrupted" in each for each in unanswered)
    assert notes(model.requests[-1]) == ["a", "b", "c", "e"]

    terminal.sendline("Quit")
    assert exit_code(terminal) == 0


def test_a_fault_or_ctrl_c_ends_the_turn_and_not_the_chat(terminal, model):
    model.will(Failure(400, "Too long."))
    assert "Too long." in turn(terminal, "Refused")
    model.will(Failure(401, "Bad key."))
    assert "OPENAI_API_KEY" in turn(terminal, "Refused")

    model.will(Stall("Thinking"))
    turn(terminal, "Slow", until="Thinking")
    terminal.sendintr()
    terminal.expect_exact("Interrupted.\r\n> ")

    model.will(Call("notes"), [Call("notes"), Call("notes", "not JSON")])
    assert "not valid JSON" in turn(terminal, "Garbled")
    model.will(*[Call("notes")] * 30)
    assert "stopped after 25 steps" in turn(terminal, "Endless")

    model.will("Still here.")
    assert "Still here." in turn(terminal, "Hello?")
    (request,) = model.requests
    assert request.said("user") == ["Garbled", "Endless", "Hello?"]
    called = [call["id"] for message in request["messages"] for call in message.get("tool_calls", ())]
    assert called == [message["tool_call_id"] for message in request["messages"] if message["role"] == "tool"]

    terminal.sendeof()
    assert exit_code(terminal) == 0


def test_one_question_prints_only_the_answer_and_cannot_write_unasked(command, model):
    model.will(Call("add_note", {"text": "c"}), Call("notes"), "Two notes.")
    done = cli(*command, "--allow-writes", "-k", 1, "List the notes.", stdin=subprocess.DEVNULL)
    assert (done.returncode, done.stdout) == (0, "Two notes.\n")
    assert "2 rows" in done.stderr
    assert model.requests[0].offered.keys() == {"notes"}


def test_one_question_fails_when_the_server_is_down(command):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        done = cli(*command[:-1], f"http://{address}/v1", "Hello?")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.strip().endswith(f"Is the server at {address} running?")


@pytest.mark.parametrize(
    ("name", "base_url", "told"),
    [
        ("openai:gpt-4o", None, "Set the environment variable OPENAI_API_KEY"),
        ("anthropic:claude", None, "Set the environment variable ANTHROPIC_API_KEY"),
        ("cohere:command", None, "pip install langchain-cohere"),
        ("nobody:model", None, "nobody"),
        ("gpt-4o", None, "provider:name"),
        ("qwen3", "localhost:11434", "whole URL"),
    ],
)
def test_a_model_that_cannot_be_set_up_says_what_to_do(name, base_url, told):
    with pytest.raises((BackendError, typer.BadParameter), match=told):
        chat_model(name, base_url)


@pytest.mark.parametrize("name", ["qwen3:8b", "openai:qwen3:8b", "ollama:qwen3:8b"])
def test_a_server_of_ones_own_gets_the_name_and_the_key(name, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "mine")
    chat_model(name, model.url).invoke("Hello")
    assert (model.requests[0]["model"], model.requests[0].authorization) == ("qwen3:8b", "Bearer mine")
