"""Who may see which tools."""

from collections.abc import Callable, Iterable
from functools import lru_cache

from ontology_tools.catalog.hierarchy import lineage
from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import Tool

_VIEWS_KEPT = 64


def is_open(tool: Tool, require_roles: bool = False) -> bool:
    return not (tool.roles or tool.restricted or require_roles)


def visible_to(
    catalog: Catalog, roles: Iterable[str] | None, *, require_roles: bool = False, domains: tuple[str, ...] = ()
) -> Catalog:
    """What a caller with these roles may know of, in all of these domains. `roles=None` is the owner."""
    if roles is None and not domains:
        return catalog
    held = None
    if roles is not None:
        # Tokens carry many roles that no tool names; callers who differ only in those share a view.
        named = catalog.memo("roles", lambda: frozenset(role for t in catalog.tools.values() for role in t.roles))
        held = named.intersection(lineage(roles, catalog.role_parents))
    return catalog.memo("views", lambda: _view_maker(catalog))(held, require_roles, domains)


def _view_maker(catalog: Catalog) -> Callable[..., Catalog]:
    @lru_cache(maxsize=_VIEWS_KEPT)
    def view(held: frozenset[str] | None, require_roles: bool, domains: tuple[str, ...]) -> Catalog:
        def keep(tool: Tool) -> bool:
            allowed = held is None or is_open(tool, require_roles) or not held.isdisjoint(tool.roles)
            return allowed and all(domain in tool.domain for domain in domains)

        return catalog.narrowed(keep)

    return view
