"""What a statement does besides reading the graph."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ontology_tools.syntax.tokens import Kind, Token, tokenize


class Effects(NamedTuple):
    """Each field names the first construct with that effect, or is None."""

    writes: str | None = None
    destroys: str | None = None
    """A write that can remove or overwrite what exists."""
    external: str | None = None
    """Reaches files, URLs or other databases, or runs Cypher that we cannot see."""
    schema: str | None = None
    """Creates or drops an index or a constraint."""
    ranked: str | None = None
    """Orders by a full-text or vector score."""


_ADDING = {"CREATE", "INSERT", "MERGE"}
_DESTROYING = {"SET", "REMOVE", "DELETE", "DROP"}
_ADMINISTERING = {"USE", "SHOW", "TERMINATE", "ALTER", "RENAME", "GRANT", "DENY", "REVOKE"}
_SCHEMA = re.compile(r"(CREATE|DROP)( \w+){0,2}? (INDEX|CONSTRAINT)\b(?! =)")
_WRITING_ROUTINES = re.compile(r"db\.create|apoc\.(create|merge|refactor|atomic)\.|apoc\.nodes\.(delete|link)")
_RANKING_ROUTINES = re.compile(r"db\.index\.(fulltext|vector)\.query|vector\.similarity\.")
# A list of what is known to stay inside the graph: a plugin we have never heard of needs permission.
_CONTAINED_ROUTINES = re.compile(
    r"""db\.(index\.(fulltext|vector)\.|schema\.|labels$|relationshiptypes$|propertykeys$|await|create)
    | (date|time|datetime|localtime|localdatetime|duration|point|vector|coll|string)\.
    | apoc\.(agg|algo|any|atomic|bitwise|coll|convert|create|date|diff|hashing|json|label|map|math|merge|neighbors
            |node|nodes|number|path|refactor|rel|scoring|temporal|text)\.""",
    re.VERBOSE,
)
# Most queries hold none of these, and so need no tokens: that keeps a large catalog quick to open.
_SUSPECT = re.compile(
    rf"\b(?:{'|'.join(sorted(_ADDING | _DESTROYING | _ADMINISTERING))}|LOAD|CALL)\b|\.\s*\w+\s*\(|[`\\/]|\bS['\"]"
)
_WELL_FORMED = re.compile(r"""(?:=~|[-+*%^=<>()\[\]{},.:;|&!?$]|[\w\s]++|'[^']*+'|"[^"]*+")*+""")


@lru_cache(maxsize=1024)
def effects_of(query: str) -> Effects:
    """Raises a QueryError for any text that `tokenize` would refuse."""
    if _WELL_FORMED.fullmatch(query) and not _SUSPECT.search(query.upper()):
        return Effects()
    found: dict[str, str] = {}
    for effect, construct in _effects(tokenize(query)):
        found.setdefault(effect, construct)
    return Effects(**found)


def _effects(tokens: list[Token]) -> Iterator[tuple[str, str]]:
    if schema := _SCHEMA.match(" ".join(token.text.upper() for token in tokens[:4])):
        yield "schema", schema[0]
    for index, token in enumerate(tokens):
        if token.tag in _ADDING or token.tag in _DESTROYING:
            yield "writes", token.tag
        if token.tag in _DESTROYING:
            yield "destroys", token.tag
        if token.tag in _ADMINISTERING:
            yield "external", token.tag
        if token.text.upper() == "CSV" and index and tokens[index - 1].text.upper() == "LOAD":
            yield "external", "LOAD CSV"
    for routine in routines(tokens):
        if _WRITING_ROUTINES.match(routine.lower()):
            yield from (("writes", routine), ("destroys", routine))
        if _RANKING_ROUTINES.match(routine.lower()):
            yield "ranked", routine
        if not _CONTAINED_ROUTINES.match(routine.lower()):
            yield "external", routine


def routines(tokens: list[Token]) -> Iterator[str]:
    """The dotted names of the procedures and namespaced functions that are called."""
    index = 0
    while index < len(tokens):
        first = index
        index += 1
        if tokens[first].kind not in (Kind.NAME, Kind.KEYWORD):
            continue
        while index + 1 < len(tokens) and tokens[index].tag == "." and tokens[index + 1].kind is Kind.NAME:
            index += 2
        name = ".".join(part.name for part in tokens[first:index:2])
        has_arguments = index < len(tokens) and tokens[index].tag == "("
        if (first and tokens[first - 1].tag == "CALL") or (has_arguments and "." in name):
            yield name
