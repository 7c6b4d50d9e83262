"""The HTTP side: its guards, its record of calls, and its agreement with the SDK."""

import asyncio
import json
import subprocess
import sys
from itertools import islice

import httpx2
import pytest
from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.testclient import TestClient

from ontology_tools import BackendError, ToolRegistry
from ontology_tools.server import announcing, create_app, endpoint, protocol
from tests.server.support import MODERN, OLDER, REVISIONS, http, http_server, in_memory, post, request
from tests.support.tools import ROOT, define

pytestmark = pytest.mark.anyio

ECHO = {"name": "echo", "parameters": {"word": "string"}, "cypher_query": "RETURN $word AS word, null AS nothing"}
HELLO = {"protocolVersion": OLDER, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


def echo(word="secret"):
    return {"name": "echo", "arguments": {"word": word}}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    sites = ["--allow-host", "Tools.example.com", "--allow-origin", "https://app.example.com/", "--no-auth"]
    tools = in_memory(tmp_path_factory.mktemp("tools") / "t.json", ECHO, ECHO | {"name": "closed", "roles": ["clerk"]})
    with http_server(*tools, *sites, "--max-body-bytes", 2000) as server:
        yield server


@pytest.mark.parametrize("path", ["/mcp", "/healthz", "/"])
@pytest.mark.parametrize(
    ("headers", "refusal"),
    [
        ({"host": "localhost:1"}, None),
        ({"host": "[::1]:1", "origin": "http://localhost:1"}, None),
        ({"host": "192.0.2.7"}, None),
        ({"host": "tools.example.com", "origin": "https://tools.example.com"}, None),
        ({"origin": "https://app.example.com"}, None),
        ({"host": "other.example.com"}, 421),
        ({"host": "localhost.example.com"}, 421),
        ({"host": "other.example.com", "origin": "http://other.example.com"}, 421),
        ({"origin": "https://other.example.com"}, 403),
        ({"origin": "http://localhost:1"}, 403),
        ({"origin": "null"}, 403),
    ],
)
def test_host_and_origin_are_checked_on_every_route(server, path, headers, refusal):
    if path == "/mcp":
        response = post(server.url, "tools/list", headers=headers)
    else:
        response = http("GET", server.root + path, headers=headers)
    assert response.status_code == (refusal or 200)
    assert refusal is None or "--allow-" in response.text


def test_an_allowed_origin_passes_a_browsers_preflight(server):
    asking = {"access-control-request-method": "POST", "access-control-request-headers": "mcp-method"}
    response = http("OPTIONS", server.url, headers={"origin": "https://app.example.com"} | asking)
    assert response.headers["access-control-allow-origin"] == "https://app.example.com"


def test_strangers_without_a_token_get_only_the_open_tools(server):
    assert [tool["name"] for tool in post(server.url, "tools/list").json()["result"]["tools"]] == ["echo"]


@pytest.mark.parametrize("path", ["/mcp", "/console/api/tools"])
def test_oversized_bodies_are_refused(server, path):
    for content in (b"x" * 2001, iter([b"x" * 1500] * 2)):
        response = http("POST", server.root + path, content=content)
        assert response.status_code == 413
        assert "over the limit of 2,000 bytes" in response.text


def test_each_call_is_logged_without_its_values(server):
    before = len(server.calls)
    for params in (echo(), echo(["secret"]), {"name": "no\nsuch"}):
        post(server.url, "tools/call", params, OLDER)
    calls = server.calls[before:]
    assert [(call["caller"], call["tool"], call["rows"], call["outcome"]) for call in calls] == [
        (None, "echo", 1, "ok"),
        (None, "echo", None, "refused"),
        (None, "no\nsuch", None, "unknown_tool"),
    ]
    assert calls[0].keys() == {"time", "caller", "tool", "rows", "outcome", "ms"}
    assert "secret" not in server.log


def test_an_ended_session_is_gone(server):
    session = {"mcp-session-id": post(server.url, "initialize", HELLO, OLDER).headers["mcp-session-id"]}
    assert post(server.url, "ping", {}, OLDER, session).status_code == 200
    assert http("DELETE", server.url, headers=session).status_code == 200
    assert post(server.url, "tools/call", echo(), OLDER, session).status_code == 404


@pytest.fixture
def handlers():
    """Tools that run in this process, where a test can hold them up."""
    release = asyncio.Event()

    async def wait(arguments):
        await release.wait()
        return "released"

    functions = {"echo": lambda arguments: arguments | {"nothing": None}, "wait": wait}
    with ToolRegistry(catalog=":memory:", handlers=functions) as registry:
        define(registry, *({"name": name, "endpoint": name, "parameters": {"word": "string"}} for name in functions))
        yield registry, release


def client_of(app):
    return httpx2.AsyncClient(transport=httpx2.ASGITransport(app), base_url="http://localhost")


async def ask(client, method, params, revision=MODERN, headers=None):
    usual, message = request(method, params, revision)
    return await client.post("/mcp", json=message, headers=usual | (headers or {}))


async def test_a_flood_is_refused_instead_of_queued(handlers):
    registry, release = handlers
    async with client_of(create_app(registry, max_calls=2)) as client:
        calls = [asyncio.create_task(ask(client, "tools/call", echo() | {"name": "wait"})) for _ in range(10)]
        for refused in islice(asyncio.as_completed(calls), 8):
            assert "busy with 2 calls" in (await refused).json()["result"]["content"][0]["text"]
        assert (await client.get("/healthz")).status_code == 200
        release.set()
        assert sum(not response.json()["result"]["isError"] for response in await asyncio.gather(*calls)) == 2
        assert not (await ask(client, "tools/call", echo())).json()["result"]["isError"]


async def test_listeners_and_lists_are_limited(handlers, monkeypatch):
    monkeypatch.setattr(protocol, "MAX_LISTS", 0)
    monkeypatch.setattr(announcing, "MAX_LISTENERS", 0)
    async with client_of(create_app(handlers[0])) as client:
        assert (await client.get("/mcp", headers={"accept": "text/event-stream"})).status_code == 503
        response = await ask(client, "subscriptions/listen", {"notifications": {"toolsListChanged": True}})
        assert "listeners already" in response.json()["error"]["message"]
        assert "busy with other lists" in (await ask(client, "tools/list", {})).json()["error"]["message"]


async def test_only_its_own_session_can_cancel_a_call(handlers):
    async def cancel(session):
        message = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}}
        response = await client.post("/mcp", json=message, headers=request("ping", {}, OLDER)[0] | session)
        assert response.status_code == 202
        await asyncio.wait([call], timeout=0.1)

    mine, other = {"mcp-session-id": "mine"}, {"mcp-session-id": "other"}
    async with client_of(create_app(handlers[0])) as client:
        call = asyncio.create_task(ask(client, "tools/call", echo() | {"name": "wait"}, OLDER, mine))
        for session in ({}, other, other):
            await cancel(session)
        assert not call.done()
        await cancel(mine)
        assert (await call).json()["error"]["message"] == "Request cancelled"


