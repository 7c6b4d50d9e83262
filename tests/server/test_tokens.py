"""Who is calling over HTTP: JWTs from an issuer on loopback, and static tokens."""

import asyncio
import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urljoin

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from starlette.testclient import TestClient

from ontology_tools import BackendError, ToolRegistry
from ontology_tools.server import auth, create_app
from tests.server.support import MODERN, OLDER, REVISIONS, bearer, http, http_server, over_http, post, request
from tests.support.tools import define

pytestmark = pytest.mark.anyio

TOOLS = [
    {"name": "hello", "domain": "front", "cypher_query": "RETURN 'hello' AS word"},
    {"name": "payroll", "domain": "back", "roles": ["clerk"], "cypher_query": "RETURN 1 AS one"},
    {
        "name": "mine",
        "parameters": {"org": {"type": "integer", "bind": "org_id"}},
        "cypher_query": "RETURN $org AS org",
    },
]
ANA, BOB = "a" * 32, "b" * 32


class Issuer:
    def __init__(self, url):
        self.url, self.keys, self.fetches, self.is_up = url, {}, 0, True
        self.metadata_path, self.extra = "/.well-known/openid-configuration", {}
        self.add_key("first", rsa.generate_private_key(65537, 2048), "RS256")

    def add_key(self, key_id, key, algorithm):
        self.keys[key_id] = key, algorithm

    def document(self, path):
        if path == self.metadata_path:
            return {"issuer": self.url, "jwks_uri": urljoin(self.url, "/keys")} | self.extra
        if path != "/keys":
            return None
        self.fetches += 1
        return {
            "keys": [
                jwt.get_algorithm_by_name(algorithm).to_jwk(key.public_key(), as_dict=True) | {"kid": key_id}
                for key_id, (key, algorithm) in self.keys.items()
            ]
        }

    def token(self, kid="first", signer=None, **claims):
        usual = {"iss": self.url, "aud": "tools", "sub": "ana", "exp": int(time.time()) + 600}
        given = {name: value for name, value in (usual | claims).items() if value is not None}
        return jwt.encode(given, *(signer or self.keys[kid]), headers={"kid": kid})


