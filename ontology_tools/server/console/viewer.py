"""Who is looking, and what the console may show them."""

from dataclasses import dataclass, replace

from ontology_tools.catalog.hierarchy import lineage
from ontology_tools.errors import BackendError, OntologyToolsError
from ontology_tools.registry import ToolRegistry
from ontology_tools.server.gate import Gate, Identity
from ontology_tools.view import ToolView


class Forbidden(OntologyToolsError):
    """The request is not the console's own, or asks for what only a curator may do."""


@dataclass(frozen=True)
class Viewer:
    gate: Gate
    identity: Identity
    """Who calls are made as. A curator sees every tool, but runs only those of their own roles."""
    view: ToolView
    _registry: ToolRegistry | None = None

    @property
    def curates(self) -> bool:
        """False while a curator views as a role, so that they get exactly what the role would."""
        return self._registry is not None

    @property
    def is_owner(self) -> bool:
        """Whether they see with no roles to obey, as a curator does too."""
        return self.view.caller.roles is None

    @property
    def classes(self) -> list[str]:
        """Those of the ontology that they may know. None while its rules cannot be confirmed."""
        sight = self.view.catalog.sight
        is_in_doubt = sight.ontology.guarded and not self.view.host.freshness.roles_are_trusted
        return [] if is_in_doubt and not self.is_owner else sight.classes

    @property
    def registry(self) -> ToolRegistry:
        if self._registry is None:
            raise Forbidden("Only a curator can do this.")
        return self._registry


class Curators:
    """Refuses, at start-up, options that would let more people curate than the operator meant."""

    def __init__(self, gate: Gate, served: ToolView, author: bool, role: str | None) -> None:
        if role is not None and not (author and gate.authenticates):
            raise BackendError("--author-role needs --author, and tokens that carry the role (--tokens or --issuer).")
        if author and gate.authenticates and not role:
            raise BackendError("With tokens, --author needs --author-role: the role of those who may change tools.")
        if author and not isinstance(served, ToolRegistry):
            raise BackendError(
                "A curator sees and changes every tool, so --author cannot go with --role, --domain or a caller's view."
            )
        self._gate, self._role = gate, role
        self._registry = served if author and isinstance(served, ToolRegistry) else None

    def viewer(self, identity: Identity, view_as: list[str] | None) -> Viewer:
        gate, is_curator = self._gate, self._includes(identity)
        if view_as is None:
            return (
                Viewer(gate, identity, gate.base, self._registry)
                if is_curator
                else Viewer(gate, identity, identity.view)
            )
        if not is_curator:
            raise Forbidden("Only a curator can view as a role.")
        view = gate.base.narrowed(roles=view_as, context=identity.view.caller.context)
        return Viewer(gate, replace(identity, view=view), view)

    def _includes(self, identity: Identity) -> bool:
        if self._registry is None or not self._gate.authenticates:
            return self._registry is not None
        return self._role in lineage(identity.view.caller.roles or (), self._registry.catalog.role_parents)
