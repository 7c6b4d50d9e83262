"""From single tools to a Catalog: what can only be settled by seeing them all."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from ontology_tools.backends.protocol import Backend
from ontology_tools.catalog.builtins import DESCRIPTIONS
from ontology_tools.catalog.hierarchy import Hierarchy, lineage
from ontology_tools.catalog.links import CONCEPTS, TOOL_LINKS
from ontology_tools.catalog.schema import Schema
from ontology_tools.catalog.sight import Sight
from ontology_tools.catalog.snapshot import Catalog, Finding, without_links_beyond
from ontology_tools.catalog.tool import Tool
from ontology_tools.errors import did_you_mean
from ontology_tools.store.ontology_nodes import read_ontology
from ontology_tools.store.reading import read_tools
from ontology_tools.store.stored import StoredCatalog, name_of
from ontology_tools.store.vetting import vetted

_HINTS_GIVEN = 20


def assemble(
    stored: StoredCatalog, sample: Schema, data: Backend | None = None, only: set[str] | None = None
) -> Catalog:
    """`sample` is what undeclared parameters are typed from."""
    read = [vetted(data, stored, each) if data else each for each in read_tools(stored, sample, only)]
    findings = [each for each in read if isinstance(each, Finding)]
    definitions = {each.name: each for each in read if isinstance(each, Tool)}
    aliases = _aliases(definitions, stored, findings)
    linked = {name: _linked(tool, aliases) for name, tool in definitions.items()}
    findings += _loose_ends(linked)
    tools = {name: without_links_beyond(tool, linked) for name, tool in linked.items()}
    superseded_by: dict[str, tuple[str, ...]] = defaultdict(tuple)
    for tool in tools.values():
        for old in tool.supersedes:
            superseded_by[old] += (tool.name,)
    tools |= {name: replace(tools[name], deprecated=True) for name in superseded_by}
    successors = {name: _successors(name, superseded_by, tools) for name in superseded_by}
    findings += (
        Finding(name, "warning", "It is superseded, but by no live tool. Look for a cycle of SUPERSEDES edges.")
        for name, newer in successors.items()
        if not newer
    )
    class_parents, descriptions = _hierarchy(stored, "Class"), _descriptions(stored)
    of_classes = {name: text for (kind, name), text in descriptions.items() if kind == "Class"}
    return Catalog(
        tools=tools,
        aliases=aliases,
        successors=successors,
        blocked=frozenset(name for name in tools if tools[name].depends_on != linked[name].depends_on),
        class_parents=class_parents,
        role_parents=_hierarchy(stored, "Role"),
        descriptions=descriptions,
        definitions=definitions,
        findings=tuple(findings),
        sight=Sight(read_ontology(stored, class_parents, of_classes), None),
    )


def _aliases(tools: Mapping[str, Tool], stored: StoredCatalog, findings: list[Finding]) -> dict[str, str]:
    claims: dict[str, list[str]] = defaultdict(list)
    for tool in tools.values():
        for alias in tool.aliases:
            claims[alias].append(tool.name)
    aliases = {}
    for alias, names in claims.items():
        if alias not in stored.tools and len(names) == 1:
            aliases[alias] = names[0]
        elif names != [alias]:
            why = "a tool has that name" if alias in stored.tools else f"{len(names)} tools claim it"
            findings += (Finding(name, "warning", f"The alias '{alias}' is ignored: {why}.") for name in names)
    return aliases


def _linked(tool: Tool, aliases: Mapping[str, str]) -> Tool:
    """As it is served: with derived edges of the kinds that it does not declare, and tools under their real names."""
    changed: dict[str, Any] = {}
    if tool.builtin and not (tool.description or tool.request):
        changed["description"] = DESCRIPTIONS.get(tool.builtin, "")
    if tool.builtin == "read_cypher":  # it reads everything, so it is never open
        changed["restricted"] = True
    if tool.derived:
        changed["derived"] = derived = tuple(edge for edge in tool.derived if not getattr(tool, edge.key))
        for edge in derived:
            changed[edge.key] = tuple(dict.fromkeys((*changed.get(edge.key, ()), edge.target)))
    for key in TOOL_LINKS:
        names = changed.get(key) or getattr(tool, key)
        if names and (tool.name in names or not aliases.keys().isdisjoint(names)):
            real = dict.fromkeys(aliases.get(name, name) for name in names)
            changed[key] = tuple(name for name in real if name != tool.name)
    return replace(tool, **changed) if changed else tool


def _loose_ends(tools: Mapping[str, Tool]) -> Iterator[Finding]:
    hints = 0
    for tool in tools.values():
        if not tool.description:
            yield Finding(tool.name, "warning", "It has no description, so a model cannot tell when to use it.")
        for name in tool.depends_on:
            if name not in tools:
                hints += 1  # each hint reads every name
                hint = did_you_mean(name, tools) if hints <= _HINTS_GIVEN else ""
                yield Finding(tool.name, "warning", f"It depends on '{name}', which is missing or faulty.{hint}")


def _successors(name: str, superseded_by: Hierarchy, tools: Mapping[str, Tool]) -> tuple[str, ...]:
    """The highest version first and, among equals, the one furthest along the chain."""
    live = [each for each in reversed(lineage([name], superseded_by)) if not tools[each].deprecated]
    return tuple(sorted(live, key=lambda each: _version_order(tools[each].version), reverse=True))


def _version_order(version: str | None) -> list[str]:
    return [part.rjust(20, "0") for part in (version or "").lstrip("v").split(".")]


def _hierarchy(stored: StoredCatalog, label: str) -> Hierarchy:
    parents: dict[str, set[str]] = defaultdict(set)
    for edge in stored.parent_edges:
        child, parent = stored.members.get(edge.start), stored.members.get(edge.end)
        if child and parent and label in child.labels and label in parent.labels and name_of(child) and name_of(parent):
            parents[name_of(child)].add(name_of(parent))
    return {name: tuple(sorted(names)) for name, names in sorted(parents.items())}


def _descriptions(stored: StoredCatalog) -> dict[tuple[str, str], str]:
    texts: dict[tuple[str, str], set[str]] = defaultdict(set)
    for node in stored.members.values():
        for label in node.labels:
            if label in CONCEPTS and name_of(node):
                texts[label, name_of(node)].add(str(node.properties.get("description", "")))
    return {key: " ".join(sorted(each)).strip() for key, each in sorted(texts.items())}
