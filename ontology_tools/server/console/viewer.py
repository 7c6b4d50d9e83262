"""Who is looking, and what the console may show them."""

from dataclasses import dataclass, replace

from ontology_tools.catalog.snapshot import lineage
from ontology_tools.errors import BackendError, OntologyToolsError
from ontology_tools.execution.runtime import Runtime
from ontology_tools.server.gate import Gate, Identity
from ontology_tools.view import ToolView, caller_of, runtime_of, with_caller


class Forbidden(OntologyToolsError):
    """The request is not the console's own, or asks for what only a curator may do."""


@dataclass(frozen=True)
class Viewer:
    gate: Gate
    identity: Identity
    """Who calls are made as. A curator sees every tool, but runs only those of their own roles."""
    view: ToolView
    curates: bool = False
    """False while a curator views as a role, so that they get exactly what the role would."""

    @property
    def runtime(self) -> Runtime:
        return runtime_of(self.view)


class Curators:
    """Refuses, at start-up, options that would let more people curate than the operator meant."""

    def __init__(self, gate: Gate, author: bool, role: str | None) -> None:
        caller = caller_of(gate.base)
        if role is not None and not (author and gate.authenticates):
            raise BackendError("--author-role needs --author, and tokens that carry the role (--tokens or --issuer).")
        if author and gate.authenticates and not role:
            raise BackendError("With tokens, --author needs --author-role: the role of those who may change tools.")
        if author and (caller.roles is not None or caller.domains):
            raise BackendError(
                "A curator sees and changes every tool, so --author cannot go with --role, --domain or a caller's view."
            )
        self._gate, self._author, self._role = gate, author, role

    def viewer(self, identity: Identity, view_as: list[str] | None) -> Viewer:
        gate = self._gate
        is_curator = self._includes(identity)
        if view_as is None:
            return Viewer(gate, identity, gate.base if is_curator else identity.view, is_curator)
        if not is_curator:
            raise Forbidden("Only a curator can view as a role.")
        roles = frozenset(view_as)
        view = with_caller(gate.base, replace(caller_of(identity.view), roles=roles))
        return Viewer(gate, replace(identity, view=view, roles=roles), view)

    def _includes(self, identity: Identity) -> bool:
        if not (self._author and self._gate.authenticates):
            return self._author
        return self._role in lineage(identity.roles, self._gate.base.catalog.role_parents)
