"""From the record to the catalog, by a curator's choice: a question becomes a tool, and a search an example."""

import json
from collections.abc import Iterable
from pathlib import Path

from ontology_tools.catalog.builtins import REQUEST_COUNTS
from ontology_tools.data.sampling import sample_schema
from ontology_tools.errors import DefinitionError
from ontology_tools.language.english import listed, plural, slug, words
from ontology_tools.store import CatalogStore
from ontology_tools.store.examples import add_examples
from ontology_tools.usage.database import opened
from ontology_tools.usage.questions import access_of
from ontology_tools.usage.report import Json, suggestions
from ontology_tools.usage.shapes import Config, subject_of


def tool_for(path: Path, question: str, store: CatalogStore) -> Config:
    """Under the keys of a tool file, but for a name. It is no more open than its tool was, or is now."""
    with opened(path) as connection:
        found = connection.execute("SELECT tool, config FROM questions WHERE id = ?", [question]).fetchone()
    if found is None:
        raise DefinitionError(f"{path} has no question '{question}'. `usage --record {path}` lists their ids.")
    catalog, config = store.catalog, json.loads(found[1])
    _allow_fractions(config, store)
    called = catalog.tools.get(catalog.aliases.get(found[0], found[0]))
    now = access_of(called, catalog) if called else {"restricted": bool(catalog.tools)}
    deed = {key: value for key, value in config.items() if key not in ("roles", "restricted")}
    return {"description": _description(config)} | deed | _stricter(config, now)


def _allow_fractions(config: Config, store: CatalogStore) -> None:
    """`price < 50` was asked with a whole number, but the tool must take 49.5 if prices have fractions."""
    ontology = store.catalog.sight.ontology
    asked_about = {*ontology.all_labels, *(link.type for link in ontology.edge_classes.values())}
    query = config.get("cypher_query")
    sample = store.sample_for((query,)) if query else sample_schema(store.data, asked_about.__contains__)
    sampled = (each for properties in (*sample.labels.values(), *sample.types.values()) for each in properties.items())
    with_fractions = {slug(property) for property, kinds in sampled if "float" in kinds} - set(REQUEST_COUNTS)
    for name, declaration in config["parameters"].items():
        if declaration["type"] == "integer" and subject_of(name) in with_fractions:
            declaration["type"] = "float"


def _stricter(then: Config, now: Config) -> Config:
    closed = [each for each in (then, now) if each.get("roles") or each.get("restricted")]
    if not closed:
        return {}
    roles = [role for role in closed[0].get("roles", ()) if role in closed[-1].get("roles", ())]
    return {"roles": roles} if roles else {"restricted": True}


def _description(config: Config) -> str:
    """A start, for the curator to improve."""
    given = f", given {listed(list(map(words, config['parameters'])))}" if config["parameters"] else ""
    request = config.get("request")
    if request is None:
        return f"Run a saved query{given}."
    columns = [words(item.rpartition(" AS ")[2]) for item in request.get("select", ()) if item != "this"]
    return f"Get {f'{listed(columns)} of ' if columns else ''}{plural(words(request['from']))}{given}."


def review(path: Path, store: CatalogStore, ids: Iterable[str], *, accept: bool) -> list[Json]:
    """Make these suggestions examples of their tools, or never show them again."""
    with opened(path) as connection:
        pending = {each["id"]: each for each in suggestions(connection, store.catalog)}
        chosen = []
        for key in dict.fromkeys(ids):
            if key not in pending:
                raise DefinitionError(f"{path} has no suggestion '{key}'. `usage --record {path}` lists their ids.")
            chosen.append(pending[key])
        if accept:
            with store.editing() as edit:
                edit.apply(add_examples(edit.stored, [(each["tool"], each["request"].strip()) for each in chosen]))
        for each in chosen:
            connection.execute("UPDATE searches SET is_reviewed = 1 WHERE led_to = :tool AND request = :request", each)
    store.live.refresh()
    return chosen
