"""From a caller and a name to the tool that they may run."""

from typing import NamedTuple

from ontology_tools.catalog.access import is_open, visible_to
from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import DEFAULT_TIMEOUT, Tool
from ontology_tools.errors import StaleRolesError
from ontology_tools.execution.caller import Caller
from ontology_tools.execution.policy import Policy
from ontology_tools.execution.waiting import Waiter
from ontology_tools.store import CatalogStore
from ontology_tools.store.lazy_catalog import LazyCatalog

_REMEMBERED = 16_384


class Resolved(NamedTuple):
    tool: Tool
    notes: tuple[str, ...]
    catalog: Catalog
    """As the caller may know it. It may lack the other tools."""
    snapshot: LazyCatalog
    """The one in which it was found."""
    has_guesses: bool


class Resolver:
    """Finding a tool can take seconds, if the catalog must be read or narrowed first. So that is done on a thread,
    and each finding is remembered for as long as its snapshot is current.
    """

    def __init__(self, store: CatalogStore, policy: Policy) -> None:
        self._live, self._policy = store.live, policy
        self._found: dict[object, Resolved] = {}
        self._live.subscribe(self._found.clear)  # they would keep old snapshots alive

    def catalog_for(self, caller: Caller) -> Catalog:
        return self._narrowed(self._live.snapshot().whole(), caller)

    def find(self, caller: Caller, name: str) -> Resolved:
        """A forbidden tool raises the same `UnknownToolError` as one that does not exist."""
        if not self._live.freshness.was_ever_read:
            self._live.refresh()
        found = self._find_in(self._live.snapshot(), caller, name)
        if found.has_guesses:  # a write tool may have put the first data there that tells a type
            found = self._find_in(self._live.snapshot(retyped=True), caller, name)
        return found

    async def resolve(self, caller: Caller, name: str, wait: Waiter) -> Resolved:
        key = (caller.roles, caller.domains, name)
        found = self._found.get(key)
        if not (found and self._live.is_current(found.snapshot, retyped=found.has_guesses)):
            wait.allow(self._policy.limits(found.tool).timeout if found else self._policy.timeout or DEFAULT_TIMEOUT)
            found = await wait.on_thread(lambda: self.find(caller, name))
            if len(self._found) >= _REMEMBERED:
                self._found.clear()
            self._found[key] = found
        if not (is_open(found.tool, self._policy.require_roles) or self._live.freshness.roles_are_trusted):
            raise StaleRolesError(
                f"{found.tool.name} is restricted, and its roles cannot be confirmed: the catalog is unreadable."
            )
        return found

    def _find_in(self, snapshot: LazyCatalog, caller: Caller, name: str) -> Resolved:
        catalog = self._narrowed(snapshot.part_with(name), caller)
        if name not in catalog.tools:  # an alias, or a mistake that deserves a hint
            catalog = self._narrowed(snapshot.whole(), caller)
        tool = catalog.resolve(name)
        has_guesses = any(parameter.guessed for parameter in tool.parameters)
        return Resolved(tool, _deprecation(tool, catalog), catalog, snapshot, has_guesses)

    def _narrowed(self, catalog: Catalog, caller: Caller) -> Catalog:
        return visible_to(catalog, caller.roles, require_roles=self._policy.require_roles, domains=caller.domains)


def _deprecation(tool: Tool, catalog: Catalog) -> tuple[str, ...]:
    if not tool.deprecated:
        return ()
    newer = catalog.replacement(tool.name)
    return (f"Note: {tool.name} is deprecated." + (f" Use {newer} instead." if newer else ""),)
