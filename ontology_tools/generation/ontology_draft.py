"""An outline as an ontology file, for a person to review."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import combinations

from ontology_tools.catalog.ontology import LinkDefinition, Ontology, link_name
from ontology_tools.catalog.ontology_config import link_config
from ontology_tools.data import keys
from ontology_tools.data.survey import Survey
from ontology_tools.formats.yaml_text import as_comment, in_one_line
from ontology_tools.generation.outline import NodeClass, Outline, Relation
from ontology_tools.language.english import doers, folded, words
from ontology_tools.syntax.tokens import quote_name

_INTRODUCTION = """\
# A draft, for you to review. Whoever may call `ask` can see all that is listed here, and nothing else.
# To close something, remove it, or give it `roles`. docs/ontology.md also has scopes and measures.
"""
_TOOLS = """\
tools:
  - {name: describe, builtin: describe}
  - {name: find, builtin: find}
  - {name: ask, builtin: ask}
"""
_PERSONAL = re.compile(r"\b(phone|mobile|fax|e ?mail|address|birth\w*|dob|salary|wage|ssn|iban|passport)\b")
_GIVEN_NAMES, _FAMILY_NAMES = ("firstname", "givenname", "forename"), ("lastname", "familyname", "surname")
_PAIRED = 6


def draft_of(outline: Outline, survey: Survey, notes: list[str]) -> str:
    chosen = {name: _key(kind, survey) for name, kind in outline.kinds.items()}
    for name in (name for name, key in chosen.items() if not key):
        notes.append(
            f"Nothing tells :{name} nodes apart, so they cannot be asked about until you give the class a `key`."
        )
    links = list(_links(outline, survey))
    lines = ["classes:"]
    for name, kind in outline.kinds.items():
        lines += _entry(name, _class_config(kind, chosen[name], outline))
    for link, relation in links:
        if link.edge_class:
            lines += _entry(link.edge_class, {"properties": list(relation.properties)})
    lines += ["links:"] * bool(links) + [f"  - {in_one_line(link_config(link))}" for link, _ in links]
    return _INTRODUCTION + "\n".join(lines) + "\n" + _TOOLS


def _class_config(kind: NodeClass, key: list[str], outline: Outline) -> dict[str, object]:
    title = _title(kind)
    others = {name: each.description for name, each in kind.properties.items() if name not in (*key, *title)}
    described = {name: {"description": text} if text else {} for name, text in others.items()}
    return {
        "description": kind.description,
        "parents": [each for each in outline.parents.get(kind.name, ()) if each in outline.kinds],
        "label": kind.labels[0] if kind.labels[0] != kind.name else None,
        "key": key[0] if len(key) == 1 else key,
        "title": title[0] if len(title) == 1 else title,
        "properties": described if any(others.values()) else list(others),
        "scope": outline.scope and {"path": outline.scope.name, "bind": outline.scope.name},
    }


def _entry(name: str, config: dict[str, object]) -> Iterator[str]:
    yield f"  {in_one_line(name)}:"
    for key, value in config.items():
        personal = [each for each in value if _PERSONAL.search(words(each))] if key == "properties" else []  # type: ignore[attr-defined]
        if personal:
            yield f"    # ? These sound personal. Should everyone see them? {as_comment(', '.join(personal))}"
        if value:
            yield f"    {key}: {in_one_line(value)}"


def _key(kind: NodeClass, survey: Survey) -> list[str]:
    """One property or, as for the lines of an order, two."""
    if kind.key and kind.is_key_unique:
        return [kind.key]
    nodes = [node for label in kind.labels for node in survey.nodes(label)]
    simple = [name for name, each in kind.properties.items() if each.type in ("string", "integer", "date")]
    likely = sorted(simple, key=lambda name: keys.rank(kind.name, name))[:_PAIRED]
    for pair in combinations(likely, 2):
        values = {tuple(repr(node[name]) for name in pair) for node in nodes if node.keys() >= set(pair)}
        if nodes and len(values) == len(nodes):
            return list(pair)
    return [kind.key] if kind.key else []


def _title(kind: NodeClass) -> list[str]:
    texts = {folded(name): name for name, each in kind.properties.items() if each.type == "string"}
    person = [next((texts[each] for each in names if each in texts), "") for names in (_GIVEN_NAMES, _FAMILY_NAMES)]
    own = folded(kind.name)
    for name in ("name", f"{own}name", "fullname", "displayname", "companyname"):
        if name in texts:
            return [texts[name]]
    if all(person):
        return person
    return [texts[name] for name in ("title", f"{own}title", "label", "username", "subject") if name in texts][:1]


def _links(outline: Outline, survey: Survey) -> Iterator[tuple[LinkDefinition, Relation]]:
    """Each name is the first that is still free on its class."""
    taken = {name: {"this", *kind.properties} for name, kind in outline.kinds.items()}
    between = Counter(frozenset((each.start, each.end)) for each in outline.relations)
    classes = set(outline.kinds)

    def free(owner: str, *names: str | None) -> str:
        options = [name for name in names if name]
        options += [f"{options[-1]}_{number}" for number in range(2, 100)]
        name = next(each for each in options if each not in taken[owner])
        taken[owner].add(name)
        return name

    for relation in outline.relations:
        start, end, deed = relation.start, relation.end, link_name(relation.type)
        is_alone = start != end and between[frozenset((start, end))] == 1
        many_ends, many_starts = _has_several(relation, outline, survey)
        ends, starts = link_name(end, many=many_ends), link_name(start, many=many_starts)
        edge_class = _edge_class(relation, classes) if relation.properties else None
        link = LinkDefinition(start, relation.type, end, edge_class=edge_class, description=relation.description)
        if edge_class:
            for owner, routes in Ontology(links=(link,)).own_routes.items():
                taken.setdefault(owner, set()).update(word for word, _ in routes)
        only_points = folded(end) in folded(deed) or folded(start) in folded(deed) or len(deed) <= 3
        had = link_name(deed.removeprefix("has_"), many=many_ends) if deed.startswith("has_") else None
        name = free(start, had, ends if is_alone and only_points else None, deed, f"{deed}_{ends}")
        inverse = free(end, starts if is_alone else doers(words(deed)), f"{starts}_that_{deed}")
        yield link._replace(name=name, inverse=inverse), relation


def _has_several(relation: Relation, outline: Outline, survey: Survey) -> list[bool]:
    """Whether a start has several ends, and an end several starts. With no data to go by, both may."""
    start, end = (
        outline.kinds[name].pattern(variable) for name, variable in ((relation.start, "a"), (relation.end, "b"))
    )
    pairs = f"MATCH {start}-[:{quote_name(relation.type)}]->{end} WITH a, b LIMIT 100000"
    found = [survey.rows(f"{pairs} WITH {each}, count(*) AS n RETURN max(n) AS most")[0]["most"] for each in "ab"]
    return [most != 1 for most in found] if found != [1, 1] else [False, True]


def _edge_class(relation: Relation, taken: set[str]) -> str:
    """`INVOICE_LINE` gives `InvoiceLine`, and a verb such as `INCLUDES` gives `OrderProduct`."""
    own = "".join(word.capitalize() for word in words(relation.type).split())
    is_a_noun = folded(own).startswith((folded(relation.start), folded(relation.end)))
    options = [own] * is_a_noun + [relation.start + relation.end] * (relation.start != relation.end)
    options += [f"{own}Link", f"{relation.start}{own}{relation.end}Link"]
    name = next((each for each in options if each not in taken), options[-1])
    taken.add(name)
    return name
