"""Bearer tokens: JWTs that an issuer signed, or a file of static ones."""

import asyncio
import hashlib
import logging
import math
import os
import re
import time
from collections.abc import Mapping
from http.client import HTTPException
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import jwt

from ontology_tools.catalog.coercion import Unquoted
from ontology_tools.catalog.config import plain_key, read_names
from ontology_tools.errors import BackendError, OntologyToolsError, did_you_mean
from ontology_tools.formats.document import FileFault
from ontology_tools.formats.yaml_text import line_in, parse_yaml
from ontology_tools.server.issuer import refuse_unprotected, signing_keys

log = logging.getLogger("ontology_tools")
SCOPE_CLAIMS = ("scope", "scp")
_CLOCK_SKEW = 5
_KEYS_FRESH_FOR, _KEYS_TRUSTED_FOR, _BETWEEN_FETCHES = 300, 3600, 5
_STATIC_TOKEN = re.compile(r"[A-Za-z0-9._~+/=-]{16,}")
_STATIC_KEYS = ("token", "subject", "roles", "claims")
_MAX_TOKEN_FILE_BYTES = 1024 * 1024


class Unauthenticated(OntologyToolsError):
    """The request has no bearer token, or one that we do not accept."""


class Bearer(NamedTuple):
    """What a valid token says of its holder."""

    claims: Mapping[str, Any]
    roles: frozenset[str]
    expires: float = math.inf


class Verifier(Protocol):
    async def __call__(self, token: str, address: str | None = None) -> Bearer:
        """`address` is this server's own, which a JWT may have as its audience."""


def verifier(
    tokens: str | os.PathLike[str] | None,
    issuer: str | None,
    audience: str | None,
    jwks_url: str | None,
    roles_claim: str | None,
) -> Verifier | None:
    """None if no option asks for tokens. Half a set-up is refused, lest it pass for none."""
    if (issuer, audience, jwks_url, roles_claim) == (None, None, None, None):
        return None if tokens is None else _StaticTokens(Path(tokens))
    if tokens is not None:
        raise BackendError("Use either a file of tokens (--tokens) or an issuer's JWTs (--issuer), not both.")
    if not (issuer and audience):
        raise BackendError("Checking JWTs needs both --issuer and --audience, which a token's iss and aud must equal.")
    return _Jwts(issuer, audience, jwks_url, roles_claim or "roles")


class _StaticTokens:
    def __init__(self, path: Path) -> None:
        try:
            if path.stat().st_size > _MAX_TOKEN_FILE_BYTES:
                raise BackendError(f"{path} is over {_MAX_TOKEN_FILE_BYTES:,} bytes. For so many users, use --issuer.")
            self._bearers = _read_tokens(path.read_text(encoding="utf-8-sig"))
        except OSError as error:
            raise BackendError(f"Cannot read the tokens in {path}: {error.strerror}.") from None
        except UnicodeDecodeError:
            raise BackendError(f"{path} is not UTF-8 text. Save the file as UTF-8.") from None
        except FileFault as fault:
            raise BackendError(f"{path}:{fault.line}: {fault.problem}") from None

    async def __call__(self, token: str, address: str | None = None) -> Bearer:
        if bearer := self._bearers.get(_digest(token)):
            return bearer
        raise Unauthenticated("The bearer token is not known.")


def _digest(token: str) -> bytes:
    """Tokens are looked up by hash, so the time that it takes says nothing of them."""
    return hashlib.sha256(token.encode()).digest()


def _read_tokens(text: str) -> dict[bytes, Bearer]:
    documents = parse_yaml(text)
    if len(documents) != 1 or not isinstance(entries := documents[0], list) or not entries:
        raise FileFault(1, "Write one list, with entries like `- {token: ..., subject: ana, roles: [analyst]}`.")
    bearers: dict[bytes, Bearer] = {}
    for index, entry in enumerate(entries):
        try:
            token, bearer = _read_entry(entry)
            if bearers.setdefault(_digest(token), bearer) is not bearer:
                raise ValueError("has the token of an earlier one. Give each its own.")
        except ValueError as error:
            raise FileFault(line_in(entries, (index,)), f"This entry {error}") from None
    return bearers


