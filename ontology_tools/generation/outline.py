"""The classes and relationships to write tools for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import Any

from ontology_tools.errors import DefinitionError, did_you_mean
from ontology_tools.syntax.tokens import quote_name


@dataclass(frozen=True)
class Property:
    name: str
    type: str = ""
    """A parameter type if its values can be compared and sorted, else empty."""
    description: str = ""
    choices: tuple[Any, ...] = ()


@dataclass(frozen=True)
class NodeClass:
    """A class of nodes."""

    name: str
    labels: tuple[str, ...]
    """A node is of this class if it has any of them."""
    description: str = ""
    ancestors: tuple[str, ...] = ()
    properties: Mapping[str, Property] = field(default_factory=dict)
    key: str | None = None
    is_key_unique: bool = False
    marks: tuple[str, ...] = ()
    """Properties that give away a catalog node, where the catalog uses the same label."""
    example: Mapping[str, Any] = field(default_factory=dict)
    """The properties of one node, if they may be copied."""
    accents: str = ""
    """The accented letters that its texts hold."""

    # Only an ontology gives these.
    title: tuple[str, ...] = ()
    roles: tuple[str, ...] | None = None
    """None if it is open."""
    not_labels: tuple[str, ...] = ()
    """A node that has one of these too obeys rules that its tools cannot."""

    def pattern(self, variable: str) -> str:
        return f"({variable}:{'|'.join(map(quote_name, self.labels))})"

    def guards(self, variable: str) -> list[str]:
        guards = [f"NOT '{mark}' IN keys({variable})" for mark in self.marks]
        return guards + [f"NOT {variable}:{quote_name(label)}" for label in self.not_labels]


@dataclass(frozen=True)
class Relation:
    type: str
    start: str
    end: str
    """Names of classes."""
    description: str = ""
    properties: Mapping[str, Property] = field(default_factory=dict)
    example: tuple[object, object] | None = None
    """The key of a node at its start, and of one at its end, if they may be copied."""

    # Only an ontology gives these.
    names: tuple[str | None, str | None] | None = None
    """Of the link from its start, and of the one from its end."""
    edge_class: str | None = None
    roles: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Outline:
    kinds: Mapping[str, NodeClass]
    relations: Sequence[Relation]
    parents: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    scope: Property | None = None

    def among(self, kinds: Iterable[NodeClass]) -> "Outline":
        kept = {kind.name: kind for kind in kinds}
        return replace(self, kinds=kept, relations=[r for r in self.relations if r.start in kept and r.end in kept])


class Choice:
    """What `--include` and `--exclude` let through. Each entry is a name or a shell pattern."""

    def __init__(self, include: Iterable[str], exclude: Iterable[str]) -> None:
        self._include, self._exclude = list(include), list(exclude)
        self._used: set[str] = set()
        self._seen: set[str] = set()

    def excludes(self, name: str) -> bool:
        return self._matches(self._exclude, name)

    def excludes_property(self, owner: str, name: str) -> bool:
        return self._matches([entry for entry in self._exclude if "." in entry], f"{owner}.{name}")

    def narrow(self, outline: Outline) -> Outline:
        """An included relationship type brings the classes at its ends."""
        types = {relation.type for relation in outline.relations}
        banned = set(filter(self.excludes, [*types, *outline.kinds]))
        wanted = {name for name in [*types, *outline.kinds] if not self._include or self._matches(self._include, name)}
        relations = [
            r for r in outline.relations if r.type not in banned and (r.type in wanted or {r.start, r.end} <= wanted)
        ]
        wanted.update(end for relation in relations for end in (relation.start, relation.end))
        kinds = (
            replace(kind, labels=tuple(label for label in kind.labels if label not in banned))
            for name, kind in outline.kinds.items()
            if name in wanted - banned
        )
        return replace(outline, relations=relations).among(kind for kind in kinds if kind.labels)

    def refuse_unused(self) -> None:
        """A misspelt exclusion would expose what it was meant to hide."""
        for option, entries in (("--include", self._include), ("--exclude", self._exclude)):
            for entry in (entry for entry in entries if entry not in self._used):
                what = "label or relationship type" if option == "--include" else "label, type or Label.property"
                hint = " Repeat the option for each name." if "," in entry else did_you_mean(entry, self._seen)
                raise DefinitionError(f"{option} '{entry}' matches no {what} that tools would be written for.{hint}")

    def _matches(self, entries: list[str], name: str) -> bool:
        matching = {entry for entry in entries if entry == name or fnmatchcase(name, entry)}
        self._seen.add(name)
        self._used |= matching
        return bool(matching)
