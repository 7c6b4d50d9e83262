"""What the terms of an OWL ontology are called: in tools, and in the data."""

import re
from collections import Counter
from collections.abc import Iterable

from rdflib import Graph
from rdflib.term import Node

from ontology_tools.formats.rdf_graph import local_name
from ontology_tools.formats.rdf_terms import is_named_by_label, label_of
from ontology_tools.language.english import folded


class StoredNames:
    """The names that the data has for one kind of thing, such as its labels."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = set(names)
        self._by_letters = {folded(name): name for name in sorted(self._names)}

    def of(self, name: str) -> str | None:
        """`HAS_STYLE` for `hasStyle`."""
        return name if name in self._names else self._by_letters.get(folded(name))


class TermNames:
    """For classes, or for properties. Terms whose IRIs end alike are one, as they are when loaded."""

    def __init__(self, graph: Graph, terms: Iterable[Node], *, are_classes: bool) -> None:
        self._labels: dict[str, str] = {}
        wanted: dict[str, str] = {}
        for term in sorted(terms, key=str):
            end, label = local_name(term), label_of(graph, term)
            self._labels.setdefault(end, label)
            wanted.setdefault(end, _camel_case(label, are_classes) if is_named_by_label(graph, term) else end)
        uses = Counter(map(folded, wanted.values()))
        self._names = {
            end: name if name == end or uses[folded(name)] == 1 else f"{name}_{end}" for end, name in wanted.items()
        }
        # A label that is also another term's label or name does not tell which of them the data means.
        claims = Counter(each for end, label in self._labels.items() for each in {folded(end), folded(label)})
        self._labels = {end: label for end, label in self._labels.items() if label and claims[folded(label)] == 1}

    def readable(self, end: str) -> str:
        """From the end of an IRI: itself, or `HoneyBee` if it is an id with the label "honey bee"."""
        return self._names.get(end, end)

    def stored(self, end: str, spelling: StoredNames) -> str:
        """What the data calls it, after its IRI or else its label. If the data lacks it, its readable name."""
        return spelling.of(end) or spelling.of(self._labels.get(end, end)) or self.readable(end)


def _camel_case(label: str, starts_upper: bool) -> str:
    parts: list[str] = re.findall(r"[^\W_]+", label)
    name = "".join(part[0].upper() + part[1:] for part in parts)
    is_acronym = parts[0][:2].isupper() and len(parts[0]) > 1
    return name if starts_upper or is_acronym else name[0].lower() + name[1:]
