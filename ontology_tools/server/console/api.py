"""`POST /console/api/NAME` calls the action of that name with the viewer, and the body's keys as its arguments."""

import inspect
import json
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, ValidationError, validate_call
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from ontology_tools.catalog.config import Fault
from ontology_tools.errors import BackendError, BusyError, DefinitionError, OntologyToolsError, UnknownToolError
from ontology_tools.execution.replies import for_model
from ontology_tools.operations.authoring import EditConflict
from ontology_tools.server.auth import Unauthenticated
from ontology_tools.server.console import advice
from ontology_tools.server.console.files import HEADERS
from ontology_tools.server.console.viewer import Curators, Forbidden
from ontology_tools.server.gate import Gate

Action = Callable[..., Any]
_MAX_REQUESTS = 32
_STATUSES = {
    Unauthenticated: 401,
    Forbidden: 403,
    UnknownToolError: 404,
    EditConflict: 409,
    BusyError: 503,
    BackendError: 503,
    OntologyToolsError: 422,
}
"""The first that fits."""


class _Body(BaseModel, extra="allow"):
    view_as: list[str] | None = None


class Api:
    def __init__(
        self, gate: Gate, curators: Curators, *, for_all: Iterable[Action], for_curators: Iterable[Action]
    ) -> None:
        self._gate, self._curators = gate, curators
        checked = validate_call(config=ConfigDict(arbitrary_types_allowed=True))
        self._for_all = {action.__name__: checked(action) for action in for_all}
        self._for_curators = {action.__name__: checked(action) for action in for_curators}
        self._under_way = 0

    async def answer(self, request: Request) -> Response:
        self._under_way += 1
        try:
            if self._under_way > _MAX_REQUESTS:
                raise BusyError("The console is busy. Try again shortly.")
            return _json(await self._act(request))
        except ValidationError as error:
            first = error.errors()[0]
            return _json({"error": f"Bad request: {first['msg']} {list(first['loc'])}."}, 400)
        except OntologyToolsError as error:
            status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
            return _json(_refusal(error), status)
        finally:
            self._under_way -= 1

    async def _act(self, request: Request) -> object:
        _refuse_other_sites(request)
        identity = await self._gate.identify(request)
        body = _Body.model_validate_json(await request.body())
        viewer = await run_in_threadpool(self._curators.viewer, identity, body.view_as)
        name = request.path_params["action"]
        action = self._for_all.get(name) or (self._for_curators.get(name) if viewer.curates else None)
        if action is None:
            raise Forbidden("Only a curator can do this." if name in self._for_curators else "There is no such action.")
        try:
            return await _perform(partial(action, viewer, **body.model_extra or {}))
        except BackendError as error:
            if viewer.curates or identity.view.caller.roles is None:
                raise
            raise BackendError(for_model("The request", error)) from error


def _refusal(error: OntologyToolsError) -> dict[str, Any]:
    """`in_doubt` says that a write may have gone through all the same, as the graph failed us."""
    message = str(error)
    refusal = {"error": message, "in_doubt": isinstance(error, BackendError)}
    if isinstance(error, DefinitionError):
        refusal["error"] = advice.reworded(message)
    if isinstance(error, Fault):
        refusal |= {"path": error.path, "fix": advice.fix_for_fault(message)}
    return refusal


async def _perform(action: partial[Any]) -> object:
    return await action() if inspect.iscoroutinefunction(action) else await run_in_threadpool(action)


def _refuse_other_sites(request: Request) -> None:
    """Stricter than the server's own guard: not even an origin that may call /mcp may use the console."""
    headers = request.headers
    if "sec-fetch-site" in headers:
        is_ours = headers["sec-fetch-site"] == "same-origin"
    else:  # browsers send it only to HTTPS and loopback
        is_ours = "origin" not in headers or urlsplit(headers["origin"]).netloc == headers.get("host")
    # No form can send this type.
    if not is_ours or headers.get("content-type", "").partition(";")[0] != "application/json":
        raise Forbidden("Only the console's own page may call this, with a JSON body.")


def _json(content: object, status: int = 200) -> Response:
    challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    return Response(json.dumps(content), status, HEADERS | challenge, "application/json")
