"""The way in to the tools, for MCP and the console alike: who is calling."""

import math
from dataclasses import dataclass

from starlette.requests import HTTPConnection

from ontology_tools.errors import BackendError
from ontology_tools.execution.caller import FrontEnd
from ontology_tools.server.auth import Unauthenticated, Verifier
from ontology_tools.server.oauth import ProtectedResource
from ontology_tools.view import ToolView

MAX_CALLS = 64


@dataclass(frozen=True)
class Identity:
    view: ToolView
    subject: str | None = None
    """As a token gave it."""
    expires: float = math.inf
    """In Unix time."""


class Gate:
    """Without `verify`, every caller is whoever `served` stands for: the owner, if it is the registry."""

    def __init__(
        self,
        served: ToolView,
        verify: Verifier | None = None,
        resource: ProtectedResource | None = None,
        *,
        max_calls: int = MAX_CALLS,
        log_arguments: bool = False,
        curator_role: str | None = None,
    ) -> None:
        if verify and (served.caller.roles is not None or served.caller.context):
            raise BackendError(
                "Tokens give each caller their roles and context, so the server cannot have its own as well. "
                "Drop --role and --context, or pass the registry instead of one caller's view."
            )
        self.base = served.narrowed(front_end=FrontEnd(max_calls, log_arguments, curator_role))
        self.authenticates = verify is not None
        self._verify, self._resource = verify, resource
        self._anyone = Identity(self.base)

    async def identify(self, request: HTTPConnection | None) -> Identity:
        """`request` is None on stdio. Raises `BackendError` if the issuer's keys are out of reach."""
        if self._verify is None:
            return self._anyone
        scheme, _, token = (request.headers.get("authorization", "") if request else "").partition(" ")
        if scheme.lower() != "bearer" or not token.strip():
            raise Unauthenticated("This server needs a token. Send the header `Authorization: Bearer TOKEN`.")
        address = self._resource.own_address(request) if self._resource and request else None
        bearer = await self._verify(token.strip(), address)
        view = self.base.narrowed(roles=bearer.roles, context=bearer.claims)
        return Identity(view, bearer.claims.get("sub"), bearer.expires)
