"""Who may see and do what, and from where."""

import json
import logging

import pytest

from ontology_tools import ToolRegistry
from ontology_tools.errors import BackendError
from ontology_tools.server.console import browsing, classes, curating, pictures
from tests.server.console.support import SAVE, Console, token_file, token_of
from tests.support.tools import define

ONE = "RETURN 1 AS one"


@pytest.fixture(scope="module")
def registry():
    secret = {"roles": ["secret_role"], "domain": ["shop", "secret_domain"], "capabilities": ["find"]}
    with ToolRegistry() as registry:
        define(
            registry,
            {"name": "find", "cypher_query": ONE, "produces": ["Item"], "domain": "shop", "capabilities": ["find"]}
            | {"similar_to": ["secret_a"], "tests": [{"context": {"sub": "secret_customer"}, "min_rows": 1}]},
            {"name": "after", "cypher_query": ONE, "depends_on": ["secret_a"], "requires": ["Item"]},
            {"name": "old", "cypher_query": ONE},
            {"name": "mine", "cypher_query": "RETURN $me AS me", "parameters": {"me": {"bind": "sub"}}}
            | {"roles": ["support"]},
            {"name": "secret_a", "cypher_query": ONE, "requires": ["Item"], "produces": ["secret_data"]} | secret,
            {"name": "secret_b", "cypher_query": ONE, "supersedes": ["old"], "aliases": ["secret_c"]} | secret,
            roles={"lead": ["curator"]},
        )
        registry.query("CREATE (:Tool {name: 'secret_fault', cypher_query: 'CREATE (:X)'})")
        yield registry


@pytest.fixture
def console(registry, tmp_path):
    return Console(registry, tokens=token_file(tmp_path), author=True, author_role="curator")


def everything_told(console, who, **extra):
    questions = [
        ("session", {}),
        ("tools", {}),
        ("tools", {"search": "find a secret tool"}),
        ("tools", {"by": "cluster", "value": "shop"}),
        ("suggest", {"keys": ["tools", "domain", "roles", "requires", "produces"]}),
        ("match", {"texts": ["secet_a", "secet_c", "secet_data"]}),
        ("ontology", {}),
        ("members", {"name": "Item"}),
        ("picture", {}),
        ("picture", {"data": "Item"}),
        ("picture", {"cluster": "shop"}),
        ("plan", {"goal": "after", "have": []}),
        ("plan", {"goal": "secet_a", "have": []}),
        ("run", {"name": "secet_a", "arguments": {}}),
        ("run", {"name": "old", "arguments": {}}),
        *(
            (action, {key: name})
            for name in ("find", "after", "old")
            for action, key in [("tool", "name"), ("picture", "tool")]
        ),
    ]
    for_all = (*browsing.ACTIONS, *pictures.ACTIONS, *classes.ACTIONS)
    assert {action for action, _ in questions} == {each.__name__ for each in for_all}
    return "".join(console.post(action, who, **body, **extra).text for action, body in questions)


def test_no_route_tells_of_a_forbidden_tool(console):
    assert "secret" in everything_told(console, "ana")
    assert "secret" not in everything_told(console, "ben")
    assert "secret" not in everything_told(console, "ana", view_as=["support"])
    for action, key, rest in [
        ("tool", "name", {}),
        ("picture", "tool", {}),
        ("picture", "data", {}),
        ("plan", "goal", {"have": []}),
        ("run", "name", {"arguments": {}}),
        ("run", "name", {"arguments": {}, "ask_first": True}),
    ]:
        answers = {
            (answer.status_code, answer.text.replace(name, "NAME"))
            for name in ("secret_a", "secret_c", "secret_fault", "secret_data", "secret_none")
            for answer in [console.post(action, "ben", **{key: name}, **rest)]
        }
        assert len(answers) == 1, answers


