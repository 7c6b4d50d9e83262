"""OAuth as the MCP specification has it: discovery, audiences, scopes and keys."""

import httpx2
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, ed25519
from mcp.client.auth.extensions.client_credentials import ClientCredentialsOAuthProvider
from mcp.client.streamable_http import streamable_http_client
from starlette.testclient import TestClient

from ontology_tools import BackendError
from ontology_tools.server import create_app
from tests.server.support import OLDER, bearer, connect, http_server, in_memory, request
from tests.server.test_tokens import TOOLS, app_client, issuer, listed, running_issuer, tools  # noqa: F401

# ruff: noqa: F811
pytestmark = pytest.mark.anyio
OPEN = ["hello", "mine"]
METADATA = "/.well-known/oauth-protected-resource/mcp"


class NoStorage:
    async def get_tokens(self): ...
    async def set_tokens(self, tokens): ...
    async def get_client_info(self): ...
    async def set_client_info(self, client_info): ...


async def test_the_sdks_client_signs_in_from_the_address_alone(tmp_path):
    with running_issuer() as issuer:
        issuer.metadata_path = "/.well-known/oauth-authorization-server"
        issuer.extra = dict.fromkeys(("authorization_endpoint", "token_endpoint"), f"{issuer.url}/token")
        issuer.extra |= {"response_types_supported": ["code"], "scopes_supported": ["mail", "graph"]}
        flags = ("--issuer", issuer.url, "--audience", "ontology-tools", "--oauth-scope", "graph")
        with http_server(*in_memory(tmp_path / "t.json", *TOOLS), *flags) as server:
            provider = ClientCredentialsOAuthProvider(server.url, NoStorage(), "client", "secret", issuer=issuer.url)
            async with (
                httpx2.AsyncClient(auth=provider, trust_env=False) as http,
                connect(streamable_http_client(server.url, http_client=http), OLDER) as mcp,
            ):
                assert list(await mcp.tools()) == OPEN
            assert (issuer.asked["resource"], issuer.asked["scope"]) == (server.url, "graph")


@pytest.mark.parametrize(
    ("allowed", "host", "audience", "status"),
    [
        ([], "127.0.0.1:8000", "http://127.0.0.1:8000/mcp", 200),
        ([], "localhost:8000", "HTTP://LOCALHOST:8000/mcp/", 200),
        ([], "localhost:8000", "http://localhost:8000/other", 401),
        ([], "localhost:9000", "http://localhost:9000/mcp", 401),
        ([], "127.0.0.2:8000", "http://127.0.0.2:8000/mcp", 401),
        (["tools.example.com"], "tools.example.com", "http://tools.example.com/mcp", 200),
        (["tools.example.com"], "tools.example.com:9000", "http://tools.example.com:9000/mcp", 401),
        (["tools.example.com:9000"], "tools.example.com:9000", "http://tools.example.com:9000/mcp", 200),
        (["tools.example.com"], "localhost:8000", "http://localhost:8000/mcp", 401),
    ],
)
def test_the_audience_may_be_our_address_but_no_other_that_a_caller_claims(
    issuer, tools, allowed, host, audience, status
):
    app = create_app(tools, issuer=issuer.url, audience="tools", allow_hosts=allowed)
    headers, message = request("tools/list")
    headers |= bearer(issuer.token(aud=audience)) | {"host": host}
    response = TestClient(app, base_url="http://127.0.0.1:8000").post("/mcp", json=message, headers=headers)
    assert response.status_code == status


def test_clients_are_told_which_scopes_to_ask_for(issuer, tools):
    def told(**options):
        client = app_client(tools, issuer=issuer.url, audience="tools", **options)
        return client.get(METADATA).json()["scopes_supported"], client.post("/mcp").headers["www-authenticate"]

    scopes, challenge = told(oauth_scopes=["openid", "graph:read"])
    assert scopes == ["openid", "graph:read"]
    assert 'scope="openid graph:read"' in challenge
    assert told()[0] == []
    assert told(roles_claim="scope")[0] == ["boss", "clerk"]
    with pytest.raises(BackendError, match="not an OAuth scope"):
        told(oauth_scopes=['a", error="b'])
    with pytest.raises(BackendError, match="Add --issuer"):
        create_app(tools, oauth_scopes=["graph"])


def test_the_metadata_of_an_issuer_with_a_path_is_found_and_must_be_its_own(tools):
    places = ["/.well-known/oauth-authorization-server/acme", "/.well-known/openid-configuration/acme"]
    with running_issuer() as issuer:
        issuer.url += "/acme"
        for issuer.metadata_path in (*places, "/acme/.well-known/openid-configuration"):
            assert listed(app_client(tools, issuer=issuer.url, audience="tools"), issuer.token()) == OPEN
        issuer.extra = {"issuer": f"{issuer.url}-rival"}
        assert listed(app_client(tools, issuer=issuer.url, audience="tools"), issuer.token()) == 503


def test_a_key_signs_with_any_algorithm_of_its_type_unless_it_names_one(tools, monkeypatch):
    with running_issuer() as issuer:
        rsa_key, _ = issuer.keys["first"]
        issuer.add_key("curve", ec.generate_private_key(ec.SECP384R1()), "ES384")
        issuer.add_key("edwards", ed25519.Ed25519PrivateKey.generate(), "EdDSA")
        pss, long = (issuer.token(signer=(rsa_key, algorithm)) for algorithm in ("PS256", "RS512"))
        client = app_client(tools, issuer=issuer.url, audience="tools")
        for token in (pss, long, issuer.token("curve"), issuer.token("edwards")):
            assert listed(client, token) == OPEN

        named = {"keys": [issuer.document("/keys")["keys"][0] | {"alg": "RS512"}]}
        monkeypatch.setattr(issuer, "document", lambda path: named)
        client = app_client(tools, issuer=issuer.url, audience="tools", jwks_url=f"{issuer.url}/keys")
        assert [listed(client, token) for token in (pss, long)] == [401, OPEN]