@contextmanager
def running_issuer():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.answer(issuer.document(self.path))

        def do_POST(self):
            """A token endpoint, whose tokens have the resource that was asked for as their audience (RFC 8707)."""
            issuer.asked = dict(parse_qsl(self.rfile.read(int(self.headers["content-length"])).decode()))
            self.answer({"access_token": issuer.token(aud=issuer.asked["resource"]), "token_type": "Bearer"})

        def answer(self, document):
            self.send_response(500 if not issuer.is_up else 200 if document else 404)
            self.end_headers()
            self.wfile.write(json.dumps(document).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        issuer = Issuer(f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield issuer
        finally:
            server.shutdown()


@pytest.fixture(scope="module")
def issuer():
    with running_issuer() as issuer:
        yield issuer


@pytest.fixture(scope="module")
def tools():
    with ToolRegistry(catalog=":memory:") as registry:
        define(registry, *TOOLS, roles={"boss": ["clerk"]})
        yield registry


def app_client(view, **options):
    return TestClient(create_app(view, **options), base_url="http://localhost")


def listed(client, token):
    """The tools' names, or else the HTTP status."""
    headers, message = request("tools/list")
    response = client.post("/mcp", json=message, headers=headers | bearer(token))
    return (
        [tool["name"] for tool in response.json()["result"]["tools"]] if response.is_success else response.status_code
    )


def token_file(tmp_path, text=None):
    usual = f"- {{token: {ANA}, subject: ana, roles: [clerk], claims: {{org_id: 7}}}}\n- {{token: {BOB}, subject: bob}}"
    (path := tmp_path / "tokens.yaml").write_text(usual if text is None else text, newline="")
    return path


async def test_a_jwt_gives_its_holder_roles_and_bound_values(issuer, registry, graph):
    define(registry, *TOOLS, roles={"boss": ["clerk"]})
    boss, guest = issuer.token(roles=["boss"], org_id=7), issuer.token(sub="bob")
    with http_server("--graph", graph, "--issuer", issuer.url, "--audience", "tools") as server:
        for revision in REVISIONS:
            async with over_http(server.url, revision, boss) as mcp:
                tools = await mcp.tools()
                assert list(tools) == ["hello", "mine", "payroll"]
                assert tools["mine"].input_schema["properties"] == {}
                assert await mcp.rows("payroll") == [{"one": 1}]
                assert await mcp.rows("mine") == [{"org": 7}]
                assert "There is no argument" in await mcp.error("mine", org=8)
            async with over_http(server.url, revision, guest) as mcp:
                assert list(await mcp.tools()) == ["hello", "mine"]
                assert await mcp.error("payroll") == "There is no tool named 'payroll'."
                assert await mcp.error("payrol") == "There is no tool named 'payrol'."
                assert "needs 'org_id' from the caller's context or token" in await mcp.error("mine")
            assert post(server.url, "tools/call", {"name": "hello"}, revision).status_code == 401

        assert http("GET", server.url, headers={"accept": "text/event-stream"}).status_code == 401
        assert http("GET", f"{server.root}/healthz").json() == {"status": "ok"}
        metadata = post(server.url, "tools/list").headers["www-authenticate"].split('resource_metadata="')[1][:-1]
        assert (
            http("GET", metadata).json().items()
            >= {"resource": server.url, "authorization_servers": [issuer.url]}.items()
        )
        assert [call["caller"] for call in server.calls[:6]] == ["ana"] * 3 + ["bob"] * 3
        assert boss not in server.log


@pytest.mark.parametrize("revision", REVISIONS)
async def test_a_change_is_announced_only_to_those_who_can_see_it(revision, embedded_graph, open_registry, tmp_path):
    registry = open_registry(embedded_graph)
    define(registry, *TOOLS)
    with http_server("--graph", embedded_graph, "--tokens", token_file(tmp_path)) as server:
        async with over_http(server.url, revision, ANA) as ana, over_http(server.url, revision, BOB) as bob:
            assert await ana.rows("mine") == [{"org": 7}]
            for text in ("Once.", "Twice."):
                registry.query("MATCH (t:Tool {name: 'payroll'}) SET t.description = $text", {"text": text})
                await ana.announced()
            assert bob.announcements.empty()
            registry.query("MATCH (t:Tool {name: 'hello'}) SET t.description = 'For all.'")
            await asyncio.gather(ana.announced(), bob.announced())


def test_streams_end_when_their_token_does(issuer, tools, monkeypatch):
    monkeypatch.setattr(auth, "_CLOCK_SKEW", 0)
    client = app_client(tools, issuer=issuer.url, audience="tools")
    assert listed(client, issuer.token()) == ["hello", "mine"]
    for revision in REVISIONS:
        headers, listen = request("subscriptions/listen", {"notifications": {"toolsListChanged": True}}, revision)
        expiry = int(time.time()) + 2
        headers |= bearer(issuer.token(exp=expiry))
        response = client.request({MODERN: "POST", OLDER: "GET"}[revision], "/mcp", json=listen, headers=headers)
        assert response.headers["content-type"] == "text/event-stream"
        assert time.time() >= expiry


def test_bad_jwts_are_refused(issuer, tools):
    client = app_client(tools, issuer=issuer.url, audience="tools")
    stranger = rsa.generate_private_key(65537, 2048), "RS256"
    bad = {
        "missing": None,
        "not a JWT": "abc",
        "expired": issuer.token(exp=int(time.time()) - 60),
        "never expires": issuer.token(exp=None),
        "not yet valid": issuer.token(nbf=int(time.time()) + 60),
        "other audience": issuer.token(aud="mail"),
        "no audience": issuer.token(aud=None),
        "other issuer": issuer.token(iss=issuer.url[:-1]),
        "other signer": issuer.token(signer=stranger),
        "unknown key": issuer.token("second", signer=stranger),
        "unsigned": issuer.token(signer=(None, "none")),
        "shared secret": issuer.token(signer=("s" * 32, "HS256")),
    }
    assert {why: listed(client, token) for why, token in bad.items()} == dict.fromkeys(bad, 401)
    assert listed(client, issuer.token(aud=["mail", "tools"])) == ["hello", "mine"]


@pytest.mark.parametrize(
    ("claim", "claims", "is_clerk"),
    [
        ("realm_access.roles", {"realm_access": {"roles": ["clerk"]}}, True),
        ("https://example.com/roles", {"https://example.com/roles": ["boss"]}, True),
        ("scope", {"scope": "openid clerk"}, True),
        ("groups", {"groups": "clerk"}, True),
        ("groups", {"groups": "former clerk"}, False),
        ("groups", {"groups": {"clerk": False}}, False),
        ("groups", {"groups": None, "roles": ["clerk"]}, False),
    ],
)
def test_the_roles_claim_is_configurable(issuer, tools, claim, claims, is_clerk):
    client = app_client(tools, issuer=issuer.url, audience="tools", jwks_url=f"{issuer.url}/keys", roles_claim=claim)
    assert listed(client, issuer.token(**claims)) == ["hello", "mine", "payroll"][: 2 + is_clerk]


def test_keys_follow_the_issuer_through_rotation_and_outage(tools, monkeypatch):
    with running_issuer() as issuer:
        client = app_client(tools, issuer=issuer.url, audience="tools")
        first, tools_seen = issuer.token(), ["hello", "mine"]
        monkeypatch.setattr(auth, "_BETWEEN_FETCHES", 600)
        assert listed(client, first) == tools_seen
        issuer.add_key("second", ec.generate_private_key(ec.SECP256R1()), "ES256")
        assert [listed(client, issuer.token("second")) for _ in range(3)] == [401] * 3
        assert issuer.fetches == 1

        monkeypatch.setattr(auth, "_BETWEEN_FETCHES", 0)
        assert listed(client, issuer.token("second")) == tools_seen
        monkeypatch.setattr(auth, "_KEYS_FRESH_FOR", 0)
        del issuer.keys["first"]
        assert listed(client, first) == 401

        issuer.is_up = False
        assert listed(client, issuer.token("second")) == tools_seen
        monkeypatch.setattr(auth, "_KEYS_TRUSTED_FOR", 0)
        assert listed(client, issuer.token("second")) == 503


def test_a_null_claim_is_a_missing_one(tmp_path):
    tokens = token_file(tmp_path, f"- {{token: {ANA}, subject: ana, claims: {{org: null, team: 'null'}}}}")
    verify = auth.verifier(tokens, None, None, None, None)
    assert asyncio.run(verify(ANA)).claims == {"sub": "ana", "team": "null"}


def test_a_token_cannot_widen_a_view(tools, tmp_path):
    tokens = token_file(tmp_path)
    assert listed(app_client(tools.in_domain("front"), tokens=tokens), ANA) == ["hello"]
    back = app_client(tools.in_domain("back"), tokens=tokens)
    assert [listed(back, token) for token in (ANA, BOB, "c" * 32)] == [["payroll"], [], 401]
    assert listed(app_client(tools.for_caller()), ANA) == ["hello", "mine"]
    with pytest.raises(BackendError, match="Tokens give each caller their roles"):
        create_app(tools.for_caller(), tokens=tokens)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"issuer": "https://login.example.com"}, "both --issuer and --audience"),
        ({"audience": "tools"}, "both --issuer and --audience"),
        ({"issuer": "", "audience": ""}, "both --issuer and --audience"),
        ({"issuer": "http://login.example.com", "audience": "tools"}, "https://"),
        ({"issuer": "https://login.example.com", "audience": "tools", "tokens": "t.yaml"}, "not both"),
        ({"tokens": "no-such-file.yaml"}, "Cannot read the tokens"),
    ],
)
def test_half_a_set_up_is_refused(tools, options, message):
    with pytest.raises(BackendError, match=message):
        create_app(tools, **options)


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeff# Ana\r\n- Token: {ANA}\r\n  Subject: ana\r\n  Roles: clerk\r\n",
        json.dumps([{"token": ANA, "subject": "ana", "roles": ["clerk"]}], indent="\t"),
    ],
)
def test_token_files_as_people_save_them(tools, tmp_path, text):
    assert listed(app_client(tools, tokens=token_file(tmp_path, text)), ANA) == ["hello", "mine", "payroll"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", ":1: Write one list"),
        (f"{ANA}: ana", ":1: Write one list"),
        ("- {token: short, subject: ana}", "at least 16"),
        (f"- {{token: {ANA}}}", "needs a `subject`"),
        (f"- {{token: {ANA}, subject: ana, role: clerk}}", "Did you mean 'roles'?"),
        (f"- {{{ANA}: ana}}", "has a key other than"),
        (f"- {{token: {ANA}, subject: ana}}\n- {{token: {ANA}, subject: bob}}", ":2: This entry has the token of"),
    ],
)
def test_a_faulty_token_file_is_refused_without_quoting_a_token(tools, tmp_path, text, message):
    with pytest.raises(BackendError) as refusal:
        create_app(tools, tokens=token_file(tmp_path, text))
    assert message in str(refusal.value)
    assert ANA not in str(refusal.value)
