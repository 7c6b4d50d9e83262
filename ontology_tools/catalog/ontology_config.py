"""The keys of a class or a link, checked and made into records, and back. Files and graphs both come through here."""

from collections.abc import Mapping
from typing import Any

from ontology_tools.catalog.coercion import from_json_text, shown
from ontology_tools.catalog.config import (
    Fault,
    Reader,
    read_flag,
    read_keys,
    read_name,
    read_names,
    read_roles,
    read_trimmed,
)
from ontology_tools.catalog.ontology import ALL_OTHERS, ClassDefinition, LinkDefinition, Measure, PropertyRule, Scope
from ontology_tools.errors import QueryError
from ontology_tools.syntax.parser import parse_item
from ontology_tools.syntax.tokens import quote_name

Config = dict[str, Any]
_LINK_FIELDS = {"from": "start", "to": "end", "as": "edge_class"}


def class_from_config(name: str, config: object) -> ClassDefinition:
    definition = ClassDefinition(name, **read_keys(config, CLASS_KEYS, "A class"))
    for each in (definition.label or name, *definition.named_properties):
        try:
            quote_name(each)
        except QueryError as error:
            raise Fault(str(error)) from None
    return definition


def link_from_config(config: object) -> LinkDefinition:
    values = read_keys(config, LINK_KEYS, "A link")
    for key in ("from", "type", "to"):
        if key not in values:
            raise Fault(f"A link needs `{key}`, as in {{from: Album, type: BY, to: Artist, name: artist}}.")
    if values.keys().isdisjoint(("name", "inverse", "as")):
        raise Fault("A link needs a `name`, an `inverse` or an `as`.")
    return LinkDefinition(**{_LINK_FIELDS.get(key, key): value for key, value in values.items()})


def class_config(definition: ClassDefinition) -> Config:
    """Without the keys that say nothing."""
    rules = {rule.name: property_config(rule) for rule in definition.properties}
    scope = definition.scope
    return _said(
        {
            "label": definition.label,
            "key": _one_or_list(definition.key),
            "title": _one_or_list(definition.title),
            "properties": rules if any(rules.values()) else list(rules),
            "measures": {measure.name: _said(measure._asdict(), "name") for measure in definition.measures},
            "roles": definition.roles,
            "restricted": definition.restricted and not definition.roles,
            "scope": scope and _said({"path": scope.path, "bind": scope.bind, "except": scope.exempt}),
        }
    )


def property_config(rule: PropertyRule) -> Config:
    return _said(rule._asdict(), "name")


def link_config(link: LinkDefinition) -> Config:
    return _said({key: getattr(link, _LINK_FIELDS.get(key, key)) for key in LINK_KEYS})


def _said(config: Config, but: str = "") -> Config:
    kept = {key: value for key, value in config.items() if value and key != but}
    return {key: list(value) if isinstance(value, tuple) else value for key, value in kept.items()}


def _one_or_list(names: tuple[str, ...]) -> object:
    return names[0] if len(names) == 1 else names


def _by_name(value: object, read: Reader, what: str) -> list[tuple[str, Any]]:
    if not isinstance(value, Mapping):
        raise ValueError(f"must map the name of each {what.lower()} to its keys, not {shown(value)}.")
    entries = []
    for name, config in value.items():
        try:
            entries.append((read_name(name), read(config)))
        except Fault as fault:
            raise Fault(f"{what} '{name}': {fault}", name, *fault.path) from None
    return entries


def _properties(value: object) -> tuple[PropertyRule, ...]:
    value = from_json_text(value)
    if not isinstance(value, Mapping):
        return tuple(map(PropertyRule, read_names(value)))
    readers = {"description": read_trimmed, "roles": read_roles, "hidden": read_flag}
    entries = _by_name(value, lambda config: read_keys(config or {}, readers, "What it says"), "Property")
    return tuple(PropertyRule(name, **keys) for name, keys in entries)


def _measures(value: object) -> tuple[Measure, ...]:
    return tuple(Measure(name, **keys) for name, keys in _by_name(from_json_text(value), _measure, "Measure"))


def _measure(config: object) -> Config:
    readers = {"value": _expression, "description": read_trimmed, "roles": read_roles}
    keys = read_keys({"value": config} if isinstance(config, str) else config, readers, "What it says")
    if "value" not in keys:
        raise Fault("It needs a `value`, such as sum(Total).")
    return keys


def _expression(value: object) -> str:
    text = read_trimmed(value)
    parse_item(text)
    return text


def _scope(value: object) -> Scope:
    keys = read_keys(from_json_text(value), {"path": read_name, "bind": read_name, "except": read_names}, "A scope")
    if not {"path", "bind"} <= keys.keys():
        raise Fault("A scope needs a `path` and a `bind`, as in {path: rep.id, bind: sub}.")
    return Scope(keys["path"], keys["bind"], keys.get("except", ()))


def _own_properties(value: object) -> tuple[str, ...]:
    names = read_names(value)
    if ALL_OTHERS in names:
        raise ValueError("must name its properties.")
    return names


def _type(value: object) -> str:
    name = read_name(value)
    quote_name(name)
    return name


CLASS_KEYS: dict[str, Reader] = {
    "label": read_name,
    "key": _own_properties,
    "title": _own_properties,
    "properties": _properties,
    "measures": _measures,
    "roles": read_roles,
    "restricted": read_flag,
    "scope": _scope,
}
LINK_KEYS: dict[str, Reader] = {
    "from": read_name,
    "type": _type,
    "to": read_name,
    "name": read_name,
    "inverse": read_name,
    "as": read_name,
    "description": read_trimmed,
}
