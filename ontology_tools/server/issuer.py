"""Finding the keys with which an issuer signs its tokens."""

import json
import urllib.request
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit

import jwt

from ontology_tools.errors import BackendError
from ontology_tools.server.screening import is_loopback

_FETCH_TIMEOUT = 5
# No HS*: whoever can read a JWKS could sign with a shared secret in it.
_ALGORITHMS = {
    ("RSA", None): ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512"),
    ("EC", "P-256"): ("ES256",),
    ("EC", "P-384"): ("ES384",),
    ("EC", "P-521"): ("ES512",),
    ("OKP", "Ed25519"): ("EdDSA",),
    ("OKP", "Ed448"): ("EdDSA",),
}
"""By the type and the curve of a key."""


def signing_keys(issuer: str, jwks_url: str | None) -> list[jwt.PyJWK]:
    """One for each key and algorithm. A key that names no algorithm may sign with any that its type has."""
    url = jwks_url or _discovered(issuer)
    refuse_unprotected(url)
    published = jwt.PyJWKClient(url, cache_jwk_set=False, timeout=_FETCH_TIMEOUT).fetch_data()["keys"]
    keys = [key for each in published if isinstance(each, dict) for key in _usable(each)]
    if not keys:
        raise BackendError(f"{url} has no RSA, ECDSA or EdDSA key for signatures.")
    return keys


def refuse_unprotected(url: str) -> None:
    parts = urlsplit(url)
    if not (parts.scheme == "https" or (parts.scheme == "http" and is_loopback(parts.hostname or ""))):
        raise BackendError(f"Signing keys must come from an https:// address (http:// only on loopback), not '{url}'.")


def _usable(published: dict[str, Any]) -> Iterator[jwt.PyJWK]:
    if published.get("use", "sig") != "sig":
        return
    for algorithm in _ALGORITHMS.get((published.get("kty", ""), published.get("crv") or None), ()):
        if published.get("alg") in (algorithm, None):
            with suppress(jwt.PyJWTError):  # one broken key must not void the others
                yield jwt.PyJWK(published, algorithm)


def _discovered(issuer: str) -> str:
    """From the issuer's metadata, at the places and in the order of the MCP specification."""
    parts = urlsplit(issuer)
    site, path = f"{parts.scheme}://{parts.netloc}", parts.path.rstrip("/")
    places = dict.fromkeys(
        [
            f"{site}/.well-known/oauth-authorization-server{path}",
            f"{site}/.well-known/openid-configuration{path}",
            f"{site}{path}/.well-known/openid-configuration",
        ]
    )
    for place in places:
        with suppress(HTTPError, ValueError), urllib.request.urlopen(place, timeout=_FETCH_TIMEOUT) as response:
            metadata = json.load(response)
            # A host with many tenants may answer for another one.
            if isinstance(metadata, dict) and metadata.get("issuer", issuer) == issuer and "jwks_uri" in metadata:
                return str(metadata["jwks_uri"])
    raise BackendError(f"None of {', '.join(places)} has a `jwks_uri` for exactly this issuer.")
