"""An outline from an OWL or RDFS ontology, under the names that the data uses."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import TypeVar

from ontology_tools.catalog.hierarchy import Hierarchy, lineage
from ontology_tools.data.survey import Survey
from ontology_tools.errors import DefinitionError
from ontology_tools.formats import read_file
from ontology_tools.formats.rdf_graph import local_name, parse_rdf  # before rdflib: it names the missing extra
from ontology_tools.generation.outline import NodeClass, Outline, Property, Relation

# isort: split
from rdflib import OWL, RDF, RDFS, Graph, Literal, URIRef
from rdflib.term import Node

from ontology_tools.formats.rdf_terms import (
    classes_in,
    definition_of,
    description_of,
    is_deprecated,
    parents_of,
)
from ontology_tools.generation.owl_names import StoredNames, TermNames
from ontology_tools.language.english import folded

T = TypeVar("T")
_SUFFIXES = (".ttl", ".rdf", ".owl", ".jsonld")
_SCHEMA_ORG = ("http://schema.org/", "https://schema.org/")
_BOUNDS = (OWL.someValuesFrom, OWL.allValuesFrom, OWL.onClass, OWL.onDataRange)
_TYPES = {
    "string": "string normalizedString token anyURI langString PlainLiteral Literal Text URL",
    "integer": "integer int long short byte nonNegativeInteger positiveInteger unsignedInt unsignedLong gYear Integer",
    "float": "decimal double float Number Float",
    "boolean": "boolean Boolean",
    "date": "date Date",
    "datetime": "dateTime dateTimeStamp DateTime",
}
_TYPE_OF = {spelling: name for name, spellings in _TYPES.items() for spelling in spellings.split()}


def outline_of(path: Path, survey: Survey, notes: list[str]) -> Outline:
    if path.suffix.lower() not in _SUFFIXES:
        raise DefinitionError(f"{path} is not an ontology that can be read. Use one of: {', '.join(_SUFFIXES)}.")
    document = read_file(path)
    if document.faults:
        raise DefinitionError("\n".join(f"{path}:{fault.line}: {fault.problem}" for fault in document.faults))
    notes += document.notes
    parents = {name: declared.parents for (label, name), declared in document.declared.items() if label == "Class"}
    if not parents:
        raise DefinitionError(f"{path} declares no owl:Class or rdfs:Class, so there is nothing to write tools for.")
    try:
        ontology = _Ontology(parse_rdf(path.read_text(encoding="utf-8-sig"), path.suffix.lower()), parents, survey)
        survey.read_ahead(label for name in ontology.live for label in ontology.labels(name))
        kinds = {kind.name: kind for kind in map(ontology.kind, ontology.live)}
        relations = sorted(set(ontology.relations()))
    except ValueError as error:  # an RDF list that runs in a circle
        raise DefinitionError(f"{path}: {error}.") from None
    outline = Outline(kinds, [Relation(*each) for each in relations], ontology.hierarchy()).among(kinds.values())
    absent = [name for name, kind in kinds.items() if kind.labels[0] not in survey.labels]
    absent += sorted({relation.type for relation in outline.relations}.difference(survey.types))
    if absent:
        notes.append(f"The data has none of these yet, so their tools have no tests: {', '.join(absent[:20])}.")
    return outline


class _Ontology:
    """Within it a class goes by the end of its IRI. What it gives out has readable names."""

    def __init__(self, graph: Graph, parents: Hierarchy, survey: Survey) -> None:
        self._graph, self._parents, self._survey = graph, parents, survey
        self._terms: dict[str, list[Node]] = defaultdict(list)
        self._children: dict[str, tuple[str, ...]] = defaultdict(tuple)
        for term in classes_in(graph):  # also the deprecated ones, whose nodes still belong to their parents
            self._terms[local_name(term)].append(term)
            for parent in parents_of(graph, term):
                self._children[local_name(parent)] += (local_name(term),)
        self._retired = {name for name, terms in self._terms.items() if all(is_deprecated(graph, t) for t in terms)}
        self.live = [name for name in parents if name not in self._retired]
        self._keys = {local_name(owner): list(graph.items(keys)) for owner, keys in graph.subject_objects(OWL.hasKey)}
        self.labels = cache(self._labels_of)
        self._uses = sorted({use for use in self._declared_uses() if not is_deprecated(graph, use[1])}, key=str)
        self._classes = TermNames(graph, classes_in(graph), are_classes=True)
        self._properties = TermNames(graph, {term for _, term, _ in self._uses}, are_classes=False)
        self._label_spelling, self._type_spelling = StoredNames(survey.labels), StoredNames(survey.types)
        self._attributes: dict[str | None, list[tuple[Node, Node | None]]] = defaultdict(list)
        for owner, term, value in self._uses:
            if not self._is_link(term, value):
                self._attributes[owner].append((term, value))

    def hierarchy(self) -> dict[str, tuple[str, ...]]:
        readable = self._classes.readable
        return {readable(name): tuple(map(readable, parents)) for name, parents in self._parents.items()}

    def kind(self, name: str) -> NodeClass:
        line = lineage([name], self._parents)
        held = {key for label in self.labels(name) for node in self._survey.nodes(label) for key in node}
        spelling = StoredNames(held)

        def spelt(term: Node) -> str:
            return self._properties.stored(local_name(term), spelling)

        # A property that names no class belongs to those whose nodes have it.
        attributes = [each for each in self._attributes[None] if spelt(each[0]) in held]
        attributes += [each for owner in reversed(line) for each in self._attributes[owner]]
        properties = {
            spelt(term): Property(
                spelt(term), self._type_of(value), self._description(term, spelt(term)), self._choices(value)
            )
            for term, value in attributes
        }
        unique = [self._keys[owner][0] for owner in line if len(self._keys.get(owner, ())) == 1]
        unique += [term for term, _ in attributes if (term, RDF.type, OWL.InverseFunctionalProperty) in self._graph]
        key = next((spelt(term) for term in unique if not is_deprecated(self._graph, term)), None)
        readable, *ancestors = map(self._classes.readable, line)
        description = max((self._description(term, readable) for term in self._terms[name]), key=bool, default="")
        return NodeClass(readable, self.labels(name), description, tuple(ancestors), properties, key)

    def relations(self) -> Iterator[tuple[str, str, str, str]]:
        """A class's tools match its subclasses too, so a relationship is not repeated for each of them."""
        readable = self._classes.readable
        class_of = {self._label(each): each for each in self._parents}
        for owner, term, value in self._uses:
            name = self._type(term)
            if not self._is_link(term, value) or (name not in self._survey.types and self._is_stored_inverted(term)):
                continue
            target = local_name(value) if value is not None and value != OWL.Thing else None
            for start, end in [(owner, target)] if owner and target else self._survey.ends(name):
                ends = owner or class_of.get(start, start), target or class_of.get(end, end)
                yield name, readable(ends[0]), readable(ends[1]), self._description(term, name)

    def _label(self, name: str) -> str:
        return self._classes.stored(name, self._label_spelling)

    def _type(self, term: Node) -> str:
        return self._properties.stored(local_name(term), self._type_spelling)

    def _labels_of(self, name: str) -> tuple[str, ...]:
        """Its own and its subclasses', as far as the data has any of them."""
        family = lineage([name], self._children)
        held = [label for label in map(self._label, family) if label in self._survey.labels]
        return tuple(dict.fromkeys(held or (self._label(each) for each in family if each not in self._retired)))

    def _declared_uses(self) -> Iterator[tuple[str | None, Node, Node | None]]:
        """A class, one of its properties, and that property's range. Either end may be unknown."""
        graph = self._graph
        kinds = (OWL.ObjectProperty, OWL.DatatypeProperty, RDF.Property)
        terms = {*(term for kind in kinds for term in graph.subjects(RDF.type, kind)), *graph.subjects(RDFS.domain)}
        for term in (term for term in terms if isinstance(term, URIRef)):
            owners = [local_name(each) for each in self._ends(term, "domain") if each != OWL.Thing]
            yield from product(_or_unknown(owners), [term], _or_unknown(self._ends(term, "range")))
        for owner, restriction in graph.subject_objects(RDFS.subClassOf):
            restricted = graph.value(restriction, OWL.onProperty)
            if isinstance(restricted, URIRef):
                values = self._members(each for bound in _BOUNDS for each in graph.objects(restriction, bound))
                yield from product(
                    [local_name(owner)], [restricted], _or_unknown(values or self._ends(restricted, "range"))
                )

    def _ends(self, term: Node, side: str) -> list[Node]:
        """Its domains or ranges, else those of the nearest property that it refines."""
        predicates = [RDFS[side], *(URIRef(f"{base}{side}Includes") for base in _SCHEMA_ORG)]
        for each in self._graph.transitive_objects(term, RDFS.subPropertyOf):
            if found := self._members(end for name in predicates for end in self._graph.objects(each, name)):
                return found
        return []

    def _members(self, terms: Iterable[Node]) -> list[Node]:
        unions = {term: self._graph.value(term, OWL.unionOf) for term in terms}
        return [each for term, union in unions.items() for each in (self._graph.items(union) if union else [term])]

    def _is_link(self, term: Node, value: Node | None) -> bool:
        is_class = value is not None and local_name(value) in self._terms and local_name(value) not in _TYPE_OF
        return is_class or (term, RDF.type, OWL.ObjectProperty) in self._graph

    def _is_stored_inverted(self, term: Node) -> bool:
        inverses = [*self._graph.objects(term, OWL.inverseOf), *self._graph.subjects(OWL.inverseOf, term)]
        return any(self._type(each) in self._survey.types for each in inverses)

    def _type_of(self, value: Node | None) -> str:
        if value is None or self._choices(value):
            return "string"
        return _TYPE_OF.get(local_name(self._graph.value(value, OWL.onDatatype) or value), "")

    def _choices(self, value: Node | None) -> tuple[str, ...]:
        listed = value is not None and self._graph.value(value, OWL.oneOf)
        choices = [each.toPython() for each in self._graph.items(listed) if isinstance(each, Literal)] if listed else []
        return tuple(map(str, choices)) if all(isinstance(each, str) for each in choices) else ()

    def _description(self, term: Node, shown_as: str) -> str:
        """With its label, unless the name under which it is shown comes from that."""
        is_shown_by_iri = folded(shown_as) == folded(local_name(term))
        return (description_of if is_shown_by_iri else definition_of)(self._graph, term)


def _or_unknown(ends: Sequence[T]) -> Sequence[T | None]:
    return ends or [None]