def test_a_token_decides_the_tools_and_fills_bound_values(console):
    assert [console.post("tools", who).status_code for who in (None, "bad")] == [401, 401]
    assert console.names("eve") == ["after", "find", "old"]
    assert console("run", "ben", name="mine", arguments={})["rows"] == [{"me": "ben"}]
    assert console.post("run", "ben", name="mine", arguments={"me": "ana"}).status_code == 422


def test_a_curator_sees_every_tool_but_runs_as_a_role(console):
    assert console.names("ana")[0] == "secret_fault"
    assert "your own roles" in console("tool", "ana", name="mine")["obstacle"]
    assert console.post("run", "ana", name="mine", arguments={}).status_code == 404
    assert console("run", "ana", name="mine", arguments={}, view_as=["support"])["rows"] == [{"me": "ana"}]
    assert console.names("ana", view_as=[]) == console.names("eve")


def test_only_curators_curate(console, registry):
    unauthored = Console(registry)
    for action in (each.__name__ for each in curating.ACTIONS):
        refused = [console.post(action, "ben"), console.post(action, "ana", view_as=["lead"]), unauthored.post(action)]
        assert [each.status_code for each in refused] == [403] * 3
    assert console.post("tools", "ben", view_as=["secret_role"]).status_code == 403
    assert "secret_fault" not in unauthored.names()
    assert "CREATE" not in unauthored.post("tool", name="secret_fault").text
    assert console("check", "ana")["findings"][0]["tool"] == "secret_fault"


def test_a_narrowed_view_cannot_be_widened(registry):
    for view, names in [
        (registry.for_caller([]), ["after", "find", "old"]),
        (registry.in_domain("secret_domain"), ["secret_a", "secret_b"]),
    ]:
        with pytest.raises(BackendError, match="--author cannot go with"):
            Console(view, author=True)
        assert Console(view).names() == names
        assert Console(view).post("tools", view_as=["support"]).status_code == 403


def test_options_that_would_let_everyone_curate_are_refused(registry, tmp_path):
    tokens = token_file(tmp_path)
    for options in [
        {"author": True, "tokens": tokens},
        {"author": True, "tokens": tokens, "author_role": ""},
        {"author": True, "author_role": "curator"},
        {"tokens": tokens, "author_role": "curator"},
    ]:
        with pytest.raises(BackendError, match="--author-role"):
            Console(registry, **options)


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://localhost:3000"},
        {"Origin": "http://localhost:3000", "Sec-Fetch-Site": "same-site"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Content-Type": "text/plain"},
        {"Content-Type": "text/plain; application/json"},
    ],
)
def test_no_other_site_can_call_or_save(registry, headers):
    console = Console(registry, author=True, allow_origins=["http://localhost:3000"])
    assert console.post("save", headers=headers, **SAVE).status_code == 403
    assert console.post("run", headers=headers, name="find", arguments={}).status_code == 403
    assert console.client.get("/console/api/tools").status_code == 404
    assert "planted" not in registry.catalog.tools


def test_the_page_cannot_be_framed_and_loads_only_its_own_files(console):
    policy = console.client.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
    assert console.client.get("/console/%2e%2e/api.py").status_code == 404


def test_a_malformed_request_is_refused(console):
    for body in ["{", "[]", "[" * 10_000, '{"page": -1}', '{"by": "tests"}', '{"viewer": 1}', '{"view_as": 1}']:
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {token_of('ana')}"}
        assert console.client.post("/console/api/tools", content=body, headers=headers).status_code == 400, body[:20]


def test_the_log_says_who_changed_what(console, caplog):
    with caplog.at_level(logging.INFO, "ontology_tools.calls"):
        console("save", "ana", **SAVE)
        console("delete", "ana", start=console("open_tool", "ana", name="planted")["start"])
    lines = [json.loads(record.message) for record in caplog.records if record.name == "ontology_tools.calls"]
    assert [(line["caller"], line["tool"], line["outcome"]) for line in lines] == [
        ("ana", "planted", "saved"),
        ("ana", "planted", "deleted"),
    ]
