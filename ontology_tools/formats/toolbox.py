"""The `neo4j-cypher` tools in a `tools.yaml` of Google's MCP Toolbox, in either of its layouts.

Its sources are never looked at, so no password can reach the graph. What we cannot enforce closes
a tool or leaves it out.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from ontology_tools.catalog.coercion import untyped
from ontology_tools.catalog.config import Fault, read_names
from ontology_tools.catalog.definition import tool_from_config
from ontology_tools.errors import QueryError
from ontology_tools.formats.document import Document, FileFault
from ontology_tools.formats.yaml_text import line_in
from ontology_tools.syntax.effects import effects_of

_SECTIONS = {"sources": "source", "authServices": "authService", "toolsets": "toolset", "tools": "tool"}
_TOOL_KEYS = {"kind", "type", "name", "source", "description", "statement", "parameters", "authRequired"}
_TOOL_KEYS |= {"scopesRequired", "annotations", "ui"}
_RENAMED = {"minValue": "minimum", "maxValue": "maximum"}
_RENAMED |= {key: key for key in ("name", "type", "description", "default", "required")}
_PARAMETER_KEYS = {*_RENAMED, "allowedValues", "items", "valueType", "authServices", "secure", "embeddedBy"}
_VARIABLE = re.compile(r"\$\{\w+|__REF__\(")
_REGEX_SYNTAX = re.compile(r"[\\^$*+?()\[\]{}|]")

Entry = tuple[str, str, Any, int]
"""Kind, name, body and line."""


class _LeftOut(Exception):
    """Why a tool cannot be carried over faithfully."""


def recognises(documents: list[Any]) -> bool:
    return any(
        "kind" in each or "sources" in each or (isinstance(each.get("tools"), Mapping) and _has_kinds(each["tools"]))
        for each in documents
        if isinstance(each, Mapping)
    )


def _has_kinds(tools: Mapping[str, Any]) -> bool:
    return any(isinstance(tool, Mapping) and "kind" in tool for tool in tools.values())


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
    for kind, name, body, line in entries:
        if kind == "tool":
            try:
                config = _tool(name, body, document.notes) | {"domain": toolsets[name]}
                document.tools.append((line, tool_from_config(config)))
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
            yield str(each["kind"]), str(each.get("name", "")), each, line_in(each, ["kind"])
            continue
        for section, members in each.items():
            if members and not isinstance(members, Mapping):
                raise FileFault(line_in(each, [section]), f"In a Toolbox file, `{section}` maps names to entries.")
            for name, body in (members or {}).items():
                yield _SECTIONS.get(section, f"{section} entry"), name, body, line_in(each, [section, name])


def _tool(name: str, body: Any, notes: list[str]) -> dict[str, Any]:
    kind = body.get("type", body.get("kind")) if isinstance(body, Mapping) else None
    if kind != "neo4j-cypher":
        raise _LeftOut(f"its type is {kind}, and only neo4j-cypher is read.")
    _refuse_unknown(body, _TOOL_KEYS)
    if _VARIABLE.search(repr({key: value for key, value in body.items() if key != "source"})):
        raise _LeftOut("it takes text from a variable or a secret. Write the text in, or use a bound parameter.")
    statement = str(body.get("statement", ""))
    parameters = [_parameter(each) for each in body.get("parameters") or ()]
    config = {"name": name, "description": body.get("description"), "cypher_query": statement, "parameters": parameters}
    if effects_of(statement).writes:
        config["writes"] = True
        notes.append(f"'{name}' writes, so it runs only under --allow-writes.")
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
        choices = read_names(allowed)
        if any(map(_REGEX_SYNTAX.search, choices)):
            declared["pattern"] = f"^(?:{'|'.join(choices)})$"
        else:
            declared["enum"] = allowed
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


def _refuse_unknown(body: Any, known: set[str]) -> None:
    if not isinstance(body, Mapping):
        raise _LeftOut("each parameter must be a mapping with a name and a type.")
    if unknown := [key for key in body if key not in known]:
        raise _LeftOut(f"`{unknown[0]}` has no equal here, and dropping it could open the tool or change its answer.")
