"""What an ontology says of one of its terms: its label, its definition, its parents, and whether it is retired."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from rdflib import DCTERMS, OWL, RDF, RDFS, SKOS, BNode, Graph, Literal, URIRef
from rdflib.term import Node

from ontology_tools.formats.rdf_graph import local_name
from ontology_tools.language.english import folded

_OBO_DEFINITION = URIRef("http://purl.obolibrary.org/obo/IAO_0000115")
_DEFINITIONS = (_OBO_DEFINITION, RDFS.comment, SKOS.definition, DCTERMS.description)
"""The best first. Beside an OBO definition, a comment is an editor's aside."""
_NUMBERED = re.compile(r"\d.*\d|^.?\d")
"""As `GO_0008150`, `Q5` and a UUID are, but not `address2`."""
_RANDOM_NAMES = "http://webprotege.stanford.edu/"


def in_one_language(terms: Iterable[Node]) -> list[Node]:
    """The texts without a language, else the English ones, else those of the first language."""
    by_language: dict[str, list[Node]] = defaultdict(list)
    for term in terms:
        by_language[(getattr(term, "language", None) or "").lower()].append(term)
    return by_language[min(by_language, key=lambda tag: (tag != "", not tag.startswith("en"), tag), default="")]


def label_of(graph: Graph, term: Node) -> str:
    labels = _texts(graph, term, (SKOS.prefLabel, RDFS.label))
    return " ".join(labels[0].split()) if labels else ""


def definition_of(graph: Graph, term: Node) -> str:
    return " ".join(_texts(graph, term, _DEFINITIONS))


def is_named_by_label(graph: Graph, term: Node) -> bool:
    """Its IRI ends in a mere id, so only its label says what it is."""
    name, label = local_name(term), label_of(graph, term)
    is_an_id = bool(_NUMBERED.search(name)) or str(term).startswith(_RANDOM_NAMES)
    return is_an_id and any(map(str.isalnum, label)) and folded(label) != folded(name)


def description_of(graph: Graph, term: Node) -> str:
    """For a term that goes by the end of its IRI: its definition, after its label if the name does not tell that."""
    label, definition = label_of(graph, term), definition_of(graph, term)
    if definition:
        return f"{label}: {definition}" if is_named_by_label(graph, term) else definition
    return "" if folded(label) == folded(local_name(term)) else label


def is_deprecated(graph: Graph, term: Node) -> bool:
    is_marked = any(str(flag).strip().lower() in ("true", "1") for flag in graph.objects(term, OWL.deprecated))
    return is_marked or any((term, RDF.type, kind) in graph for kind in (OWL.DeprecatedClass, OWL.DeprecatedProperty))


def classes_in(graph: Graph) -> list[Node]:
    kinds = (OWL.Class, RDFS.Class, OWL.DeprecatedClass)
    typed = (each for kind in kinds for each in graph.subjects(RDF.type, kind))
    return sorted({each for each in (*typed, *graph.subjects(RDFS.subClassOf)) if isinstance(each, URIRef)}, key=str)


def parents_of(graph: Graph, child: Node) -> Iterator[Node]:
    """Also the named parts of "an Artist that paints", which is how OWL defines a class by a restriction."""
    yield from graph.objects(child, RDFS.subClassOf)
    for definition in (child, *graph.objects(child, RDFS.subClassOf), *graph.objects(child, OWL.equivalentClass)):
        if definition == child or isinstance(definition, BNode):
            for parts in graph.objects(definition, OWL.intersectionOf):
                yield from graph.items(parts)


def _texts(graph: Graph, term: Node, predicates: Iterable[Node]) -> list[str]:
    """Under the first of these properties that has any."""
    for predicate in predicates:
        literals = [each for each in graph.objects(term, predicate) if isinstance(each, Literal) and each.strip()]
        if literals:
            return sorted(str(each).strip().encode(errors="replace").decode() for each in in_one_language(literals))
    return []
