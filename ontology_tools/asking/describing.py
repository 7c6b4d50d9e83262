"""What a caller may ask about, in as few words as will do."""

from collections.abc import Iterator
from typing import Any

from ontology_tools.asking.answering import Answered, scope_notes
from ontology_tools.asking.expressions import Expressions
from ontology_tools.asking.matching import Matcher
from ontology_tools.asking.members import class_named
from ontology_tools.asking.memory import Row
from ontology_tools.asking.terms import MOMENTS, NUMBERS, NodeAt, Read, is_present
from ontology_tools.asking.visible import VisibleData
from ontology_tools.catalog.coercion import shown
from ontology_tools.catalog.json_values import json_value
from ontology_tools.catalog.ontology import Route

_CLASSES_IN_FULL = 40
_ALL_VALUES, _COMMON_VALUES = 30, 5
_NOTHING = "-"
_TYPES = {"string": "text", "localdatetime": "datetime", "null": "empty", "other": "mixed"}


def describe(data: VisibleData, written: str | None) -> Answered:
    if written:
        name = class_named(data.sight, written)
        return Answered(list(_members(data, name)), notes=tuple(scope_notes(data, [name])))
    classes = data.sight.classes
    if len(classes) > _CLASSES_IN_FULL:
        rows = [{"class": name, "description": _description(data, name) or _NOTHING} for name in classes]
        return Answered(rows, notes=("Give `class` to see the properties, links and measures of one.",))
    if not classes:
        return Answered([], notes=("There is no class that you may ask about.",))
    return Answered([_overview(data, name) for name in classes], notes=tuple(scope_notes(data, classes)))


def _overview(data: VisibleData, name: str) -> Row:
    definition, root = data.ontology.definition(name), NodeAt((), name)

    def typed(property: str) -> str:
        kind, said = data.read(root, property).kind, _said_of(data, name, property)
        remarks = ", ".join(filter(None, ["" if kind == "string" else _TYPES.get(kind, kind), said]))
        return f"{property} ({remarks})" if remarks else property

    def linked(word: str, route: Route) -> str:
        said = route[0].link.description if route[0].forward and word == route[0].link.name else ""
        said = _meaning(route) if route[0].move == "repeatedly" else said
        return f"{word} -> {route[-1].target}" + (f" ({said})" if said else "")

    measures = [f"{word} = {_measure(data, name, word)}" for word in _measures(data, name)]
    overview = {
        "class": name,
        "description": _description(data, name),
        "key": " + ".join(definition.key),
        "title": " + ".join(data.ontology.title(name)),
        "properties": ", ".join(map(typed, data.properties(name))),
        "links": ", ".join(linked(word, route) for word, route in data.sight.routes(name).items()),
        "measures": "; ".join(measures),
    }
    return {column: text or _NOTHING for column, text in overview.items()}


def _members(data: VisibleData, name: str) -> Iterator[Row]:
    def row(word: str, type: str, values: str, description: str) -> Row:
        return {"name": word, "type": type, "values": values or _NOTHING, "description": description or _NOTHING}

    root, key, title = NodeAt((), name), data.ontology.definition(name).key, data.ontology.title(name)
    total = data.fact(name, [], lambda _: "RETURN count(*) AS total", lambda rows: int(rows[0]["total"]))
    yield row("this", name, f"{total:,} in all", _description(data, name))
    for property in data.properties(name):
        read = data.read(root, property)
        type = ", ".join(
            [_TYPES.get(read.kind, read.kind), *["key"] * (property in key), *["title"] * (property in title)]
        )
        yield row(property, type, _values(data, read, total), _said_of(data, name, property))
    for word, route in data.sight.routes(name).items():
        yield row(word, f"link to {route[-1].target}", _how_many(data, name, route), _meaning(route))
    for word in _measures(data, name):
        measure = data.sight.measures(name)[word]
        yield row(word, "measure", measure.value, measure.description)


def _values(data: VisibleData, read: Read, total: int) -> str:
    if read.kind == "null":
        return ""
    name, is_ranged = read.node.of_class, read.kind in (*NUMBERS, *MOMENTS)

    def fact(ending: str) -> list[Row]:
        return data.fact(name, [is_present(read)], lambda joins: f"WITH {joins.cypher(read)} AS value {ending}", list)

    ((held,),) = (row.values() for row in fact("RETURN count(*) AS held"))
    missing = f"; {total - held:,} have none" if held < total else ""
    if is_ranged:
        low, high = (_brief(fact(f"RETURN value ORDER BY value {way} LIMIT 1")[0]["value"]) for way in ("ASC", "DESC"))
        return f"{low} to {high}{missing}"
    if read.kind not in ("string", "boolean"):
        return missing.removeprefix("; ")
    rows = fact(f"RETURN value, count(*) AS times ORDER BY times DESC, value LIMIT {_ALL_VALUES + 1}")
    is_a_choice = len(rows) <= _ALL_VALUES and (rows[0]["times"] > 1 or len(rows) <= _COMMON_VALUES)
    values = ", ".join(_brief(row["value"]) for row in (rows if is_a_choice else rows[:_COMMON_VALUES]))
    return f"{'' if is_a_choice else 'such as '}{values}{missing}"


def _brief(value: Any) -> str:
    return shown(json_value(value)).replace('"', "'")


def _how_many(data: VisibleData, name: str, route: Route) -> str:
    is_single = route[0].move != "repeatedly" and data.fanout(name, route[0]).nodes <= 1
    return "one" if is_single else "many"


def _meaning(route: Route) -> str:
    if len(route) > 1:
        return f"Short for {'.'.join(step.name for step in route)}. {route[0].link.description}".strip()
    if route[0].move == "repeatedly":
        return f"{route[0].name.removeprefix('all_')}, followed any number of times."
    return route[0].link.description if route[0].move != "off the edge" else ""


def _description(data: VisibleData, name: str) -> str:
    parents = [each for each in data.ontology.parents.get(name, ()) if each in data.sight.classes]
    kind_of = f"A kind of {' and '.join(parents)}." if parents else ""
    return f"{data.ontology.descriptions.get(name, '')} {kind_of}".strip()


def _said_of(data: VisibleData, name: str, property: str) -> str:
    rules = (rule for each in data.ontology.ancestry(name) for rule in each.properties)
    return next((rule.description for rule in rules if rule.name == property and rule.description), "")


def _measures(data: VisibleData, name: str) -> list[str]:
    return Expressions(data, Matcher(data), NodeAt((), name)).measures(name)


def _measure(data: VisibleData, name: str, word: str) -> str:
    measure = data.sight.measures(name)[word]
    return f"{measure.value} ({measure.description})" if measure.description else measure.value
