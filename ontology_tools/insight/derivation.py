"""The edges that a catalog's queries imply."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import Confidence, Derived, Tool
from ontology_tools.data import keys
from ontology_tools.data.survey import Survey
from ontology_tools.discovery.links import weakest
from ontology_tools.insight.similarity import overlapping, stems_of
from ontology_tools.insight.usage import Usage, Value, usages_of
from ontology_tools.progress import Progress
from ontology_tools.syntax.flow import WHOLE
from ontology_tools.syntax.tree import Variable

_SUBSTITUTES = 3
_SOMEWHAT_ALIKE, _ALIKE = 0.35, 0.6
_NEARLY_UNIQUE = 0.8


class _Found(NamedTuple):
    """A node that a property stands for."""

    label: str
    confidence: Confidence
    spelt: str


def derive(catalog: Catalog, survey: Survey, progress: Progress) -> dict[str, list[Derived]]:
    """By tool. A tool gets no edge of a kind that it declares."""
    usages = {}
    for done, (name, tool) in enumerate(catalog.definitions.items(), 1):
        usages[name] = usages_of(tool.cypher_query) if tool.cypher_query else []
        progress("Reading queries", done, len(catalog.definitions))
    judge = _Judge(survey, [usage for each in usages.values() for usage in each])
    edges = {}
    for name, tool in catalog.definitions.items():
        edges[name] = _strongest(edge for usage in usages[name] for edge in judge.edges(tool, usage))
        edges[name] = [edge for edge in edges[name] if not getattr(tool, edge.key)]
    for name, edge in list(_substitutes(catalog, usages, edges)):
        edges[name].append(edge)
    return edges


def _strongest(edges: Iterable[Derived]) -> list[Derived]:
    best: dict[tuple[str, str], Derived] = {}
    for edge in sorted(edges, key=lambda edge: edge.confidence == "AMBIGUOUS"):
        best.setdefault((edge.key, edge.target), edge)
    return sorted(best.values())


class _Judge:
    def __init__(self, survey: Survey, usages: list[Usage]) -> None:
        self._survey = survey
        survey.read_ahead(label for usage in usages for labels in usage.patterns.labels.values() for label in labels)
        self._nodes = survey.nodes
        self._identifying = cache(self._how_surely)
        self._key = cache(self._key_of)
        self._looked_up_by = {
            (label, lookup.node.key)
            for usage in usages
            for lookup in usage.lookups
            for label in survey.labels_of(usage.patterns, lookup.node.variable)
            if lookup.exact
        }

    def edges(self, tool: Tool, usage: Usage) -> Iterator[Derived]:
        # The model does not supply a bound parameter, so nothing has to produce it.
        supplied = {each.name for each in tool.parameters if each.required and not (each.bind or each.embed)}
        returned = [(value, found) for value in usage.returned for found in self._found(usage, value)]
        given: set[Variable] = set()
        subjects = []
        for lookup in usage.lookups:
            node = next(self._found(usage, lookup.node), None)
            # A search that returns the keys of what it finds is where a chain starts.
            starts_chain = not lookup.exact and any(each.variable is lookup.node.variable for each, _ in returned)
            if node is None or starts_chain:
                continue
            subjects.append(Derived("for_class", node.label, "INFERRED", f"it starts from {node.spelt}"))
            if lookup.parameter in supplied:
                given.add(lookup.node.variable)
                how = "identifies" if lookup.exact and node.confidence == "INFERRED" else "may identify"
                confidence = node.confidence if lookup.exact else "AMBIGUOUS"
                yield Derived("requires", node.label, confidence, f"${lookup.parameter} {how} {node.spelt}")
        for value, node in returned:
            if value.variable not in given:
                is_usable = value.key in (WHOLE, self._key(node.label)) or (node.label, value.key) in self._looked_up_by
                confidence = weakest([node.confidence, "INFERRED" if is_usable else "AMBIGUOUS"])
                yield Derived("produces", node.label, confidence, f"it returns {node.spelt}")
        for label in [label for labels in usage.patterns.labels.values() for label in labels][:1]:
            subjects.append(Derived("for_class", label, "INFERRED", f":{label} is the first label in its query"))
        yield from subjects[:1]

    def _found(self, usage: Usage, value: Value) -> Iterator[_Found]:
        labels = self._survey.labels_of(usage.patterns, value.variable)
        is_certain = len(labels) == 1 or bool(usage.patterns.labels[value.variable])
        for label in labels:
            if confidence := self._identifying(label, value.key):
                spelt = f"a :{label} node" + (f" by `{value.key}`" if value.key else "")
                yield _Found(label, confidence if is_certain else "AMBIGUOUS", spelt)

    def _key_of(self, label: str) -> str | None:
        nodes = self._nodes(label)
        return next(iter(keys.candidates(label, nodes, set().union(*nodes))), None)

    def _how_surely(self, label: str, key: str) -> Confidence | None:
        """Whether this property identifies a node with this label."""
        nodes = self._nodes(label)
        if key == WHOLE or keys.identifies(label, nodes, key):
            return "INFERRED"
        if not nodes:
            return "AMBIGUOUS" if keys.sounds_like_key(label, key) else None
        is_nearly = keys.sounds_like_key(label, key) and keys.distinctness(nodes, key) >= _NEARLY_UNIQUE
        return "AMBIGUOUS" if is_nearly or key == self._key(label) else None


def _labels_and_types(usage: Usage) -> set[str]:
    return set().union(*usage.patterns.labels.values(), *usage.patterns.types.values())


def _substitutes(
    catalog: Catalog, usages: Mapping[str, list[Usage]], edges: Mapping[str, list[Derived]]
) -> Iterator[tuple[str, Derived]]:
    """Only a live tool that yields the same data, and likewise reads or writes, can stand in for another."""
    groups: dict[object, dict[str, frozenset[str]]] = defaultdict(dict)
    reads: dict[str, set[str]] = {}
    for name in catalog.live:
        tool = catalog.definitions[name]
        produces = tool.produces or [edge.target for edge in edges[name] if edge.key == "produces"]
        reads[name] = {f":{each}" for usage in usages[name] for each in _labels_and_types(usage)}
        features = frozenset([*stems_of(f"{name} {tool.description}"), *reads[name]])
        subject = () if produces else tool.for_class or [e.target for e in edges[name] if e.key == "for_class"]
        groups[tool.read_only, frozenset(produces), frozenset(subject)][name] = features
    for group in groups.values():
        for name, close in overlapping(group, _SOMEWHAT_ALIKE):
            for other, overlap in () if catalog.definitions[name].similar_to else close[:_SUBSTITUTES]:
                if overlap >= _ALIKE and reads[name] == reads[other]:
                    yield name, Derived("similar_to", other, "INFERRED", "both yield and read the same, in like words")
                else:
                    yield name, Derived("similar_to", other, "AMBIGUOUS", "both yield the same, and share some words")
