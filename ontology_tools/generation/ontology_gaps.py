"""What the data has gained or lost since its ontology was written."""

from collections.abc import Iterator
from contextlib import suppress

from ontology_tools.catalog.ontology import ALL_OTHERS, Ontology
from ontology_tools.catalog.snapshot import Finding
from ontology_tools.data.survey import SAMPLE_SIZE, Survey, without_vectors
from ontology_tools.errors import QueryError, did_you_mean
from ontology_tools.generation.filling import sounds_secret
from ontology_tools.syntax.tokens import quote_name

_SHOWN = 20


def gaps(ontology: Ontology, survey: Survey) -> Iterator[Finding]:
    """A loss is a warning. A gain is a note, since nothing shows until somebody lists it."""
    for label in (label for label in survey.labels if label not in ontology.all_labels):
        yield Finding(label, "note", f"The data has :{label} nodes, and the ontology has no class for them.")
    for name in ontology.askable:
        with suppress(QueryError):
            yield from _of_class(ontology, survey, name)
    for name in (name for name in ontology.classes if name not in ontology.askable):
        yield from _of_keyless(ontology, survey, name)
    yield from _of_links(ontology, survey)


def _of_keyless(ontology: Ontology, survey: Survey, name: str) -> Iterator[Finding]:
    definition = ontology.definition(name)
    if definition.has_rules and set(survey.labels).isdisjoint(ontology.labels(name)):
        label = definition.label or name
        yield Finding(name, "warning", f"The data has no :{label} nodes.{did_you_mean(label, survey.labels)}")
    shows = definition.measures or any(not rule.closes for rule in definition.properties)
    if shows and set(ontology.askable).isdisjoint(ontology.descendants(name)):
        yield Finding(name, "warning", "It cannot be asked about. Give it a `key`, which a class does not inherit.")


def _of_class(ontology: Ontology, survey: Survey, name: str) -> Iterator[Finding]:
    link = ontology.edge_classes.get(name)
    if link:
        start, end = ("|".join(map(quote_name, ontology.labels(each))) for each in (link.start, link.end))
        pattern = f"(:{start})-[x:{quote_name(link.type)}]->(:{end})"
    else:
        pattern = f"(x:{'|'.join(map(quote_name, ontology.labels(name)))})"
    sample = [
        without_vectors(row["x"].properties) for row in survey.rows(f"MATCH {pattern} RETURN x LIMIT {SAMPLE_SIZE}")
    ]
    if not sample:
        label = ontology.definition(name).label or name
        if not link:
            yield Finding(name, "warning", f"The data has no :{label} nodes.{did_you_mean(label, survey.labels)}")
        return
    held = {key for properties in sample for key in properties}
    if len(sample) == SAMPLE_SIZE:
        held |= {row["name"] for row in survey.rows(f"MATCH {pattern} UNWIND keys(x) AS name RETURN DISTINCT name")}

    for lost in (each for each in ontology.definition(name).named_properties if each not in held):
        yield Finding(name, "warning", f"Its data has no '{lost}'.{did_you_mean(lost, held)}")
    family = [*ontology.ancestry(name), *map(ontology.definition, ontology.descendants(name))]
    if not any(rule.name == ALL_OTHERS for each in ontology.ancestry(name) for rule in each.properties):
        named = {property for each in family for property in each.named_properties}
        vectors = {key for properties in sample for key, value in properties.items() if value is ...}
        gained = sorted(each for each in held - named - vectors if not sounds_secret(each))
        if gained:
            listing = ", ".join(gained[:_SHOWN]) + ", ..." * (len(gained) > _SHOWN)
            yield Finding(name, "note", f"Its data also has {listing}. List each under `properties`, or as `hidden`.")


def _of_links(ontology: Ontology, survey: Survey) -> Iterator[Finding]:
    linked = set()
    for link in ontology.links:
        pairs = {(start, end) for start in ontology.labels(link.start) for end in ontology.labels(link.end)}
        linked |= {(start, link.type, end) for start, end in pairs}
        if pairs.isdisjoint(survey.ends(link.type)):
            is_reversed = any((end, start) in pairs for start, end in survey.ends(link.type))
            hint = " It has the other direction." if is_reversed else ""
            hint = hint if link.type in survey.types else did_you_mean(link.type, survey.types)
            yield Finding(link.start, "warning", f"The data has no {link}.{hint}")
    for type in survey.types:
        for start, end in survey.ends(type):
            if (start, type, end) not in linked and ontology.all_labels >= {start, end}:
                yield Finding(
                    start, "note", f"The data has ({start})-[:{type}]->({end}), and the ontology no link for it."
                )
