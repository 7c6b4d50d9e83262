"""One suite for every framework's real agent loop, on a real graph. Only the model is scripted."""

import json
import subprocess
import sys

import pytest

from ontology_tools import BackendError, ToolRegistry
from ontology_tools.backends import open_backend
from tests.adapters.agents import AGENTS, PACKAGES, adapter_for
from tests.support.model_stub import Call
from tests.support.tools import define

AWKWARD = [
    *("config", "run_manager", "self", "from", "_id", "model_config", "schema", "query", "parameters"),
    *("kernel", "arguments", "service", "settings", "ctx", "input", "name", "title", "type", "kwargs", "first name"),
]
FILMS = {
    "name": "films_since",
    "description": "Films released since a day.",
    "cypher_query": "MATCH (f:Film) WHERE f.released >= $day RETURN f.title AS title ORDER BY title LIMIT $limit",
    "parameters": {"day": "date", "limit": {"type": "integer", "default": 2}},
}
TOOLS = [
    FILMS,
    {"name": "count_films", "description": "Counts films.", "cypher_query": "MATCH (f:Film) RETURN count(f) AS films"},
    {
        "name": "share",
        "description": "Divides films.",
        "cypher_query": "RETURN 6 / $n AS share",
        "parameters": {"n": "int"},
    },
    {"name": "echo", "description": "Echoes films.", "cypher_query": f"RETURN [$`{'`, $`'.join(AWKWARD)}`] AS all"},
    {"name": "secret", "description": "Secret films.", "endpoint": "secret", "roles": ["admin"]},
    {"name": "erase", "description": "Erases films.", "cypher_query": "MATCH (f:Film) DELETE f", "writes": True},
]
OFFERED = {"films_since", "count_films", "share", "echo"}


@pytest.fixture(params=AGENTS)
def framework(request):
    adapter_for(request.param)
    return request.param


@pytest.fixture(scope="module")
def films():
    backend = open_backend(":memory:")
    with ToolRegistry(backend) as registry:
        for title, day in ("Alien", "1979-05-25"), ("Heat", "1995-12-15"), ("Ran", "1985-06-01"), ("Up", "2009-05-29"):
            registry.query(f"CREATE (:Film {{title: '{title}', released: date('{day}')}})")
    yield backend
    backend.close()


@pytest.fixture
def secrets_told():
    return []


@pytest.fixture
def registry(films, open_registry, secrets_told):
    registry = open_registry(films, catalog=":memory:", handlers={"secret": secrets_told.append})
    define(registry, *TOOLS)
    return registry


@pytest.fixture(params=["tools", "selector"])
def ask(request, framework, registry, model):
    """An agent for a caller with no role, given its tools in each of the two ways."""
    source = getattr(adapter_for(framework), request.param)(registry.for_caller())
    return AGENTS[framework](**{request.param: source})


def choosing(framework, view, **options):
    return AGENTS[framework](selector=adapter_for(framework).selector(view, **options))


def test_typed_optional_and_parameterless_calls_return_real_rows(ask, model):
    model.will(
        Call("films_since", {"day": "1980-01-01", "limit": "3"}),
        Call("films_since", {"day": "1980-01-01"}),
        Call("films_since", {"day": "1990-01-01", "limit": None}),
        Call("count_films"),
    )
    assert ask("Which films are there?") == "Done."
    assert model.results == [
        "title: Heat\ntitle: Ran\ntitle: Up",
        "title: Heat\ntitle: Ran",
        "title: Heat\ntitle: Up",
        "films: 4",
    ]
    offered = model.requests[0].offered
    assert offered.keys() == OFFERED
    assert offered["films_since"]["description"] == FILMS["description"]
    assert offered["films_since"]["parameters"]["properties"]["day"]["format"] == "date"
    assert offered["count_films"]["parameters"]["properties"] == {}


def test_an_optional_argument_can_be_left_out_or_null(ask, model):
    ask("Which films are there?")
    parameters = model.requests[0].offered["films_since"]["parameters"]
    assert "limit" not in parameters["required"] or {"type": "null"} in parameters["properties"]["limit"]["anyOf"]


def test_faults_are_told_to_the_model_and_the_run_goes_on(ask, model):
    model.will(
        Call("share", {"n": "many"}),
        Call("share", {"n": 1, "typo": 1}),
        Call("share", {"n": 0}),
        Call("share", {"n": 2}),
    )
    assert ask("Divide the films.") == "Done."
    wrong_type, wrong_name, failed_query, good = model.results
    assert "'n' must be an integer" in wrong_type
    assert "typo" in wrong_name
    assert "zero" in failed_query.lower()
    assert good == "share: 3"