@pytest.mark.parametrize("revision", [*REVISIONS, "2024-11-05", "1999-01-01"])
@pytest.mark.parametrize(
    ("params", "headers"),
    [
        (echo("é"), {}),
        ({"name": "echo"}, {}),
        ({"name": "echo", "arguments": None}, {}),
        ({"name": "echo", "arguments": []}, {}),
        ({"name": "missing"}, {}),
        (echo() | {"_meta": {"progressToken": 1}}, {}),
        (echo() | {"_meta": {"io.modelcontextprotocol/clientCapabilities": 1}}, {}),
        (echo(), {"mcp-name": "wait"}),
        (echo(), {"mcp-method": "tools/list"}),
        (echo(), {"content-type": "text/plain"}),
        (echo(), {"accept": "text/html"}),
    ],
)
async def test_the_short_way_answers_as_the_sdk_does(handlers, monkeypatch, revision, params, headers):
    async with client_of(create_app(handlers[0])) as client:
        ours = await ask(client, "tools/call", params, revision, headers)
        monkeypatch.setattr(endpoint, "_is_plain", lambda *_: False)
        sdks = await ask(client, "tools/call", params, revision, headers)
    assert ours.status_code == sdks.status_code
    assert ours.content == sdks.content or ours.json() == sdks.json()


