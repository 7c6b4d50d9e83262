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
from ontology_tools.language.english import folded

# isort: split
from rdflib import OWL, RDF, RDFS, Graph, Literal, URIRef
from rdflib.term import Node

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
    classes = {name: declaration for (label, name), declaration in document.declared.items() if label == "Class"}
    if not classes:
        raise DefinitionError(f"{path} declares no owl:Class or rdfs:Class, so there is nothing to write tools for.")
    parents = {name: declaration.parents for name, declaration in classes.items()}
    ontology = _Ontology(parse_rdf(path.read_text(encoding="utf-8-sig"), path.suffix.lower()), parents, survey)
    survey.read_ahead(label for name in classes for label in ontology.labels(name))
    try:
        kinds = {name: ontology.kind(name, declaration.description) for name, declaration in classes.items()}
        relations = sorted(set(ontology.relations()))
    except ValueError as error:  # an RDF list that runs in a circle
        raise DefinitionError(f"{path}: {error}.") from None
    outline = Outline(kinds, [Relation(*each) for each in relations], parents).among(kinds.values())
    absent = [name for name, kind in kinds.items() if kind.labels[0] not in survey.labels]
    absent += sorted({relation.type for relation in outline.relations}.difference(survey.types))
    if absent:
        notes.append(f"The data has none of these yet, so their tools have no tests: {', '.join(absent[:20])}.")
    return outline


class _Ontology:
    def __init__(self, graph: Graph, parents: Hierarchy, survey: Survey) -> None:
        self._graph, self._parents, self._survey = graph, parents, survey
        self._label, self._type = _Spelling(survey.labels), _Spelling(survey.types)
        self._children: dict[str, tuple[str, ...]] = defaultdict(tuple)
        for child, names in parents.items():
            for parent in names:
                self._children[parent] += (child,)
        self._keys = {local_name(owner): list(graph.items(keys)) for owner, keys in graph.subject_objects(OWL.hasKey)}
        self.labels = cache(self._labels_of)
        self._uses = sorted(set(self._declared_uses()), key=str)
        self._attributes: dict[str | None, list[tuple[Node, Node | None]]] = defaultdict(list)
        for owner, term, value in self._uses:
            if not self._is_link(term, value):
                self._attributes[owner].append((term, value))

    def kind(self, name: str, description: str) -> NodeClass:
        line = lineage([name], self._parents)
        held = {key for label in self.labels(name) for node in self._survey.nodes(label) for key in node}
        spelt = _Spelling(held)
        # A property that names no class belongs to those whose nodes have it.
        attributes = [each for each in self._attributes[None] if spelt(local_name(each[0])) in held]
        attributes += [each for owner in reversed(line) for each in self._attributes[owner]]
        properties = {
            spelt(local_name(term)): Property(
                spelt(local_name(term)), self._type_of(value), self._comment(term), self._choices(value)
            )
            for term, value in attributes
        }
        unique = [self._keys[owner][0] for owner in line if len(self._keys.get(owner, ())) == 1]
        unique += [term for term, _ in attributes if (term, RDF.type, OWL.InverseFunctionalProperty) in self._graph]
        key = spelt(local_name(unique[0])) if unique else None
        return NodeClass(name, self.labels(name), description, tuple(line[1:]), properties, key)

    def relations(self) -> Iterator[tuple[str, str, str, str]]:
        """A class's tools match its subclasses too, so a relationship is not repeated for each of them."""
        for owner, term, value in self._uses:
            name = self._type(local_name(term))
            if not self._is_link(term, value) or (name not in self._survey.types and self._is_stored_inverted(term)):
                continue
            target = local_name(value) if value is not None and value != OWL.Thing else None
            if owner and target:
                yield name, owner, target, self._comment(term)
                continue
            class_of = {self._label(each): each for each in self._parents}
            for start, end in self._survey.ends(name):
                yield name, owner or class_of.get(start, start), target or class_of.get(end, end), self._comment(term)

    def _labels_of(self, name: str) -> tuple[str, ...]:
        """Its own and its subclasses', as far as the data has any of them."""
        labels = list(dict.fromkeys(map(self._label, lineage([name], self._children))))
        return tuple([label for label in labels if label in self._survey.labels] or labels)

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
        is_class = value is not None and local_name(value) in self._parents and local_name(value) not in _TYPE_OF
        return is_class or (term, RDF.type, OWL.ObjectProperty) in self._graph

    def _is_stored_inverted(self, term: Node) -> bool:
        inverses = [*self._graph.objects(term, OWL.inverseOf), *self._graph.subjects(OWL.inverseOf, term)]
        return any(self._type(local_name(each)) in self._survey.types for each in inverses)

    def _type_of(self, value: Node | None) -> str:
        if value is None or self._choices(value):
            return "string"
        return _TYPE_OF.get(local_name(self._graph.value(value, OWL.onDatatype) or value), "")

    def _choices(self, value: Node | None) -> tuple[str, ...]:
        listed = value is not None and self._graph.value(value, OWL.oneOf)
        choices = [each.toPython() for each in self._graph.items(listed) if isinstance(each, Literal)] if listed else []
        return tuple(map(str, choices)) if all(isinstance(each, str) for each in choices) else ()

    def _comment(self, term: Node) -> str:
        texts = [each for each in self._graph.objects(term, RDFS.comment) if isinstance(each, Literal)]
        return str(min(texts, key=lambda text: (not (text.language or "en").startswith("en"), str(text)), default=""))


def _or_unknown(ends: Sequence[T]) -> Sequence[T | None]:
    return ends or [None]


class _Spelling:
    """The data's spelling of a name: `HAS_STYLE` for `hasStyle`. A name that it lacks stays as it is."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = set(names)
        self._by_letters = {folded(name): name for name in sorted(self._names)}

    def __call__(self, name: str) -> str:
        return name if name in self._names else self._by_letters.get(folded(name), name)
