"""What is missing from a catalog, or tangled in it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ontology_tools.catalog.access import is_open
from ontology_tools.catalog.hierarchy import lineage
from ontology_tools.catalog.links import CONCEPTS
from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import Tool
from ontology_tools.data.survey import Survey
from ontology_tools.discovery.links import dependencies, tools_by
from ontology_tools.insight.duplicates import alike_nodes, alike_tools, sketch_of
from ontology_tools.insight.network import network_of
from ontology_tools.language.english import listed
from ontology_tools.store.stored import StoredCatalog, name_of
from ontology_tools.syntax.patterns import Patterns

_NAMES_SHOWN = 8


class Gap(NamedTuple):
    kind: str
    subject: str
    message: str


def gaps_in(catalog: Catalog, survey: Survey | None, stored: StoredCatalog | None) -> Iterator[Gap]:
    queries = {name: sketch_of(tool) for name, tool in catalog.live.items()}
    unproduced = _unproduced(catalog)
    for model in unproduced:
        needing = _quoted(tool.name for tool in tools_by(catalog, "requires")[model])
        yield Gap("unproduced_data", model, f"'{model}' is required by {needing}, but no other live tool produces it.")
    if survey:
        yield from _unreached(catalog, (query.patterns for query in queries.values()), survey)
    for cycle in _cycles(catalog, unproduced):
        problem = f"{_quoted(cycle)} wait for one another, so none can run first."
        yield Gap("dependency_cycle", cycle[0], f"{problem} Drop a dependency, or add a tool that yields their data.")
    for tool in catalog.live.values():
        yield from _dependency_gaps(catalog, tool)
    for names, common in alike_tools(catalog, queries):
        yield Gap("duplicate_tools", names[0], f"{_quoted(names)} have {common}. Keep one, or say how they differ.")
    for name in catalog.live if len(catalog.live) > 1 else ():
        if not (network_of(catalog)[name] or catalog.live[name].builtin):
            problem = f"'{name}' shares no data, class, capability, domain or dependency with another tool."
            yield Gap("isolated_tool", name, f"{problem} Declare its edges, or run `infer`.")
    yield from _duplicate_nodes(catalog, stored)


def _unproduced(catalog: Catalog) -> list[str]:
    produced = {model for tool in catalog.live.values() for model in tool.produces if model not in tool.requires}
    return sorted(tools_by(catalog, "requires").keys() - produced)


def _unreached(catalog: Catalog, queries: Iterable[Patterns], survey: Survey) -> Iterator[Gap]:
    # We cannot see into a handler, so we take its tool's word.
    labels = {name for tool in catalog.live.values() if tool.endpoint for name in (*tool.for_class, *tool.produces)}
    types: set[str] = set()
    for patterns in queries:
        labels.update(*(survey.labels_of(patterns, variable) for variable in patterns.labels))
        types.update(*patterns.types.values())
    remedy = "`generate --include` writes tools for it."
    for label in survey.labels:
        if label not in labels:
            yield Gap("unreached_class", label, f"The data has :{label} nodes, but no live tool reads them. {remedy}")
    for name in survey.types:
        if name not in types:
            problem = f"The data has :{name} relationships, but no live tool names them."
            yield Gap("unreached_relationship", name, f"{problem} {remedy}")


def _cycles(catalog: Catalog, unproduced: list[str]) -> list[list[str]]:
    """Of DEPENDS_ON edges, and of data that comes only from tools which need it first."""
    import networkx as nx  # slow to load

    obtainable = _obtainable(catalog, unproduced)
    waits: list[tuple[str, str]] = []
    for name, tool in catalog.live.items():
        waits += [(name, needed.name) for needed, _ in dependencies(catalog, tool)]
        waits += [(name, f"data:{model}") for model in tool.requires if model not in obtainable]
        waits += [(f"data:{model}", name) for model in tool.produces if model not in obtainable]
    components = nx.strongly_connected_components(nx.DiGraph(waits))
    members = (sorted(node for node in component if node in catalog.live) for component in components)
    return sorted(tools for tools in members if len(tools) > 1)


def _obtainable(catalog: Catalog, given: list[str]) -> set[str]:
    lacking = {name: len(set(tool.requires)) for name, tool in catalog.live.items()}
    waiting = given + [model for tool in catalog.live.values() if not tool.requires for model in tool.produces]
    obtained: set[str] = set()
    while waiting:
        model = waiting.pop()
        if model not in obtained:
            obtained.add(model)
            for tool in tools_by(catalog, "requires").get(model, ()):
                lacking[tool.name] -= 1
                waiting += () if lacking[tool.name] else tool.produces
    return obtained


def _dependency_gaps(catalog: Catalog, tool: Tool) -> Iterator[Gap]:
    for name in tool.depends_on:
        if catalog.tools[name].deprecated:
            newer = catalog.replacement(name)
            remedy = f"Depend on '{newer}' instead." if newer else "Nothing replaces it, so no plan includes either."
            problem = f"'{tool.name}' depends on '{name}', which is deprecated."
            yield Gap("deprecated_dependency", tool.name, f"{problem} {remedy}")
    for needed, _ in dependencies(catalog, tool):
        if is_open(needed):
            continue
        shut_out = [role for role in tool.roles if set(needed.roles).isdisjoint(lineage([role], catalog.role_parents))]
        if shut_out or is_open(tool):
            who = f"the role {_quoted(shut_out, 'or')}" if shut_out else "no role"
            problem = f"A caller with {who} can call '{tool.name}' but not '{needed.name}', which it depends on."
            yield Gap("forbidden_dependency", tool.name, f"{problem} Give both the same roles.")


def _duplicate_nodes(catalog: Catalog, stored: StoredCatalog | None) -> Iterator[Gap]:
    for label, names in alike_nodes(catalog):
        problem = f"The {label} nodes {_quoted(names)} look like one thing, but their tools do not meet."
        yield Gap("duplicate_nodes", names[0], f"{problem} Use one spelling.")
    if stored is None:
        return
    for label in CONCEPTS:
        copies = Counter(map(name_of, stored.labelled(label)))
        for name in sorted(name for name, count in copies.items() if name and count > 1):
            problem = f"{copies[name]} {label} nodes are named '{name}'. They are read as one"
            yield Gap("duplicate_nodes", name, f"{problem}, but your own queries see each. Merge them.")


def _quoted(names: Iterable[str], conjunction: str = "and") -> str:
    quoted = [f"'{name}'" for name in sorted(names)]
    more = [f"{len(quoted) - _NAMES_SHOWN} more"] if len(quoted) > _NAMES_SHOWN else []
    return listed(quoted[:_NAMES_SHOWN] + more, conjunction)