def _read_entry(written: object) -> tuple[str, Bearer]:
    """No message quotes the file, where a slip can put a token in any place."""
    if not isinstance(written, dict):
        raise ValueError(f"must be a mapping, with the keys {', '.join(_STATIC_KEYS)}.")
    entry = {plain_key(key): value for key, value in written.items()}
    if unknown := sorted(entry.keys() - _STATIC_KEYS):
        raise ValueError(f"has a key other than {', '.join(_STATIC_KEYS)}.{did_you_mean(unknown[0], _STATIC_KEYS)}")
    if len(entry) < len(written):
        raise ValueError("gives a key twice. Keep one.")
    token, subject, claims = entry.get("token"), entry.get("subject"), entry.get("claims") or {}
    if not (isinstance(token, str) and _STATIC_TOKEN.fullmatch(token)):
        raise ValueError("needs a `token` of at least 16 letters and digits, as `openssl rand -hex 24` makes.")
    if not (isinstance(subject, str) and subject):
        raise ValueError("needs a `subject`: the caller's name in the log, and their `sub` claim.")
    if not isinstance(claims, dict) or "sub" in claims:
        raise ValueError("must give `claims` as a mapping, without `sub`, which is the `subject`.")
    try:
        roles = read_names(entry.get("roles") or [])
    except ValueError:
        raise ValueError("must give `roles` as a list of names, like [analyst, support].") from None
    given = {
        name: value for name, value in claims.items() if not (isinstance(value, Unquoted) and value.meaning is None)
    }
    return token, Bearer(given | {"sub": subject}, frozenset(roles))


class _Jwts:
    def __init__(self, issuer: str, audience: str, jwks_url: str | None, roles_claim: str) -> None:
        refuse_unprotected(issuer if jwks_url is None else jwks_url)
        self._issuer, self._audience, self._jwks_url, self._roles_claim = issuer, audience, jwks_url, roles_claim
        self._keys: list[jwt.PyJWK] = []
        self._fetched = self._tried = -math.inf
        self._fetching = asyncio.Lock()

    async def __call__(self, token: str, address: str | None = None) -> Bearer:
        try:
            key = await self._key(jwt.get_unverified_header(token))
            claims = jwt.decode(
                token,
                key,
                [key.algorithm_name],
                {"require": ["exp", "iss", "aud"], "verify_aud": False},
                issuer=self._issuer,
                leeway=_CLOCK_SKEW,
            )
        except jwt.PyJWTError as error:
            raise Unauthenticated(f"The bearer token is refused: {str(error).rstrip('.')}.") from None
        audiences = claims["aud"] if isinstance(claims["aud"], list) else [claims["aud"]]
        if not any(each == self._audience or _is_address(each, address) for each in audiences):
            raise Unauthenticated(
                "The bearer token is refused: its audience is not this server. "
                "If it is an address of this server, the operator can give it as --audience."
            )
        return Bearer(claims, _roles_in(claims, self._roles_claim), int(claims["exp"]) + _CLOCK_SKEW)

    async def _key(self, header: Mapping[str, Any]) -> jwt.PyJWK:
        key = self._known(header)
        if key is None or (time.monotonic() - self._fetched > _KEYS_FRESH_FOR and not self._fetching.locked()):
            await self._refetch()
            key = self._known(header)
        if not self._keys:
            raise BackendError("The issuer's signing keys cannot be fetched, so no token can be checked for now.")
        if key is None:
            raise Unauthenticated("The bearer token is refused: the issuer publishes no key for its `kid` and `alg`.")
        return key

    def _known(self, header: Mapping[str, Any]) -> jwt.PyJWK | None:
        if time.monotonic() - self._fetched > _KEYS_TRUSTED_FOR:
            self._keys = []
        named = (key for key in self._keys if header.get("kid") in (key.key_id, None))
        matching = [key for key in named if key.algorithm_name == header.get("alg")]
        return matching[0] if len(matching) == 1 else None

    async def _refetch(self) -> None:
        """Spaced out, so that made-up key ids cannot turn us on the issuer."""
        async with self._fetching:
            if time.monotonic() - self._tried < _BETWEEN_FETCHES:
                return
            try:
                self._keys = await asyncio.to_thread(signing_keys, self._issuer, self._jwks_url)
                self._fetched = time.monotonic()
            except (OSError, HTTPException, ValueError, KeyError, TypeError, jwt.PyJWTError, BackendError) as error:
                log.warning("Cannot fetch the signing keys of %s (see --jwks-url): %s", self._issuer, error)
            self._tried = time.monotonic()


def _is_address(audience: object, address: str | None) -> bool:
    """Clients differ in the case of the scheme and the host, and in a closing slash."""
    if address is None or not isinstance(audience, str):
        return False
    path = address.index("/", len("https://"))
    return audience[:path].lower() == address[:path].lower() and audience[path:].removesuffix("/") == address[path:]


def _roles_in(claims: Mapping[str, Any], name: str) -> frozenset[str]:
    """`name` is a claim or, failing that, a dotted path into one. Only scopes are split at spaces."""
    value: Any = claims
    for step in [name] if name in claims else name.split("."):
        value = value.get(step) if isinstance(value, Mapping) else None
    if isinstance(value, str):
        value = value.split() if name in SCOPE_CLAIMS else [value]
    return frozenset(role for role in value if isinstance(role, str)) if isinstance(value, list) else frozenset()
