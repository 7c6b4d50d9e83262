"""The immutable catalog that listing, searching, planning and authorising work on."""

import threading
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeVar

from ontology_tools.catalog.hierarchy import Hierarchy
from ontology_tools.catalog.links import TOOL_LINKS
from ontology_tools.catalog.ontology import Ontology
from ontology_tools.catalog.sight import Sight
from ontology_tools.catalog.tool import Tool
from ontology_tools.errors import UnknownToolError, did_you_mean

T = TypeVar("T")
_NO_SIGHT = Sight(Ontology(), None)


class Finding(NamedTuple):
    tool: str
    severity: Literal["error", "warning", "note"]
    message: str


@dataclass(frozen=True, eq=False)
class Catalog:
    """A caller's catalog (see `narrowed`) holds no trace of the tools that are hidden from them."""

    tools: Mapping[str, Tool] = field(default_factory=dict)
    """By name, sorted, deprecated ones included. Their edges name only tools that are here."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    successors: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For a superseded tool: the live tools that replace it, directly or not, the newest first."""
    blocked: frozenset[str] = frozenset()
    """The tools that depend on one that is missing or hidden."""
    class_parents: Hierarchy = field(default_factory=dict)
    role_parents: Hierarchy = field(default_factory=dict)
    descriptions: Mapping[tuple[str, str], str] = field(default_factory=dict)
    """Every concept (Capability, DataModel and so on) by kind and name. The text may be empty."""
    definitions: Mapping[str, Tool] = field(default_factory=dict)
    """Owner only: each tool as it was declared, without derived edges or deprecation by a successor."""
    findings: tuple[Finding, ...] = ()
    """Owner only: what was wrong in the graph. A tool with an error is left out of `tools`."""
    sight: Sight = field(default=_NO_SIGHT, repr=False)
    """The ontology, for this caller."""
    _memos: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)
    _locks: dict[Hashable, threading.Lock] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def live(self) -> Mapping[str, Tool]:
        """The tools that are not deprecated: the only ones to offer, find or plan with."""
        return {name: tool for name, tool in self.tools.items() if not tool.deprecated}

    @cached_property
    def faulty(self) -> list[str]:
        """Owner only: the sorted names of the tools that were left out."""
        return sorted({finding.tool for finding in self.findings if finding.severity == "error"})

    def resolve(self, name: str) -> Tool:
        """The tool with this name or alias."""
        if tool := self.tools.get(self.aliases.get(name, name)):
            return tool
        for finding in self.findings:
            if finding.tool == name and finding.severity == "error":
                raise UnknownToolError(f"Tool '{name}' is faulty and is not served. {finding.message}")
        raise UnknownToolError(f"There is no tool named '{name[:100]}'.{did_you_mean(name, self.live)}")

    def replacement(self, name: str) -> str | None:
        return next(iter(self.successors.get(name, ())), None)

    def memo(self, key: Hashable, build: Callable[[], T]) -> T:
        """Something computed from this snapshot, such as an index: built once, and dropped with it."""
        if key not in self._memos:
            with self._locks.setdefault(key, threading.Lock()):
                if key not in self._memos:
                    self._memos[key] = build()
        value: T = self._memos[key]
        return value

    def narrowed(self, keep: Callable[[Tool], bool], sight: Sight | None = None) -> "Catalog":
        """The catalog as it would be if only these tools had ever existed. Deprecation stands."""
        kept = {name: tool for name, tool in self.tools.items() if keep(tool)}
        sight = sight or self.sight
        unseen = set(sight.ontology.askable).difference(sight.classes, *(tool.for_class for tool in kept.values()))
        return Catalog(
            tools={name: without_links_beyond(tool, kept) for name, tool in kept.items()},
            aliases={alias: name for alias, name in self.aliases.items() if name in kept},
            successors={
                name: tuple(filter(kept.__contains__, newer)) for name, newer in self.successors.items() if name in kept
            },
            blocked=frozenset(
                name
                for name, tool in kept.items()
                if name in self.blocked or any(needed not in kept for needed in tool.depends_on)
            ),
            class_parents={name: parents for name, parents in self.class_parents.items() if name not in unseen},
            role_parents=self.role_parents,
            descriptions={
                (kind, name): text
                for (kind, name), text in self.descriptions.items()
                if kind != "Class" or name not in unseen
            },
            sight=sight,
        )


def without_links_beyond(tool: Tool, known: Mapping[str, Tool]) -> Tool:
    if all(name in known for name in (*tool.depends_on, *tool.supersedes, *tool.similar_to)):
        return tool
    links: dict[str, Any] = {key: tuple(name for name in getattr(tool, key) if name in known) for key in TOOL_LINKS}
    derived = tuple(edge for edge in tool.derived if edge.key not in TOOL_LINKS or edge.target in known)
    return replace(tool, derived=derived, **links)