@pytest.mark.parametrize("body", [b"", b"{", b"[]", b"7", b"\xff", b"[" * 5000, b'{"method": ["tools/call"]}'])
def test_a_body_that_is_no_message_gets_a_json_rpc_error(handlers, body):
    client = TestClient(create_app(handlers[0]), base_url="http://localhost")
    for revision in REVISIONS:
        headers = request("tools/call", {}, revision)[0] | {"content-type": "application/json"}
        response = client.post("/mcp", content=body, headers=headers)
        assert response.status_code == 400
        assert response.json()["error"]["code"] in (-32700, -32600, -32602)


def test_the_app_can_be_mounted_in_another(handlers, caplog):
    app = Starlette(routes=[Mount("/tools", create_app(handlers[0], log_arguments=True))])
    client = TestClient(app, base_url="http://localhost")
    caplog.set_level("INFO", "ontology_tools.calls")
    for method, params in (("tools/list", {}), ("tools/call", echo())):
        headers, message = request(method, params)
        result = client.post("/tools/mcp", json=message, headers=headers).json()["result"]
    assert result["structuredContent"]["rows"] == [{"word": "secret", "nothing": None}]
    assert json.loads(caplog.messages[-1])["arguments"] == {"word": "secret"}


@pytest.mark.parametrize(
    "option", [{"allow_hosts": ["*"]}, {"allow_hosts": "https://a.example"}, {"allow_origins": "*"}]
)
def test_sites_are_named_one_by_one(handlers, option):
    with pytest.raises(BackendError, match="Write it like"):
        create_app(handlers[0], **option)


TRACED = """
import json
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider, export
from starlette.testclient import TestClient
from ontology_tools import ToolRegistry
from ontology_tools.server import create_app
from tests.server.support import request
from tests.support.tools import define

trace.set_tracer_provider(provider := TracerProvider())
exporter = export.ConsoleSpanExporter(formatter=lambda span: span.to_json(None) + "\\n")
provider.add_span_processor(export.SimpleSpanProcessor(exporter))
with ToolRegistry(catalog=":memory:", handlers={"echo": dict}) as registry:
    define(registry, {"name": "echo", "endpoint": "echo", "parameters": {"n": "integer"}})
    client = TestClient(create_app(registry), base_url="http://localhost")
    for value in (1, "secret"):
        parent = {"traceparent": f"00-{'a' * 32}-{'b' * 16}-01"}
        headers, message = request("tools/call", {"name": "echo", "arguments": {"n": value}, "_meta": parent})
        client.post("/mcp", json=message, headers=headers)
"""


def test_calls_are_spans_of_the_callers_trace(monkeypatch):
    """In a process of its own, as a tracer provider can never be unset."""
    monkeypatch.delenv("OTEL_SDK_DISABLED", raising=False)  # set to silence the frameworks
    output = subprocess.check_output([sys.executable, "-c", TRACED], text=True, cwd=ROOT)
    good, bad = map(json.loads, output.splitlines())
    assert (good["name"], good["context"]["trace_id"]) == ("execute_tool echo", "0x" + "a" * 32)
    assert good["attributes"]["db.response.returned_rows"] == 1
    assert (bad["status"]["status_code"], bad["attributes"]["error.type"]) == ("ERROR", "refused")
    assert "secret" not in output