def test_an_outage_is_told_to_the_model_and_its_cause_to_the_operator(ask, model, films, monkeypatch, caplog):
    def unreachable(*_):
        raise BackendError("db.internal is down.")

    monkeypatch.setattr(films, "run", unreachable)
    model.will(Call("count_films"))
    assert ask("Count the films.") == "Done."
    assert "the graph is unavailable" in model.results[0]
    assert "db.internal" not in model.results[0]
    assert "db.internal" in caplog.text


def test_awkward_parameter_names_arrive(ask, model, framework):
    renamed = {"first name": "first_name"}
    if framework == "semantic_kernel":
        renamed |= {"self": "self_", "settings": "settings_"}
    values = {renamed.get(name, name): name for name in AWKWARD}
    model.will(Call("echo", values))
    ask("Echo the films.")
    assert list(model.requests[0].offered["echo"]["parameters"]["properties"]) == list(values)
    assert model.results == [f"all: {json.dumps(AWKWARD)}"]


@pytest.mark.parametrize("name", ["secret", "erase"])
def test_a_forbidden_tool_does_not_run_even_if_the_model_names_it(ask, model, registry, secrets_told, name):
    model.will(Call(name))
    assert ask("Erase the secret films.") == "Done."
    assert name not in model.requests[0].offered
    assert len(model.results) == 1
    assert secrets_told == []
    assert registry.run("count_films").rows == [{"films": 4}]


def test_a_tool_that_is_closed_after_it_was_offered_does_not_run(ask, model, registry):
    def close_then_call(request):
        assert "count_films" in request.offered
        define(registry, FILMS, TOOLS[1] | {"roles": ["admin"]})
        return Call("count_films")

    model.will(Call("count_films"), close_then_call)
    assert ask("Count the films.") == "Done."
    before, after = model.results
    assert before == "films: 4"
    assert "films: 4" not in after


@pytest.fixture(scope="module")
def thousand(films):
    with ToolRegistry(films, catalog=":memory:") as registry:
        gauges = [
            {"name": f"gauge_{n}", "description": "Reads a gauge.", "cypher_query": "RETURN 1"} for n in range(999)
        ]
        define(registry, FILMS, *gauges)
        yield registry


def test_of_a_thousand_tools_only_the_chosen_few_are_sent(framework, thousand, model):
    model.will(Call("films_since", {"day": "2000-01-01"}))
    choosing(framework, thousand, k=3)("Which films were released since 2000? And read a gauge.")
    assert model.results == ["title: Up"]
    assert [len(request.offered) for request in model.requests] == [3, 3]


def test_no_match_offers_nothing(framework, thousand, model):
    choosing(framework, thousand)("Good morning!")
    assert [request.offered for request in model.requests] == [{}]


def test_a_tool_added_to_the_graph_is_offered_at_the_next_step(framework, model, embedded_graph, open_registry):
    author, reader = open_registry(embedded_graph), open_registry(embedded_graph)
    reader.host.watch(3600)  # so that only the selector's own refresh can find the tool

    def write(name):
        author.query(f"CREATE (:Tool {{name: '{name}', description: 'Tides.', cypher_query: 'RETURN 1 AS {name}'}})")

    write("old")
    ask = choosing(framework, reader)
    if framework == "crewai":  # whose step is a task
        ask("When are the tides?")
        write("new")
        model.will(Call("old"), Call("new"))
    else:
        model.will(lambda _: write("new") or Call("old"), Call("new"))
    ask("When are the tides?")
    assert model.requests[1].offered.keys() == {"old", "new"}
    assert model.results == ["old: 1", "new: 1"]


@pytest.mark.parametrize("name", AGENTS)
def test_a_missing_extra_gives_the_install_command(name):
    script = f"""
import sys
sys.modules["{PACKAGES.get(name, name)}"] = None
try:
    from ontology_tools import ToolRegistry
    from ontology_tools.adapters.{name} import selector, tools
    assert tools(ToolRegistry()) == []
    selector(ToolRegistry())
except ImportError as error:
    print(error)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert f"pip install '.[{name.replace('_', '-')}]'" in done.stdout
