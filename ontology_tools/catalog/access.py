"""Who may see which tools."""

from collections.abc import Callable, Iterable
from functools import lru_cache

from ontology_tools.catalog.hierarchy import lineage
from ontology_tools.catalog.sight import Sight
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
        # Tokens carry many roles that nothing names; callers who differ only in those share a view.
        held = roles_named(catalog).intersection(lineage(roles, catalog.role_parents))
    return catalog.memo("views", lambda: _view_maker(catalog))(held, require_roles, domains)


def roles_named(catalog: Catalog) -> frozenset[str]:
    """By a tool or by the ontology."""
    tools = catalog.tools.values()
    return catalog.memo("roles", lambda: catalog.sight.ontology.roles.union(*(tool.roles for tool in tools)))


def sight_of(catalog: Catalog, role: str) -> Sight:
    """For someone who holds just this role. An empty one is none."""
    held = frozenset(lineage([role], catalog.role_parents))
    return catalog.memo(("sight", held), lambda: Sight(catalog.sight.ontology, held))


def may_call(tool: Tool, sight: Sight, require_roles: bool) -> bool:
    if sight.roles is None:
        return True
    if tool.builtin == "read_cypher" and sight.scoped:  # it cannot be narrowed
        return False
    if tool.request and tool.request["from"] not in sight.classes:
        return False
    return is_open(tool, require_roles) or not sight.roles.isdisjoint(tool.roles)


def _view_maker(catalog: Catalog) -> Callable[..., Catalog]:
    @lru_cache(maxsize=_VIEWS_KEPT)
    def view(held: frozenset[str] | None, require_roles: bool, domains: tuple[str, ...]) -> Catalog:
        sight = Sight(catalog.sight.ontology, held)

        def keep(tool: Tool) -> bool:
            return may_call(tool, sight, require_roles) and all(domain in tool.domain for domain in domains)

        return catalog.narrowed(keep, sight)

    return view
