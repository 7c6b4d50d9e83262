"""The `neo4j-cypher` tools in a `tools.yaml` of Google's MCP Toolbox, in either of its layouts.

Its sources are never looked at, so no password can reach the graph. What we cannot enforce closes
a tool or leaves it out.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from ontology_tools.catalog.coercion import untyped
from ontology_tools.catalog.config import Fault, read_items, read_names, read_text_value
from ontology_tools.catalog.definition import ALIAS, TOOL_NAME, tool_from_config
from ontology_tools.catalog.parameter import matcher
from ontology_tools.catalog.tool import digest_of
from ontology_tools.errors import QueryError
from ontology_tools.formats.document import Document, FileFault
from ontology_tools.formats.yaml_text import line_in
from ontology_tools.syntax.effects import effects_of

_KINDS = ("source", "authService", "embeddingModel", "tool", "toolset", "group", "prompt", "resource")
_SECTIONS = {f"{kind}s": kind for kind in _KINDS} | {"authSources": "authService"}
"""The keys of the nested layout. Some releases also wrote these as the `kind` of a document."""
_TOOL_KEYS = {"kind", "type", "name", "source", "description", "statement", "parameters", "authRequired"}
_TOOL_KEYS |= {"scopesRequired", "annotations", "ui"}
_RENAMED = {"minValue": "minimum", "maxValue": "maximum"}
_RENAMED |= {key: key for key in ("name", "type", "description", "default", "required")}
_PARAMETER_KEYS = {*_RENAMED, "allowedValues", "items", "valueType", "authServices", "secure", "embeddedBy"}
_VARIABLE = re.compile(r"\$\{\w+|__REF__\(")
_REGEX_SYNTAX = re.compile(r"[\\^$*+?()\[\]{}|]")
_REPEATED_TWICE = re.compile(r"(?<!\\)[*+?][*+](?![^\[]*\])")
"""As in `C++`. Our engine would take it for a pattern, but Go's does not."""

Entry = tuple[str, str, Any, int]
"""Kind, name, body and line."""


class _LeftOut(Exception):
    """Why a tool cannot be carried over faithfully."""


def recognises(documents: list[Any]) -> bool:
    return any(_is_toolbox(each) for each in documents if isinstance(each, Mapping))


def _is_toolbox(document: Mapping[str, Any]) -> bool:
    """Only `tools` is also a key of our own files, where it holds a list."""
    if "kind" in document or (document.keys() & _SECTIONS.keys()) - {"tools"}:
        return True
    tools = document.get("tools")
    bodies = tools.values() if isinstance(tools, Mapping) else ()
    return any(isinstance(body, Mapping) and body.keys() & {"kind", "source"} for body in bodies)


def read(documents: list[Any]) -> Document:
    document = Document()
    entries = list(_entries(documents))
    toolsets: dict[str, list[str]] = defaultdict(list)
    for kind, name, body, line in entries:
        if kind in ("toolset", "group"):
            try:
                members = read_names(body.get("tools", []) if isinstance(body, Mapping) else body)
            except ValueError as error:
                raise FileFault(line, f"The toolset '{name}' {error}") from None
            for member in members:
                toolsets[member].append(name)
        elif kind != "tool":
            document.notes.append(f"Left out the {kind} '{name}'.")
    sources = set()
    names = {name for kind, name, _, _ in entries if kind == "tool"}
    if elsewhere := sorted(toolsets.keys() - names):
        document.notes.append(f"Its toolsets name tools of other files, which get no domain: {', '.join(elsewhere)}.")
    for kind, name, body, line in entries:
        if kind == "tool":
            try:
                notes: list[str] = []
                config = _tool(name, body, notes) | _naming(name, names, notes) | {"domain": toolsets[name]}
                document.tools.append((line, tool_from_config(config)))
                document.notes += notes
                sources.add(str(body.get("source")))
            except (_LeftOut, Fault, QueryError, ValueError) as why:
                document.notes.append(f"Left out the tool '{name}' (line {line}): {why}")
    if len(sources) > 1:
        document.notes.append(f"These tools used the sources {', '.join(sorted(sources))}. All now run on one graph.")
    return document


def _entries(documents: list[Any]) -> Iterator[Entry]:
    for each in documents:
        if not isinstance(each, Mapping):
            raise FileFault(1, "Each document of a Toolbox file must be a mapping.")
        if "kind" in each:
            kind = str(each["kind"])
            yield _SECTIONS.get(kind, kind), str(each.get("name", "")), each, line_in(each, ["kind"])
            continue
        for section, members in each.items():
            if members and not isinstance(members, Mapping):
                raise FileFault(line_in(each, [section]), f"In a Toolbox file, `{section}` maps names to entries.")
            for name, body in (members or {}).items():
                yield _SECTIONS.get(section, f"{section} entry"), name, body, line_in(each, [section, name])


