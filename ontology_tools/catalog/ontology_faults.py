"""What is wrong with an ontology as a whole. A fault closes each class that it concerns."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from ontology_tools.catalog.ontology import ClassDefinition, LinkDefinition, Ontology
from ontology_tools.errors import did_you_mean
from ontology_tools.language.spelling import may_be_misspelt

Faults = Iterator[tuple[str, str]]
"""A class, and what is wrong."""


def with_faults(ontology: Ontology) -> Ontology:
    faults = dict(ontology.faults)
    for name, problem in (*_of_links(ontology), *_of_strays(ontology)):
        faults.setdefault(name, problem)
    for name in {*ontology.classes, *ontology.askable}:
        for problem in _of_class(ontology, ontology.definition(name)):
            faults.setdefault(name, problem)
    return replace(ontology, faults=faults)


def _of_class(ontology: Ontology, definition: ClassDefinition) -> Iterator[str]:
    name, ancestry = definition.name, ontology.ancestry(definition.name)
    closed = {rule.name for each in ancestry for rule in each.properties if rule.closes}
    for shown in closed.intersection([*definition.key, *ontology.title(name)]):
        yield f"'{shown}' is its key or title, which are always visible, and is closed too. Choose one of the two."
    if definition.label and name in ontology.edge_classes:
        yield "It is a relationship, so it can have no `label`."

    links = [word for word, _ in ontology.own_routes[name]]
    links += ontology.routes(name).keys() - links
    properties = {each for ancestor in ancestry for each in ancestor.named_properties}
    for word, count in Counter(["this", *links, *ontology.measures(name), *properties]).items():
        if count > 1:
            yield f"Two of its links, measures and properties would be called '{word}'. Rename one."

    if definition.scope:
        path = definition.scope.path
        followed = ontology.follow(name, path)
        if followed is None:
            hint = did_you_mean(path.partition(".")[0], ontology.routes(name))
            yield f"The path of its scope, {path}, names a link that does not exist.{hint}"
        elif followed[1] in ontology.routes(followed[0][-1].target if followed[0] else name):
            yield f"The path of its scope, {path}, ends in a link. Add the property to compare, as in {path}.id."


def _of_links(ontology: Ontology) -> Faults:
    by_type: dict[str, list[LinkDefinition]] = defaultdict(list)
    for link in ontology.links:
        by_type[link.type].append(link)
        if link.edge_class and ontology.edge_classes[link.edge_class] != link:
            yield link.edge_class, "It is the `as` of two links. Give each its own class."
        for end in {link.start, link.end} & ontology.edge_classes.keys():
            yield end, f"It is a relationship, so it cannot be an end of {link}."
    for links in by_type.values():
        for one, other in combinations(links, 2):
            edge_class = one.edge_class or other.edge_class
            if edge_class and _overlap(ontology, one.start, other.start) and _overlap(ontology, one.end, other.end):
                yield edge_class, f"Its relationships are in two links, {one} and {other}. Keep one."


def _overlap(ontology: Ontology, one: str, other: str) -> bool:
    return not set(ontology.labels(one)).isdisjoint(ontology.labels(other))


def _of_strays(ontology: Ontology) -> Faults:
    """Rules that reach nothing, as a name is misspelt, must not leave open what they were meant for."""
    askable = set(ontology.askable)
    for guarded in ontology.guarded:
        if askable.isdisjoint(ontology.descendants(guarded.name)) and guarded.name not in ontology.parents:
            for meant in (name for name in askable if may_be_misspelt(guarded.name, name)):
                yield meant, f"The rules of '{guarded.name}', which has no key, seem meant for it. Mend that name."
    for child, parents in ontology.parents.items():
        for parent in (name for name in parents if name not in ontology.classes):
            for meant in (each.name for each in ontology.guarded if each not in ontology.ancestry(child)):
                if may_be_misspelt(parent, meant):
                    yield child, f"Its parent '{parent}' seems meant to be '{meant}', which has rules. Mend it."