def _naming(name: str, taken: set[str], notes: list[str]) -> dict[str, Any]:
    """Toolbox allows dots and 128 characters, which model APIs do not. Adds a new name to `taken`."""
    if TOOL_NAME.fullmatch(name) or not name:
        return {"name": name}
    legal = re.sub(r"[^A-Za-z0-9_-]", "_", name)
    if legal in taken or not TOOL_NAME.fullmatch(legal):
        legal = f"{legal[:57]}_{digest_of(name)[:6]}"
    taken.add(legal)
    aliases = [name] if ALIAS.fullmatch(name) else []
    notes.append(f"'{name}' is offered as '{legal}'{', and answers to both names' if aliases else ''}.")
    return {"name": legal, "aliases": aliases}


def _tool(name: str, body: Any, notes: list[str]) -> dict[str, Any]:
    kind = body.get("type", body.get("kind")) if isinstance(body, Mapping) else None
    if kind == "neo4j-execute-cypher":
        raise _LeftOut("it runs any Cypher. For reads, write a tool with `builtin: read_cypher` and its `roles`.")
    if kind != "neo4j-cypher":
        raise _LeftOut(f"its type is {kind}, and only neo4j-cypher is read.")
    _refuse_unknown(body, _TOOL_KEYS)
    if _VARIABLE.search(repr({key: value for key, value in body.items() if key != "source"})):
        raise _LeftOut("it takes text from a variable or a secret. Write the text in, or use a bound parameter.")
    statement = str(body.get("statement", ""))
    parameters = [_parameter(each) for each in body.get("parameters") or ()]
    config = {"description": body.get("description"), "cypher_query": statement, "parameters": parameters}
    if effects_of(statement).writes:
        config["writes"] = True
        notes.append(f"'{name}' writes, so it runs only under --allow-writes.")
    for model in sorted({str(each["embeddedBy"]) for each in body.get("parameters") or () if each.get("embeddedBy")}):
        notes.append(
            f"'{name}' embedded text with '{model}'. Here it uses this server's model (--semantic, or `embeddings=`), "
            "which must be the one that made the stored vectors."
        )
    # Our roles mean "any one of", and Toolbox wants every scope, so no role that we chose would be safe.
    is_authenticated = any(each.get("authServices") for each in body.get("parameters") or ())
    if body.get("authRequired") or body.get("scopesRequired") or is_authenticated:
        config["restricted"] = True
        notes.append(f"'{name}' needed authentication, so it is closed until a role is joined to it with CAN_USE.")
    return config


def _parameter(given: Any) -> dict[str, Any]:
    _refuse_unknown(given, _PARAMETER_KEYS)
    declared = {ours: given[theirs] for theirs, ours in _RENAMED.items() if theirs in given}
    if "items" in given:
        item = _parameter(given["items"])
        if item.keys() & {"items", "bind"}:
            raise _LeftOut("the items of a list cannot be declared lists, or be bound.")
        declared |= {key: item[key] for key in ("minimum", "maximum", "enum", "pattern") if key in item}
        declared["items"] = item.get("type")
    if given.get("valueType"):
        raise _LeftOut("`valueType` cannot be enforced. Remove it to take any map.")
    if allowed := given.get("allowedValues"):
        declared |= _limit_to(allowed)
    if given.get("embeddedBy"):
        declared["embed"] = True
    services = given.get("authServices") or []
    claims = {each.get("field") if isinstance(each, Mapping) else None for each in services}
    if len(claims) > 1 or None in claims or "" in claims:
        raise _LeftOut("a parameter must be filled from exactly one claim.")
    if claims or untyped(given.get("secure")) not in (None, False):
        declared = {key: value for key, value in declared.items() if key not in ("default", "required")}
        declared["bind"] = claims.pop() if claims else given.get("name")
    return declared


def _limit_to(allowed: Any) -> dict[str, Any]:
    """Toolbox looks for each value as a pattern anywhere in the text. One that is no valid pattern must equal it."""
    choices = list(map(read_text_value, read_items(allowed)))
    if not any(_REGEX_SYNTAX.search(choice) and _is_pattern(choice) for choice in choices):
        return {"enum": allowed}  # plain words are meant as choices, though there `red` admits `bored`
    patterns = [choice if choice and _is_pattern(choice) else _only(choice) for choice in choices]
    return {"pattern": "|".join(f"(?:{each})" for each in patterns) if patterns[1:] else patterns[0]}


def _is_pattern(text: str) -> bool:
    try:
        matcher(text)
    except ValueError:
        return False
    return not _REPEATED_TWICE.search(text)


def _only(text: str) -> str:
    """Not `re.escape`, whose escaped spaces and hyphens JSON Schema's patterns refuse."""
    escaped = re.sub(r"[\\^$.*+?()\[\]{}|]", r"\\\g<0>", text)
    return f"^{escaped}$"


def _refuse_unknown(body: Any, known: set[str]) -> None:
    if not isinstance(body, Mapping):
        raise _LeftOut("each parameter must be a mapping with a name and a type.")
    if unknown := [key for key in body if key not in known]:
        raise _LeftOut(f"`{unknown[0]}` has no equal here, and dropping it could open the tool or change its answer.")
